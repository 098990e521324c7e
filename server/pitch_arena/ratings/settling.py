"""TrueSkill's update, with no drift and no draws, settled over all results at once.

This is expectation propagation. Each distinct result sends a Gaussian message to each bot in it, and a
bot's skill is the prior times its messages, each raised to its result's count. A Gaussian is held as its
precision, 1/σ², and its pull, μ/σ², so that a product is a sum. Here μ is counted from the prior's.
"""

import importlib
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from pitch_arena.ratings import small_arrays
from pitch_arena.ratings.tally import WHOLE_WIN, Beat

Array = Any  # numpy's or small_arrays'

MU = 25.0
SIGMA = MU / 3
BETA = SIGMA / 2

_PRIOR = 1 / SIGMA**2
_STEP = 0.4  # a longer step oscillates for an unbeaten bot
_SETTLED = 1e-5
_MOST_SWEEPS = 200
_MOST_WITHOUT_NUMPY = 60
_WORST_UPSET = -30.0  # standard deviations; much further and the chance of it underflows


class Skill(NamedTuple):
    mu: float = MU
    sigma: float = SIGMA


def settle(beats: Mapping[Beat, int], groups: Sequence[Sequence[str]]) -> dict[str, Skill]:
    """The skill of each bot that a result bears on. Within each of the `groups`, μ averages 25."""
    if not beats:
        return {}
    np = small_arrays if len(beats) <= _MOST_WITHOUT_NUMPY else importlib.import_module("numpy")
    graph = _Graph(beats, groups, np)
    for _ in range(_MOST_SWEEPS):
        if graph.sweep() < _SETTLED:
            break
    skills = zip(graph.names, graph.mean, graph.precision, strict=True)
    return {name: Skill(MU + float(mean), float(precision) ** -0.5) for name, mean, precision in skills}


def stakes(beat: Beat) -> dict[str, int]:
    """Each bot's seats on the winning side less those on the losing side, unless they cancel."""
    seats = Counter(beat[0])
    seats.subtract(beat[1])
    return {name: stake for name, stake in seats.items() if stake}


class _Graph:
    """Bots, results and the messages between them. Each array has one entry a bot, a result or a message."""

    def __init__(self, beats: Mapping[Beat, int], groups: Sequence[Sequence[str]], np: Any) -> None:
        self.np = np
        results = sorted(beats)  # floats add up differently in another order
        messages = [(at, *stake) for at, beat in enumerate(results) for stake in stakes(beat).items()]
        self.names = sorted({name for _, name, _ in messages})
        places = {name: place for place, name in enumerate(self.names)}
        group_of = {name: number for number, group in enumerate(groups) for name in group}
        sizes = Counter(group_of[name] for name in self.names)

        self.noise = np.array([(len(winner) + len(loser)) * BETA**2 for winner, loser in results])

        self.group = np.array([group_of[name] for name in self.names])
        self.group_size = np.array([sizes[group_of[name]] for name in self.names])
        self.mean = np.array([0.0] * len(self.names))
        self.precision = self.mean + _PRIOR

        self.result = np.array([at for at, _, _ in messages])
        self.bot = np.array([places[name] for _, name, _ in messages])
        self.stake = np.array([float(stake) for _, _, stake in messages])
        self.count = np.array([beats[beat] / WHOLE_WIN for beat in results])[self.result]
        self.sent_precision = self.sent_pull = self.count * 0.0

    def sweep(self) -> float:
        """Move every message towards its update. Returns the most that a μ or a σ moved."""
        np = self.np
        new_precision, new_pull = self._updates(*self._skills_without_own_message())
        self.sent_precision = self.sent_precision + _STEP * (new_precision - self.sent_precision)
        self.sent_pull = self.sent_pull + _STEP * (new_pull - self.sent_pull)
        precision = np.bincount(self.bot, self.count * self.sent_precision) + _PRIOR
        mean = np.bincount(self.bot, self.count * self.sent_pull) / precision

        # Games fix only differences. Left to the prior, the common level would take thousands of sweeps.
        drift = np.bincount(self.group, mean)[self.group] / self.group_size
        mean = mean - drift
        self.sent_pull = self.sent_pull - self.sent_precision * drift[self.bot]

        moved = np.maximum(abs(mean - self.mean), abs(precision**-0.5 - self.precision**-0.5))
        self.mean, self.precision = mean, precision
        return float(moved.max())

    def _skills_without_own_message(self) -> tuple[Array, Array]:
        """For each message, its bot's mean and variance with one copy of that message divided out."""
        precision = self.precision[self.bot]
        # Where a result counts for less than one, a whole copy may be more than there is to take out.
        copies = 1 / self.np.maximum(self.sent_precision / (precision - _PRIOR / 2), 1.0)
        variance = 1 / (precision - copies * self.sent_precision)
        return (self.mean[self.bot] * precision - copies * self.sent_pull) * variance, variance

    def _updates(self, mean: Array, variance: Array) -> tuple[Array, Array]:
        """The precision and pull that TrueSkill's update for a win would add to those skills."""
        np, result, stake = self.np, self.result, self.stake
        spread = (np.bincount(result, stake**2 * variance) + self.noise) ** 0.5
        v, w = self._corrections(np.bincount(result, stake * mean) / spread)
        reach = stake / spread[result]
        shrink = reach**2 * w[result]
        precision = shrink / (1 - shrink * variance)
        return precision, precision * mean + (1 + precision * variance) * reach * v[result]

    def _corrections(self, lead: Array) -> tuple[Array, Array]:
        """TrueSkill's v and w, for winners who were expected to lead by this many standard deviations."""
        np = self.np
        bounded = np.maximum(lead, _WORST_UPSET)
        v = (
            math.sqrt(2 / math.pi)
            * np.exp(bounded**2 / -2)
            / np.vectorize(math.erfc)(bounded / -math.sqrt(2))
        )
        return v + (bounded - lead), v * (v + bounded)
