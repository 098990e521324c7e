"""Following how much memory a running bot uses."""

from __future__ import annotations

import asyncio
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

import psutil

from pitch_arena.launch.process.bot_process import BotProcess

_SECONDS_BETWEEN_READINGS = 0.2


class MemoryMeter:
    def __init__(self, current_process: Callable[[], BotProcess | None]) -> None:
        self.peak = 0
        """The most bytes seen."""
        self._current_process = current_process
        self._seen: set[BotProcess] = set()

    @property
    def kill_reason(self) -> str | None:
        """Why the sandbox ended one of the bot's processes, if it did. Between turns, that costs no game."""
        reasons = [process.sandbox.kill_reason for process in self._seen if process.sandbox]
        return next(filter(None, reasons), None)

    @asynccontextmanager
    async def measuring(self) -> AsyncIterator[None]:
        """It reads at the end too, since a quick bot's games can all fall between two readings."""
        reading = asyncio.create_task(self._keep_reading())
        try:
            yield
        finally:
            reading.cancel()
        await self._read()

    async def _keep_reading(self) -> None:
        while True:
            await self._read()
            await asyncio.sleep(_SECONDS_BETWEEN_READINGS)

    async def _read(self) -> None:
        if process := self._current_process():
            self._seen.add(process)
            self.peak = max(await asyncio.to_thread(memory_of, process), self.peak)


def memory_of(process: BotProcess) -> int:
    """As the sandbox counts it or, outside one, the bytes that its processes share with no others."""
    total = 0
    with suppress(OSError, psutil.Error):  # it has just ended
        if process.sandbox:
            return process.sandbox.memory()
        first = psutil.Process(process.pid)
        own = first.memory_full_info()
        total = own.uss
        if sys.platform == "linux":  # what it shares with the fork server would be its own on a server
            total = max(total, own.rss - own.shared)
        for each in first.children(recursive=True):
            total += each.memory_full_info().uss
    return total
