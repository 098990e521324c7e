"""What an entrant's own pages show: their entries, a version, and challenges."""

from __future__ import annotations

from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import Connection

from pitch_arena.hosting.accounts.accounts import Account
from pitch_arena.hosting.challenges.challenges import MOST_GAMES, USUAL_GAMES, challenges_left, challenges_of
from pitch_arena.hosting.competitions.allowances import deadline_for
from pitch_arena.hosting.competitions.house_bots import house_field
from pitch_arena.hosting.competitions.lookup import offered_competitions
from pitch_arena.hosting.competitions.membership import is_enrolled
from pitch_arena.hosting.competitions.terms import Terms
from pitch_arena.hosting.competitions.times import format_time
from pitch_arena.hosting.entries.late_work import late_notice
from pitch_arena.hosting.entries.logs import faulted_games, printed_output, stage_of
from pitch_arena.hosting.entries.queries import (
    Submission,
    active_submissions,
    by_priority,
    checks_ahead_of,
    finalist_ids,
    submissions_in,
)
from pitch_arena.hosting.entries.selection import entry_of, what_counts
from pitch_arena.hosting.entries.submissions import submissions_left
from pitch_arena.hosting.grading.own_grade import OwnGrade, own_grade
from pitch_arena.hosting.results.standings import overview
from pitch_arena.ratings.standings import Row
from pitch_arena.store.competitions import Competition, Phase
from pitch_arena.store.states import State
from pitch_arena.web.viewer_steps import step_of_fault

_LINES_SHOWN = 60
_LONGEST_REFRESH = 15


class Allowance(NamedTuple):
    deadline: str
    """The entrant's own, or nothing if there is none."""
    is_extended: bool
    may_choose: bool
    """Whether there is still time to make another version count."""
    late_notice: str
    terms: Terms
    submissions_left: int
    challenges_left: int


class OwnEntry(NamedTuple):
    competition: Competition
    allowance: Allowance
    versions: list[Submission]
    """Newest first."""
    counting: Submission | None
    what_counts: str
    rows: dict[str, Row]
    """The standings, by label."""
    grade: OwnGrade | None


def allowance_of(db: Connection, competition: Competition, account: Account) -> Allowance:
    deadline = deadline_for(db, competition, account)
    return Allowance(
        format_time(deadline) if deadline else "",
        deadline != competition.deadline,
        competition.state is Phase.OPEN and not (deadline and datetime.now(UTC) > deadline),
        late_notice(db, competition, account),
        Terms.of(competition),
        submissions_left(db, competition, account),
        challenges_left(db, competition, account),
    )


def own_entries(db: Connection, account: Account) -> list[OwnEntry]:
    """In the competitions that are open, and then in those that the entrant took part in or was meant to."""
    hosted = sorted(offered_competitions(db), key=lambda each: each.state is not Phase.OPEN)
    return [
        own_entry(db, each, account)
        for each in hosted
        if each.state is Phase.OPEN or submissions_in(db, each, account) or is_enrolled(db, each, account)
    ]


def own_entry(db: Connection, competition: Competition, account: Account) -> OwnEntry:
    versions = submissions_in(db, competition, account)
    entry = entry_of(account, versions, finalist_ids(db, competition))
    table = overview(db, competition).standings
    return OwnEntry(
        competition,
        allowance_of(db, competition, account),
        versions[::-1],
        None if entry.left_out else entry.submission,
        what_counts(db, competition, account),
        {row.name: row for row in table.rows},
        own_grade(db, competition, account),
    )


def version_page(
    db: Connection, data: Path, competition: Competition, account: Account, version: Submission
) -> dict[str, Any]:
    lines = printed_output(data, competition, version).splitlines()
    checks_ahead = checks_ahead_of(db, version) if version.state is State.CHECKING else 0
    return {
        "entry": own_entry(db, competition, account),
        "version": version,
        "checks_ahead": checks_ahead,
        "refresh_seconds": _refresh_seconds(version, checks_ahead),
        "faults": [
            (record.id, step_of_fault(record, fault), fault)
            for record, fault in faulted_games(db, competition, version)
        ],
        "stage": stage_of(db, competition, version),
        "output": "\n".join(lines[-_LINES_SHOWN:]),
        "has_more_output": len(lines) > _LINES_SHOWN,
    }


def _refresh_seconds(version: Submission, checks_ahead: int) -> int:
    """On a busy server a waiting page asks less often, which leaves the machine to the checks and games."""
    waited = (datetime.now(UTC) - version.arrived_at).total_seconds()
    return min(3 + int(waited + checks_ahead) // 5, _LONGEST_REFRESH)


def challenges_page(db: Connection, competition: Competition, account: Account) -> dict[str, Any]:
    theirs = by_priority(submissions_in(db, competition, account))
    others = [each.label for each in active_submissions(db, competition) if each.account_id != account.id]
    return {
        "competition": competition,
        "allowance": allowance_of(db, competition, account),
        "own": [each.label for each in theirs if each.bot_id and each.state is not State.STRUCK],
        "others": sorted(others, key=str.casefold),
        "house": [bot.name for bot in house_field(competition.rules)],
        "challenges": challenges_of(db, competition, account)[::-1],
        "usual_games": USUAL_GAMES,
        "most_games": MOST_GAMES,
    }
