"""Putting games into the store, and taking a bot's games out of the count."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, func, select

from pitch_arena.records.record import Played
from pitch_arena.store.bots import StoredBot, add_bot
from pitch_arena.store.competitions import Competition, Stage
from pitch_arena.store.database import Store
from pitch_arena.store.engines import insert_rows
from pitch_arena.store.games import in_pages, stored_among
from pitch_arena.store.packing import pack, unpack
from pitch_arena.store.tables import bots, games, ratings, seats
from pitch_arena.store.totals import Sums, bot_ids


def add_games(
    store: Store, competition: Competition, played: Sequence[Played], stage: Stage = "ladder"
) -> int:
    """Store and count games in one transaction, and return how many were new.

    An id that is stored already is passed over, so a call may be repeated; it repeats itself while the
    database restarts. A bot that was never entered is entered under the name in the record.
    """

    def attempt() -> int:
        with store.writing() as db:
            return _add(db, competition, played, stage)

    return store.patiently(attempt) if played else 0


def strike_out(db: Connection, competition: Competition, bot: StoredBot, reason: str = "") -> int:
    """Make the totals as if this bot's games had not been played, and return how many those were.

    The games stay on record, marked. So do any of its games that are still to arrive.
    """
    db.execute(bots.update().where(bots.c.id == bot.id).values(state="struck", reason=reason))
    its_games = games.c.number.in_(select(seats.c.game_number).where(seats.c.bot_id == bot.id))
    numbers = db.scalars(
        select(games.c.number).where(its_games, ~games.c.struck).order_by(games.c.number)
    ).all()
    ids = bot_ids(db, competition)
    by_stage: dict[Stage, Sums] = defaultdict(Sums)
    for page in in_pages(numbers):
        rows = db.execute(select(games).where(games.c.number.in_(page))).all()
        records = [unpack(row.id, row.record, competition.rules) for row in rows]
        seated = {ids[name] for record in records for name in record.bots}
        query = select(seats).where(seats.c.bot_id.in_(seated), seats.c.game_number.in_(page))
        spent = {(seat.game_number, seat.seat): seat.move_microseconds for seat in db.execute(query)}
        for row, record in zip(rows, records, strict=True):
            by_stage[row.stage].add(record, [spent[row.number, seat] for seat in range(len(record.bots))])
        db.execute(games.update().where(games.c.number.in_(page)).values(struck=True))
    for stage, sums in by_stage.items():
        sums.store(db, competition, stage, ids, sign=-1)
    db.execute(ratings.delete().where(ratings.c.competition_id == competition.id))
    return len(numbers)


def _add(db: Connection, competition: Competition, played: Sequence[Played], stage: Stage) -> int:
    seen = stored_among(db, competition, [game.record.id for game in played])
    ids, struck = _enter_bots(db, competition, {name for game in played for name in game.record.bots})
    number = db.scalar(select(func.max(games.c.number))) or 0
    now, sums = int(time.time()), Sums()
    game_rows: list[tuple[Any, ...]] = []
    seat_rows: list[tuple[Any, ...]] = []
    for record, move_times, _ in played:
        if record.id in seen:
            continue
        seen.add(record.id)
        number += 1
        counts = struck.isdisjoint(record.bots)
        packed = pack(record, competition.rules)
        game_rows.append((number, competition.id, len(record.id), record.id, stage, not counts, now, packed))
        microseconds = [round(seconds * 1e6) for seconds in move_times]
        faults = {fault.seat: fault.kind for fault in record.faults}
        seat_rows += [
            (ids[record.bots[seat]], number, seat, won, faults.get(seat), microseconds[seat])
            for seat, won in enumerate(record.won)
        ]
        if counts:
            sums.add(record, microseconds)
    if game_rows:
        insert_rows(db, games, game_rows)
        insert_rows(db, seats, seat_rows)
        sums.store(db, competition, stage, ids)
    return len(game_rows)


def _enter_bots(
    db: Connection, competition: Competition, labels: set[str]
) -> tuple[dict[str, int], set[str]]:
    """Each bot's id, and which of them are struck out."""
    query = select(bots.c.label, bots.c.id, bots.c.state).where(bots.c.competition_id == competition.id)
    rows = db.execute(query.where(bots.c.label.in_(labels))).all()
    ids = {row.label: row.id for row in rows}
    for label in sorted(labels - ids.keys()):
        ids[label] = add_bot(db, competition, label).id
    return ids, {row.label for row in rows if row.state == "struck"}
