"""Dealing the unseen cards, with a preference for deals that explain what everyone has done.

Seats are dealt one at a time. Each seat's hands are weighed by its bids and plays, and drawn again by
weight before the next seat is dealt, which wastes far fewer deals than weighing whole ones.
"""

from __future__ import annotations

import numpy as np

from pitch_bots.master.auction import bid_likelihood, suit_worths, trump_likelihood
from pitch_bots.master.bits import ALL_CARDS, BIT, SUIT_MASK, Array, mask_of, numbers
from pitch_bots.master.play import Table, tables_so_far
from pitch_bots.master.policy import SCALE, Policy
from pitch_sdk import View

_SLOPPINESS = 2.5  # other players are taken to stray from the policy this much more than it does itself
_SLIP = 0.01


class Beliefs:
    def __init__(self, view: View, policy: Policy) -> None:
        self._view, self._policy, self._rules = view, policy, view.rules
        self.hand = numbers(view.hand, view.trump)
        *earlier, self.table = tables_so_far(view)
        self._plays: list[list[tuple[Table, Array]]] = [[] for _ in range(view.rules.players)]
        for table, card in zip(earlier, self.table.cards, strict=True):
            self._plays[table.turn[0]].append((table, card))

    def deal(self, count: int, rng: np.random.Generator) -> Array:
        """Cards by slot, seat and deal. A slot beyond a seat's cards repeats its first."""
        view, left = self._view, len(self.hand)
        unseen = ALL_CARDS[BIT[ALL_CARDS] & (self.table.gone | mask_of(self.hand)) == 0]
        slots = np.empty((left, self._rules.players, count), np.intp)
        slots[:, view.seat] = self.hand[:, None]
        taken = np.zeros(count, np.int64)
        others = [seat for seat in range(self._rules.players) if seat != view.seat]
        # The seats that have shown most go first, while there are cards that fit them.
        for seat in sorted(others, key=lambda seat: (seat != view.pitcher, -self._voids(seat).bit_count())):
            size = 6 - len(self._plays[seat])
            barred = BIT.take(unseen) & (taken[:, None] | self._voids(seat)) != 0
            lots = rng.integers(0, 1 << 20, barred.shape, np.int32) * 64 + barred * np.int32(1 << 27)
            lots += unseen.astype(np.int32)
            lots.sort(axis=1)
            cards = (lots[:, :size].T & 63).astype(np.intp)
            slots[:size, seat], slots[size:, seat] = cards, cards[:1]
            taken |= (held := mask_of(cards))
            weights = self._likelihood(seat, cards, held) * np.where(lots[:, size - 1] >> 27, 1e-12, 1)
            kept = _drawn_by_weight(weights, rng)
            slots, taken = slots.take(kept, axis=2), taken.take(kept)
        return slots

    def _voids(self, seat: int) -> int:
        """The cards of the suits that the seat has shown to be out of."""
        may_trump = self._rules.trump_any_time
        return sum(
            {
                int(SUIT_MASK[table.led[0]])
                for table, card in self._plays[seat]
                if table.place and card[0] >> 4 != table.led[0] and not (may_trump and card[0] < 16)
            }
        )

    def _likelihood(self, seat: int, cards: Array, held: Array) -> Array:
        view, weights = self._view, np.ones(len(held))
        for table, card in reversed(self._plays[seat]):
            cards, held = np.vstack([np.broadcast_to(card, held.shape), cards]), held | BIT.take(card)
            scores = self._policy.scores(table, cards, held)
            leanings = np.exp((scores - scores.max(axis=0)).astype(np.float32) / (SCALE * _SLOPPINESS))
            weights *= _SLIP + leanings[0] / leanings.sum(axis=0)
        bidders = [bidder for bidder, _ in view.bids]
        if seat in bidders:
            worths = suit_worths(self._rules, held)
            has_pitched = seat == view.pitcher and view.trump is not None
            worth = worths[0] if has_pitched else worths.max(axis=0)
            weights *= bid_likelihood(self._rules, worth, view.bids, bidders.index(seat))
            if has_pitched:
                weights *= trump_likelihood(worths)
        return weights


def _drawn_by_weight(weights: Array, rng: np.random.Generator) -> Array:
    """Systematic resampling: evenly spaced draws, so that equal weights keep every deal."""
    running = weights.cumsum()
    draws = (np.arange(len(weights)) + rng.random()) * (running[-1] / len(weights))
    return np.asarray(np.minimum(running.searchsorted(draws), len(weights) - 1))
