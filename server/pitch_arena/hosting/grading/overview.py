"""A course's scale as staff see it: each reference's rate, what is awkward, and where the class stands."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from sqlalchemy import Connection

from pitch_arena.hosting.competitions.staff_bots import Reference, as_points
from pitch_arena.hosting.entries.selection import counted_uploads
from pitch_arena.hosting.grading.measured import has_grades
from pitch_arena.hosting.grading.results import MOST_GAMES, GradingResults, latest_grading
from pitch_arena.store.competitions import Competition
from pitch_arena.text import counted, percent


class Mark(NamedTuple):
    label: str
    win_rate: float
    score: float
    is_practice: bool


class ScaleOverview:
    def __init__(self, db: Connection, competition: Competition) -> None:
        plan = latest_grading(db, competition).details
        self.results = GradingResults(db, competition, plan)
        self._practice = GradingResults(db, competition, plan, is_practice=True)
        self._uploads = counted_uploads(db, competition)
        self._has_lost_grades = has_grades(db, competition) and not self.results.grades
        self.scale = self._practice.scale()
        """Without any broken reference."""

    def win_rate(self, reference: Reference) -> float | None:
        score = self.results.score_of(reference)
        return round(score.wins / score.games, 4) if score.games else None

    def marks(self) -> list[Mark]:
        """Each counting bot's measured grade, or else its practice."""
        marks = []
        for upload in self._uploads:
            graded = self.results.grade_of(upload)
            if (grade := graded or self._practice.grade_of(upload)) and grade.score is not None:
                marks.append(Mark(upload.label, grade.wins / grade.games, grade.score, not graded))
        return marks

    def in_words(self) -> str:
        if not self.scale:
            return "The references have yet to be measured." if self.results.references else ""
        steps = [f"{as_points(step.points)} at {percent(step.rate)}" for step in self.scale.steps[1:]]
        return (
            f"Points rise from 0 at a win rate of {percent(self.scale.baseline.value)}, "
            f"which is {self.results.baseline.name}'s, to {', and then to '.join(steps)}."
            + " More games will make these rates more exact."
            * bool(self.results.wanted_for_scale())
        )

    def warnings(self) -> list[str]:
        found = [f"{each.name} forfeits its games: replace it." for each in self.results.broken_references()]
        if self._has_lost_grades and self.results.references:
            found.append("No stored grade is on this scale: play the grading games.")
        if not (scale := self.scale):
            return found
        given, first = self.results.baseline.name, scale.steps[1]
        found += [
            f"{each.name} is no clear step above {given}, so matching it earns nothing by itself. "
            f"Its points are earned on the way to a win rate of {percent(first.rate)}."
            for each in scale.too_weak
            if each.points
        ]
        for step in scale.steps:
            if len(close := [each for each in step.references if each not in scale.too_weak]) > 1:
                found.append(
                    f"{_names(close)} win about as often, so they are one step with all their points."
                )
        if (games := scale.most_games_for_entry()) > MOST_GAMES / 4:
            low, high = max(pairwise(scale.steps), key=lambda pair: scale.slope(*pair))
            found.append(
                f"The scale is steep from {percent(low.rate)} to {percent(high.rate)}, so a bot there needs "
                f"about {counted(games, 'game')}. Put fewer points there, or widen that gap."
            )
        return found


def _names(references: Iterable[Reference]) -> str:
    return " and ".join(each.name for each in references)
