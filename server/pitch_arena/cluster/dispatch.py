"""Cutting batches into parcels of a few seconds, with one in flight for each worker."""

from __future__ import annotations

import asyncio
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import AsyncGenerator, Callable
from time import monotonic

from pitch_arena.batch import Batch
from pitch_arena.cluster.station import PARCEL_SECONDS, Delivery
from pitch_arena.records.record import Played
from pitch_arena.schedule.fixture import Fixture
from pitch_arena.venue import Venue

_LARGEST_PARCEL = 1000
_SECONDS_BEFORE_COMPLAINING = 3


class WorkerLost(Exception):
    """The worker, or the way to it, failed. No bot is to blame."""


class Worker(ABC):
    name: str
    has_sandbox = True

    @abstractmethod
    async def play(self, batch: Batch) -> Delivery: ...


class Dispatcher:
    def __init__(self, venue: Venue, tell: Callable[[str], None], replays: bool) -> None:
        """With `replays`, games that were cut off are played again under their ids. Else they are dropped."""
        self.waiting_for = "a worker"
        self._venue, self._tell, self._replays = venue, tell, replays
        self._workers: list[Worker] = []
        self._busy: set[Worker] = set()
        self._news: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._last_complaint = ""

    def names(self) -> list[str]:
        return sorted({worker.name for worker in self._workers})

    def set_workers(self, workers: list[Worker]) -> None:
        if workers != self._workers:
            self._workers, self._last_complaint = workers, ""
            self._announce()

    async def play(self, batch: Batch) -> AsyncGenerator[list[Played]]:
        sittings, to_do = batch.sittings(), deque[Fixture]()
        flights: dict[asyncio.Task[Delivery], tuple[Batch, float]] = {}
        size, needs_sandbox = 1.0, any(bot.sandbox for bot in batch.bots)
        try:
            while True:
                if not to_do and (sitting := next(sittings, None)):
                    to_do.extend(sitting.fixtures)
                if not to_do and not flights:
                    return
                if to_do and (worker := self._free_worker(needs_sandbox)):
                    parcel = batch.part([to_do.popleft() for _ in range(min(int(size), len(to_do)))])
                    flights[self._send(worker, parcel)] = parcel, monotonic()
                    continue
                await self._wait(flights, needs_sandbox)
                for flight in [flight for flight in flights if flight.done()]:
                    parcel, began = flights.pop(flight)
                    try:
                        played = self._unwrap(flight.result(), parcel)
                    except WorkerLost as loss:
                        self._tell(
                            f"{loss}. Its games will be {'played again' if self._replays else 'dealt anew'}."
                        )
                        to_do.extendleft(parcel.fixtures if self._replays else ())
                        continue
                    done = {game.record.id for game in played}
                    to_do.extendleft(game for game in parcel.fixtures if game.id not in done)
                    # A parcel of a few seconds keeps the results fresh.
                    fitting = len(played) * PARCEL_SECONDS / (monotonic() - began)
                    size = max(1.0, min(fitting, size * 4, _LARGEST_PARCEL))
                    yield played
        finally:
            for flight in flights:
                flight.cancel()
            await asyncio.gather(*flights, return_exceptions=True)

    def _able(self, needs_sandbox: bool) -> list[Worker]:
        return [worker for worker in self._workers if worker.has_sandbox or not needs_sandbox]

    def _free_worker(self, needs_sandbox: bool) -> Worker | None:
        return next((worker for worker in self._able(needs_sandbox) if worker not in self._busy), None)

    def _send(self, worker: Worker, parcel: Batch) -> asyncio.Task[Delivery]:
        def release(_: object) -> None:
            self._busy.remove(worker)
            self._announce()

        self._busy.add(worker)
        flight = asyncio.create_task(worker.play(parcel))
        flight.add_done_callback(release)
        return flight

    async def _wait(
        self, flights: dict[asyncio.Task[Delivery], tuple[Batch, float]], needs_sandbox: bool
    ) -> None:
        if any(flight.done() for flight in flights):
            return
        await asyncio.wait([self._news], timeout=_SECONDS_BEFORE_COMPLAINING)
        if not flights and not self._able(needs_sandbox):
            lacking = "a worker whose sandbox works" if self._workers else self.waiting_for
            if lacking != self._last_complaint:
                self._tell(f"Waiting for {lacking}")
            self._last_complaint = lacking

    def _announce(self) -> None:
        self._news.set_result(None)
        self._news = asyncio.get_running_loop().create_future()

    def _unwrap(self, delivery: Delivery, parcel: Batch) -> list[Played]:
        """Add the bots' output to their logs here, and point their faults at those."""
        logs = {bot.name: self._venue.log_of(bot) for bot in parcel.bots}
        for name, output in delivery.logs.items():
            if output:
                logs[name].write(output)

        def localised(game: Played) -> Played:
            bots = game.record.bots
            troubles = [each._replace(log=str(logs[bots[each.fault.seat]].path)) for each in game.troubles]
            return game._replace(troubles=tuple(troubles))

        return [localised(game) if game.troubles else game for game in delivery.played]
