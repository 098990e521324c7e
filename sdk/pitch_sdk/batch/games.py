"""`Games`: what a bot's author sees of the simulator, and the checks on what is given to it."""

from __future__ import annotations

import operator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pitch_sdk.batch.actions import CARDS, FIRST_CARD, NONE, ONE, Array, flags_of, lowest_of, without_lowest
from pitch_sdk.batch.dealing import fitting_deals, new_seeds
from pitch_sdk.batch.scoring import rank_sides
from pitch_sdk.batch.stages import NO_ACTION
from pitch_sdk.batch.state import State
from pitch_sdk.batch.views import bids_of, observations_of, pitcher_of, trick_of, view_of
from pitch_sdk.encoding import ACTIONS, to_action, to_move
from pitch_sdk.hand import IllegalMove
from pitch_sdk.rules import HAND_SIZE, PASS, Rules
from pitch_sdk.sampling import knowledge_of
from pitch_sdk.view import View


class Games:
    """Many games under the same rules, hidden cards too. Start with `shuffled` or `sampled`.

    Every array has a row for each game, and is yours to keep or change. Cards are given as actions.

    >>> rng = np.random.default_rng(1)
    >>> games = Games.shuffled(Rules(), 100, rng)
    >>> while not games.is_over.all():
    ...     games.step(games.random_actions(rng))
    >>> games.winners.shape
    (100, 4)
    """

    __slots__ = ("_state",)

    def __init__(self, state: State, *_: object) -> None:
        if not isinstance(state, State):
            raise TypeError("start with Games.shuffled(rules, count, rng) or Games.sampled(view, count, rng)")
        self._state = state

    @staticmethod
    def shuffled(rules: Rules, count: int, rng: np.random.Generator, *, one_hand: bool = False) -> Games:
        """New games, whose deals are drawn from `rng`. With `one_hand`, each is over when its hand ends."""
        if not isinstance(rules, Rules):
            raise TypeError(f'{rules!r} is not a Rules: give Rules(), or Rules.preset("bicycle")')
        seeds = new_seeds(_checked_count(count), _checked_rng(rng))
        return Games(State.new(rules, 1 if one_hand else rules.max_hands, seeds))

    @staticmethod
    def sampled(view: View, count: int, rng: np.random.Generator, *, one_hand: bool = False) -> Games:
        """Games that agree with everything in `view`. With `one_hand`, each is over when this hand ends.

        As in `sample_game`, every deal that fits is equally likely, and `hands_played` starts at 0.
        """
        if not isinstance(view, View):
            raise TypeError(f"{view!r} is not a View: give the one that your bot was given, or game.view()")
        if len(view.bids) == view.rules.players and view.high_bid == PASS:
            raise ValueError("the hand in this view was thrown in, so there is nothing to sample")
        dealt = fitting_deals(knowledge_of(view), _checked_count(count), _checked_rng(rng))
        return Games(State.at(view, 1 if one_hand else view.rules.max_hands, new_seeds(count, rng), dealt))

    def __len__(self) -> int:
        return len(self._state.seeds)

    def __repr__(self) -> str:
        return f"<{len(self)} games of {self.rules.players} players, {self.is_over.sum()} over>"

    # Moving

    def step(self, actions: ArrayLike, where: ArrayLike | None = None) -> None:
        """Make one move in each game that is not over or, given `where`, in those of them that it marks.

        The other games' actions are ignored. If any action is illegal, no game moves.
        Games that are over still take their share of the time: `restart` them, or `take` the others.
        """
        state, actions = self._state, self._for_each_game("actions", actions)
        legal = state.legal if where is None else state.legal * self._marks(where)
        bits, moving = ONE << actions & legal, np.count_nonzero(legal)
        if np.count_nonzero(bits) < moving:
            game = int(np.logical_xor(bits, legal).argmax())
            raise IllegalMove(f"in game {game}, {_objection(self.view(game), int(actions[game]))}")
        state.step(actions if moving == len(actions) else np.where(bits, actions, NO_ACTION), bits)

    def random_actions(self, rng: np.random.Generator) -> NDArray[np.intp]:
        """For each game, any legal action with equal chance, or 0 if the game is over."""
        state = self._state
        counts = np.bitwise_count(state.legal).astype(float)
        places = (_checked_rng(rng).random(len(counts)) * counts).astype(np.intp)
        return lowest_of(without_lowest(state.legal, HAND_SIZE - 1).ravel()[state.columns(places)])

    def restart(self, rng: np.random.Generator, where: ArrayLike | None = None) -> None:
        """Put a new game in the place of each that is over or, given `where`, of each that it marks."""
        _checked_rng(rng)
        if len(games := (self.is_over if where is None else self._marks(where)).nonzero()[0]):
            self._state.restart(games, new_seeds(len(games), rng))

    # Copying

    def copy(self) -> Games:
        """Independent games in the same state, with the same deals to come."""
        return Games(self._state.take(self._state.every))

    __copy__ = copy

    def take(self, games: ArrayLike) -> Games:
        """A copy of some games: a list of their numbers, which may repeat, or a truth for each game."""
        games = np.asarray(games)
        if games.dtype == bool:
            games = np.flatnonzero(self._marks(games))
        if games.ndim != 1 or (len(games) and games.dtype.kind not in "iu"):
            raise ValueError(f"give a list of games' numbers, not {games.dtype} of shape {games.shape}")
        if len(games):
            self._checked_game(games.min())
            self._checked_game(games.max())
        return Games(self._state.take(games.astype(np.intp)))

    def repeat(self, times: int) -> Games:
        """All the games, `times` over. To try each move on each deal, step by `np.repeat(moves, len(games))`.

        `results.reshape(len(moves), -1)` then has a row for each move.
        """
        return Games(self._state.take(np.tile(np.arange(len(self)), _checked_count(times))))

    # The decision to be made

    @property
    def rules(self) -> Rules:
        return self._state.rules

    @property
    def turn(self) -> NDArray[np.intp]:
        """The seat to move."""
        return self._state.turn.copy()

    @property
    def legal(self) -> NDArray[np.int8]:
        """By game and action, 1 if it is legal now, as `action_mask` gives. A game that is over has none."""
        return np.ascontiguousarray(flags_of(self._state.legal)).view(np.int8)

    @property
    def choices(self) -> NDArray[np.intp]:
        """Six columns with the legal actions, lowest first. Any that are left over repeat the first.

        A policy that rates these, and not all 58 actions, is several times as quick.
        """
        legal = self._state.legal
        rest = without_lowest(legal, HAND_SIZE - 1)
        return lowest_of(rest | (rest == 0) * legal).T

    @property
    def is_forced(self) -> NDArray[np.bool_]:
        """Whether exactly one action is legal."""
        return np.asarray(np.bitwise_count(self._state.legal) == 1)

    def observations(self, seat: ArrayLike | None = None) -> NDArray[np.float32]:
        """What `encode` gives for the seat to move, or for `seat`: one for all games, or one for each."""
        return observations_of(self._state, self._seats(seat))

    def view(self, index: int, seat: int | None = None) -> View:
        """What a seat of one game knows now; by default, the seat to move."""
        index = self._checked_game(index)
        seat = int(self.turn[index]) if seat is None else self._checked_seat(seat)
        return view_of(self._state, index, seat)

    # The hand in play

    @property
    def dealer(self) -> NDArray[np.intp]:
        return self._state.dealer.copy()

    @property
    def is_bidding(self) -> NDArray[np.bool_]:
        return self._state.moves < self.rules.players

    @property
    def bids(self) -> NDArray[np.intp]:
        """By game and seat: its bid, or `NONE` until its turn."""
        return bids_of(self._state, np.arange(self.rules.players)[:, None]).T

    @property
    def high_bid(self) -> NDArray[np.intp]:
        """The highest bid so far, or 0."""
        return self._state.auction(self._state.every)[0]

    @property
    def pitcher(self) -> NDArray[np.intp]:
        """The seat that won the bidding, or `NONE` while it goes on."""
        return pitcher_of(self._state)

    @property
    def trump(self) -> NDArray[np.intp]:
        """The trump suit, as in `SUITS`, or `NONE` until the pitcher leads."""
        return self._state.trump

    def held(self, seat: ArrayLike | None = None) -> NDArray[np.bool_]:
        """By game and action, whether the seat to move holds that card; or `seat`, as in `observations`."""
        state = self._state
        return flags_of(state.dealt.take(state.columns(self._seats(seat))) & state.unplayed).view(bool)

    @property
    def played(self) -> NDArray[np.bool_]:
        """By game and action, whether that card has been played in this hand."""
        return flags_of(CARDS & ~self._state.unplayed).view(bool)

    @property
    def trick(self) -> NDArray[np.intp]:
        """By game and seat: its card in the trick so far, or 0, which has no rank, suit or value."""
        return trick_of(self._state).T

    @property
    def led(self) -> NDArray[np.intp]:
        """The suit led to this trick, or `NONE`."""
        state = self._state
        return np.where(state.trick_cards, state.tricks.led ^ state.trump, NONE)

    @property
    def winning_seat(self) -> NDArray[np.intp]:
        """The seat that is winning the trick so far, or `NONE` before its first card."""
        return np.where(self._state.trick_cards, self._state.tricks.winner, NONE)

    def would_win(self, actions: ArrayLike) -> NDArray[np.bool_]:
        """Whether each card would be winning the trick once played. Give an action or a row for each game."""
        cards = self._for_each_game("actions", actions, may_have_rows=True).T
        if cards.size:
            to_move(int(cards.min()))
            to_move(int(cards.max()))
        state = self._state
        return np.asarray(
            state.tricks.would_win(state.stages.number[state.stage + cards]) & (cards >= FIRST_CARD)
        ).T

    # Results

    @property
    def scores(self) -> NDArray[np.int64]:
        """By game and seat. They change when a hand ends."""
        return self._by_seat(self._state.scores)

    @property
    def hand_ended(self) -> NDArray[np.bool_]:
        """Whether the latest `step` ended a hand. Unless the game is over, the next has been dealt."""
        return self._state.hand_ended.copy()

    @property
    def hand_scores(self) -> NDArray[np.int64]:
        """By game and seat, what the latest finished hand added to the score. A set-back is negative."""
        return self._by_seat(self._state.gains)

    @property
    def hands_played(self) -> NDArray[np.int64]:
        return self._state.hands_played.copy()

    @property
    def is_over(self) -> NDArray[np.bool_]:
        return np.asarray(np.logical_not(self._state.legal))

    @property
    def ranks(self) -> NDArray[np.intp]:
        """By game and seat, how many sides are ahead of its own."""
        return self._by_seat(rank_sides(self._state.scores, self._state.out))

    @property
    def winners(self) -> NDArray[np.bool_]:
        """By game and seat, whether its side has won.

        None has while the game goes on, if all sides tie, or if it was only `one_hand` that stopped the game.
        """
        state, ranks = self._state, self.ranks
        has_ended = (state.out != NONE) | (state.hands_played >= self.rules.max_hands)
        return np.asarray((ranks == 0) & (has_ended & ranks.any(axis=1))[:, None])

    def _by_seat(self, by_side: Array) -> Array:
        return np.tile(by_side.T, self.rules.players // self.rules.sides)

    # Checks

    def _for_each_game(self, name: str, values: ArrayLike, may_have_rows: bool = False) -> Array:
        values = np.asarray(values)
        if values.shape[:1] != self._state.every.shape or values.ndim > 1 + may_have_rows:
            raise ValueError(f"{name} has shape {values.shape}: give one for each of the {len(self)} games")
        if values.dtype.kind not in "iu" and values.size:
            hint = ": to_action converts a Card" if name == "actions" else ""
            raise TypeError(f"{name} must be whole numbers, not {values.dtype}{hint}")
        return values.astype(np.intp, copy=False)

    def _marks(self, where: ArrayLike) -> Array:
        where = np.asarray(where)
        if where.shape != (len(self),) or where.dtype != bool:
            found = f"{where.dtype} of shape {where.shape}"
            raise ValueError(f"give True or False for each of the {len(self)} games, not {found}")
        return where

    def _seats(self, seat: ArrayLike | None) -> Array:
        if seat is None:
            return self.turn
        seats = self._for_each_game("seat", seat if np.ndim(seat) else np.full(len(self), seat))
        self._checked_seat(seats.min(initial=0))
        self._checked_seat(seats.max(initial=0))
        return seats

    def _checked_seat(self, seat: int) -> int:
        if not 0 <= (seat := operator.index(seat)) < self.rules.players:
            raise ValueError(f"there is no seat {seat}: choose 0 to {self.rules.players - 1}")
        return seat

    def _checked_game(self, index: int) -> int:
        if not 0 <= (index := operator.index(index)) < len(self):
            raise IndexError(f"there is no game {index}: choose 0 to {len(self) - 1}")
        return index


def _checked_count(count: int) -> int:
    if not isinstance(count, int | np.integer) or count < 1:
        raise ValueError(f"the count cannot be {count!r}: it must be a whole number from 1")
    return count


def _checked_rng(rng: np.random.Generator) -> np.random.Generator:
    if not isinstance(rng, np.random.Generator):
        raise TypeError(
            f"rng must be a numpy generator, not {type(rng).__name__}: "
            "in a bot, make one with numpy.random.default_rng(self.rng.getrandbits(64))"
        )
    return rng


def _objection(view: View, action: int) -> str:
    def in_words(action: int) -> str:
        if not 0 <= action < ACTIONS:
            return str(action)
        return (
            f"{action} ({to_move(action) if action >= FIRST_CARD else f'bid {action}' if action else 'pass'})"
        )

    legal = ", ".join([in_words(to_action(move)) for move in view.legal_bids or view.legal_cards])
    return f"seat {view.seat} may not take action {in_words(action)}: legal actions are {legal}"
