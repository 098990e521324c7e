"""The rating table."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from pitch_arena.ratings.settling import Skill, settle
from pitch_arena.ratings.tally import Beat, Tally, Totals

_CLEAR_GAP = 1.96  # standard deviations, for 95%
_VERSIONED = re.compile(r"(.+)@([1-9][0-9]{0,8})")


@dataclass(frozen=True, slots=True)
class Row:
    place: int
    name: str
    """As in the records, so `name@version` for a hosted bot."""
    rating: float
    """μ − 3σ: a skill that the bot almost surely has."""
    mu: float
    sigma: float
    games: int
    wins: int
    faults: int
    win_rate: float
    """The share of its rated games that it won."""
    close_to_next: bool
    """Whether the games fail to show that it is better than the bot below."""

    def as_json(self) -> dict[str, Any]:
        hosted = _VERSIONED.fullmatch(self.name)
        return {
            "place": self.place,
            **({"name": hosted[1], "version": int(hosted[2])} if hosted else {"name": self.name}),
            "rating": self.rating,
            "mu": self.mu,
            "sigma": self.sigma,
            "games": self.games,
            "wins": self.wins,
            "faults": self.faults,
        }


@dataclass(frozen=True, slots=True)
class Standings:
    games: int
    rows: tuple[Row, ...]
    """Best first."""
    groups: tuple[tuple[str, ...], ...]
    """The bots that rated games link, directly or through others. Order across groups means nothing."""

    def as_json(self) -> dict[str, Any]:
        return {"games": self.games, "bots": [row.as_json() for row in self.rows]}


def standings(tally: Tally) -> Standings:
    beats = {beat: weight for beat, weight in tally.beats.items() if weight > 0}
    groups = _linked_groups(beats)
    skills = {name: Skill() for name in tally.totals} | settle(beats, groups)
    # Rounded, so that bots with like results go by name and not by the noise in their last digits.
    names = sorted(tally.totals, key=lambda name: (-round(_rating(skills[name]), 9), name))
    group_of = {name: number for number, group in enumerate(groups) for name in group}

    def told_apart(above: str, below: str) -> bool:
        linked = above in group_of and group_of[above] == group_of.get(below)
        doubt = math.hypot(skills[above].sigma, skills[below].sigma)
        return linked and skills[above].mu - skills[below].mu > _CLEAR_GAP * doubt

    rows = [
        _row(
            place,
            name,
            skills[name],
            tally.totals[name],
            place < len(names) and not told_apart(name, names[place]),
        )
        for place, name in enumerate(names, 1)
    ]
    return Standings(tally.games, tuple(rows), groups)


def _rating(skill: Skill) -> float:
    return skill.mu - 3 * skill.sigma


def _row(place: int, name: str, skill: Skill, totals: Totals, close: bool) -> Row:
    win_rate = totals.wins / totals.rated if totals.rated else 0.0
    return Row(place, name, _rating(skill), *skill, totals.games, totals.wins, totals.faults, win_rate, close)


def _linked_groups(beats: Iterable[Beat]) -> tuple[tuple[str, ...], ...]:
    """Largest first."""
    met: dict[str, set[str]] = {}
    for winners, losers in beats:
        for name in winners + losers:
            met.setdefault(name, set()).update(winners, losers)
    groups = []
    while met:
        group = []
        reached = {next(iter(met))}
        while reached:
            group.append(name := reached.pop())
            reached.update([other for other in met.pop(name) if other in met])
        groups.append(tuple(sorted(group)))
    return tuple(sorted(groups, key=lambda group: (-len(group), group)))
