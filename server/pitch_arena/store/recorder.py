"""Storing games as they end, off the referee's event loop."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from typing import Self

from pitch_arena.records.record import Played

_SECONDS_BETWEEN_WRITES = 0.5
_LONGEST_BACKLOG = 4000


class Recorder:
    """Everything that was added is stored by the end of the `async with` block, after Ctrl-C too."""

    def __init__(self, write: Callable[[Sequence[Played]], object]) -> None:
        """`write` is called in another thread, one call at a time."""
        self._write = write
        self._backlog: list[Played] = []
        self._writer: asyncio.Task[None] | None = None
        self._hurry = asyncio.Event()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.flush()

    async def add(self, games: Sequence[Played]) -> None:
        """Waits only when the store has fallen far behind. Raises what an earlier write raised."""
        if self._writer and self._writer.done():
            self._writer.result()
            self._writer = None
        self._backlog += games
        self._writer = self._writer or asyncio.create_task(self._work_off_backlog())
        if len(self._backlog) > _LONGEST_BACKLOG:
            await self.flush()

    async def flush(self) -> None:
        if self._writer:
            self._hurry.set()
            await asyncio.shield(self._writer)
            self._hurry.clear()

    async def _work_off_backlog(self) -> None:
        while self._backlog:
            timer = asyncio.get_running_loop().call_later(_SECONDS_BETWEEN_WRITES, self._hurry.set)
            await self._hurry.wait()
            timer.cancel()
            self._hurry.clear()
            games, self._backlog = self._backlog, []
            await asyncio.to_thread(self._write, games)
