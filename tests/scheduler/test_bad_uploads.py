"""One bad upload stops only itself, and leaves nothing behind."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from pitch_arena.launch.packaging.archive import content_hash, pack
from support.bots import write_bot
from support.commands import wait_until
from support.servers import Server, needs_sandbox

pytestmark = pytest.mark.shared_server

DAMAGES = {
    "garbled": "UPDATE archives SET zip = 'not a zip' WHERE hash = :hash",
    "swapped": "UPDATE archives SET zip = :other WHERE hash = :hash",
    "missing": "DELETE FROM archives WHERE hash = :hash",
}


def own_bot(folder, name):
    return write_bot(folder / f"{name}.py", top=f"# {name}")


def damage(server, bot, how):
    values = {"hash": content_hash(pack(bot)), "other": pack(own_bot(bot.parent, "other"))}
    with closing(sqlite3.connect(server.data / "pitch.db")) as db, db:
        assert db.execute(DAMAGES[how], values).rowcount == 1


def blames_the_store(message):
    return "the store's copy" in message and "same code again" in message


@pytest.mark.slow
def test_a_damaged_upload_stops_only_its_bot_until_the_same_code_is_sent_again(tmp_path):
    needs_sandbox()
    with Server(tmp_path) as server:
        cup = server.competition()
        ann, bob = server.entrant(cup), server.entrant(cup)
        bots = {name: own_bot(tmp_path, name) for name in ("garbled", "swapped", "missing", "sound")}
        ann.run("submit", bots["garbled"])
        ann.run("submit", bots["swapped"])
        bob.run("submit", bots["sound"])
        server.stop()
        server.organise("competition", "submit", cup, ann.name, bots["missing"])
        for how in DAMAGES:
            damage(server, bots[how], how)
        server.organise("competition", "edit", cup, "--games", 40)
        server.__enter__()

        expected = [("garbled", "suspended"), ("swapped", "suspended"), ("missing", "rejected")]
        wait_until(lambda: server.process.poll() or ann.states() == expected)
        assert server.process.poll() is None, server.log()
        server.await_games(cup, "sound", 40)
        assert blames_the_store(server.log())
        assert blames_the_store(bob.refusal("challenge", "sound", "garbled"))
        for how in DAMAGES:
            told = ann.run("logs", how)
            assert blames_the_store(told.stdout + told.stderr)
            ann.run("submit", bots[how])
            server.await_games(cup, how, 40)


@pytest.mark.slow
def test_a_final_and_a_report_go_on_without_a_damaged_upload_and_take_it_back_once_repaired(tmp_path):
    needs_sandbox()
    with Server(tmp_path) as server:
        cup = server.competition()
        bots = {name: own_bot(tmp_path, name) for name in ("ann", "bob", "cat")}
        for name, bot in bots.items():
            server.entrant(cup, name).run("submit", bot)

    def report(*options):
        rows = server.ask("competition", "report", cup, "--games", 4, *options)["entrants"]
        return {row["name"]: row for row in rows}

    damage(server, bots["ann"], "swapped")
    assert blames_the_store(server.organise("competition", "close", cup).stderr)
    assert {"ann", "bob", "cat"} & server.rows(cup).keys() == {"bob", "cat"}

    damage(server, bots["bob"], "missing")
    rows = report("--code", tmp_path / "code")
    assert [blames_the_store(rows[name]["note"]) for name in bots] == [True, True, False]
    assert [rows[name]["house_games"] for name in bots] == [None, None, 4]
    assert [folder.name for folder in (tmp_path / "code").iterdir()] == ["cat"]

    for name in "ann", "bob":
        assert "repaired" in server.organise("competition", "submit", cup, name, bots[name]).stdout
    server.organise("competition", "reinstate", cup, "ann")
    assert all(row["place"] and row["house_games"] == 4 and not row["note"] for row in report().values())


@pytest.fixture(scope="module")
def busy_server(tmp_path_factory):
    """It is never idle, and its temporary files can be seen."""
    needs_sandbox()
    with tempfile.TemporaryDirectory() as temporary, pytest.MonkeyPatch.context() as patch:
        patch.setenv("TMPDIR", temporary)
        server = Server(tmp_path_factory.mktemp("busy"), "--workers", 1)
        cup = server.competition("--games", 1_000_000)
        with server:
            patch.undo()
            yield server, cup, Path(temporary)


@pytest.mark.slow
def test_rejected_and_replaced_versions_leave_no_sandbox_or_folder(busy_server, tmp_path):
    server, cup, temporary = busy_server
    ann = server.entrant(cup)
    ann.run("submit", own_bot(tmp_path, "first"), "--name", "mine")
    server.await_games(cup, "mine")
    ann.run("submit", write_bot(tmp_path / "faults.py", play="return None"), status=1)
    ann.run("submit", write_bot(tmp_path / "broken.py", top="import nothing"), status=1)
    ann.run("submit", own_bot(tmp_path, "second"), "--name", "mine")
    ann.run("withdraw", "mine")

    def sandboxes():
        children = psutil.Process(server.process.pid).children()
        return [
            each
            for each in psutil.process_iter(["name"])
            if each in children and each.info["name"] == "bwrap"
        ]

    wait_until(lambda: not sandboxes() and not list(temporary.glob("pitch-*/tmp*")), 30)


def test_an_uploaded_program_can_be_run_in_the_sandbox(server, tmp_path):
    write_bot(tmp_path / "tooled" / "bot.py", top="subprocess.run(['./tool'], check=True)")
    (tmp_path / "tooled" / "tool").write_text("#!/bin/sh\n")
    (tmp_path / "tooled" / "tool").chmod(0o700)
    server.entrant(server.first).run("submit", tmp_path / "tooled")
