"""Master searches. Under the rules that it has practised, its instinct starts each hand for it."""

from __future__ import annotations

import numpy as np

from pitch_bots.master.instinct import regrets
from pitch_bots.master.knowledge import has_practised
from pitch_bots.master.reputations import Reputations
from pitch_bots.master.search import Search
from pitch_sdk import Bot, Card, HandResult, View

_TRICKS_BY_INSTINCT = 2  # until then too little has been shown for a search to do better
_PLAUSIBLE = 0.04  # of a win: a search seldom overturns more
_TRUST_IN_INSTINCT = 0.4  # beside the search, whose share is 1


class Master(Bot):
    samples = 112
    """Deals for a search's first look. Counts, and never the clock, end it."""

    def __init__(self) -> None:
        self._lots: np.random.Generator | None = None
        self._reputations: Reputations | None = None

    def bid(self, view: View) -> int:
        self._know_the_table(view)
        if len(view.legal_bids) == 1:
            return view.legal_bids[0]
        return int(regrets(view).argmin()) if has_practised(view.rules) else self._search(view).best_bid()

    def play(self, view: View) -> Card:
        if len(view.legal_cards) == 1:
            return view.legal_cards[0]
        if not has_practised(view.rules):
            return self._search(view).best_card()
        doubts = regrets(view)
        slots = np.flatnonzero(doubts < _PLAUSIBLE)
        if len(slots) == 1 or len(view.tricks) < _TRICKS_BY_INSTINCT:
            return view.hand[doubts.argmin()]
        return view.hand[self._search(view).best_of(slots, _TRUST_IN_INSTINCT * doubts[slots])]

    def hand_over(self, result: HandResult) -> None:
        if self._reputations:
            self._reputations.learn(result)

    def _know_the_table(self, view: View) -> Reputations:
        self._reputations = self._reputations or Reputations(view.rules, view.seat)
        return self._reputations

    def _search(self, view: View) -> Search:
        self._lots = self._lots or np.random.default_rng(self.rng.getrandbits(64))
        return Search(view, self._know_the_table(view), self.samples, self._lots)
