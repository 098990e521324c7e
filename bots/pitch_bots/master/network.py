"""A small neural network that scores each option of a decision, in the light of the others."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from pitch_bots.master.bits import Array


class Decision(NamedTuple):
    situation: Array
    """By deal and input."""
    options: Array
    """By option, deal and input."""
    legal: Array
    """By option and deal."""


def merits(weights: Mapping[str, Array], decision: Decision) -> Array:
    """By option and deal. The fit passes PyTorch's tensors, so this uses only what both libraries share."""

    def layer(name: str, inputs: Array, extra: Array | float = 0.0) -> Array:
        sums: Array = inputs @ weights[name]
        sums += weights[f"{name} bias"] + extra
        return sums.clip(0, None)

    options = layer("option", decision.options)
    outlook = layer("situation", decision.situation, options.sum(0) @ weights["pool"])
    judged = layer("judge", options, outlook @ weights["outlook"])
    scores: Array = (layer("weigh", judged) @ weights["score"])[..., 0]
    return scores
