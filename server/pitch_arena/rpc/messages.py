"""What is stored, as the messages of arena.proto."""

from __future__ import annotations

import platform
from collections.abc import Iterable

from sqlalchemy import Connection

from pitch_arena.hosting.accounts.accounts import Account
from pitch_arena.hosting.challenges.challenges import challenges_left
from pitch_arena.hosting.competitions.allowances import deadline_for
from pitch_arena.hosting.competitions.languages import OfferedLanguage, allowed_languages
from pitch_arena.hosting.competitions.terms import Terms
from pitch_arena.hosting.competitions.times import format_time
from pitch_arena.hosting.entries.late_work import late_notice
from pitch_arena.hosting.entries.packages import importable_modules, installed_packages
from pitch_arena.hosting.entries.queries import Submission, finalist_ids, submissions_in, versions_of
from pitch_arena.hosting.entries.selection import entry_of, what_counts
from pitch_arena.hosting.entries.submissions import submissions_left
from pitch_arena.hosting.entries.suggested_name import name_after_file, suggested_name
from pitch_arena.hosting.finals.closing import amendments
from pitch_arena.hosting.finals.id_secrets import published_id_secrets
from pitch_arena.hosting.grading.own_grade import OwnGrade, own_grade
from pitch_arena.launch.limits import MAX_FILES
from pitch_arena.launch.packaging import members
from pitch_arena.launch.spec import house_packages
from pitch_arena.names import folded
from pitch_arena.pairings.keys import key_hash
from pitch_arena.ratings.standings import Row
from pitch_arena.records.codec import to_json
from pitch_arena.records.record import GameRecord
from pitch_arena.store.bots import StoredBot
from pitch_arena.store.competitions import Competition
from pitch_arena.store.states import State
from pitch_sdk.v1 import arena_pb2 as wire
from pitch_sdk.v1.referee_pb2 import Rules

_FULLEST_PAGE = 900_000


def competition_message(db: Connection, competition: Competition, page: str) -> wire.Competition:
    return wire.Competition(
        name=competition.name,
        state=competition.state,
        rules=Rules(**competition.rules.as_dict()),
        move_time=competition.clock.move,
        bank=competition.clock.bank,
        start_time=competition.clock.start,
        deadline=competition.deadline.isoformat() if competition.deadline else "",
        key_hash=key_hash(competition.key),
        key=competition.public_key,
        terms=_terms(Terms.of(competition)),
        page=page,
        platform=_platform(allowed_languages(db, competition), Terms.of(competition)),
        amendments=amendments(db, competition),
        id_secrets=[wire.IdSecret(**each._asdict()) for each in published_id_secrets(db, competition)],
    )


def standing_message(row: Row, bot: StoredBot) -> wire.Standing:
    fields = row.as_json()
    fields |= {"close_to_next": row.close_to_next, "note": bot.note}
    del fields["win_rate_low"], fields["win_rate_high"]  # a client works them out
    return wire.Standing(owner=bot.owner or "", remote=bot.remote, **fields)


def games_page(competition: Competition, records: Iterable[GameRecord]) -> wire.GamesPage:
    """As many of the games as fit into one message."""
    page, size = wire.GamesPage(competition=competition.name), 0
    for line in map(to_json, records):
        if page.records and (size := size + len(line)) > _FULLEST_PAGE:
            break
        page.records.append(line)
    return page


def submission_message(
    db: Connection, competition: Competition, account: Account, submission: Submission
) -> wire.Submission:
    versions = versions_of(db, competition, folded(submission.name))
    message = _summary(competition, submission, versions)
    message.report = submission.report or submission.reason
    message.what_counts = what_counts(db, competition, account)
    return message


def submissions_message(
    db: Connection, competition: Competition, account: Account, file_name: str
) -> wire.Submissions:
    theirs, deadline = submissions_in(db, competition, account), deadline_for(db, competition, account)
    entry = entry_of(account, theirs, finalist_ids(db, competition))
    message = wire.Submissions(
        competition=competition.name,
        submissions=[_summary(competition, each, theirs) for each in theirs],
        deadline=format_time(deadline) if deadline else "",
        late_notice=late_notice(db, competition, account),
        submissions_left_today=submissions_left(db, competition, account),
        suggested_name=name_after_file(db, competition, account, file_name)
        or suggested_name(db, competition, account),
        state=competition.state,
        challenges_left_today=challenges_left(db, competition, account),
        what_counts=what_counts(db, competition, account),
    )
    if entry.submission and not entry.left_out:
        message.submissions[theirs.index(entry.submission)].counts = True
    if grade := own_grade(db, competition, account):
        message.grade.CopyFrom(_grade(grade))
    return message


def _grade(grade: OwnGrade) -> wire.Grade:
    message = wire.Grade(
        is_practice=grade.results.is_practice,
        score=grade.grade.score,
        comment=grade.grade.change.comment,
        late_days=grade.grade.late_days,
        summary=grade.in_words(),
        games=grade.games_to_see,
    )
    for reference, verdict in grade.verdicts.items():
        row = message.references.add(name=reference.name, points=reference.points)
        if verdict:
            row.games, row.wins, row.reference_wins = verdict.games, verdict.wins, verdict.reference_wins
            row.earned, row.close = verdict.is_earned, verdict.is_close
    return message


def _summary(competition: Competition, submission: Submission, others: list[Submission]) -> wire.Submission:
    active = [each.version for each in others if each.name == submission.name and each.state is State.ACTIVE]
    return wire.Submission(
        competition=competition.name,
        name=submission.name,
        version=submission.version,
        state=submission.state,
        reason=submission.reason,
        content_hash=submission.hash or "",
        arrived=submission.arrived_at.isoformat(),
        active_version=max(active, default=0),
    )


def _terms(terms: Terms) -> wire.Terms:
    """A setting that no client needs has no field in the message."""
    return wire.Terms(**{name: getattr(terms, name) for name in wire.Terms.DESCRIPTOR.fields_by_name})


def _platform(languages: Iterable[OfferedLanguage], terms: Terms) -> wire.Platform:
    return wire.Platform(
        python=platform.python_version(),
        modules=[
            each for each in importable_modules() if not (terms.no_house_code and each in house_packages())
        ],
        packages=installed_packages(),
        upload_bytes=members.MAX_UPLOAD_BYTES,
        unpacked_bytes=members.MAX_UNPACKED_BYTES,
        files=MAX_FILES,
        languages=[wire.Language(**language._asdict()) for language in languages],
    )
