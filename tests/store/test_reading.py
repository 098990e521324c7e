"""A command that only reads leaves a store as it found it, whichever version made the store."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import inspect

import pitch_arena
from pitch_arena.store.database import Store
from pitch_arena.store.location import locate
from pitch_arena.store.tables import ratings
from support.commands import pitch, pitch_json

RELEASED = Path(__file__).parents[1] / "released/hosted/0.1.0/pitch.db"
READERS = [
    ("ratings", "spring", "--details"),
    ("ratings", "autumn"),
    ("export", "spring", "--record", "games.jsonl"),
    ("status",),
    ("user", "list"),
    ("user", "import", "class.csv", "--competition", "autumn", "--dry-run"),
    ("competition", "list"),
    ("competition", "log"),
    ("competition", "reference", "autumn"),
    ("competition", "report", "autumn", "--games", 0),
    ("competition", "close", "autumn", "--dry-run"),
    ("competition", "strike", "autumn", "first", "--dry-run"),
]


@pytest.fixture
def old(address, tmp_path):
    pitch("db", "copy", shutil.copy(RELEASED, tmp_path / "released.db"), address)
    return address


@pytest.fixture
def scratch(address, tmp_path, monkeypatch):
    """It takes `address` so that PostgreSQL, which needs a temporary folder too, starts first."""
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def contents(address):
    """Every byte in an SQLite store's folder, or every row of a PostgreSQL one."""
    with Store(locate(Path(), address)) as store:
        if store.file:
            return {path: path.is_dir() or path.read_bytes() for path in store.file.parent.rglob("*")}
        with store.reading() as db:
            return {
                name: sorted(db.exec_driver_sql(f"SELECT CAST(to_json(t) AS text) FROM {name} t").scalars())
                for name in inspect(db).get_table_names()
            }


def test_an_old_store_reads_as_it_would_once_upgraded_and_neither_is_changed(old, tmp_path, scratch):
    (tmp_path / "class.csv").write_text("name,id\nNew Comer,777\n")

    def answers():
        before, printed = contents(old), []
        erase = "user", "erase", pitch_json("user", "list", "--db", old)["users"][0]["name"], "--dry-run"
        for command in *READERS, erase:
            printed.append(pitch(*command, "--db", old, cwd=tmp_path).stdout)
            assert contents(old) == before, command
        assert pitch_arena.standings("autumn", db=old).games > 0
        assert contents(old) == before
        assert not list(scratch.iterdir())
        return printed, (tmp_path / "games.jsonl").read_text()

    of_the_old = answers()
    assert "from revision 0002" in pitch("db", "upgrade", "--db", old).stdout
    for copy in tmp_path.rglob("*-before-upgrade-*"):
        copy.unlink()  # or the preview of an erasure would name it
    with Store.open(tmp_path, old) as store, store.writing() as db:
        db.execute(ratings.delete())  # so that a reader has standings to work out, and might keep them
    assert answers() == of_the_old


@pytest.mark.slow
@pytest.mark.parametrize("command", [("report", "spring", "--games", 4), ("similar", "spring")])
def test_a_report_that_plays_games_does_not_upgrade_the_store(old, command):
    before = contents(old)
    done = pitch("competition", *command, "--no-sandbox", "--db", old)
    assert ("first" in done.stdout, "stores nothing" in done.stderr) == (True, True)
    assert contents(old) == before


def test_reading_makes_no_store(address, data):
    before = contents(address)
    assert "There is no store at" in pitch("user", "list", "--db", address).stderr
    assert "There is no store at" in pitch("ratings", "--db", address, status=None).stderr
    assert contents(address) == before


def test_status_sees_the_server_of_an_old_store(old, data):
    assert not pitch_json("status", "--db", old)["serving"]
    with Store(locate(data, old)) as store, store.sole_scheduler():
        assert pitch_json("status", "--db", old)["serving"]


@pytest.mark.parametrize("is_upgraded", [False, True])
def test_the_log_of_a_killed_server_is_read_and_left_alone(data, tmp_path, is_upgraded):
    live = shutil.copy(RELEASED, tmp_path / "live.db")
    if is_upgraded:
        pitch("db", "upgrade", "--db", live)
    data.mkdir(exist_ok=True)
    with closing(sqlite3.connect(live, isolation_level=None)) as db:
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("UPDATE competitions SET name = 'renamed' WHERE name = 'spring'")
        files = [Path(shutil.copy(f"{live}{end}", data / f"pitch.db{end}")) for end in ("", "-wal")]
    before = [file.read_bytes() for file in files]
    assert "won" in pitch("games", "first", "--competition", "renamed", "--data", data).stdout
    pitch("db", "copy", data, tmp_path / "backup.db")
    assert [file.read_bytes() for file in files] == before
