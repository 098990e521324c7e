"""A bot is charged its own time, whatever the host and the referee are doing."""

import asyncio
import os
import time
from dataclasses import replace
from statistics import mean

import pytest

from pitch_arena.engine.bot_pool import BotPool, BotWillNotStart
from pitch_arena.engine.worker_pool import WorkerOptions, start_workers
from pitch_arena.launch.limits import Limits
from pitch_arena.launch.spec import find_bots
from pitch_arena.play.match import table_batch
from pitch_arena.referee import cpu_times
from pitch_arena.referee.clock import Clock, Stopwatch
from pitch_arena.referee.table import Table
from pitch_arena.referee.timing import ProcessTimer
from pitch_sdk import Bot, Rules
from support.bots import write_bot
from support.busy import crowded_core
from support.servers import needs_sandbox

ONE_HAND = Rules(players=2, max_hands=1)
LIMIT = 0.05
HELPERS = """
    import threading
    def compute(seconds):
        end = time.thread_time() + seconds
        while time.thread_time() < end: pass
    def in_threads(count, work, seconds):
        threads = [threading.Thread(target=work, args=[seconds]) for _ in range(count)]
        for thread in threads: thread.start()
        for thread in threads: thread.join()
    def in_child(work, seconds):
        if not (child := os.fork()):
            work(seconds)
            os._exit(0)
        os.waitpid(child, 0)
"""
COUNTS_ITS_SLEEPS = """
    moves = iter(range(10**9))
    def dawdle():
        with open("sleeps", "a") as sleeps: sleeps.write(".")
        time.sleep(0.5)
"""
UNDERSTATES = "\n    import pitch_sdk.client.seated_bots as sdk; sdk.perf_counter = time.monotonic\n"
UNDERSTATES += "    real = sdk.Answers; sdk.Answers = lambda **fields: real(**fields | {'seconds': 1e-9})"


class Opener(Bot):
    def bid(self, view):
        return view.legal_bids[-1]

    def play(self, view):
        return view.legal_cards[0]


def bot_that(folder, move="pass", top="", **script):
    return find_bots([str(write_bot(folder / "bot.py", top=HELPERS + top, bid=move, play=move, **script))])[0]


def play(bot, games=4, clock=None, limit=None, workers=1, rival=Opener, meanwhile=None):
    batch = table_batch([bot, *find_bots([rival])], ONE_HAND, clock or Clock(), games, bytes(32))

    async def run():
        async with (
            BotPool(None) as pool,
            start_workers(WorkerOptions(workers), pool, print, replays=True) as players,
        ):
            if meanwhile:
                meanwhile(pool)
            results = players.play(batch.held_to(limit) if limit else batch)
            return [played async for finished in results for played in finished]

    return asyncio.run(run())


def move_time(games):
    return mean(played.move_times[played.record.bots.index("bot")] for played in games)


def faults(games):
    return [fault for played in games for fault in played.record.faults]


@pytest.mark.slow
def test_on_a_busy_host_a_sandboxed_bot_is_charged_what_it_computes_and_plays_on(tmp_path):
    """By elapsed time it would fail to start, run out of bank, and pass the limit on the mean."""
    needs_sandbox()
    bot = replace(bot_that(tmp_path, "compute(0.01)"), sandbox=Limits())
    undisturbed = move_time(play(bot))
    with crowded_core():
        games = play(bot, clock=Clock(move=0.05, bank=0.1, start=2), limit=LIMIT)
    assert faults(games) == []
    assert move_time(games) == pytest.approx(undisturbed, rel=0.2)
    assert move_time(games) > 0.008


@pytest.mark.slow
def test_on_a_busy_host_a_sleeping_bot_is_still_over_the_limit(tmp_path):
    with crowded_core():
        assert LIMIT < move_time(play(bot_that(tmp_path, "time.sleep(0.1)"), games=2)) < 0.12


@pytest.mark.parametrize(
    ("move", "top"),
    [
        ("compute(0.1)", ""),
        ("time.sleep(0.1)", ""),
        ("in_threads(4, compute, 0.025)", ""),
        ("in_threads(4, time.sleep, 0.1)", ""),
        ("in_child(compute, 0.1)", ""),
        ("in_threads(4, compute, 0.025)", UNDERSTATES),
        ("time.sleep(0.1)", UNDERSTATES),
    ],
)
def test_a_slow_bot_is_over_the_limit_however_it_spends_its_time(tmp_path, move, top):
    games = 2 if top else 1  # it takes a few readings to see through an understatement
    assert LIMIT < move_time(play(bot_that(tmp_path, move, top), games=games)) < 0.2


