"""Master searches. Under the rules that it has practised, its instinct first narrows the choice."""

from __future__ import annotations

import numpy as np

from pitch_bots.master.instinct import has_practised, regrets
from pitch_bots.master.search import Search
from pitch_sdk import Bot, Card, View

_CLOSE_CALL = 0.008  # of a win: a search seldom overturns more
_TRUST_IN_SEARCH = 0.5  # beside the instinct, whose share is 1


class Master(Bot):
    samples = 112
    """Deals for each search. The count, and never the clock, ends it."""

    def __init__(self) -> None:
        self._lots: np.random.Generator | None = None

    def bid(self, view: View) -> int:
        if len(view.legal_bids) == 1:
            return view.legal_bids[0]
        return int(regrets(view).argmin()) if has_practised(view.rules) else self._search(view).best_bid()

    def play(self, view: View) -> Card:
        if len(view.legal_cards) == 1:
            return view.legal_cards[0]
        if not has_practised(view.rules):
            return self._search(view).best_card()
        doubts = regrets(view)
        slots = np.flatnonzero(doubts < _CLOSE_CALL)
        found = self._search(view).chances_after(slots) if len(slots) > 1 else 0
        return view.hand[int(slots[(_TRUST_IN_SEARCH * found - doubts[slots]).argmax()])]

    def _search(self, view: View) -> Search:
        self._lots = self._lots or np.random.default_rng(self.rng.getrandbits(64))
        return Search(view, self.samples, self._lots)
