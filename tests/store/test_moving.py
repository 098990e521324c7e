"""Migrations and copies, on both databases."""

from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from pitch_arena.store.database import Store
from pitch_arena.store.location import locate
from pitch_arena.store.revisions import KNOWN, LATEST, migrate
from pitch_arena.store.tables import metadata
from support.bots import write_bot
from support.commands import pitch, pitch_json, refusal


def test_the_migrations_make_the_tables_that_the_code_expects(address, data):
    with Store(locate(data, address)) as store:
        data.mkdir(exist_ok=True)
        with store.writing() as db:
            migrate(db, KNOWN[0])
        store.upgrade()
        assert store.revision() == LATEST
        with store.reading() as db:
            assert compare_metadata(MigrationContext.configure(db), metadata) == []


def test_a_store_from_a_newer_program_is_refused_by_name_and_left_alone(store, address):
    with store.writing() as db:
        db.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    assert "9999" in refusal("ratings", "--db", address, status=1)
    with store.reading() as db:
        assert db.scalar(text("SELECT version_num FROM alembic_version")) == "9999"


def test_a_store_moves_whole_and_back_and_can_be_written_to_afterwards(address, tmp_path, short):
    first, last = tmp_path / "first.db", tmp_path / "last.db"
    tournament = "tournament", "steady", "random", "--games", 20, *short
    pitch(*tournament, "--name", "local", "--in-process", "--db", first)
    pitch("competition", "create", "cup", "--deadline", "2999-01-01 12:00 Asia/Tokyo", "--db", first)
    pitch("user", "add", "ann", "--db", first)
    pitch("competition", "submit", "cup", "ann", write_bot(tmp_path / "bot.py"), "--db", first)
    assert "20 games" in pitch("db", "copy", first, address).stdout
    pitch("db", "copy", address, last)
    for question in (
        ("ratings", "local", "--details"),
        ("competition", "list"),
        ("competition", "close", "cup", "--dry-run"),
    ):
        assert len({str(pitch_json(*question, "--db", each)) for each in (first, address, last)}) == 1
    pitch("user", "add", "bob", "--db", address)
    assert "empty" in pitch("db", "copy", first, address, status=None).stderr
