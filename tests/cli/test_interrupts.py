"""However often Ctrl-C is pressed, a command ends, and soon."""

import signal
import subprocess
import sys
import time

from pitch_arena.records.reading import read_records
from support.bots import write_bot
from support.commands import start_pitch, wait_until
from support.servers import Server

ENDLESS_CLEAN_UP = """
import asyncio
from pitch_arena.cli.interrupts import run_interruptibly

async def work():
    try:
        print("working", flush=True)
        await asyncio.Event().wait()
    finally:
        print("stopping", flush=True)
        while True:
            await asyncio.gather(asyncio.Event().wait(), return_exceptions=True)

run_interruptibly(work())
"""


def press_until_it_ends(process):
    def has_ended():
        process.send_signal(signal.SIGINT)
        return process.poll() is not None

    try:
        wait_until(has_ended, seconds=30)
    finally:
        process.kill()


def test_a_burst_of_signals_stops_a_server_as_cleanly_as_one(tmp_path):
    with Server(tmp_path) as server:
        server.await_games(server.first, "steady", 1)
        for how in [signal.SIGTERM, signal.SIGINT] * 5:
            server.process.send_signal(how)
            time.sleep(0.002)  # or the system would merge them
        server.process.communicate(timeout=60)
        assert "Stopped. Every finished game is stored." in server.log()


def test_a_later_ctrl_c_ends_a_clean_up_that_never_would():
    command = [sys.executable, "-c", ENDLESS_CLEAN_UP]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "working\n"
        press_until_it_ends(process)
        assert (process.returncode, process.stdout.read()) == (130, "stopping\n")


def test_a_later_ctrl_c_breaks_into_a_bot_that_is_stuck_in_this_process_and_keeps_the_games(tmp_path):
    stuck, games = tmp_path / "stuck", tmp_path / "games"
    hang = f"if next(bids) > 5000: Path({str(stuck)!r}).touch(); time.sleep(1000)"
    bot = write_bot(tmp_path / "bot.py", top="import itertools; bids = itertools.count()", bid=hang)
    with start_pitch("match", bot, "random", "--in-process", "--games", 10**6, "--record", games) as match:
        wait_until(stuck.exists)
        match.send_signal(signal.SIGINT)
        time.sleep(2)  # signals that come sooner count as one press
        match.send_signal(signal.SIGINT)
        table, _ = match.communicate(timeout=60)
    assert match.returncode == 130
    assert f"{len(list(read_records(games))):,} game" in table
