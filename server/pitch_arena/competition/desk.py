"""The store, as the server's event loop uses it: never in the loop's own thread."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from time import monotonic
from typing import Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection

from pitch_arena.ratings.standings import Standings
from pitch_arena.store.competitions import Competition
from pitch_arena.store.database import Store
from pitch_arena.store.standings import cached_standings, current_standings

P = ParamSpec("P")
T = TypeVar("T")
_REST_AFTER_RATING = 8  # times as long as it took
_LONGEST_REST = 20


class Desk:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._rating = asyncio.Lock()
        self._writing = asyncio.Lock()  # or writers that wait for each other would use up the threads
        self._rested_at: dict[int, float] = {}

    async def read(
        self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **named: P.kwargs
    ) -> T:
        def attempt() -> T:
            with self.store.reading() as db:
                return work(db, *args, **named)

        return await self.patiently(attempt)

    async def write(
        self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **named: P.kwargs
    ) -> T:
        """`work` must be safe to repeat."""

        def attempt() -> T:
            with self.store.writing() as db:
                return work(db, *args, **named)

        async with self._writing:
            return await self.patiently(attempt)

    async def patiently(self, work: Callable[[], T]) -> T:
        return await asyncio.to_thread(self.store.patiently, work)

    async def standings(self, competition: Competition, exact: bool = False) -> tuple[Standings, bool]:
        """The standings, and whether they are current. Rating takes a bounded share of the time."""
        cached = await self.read(cached_standings, competition, competition.deciding_stage)
        is_resting = self._rating.locked() or monotonic() < self._rested_at.get(competition.id, 0)
        if cached.standings and (cached.is_current or (is_resting and not exact)):
            return cached.standings, cached.is_current
        async with self._rating:
            began = monotonic()
            table = await self.patiently(lambda: current_standings(self.store, competition))
            rest = min(_LONGEST_REST, (monotonic() - began) * _REST_AFTER_RATING)
            self._rested_at[competition.id] = monotonic() + rest
        return table, True
