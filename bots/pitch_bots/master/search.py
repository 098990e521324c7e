"""Try each move on the same sampled deals, and take the one that wins the game most often."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from pitch_bots.bidding import THRESHOLDS
from pitch_bots.master.bid_model import Auction, bid_limits, run_auction, suit_worths, worths_by_seat
from pitch_bots.master.card_masks import GAME_VALUE
from pitch_bots.master.deal_sampler import DealSampler
from pitch_bots.master.odds import chance_to_win
from pitch_bots.master.opponent_model import OpponentModel
from pitch_bots.master.play_state import Holdings, PlayState
from pitch_bots.master.rollout_policy import SCALE
from pitch_bots.master.weights import odds_for
from pitch_sdk import PASS, Card, View
from pitch_sdk.batch.actions import NONE, Array
from pitch_sdk.batch.scoring import Points, settle
from pitch_sdk.batch.tricks import mask_of

_BID_MARGIN = 0.5  # points below what a bid usually takes
_LEAD_MARGIN = 0.175  # points below the likeliest lead, for each lead that there is time to try
_PRIOR_MARGIN = 8 * SCALE  # below the policy's best card
_PRIOR_WEIGHT = 0.0018  # of a win, for each unit of the policy's log-odds: it outweighs only noise
_FIRST_ROUND, _SECOND_ROUND = 2, 16  # times the samples
_NEGLIGIBLE = 0.001  # of a win


class Search:
    def __init__(self, view: View, opponents: OpponentModel, samples: int, rng: np.random.Generator) -> None:
        self._view, self._rules, self._samples, self._rng = view, view.rules, samples, rng
        self._policy, self._odds = opponents.policy, odds_for(view.rules)
        self._sampler = DealSampler(view, opponents)
        self._side = view.rules.side_of(view.seat)
        self._scores = np.array(view.scores[: view.rules.sides])[:, None]

    def chances(self) -> dict[int | Card, float]:
        """The chance of winning the game after each legal move, however poor."""
        bids, cards = self._view.legal_bids, self._view.legal_cards
        if bids:
            return dict(zip(bids, self._bid_chances(bids).tolist(), strict=True))
        if not cards:
            return {}
        slots = np.array([self._view.hand.index(card) for card in cards])
        return dict(zip(cards, self._outcomes(slots, self._samples).mean(axis=1).tolist(), strict=True))

    def best_card(self) -> Card:
        view, state, hand = self._view, self._sampler.state, self._sampler.hand
        if view.trump is None:
            slots = self._likely_pitches(4)
            return view.hand[int(slots[self._outcomes(slots, self._samples).mean(axis=1).argmax()])]
        priors = self._policy.scores(state, hand[:, None], mask_of(hand[:, None]))[:, 0]
        slots = _worth_trying(hand.tolist(), priors.tolist())
        if len(slots) == 1:
            return view.hand[int(slots[0])]
        chances = self._outcomes(slots, self._samples).mean(axis=1)
        return view.hand[int(slots[(chances + priors[slots] * (_PRIOR_WEIGHT / SCALE)).argmax()])]

    def best_of(self, slots: Array, penalties: Array) -> int:
        """A small sample settles most choices. Those that it leaves in doubt get a large one."""
        outcomes = self._outcomes(slots, _FIRST_ROUND * self._samples) - penalties[:, None]
        best = outcomes.mean(axis=1).argmax()
        gains = outcomes - outcomes[best]
        close = gains.mean(axis=1) + 2 * gains.std(axis=1) / gains.shape[1] ** 0.5 > _NEGLIGIBLE
        if not close.any():
            return int(slots[best])
        close[best] = True
        more = self._outcomes(slots[close], _SECOND_ROUND * self._samples) - penalties[close, None]
        return int(slots[close][np.hstack([outcomes[close], more]).mean(axis=1).argmax()])

    def _outcomes(self, slots: Array, count: int) -> Array:
        """The chance of winning the game after the card in each of these slots, by slot and deal."""
        deals = self._sampler.deal(count, self._rng)
        if self._view.trump is None:
            points = self._pitched(deals, slots)
        else:
            holdings = Holdings(np.tile(deals, len(slots)))
            state = holdings.play(self._sampler.state, slots.repeat(count))
            points = self._policy.finish(state, holdings).points()
        return self._chances(points, self._view.high_bid).reshape(-1, count)

    def best_bid(self) -> int:
        bids = self._sensible_bids()
        return bids[0] if len(bids) == 1 else bids[int(self._bid_chances(bids).argmax())]

    def _bid_chances(self, bids: Sequence[int]) -> Array:
        """Each bid is tried with each opening lead, as the two are one plan."""
        view, rules = self._view, self._rules
        deals = self._sampler.deal(self._samples, self._rng)
        worths = worths_by_seat(rules, deals)
        limits = bid_limits(rules, worths.max(axis=1), self._rng)
        later = [(view.seat + step) % rules.players for step in range(1, rules.players - len(view.bids))]
        leader = max(reversed(view.bids), key=lambda bid: bid[1], default=(view.seat, 0))[0]

        def auction_after(bid: int) -> Auction:
            high, pitcher = (bid, view.seat) if bid else (view.high_bid, leader)
            so_far = Auction(np.full(self._samples, high), np.full(self._samples, pitcher))
            return run_auction(rules, so_far, later, view.dealer, limits)

        # Whoever would win the auction after a pass is, nearly always, who would outbid this seat too.
        rival = auction_after(PASS).pitcher
        trump = worths[rival, :, np.arange(self._samples)].argmax(axis=1)
        ending = self._policy.finish(PlayState.opening(rules, rival), Holdings(deals ^ trump * 16))
        defended = ending.points()
        pitched = self._pitched(deals, self._likely_pitches(2))
        thrown_in = chance_to_win(rules, self._odds, self._side, self._scores, np.array([NONE]))

        def chance_after(bid: int) -> float:
            high, pitcher = auction_after(bid)
            chances = np.where(high, self._chances(defended, high), thrown_in)
            if bid:
                as_pitcher = self._chances(pitched, bid).reshape(-1, self._samples)
                chances = np.where(pitcher == view.seat, as_pitcher, chances)
            return float(chances.mean(axis=-1).max())

        return np.array([chance_after(bid) for bid in bids])

    def _sensible_bids(self) -> list[int]:
        """When someone may go out, any bid can be right: it may be the only way to stop them."""
        view, rules = self._view, self._rules
        worth = suit_worths(rules, mask_of(self._sampler.hand[:, None])).max()
        thresholds = *THRESHOLDS[rules.players, rules.teams], 4.4
        is_urgent = max(view.scores) + 3 >= rules.target
        most = worth + _BID_MARGIN * (3 if is_urgent else 1)
        return [view.legal_bids[0], *[bid for bid in view.legal_bids[1:] if most >= thresholds[bid - 1]]]

    def _likely_pitches(self, count: int) -> Array:
        """Slots of the hand: from its better suits, the cards that the policy would lead."""
        hand, opening = self._sampler.hand, PlayState.opening(self._rules, np.array([self._view.seat]))
        renamed = hand[:, None] ^ (hand & 48)  # a column for each card's suit as trump
        priors = self._policy.scores(opening, renamed, mask_of(renamed))
        worths = suit_worths(self._rules, mask_of(hand[:, None]))[hand >> 4, 0]
        ratings = worths + np.maximum(priors.diagonal() - priors.max(axis=0), -10 * SCALE) * (0.06 / SCALE)
        slots = np.argsort(-ratings, kind="stable")[:count]
        return np.asarray(slots[ratings[slots] > ratings.max() - _LEAD_MARGIN * count])

    def _pitched(self, deals: Array, slots: Array) -> Points:
        """Every deal played out after each of these opening leads."""
        deals, slots = np.tile(deals, len(slots)), slots.repeat(deals.shape[2])
        holdings = Holdings(deals ^ (self._sampler.hand.take(slots) & 48))
        opening = PlayState.opening(self._rules, np.array([self._view.seat]))
        return self._policy.finish(holdings.play(opening, slots), holdings).points()

    def _chances(self, points: Points, bid: Array | int) -> Array:
        scores, out = settle(self._rules, points, bid, self._scores)
        return chance_to_win(self._rules, self._odds, self._side, scores, out)


def _worth_trying(hand: list[int], priors: list[int]) -> Array:
    """The slots that the policy would consider. Of small side cards that it rates alike, one will do."""
    least, distinct = max(priors) - _PRIOR_MARGIN, dict[object, int]()
    for slot, (card, prior) in enumerate(zip(hand, priors, strict=True)):
        if prior >= least:
            distinct.setdefault((card >> 4, prior) if card >= 16 and not GAME_VALUE[card] else card, slot)
    return np.array(list(distinct.values()))
