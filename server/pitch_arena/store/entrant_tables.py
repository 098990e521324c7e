"""The tables of accounts and of what they submit. A change here needs a migration."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, ForeignKey, Index, Integer, LargeBinary, Table, Text

from pitch_arena.store.columns import UtcTime, ZonedTime
from pitch_arena.store.tables import metadata

accounts = Table(
    "accounts",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("folded", Text, nullable=False, unique=True),
    Column("token_hash", Text, unique=True),  # null once revoked
    Column("created_at", UtcTime, nullable=False),
)

invites = Table(
    "invites",
    metadata,
    Column("code_hash", Text, primary_key=True),
    Column("uses_left", Integer, nullable=False),
    Column("expires_at", UtcTime, nullable=False),
)

archives = Table(
    "archives",
    metadata,
    Column("hash", Text, primary_key=True),
    Column("zip", LargeBinary, nullable=False),
)

submissions = Table(
    "submissions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("competition_id", ForeignKey("competitions.id"), nullable=False),
    Column("account_id", ForeignKey("accounts.id"), nullable=False),
    Column("name", Text, nullable=False),
    Column("folded", Text, nullable=False),
    Column("version", Integer, nullable=False),
    Column("hash", ForeignKey("archives.hash")),  # null for a remote bot
    Column("arrived_at", UtcTime, nullable=False),
    Column("state", Text, nullable=False),  # once there is a bot, its state counts instead
    Column("report", Text, nullable=False),
    Column("bot_id", ForeignKey("bots.id")),
    Column("connected", Boolean, nullable=False),
    Index("submissions_by_name", "competition_id", "folded", "version", unique=True),
    Index("submissions_by_account", "account_id", "competition_id"),
)

finalists = Table(
    "finalists",
    metadata,
    Column("competition_id", ForeignKey("competitions.id"), primary_key=True),
    Column("bot_id", ForeignKey("bots.id"), primary_key=True),
)

people = Table(  # the organiser's alone: nothing here is ever published
    "people",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("account_id", ForeignKey("accounts.id"), nullable=False),
    Column("name", Text, nullable=False),
    Column("roster_id", Text, nullable=False),
    Column("email", Text, nullable=False),
    Column("group_name", Text, nullable=False),
    Column("token_hash", Text, unique=True),
)

extensions = Table(
    "extensions",
    metadata,
    Column("competition_id", ForeignKey("competitions.id"), primary_key=True),
    Column("account_id", ForeignKey("accounts.id"), primary_key=True),
    Column("deadline", ZonedTime, nullable=False),
)

challenges = Table(
    "challenges",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("competition_id", ForeignKey("competitions.id"), nullable=False),
    Column("account_id", ForeignKey("accounts.id"), nullable=False),
    Column("made_at", UtcTime, nullable=False),
)

counters = Table(
    "counters",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", BigInteger, nullable=False),
)

runners = Table(
    "runners",
    metadata,
    Column("name", Text, primary_key=True),
    Column("report", JSON, nullable=False),
)
