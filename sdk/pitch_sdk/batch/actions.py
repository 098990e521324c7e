"""What each action is, and sets of actions. A set is a 64-bit number, with a bit for each action."""

from collections.abc import Iterable
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from pitch_sdk.cards import DECK, Card
from pitch_sdk.encoding import ACTIONS

Array = NDArray[Any]

NONE: Final = -1
"""In place of a seat, a side, a suit, a bid or a card, where there is none."""
FIRST_CARD: Final = ACTIONS - len(DECK)
CARDS: Final = (1 << ACTIONS) - (1 << FIRST_CARD)
"""The set of all cards."""

ONE: Final = np.array(1)  # numpy takes twice as long over a small array if it must convert a Python number


def _by_action(of_a_bid: int, of_cards: list[int]) -> Array:
    table = np.array([of_a_bid] * FIRST_CARD + of_cards)
    table.flags.writeable = False
    return table


RANKS: Final = _by_action(0, [card.rank for card in DECK])
"""2 to 14, or 0 for a bid."""
SUITS: Final = _by_action(NONE, [card.code % 4 for card in DECK])
"""0 to 3 for clubs, diamonds, hearts and spades, or `NONE` for a bid."""
GAME_VALUES: Final = _by_action(0, [card.game_value for card in DECK])


def set_of(cards: Iterable[Card]) -> int:
    return sum([1 << FIRST_CARD + card.code for card in cards])


def set_where(is_in: Array) -> Array:
    """From a truth for each action, along the last axis."""
    return np.asarray(is_in @ (1 << np.arange(ACTIONS)))


SUIT_SETS: Final = set_where(np.arange(5)[:, None] == SUITS)
"""By suit. The last, for `NONE`, is empty."""


def flags_of(sets: Array) -> NDArray[np.uint8]:
    """1 or 0 for each action, along a new last axis."""
    octets = np.ascontiguousarray(sets, "<i8").view(np.uint8)
    return np.unpackbits(octets, bitorder="little").reshape(*sets.shape, 64)[..., :ACTIONS]


def lowest_of(sets: Array) -> Array:
    """The lowest action of each set, or 0 if it is empty: numpy counts one bit in -1."""
    return np.asarray(np.bitwise_count(sets ^ (sets - ONE)).astype(np.intp) - ONE)


def without_lowest(sets: Array, most: int) -> Array:
    """The sets without their lowest 0, 1, 2 ... `most` actions, along a new first axis."""
    rest = [sets]
    for _ in range(most):
        rest.append(sets := sets & (sets - ONE))
    return np.array(rest)
