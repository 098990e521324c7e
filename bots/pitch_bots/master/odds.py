"""The chance of winning the game, from the scores."""

import numpy as np

from pitch_sdk import Rules
from pitch_sdk.batch.actions import NONE, Array

OWN_DISTANCES, LEADER_DISTANCES = 28, 12
"""The odds tell apart so many distances from the target, for a side and for the leader."""


def odds_index(rules: Rules, scores: Array) -> Array:
    """Where each side's odds are in a flattened table by the leader's distance and its own."""
    needs = np.maximum(rules.target - scores, 1) - 1
    lead = needs.min(axis=0)
    too_far = np.maximum(lead - (LEADER_DISTANCES - 1), 0)
    return np.asarray((lead - too_far) * OWN_DISTANCES + np.minimum(needs - too_far, OWN_DISTANCES - 1))


def chance_to_win(rules: Rules, odds: Array, side: int, scores: Array, out: Array) -> Array:
    shares = odds.take(odds_index(rules, scores))
    return np.asarray(np.where(out == NONE, shares[side] / shares.sum(axis=0), out == side))
