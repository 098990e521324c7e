"""How other players are taken to bid: by what their best suit is worth, plus noise."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from pitch_bots.bidding import THRESHOLDS
from pitch_bots.valuation import suit_worth
from pitch_sdk import PASS, Rules
from pitch_sdk.batch.actions import Array
from pitch_sdk.batch.auction import least_bid, must_bid
from pitch_sdk.batch.tricks import ONE_SUIT, mask_of

_WORTH_NOISE = 0.25  # the scale of the logistic noise in a player's estimate of its hand
_UNEXPLAINED = 0.02  # the chance of a bid or a suit that nothing explains
_SUIT_NOISE = 0.2
_SHIFTS = 16 * np.arange(4)[:, None]
_ACES, _KINGS = (sum(1 << 16 * suit + rank for suit in range(4)) for rank in (12, 11))


class Auction(NamedTuple):
    high: Array
    pitcher: Array


def suit_worths(rules: Rules, held: Array) -> Array:
    """The points to expect with each suit as trump, by suit and deal."""
    honours = np.bitwise_count(held & _ACES) + np.bitwise_count(held & _KINGS) / 2
    table = _worth_table(rules.players, rules.teams, rules.low)
    return np.asarray(table.take(held >> _SHIFTS & ONE_SUIT) + 0.1 * honours)


def worths_by_seat(rules: Rules, deals: Array) -> Array:
    return np.array([suit_worths(rules, mask_of(deals[:, seat])) for seat in range(rules.players)])


def bid_limits(rules: Rules, worth: Array, rng: np.random.Generator) -> Array:
    estimate = worth + rng.logistic(0, _WORTH_NOISE, worth.shape)
    return np.digitize(estimate, THRESHOLDS[rules.players, rules.teams])


def run_auction(rules: Rules, auction: Auction, seats: Sequence[int], dealer: int, limits: Array) -> Auction:
    """The end of the auction, once these seats have bid. `limits` is by seat and deal."""
    high, pitcher = auction
    for seat in seats:
        least, limit = least_bid(rules, high, seat == dealer), limits[seat]
        bids = (limit >= least) & ~((high > 0) & ((pitcher - seat) % rules.sides == 0))
        bids |= must_bid(rules, high, seat == dealer)
        high = np.where(bids, least if seat == dealer else limit, high)
        pitcher = np.where(bids, seat, pitcher)
    return Auction(high, pitcher)


def shown_worth(worths: Array, has_pitched: bool) -> Array:
    """What a hand was bid on: the suit that it went on to name, or else its best."""
    return np.asarray(worths[0] if has_pitched else worths.max(axis=0))


def bid_likelihood(
    rules: Rules, worth: Array, noise: Array, bids: Sequence[tuple[int, int]], place: int
) -> Array:
    """How likely the bid in that place of the auction was, from hands of each worth, with logistic noise."""
    seat, amount = bids[place]
    leader, high = max(reversed(bids[:place]), key=lambda bid: bid[1], default=(seat, 0))
    is_dealer = place == rules.players - 1
    is_stuck = must_bid(rules, high, is_dealer)
    if is_stuck or (amount == PASS and high and rules.side_of(leader) == rules.side_of(seat)):
        return np.ones_like(worth)

    def reaches(bid: int) -> Array:
        thresholds = THRESHOLDS[rules.players, rules.teams]
        needed = thresholds[bid - 1] if bid <= len(thresholds) else 5
        return np.asarray(1 / (1 + np.exp((needed - worth) / noise)))

    if amount == PASS:
        return _UNEXPLAINED + 1 - reaches(int(least_bid(rules, high, is_dealer)))
    # Some players bid no more than they must, so a better hand is never ruled out.
    return _UNEXPLAINED + reaches(amount) - (0 if is_dealer else 0.8 * reaches(amount + 1))


def trump_likelihood(worths: Array) -> Array:
    """How likely a pitcher was to name suit 0."""
    odds = np.exp((worths - worths.max(axis=0)) / _SUIT_NOISE)
    return np.asarray(_UNEXPLAINED + odds[0] / odds.sum(axis=0))


@lru_cache
def _worth_table(players: int, teams: bool, low: str) -> Array:
    rules = Rules(players=players, teams=teams).changed({"low": low})
    table = np.full(ONE_SUIT + 1, -9.0)
    for length in range(1, 7):
        for ranks in combinations(range(2, 15), length):
            own_honours = (14 in ranks) + (13 in ranks) / 2
            mask = sum(1 << rank - 2 for rank in ranks)
            table[mask] = suit_worth(list(ranks), 0, rules) - 0.1 * own_honours
    return table
