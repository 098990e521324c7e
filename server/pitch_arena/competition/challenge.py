"""Unrated games between an entrant's bot and rivals of their choice."""

from __future__ import annotations

import asyncio
from contextlib import aclosing

from sqlalchemy import Connection

from pitch_arena.batch import Batch, after, play_batch
from pitch_arena.competition.deadlines import start_of_today
from pitch_arena.competition.names import folded, quoted
from pitch_arena.competition.refusals import Invalid, NotFound, NotNow, OverLimit
from pitch_arena.competition.scheduling.stage import Stage
from pitch_arena.competition.submissions.intake import own_versions
from pitch_arena.competition.terms import Terms
from pitch_arena.launch.spec import BotSpec, find_bots
from pitch_arena.records.record import GameRecord
from pitch_arena.schedule.fixtures import match_fixtures
from pitch_arena.schedule.keys import draw_key
from pitch_arena.store.accounts import Account
from pitch_arena.store.allowances import add_challenge, challenges_since
from pitch_arena.store.competitions import Competition
from pitch_arena.text import counted
from pitch_arena.venue import BotWillNotStart

MOST_GAMES = 1000
_SECONDS = 60


class Challenges:
    """One is played at a time, beside the rated games, which so keep most of the machine."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._playing = asyncio.Lock()

    async def play(
        self, competition: Competition, account: Account, names: list[str], games: int
    ) -> list[GameRecord]:
        rules, desk = competition.rules, self._stage.desk
        if competition.state == "final":
            raise NotNow(f"{competition.name} is playing its final: challenges can go on after it")
        if not 0 < games <= MOST_GAMES:
            raise Invalid(f"a challenge has 1 to {MOST_GAMES:,} games, not {games:,}")
        if not 0 < len(names) <= rules.players:
            raise Invalid(
                f"a table seats {rules.players}: name your own bot and up to {rules.players - 1} rivals"
            )
        await desk.read(own_versions, competition, account, names[0].partition("@")[0])
        specs = await self._stage.specs(competition)
        bots = [self._playable(specs, name) for name in names]
        seats = _filled(bots, competition)
        await desk.write(_use_allowance, competition, account)
        fixtures = match_fixtures([bot.name for bot in seats], games, draw_key())
        batch = Batch(rules, competition.clock, list(dict.fromkeys(seats)), fixtures)
        try:
            async with (
                self._playing,
                aclosing(play_batch(batch, self._stage.venue, after(_SECONDS))) as results,
            ):
                return sorted(
                    [game.record async for finished in results for game in finished], key=lambda r: r.id
                )
        except BotWillNotStart as failure:  # its traceback is its owner's alone
            raise NotNow(f"{failure.spec.name} {failure.deed}") from None

    def _playable(self, specs: dict[str, BotSpec], name: str) -> BotSpec:
        for label, spec in specs.items():
            if folded(name) in (folded(label), folded(label.partition("@")[0])):
                if spec.kind == "remote" and spec not in self._stage.connected():
                    raise NotNow(f"{label} is a remote bot, and is not connected now")
                return spec
        raise NotFound(
            f"no bot called {quoted(name)} is in play: pitch ratings --server shows those that are"
        )


def _filled(bots: list[BotSpec], competition: Competition) -> list[BotSpec]:
    """Seats as in `pitch match`."""
    rules = competition.rules
    if rules.teams and len(bots) == rules.sides:
        return [bots[rules.side_of(seat)] for seat in range(rules.players)]
    fillers = [bot for bot in find_bots(["steady"] * rules.players) if bot not in bots]
    return [*bots, *fillers][: rules.players]


def _use_allowance(db: Connection, competition: Competition, account: Account) -> None:
    allowed = Terms.of(competition).challenges_per_day
    if challenges_since(db, competition, account, start_of_today()) >= allowed:
        raise OverLimit(
            f"an entrant has {counted(allowed, 'challenge')} a day: try after the server's midnight"
        )
    add_challenge(db, competition, account)
