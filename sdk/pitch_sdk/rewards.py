"""The reward for a hand, which is the same in every environment."""

import math
import numbers

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pitch_sdk.rules import Rules


def leads(scores: ArrayLike, rules: Rules) -> NDArray[np.float64]:
    """Each seat's score less the mean of the other sides' scores. The last axis is the seat."""
    own = np.asarray(scores, np.float64)
    others = own[..., : rules.sides].sum(axis=-1, keepdims=True) - own
    lead: NDArray[np.float64] = own - others / (rules.sides - 1)
    return lead


def checked_hand_reward(hand_reward: object) -> float:
    if not isinstance(hand_reward, numbers.Real) or not math.isfinite(hand_reward):
        raise ValueError(f"hand_reward cannot be {hand_reward!r}: give the reward for a point, such as 0.1")
    return float(hand_reward)
