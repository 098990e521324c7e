"""What an entrant may see of their grade: practice until the close, and the grade once it is published."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import Connection

from pitch_arena.hosting.accounts.accounts import Account
from pitch_arena.hosting.competitions.allowances import deadline_for
from pitch_arena.hosting.competitions.staff_bots import Reference, references_in
from pitch_arena.hosting.entries.late_work import days_after
from pitch_arena.hosting.grading.grades import Grade, current_grade
from pitch_arena.hosting.grading.measured import Verdict, games_behind
from pitch_arena.hosting.grading.results import GradingResults
from pitch_arena.hosting.refusals import NotFound
from pitch_arena.records.record import GameRecord
from pitch_arena.store.competitions import Competition, Phase
from pitch_arena.text import counted


class OwnGrade(NamedTuple):
    results: GradingResults
    grade: Grade
    """Only what they may see of it."""
    may_select: bool

    @property
    def verdicts(self) -> dict[Reference, Verdict | None]:
        found = {each.name: each for each in self.grade.measured.verdicts} if self.grade.measured else {}
        return {each: found.get(each.name) for each in self.results.references}

    @property
    def games_to_see(self) -> int:
        return self.grade.measured.games_to_see if self.grade.measured else 0

    def in_words(self) -> str:
        return self._practice_in_words() if self.results.is_practice else self._grade_in_words()

    def _practice_in_words(self) -> str:
        bot, most = self.grade.version, self.results.total
        if obstacle := self._obstacle():
            return obstacle
        if not bot or self.grade.score is None:
            is_coming = self.results.competition.state is Phase.OPEN
            return (
                f"{bot.label} has yet to play its practice games."
                if bot and is_coming
                else "Grades are not in yet."
            )
        sentences = [
            f"On practice deals, {bot.label} would earn {self.grade.score} of {most} points{self._steps()}.",
            "Your grade comes from other deals, after the close.",
            self.results.better_than(bot, self.may_select),
        ]
        return " ".join(filter(None, sentences))

    def _grade_in_words(self) -> str:
        grade, most = self.grade, self.results.total
        if not self.results.competition.grades_published:
            return "Grades are not published yet."
        if grade.score is None:
            return self._obstacle() or "Your grade is not ready yet."
        earned = self._obstacle()
        if grade.version and grade.measured:
            games = counted(grade.measured.games, "game")
            earned = f"{grade.version.label} earned {grade.earned} of {most} points, in {games}."
        if not (grade.measured or grade.steps()):
            return earned
        return f"Your grade is {grade.score} of {most} points{self._steps()}. {earned}".strip()

    def _obstacle(self) -> str:
        bot = self.grade.version
        if bot and bot.remote:
            return "A remote bot cannot play for points: submit its code."
        if bot and bot.is_damaged:
            return f"{bot.label} cannot be graded yet: {bot.reason}."
        if not bot or (self.grade.earned is not None and not self.grade.measured):
            return f"No bot of yours counts, so you earn none of the {self.results.total} points."
        return ""

    def _steps(self) -> str:
        return f" ({'; '.join(steps)})" if (steps := self.grade.steps()) else ""


def own_grade(db: Connection, competition: Competition, account: Account) -> OwnGrade | None:
    """None in a competition that has no references."""
    if not references_in(db, competition):
        return None
    results, grade = current_grade(db, competition, account, is_practice=not competition.closed_at)
    is_seen = results.is_practice or (competition.grades_published and grade.score is not None)
    seen = grade._replace(hold=None) if is_seen else Grade(grade.entry, grade.version)
    is_late = days_after(deadline_for(db, competition, account), datetime.now(UTC))
    return OwnGrade(results, seen, may_select=competition.state is Phase.OPEN and not is_late)


def own_grade_games(db: Connection, competition: Competition, account: Account) -> list[GameRecord]:
    own = own_grade(db, competition, account)
    if not (own and own.games_to_see and own.grade.version and own.grade.measured):
        raise NotFound(
            f"you have no graded games in {competition.name}: "
            "they can be seen once it is closed, and your grade is published"
        )
    return games_behind(db, competition, own.grade.version, own.grade.measured)
