"""One hand, played on many deals at once. All deals are at the same move, but not with the same seat.

The rules are those of `pitch_sdk.batch`. This keeps what the policies look at, and leaves out the auction,
the checks and the games' drifting apart, which `Games` pays for at each step.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from pitch_bots.master.card_masks import GAME_VALUE, TRUMP_JACK
from pitch_sdk import Rules, View
from pitch_sdk.batch.actions import Array
from pitch_sdk.batch.scoring import Points, Takings, award_points
from pitch_sdk.batch.tricks import BIT, ONE_SUIT, Tricks, numbers

_ZERO = np.zeros(1, np.intp)


@dataclass(slots=True)
class PlayState:
    """What everyone has seen. It is never changed in place."""

    rules: Rules
    pitcher: Array
    turn: Array
    cards: tuple[Array, ...]
    seats: tuple[Array, ...]
    """Who played each of the cards."""
    takers: tuple[Array, ...]
    gone: Array
    trick: Tricks
    stake: Array
    """What the trick is worth so far, where a ten is 10 and the jack of trumps 32."""

    @staticmethod
    def opening(rules: Rules, pitcher: Array) -> PlayState:
        no_cards = np.zeros(1, np.int64)
        return PlayState(rules, pitcher, pitcher, (), (), (), no_cards, Tricks.led_by(pitcher), _ZERO)

    @property
    def place(self) -> int:
        """How many cards are in the trick."""
        return len(self.cards) % self.rules.players

    @property
    def cards_left(self) -> int:
        """In the hand of the seat to move."""
        return 6 - len(self.takers)

    def after(self, card: Array) -> PlayState:
        players, place = self.rules.players, self.place
        trick, worth = self.trick.after(card, players), _STAKE[card]
        turn, stake = trick.turn, self.stake + worth if place else worth
        takers = (*self.takers, turn) if place == players - 1 else self.takers
        cards, seats, gone = (*self.cards, card), (*self.seats, self.turn), self.gone | BIT[card]
        return PlayState(self.rules, self.pitcher, turn, cards, seats, takers, gone, trick, stake)

    def points(self) -> Points:
        """Of a finished hand."""
        rules, count = self.rules, len(self.cards[-1])
        sides = np.arange(rules.sides)[:, None, None]

        def stacked(parts: tuple[Array, ...]) -> Array:
            whole = np.empty((len(parts), count), np.intp)
            for place, part in enumerate(parts):
                whole[place] = part
            return whole

        def by_side(seats: tuple[Array, ...], amounts: Array) -> Array:
            owners = stacked(seats) & 1 if rules.teams else stacked(seats)
            return np.asarray(((owners == sides) * amounts).sum(axis=1, dtype=np.int32))

        tallies = _TALLY.take(stacked(self.cards))
        taken = by_side(self.takers, tallies.reshape(6, rules.players, count).sum(axis=1, dtype=np.int32))
        dealt = by_side(self.seats, tallies) if rules.low == "holder" else None
        takings = Takings(taken & ONE_SUIT, taken >> 24, taken, dealt)
        return award_points(rules, takings, 1 << TRUMP_JACK, self.pitcher % rules.sides)

    def only(self, deals: Array) -> PlayState:
        def part(values: Array) -> Array:
            return values if len(values) == 1 else values.take(deals)

        cards, seats, takers = (tuple(map(part, each)) for each in (self.cards, self.seats, self.takers))
        trick = part(self.gone), Tricks(*map(part, self.trick)), part(self.stake)
        return PlayState(self.rules, part(self.pitcher), part(self.turn), cards, seats, takers, *trick)


def states_so_far(view: View, first_seat: int = 0) -> list[PlayState]:
    """The state before each card of the hand, and then as it is now. Seats count from `first_seat`."""
    pitcher = ((view.pitcher or 0) - first_seat) % view.rules.players
    plays = [*[play for trick in view.tricks for play in trick.plays], *view.trick]
    return states_after(view.rules, pitcher, numbers([card for _, card in plays], view.trump)[:, None])


def states_after(rules: Rules, pitcher: int, cards: Array) -> list[PlayState]:
    """The state at the opening, and after each of these cards."""
    return list(accumulate(cards, PlayState.after, initial=PlayState.opening(rules, np.array([pitcher]))))


class Holdings:
    """Everyone's cards, by slot, seat and deal. A seat's unplayed cards are in its first slots."""

    def __init__(self, slots: Array) -> None:
        self.slots = np.array(slots, order="C")
        self.count = slots.shape[2]
        self._flat = self.slots.reshape(len(slots), -1)
        self._dealt = np.bitwise_or.reduce(BIT.take(self._flat), axis=0)
        self._deals = np.arange(self.count)

    def only(self, deals: Array) -> Holdings:
        return Holdings(self.slots.take(deals, axis=2))

    def of_turn(self, state: PlayState) -> tuple[Array, Array]:
        """The cards of the seat to move, by slot and deal, and as a set."""
        columns = state.turn * self.count + self._deals
        return self._flat[: state.cards_left].take(columns, axis=1), self._dealt.take(columns) & ~state.gone

    def play(self, state: PlayState, slot: Array) -> PlayState:
        columns = state.turn * self.count + self._deals
        places, everything = slot * self._flat.shape[1] + columns, self._flat.reshape(-1)
        card = everything.take(places)
        everything[places] = self._flat[state.cards_left - 1].take(columns)
        return state.after(card)


_STAKE = GAME_VALUE.copy()
_STAKE[TRUMP_JACK] = 32
_TALLY = (GAME_VALUE << 24 | 1 << 16 | BIT & ONE_SUIT).astype(np.int32)
"""Summed, these give some cards' value towards Game, their number and their trumps."""
