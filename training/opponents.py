"""The opponents that master's networks are trained against, at many tables at once.

A seat plays its cards by master's rollout policy, or by the imitation of `steady`, which stands for
players by rule of thumb. The noise in its bids varies from hand to hand.
"""

import numpy as np

from common import RULES
from pitch_bots.bidding import THRESHOLDS
from pitch_bots.master.play_state import Holdings, PlayState
from pitch_bots.master.rollout_policy import RolloutPolicy
from pitch_bots.master.weights import IMITATION_FILE, rollout_policy_for
from pitch_sdk.batch.actions import Array

IMITATOR_SHARE = 0.75
BID_NOISES, BID_NOISE_SHARES = (0.15, 0.7), (0.8, 0.2)  # standard deviations, in points


class Opponents:
    def __init__(self) -> None:
        self.rollout = rollout_policy_for(RULES)
        self.imitation = RolloutPolicy(np.load(IMITATION_FILE)["policy"])

    def draw(self, worths: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        """The most that each seat will bid, and whether it imitates `steady`. Both by seat and deal."""
        noise = rng.normal(0, rng.choice(BID_NOISES, worths.shape, p=BID_NOISE_SHARES))
        return np.digitize(worths + noise, THRESHOLDS[4, False]), rng.random(worths.shape) < IMITATOR_SHARE

    def choose(self, state: PlayState, holdings: Holdings, imitates: Array) -> Array:
        is_imitator = imitates[state.turn, np.arange(holdings.count)]
        imitated = self.imitation.choose(state, holdings)
        return np.where(is_imitator, imitated, self.rollout.choose(state, holdings))
