"""Where a server's games are played, and how they reach the store."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from pitch_arena.batch import Batch, play_in_sittings
from pitch_arena.cluster.dispatch import Dispatcher
from pitch_arena.competition.desk import Desk
from pitch_arena.competition.house import house_field
from pitch_arena.competition.submissions.shelf import Shelf
from pitch_arena.launch.spec import BotSpec
from pitch_arena.records.record import Played
from pitch_arena.referee.remote import RemotePlayer
from pitch_arena.schedule.fixtures import fixtures
from pitch_arena.schedule.seating import Table
from pitch_arena.store.bulletin import reserve_games
from pitch_arena.store.competitions import Competition
from pitch_arena.store.submissions import active_submissions
from pitch_arena.venue import Venue


@dataclass
class Stage:
    desk: Desk
    data: Path
    venue: Venue
    shelf: Shelf
    workers: Dispatcher | None
    uploads_refused: str
    """Why submitted code cannot run here, or nothing if it can."""
    tell: Callable[[str], None]
    stirred: asyncio.Event = field(default_factory=asyncio.Event)
    """Set when the scheduler may have something new to do."""
    remotes: dict[BotSpec, RemotePlayer] = field(default_factory=dict)

    def remote(self, spec: BotSpec) -> RemotePlayer:
        if spec not in self.remotes:
            player = RemotePlayer(
                self.venue.machine.stopwatch, self.venue.log_of(spec).note, self.stirred.set
            )
            self.remotes[spec] = self.venue.guests[spec] = player
        return self.remotes[spec]

    def connected(self) -> list[BotSpec]:
        return [spec for spec, player in self.remotes.items() if player.available]

    async def specs(self, competition: Competition) -> dict[str, BotSpec]:
        """By label: the house bots, and the entrants' active ones that can be played here."""
        active = await self.desk.read(active_submissions, competition)
        playable = [each for each in active if each.remote or not self.uploads_refused]
        entrants = await self.desk.patiently(
            lambda: list(map(partial(self.shelf.spec_of, competition), playable))
        )
        return {spec.name: spec for spec in [*house_field(competition.rules), *entrants]}

    async def deal(self, competition: Competition, bots: Sequence[BotSpec], tables: Sequence[Table]) -> Batch:
        """The ids are committed before any card is dealt, so that none is ever used again."""
        first = await self.desk.write(reserve_games, competition, len(tables))
        return Batch(competition.rules, competition.clock, bots, fixtures(tables, competition.key, first))

    async def play(self, batch: Batch) -> AsyncGenerator[list[Played]]:
        """On the workers if there are any, except that remote bots play where they are connected."""
        remote = {bot.name: self.remote(bot) for bot in batch.bots if bot.kind == "remote"}
        here = partial(play_in_sittings, venue=self.venue)
        shares = [(here, batch)]
        if self.workers:
            games = list(batch.fixtures)
            away = batch.part([game for game in games if remote.keys().isdisjoint(game.bots)])
            at_home = batch.part([game for game in games if not remote.keys().isdisjoint(game.bots)])
            shares = [(partial(self.workers.play), away), (here, at_home)]
        for crew, share in shares:
            async with aclosing(crew(share)) as results:
                async for finished in results:
                    yield finished
