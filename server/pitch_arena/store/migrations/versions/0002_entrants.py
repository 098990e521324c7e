"""What hosting needs: accounts, people, submissions with their code, finals and allowances."""

import sqlalchemy as sa
from alembic import op

from pitch_arena.store.columns import UtcTime, ZonedTime

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "accounts",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("folded", sa.Text, nullable=False, unique=True),
        sa.Column("token_hash", sa.Text, unique=True),
        sa.Column("created_at", UtcTime, nullable=False),
    )
    op.create_table(
        "invites",
        sa.Column("code_hash", sa.Text, primary_key=True),
        sa.Column("uses_left", sa.Integer, nullable=False),
        sa.Column("expires_at", UtcTime, nullable=False),
    )
    op.create_table(
        "archives",
        sa.Column("hash", sa.Text, primary_key=True),
        sa.Column("zip", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "submissions",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("competition_id", sa.Integer, sa.ForeignKey("competitions.id"), nullable=False),
        sa.Column("account_id", sa.Integer, sa.ForeignKey("accounts.id"), nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("folded", sa.Text, nullable=False),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("hash", sa.Text, sa.ForeignKey("archives.hash")),
        sa.Column("arrived_at", UtcTime, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("report", sa.Text, nullable=False),
        sa.Column("bot_id", sa.Integer, sa.ForeignKey("bots.id")),
        sa.Column("connected", sa.Boolean, nullable=False),
    )
    op.create_index(
        "submissions_by_name", "submissions", ["competition_id", "folded", "version"], unique=True
    )
    op.create_index("submissions_by_account", "submissions", ["account_id", "competition_id"])
    op.create_table(
        "finalists",
        sa.Column("competition_id", sa.Integer, sa.ForeignKey("competitions.id"), primary_key=True),
        sa.Column("bot_id", sa.Integer, sa.ForeignKey("bots.id"), primary_key=True),
    )
    op.create_table(
        "people",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("account_id", sa.Integer, sa.ForeignKey("accounts.id"), nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("roster_id", sa.Text, nullable=False),
        sa.Column("email", sa.Text, nullable=False),
        sa.Column("group_name", sa.Text, nullable=False),
        sa.Column("token_hash", sa.Text, unique=True),
    )
    op.create_table(
        "extensions",
        sa.Column("competition_id", sa.Integer, sa.ForeignKey("competitions.id"), primary_key=True),
        sa.Column("account_id", sa.Integer, sa.ForeignKey("accounts.id"), primary_key=True),
        sa.Column("deadline", ZonedTime, nullable=False),
    )
    op.create_table(
        "challenges",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("competition_id", sa.Integer, sa.ForeignKey("competitions.id"), nullable=False),
        sa.Column("account_id", sa.Integer, sa.ForeignKey("accounts.id"), nullable=False),
        sa.Column("made_at", UtcTime, nullable=False),
    )
    op.create_table(
        "counters",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("value", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "runners",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("report", sa.JSON, nullable=False),
    )
