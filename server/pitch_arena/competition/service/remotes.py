"""Letting remote bots in, and showing them out."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple

from sqlalchemy import Connection

from pitch_arena.competition.accounts.tokens import account_of
from pitch_arena.competition.organising import hosted_named
from pitch_arena.competition.refusals import Unauthenticated
from pitch_arena.competition.scheduling.stage import Stage
from pitch_arena.competition.service.door import Door, token_of
from pitch_arena.competition.submissions.intake import accept_remote
from pitch_arena.referee.remote import RemotePlayer
from pitch_arena.referee.service import Context
from pitch_arena.referee.wire_player import WirePlayer
from pitch_arena.store.accounts import Account
from pitch_arena.store.competitions import Competition
from pitch_arena.store.submissions import Submission, refreshed
from pitch_sdk.v1.referee_pb2 import Hello

_LONGEST_REASON = 1000  # a long status text is lost on the way


class _Pass(NamedTuple):
    competition: Competition
    submission: Submission
    token: str


class Remotes:
    def __init__(self, stage: Stage, door: Door) -> None:
        self._stage, self._door = stage, door
        self._passes: dict[RemotePlayer, _Pass] = {}

    @asynccontextmanager
    async def admit(self, hello: Hello, context: Context) -> AsyncIterator[WirePlayer]:
        async with self._door.entrant(context) as account:
            competition, submission = await self._stage.desk.write(_enter, account, hello)
            player = self._stage.remote(self._stage.shelf.spec_of(competition, submission))
            own = self._passes[player] = _Pass(competition, submission, token_of(context))
            try:
                yield player
            finally:
                if self._passes.get(player) is own:
                    del self._passes[player]

    async def review(self) -> None:
        """End the streams of bots that are out of play, or whose token no longer works."""
        for player, its_pass in list(self._passes.items()):
            if objection := await self._stage.desk.read(_objection, its_pass):
                player.dismiss(*objection)


def _enter(db: Connection, account: Account, hello: Hello) -> tuple[Competition, Submission]:
    competition = hosted_named(db, hello.competition)
    return competition, accept_remote(db, competition, account, hello.name)


def _objection(db: Connection, its_pass: _Pass) -> tuple[str, str] | None:
    try:
        account_of(db, its_pass.token)
    except Unauthenticated as refusal:
        return refusal.status, str(refusal)
    if (now := refreshed(db, its_pass.submission)).state != "active":
        reason = now.reason[:_LONGEST_REASON] or "ask the organiser why"
        return "FAILED_PRECONDITION", f"{now.label} is {now.state}: {reason}"
    if hosted_named(db, its_pass.competition.name).state == "closed":
        return "OK", ""
    return None
