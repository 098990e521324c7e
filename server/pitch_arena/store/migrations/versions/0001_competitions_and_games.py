"""Competitions, their bots and games, and the running totals."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    _create_competitions()
    _create_games()
    _create_totals()


def _create_competitions() -> None:
    op.create_table(
        "competitions",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, nullable=False, unique=True),
        *_required(sa.Text, "kind", "state"),
        *_required(sa.JSON, "rules", "clock", "settings"),
        *_required(sa.LargeBinary, "key"),
        sa.Column("planned_games", sa.BigInteger),
        sa.Column("deadline", sa.Text),
        *_required(sa.DateTime, "created_at"),
        sa.Column("closed_at", sa.DateTime),
    )
    op.create_table(
        "bots",
        sa.Column("id", sa.Integer, primary_key=True),
        _competition(nullable=False),
        *_required(sa.Text, "label", "name", "state", "reason"),
        sa.Column("version", sa.Integer),
        sa.Column("owner", sa.Text),
        *_required(sa.Boolean, "remote"),
        *_required(sa.DateTime, "created_at"),
    )
    op.create_index("bots_by_label", "bots", ["competition_id", "label"], unique=True)


def _create_games() -> None:
    row_number = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
    op.create_table(
        "games",
        sa.Column("number", row_number, primary_key=True, autoincrement=False),
        _competition(nullable=False),
        *_required(sa.SmallInteger, "id_length"),
        *_required(sa.Text().with_variant(sa.Text(collation="C"), "postgresql"), "id"),
        *_required(sa.Text, "stage"),
        *_required(sa.Boolean, "struck"),
        *_required(sa.BigInteger, "stored_at"),
        *_required(sa.LargeBinary, "record"),
    )
    op.create_index("games_by_id", "games", ["competition_id", "id_length", "id"], unique=True)
    op.create_index("games_by_age", "games", ["competition_id", "number"])
    op.create_table(
        "seats",
        sa.Column("bot_id", sa.Integer, primary_key=True),
        sa.Column("game_number", sa.BigInteger, primary_key=True),
        sa.Column("seat", sa.SmallInteger, primary_key=True),
        *_required(sa.Boolean, "won"),
        sa.Column("fault", sa.Text),
        *_required(sa.BigInteger, "move_microseconds"),
        sqlite_with_rowid=False,
    )
    faulted = sa.text("fault IS NOT NULL")
    columns = ["bot_id", "game_number", "fault"]
    op.create_index("seats_with_faults", "seats", columns, sqlite_where=faulted, postgresql_where=faulted)


def _create_totals() -> None:
    _create_for_stage("stage_totals", *_required(sa.BigInteger, "games", "changes"))
    _create_for_stage(
        "bot_totals",
        sa.Column("bot_id", sa.Integer, sa.ForeignKey("bots.id"), primary_key=True),
        *_required(sa.BigInteger, "games", "rated", "wins", "faults", "seats", "move_microseconds"),
        *_required(sa.BigInteger, "hands", "hands_played", "hands_with_jack"),
        *_required(sa.BigInteger, "took_high", "took_low", "took_jack", "took_game"),
        *_required(sa.BigInteger, *[f"{what}_{n}" for what in ("bid", "won", "made") for n in range(1, 6)]),
    )
    _create_for_stage(
        "results",
        sa.Column("sides", sa.Text, primary_key=True),
        *_required(sa.BigInteger, "weight"),
        sqlite_with_rowid=False,
    )
    _create_for_stage(
        "meetings",
        sa.Column("bot_id", sa.Integer, primary_key=True),
        sa.Column("rival_id", sa.Integer, primary_key=True),
        *_required(sa.BigInteger, "games", "wins", "losses"),
        sqlite_with_rowid=False,
    )
    _create_for_stage("ratings", *_required(sa.BigInteger, "changes"), *_required(sa.JSON, "standings"))
    _create_for_stage(
        "snapshots",
        sa.Column("games", sa.BigInteger, primary_key=True),
        *_required(sa.DateTime, "taken_at"),
        *_required(sa.Text, "ratings"),
    )


def _create_for_stage(name: str, *columns: sa.Column[Any], **options: Any) -> None:
    stage = sa.Column("stage", sa.Text, primary_key=True)
    op.create_table(name, _competition(primary_key=True), stage, *columns, **options)


def _competition(**options: Any) -> sa.Column[int]:
    return sa.Column("competition_id", sa.Integer, sa.ForeignKey("competitions.id"), **options)


def _required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]
