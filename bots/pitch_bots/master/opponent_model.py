"""What the finished hands of a game have shown of each player: how it plays its cards, and how it bids."""

from collections.abc import Sequence

import numpy as np

from pitch_bots.master.bid_model import bid_likelihood, shown_worth, suit_worths
from pitch_bots.master.play_state import PlayState, states_after
from pitch_bots.master.rollout_policy import SCALE
from pitch_bots.master.weights import styles_for
from pitch_sdk import HandResult, Rules
from pitch_sdk.batch.actions import Array
from pitch_sdk.batch.tricks import mask_of, numbers

_UNEXPLAINED = 0.003  # the chance of a card that nothing explains
_TEMPERATURES = np.array([1.0, 2.5, 10.0])[:, None]
"""How loosely a player may follow its style. The last is nearly random play."""
_STYLE_PRIOR = np.array([[0.15, 0.3], [0.2, 0.25], [0.05, 0.05]])
"""By temperature and style."""

_BIAS, _NOISE = (each.reshape(-1, 1) for each in np.meshgrid(np.linspace(-1.5, 1.5, 13), (0.08, 0.3)))
"""Kinds of bidder: the points that one adds to every hand's worth, and how far that varies."""
_BIDDER_PRIOR = np.exp(-abs(_BIAS[:, 0]) * 2) + 4 * (_BIAS[:, 0] == 0) * (_NOISE[:, 0] < 0.1)
_WORTHS = np.linspace(0, 4.5, 91)


class OpponentModel:
    def __init__(self, rules: Rules, seat: int) -> None:
        self._rules, self._seat, self._styles = rules, seat, styles_for(rules)
        self._style_chances = np.tile(_STYLE_PRIOR[:, : self._styles.count], (rules.players, 1, 1))
        self._bidder_chances = np.tile(_BIDDER_PRIOR / _BIDDER_PRIOR.sum(), (rules.players, 1))
        self._pick_likeliest()

    def learn(self, result: HandResult) -> None:
        """Bayes' rule, now that everyone's cards are known."""
        plays = [play for trick in result.tricks for play in trick.plays]
        if not plays:
            return
        seats = np.array([seat for seat, _ in plays])
        cards = numbers([card for _, card in plays], trump=plays[0][1].suit)[:, None]
        for move, state in enumerate(states_after(self._rules, seats[0], cards[: -self._rules.players - 1])):
            if (seat := seats[move]) != self._seat:
                hand = cards[move:][seats[move:] == seat]
                scores = self._styles.scores_by_style(state, hand, mask_of(hand))
                self._style_chances[seat] *= _chance_of_first(scores[:, None], _TEMPERATURES)
        for place, (seat, _) in enumerate(result.bids):
            worths = suit_worths(self._rules, mask_of(cards[seats == seat]))
            worth = shown_worth(worths, seat == seats[0])
            self._bidder_chances[seat] *= self._by_bidder(worth, result.bids, place)[:, 0]
        self._style_chances /= self._style_chances.sum(axis=(1, 2), keepdims=True)
        self._bidder_chances /= self._bidder_chances.sum(axis=1, keepdims=True)
        self._pick_likeliest()

    def card_likelihood(self, state: PlayState, cards: Array, held: Array) -> Array:
        """How likely the seat to move was to play the first card, from each of these hands."""
        return _chance_of_first(self.policy.scores(state, cards, held), self._temperatures[state.turn[0]])

    def bid_likelihood(self, worth: Array, bids: Sequence[tuple[int, int]], place: int) -> Array:
        """How likely the bid in that place of the auction was, from hands of each worth."""
        curve = self._bidder_chances[bids[place][0]] @ self._by_bidder(_WORTHS, bids, place)
        return np.asarray(np.interp(worth, _WORTHS, curve))

    def _by_bidder(self, worth: Array, bids: Sequence[tuple[int, int]], place: int) -> Array:
        return bid_likelihood(self._rules, worth + _BIAS, _NOISE, bids, place)

    def _pick_likeliest(self) -> None:
        """Take each player to be what it most likely is."""
        likeliest = self._style_chances.reshape(self._rules.players, -1).argmax(axis=1)
        temperature, styles = np.divmod(likeliest, self._styles.count)
        styles[self._seat] = 0
        self.policy, self._temperatures = self._styles.seated(styles), _TEMPERATURES[temperature, 0]


def _chance_of_first(scores: Array, temperature: Array) -> Array:
    odds = np.exp((scores - scores.max(axis=0)) / (SCALE * temperature), dtype=np.float32)
    return np.asarray(_UNEXPLAINED + odds[0] / odds.sum(axis=0))
