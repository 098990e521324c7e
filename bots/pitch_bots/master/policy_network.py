"""The small neural networks, one for the auction and one for play, that rate each move without a search."""

from collections.abc import Mapping

import numpy as np

from pitch_bots.master.features import NO_BID_YET, Context, Decision, auction_features, play_features
from pitch_bots.master.play_state import states_so_far
from pitch_bots.master.weights import network_weights, rollout_policy_for
from pitch_sdk import View
from pitch_sdk.batch.actions import Array
from pitch_sdk.batch.tricks import mask_of, numbers

UNIT = 0.002
"""The chance of winning that a network's logit of 1 stands for."""


def regrets(view: View) -> Array:
    """For each card of the hand, or each bid: the chance of winning that it gives up. Infinite if illegal."""
    rules, cards = view.rules, numbers(view.hand, view.trump)[:, None]
    seats = (view.seat + np.arange(4)) % 4
    bids = dict(view.bids)
    context = Context(
        rules.target - np.take(view.scores, seats)[:, None],
        np.array([[bids.get(seat, NO_BID_YET)] for seat in seats.tolist()]),
        np.array([(view.dealer - view.seat) % 4]),
    )
    if view.trump is None:
        decision, network = auction_features(rules, context, cards), "auction"
    else:
        state = states_so_far(view, view.seat)[-1]
        priors = rollout_policy_for(rules).scores(state, cards, mask_of(cards))
        decision, network = play_features(state, context, cards, priors), "play"
    scores = np.where(decision.legal, logits_of(network_weights()[network], decision), -np.inf)[:, 0]
    return np.asarray((scores.max() - (scores[6:] if view.legal_bids else scores[:6])) * UNIT)


def logits_of(weights: Mapping[str, Array], decision: Decision) -> Array:
    """By option and deal. The fit passes PyTorch's tensors, so this uses only what both libraries share."""

    def layer(name: str, inputs: Array, extra: Array | float = 0.0) -> Array:
        sums: Array = inputs @ weights[name]
        sums += weights[f"{name} bias"] + extra
        return sums.clip(0, None)

    options = layer("option", decision.options)
    situation = layer("situation", decision.situation, options.sum(0) @ weights["pool"])
    combined = layer("combined", options, situation @ weights["context"])
    scores: Array = (layer("hidden", combined) @ weights["score"])[..., 0]
    return scores
