"""The referee's event loop never waits for the disk or the store, since every game would wait with it."""

import os

import pytest

from support.bots import write_bot
from support.commands import pitch, start_pitch, wait_until
from support.servers import Server, needs_sandbox

WATCHER = """
import asyncio, os, re, sys, traceback
from sqlalchemy import Engine, event

def note(work):
    callers = [frame.name for frame in traceback.extract_stack()] if asyncio._get_running_loop() else []
    if callers and "__aexit__" not in callers:  # by then, no game is in play
        with open(os.environ["SLOW_WORK"], "a") as file:
            print(work, "in", *callers[-12:], file=file)

def watch(name, arguments):
    is_read = name == "open" and arguments[1] == "r"
    if name == "shutil.rmtree" or (name == "os.listdir" and arguments[0] == "/proc"):
        note(name)
    elif is_read and re.search(r"([0-9a-f]{64}[.]zip|[.]log)$", str(arguments[0])):
        note(f"reading {arguments[0]}")

sys.addaudithook(watch)
event.listen(Engine, "begin", lambda _: note("a query"))
"""


@pytest.fixture
def slow_work(tmp_path, monkeypatch):
    """A file that lists what the commands of this test did on an event loop."""
    (tmp_path / "watcher").mkdir()
    (tmp_path / "watcher" / "sitecustomize.py").write_text(
        f"import sys\nif 'pitch_arena' in sys.orig_argv:\n    exec({WATCHER!r})"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "watcher"), os.pathsep)
    monkeypatch.setenv("SLOW_WORK", str(tmp_path / "slow"))
    (tmp_path / "slow").touch()
    return tmp_path / "slow"


@pytest.mark.slow
@pytest.mark.parametrize("options", [(), ("--no-sandbox",)], ids=["sandboxed", "unconfined"])
def test_a_server_unzips_deletes_scans_reads_and_queries_in_other_threads(options, slow_work, tmp_path):
    needs_sandbox()
    with Server(tmp_path, "--workers", 1, *options) as server:
        cup = server.competition()
        ann = server.entrant(cup)
        ann.run("submit", write_bot(tmp_path / "bad.py", play="os._exit(1)"), status=1)
        ann.run("submit", write_bot(tmp_path / "mine.py", top="print('hello')"))
        ann.run("challenge", "mine", "bold", "--games", 4)
        ann.run("logs", "mine")
        server.organise("competition", "close", cup)
    assert slow_work.read_text() == ""


@pytest.mark.slow
def test_a_resumed_tournament_queries_in_other_threads(slow_work, tmp_path):
    run = "tournament", "--name", "cup", "--in-process"
    with start_pitch(*run, "random", "timid", "--games", 4000) as first:
        wait_until(lambda: "random" in pitch("ratings", "cup", status=None).stdout)
        first.terminate()
    slow_work.write_text("")  # a new tournament is entered in the store before its first game
    pitch(*run, "--resume", env={})
    assert slow_work.read_text() == ""
