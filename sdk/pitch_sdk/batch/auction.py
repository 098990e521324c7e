"""Which bids are allowed, in many auctions at once."""

import numpy as np

from pitch_sdk.batch.actions import Array
from pitch_sdk.rules import PASS, SMUDGE, Rules


def least_bid(rules: Rules, high: Array | int, is_dealer: Array | bool) -> Array:
    """The least that takes the lead from the highest bid so far. It may be more than anyone can bid."""
    may_match = {"never": False, "always": True, "below_four": high < 4, "four_only": high == 4}
    return np.asarray(np.maximum(high + 1 - (may_match[rules.dealer_match] & is_dealer), rules.min_bid))


def must_bid(rules: Rules, high: Array | int, is_dealer: Array | bool) -> Array:
    return np.asarray((high == PASS) & (is_dealer & (rules.all_pass == "stick")))


def legal_bids(rules: Rules, high: Array, is_dealer: Array | bool) -> Array:
    """As sets, with a bit for each amount."""
    possible = (2 << (SMUDGE if rules.smudge else SMUDGE - 1)) - 1
    return np.asarray(possible & -1 << least_bid(rules, high, is_dealer) | ~must_bid(rules, high, is_dealer))
