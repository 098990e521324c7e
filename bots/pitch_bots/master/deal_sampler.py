"""Guessing the unseen cards, with a preference for deals that explain what everyone has done."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from pitch_bots.master.bid_model import shown_worth, suit_worths, trump_likelihood
from pitch_bots.master.opponent_model import OpponentModel
from pitch_bots.master.play_state import PlayState, states_so_far
from pitch_sdk import View
from pitch_sdk.batch.actions import Array
from pitch_sdk.batch.tricks import BIT, numbers
from pitch_sdk.batch.weighted_dealing import WeightedDealer


class DealSampler:
    def __init__(self, view: View, opponents: OpponentModel) -> None:
        self._view, self._opponents, self._rules = view, opponents, view.rules
        self.hand = numbers(view.hand, view.trump)
        *earlier, self.state = states_so_far(view)
        self._plays: list[list[tuple[PlayState, Array]]] = [[] for _ in range(view.rules.players)]
        for state, card in zip(earlier, self.state.cards, strict=True):
            self._plays[state.turn[0]].append((state, card))

    @cached_property
    def _dealer(self) -> WeightedDealer:
        return WeightedDealer(self._view)

    def deal(self, count: int, rng: np.random.Generator) -> Array:
        """Cards by slot, seat and deal."""
        return self._dealer.deal(count, rng, self._likelihood)

    def _likelihood(self, seat: int, cards: Array, held: Array) -> Array:
        view, weights = self._view, np.ones(len(held))
        for state, card in reversed(self._plays[seat]):
            cards, held = np.vstack([np.broadcast_to(card, held.shape), cards]), held | BIT.take(card)
            weights *= self._opponents.card_likelihood(state, cards, held)
        bidders = [bidder for bidder, _ in view.bids]
        if seat in bidders:
            worths = suit_worths(self._rules, held)
            has_pitched = seat == view.pitcher and view.trump is not None
            worth = shown_worth(worths, has_pitched)
            weights *= self._opponents.bid_likelihood(worth, view.bids, bidders.index(seat))
            if has_pitched:
                weights *= trump_likelihood(worths)
        return weights
