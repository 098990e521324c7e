"""A worker's side: one venue that lives on between the parcels of games that it is sent."""

from __future__ import annotations

import asyncio
import gc
import threading
from concurrent.futures import Future
from contextlib import aclosing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from pitch_arena.batch import Batch, after, play_batch
from pitch_arena.launch.spec import BotSpec
from pitch_arena.records.record import Played
from pitch_arena.venue import Venue

PARCEL_SECONDS = 2.0
_SECONDS_BEFORE_REST = 30
_MOST_LOG = 64_000  # bytes for each bot and parcel


class Parcel(NamedTuple):
    batch: Batch
    cores: int
    code: dict[str, bytes]
    """Zips by hash, for those that this worker has not been sent. A spec names one as `sha256:HASH`."""


class Delivery(NamedTuple):
    played: list[Played]
    """Games that are not here were never dealt."""
    logs: dict[str, bytes]
    lacks_code: bool = False


def play_parcel(parcel: Parcel) -> Delivery:
    """The task that workers run. It blocks, and any thread may call it."""
    return _Station.of_this_process(parcel.cores).play(parcel)


class _Station:
    _current: _Station | None = None
    _opening = threading.Lock()

    @classmethod
    def of_this_process(cls, cores: int) -> _Station:
        with cls._opening:
            if cls._current is None or cls._current._failure.done():
                cls._current = _Station(cores)
            return cls._current

    def __init__(self, cores: int) -> None:
        gc.set_threshold(50_000, 10, 10)
        self._failure: Future[None] = Future()
        self._is_open = threading.Event()
        self._parcels = 0
        # Bots die with the thread that started them, so it has to outlast every task.
        threading.Thread(target=lambda: asyncio.run(self._stay_open(cores)), daemon=True).start()
        self._is_open.wait()

    def play(self, parcel: Parcel) -> Delivery:
        try:
            return asyncio.run_coroutine_threadsafe(self._play(parcel), self._loop).result()
        except BaseException:
            if self._failure.done():
                self._failure.result()
            raise

    async def _stay_open(self, cores: int) -> None:
        self._loop = asyncio.get_running_loop()
        try:
            async with Venue(None, cores=cores) as self._venue:
                self._is_open.set()
                while True:
                    before = self._parcels
                    await asyncio.sleep(_SECONDS_BEFORE_REST)
                    if self._parcels == before:
                        await self._venue.rest()
        except Exception as error:
            self._failure.set_exception(error)
            self._is_open.set()

    async def _play(self, parcel: Parcel) -> Delivery:
        self._parcels += 1
        for digest, archive in parcel.code.items():
            if not self._zip(digest).exists():
                self._zip(digest).write_bytes(archive)
        bots = list(map(self._at_home, parcel.batch.bots))
        if any(bot.kind == "zip" and not Path(bot.target).exists() for bot in bots):
            return Delivery([], {}, lacks_code=True)
        batch = parcel.batch._replace(bots=bots)
        async with aclosing(play_batch(batch, self._venue, after(PARCEL_SECONDS))) as games:
            played = [game async for finished in games for game in finished]
        await self._venue.settle(bots)
        return Delivery(played, {bot.name: self._venue.log_of(bot).take(_MOST_LOG) for bot in bots})

    def _zip(self, digest: str) -> Path:
        return self._venue.scratch / f"{digest}.zip"

    def _at_home(self, bot: BotSpec) -> BotSpec:
        scheme, _, digest = bot.target.partition(":")
        return replace(bot, target=str(self._zip(digest))) if scheme == "sha256" else bot
