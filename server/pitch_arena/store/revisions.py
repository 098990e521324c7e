"""Which revision of the tables a store has, and bringing it up to this program's."""

from pathlib import Path

from sqlalchemy import Connection, inspect

from pitch_arena.errors import ArenaError

_MIGRATIONS = Path(__file__).with_name("migrations")
# Read from the file names, as importing Alembic would slow every command that opens a store.
KNOWN = sorted(path.name[:4] for path in (_MIGRATIONS / "versions").glob("[0-9]*.py"))
LATEST = KNOWN[-1]


def stored_revision(db: Connection, where: str) -> str | None:
    """None for an empty database. One that this program does not understand is refused."""
    tables = inspect(db).get_table_names()
    if not tables:
        return None
    revision = None
    if "alembic_version" in tables:
        revision = db.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    if revision in KNOWN and "competitions" in tables:
        return str(revision)
    if revision and revision.isdigit() and revision > LATEST:
        raise ArenaError(
            f"the store at {where} has revision {revision}, newer than this program's {LATEST}: "
            "upgrade pitch-arena to use it. It was left as it is"
        )
    raise ArenaError(f"the database at {where} is not a Pitch Arena store: name a store or an empty database")


def migrate(db: Connection, revision: str = LATEST) -> None:
    """Apply the missing steps within the caller's transaction, so that a failure changes nothing."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, revision)
