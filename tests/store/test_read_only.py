"""Stores that cannot be written, as on a backup disk, are read by a user with no special rights."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from pitch_arena.store.database import Store
from support.commands import PITCH, pitch
from support.servers import needs_sandbox

RELEASED = Path(__file__).parents[1] / "released/0.1.0/pitch.db"


def make_store(data, is_released, log_files):
    """With log files, it is as a killed server leaves it: its last commit is only in the WAL."""
    live = data.with_name("live")
    live.mkdir()
    shutil.copyfile(RELEASED, live / "pitch.db")
    if not is_released:
        Store.open(live).close()
    with closing(sqlite3.connect(live / "pitch.db", isolation_level=None)) as db:
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("UPDATE competitions SET name = 'renamed' WHERE name = 'cup'")
        if not log_files:
            db.execute("PRAGMA wal_checkpoint")
        data.mkdir()
        for ending in "", *log_files:
            shutil.copyfile(live / f"pitch.db{ending}", data / f"pitch.db{ending}")


def locked(data, what):
    """Make the store read-only, and give a way to run commands on it."""
    needs_sandbox()
    if what == "file":
        (data / "pitch.db").chmod(0o400)
    elif what == "folder":
        data.chmod(0o500)
    mount = ["--ro-bind", data, data] if what == "mount" else []
    no_rights = ["bwrap", "--dev-bind", "/", "/", *mount, "--cap-drop", "ALL"]
    scratch = data.with_name("scratch")
    scratch.mkdir()

    def run(*arguments, status=0):
        environment = {**os.environ, "TMPDIR": str(scratch)}
        done = subprocess.run(
            [*no_rights, *PITCH, *arguments], capture_output=True, text=True, env=environment
        )
        assert done.returncode == status, done.stderr
        assert not list(scratch.iterdir())
        return done.stdout + done.stderr

    return run


def files_in(folder):
    """The -shm file is only SQLite's index of the WAL."""
    return {file.name: file.name.endswith("-shm") or file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize(
    ("what", "is_released", "log_files"),
    [
        ("file", False, ()),
        ("file", True, ("-wal", "-shm")),
        ("folder", False, ("-wal",)),
        ("folder", True, ()),
        ("mount", False, ("-wal", "-shm")),
        ("mount", True, ("-wal",)),
    ],
)
def test_a_read_only_store_is_read_whole_and_left_as_it_was(data, what, is_released, log_files):
    make_store(data, is_released, log_files)
    before, run = files_in(data), locked(data, what)
    assert "veteran" in run("ratings", "renamed")
    assert files_in(data) == before


@pytest.mark.slow
@pytest.mark.parametrize("is_released", [False, True])
def test_a_read_only_store_can_be_backed_up_and_refuses_every_write(data, tmp_path, is_released):
    make_store(data, is_released, ("-wal",) if is_released else ())
    run = locked(data, "mount")
    assert "not running" in run("status")
    assert "cannot be opened for writing" in run("user", "add", "ann", status=1)
    run("db", "copy", data, tmp_path / "backup.db")
    assert "veteran" in pitch("ratings", "renamed", "--db", tmp_path / "backup.db").stdout
