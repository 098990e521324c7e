"""Putting scores into one column of a learning platform's own gradebook."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection

from pitch_arena.hosting.accounts.people import Person
from pitch_arena.hosting.classes.recognition import name_key, recognise
from pitch_arena.hosting.classes.roster import Listed, people_in_table
from pitch_arena.hosting.classes.roster_columns import find_table
from pitch_arena.hosting.classes.spreadsheets import SheetFile, TextSheet, filled_as_csv, filled_as_workbook
from pitch_arena.hosting.competitions.staff_bots import as_points
from pitch_arena.hosting.entries.damaged_uploads import damage_to
from pitch_arena.hosting.entries.selection import entries
from pitch_arena.hosting.grading.gradebook_columns import find_column, number_in
from pitch_arena.hosting.grading.references import points_to_give
from pitch_arena.hosting.grading.results import GradingResults, versions_to_grade
from pitch_arena.hosting.refusals import NotNow
from pitch_arena.names import folded, quoted
from pitch_arena.store.competitions import Competition, Phase
from pitch_arena.text import counted

_NO_GRADE_YET = re.compile(r"[-–—]?|(needs grading|needs marking|in progress).*")


class Filled(NamedTuple):
    data: bytes
    scores: int
    """How many cells were filled."""
    notes: list[str]
    """Sentences that give the scale, and name everyone whose cell was not filled or needs a look."""


def full_marks(db: Connection, competition: Competition) -> float:
    """What the course is out of. Refused while a score could still change by itself."""
    total = points_to_give(db, competition)
    if competition.state is Phase.OPEN:
        raise NotNow(f"grading is not done, as {competition.name} is still open: close it first")
    return total


def require_graded(db: Connection, competition: Competition, results: GradingResults | None) -> None:
    """Whoever handed in nothing has a score long before the others do."""
    if any(each.submission and each.submission.awaits_check for each in entries(db, competition)):
        raise NotNow("grading is not done, as a bot is waiting for its check: let the server finish that")
    uploads = [each for each in versions_to_grade(db, competition) if not results or results.is_due(each)]
    if (waiting := sum(not damage_to(db, each) for each in uploads)) or not results:
        raise NotNow(
            f"grading is not done, with {counted(waiting, 'bot')} yet to play: play the grading games"
        )


class Gradebook:
    """In its own format, only the scores change, and they take its decimal mark.

    A workbook made from CSV has text in every other cell, so ids keep their zeros and none becomes a formula.
    CSV made from a workbook is the students' sheet from its header down, with its formulas' saved values.
    """

    def __init__(
        self, file: SheetFile, column: str, named: Mapping[str, str] = {}, *, as_workbook: bool = False
    ) -> None:
        """The file is refused here, before the games that the scores take. `named` is as for `find_table`."""
        self._table = find_table(file, {"group": "", "role": "", **named})
        self._notes: list[str] = []
        self._listed = people_in_table(self._table, lambda note: self._notes.append(f"Note: {note}."))
        self._column = find_column(self._table, column, {each.line for each in self._listed})
        self._as_workbook = as_workbook

    @property
    def column(self) -> str:
        return self._table.header.cells[self._column.place]

    @property
    def keeps_its_format(self) -> bool:
        return self._as_workbook != isinstance(self._table.sheet, TextSheet)

    def fill(self, graded: Sequence[tuple[Person | None, Mapping[str, Any]]], out_of: float) -> Filled:
        """`graded` has each row of the report, with its person if it is of one from a class list."""
        scores = {person: row.get("score") for person, row in graded if person}
        cells = {row.line: row.cell(self._column.place) for row in self._table.rows}
        matches, notes, numbers = recognise(self._listed, scores), [self._scale(out_of), *self._notes], {}
        for listed, (person, guess, clash) in zip(self._listed, matches, strict=True):
            who = f"line {listed.line}, {_described(listed.name, listed.id or listed.email)}"
            old = "" if _NO_GRADE_YET.fullmatch(folded(cells[listed.line])) else cells[listed.line]
            if person is None:
                notes.append(f"Not matched: {who}, {f'as {clash}' if clash else 'is not in the report'}.")
            elif old and number_in(old) is None:  # "excused" has many spellings
                notes.append(f"Left alone: {who}, has {quoted(old)}. Empty that cell to have it filled.")
            elif (score := scores[person]) is None:
                notes.append(f"No score: {who}.")
            else:
                most = self._column.most.get(listed.line, out_of)
                new = numbers[listed.line] = as_points(score * most / out_of)
                if old and number_in(old) != new:
                    notes.append(f"Changed: {who}, had {old}, and now has {new}.")
                guess = guess or "the names differ" * _is_named_otherwise(listed, person)
                notes += [f"Check: {who}, is taken for {person.name}, though {guess}."] * bool(guess)
        found = {match.person for match in matches}
        if found == {None}:
            way_out = "check that it is this class's, and that the class list has been imported"
            raise self._table.error(0, f"nobody in it can be matched with someone in the report: {way_out}")
        for person, row in graded:
            is_missing = person not in found if person else row.get("bot")
            if is_missing:
                who = _described(row["name"], row.get("id") or row.get("email"))
                notes.append(f"Not matched: {who} is in the report, but not in the gradebook.")
        return Filled(self._written(numbers), len(numbers), notes)

    def _scale(self, out_of: float) -> str:
        if maxima := " or ".join(map(str, sorted(set(self._column.most.values())))):
            return f"The course is out of {out_of}, and the scores are written out of the column's {maxima}."
        return (
            f"The file gives no maximum, so the scores are out of {out_of}. Check that the assignment is too."
        )

    def _written(self, numbers: Mapping[int, float]) -> bytes:
        table, place = self._table, self._column.place
        if self.keeps_its_format:
            return table.sheet.filled(place, numbers)
        if isinstance(table.sheet, TextSheet):
            return filled_as_workbook(table.sheet, place, numbers)
        return filled_as_csv([table.header, *table.rows], place, numbers)


def is_workbook_name(name: str) -> bool:
    return name.lower().endswith(".xlsx")


def _is_named_otherwise(listed: Listed, person: Person) -> bool:
    """Two platforms may give one number to different people."""
    has_name = listed.name not in (listed.id, listed.email, listed.username)
    return has_name and set(name_key(listed.name)).isdisjoint(name_key(person.name))


def _described(name: str, mark: str | None) -> str:
    return f"{name} ({mark})" if mark and mark != name else name
