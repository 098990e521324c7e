"""A forked bot starts wherever a fresh process would, and is measured as one."""

import asyncio
import os
import resource
from contextlib import ExitStack

import pytest

from pitch_arena.engine.bot_pool import BotPool
from pitch_arena.launch.process.memory import memory_of
from pitch_arena.launch.spec import find_bot
from pitch_arena.launch.system import raise_open_file_limit
from pitch_arena.referee.clock import Clock


def once_started(measure, before=lambda: None):
    async def start():
        bot = find_bot("random")
        async with BotPool(None) as pool:
            before()
            async with pool.started([bot], Clock()):
                return measure(pool.process_of(bot))

    return asyncio.run(start())


def test_a_bot_starts_though_the_arenas_own_folder_is_gone(tmp_path, monkeypatch):
    (folder := tmp_path / "gone").mkdir()
    monkeypatch.chdir(folder)
    assert once_started(lambda process: process.pid, before=folder.rmdir)


def test_a_bot_starts_though_the_arena_has_over_a_thousand_files_open():
    with ExitStack() as files:
        files.callback(resource.setrlimit, resource.RLIMIT_NOFILE, resource.getrlimit(resource.RLIMIT_NOFILE))
        raise_open_file_limit()
        for _ in range(1024):
            files.callback(os.close, os.open(os.devnull, os.O_RDONLY))
        assert once_started(lambda process: process.pid)


def test_a_forked_bot_has_the_memory_and_the_scheduling_of_a_fresh_one(monkeypatch):
    def measure(process):
        threads = os.listdir(f"/proc/{process.pid}/task")  # noqa: PTH208
        return memory_of(process), {os.sched_getscheduler(int(thread)) for thread in threads}

    memory, scheduling = once_started(measure)
    monkeypatch.setattr("pitch_arena.launch.launcher.FORKS_SAFELY", False)
    assert memory == pytest.approx(once_started(memory_of), rel=0.25)
    assert scheduling == {os.SCHED_BATCH}
