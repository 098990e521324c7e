"""Playing a batch of games. Every match, tournament, check and hosted game goes through `play_batch`."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator, Iterable, Sequence
from itertools import islice
from time import monotonic
from typing import NamedTuple

from pitch_arena.launch.spec import BotSpec
from pitch_arena.records.record import Played
from pitch_arena.referee.clock import Clock
from pitch_arena.referee.table import Player, Table, Terms
from pitch_arena.schedule.fixture import Fixture
from pitch_arena.schedule.keys import deals_of, seat_seeds
from pitch_arena.venue import Venue
from pitch_sdk import Game, Rules

_LOOK_AHEAD = 256  # fixtures, so that one busy bot does not hold up the others' games
_HEARTBEAT = 0.02


class Batch(NamedTuple):
    rules: Rules
    clock: Clock
    bots: Sequence[BotSpec]
    fixtures: Iterable[Fixture]


async def play_batch(batch: Batch, venue: Venue) -> AsyncGenerator[list[Played]]:
    """Yield games as they end, a few at a time. Closing the generator calls off those in play.

    A fixture whose remote bot has gone is left out.
    """
    async with venue.seating(batch.bots, batch.clock) as players:
        floor = _Floor(batch, players)
        try:
            while floor.open_tables():
                await floor.pause()
                if finished := floor.take_finished():
                    yield finished
        finally:
            floor.call_off()


class _Floor:
    """The tables of one batch: those to come, those in play, and those that have ended."""

    def __init__(self, batch: Batch, players: dict[str, Player]) -> None:
        self._terms = Terms(batch.rules, batch.clock)
        self._players = players
        self._coming = iter(batch.fixtures)
        self._next: list[Fixture] = []
        self._tables: set[Table] = set()
        self._finished: list[Played] = []
        self._news = asyncio.Event()

    def open_tables(self) -> bool:
        """Start the games whose bots have room for them. False once nothing is left to do."""
        players, passed_over = self._players, []
        gone = {name for name, player in players.items() if not player.available}
        full = {name for name, player in players.items() if not player.has_room()}
        self._next += islice(self._coming, _LOOK_AHEAD - len(self._next))
        candidates, until = iter(self._next), monotonic() + _HEARTBEAT
        for fixture in candidates:
            if not gone.isdisjoint(fixture.bots):
                continue
            if not full.isdisjoint(fixture.bots):
                passed_over.append(fixture)
                continue
            self._open(fixture)
            full.update([name for name in fixture.bots if not players[name].has_room()])
            if monotonic() > until:  # bots in this process play the whole game at once
                break
        had_any, self._next = bool(self._next), [*passed_over, *candidates]
        return had_any or bool(self._tables or self._finished)

    async def pause(self) -> None:
        """Wait for a game to end, but not for long: a bot also finds room by proving quick."""
        if self._finished:
            await asyncio.sleep(0)
            return
        self._news.clear()
        heartbeat = asyncio.get_running_loop().call_later(_HEARTBEAT, self._news.set)
        await self._news.wait()
        heartbeat.cancel()

    def take_finished(self) -> list[Played]:
        finished, self._finished = self._finished, []
        return finished

    def call_off(self) -> None:
        for table in self._tables:
            table.close()

    def _open(self, fixture: Fixture) -> None:
        rules = self._terms.rules
        table = Table(fixture.id, Game(rules, deals_of(fixture.key, rules.players)), self._terms, self._on_finish)
        self._tables.add(table)
        players = [self._players[name] for name in fixture.bots]
        table.open(fixture.bots, players, seat_seeds(fixture.key, rules.players))

    def _on_finish(self, table: Table, played: Played) -> None:
        self._tables.remove(table)
        self._finished.append(played)
        self._news.set()
