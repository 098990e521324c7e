"""The running totals of a stage: counting games into them, and reading them back."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import ColumnElement, Connection, Table, select

from pitch_arena.ratings.details import COUNTS, Details
from pitch_arena.ratings.tally import Tally, Totals
from pitch_arena.records.record import GameRecord
from pitch_arena.store.competitions import Competition, Stage, games_counted
from pitch_arena.store.dialects import add_to_rows
from pitch_arena.store.tables import bot_totals, bots, meetings, results, stage_totals
from pitch_sdk.scoring import Points


class Meeting(NamedTuple):
    """A bot's games against one rival. A game that both or neither won is no win and no loss."""

    games: int
    wins: int
    losses: int


class Sums:
    """What some games add to a stage's totals."""

    def __init__(self) -> None:
        self._tally = Tally()
        self._details = Details()
        self._tables: Counter[tuple[tuple[str, ...], tuple[bool, ...], int]] = Counter()
        self._seats: Counter[str] = Counter()
        self._microseconds: Counter[str] = Counter()

    def add(self, record: GameRecord, microseconds: Sequence[int], points: Sequence[Points] = ()) -> None:
        self._tally.add(record.result())
        self._details.add(record, points)
        self._tables[record.bots, record.won, record.rules.sides] += 1
        for bot, spent in zip(record.bots, microseconds, strict=True):
            self._seats[bot] += 1
            self._microseconds[bot] += spent

    def store(
        self, db: Connection, competition: Competition, stage: Stage, ids: Mapping[str, int], sign: int = 1
    ) -> None:
        """Add these games to the totals or, with a `sign` of -1, take them out."""

        def add(table: Table, rows: Mapping[tuple[Any, ...], Sequence[int]]) -> None:
            signed = [(competition.id, stage, *key, *[sign * n for n in row]) for key, row in rows.items()]
            add_to_rows(db, table, signed)

        def sides(names: tuple[tuple[str, ...], ...]) -> str:
            return msgspec.json.encode([[ids[name] for name in side] for side in names]).decode()

        add_to_rows(db, stage_totals, [(competition.id, stage, sign * self._tally.games, 1)])
        add(bot_totals, {(ids[bot],): self._bot_row(bot) for bot in self._tally.totals})
        add(results, {(sides(names),): [weight] for names, weight in self._tally.win_weights.items()})
        add(meetings, self._meetings(ids))

    def _bot_row(self, bot: str) -> list[int]:
        own = self._tally.totals[bot]
        timing = self._seats[bot], self._microseconds[bot]
        return [own.games, own.rated, own.wins, own.faults, *timing, *self._details.counts[bot]]

    def _meetings(self, ids: Mapping[str, int]) -> dict[tuple[Any, ...], list[int]]:
        rows: dict[tuple[Any, ...], list[int]] = defaultdict(lambda: [0, 0, 0])
        for (names, won, sides), games in self._tables.items():
            seated = sorted({(ids[name], seat % sides) for seat, name in enumerate(names)})
            for (bot, side), (rival, other_side) in combinations(seated, 2):
                if side != other_side and bot != rival:
                    row = rows[bot, rival]
                    row[0] += games
                    if won[side] != won[other_side]:
                        row[1 if won[side] else 2] += games
        return rows


def bot_ids(db: Connection, competition: Competition) -> dict[str, int]:
    query = select(bots.c.label, bots.c.id).where(bots.c.competition_id == competition.id)
    return {row.label: row.id for row in db.execute(query)}


def stored_tally(db: Connection, competition: Competition, stage: Stage) -> Tally:
    """The tally of the stage's records, without reading one of them."""
    labels = {number: label for label, number in bot_ids(db, competition).items()}
    tally = Tally(games_counted(db, competition, stage), totals_by_bot(db, competition, stage))
    query = select(results.c.sides, results.c.weight).where(in_stage(results, competition, stage))
    for sides, weight in db.execute(query.where(results.c.weight > 0)).all():
        won, lost = (tuple([labels[number] for number in side]) for side in msgspec.json.decode(sides))
        tally.win_weights[won, lost] = weight
    return tally


def totals_by_bot(db: Connection, competition: Competition, stage: Stage) -> dict[str, Totals]:
    """The games, wins and faults of each bot that has played, by label."""
    rows = _by_bot(db, competition, stage, "games", "rated", "wins", "faults")
    return {bot: Totals(*row) for bot, row in rows.items()}


def stored_details(db: Connection, competition: Competition, stage: Stage) -> Details:
    details = Details()
    details.counts = _by_bot(db, competition, stage, *COUNTS)
    return details


def mean_move_times(db: Connection, competition: Competition, stage: Stage) -> dict[str, float]:
    """Seconds a move, by label, with each game weighing the same."""
    rows = _by_bot(db, competition, stage, "move_microseconds", "seats")
    return {bot: microseconds / seats / 1e6 for bot, (microseconds, seats) in rows.items()}


def head_to_head(
    db: Connection, competition: Competition, stage: Stage, among: Sequence[str]
) -> dict[tuple[str, str], Meeting]:
    """By (bot, rival), both ways round, for those of the bots that have met."""
    ids = bot_ids(db, competition)
    labels = {ids[label]: label for label in among if label in ids}
    query = select(meetings).where(in_stage(meetings, competition, stage), meetings.c.games > 0)
    found = {}
    for row in db.execute(query.where(meetings.c.bot_id.in_(labels), meetings.c.rival_id.in_(labels))).all():
        bot, rival = labels[row.bot_id], labels[row.rival_id]
        found[bot, rival] = Meeting(row.games, row.wins, row.losses)
        found[rival, bot] = Meeting(row.games, row.losses, row.wins)
    return found


def in_stage(table: Table, competition: Competition, stage: Stage) -> ColumnElement[bool]:
    return (table.c.competition_id == competition.id) & (table.c.stage == stage)


def _by_bot(db: Connection, competition: Competition, stage: Stage, *columns: str) -> dict[str, list[int]]:
    query = select(bots.c.label, *[bot_totals.c[name] for name in columns]).join_from(bot_totals, bots)
    rows = db.execute(query.where(in_stage(bot_totals, competition, stage), bot_totals.c.games > 0)).all()
    return {label: numbers for label, *numbers in rows}
