"""Try each move on the same sampled deals, and take the one that wins the game most often."""

from __future__ import annotations

import numpy as np

from pitch_bots.bidding import NEEDS
from pitch_bots.master.auction import Auction, bid_on, most_bid, suit_worths
from pitch_bots.master.beliefs import Beliefs
from pitch_bots.master.bits import GAME_VALUE, Array, mask_of
from pitch_bots.master.knowledge import knowledge_for
from pitch_bots.master.play import Hands, Table
from pitch_bots.master.policy import SCALE
from pitch_bots.master.reckoning import NOBODY, Points, chance_to_win, points_of, settle
from pitch_bots.master.reputations import Reputations
from pitch_sdk import PASS, Card, View

_HOPELESS = 0.5  # points below what a bid usually takes
_WORSE_PITCH = 0.175  # points below the likeliest lead, for each lead that there is time to try
_UNTHINKABLE = 8 * SCALE
_HABIT = 0.0018  # of a win, for each unit of the policy's log-odds: it outweighs only noise
_FIRST_LOOK, _LONG_LOOK = 2, 16  # times the samples
_TRIFLE = 0.001  # of a win


class Search:
    def __init__(self, view: View, reputations: Reputations, samples: int, rng: np.random.Generator) -> None:
        self._view, self._rules, self._samples, self._rng = view, view.rules, samples, rng
        self._policy, self._odds = reputations.policy, knowledge_for(view.rules)[1]
        self._beliefs = Beliefs(view, reputations)
        self._scores = np.array(view.scores[: view.rules.sides])[:, None]

    def best_card(self) -> Card:
        view, table, hand = self._view, self._beliefs.table, self._beliefs.hand
        if view.trump is None:
            slots = self._likely_pitches(4)
            return view.hand[int(slots[self._outcomes(slots, self._samples).mean(axis=1).argmax()])]
        habits = self._policy.scores(table, hand[:, None], mask_of(hand[:, None]))[:, 0]
        slots = _worth_trying(hand.tolist(), habits.tolist())
        if len(slots) == 1:
            return view.hand[int(slots[0])]
        chances = self._outcomes(slots, self._samples).mean(axis=1)
        return view.hand[int(slots[(chances + habits[slots] * (_HABIT / SCALE)).argmax()])]

    def best_of(self, slots: Array, handicaps: Array) -> int:
        """A first look settles most choices. Those that it leaves in doubt get a long one."""
        outcomes = self._outcomes(slots, _FIRST_LOOK * self._samples) - handicaps[:, None]
        best = outcomes.mean(axis=1).argmax()
        gains = outcomes - outcomes[best]
        rivals = gains.mean(axis=1) + 2 * gains.std(axis=1) / gains.shape[1] ** 0.5 > _TRIFLE
        if not rivals.any():
            return int(slots[best])
        rivals[best] = True
        more = self._outcomes(slots[rivals], _LONG_LOOK * self._samples) - handicaps[rivals, None]
        return int(slots[rivals][np.hstack([outcomes[rivals], more]).mean(axis=1).argmax()])

    def _outcomes(self, slots: Array, count: int) -> Array:
        """The chance of winning the game after the card in each of these slots, by slot and deal."""
        deals = self._beliefs.deal(count, self._rng)
        if self._view.trump is None:
            points = self._pitched(deals, slots)
        else:
            hands = Hands(np.tile(deals, len(slots)))
            table = hands.play(self._beliefs.table, slots.repeat(count))
            points = points_of(self._policy.finish(table, hands))
        return self._chances(points, self._view.high_bid).reshape(-1, count)

    def best_bid(self) -> int:
        """Each bid is tried with each opening lead, as the two are one plan."""
        view, rules = self._view, self._rules
        bids = self._sensible_bids()
        if len(bids) == 1:
            return bids[0]
        deals = self._beliefs.deal(self._samples, self._rng)
        worths = np.array([suit_worths(rules, mask_of(deals[:, seat])) for seat in range(rules.players)])
        limits = most_bid(rules, worths.max(axis=1), self._rng)
        later = [(view.seat + step) % rules.players for step in range(1, rules.players - len(view.bids))]
        leader = max(reversed(view.bids), key=lambda bid: bid[1], default=(view.seat, 0))[0]

        def auction_after(bid: int) -> Auction:
            high, pitcher = (bid, view.seat) if bid else (view.high_bid, leader)
            so_far = Auction(np.full(self._samples, high), np.full(self._samples, pitcher))
            return bid_on(rules, so_far, later, view.dealer, limits)

        # Whoever would win the auction after a pass is, nearly always, who would outbid this seat too.
        rival = auction_after(PASS).pitcher
        trump = worths[rival, :, np.arange(self._samples)].argmax(axis=1)
        defended = points_of(self._policy.finish(Table.opening(rules, rival), Hands(deals ^ trump * 16)))
        pitched = self._pitched(deals, self._likely_pitches(2))
        thrown_in = chance_to_win(
            rules, self._odds, rules.side_of(view.seat), self._scores, np.array([NOBODY])
        )

        def chance_after(bid: int) -> float:
            high, pitcher = auction_after(bid)
            chances = np.where(high, self._chances(defended, high), thrown_in)
            if bid:
                chances = np.where(
                    pitcher == view.seat, self._chances(pitched, bid).reshape(-1, self._samples), chances
                )
            return float(chances.mean(axis=-1).max())

        return max(bids, key=chance_after)

    def _sensible_bids(self) -> list[int]:
        """When someone may go out, any bid can be right: it may be the only way to stop them."""
        view, rules = self._view, self._rules
        worth = suit_worths(rules, mask_of(self._beliefs.hand[:, None])).max()
        needs = *NEEDS[rules.players, rules.teams], 4.4
        is_urgent = max(view.scores) + 3 >= rules.target
        hope = worth + _HOPELESS * (3 if is_urgent else 1)
        return [view.legal_bids[0], *[bid for bid in view.legal_bids[1:] if hope >= needs[bid - 1]]]

    def _likely_pitches(self, count: int) -> Array:
        """Slots of the hand: from its better suits, the cards that the policy would lead."""
        hand, opening = self._beliefs.hand, Table.opening(self._rules, np.array([self._view.seat]))
        renamed = hand[:, None] ^ (hand & 48)  # a column for each card's suit as trump
        habits = self._policy.scores(opening, renamed, mask_of(renamed))
        worths = suit_worths(self._rules, mask_of(hand[:, None]))[hand >> 4, 0]
        merits = worths + np.maximum(habits.diagonal() - habits.max(axis=0), -10 * SCALE) * (0.06 / SCALE)
        slots = np.argsort(-merits, kind="stable")[:count]
        return np.asarray(slots[merits[slots] > merits.max() - _WORSE_PITCH * count])

    def _pitched(self, deals: Array, slots: Array) -> Points:
        """Every deal played out after each of these opening leads."""
        deals, slots = np.tile(deals, len(slots)), slots.repeat(deals.shape[2])
        hands = Hands(deals ^ (self._beliefs.hand.take(slots) & 48))
        opening = Table.opening(self._rules, np.array([self._view.seat]))
        return points_of(self._policy.finish(hands.play(opening, slots), hands))

    def _chances(self, points: Points, bid: Array | int) -> Array:
        side = self._rules.side_of(self._view.seat)
        return chance_to_win(self._rules, self._odds, side, *settle(self._rules, points, bid, self._scores))


def _worth_trying(hand: list[int], habits: list[int]) -> Array:
    """The slots that the policy would consider. Of small side cards that it rates alike, one will do."""
    least, unlike = max(habits) - _UNTHINKABLE, dict[object, int]()
    for slot, (card, habit) in enumerate(zip(hand, habits, strict=True)):
        if habit >= least:
            unlike.setdefault((card >> 4, habit) if card >= 16 and not GAME_VALUE[card] else card, slot)
    return np.array(list(unlike.values()))
