"""Dealing the unseen cards, with a preference for the hands that the caller thinks likely.

Each seat's hands are weighed apart, which wastes far fewer deals than weighing whole ones. Cards are numbered
as in `tricks`. Deals may repeat, and one may ignore a void if none of the tries fitted it.
"""

import math
from collections.abc import Callable

import numpy as np

from pitch_sdk.batch.actions import Array
from pitch_sdk.batch.tricks import ALL_CARDS, BIT, SUIT_MASK, mask_of, numbers
from pitch_sdk.cards import SUITS
from pitch_sdk.sampling import knowledge_of
from pitch_sdk.view import View

Weigh = Callable[[int, Array, Array], Array]
"""From a seat, and cards that it might hold (by slot and deal, and as sets), to a weight for each deal."""

_FEWEST_THAT_FIT = 0.15  # the share of tries
_FEWEST_WEIGHED = 500
_WAYS = np.array([[math.comb(cards, size) for cards in range(52)] for size in range(7)])


class WeightedDealer:
    def __init__(self, view: View) -> None:
        known, trump = knowledge_of(view), view.trump
        self._view, self._hand = view, numbers(view.hand, trump)
        self._unseen = ALL_CARDS[BIT[ALL_CARDS] & mask_of(numbers(known.unseen, trump)) != 0]
        hidden, renaming = sorted(known.hidden.items()), SUITS.index(trump) if trump else 0
        self._sizes = {seat: hand.cards for seat, hand in hidden if hand.cards}
        self._voids = {
            seat: sum([int(SUIT_MASK[SUITS.index(suit) ^ renaming]) for suit in hand.voids])
            for seat, hand in hidden
        }

    def deal(self, count: int, rng: np.random.Generator, weigh: Weigh) -> Array:
        """The cards still held, by slot, seat and deal. A slot beyond a seat's cards repeats its first."""
        slots = np.zeros((len(self._hand), self._view.rules.players, count), np.intp)
        slots[:, self._view.seat] = self._hand[:, None]
        dealt = self._deal_independently(count, rng, weigh) or self._deal_in_turn(count, rng, weigh)
        for seat, cards in dealt.items():
            slots[: len(cards), seat], slots[len(cards) :, seat] = cards, cards[:1]
        return slots

    def _deal_independently(
        self, count: int, rng: np.random.Generator, weigh: Weigh
    ) -> dict[int, Array] | None:
        """Each seat draws from all the unseen cards, and the deals in which no two share a card are kept.

        Late in a hand this weighs every hand that a seat could hold. None if too few deals would be kept.
        """
        sizes, unseen = np.array([*self._sizes.values()], np.intp), len(self._unseen)
        share = (_WAYS[sizes, unseen - sizes.cumsum() + sizes] / _WAYS[sizes, unseen]).prod()
        if share < _FEWEST_THAT_FIT:
            return None
        tries, drawn = int(1.1 * count / share), {}
        taken, fits = np.zeros(tries, np.int64), np.ones(tries, bool)
        for seat, size in self._sizes.items():
            allowed = self._unseen[BIT.take(self._unseen) & self._voids[seat] == 0]
            cards = allowed.take(_combinations(len(allowed), size, max(count, _FEWEST_WEIGHED), rng))
            held = mask_of(cards)
            picks = rng.permutation(_resample(weigh(seat, cards, held), tries, rng))
            drawn[seat], held = (cards, picks), held.take(picks)
            fits &= taken & held == 0
            taken |= held
        if not fits.any():
            return None
        kept = np.resize(np.flatnonzero(fits), count)
        return {seat: cards.take(picks.take(kept), axis=1) for seat, (cards, picks) in drawn.items()}

    def _deal_in_turn(self, count: int, rng: np.random.Generator, weigh: Weigh) -> dict[int, Array]:
        """Each seat draws from what the others have left, and the deals are then drawn again by weight."""
        view, unseen = self._view, self._unseen
        taken, dealt = np.zeros(count, np.int64), {}
        # The seats that have shown most go first, while there are cards that fit them.
        order = sorted(self._sizes, key=lambda seat: (seat != view.pitcher, -self._voids[seat].bit_count()))
        for seat in order:
            size = self._sizes[seat]
            barred = BIT.take(unseen) & (taken[:, None] | self._voids[seat]) != 0
            keys = rng.integers(0, 1 << 20, barred.shape, np.int32) * 64 + barred * np.int32(1 << 27)
            keys += unseen.astype(np.int32)
            keys.sort(axis=1)
            dealt[seat] = (keys[:, :size].T & 63).astype(np.intp)
            taken |= (held := mask_of(dealt[seat]))
            weights = weigh(seat, dealt[seat], held) * np.where(keys[:, size - 1] >> 27, 1e-30, 1)
            kept = _resample(weights, count, rng)
            dealt, taken = {seat: cards.take(kept, axis=1) for seat, cards in dealt.items()}, taken.take(kept)
        return dealt


def _combinations(cards: int, size: int, most: int, rng: np.random.Generator) -> Array:
    """Every way to choose `size` of so many cards or, if there are over `most`, an even spread of them."""
    ways = _WAYS[size, cards]
    places = (
        np.arange(ways) if ways <= most else ((np.arange(most) + rng.random(most)) * ways // most).astype(int)
    )
    chosen = np.empty((size, len(places)), np.intp)
    for slot in reversed(range(size)):  # the combinatorial number system
        chosen[slot] = _WAYS[slot + 1, :cards].searchsorted(places, "right") - 1
        places -= _WAYS[slot + 1].take(chosen[slot])
    return chosen


def _resample(weights: Array, count: int, rng: np.random.Generator) -> Array:
    """Systematic resampling: evenly spaced draws, so that equal weights are drawn equally often."""
    running = weights.cumsum()
    draws = (np.arange(count) + rng.random()) * (running[-1] / count)
    return np.asarray(np.minimum(running.searchsorted(draws), len(weights) - 1))
