"""The arrays behind `Games`, and how moves change them. Nothing here checks its input."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np

from pitch_sdk.batch.actions import FIRST_CARD, GAME_VALUES, NONE, RANKS, SUITS, Array, set_of, set_where
from pitch_sdk.batch.auction import legal_bids
from pitch_sdk.batch.dealing import numbered_deals
from pitch_sdk.batch.scoring import Takings, award_points, settle
from pitch_sdk.batch.tricks import NO_SUIT, PASSES, RAISES, WAITS, Tricks, legal_cards
from pitch_sdk.cards import JACK, TEN
from pitch_sdk.encoding import ACTIONS, to_action
from pitch_sdk.rules import HAND_SIZE, PASS, Rules
from pitch_sdk.view import View

NO_ACTION = ACTIONS
"""For a game that does not move."""

_CARDS = set_where(RANKS > 0)
_SUIT_SETS = set_where(np.arange(8)[:, None] == SUITS)
_JACKS = set_where(RANKS == JACK)
_AMOUNTS = np.arange(64) * (np.arange(64) < FIRST_CARD)
_FIRST_TEN = FIRST_CARD + 4 * (TEN - 2)
_TEN_BITS = np.arange(1024)[:, None] >> np.arange(10) & 1
_LOWER_VALUES, _UPPER_VALUES = GAME_VALUES[_FIRST_TEN:].reshape(2, 10) @ _TEN_BITS.T


def _trump_tables() -> tuple[Array, Array]:
    """By the trump suit and an action: the trump suit after it, and its number in `Tricks`."""
    trumps = np.arange(NO_SUIT + 1)[:, None].repeat(64, axis=1)
    trumps[NO_SUIT, FIRST_CARD:ACTIONS] = SUITS[FIRST_CARD:]
    numbers = np.full(trumps.shape, WAITS)
    numbers[:, :ACTIONS] = (SUITS ^ trumps[:, :ACTIONS]) * 16 + RANKS - 2
    numbers[:, :FIRST_CARD], numbers[:, PASS] = RAISES, PASSES
    return trumps.ravel(), numbers.ravel()


_TRUMP_AFTER, _NUMBERS = _trump_tables()


@dataclass(slots=True)
class State:
    """The last axis of each array is the game. Cards are in sets of actions."""

    rules: Rules
    last_hand: int
    """The games stop after so many hands."""

    seeds: Array
    hands_played: Array
    scores: Array
    """By side, as are `gains`, which is what the latest hand added."""
    gains: Array
    out: Array
    hand_ended: Array

    dealer: Array
    dealt: Array
    """By seat, as is `taken`."""
    taken: Array
    moves: Array
    """How many this hand has had."""
    log: Array
    """Those moves."""
    high_bid: Array
    high_bidder: Array
    trump: Array
    gone: Array
    in_trick: Array
    trick_seats: Array
    trick_cards: Array
    legal: Array

    @staticmethod
    def empty(rules: Rules, last_hand: int, seeds: Array) -> State:
        def zeros(*shape: int, dtype: type = np.int64) -> Array:
            return np.zeros((*shape, len(seeds)), dtype)

        players, sides = rules.players, rules.sides
        return State(
            rules, last_hand, seeds=seeds, hands_played=zeros(), scores=zeros(sides), gains=zeros(sides),
            out=zeros() + NONE, hand_ended=zeros(dtype=bool), dealer=zeros(), dealt=zeros(players),
            taken=zeros(players), moves=zeros(), log=zeros(players * (1 + HAND_SIZE) + 1, dtype=np.int8),
            high_bid=zeros(), high_bidder=zeros(), trump=zeros() + NO_SUIT, gone=zeros(), in_trick=zeros(),
            trick_seats=zeros(), trick_cards=zeros(), legal=zeros(),
        )  # fmt: skip

    @staticmethod
    def at(view: View, last_hand: int, seeds: Array, dealt: Array) -> State:
        """The position in a view, on each of these deals."""
        rules, bids, finished = view.rules, view.bids, view.tricks
        state = State.empty(rules, last_hand, seeds)
        state.dealt = dealt
        state.scores[:] = np.array(view.scores[: rules.sides])[:, None]
        state.dealer[:] = view.dealer
        state.high_bidder[:], state.high_bid[:] = max(bids[::-1], key=lambda bid: bid[1], default=(0, PASS))
        for trick in finished:
            state.taken[trick.winner] |= set_of([card for _, card in trick.plays])
        state.in_trick[:] = set_of([card for _, card in view.trick])
        state.gone = state.taken.sum(axis=0) | state.in_trick

        plays = [*(play for trick in finished for play in trick.plays), *view.trick]
        log = [to_action(move) for _, move in (*bids, *plays)]
        state.moves[:], state.log[: len(log)] = len(log), np.array(log, np.int8)[:, None]
        state.trump[:] = trump = SUITS[log[rules.players]] if plays else NO_SUIT
        if view.pitcher is None:
            tricks, begun = Tricks.auction(np.array([view.dealer]), rules.players), log
        else:
            tricks = Tricks.led_by(np.array([finished[-1].winner if finished else view.pitcher]))
            begun = log[len(log) - len(view.trick) :]
        for action in begun:
            tricks = tricks.after(_NUMBERS[trump * 64 + action], rules.players)
        state.trick_seats[:], state.trick_cards[:] = tricks
        state._find_legal(state.columns(state.tricks.turn))
        return state

    def take(self, games: Array) -> State:
        arrays = [getattr(self, name).take(games, axis=-1) for name in State.__slots__[2:]]
        return State(self.rules, self.last_hand, *arrays)

    @property
    def tricks(self) -> Tricks:
        return Tricks(self.trick_seats, self.trick_cards)

    def columns(self, rows: Array) -> Array:
        """Where each game's entry in its own row is, in a flattened array."""
        return rows * len(self.seeds) + np.arange(len(self.seeds))

    def numbers(self, actions: Array) -> Array:
        """As `Tricks` numbers them."""
        return _NUMBERS.take(self.trump * 64 + actions)

    def restart(self, games: Array, seeds: Array) -> None:
        self.seeds[games], self.out[games] = seeds, NONE
        for values in self.hands_played, self.scores, self.gains, self.hand_ended, self.dealer:
            values[..., games] = 0
        self._deal(games)

    def step(self, actions: Array, bits: Array) -> None:
        """`bits` has each action as a set, which is empty for `NO_ACTION`."""
        players, tricks, is_moving = self.rules.players, self.tricks, bits != 0
        self.log.reshape(-1)[self.columns(self.moves)] = actions
        self.moves += is_moving
        amounts = _AMOUNTS.take(actions)
        if np.count_nonzero(amounts):
            np.maximum(self.high_bid, amounts, out=self.high_bid)
            self.high_bidder = np.where(amounts, tricks.turn, self.high_bidder)

        by_trump = self.trump * 64 + actions
        self.trump = _TRUMP_AFTER.take(by_trump)
        self.trick_seats, self.trick_cards = tricks = tricks.after(_NUMBERS.take(by_trump), players)
        bits &= _CARDS
        self.gone |= bits
        self.in_trick |= bits
        to_move = self.columns(tricks.turn)
        if np.count_nonzero(tricks.cards) < len(bits):
            taken = self.in_trick * (tricks.cards == 0)
            self.taken.reshape(-1)[to_move] |= taken
            self.in_trick ^= taken
        self._find_legal(to_move)

        self.hand_ended = is_moving & (self.legal == 0)
        if np.count_nonzero(self.hand_ended):
            self._finish_hands(np.flatnonzero(self.hand_ended))

    def _find_legal(self, to_move: Array) -> None:
        rules = self.rules
        held, led = self.dealt.take(to_move) & ~self.gone, _SUIT_SETS.take(self.tricks.led ^ self.trump & 3)
        self.legal = legal_cards(rules, held, led, _SUIT_SETS.take(self.trump) if rules.trump_any_time else 0)
        bids, may_play = _auction_tables(rules)
        stage = self.moves * 8 + self.high_bid
        self.legal &= may_play.take(stage)
        self.legal |= bids.take(stage)

    def _finish_hands(self, games: Array) -> None:
        rules, bid = self.rules, self.high_bid.take(games)
        is_played = bid != PASS
        self.gains[:, games] = 0
        self._score(games[is_played])
        self.hands_played[games] += 1
        goes_on = (self.out.take(games) == NONE) & (self.hands_played.take(games) < self.last_hand)
        games, is_played = games[goes_on], is_played[goes_on]
        if len(games):
            passes_left = is_played | (rules.all_pass != "redeal")
            self.dealer[games] = (self.dealer.take(games) + passes_left) % rules.players
            self._deal(games)

    def _score(self, games: Array) -> None:
        rules, trumps = self.rules, _SUIT_SETS.take(self.trump.take(games))

        def by_side(by_seat: Array) -> Array:
            sets = by_seat.take(games, axis=1)
            return sets.reshape(rules.players // 2, 2, len(games)).sum(axis=0) if rules.teams else sets

        cards = by_side(self.taken)
        values = _LOWER_VALUES.take(cards >> _FIRST_TEN & 1023) + _UPPER_VALUES.take(cards >> _FIRST_TEN + 10)
        taken = Takings(cards & trumps, values, cards != 0)
        low_from = by_side(self.dealt) & trumps if rules.low == "holder" else taken.trumps
        points = award_points(taken, low_from, trumps & _JACKS, self.high_bidder.take(games) % rules.sides)
        before = self.scores.take(games, axis=1)
        after, self.out[games] = settle(rules, points, self.high_bid.take(games), before)
        self.scores[:, games], self.gains[:, games] = after, after - before

    def _deal(self, games: Array) -> None:
        players = self.rules.players
        self.dealt[:, games] = numbered_deals(players, self.seeds.take(games), self.hands_played.take(games))
        self.taken[:, games] = 0
        for values in self.moves, self.high_bid, self.gone, self.in_trick:
            values[games] = 0
        self.trump[games] = NO_SUIT
        self.trick_seats[games], self.trick_cards[games] = Tricks.auction(self.dealer.take(games), players)
        self.legal[games] = _auction_tables(self.rules)[0][0]


@cache
def _auction_tables(rules: Rules) -> tuple[Array, Array]:
    """By the moves made and the high bid: the legal bids, and every card if the play has begun."""
    moves, high = np.indices((rules.players * (1 + HAND_SIZE) + 1, 8)).reshape(2, -1)
    is_bidding = moves < rules.players
    bids = legal_bids(rules, high, moves == rules.players - 1)
    return bids * is_bidding, _CARDS * (~is_bidding & (high != PASS))
