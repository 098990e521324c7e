"""From `--workers` and `--scheduler` to those who will play."""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import NamedTuple

from pitch_arena.cluster.dispatch import Dispatcher
from pitch_arena.cluster.processes import local_workers, usual_workers
from pitch_arena.errors import UsageError
from pitch_arena.launch.system import usable_cores
from pitch_arena.venue import Venue


class Hands(NamedTuple):
    workers: int | None = 1
    """None chooses from the cores at hand."""
    scheduler: str | None = None

    def checked(self) -> Hands:
        if self.workers is not None and self.workers != 1 and self.scheduler:
            raise UsageError("give --workers for this machine or --scheduler for a cluster, not both")
        if self.workers is not None and self.workers < 1:
            raise UsageError(f"there cannot be {self.workers} workers: give 1 or more")
        return self


@asynccontextmanager
async def hire(
    hands: Hands, venue: Venue, tell: Callable[[str], None], *, replays: bool
) -> AsyncIterator[Dispatcher | None]:
    """None means that the venue plays the games itself."""
    dispatcher, count = Dispatcher(venue, tell, replays), hands.workers or usual_workers()
    if hands.scheduler:
        from pitch_arena.cluster.dask_workers import dask_workers

        async with dask_workers(dispatcher, hands.scheduler, tell):
            yield dispatcher
    elif count > 1:
        if count > usable_cores():
            tell(
                f"Using {usable_cores()} workers: more than one for each core would eat into the bots' clocks"
            )
        async with local_workers(dispatcher, min(count, usable_cores())):
            yield dispatcher
    else:
        yield None