@pytest.mark.parametrize(("move", "least", "margin"), [("pass", 0, 0.003), ("time.sleep(0.1)", 0.08, 0.02)])
def test_a_referee_that_is_slow_to_read_neither_costs_a_bot_nor_hides_it(tmp_path, move, least, margin):
    def hold_up_the_loop(pool):
        until = time.monotonic() + 0.015
        while time.monotonic() < until:
            pass
        asyncio.get_running_loop().call_soon(hold_up_the_loop, pool)

    bot = bot_that(tmp_path, move)
    undisturbed = move_time(play(bot, games=2))
    assert least < move_time(play(bot, games=2, meanwhile=hold_up_the_loop)) < undisturbed + margin


def test_the_referees_waits_from_before_a_bots_start_hide_none_of_its_time(monkeypatch):
    async def understated_sleep():
        timer = ProcessTimer(stopwatch := Stopwatch(), os.getpid())
        timer.end_start_up()
        timer.begin_batch()
        stopwatch.set_alarm((slept := asyncio.Event()).set, stopwatch.now() + 0.6)
        await slept.wait()
        return timer.charge(1, 1e-9, ends_batch=True).thinking

    monkeypatch.setattr(cpu_times.CpuCounter, "read", lambda _: cpu_times.CpuTimes(waiting=60))
    assert asyncio.run(understated_sleep()) > 0.5


def test_elapsed_time_stands_where_the_system_gives_no_figures(tmp_path, monkeypatch):
    def no_proc(path):
        raise FileNotFoundError(path)

    monkeypatch.setattr(cpu_times, "_read", no_proc)
    assert move_time(play(bot_that(tmp_path, "time.sleep(0.03)"), games=2)) >= 0.03


def test_time_in_game_over_counts(tmp_path):
    bot = bot_that(tmp_path, methods="def game_over(self, result): time.sleep(0.21)")
    assert move_time(play(bot)) == pytest.approx(0.21 / 7, rel=0.2)


def test_a_failed_start_is_tried_again_before_the_bot_is_blamed(tmp_path):
    fails_twice = "\n    with open('tries', 'a') as tries: tries.write('.')"
    fails_twice += "\n    assert Path('tries').read_text() == '...'"
    bot = bot_that(tmp_path, top=fails_twice)
    assert faults(play(bot)) == []
    with pytest.raises(BotWillNotStart):
        play(bot)
    assert (tmp_path / "tries").read_text() == "." * 6


@pytest.mark.parametrize("workers", [1, 2])
def test_a_bot_forfeits_games_while_it_is_over_the_limit_and_then_plays_again(tmp_path, workers):
    bot = bot_that(tmp_path, "time.sleep(0.02)")
    games = play(bot, games=80, limit=0.005, workers=workers, rival="random")
    assert len(games) == 80
    assert {fault.message[7:] for fault in faults(games)} == {
        "was over the limit of 5 ms on its mean move time"
    }
    assert move_time(games) < 0.01
    assert 12 < len(games) - len(faults(games)) < 40


@pytest.mark.slow
@pytest.mark.parametrize(
    "script",
    [
        {"move": "if next(moves) > 1500: dawdle()"},
        {"methods": "def game_over(self, result): dawdle()"},
    ],
)
def test_a_bot_that_turns_slow_with_many_games_open_cannot_hold_them_up(tmp_path, script):
    games = play(bot_that(tmp_path, top=COUNTS_ITS_SLEEPS, **script), games=400, limit=0.0002)
    assert len(games) == 400
    assert faults(games)
    assert 0 < len((tmp_path / "sleeps").read_text()) < 28  # 400 or more if it played them out


def test_a_forfeited_games_id_reaches_the_log_only_when_the_game_is_over(tmp_path, monkeypatch):
    bot, pools, logs_in_play, move = bot_that(tmp_path, "1 / 0"), [], [], Table.move

    def read_the_log_and_move(table, seat, made):
        logs_in_play.append(pools[0].log_of(bot).path.read_text() if table._fault_details else "")
        move(table, seat, made)

    def keep(pool):
        pools.append(pool)
        pool.log_of(bot).note("Ready.")

    monkeypatch.setattr(Table, "move", read_the_log_and_move)
    (played,) = play(bot, games=1, meanwhile=keep)
    assert "Ready." in logs_in_play[-1]
    assert played.record.id not in "".join(logs_in_play)
