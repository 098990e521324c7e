"""Standings: worked out only when their games have changed, and stored for good once they are published."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import UTC, datetime, timedelta
from time import monotonic
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import Connection, select

from pitch_arena.ratings.standings import Row, Standings, standings
from pitch_arena.ratings.tally import Tally
from pitch_arena.store.bots import list_bots
from pitch_arena.store.competitions import Competition, Stage, games_counted
from pitch_arena.store.database import Store
from pitch_arena.store.failures import StoreError
from pitch_arena.store.states import State
from pitch_arena.store.tables import published_results, ratings, snapshots, stage_totals
from pitch_arena.store.totals import in_stage, stored_tally

MOST_SNAPSHOTS = 120
_PAUSE_FACTOR = 8  # times as long as the rating took
_LONGEST_PAUSE = 20
_SNAPSHOT_AGE = timedelta(seconds=10)
_SNAPSHOT_GROWTH = 1.1


class Cached(NamedTuple):
    standings: Standings | None
    """None until they are first worked out, and after a bot is struck out."""
    is_current: bool


class Snapshot(NamedTuple):
    games: int
    taken_at: datetime
    skills: dict[str, list[float]]
    """Each listed bot's μ and σ."""


class RatingThrottle:
    """Keeps the rating of a running competition to a small share of the time."""

    def __init__(self, least_pause: float = 0) -> None:
        self._least_pause = least_pause
        self._due_at = monotonic() + least_pause

    @property
    def is_due(self) -> bool:
        return monotonic() >= self._due_at

    def rate(self, store: Store, competition: Competition) -> Standings:
        began = monotonic()
        table = store.retrying(lambda: current_standings(store, competition))
        pause = min((monotonic() - began) * _PAUSE_FACTOR, _LONGEST_PAUSE)
        self._due_at = monotonic() + max(pause, self._least_pause)
        return table


def current_standings(store: Store, competition: Competition, stage: Stage | None = None) -> Standings:
    """The standings as of now; by default, of the deciding stage.

    Calling this now and then while games are played is what makes the ratings' history.
    """
    stage = stage or competition.deciding_stage
    with store.reading() as db:
        cached = cached_standings(db, competition, stage)
        if cached.standings and cached.is_current:
            return cached.standings
        changes, table = _changes(db, competition, stage), rate_stage(db, competition, stage)
    # Keeping them is only a saving, so a full or read-only store still gives its standings.
    with suppress(StoreError), store.writing() as db:
        _keep(db, competition, stage, table, changes)
    return table


def rate_stage(db: Connection, competition: Competition, stage: Stage) -> Standings:
    """As published, or else afresh. A ladder is rated on all its games, but lists current versions."""
    tally = stored_tally(db, competition, stage)
    if stage == "ladder":
        current = {bot.label for bot in list_bots(db, competition) if bot.is_current}
        tally.totals = {name: totals for name, totals in tally.totals.items() if name in current}
    return replace(_as_published(db, competition, stage, tally) or standings(tally), rules=competition.rules)


def publish_result(db: Connection, competition: Competition, struck: Collection[int] = ()) -> None:
    """Store the deciding stage's table, as the result while the bots with these ids are out of the final."""
    stage = competition.deciding_stage
    cached = cached_standings(db, competition, stage)
    table = cached.standings if cached.standings and cached.is_current else rate_stage(db, competition, stage)
    _change_result(db, _result_key(competition, stage, struck), standings=asdict(table))


def remember_kept_games(
    db: Connection, competition: Competition, struck: Collection[int], kept: Sequence[bool]
) -> None:
    """Which of the final's games, in the order of storing, count while the bots with these ids are out."""
    _change_result(
        db, _result_key(competition, "final", struck), kept_games="".join(["01"[each] for each in kept])
    )


def remembered_kept_games(
    db: Connection, competition: Competition, struck: Collection[int]
) -> list[bool] | None:
    kept = db.scalar(
        select(published_results.c.kept_games).filter_by(**_result_key(competition, "final", struck))
    )
    return None if kept is None else [each == "1" for each in kept]


def forget_results(db: Connection, competition: Competition) -> None:
    """For a reopening. The ladder is rated afresh, as an earlier release may have put it on another scale."""
    db.execute(published_results.delete().filter_by(competition_id=competition.id))
    ladder = in_stage(stage_totals, competition, "ladder")
    db.execute(stage_totals.update().where(ladder).values(changes=stage_totals.c.changes + 1))


def cached_standings(db: Connection, competition: Competition, stage: Stage) -> Cached:
    """The standings as last worked out, at the cost of one row."""
    changes = _changes(db, competition, stage)
    if not changes:
        return Cached(Standings(0, (), (), competition.rules), True)
    row = db.execute(select(ratings).where(in_stage(ratings, competition, stage))).first()
    if row is None:
        return Cached(None, False)
    return Cached(replace(_from_stored(row.standings), rules=competition.rules), row.changes == changes)


