"""The arrays behind `Games`, and how moves change them. Nothing here checks its input.

With a few hundred games, a step's time is that of its calls to numpy. So a step only keeps a log and finds
the legal moves. The high bid and the cards taken are read from the log when they are needed.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from pitch_sdk.batch.actions import (
    CARDS,
    FIRST_CARD,
    GAME_VALUES,
    NONE,
    ONE,
    RANKS,
    SUIT_SETS,
    Array,
    set_where,
)
from pitch_sdk.batch.dealing import numbered_deals
from pitch_sdk.batch.scoring import Takings, award_points, settle
from pitch_sdk.batch.stages import Stages, log_rows, moves_made, stages_of
from pitch_sdk.batch.tricks import Tricks, legal_cards
from pitch_sdk.cards import JACK, TEN
from pitch_sdk.encoding import to_action
from pitch_sdk.rules import HAND_SIZE, PASS, Rules
from pitch_sdk.view import View

_JACKS = set_where(RANKS == JACK)
_FIRST_TEN = np.array(FIRST_CARD + 4 * (TEN - 2))
_halves = (GAME_VALUES[_FIRST_TEN:].reshape(2, 10) @ (np.arange(1024) >> np.arange(10)[:, None] & 1)).astype(
    np.int8
)
_VALUES = np.add.outer(_halves[1], _halves[0]).ravel()
"""The value towards Game of any set of the twenty cards that have one."""
_SEATS = np.arange(8, dtype=np.int8)[:, None]


@dataclass(slots=True)
class State:
    """The last axis of each array is the game. Cards are in sets of actions."""

    rules: Rules
    stages: Stages
    last_hand: int
    """The games stop after so many hands."""
    every: Array
    """Each game's number."""
    count: Array
    """Of games. Like `ONE`, it is an array for speed."""

    seeds: Array
    hands_played: Array
    scores: Array
    """By side, as are `gains`, which is what the latest hand added."""
    gains: Array
    out: Array
    hand_ended: Array

    dealer: Array
    dealt: Array
    """By seat."""
    stage: Array
    log: Array
    """This hand's actions. The bids yet to be made are zeros, and the cards yet to be played mean nothing."""
    turns: Array
    """The seat to move after each of those. For the last card of a trick that has not ended, `NONE`."""
    unplayed: Array
    """Only its cards count: its bids mean nothing."""
    trick_seats: Array
    trick_cards: Array
    turn: Array
    legal: Array

    @staticmethod
    def new(rules: Rules, last_hand: int, seeds: Array, dealer: int = 0) -> State:
        def zeros(*shape: int, dtype: type = np.int64) -> Array:
            return np.zeros((*shape, len(seeds)), dtype)

        rows = log_rows(rules)
        state = State(
            rules, stages_of(rules), last_hand, np.arange(len(seeds)), np.array(len(seeds)),
            seeds=seeds, hands_played=zeros(), scores=zeros(rules.sides), gains=zeros(rules.sides),
            out=zeros() + NONE, hand_ended=zeros(dtype=bool), dealer=zeros() + dealer,
            dealt=zeros(rules.players), stage=zeros(), log=zeros(rows, dtype=np.int8),
            turns=zeros(rows, dtype=np.int8), unplayed=zeros(), trick_seats=zeros(), trick_cards=zeros(),
            turn=zeros(), legal=zeros(),
        )  # fmt: skip
        state._deal(state.every)
        return state

    @staticmethod
    def at(view: View, last_hand: int, seeds: Array, dealt: Array) -> State:
        """The position in a view, on each of these deals."""
        first = State.new(view.rules, last_hand, seeds[:1], view.dealer)
        first.dealt[:, 0], first.scores[:, 0] = dealt[:, 0], view.scores[: view.rules.sides]
        plays = [*(play for trick in view.tricks for play in trick.plays), *view.trick]
        actions = [amount for _, amount in view.bids] + [to_action(card) for _, card in plays]
        for action in np.array(actions, np.int64).reshape(-1, 1):
            first._move(action, 1 << action)
        state = first.take(np.zeros(len(seeds), np.intp))
        state.seeds, state.dealt = seeds, dealt
        state._find_legal()
        return state

    def take(self, games: Array) -> State:
        arrays = [getattr(self, name).take(games, axis=-1) for name in State.__slots__[5:]]
        return State(
            self.rules, self.stages, self.last_hand, np.arange(len(games)), np.array(len(games)), *arrays
        )

    @property
    def tricks(self) -> Tricks:
        return Tricks(self.trick_seats, self.trick_cards)

    @property
    def moves(self) -> Array:
        """How many this hand has had."""
        return moves_made(self.stage)

    @property
    def trump(self) -> Array:
        return np.asarray(self.stages.trump[self.stage])

    def columns(self, rows: Array) -> Array:
        """Where each game's entry in its own row is, in a flattened array."""
        return np.asarray(rows * self.count + self.every)

    def auction(self, games: Array) -> tuple[Array, Array]:
        """The high bid so far and, once all have bid, the pitcher."""
        players = self.rules.players
        bid = self.log[:players].take(games, axis=1).max(axis=0)
        return bid.astype(np.intp), self.turns[players - 1][games].astype(np.intp)

    def taken(self, games: Array) -> Array:
        """The cards of the finished tricks, by the seat that took them."""
        players = self.rules.players
        cards = self.log[players:-1].take(games, axis=1).astype(np.int64)
        tricks = np.left_shift(ONE, cards, cards).reshape(HAND_SIZE, players, -1).sum(axis=1)
        del cards
        takes = (self._takers.take(games, axis=1) == _SEATS[:players, None]).astype(np.int64)
        return np.asarray(np.multiply(takes, tricks, takes).sum(axis=1))

    @property
    def _takers(self) -> Array:
        return self.turns[2 * self.rules.players - 1 : -1 : self.rules.players]

    def restart(self, games: Array, seeds: Array) -> None:
        self.seeds[games], self.out[games] = seeds, NONE
        for values in self.hands_played, self.scores, self.gains, self.hand_ended, self.dealer:
            values[..., games] = 0
        self._deal(games)

    def step(self, actions: Array, bits: Array) -> None:
        """`bits` has each action as a set, which is empty for `NO_ACTION`."""
        before = self.legal
        self._move(actions, bits)
        self._find_legal()
        self.hand_ended = before.astype(bool) > self.legal.astype(bool)
        if len(ended := self.hand_ended.nonzero()[0]):
            self._finish_hands(ended)

    def _move(self, actions: Array, bits: Array) -> None:
        stages, move = self.stages, self.stage + actions
        self.stage = stages.after[move]
        self.trick_seats, self.trick_cards = tricks = self.tricks.after(
            stages.number[move], self.rules.players
        )
        self.turn = tricks.turn
        places = self.columns(stages.row[move])
        self.log.ravel()[places], self.turns.ravel()[places] = (
            actions.astype(np.int8),
            self.turn.astype(np.int8),
        )
        self.unplayed ^= bits

    def _find_legal(self) -> None:
        rules, stages, stage = self.rules, self.stages, self.stage
        held = self.dealt.ravel()[self.columns(self.turn)] & self.unplayed
        cards = legal_cards(
            rules, held, stages.led[stage], SUIT_SETS[self.trump] if rules.trump_any_time else 0
        )
        self.legal = cards & stages.cards[stage] | stages.bids[stage]

    def _finish_hands(self, games: Array) -> None:
        rules, (bid, pitcher) = self.rules, self.auction(games)
        is_played, before = bid != PASS, self.scores.take(games, axis=1)
        after, out = self._settle(games, bid, pitcher, before)  # with no bid, nobody earns or loses a point
        self.scores[:, games], self.gains[:, games] = after, after - before
        self.out[games] = out = np.where(is_played, out, NONE)
        self.hands_played[games] = hands = self.hands_played[games] + 1
        goes_on = (out == NONE) & (hands < self.last_hand)
        if len(games := games[goes_on]):
            passes_left = is_played[goes_on] if rules.all_pass == "redeal" else 1
            self.dealer[games] = (self.dealer[games] + passes_left) % rules.players
            self._deal(games)

    def _settle(self, games: Array, bid: Array, pitcher: Array, before: Array) -> tuple[Array, Array]:
        rules, trumps = self.rules, SUIT_SETS[self.stages.trump[self.stage[games]]]

        def by_side(sets: Array) -> Array:
            return sets.reshape(-1, 2, len(games)).sum(axis=0) if rules.teams else sets

        cards = by_side(self.taken(games))
        dealt = by_side(self.dealt.take(games, axis=1)) if rules.low == "holder" else None
        taken = Takings(cards & trumps, _VALUES[cards >> _FIRST_TEN], cards, dealt)
        return settle(
            rules,
            award_points(rules, taken, trumps & _JACKS, pitcher & ONE if rules.teams else pitcher),
            bid,
            before,
        )

    def _deal(self, games: Array) -> None:
        players = self.rules.players
        self.dealt[:, games] = numbered_deals(players, self.seeds[games], self.hands_played[games])
        self.stage[games], self.log[:players, games], self._takers[:, games] = 0, 0, NONE
        self.unplayed[games] = CARDS
        self.trick_seats[games], self.trick_cards[games] = tricks = Tricks.auction(
            self.dealer[games], players
        )
        self.turn[games], self.legal[games] = tricks.turn, self.stages.bids[0]
