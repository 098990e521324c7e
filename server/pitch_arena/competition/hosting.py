"""Setting the stage for hosted games, with or without a server in front of it."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import NamedTuple

import psutil

from pitch_arena.authoring.run import Progress
from pitch_arena.cluster.hiring import Hands, hire
from pitch_arena.cluster.joining import sandbox_trouble
from pitch_arena.competition.desk import Desk
from pitch_arena.competition.scheduling.loop import Scheduler
from pitch_arena.competition.scheduling.stage import Stage
from pitch_arena.competition.status import is_held
from pitch_arena.competition.submissions.shelf import Shelf, hosted_logs
from pitch_arena.errors import ArenaError
from pitch_arena.launch.system import allow_many_files
from pitch_arena.store.competitions import Competition, competition_named, games_counted
from pitch_arena.store.database import Store
from pitch_arena.venue import MOST_ALIVE, Venue

_SECONDS_FOR_A_RESTART = 30


class Hosting(NamedTuple):
    store: Store
    data: Path
    sandboxed: bool
    hands: Hands
    tell: Callable[[str], None]

    def sandbox_trouble(self) -> str:
        return (sandbox_trouble() or "") if self.sandboxed else ""

    def require_sandbox(self) -> None:
        if trouble := self.sandbox_trouble():
            raise ArenaError(f"submitted bots cannot be run, as {trouble} (or trust them, with --no-sandbox)")

    @asynccontextmanager
    async def stage(self) -> AsyncIterator[Stage]:
        allow_many_files()
        async with (
            Venue(hosted_logs(self.data), most_alive=_room_for_bots()) as venue,
            hire(self.hands, venue, self.tell, replays=False) as workers,
        ):
            shelf = Shelf(self.store, self.data, venue.scratch, self.sandboxed)
            yield Stage(Desk(self.store), self.data, venue, shelf, workers, self.sandbox_trouble(), self.tell)


async def see_final_through(hosting: Hosting, competition: Competition, progress: Progress) -> None:
    """Wait until the competition is closed. Whenever no server is running, play its final here."""
    desk, player = Desk(hosting.store), asyncio.create_task(_play_unless_served(hosting, competition))
    try:
        while (now := await desk.read(competition_named, competition.name)).state != "closed":
            if now.planned_games:
                progress(await desk.read(games_counted, now, "final"), now.planned_games)
            await asyncio.wait([player], timeout=0.3)
            if player.done():
                player.result()
    finally:
        player.cancel()
        await asyncio.wait([player])


async def _play_unless_served(hosting: Hosting, competition: Competition) -> None:
    async def no_one_to_tell() -> None:
        """There are no streams."""

    for _ in range(_SECONDS_FOR_A_RESTART) if is_held(hosting.store.sole_scheduler) else ():
        while is_held(hosting.store.sole_scheduler):
            await asyncio.sleep(1)
        await asyncio.sleep(1)
    with hosting.store.sole_scheduler():
        hosting.require_sandbox()
        async with hosting.stage() as stage:
            await Scheduler(stage, no_one_to_tell, only=competition).run()


def _room_for_bots() -> int:
    """A final is far quicker with its whole field alive. This allows a bot five times its usual memory."""
    return max(MOST_ALIVE, min(100, psutil.virtual_memory().total // (200 << 20)))