def outdated_stages(db: Connection) -> set[tuple[int, Stage]]:
    """Those whose stored standings are not current, each with its competition's id."""
    stages = stage_totals.c
    is_current = select(ratings.c.changes).filter_by(
        competition_id=stages.competition_id, stage=stages.stage, changes=stages.changes
    )
    query = select(stages.competition_id, stages.stage).where(~is_current.exists())
    return {(row.competition_id, row.stage) for row in db.execute(query)}


def rating_history(db: Connection, competition: Competition, stage: Stage) -> list[Snapshot]:
    """Oldest first."""
    query = select(snapshots).where(in_stage(snapshots, competition, stage)).order_by(snapshots.c.games)
    return [
        Snapshot(row.games, row.taken_at, msgspec.json.decode(row.ratings)) for row in db.execute(query).all()
    ]


def _from_stored(kept: dict[str, Any]) -> Standings:
    rows = tuple([Row(**fields) for fields in kept["rows"]])
    return Standings(kept["games"], rows, tuple(map(tuple, kept["groups"])))


def _as_published(db: Connection, competition: Competition, stage: Stage, tally: Tally) -> Standings | None:
    """The table that was published of these games. A new fit could differ, if only in the last digits."""
    now = {name: (totals.games, totals.wins) for name, totals in tally.totals.items()}
    query = select(published_results.c.standings).where(in_stage(published_results, competition, stage))
    for table in map(_from_stored, filter(None, db.scalars(query).all())):
        if table.games == tally.games and {row.name: (row.games, row.wins) for row in table.rows} == now:
            return table
    return None


def _result_key(competition: Competition, stage: Stage, struck: Collection[int]) -> dict[str, Any]:
    return {"competition_id": competition.id, "stage": stage, "struck": " ".join(map(str, sorted(struck)))}


def _change_result(db: Connection, key: dict[str, Any], **values: Any) -> None:
    if not db.execute(published_results.update().filter_by(**key).values(values)).rowcount:
        db.execute(published_results.insert().values(key | values))


def _changes(db: Connection, competition: Competition, stage: Stage) -> int:
    return db.scalar(select(stage_totals.c.changes).where(in_stage(stage_totals, competition, stage))) or 0


def _keep(db: Connection, competition: Competition, stage: Stage, table: Standings, changes: int) -> None:
    ours = in_stage(ratings, competition, stage)
    if (db.scalar(select(ratings.c.changes).where(ours)) or 0) >= changes:
        return  # another process was quicker
    if _is_void(db, competition, stage, table):
        return
    key = {"competition_id": competition.id, "stage": stage}
    db.execute(ratings.delete().where(ours))
    db.execute(ratings.insert().values(**key, changes=changes, standings=asdict(table)))
    if table.games and _make_room_for_snapshot(db, competition, stage, table.games):
        skills = {row.name: (round(row.mu, 3), round(row.sigma, 3)) for row in table.rows}
        snapshot = {
            "games": table.games,
            "taken_at": datetime.now(UTC),
            "ratings": msgspec.json.encode(skills).decode(),
        }
        db.execute(snapshots.insert().values(**key, **snapshot))


def _is_void(db: Connection, competition: Competition, stage: Stage, table: Standings) -> bool:
    """Whether, while it was worked out, games stopped counting or a bot was struck out or erased."""
    labels = {bot.label for bot in list_bots(db, competition) if bot.state is not State.STRUCK}
    has_lost_games = games_counted(db, competition, stage) < table.games
    return has_lost_games or any(row.name not in labels for row in table.rows)


def _make_room_for_snapshot(db: Connection, competition: Competition, stage: Stage, games: int) -> bool:
    """Whether one is due. If it is, and there are too many, the one that tells least is dropped."""
    ours = in_stage(snapshots, competition, stage)
    # A strike lowers the count of games, and the history goes on from there.
    db.execute(snapshots.delete().where(ours, snapshots.c.games >= games))
    taken = db.execute(select(snapshots.c.games, snapshots.c.taken_at).where(ours).order_by("games")).all()
    if taken:
        last = taken[-1]
        if games < last.games * _SNAPSHOT_GROWTH and datetime.now(UTC) - last.taken_at < _SNAPSHOT_AGE:
            return False
    if len(taken) >= MOST_SNAPSHOTS:
        counts = [row.games for row in taken] + [games]
        crowded = min(range(1, len(taken)), key=lambda place: counts[place + 1] - counts[place - 1])
        db.execute(snapshots.delete().where(ours, snapshots.c.games == counts[crowded]))
    return True
