"""Master searches. Under the default rules, its policy networks bid and play the first tricks instead."""

from __future__ import annotations

from typing import Any

import numpy as np

from pitch_bots.master.opponent_model import OpponentModel
from pitch_bots.master.policy_network import regrets
from pitch_bots.master.search import Search
from pitch_bots.master.weights import has_networks
from pitch_sdk import Advisor, Card, HandResult, View

_TRICKS_WITHOUT_SEARCH = 2  # until then too little has been shown for a search to do better
_MAX_REGRET = 0.04  # of a win: a search seldom overturns more
_NETWORK_WEIGHT = 0.4  # beside the search, whose share is 1
_ADVICE_SAMPLES = 4  # times the samples: measuring a gap takes more deals than finding the best move


class Master(Advisor):
    samples = 112
    """How many deals a search samples. Counts, and never the clock, end it."""

    def __init_subclass__(cls, **options: Any) -> None:
        """In `class Mine(Master, Mixin)`, a `chances` of the mixin's that is not advice stays its own."""
        super().__init_subclass__(**options)
        owners = [base for base in cls.__mro__ if "chances" in vars(base)]
        mixins = [base for base in owners if not issubclass(base, Advisor)]
        if mixins and owners[0] is Master:
            cls.chances = vars(mixins[0])["chances"]  # type: ignore[method-assign]

    def __init__(self) -> None:
        # Two underscores keep these apart from any names that a subclass has.
        self.__search_rng: np.random.Generator | None = None
        self.__opponents: OpponentModel | None = None

    def bid(self, view: View) -> int:
        self.__opponent_model(view)
        if len(view.legal_bids) == 1:
            return view.legal_bids[0]
        return int(regrets(view).argmin()) if has_networks(view.rules) else self._search(view).best_bid()

    def play(self, view: View) -> Card:
        if len(view.legal_cards) == 1:
            return view.legal_cards[0]
        if not has_networks(view.rules):
            return self._search(view).best_card()
        regret = regrets(view)
        slots = np.flatnonzero(regret < _MAX_REGRET)
        if len(slots) == 1 or len(view.tricks) < _TRICKS_WITHOUT_SEARCH:
            return view.hand[regret.argmin()]
        return view.hand[self._search(view).best_of(slots, _NETWORK_WEIGHT * regret[slots])]

    def chances(self, view: View) -> dict[int | Card, float]:
        """From a search of every legal move, on new deals each time."""
        rng = np.random.default_rng(self.rng.getrandbits(64))
        search = Search(view, self.__opponent_model(view), _ADVICE_SAMPLES * self.samples, rng)
        return search.chances()

    def hand_over(self, result: HandResult) -> None:
        if self.__opponents:
            self.__opponents.learn(result)

    def __opponent_model(self, view: View) -> OpponentModel:
        self.__opponents = self.__opponents or OpponentModel(view.rules, view.seat)
        return self.__opponents

    def _search(self, view: View) -> Search:
        self.__search_rng = self.__search_rng or np.random.default_rng(self.rng.getrandbits(64))
        return Search(view, self.__opponent_model(view), self.samples, self.__search_rng)
