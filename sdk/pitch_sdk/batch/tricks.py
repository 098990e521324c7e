"""Which cards may be played, who takes a trick and whose turn is next, in many tricks at once.

Here a card's number is 16 * suit + rank - 2, after the suits are renamed by XOR so that trump is suit 0.
A mask is a set of such cards, with a bit for each.

A trick is two numbers, and what follows from them is looked up, which takes the fewest calls of numpy.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from typing import Final, NamedTuple

import numpy as np

from pitch_sdk.batch.actions import Array
from pitch_sdk.cards import DECK, SUITS, Card, Suit
from pitch_sdk.rules import Rules

PASSES: Final = 13
RAISES: Final = 14
"""An auction goes round like a trick, and its winner leads. These stand in it for cards."""
WAITS: Final = 15
"""Leaves a trick as it is."""
NO_SUIT: Final = 4
ONE_SUIT: Final = 0x1FFF


def numbers(cards: Iterable[Card], trump: Suit | None = None) -> Array:
    renaming = 0 if trump is None else 16 * SUITS.index(trump)
    return np.array([(16 * (card.code % 4) + card.rank - 2) ^ renaming for card in cards], dtype=np.intp)


def mask_of(cards: Array) -> Array:
    """The set of the cards along the first axis."""
    return np.asarray(BIT.take(cards).sum(axis=0))


ALL_CARDS: Final = numbers(DECK)
BIT: Final = np.zeros(64, np.int64)
BIT[ALL_CARDS] = 1 << ALL_CARDS.astype(np.int64)
SUIT_MASK: Final = np.array([ONE_SUIT << 16 * suit for suit in range(4)] + [0], np.int64)
"""By suit. The last, for `NO_SUIT`, is empty."""

_best, _card = np.indices((64, 64))
BEATS: Final = np.where(_best >> 4 == _card >> 4, _card > _best, _card < 16)
"""By the card that is winning a trick, and a card played after it."""


def legal_cards(rules: Rules, held: Array, led: Array, trumps: Array | int) -> Array:
    """All are sets, with any one bit for each card: `led` is the whole suit led, or empty for the leader."""
    following = held & led
    return np.where(following, held & (led | trumps) if rules.trump_any_time else following, held)


class Tricks(NamedTuple):
    """A trick in play for each deal. The arrays may also have one entry, which all deals share."""

    seats: Array
    """Stands for `place`, `turn` and `winner`, and is below `SEAT_STATES`."""
    cards: Array
    """Stands for `led` and `best`, and is a multiple of 64 below `CARD_STATES`."""

    @staticmethod
    def led_by(seat: Array) -> Tricks:
        return Tricks(_seats(0, seat, seat), np.zeros_like(seat))

    @staticmethod
    def auction(dealer: Array, players: int) -> Tricks:
        return Tricks(_first_seats(players)[dealer], np.zeros(len(dealer), np.intp))

    @staticmethod
    def every() -> Tricks:
        """Each value that `seats` can have, and each that `cards` can, from which to make tables."""
        return Tricks(np.arange(SEAT_STATES), np.arange(0, CARD_STATES, 64))

    def after(self, card: Array, players: int) -> Tricks:
        """A trick's last card gives the next trick, empty, with the taker to lead."""
        move = self.cards + card
        seats = _next_seats(players)[self.seats + _EFFECT[move]]
        return Tricks(seats, _NEXT_CARDS[move] * _HAS_BEGUN[seats])

    def would_win(self, card: Array) -> Array:
        return np.asarray(_EFFECT.take(self.cards + card) == _WINS)

    @property
    def place(self) -> Array:
        """How many cards are in the trick."""
        return self.seats >> 8

    @property
    def turn(self) -> Array:
        return np.asarray(_TURN[self.seats])

    @property
    def winner(self) -> Array:
        """Who is winning so far."""
        return self.seats >> 2 & 7

    @property
    def led(self) -> Array:
        """The suit led, or `NO_SUIT`."""
        return self.cards >> 12 ^ NO_SUIT

    @property
    def best(self) -> Array:
        """The card that is winning so far."""
        return self.cards >> 6 & 63


SEAT_STATES: Final = 7 << 8
CARD_STATES: Final = 8 << 12
_LOSES, _WINS, _NOTHING = range(3)


def _seats(place: Array | int, turn: Array, winner: Array) -> Array:
    return np.asarray(place << 8 | turn << 5 | winner << 2)


@cache
def _first_seats(players: int) -> Array:
    """By the dealer."""
    dealers = np.arange(players)
    return _seats(0, (dealers + 1) % players, dealers)


@cache
def _next_seats(players: int) -> Array:
    """By `seats` plus a move's effect."""
    place, turn, winner, effect = np.indices((7, 8, 8, 4)).reshape(4, -1)
    taker = np.where(effect == _WINS, turn, winner)
    goes_on = _seats(place + 1, (turn + 1) % players, taker)
    moved = np.where(place + 1 < players, goes_on, _seats(0, taker, taker))
    return np.where(effect == _NOTHING, _seats(place, turn, winner), moved)


def _card_tables() -> tuple[Array, Array]:
    """By `cards` plus a card: that card's effect, and the new `cards`."""
    led, best, card = np.ogrid[:8, :64, :64]
    is_card, is_lead = card & 15 < PASSES, led == 0
    wins = is_card & (is_lead | BEATS)
    effect = np.where(card == WAITS, _NOTHING, wins | (card == RAISES))
    cards = np.where(is_card & is_lead, card >> 4 ^ NO_SUIT, led) << 12 | np.where(wins, card, best) << 6
    return effect.ravel(), cards.ravel()


_EFFECT, _NEXT_CARDS = _card_tables()
_TURN = np.arange(SEAT_STATES) >> 5 & 7
_HAS_BEGUN = np.minimum(np.arange(SEAT_STATES) >> 8, 1)
