"""What each habit cost a bot over all its games.

A move's habit is settled by the judge's first look, and its cost is taken from the second, even where that
is below zero. So noise cancels out, and a habit that is frequent but harmless costs nothing.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from pitch_arena.play.habits import Habit
from pitch_arena.play.judge import JudgedGame, Mistake
from pitch_arena.records.record import GameRecord

CASES = 3
"""How many of a habit's mistakes are shown before the next habit has its turn."""
_Z = 1.96

Case = tuple[GameRecord, Mistake]


class HabitCost(NamedTuple):
    """`cost` is the chance of winning that it lost in an average game, within `low` and `high` at 95%."""

    habit: Habit
    cost: float
    low: float
    high: float
    cases: list[Case]
    """Its clear mistakes, costliest first."""

    def as_json(self) -> dict[str, Any]:
        cases = [mistake.as_json() for _, mistake in self.cases[:CASES]]
        return {
            "name": self.habit.value,
            "cost": self.cost,
            "low": self.low,
            "high": self.high,
            "cases": cases,
        }


def ranked_habits(games: Sequence[JudgedGame]) -> list[HabitCost]:
    """Those that have a clear mistake or a sure cost, costliest first."""
    by_hand: dict[Habit, dict[tuple[int, int], float]] = defaultdict(lambda: defaultdict(float))
    cases: dict[Habit, list[Case]] = defaultdict(list)
    for number, game in enumerate(games):
        for move in *game.mistakes, *game.unclear:
            by_hand[move.habit][number, move.decision.hand] += move.cost
        for mistake in game.mistakes:
            cases[mistake.habit].append((game.record, mistake))
    found = []
    for habit, costs in by_hand.items():
        cost, low, high = (each / len(games) for each in sum_with_interval(list(costs.values())))
        if cases[habit] or low:
            found.append(
                HabitCost(habit, cost, low, high, sorted(cases[habit], key=lambda case: -case[1].cost))
            )
    return sorted(found, key=lambda each: -each.cost)


def sum_with_interval(costs: Sequence[float]) -> tuple[float, float, float]:
    """For costs that arise at random. No figure is below zero.

    Most of a sum comes from a few large costs, so the upper end allows for one more of those.
    """
    total, variance, largest = sum(costs), sum(cost**2 for cost in costs), max(map(abs, costs))
    low, high = total - _Z * math.sqrt(variance), total + largest + _Z * math.sqrt(variance + largest**2)
    return max(0.0, total), max(0.0, low), max(0.0, high)
