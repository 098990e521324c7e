"""What the fitting scripts share."""

import numpy as np

from pitch_sdk import Rules
from pitch_sdk.batch.actions import Array
from pitch_sdk.batch.tricks import ALL_CARDS

RULES = Rules()  # the networks and the imitation are fitted for the default rules alone


class Adam:
    def __init__(self, values: Array) -> None:
        self.values = values.astype(float)
        self._mean, self._square, self._steps = np.zeros(values.shape), np.zeros(values.shape), 0

    def ascend(self, gradient: Array, rate: float, floor: float) -> None:
        """A `floor` under the gradient's size keeps entries that are seldom seen from changing wildly."""
        self._steps += 1
        self._mean += 0.2 * (gradient - self._mean)
        self._square += max(0.01, 1 / self._steps) * (gradient**2 - self._square)
        self.values += rate * self._mean / (np.sqrt(self._square) + floor)


def random_deals(players: int, count: int, rng: np.random.Generator) -> Array:
    """Cards by slot, seat and deal."""
    decks = rng.permuted(np.tile(ALL_CARDS, (count, 1)), axis=1)
    return decks[:, : 6 * players].T.reshape(6, players, count)
