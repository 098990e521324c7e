"""What the finished hands of a game have shown of each player: how it plays its cards, and how it bids."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from pitch_bots.master.auction import bid_likelihood, shown_worth, suit_worths
from pitch_bots.master.bits import Array, mask_of, numbers
from pitch_bots.master.knowledge import company_for
from pitch_bots.master.play import Table, tables_after
from pitch_bots.master.policy import SCALE
from pitch_sdk import HandResult, Rules

_SLIP = 0.003  # the chance of a card that nothing explains
_SLOPPINESS = np.array([1.0, 2.5, 10.0])[:, None]
"""How much more than a style itself a player may stray from it. The last is nearly random play."""
_FIRST_IMPRESSION = np.array([[0.15, 0.3], [0.2, 0.25], [0.05, 0.05]])
"""By sloppiness and style."""

_NERVE, _NOISE = (each.reshape(-1, 1) for each in np.meshgrid(np.linspace(-1.5, 1.5, 13), (0.08, 0.3)))
"""Kinds of bidder: the points that one adds to every hand's worth, and how far that varies."""
_USUAL_BIDDERS = np.exp(-abs(_NERVE[:, 0]) * 2) + 4 * (_NERVE[:, 0] == 0) * (_NOISE[:, 0] < 0.1)
_WORTHS = np.linspace(0, 4.5, 91)


class Reputations:
    def __init__(self, rules: Rules, seat: int) -> None:
        self._rules, self._seat, self._company = rules, seat, company_for(rules)
        self._manners = np.tile(_FIRST_IMPRESSION[:, : self._company.styles], (rules.players, 1, 1))
        self._bidders = np.tile(_USUAL_BIDDERS / _USUAL_BIDDERS.sum(), (rules.players, 1))
        self._judge()

    def learn(self, result: HandResult) -> None:
        """Bayes' rule, now that everyone's cards are known."""
        plays = [play for trick in result.tricks for play in trick.plays]
        if not plays:
            return
        seats = np.array([seat for seat, _ in plays])
        cards = numbers([card for _, card in plays], trump=plays[0][1].suit)[:, None]
        for move, table in enumerate(tables_after(self._rules, seats[0], cards[: -self._rules.players - 1])):
            if (seat := seats[move]) != self._seat:
                hand = cards[move:][seats[move:] == seat]
                scores = self._company.scores_by_style(table, hand, mask_of(hand))
                self._manners[seat] *= _chance_of_first(scores[:, None], _SLOPPINESS)
        for place, (seat, _) in enumerate(result.bids):
            worths = suit_worths(self._rules, mask_of(cards[seats == seat]))
            worth = shown_worth(worths, seat == seats[0])
            self._bidders[seat] *= self._by_bidder(worth, result.bids, place)[:, 0]
        self._manners /= self._manners.sum(axis=(1, 2), keepdims=True)
        self._bidders /= self._bidders.sum(axis=1, keepdims=True)
        self._judge()

    def card_likelihood(self, table: Table, cards: Array, held: Array) -> Array:
        """How likely the seat to move was to play the first card, from each of these hands."""
        return _chance_of_first(self.policy.scores(table, cards, held), self._sloppiness[table.turn[0]])

    def bid_likelihood(self, worth: Array, bids: Sequence[tuple[int, int]], place: int) -> Array:
        """How likely the bid in that place of the auction was, from hands of each worth."""
        curve = self._bidders[bids[place][0]] @ self._by_bidder(_WORTHS, bids, place)
        return np.asarray(np.interp(worth, _WORTHS, curve))

    def _by_bidder(self, worth: Array, bids: Sequence[tuple[int, int]], place: int) -> Array:
        return bid_likelihood(self._rules, worth + _NERVE, _NOISE, bids, place)

    def _judge(self) -> None:
        """Take each player to be what it most likely is."""
        likeliest = self._manners.reshape(self._rules.players, -1).argmax(axis=1)
        sloppiness, styles = np.divmod(likeliest, self._company.styles)
        styles[self._seat] = 0
        self.policy, self._sloppiness = self._company.seated(styles), _SLOPPINESS[sloppiness, 0]


def _chance_of_first(scores: Array, sloppiness: Array) -> Array:
    leanings = np.exp((scores - scores.max(axis=0)) / (SCALE * sloppiness), dtype=np.float32)
    return np.asarray(_SLIP + leanings[0] / leanings.sum(axis=0))
