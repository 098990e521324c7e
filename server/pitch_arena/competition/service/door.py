"""Who is calling, and what they are told when the answer is no."""

from __future__ import annotations

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import grpc

from pitch_arena.competition.accounts.tokens import account_of
from pitch_arena.competition.desk import Desk
from pitch_arena.competition.refusals import Refusal, Unauthenticated
from pitch_arena.competition.service.limits import FailedLogins, OpenCalls
from pitch_arena.errors import ArenaError
from pitch_arena.launch.archive_layout import ArchiveError, ArchiveTooLarge
from pitch_arena.referee.service import Context
from pitch_arena.store.accounts import Account
from pitch_arena.store.failures import StoreError
from pitch_arena.text import printable

_LONGEST_REFUSAL = 1500  # a status's text is lost past 16 KB, and a character can take nine bytes


class Door:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._calls = OpenCalls()
        self._failures = FailedLogins()

    @asynccontextmanager
    async def visitor(self, context: Context) -> AsyncIterator[None]:
        """Turns a refusal into the call's status."""
        try:
            yield
        except StoreError:  # its text names the store
            await context.abort(
                grpc.StatusCode.UNAVAILABLE, "the server cannot use its store: try again later"
            )
        except ArenaError as refusal:
            await context.abort(_status_of(refusal), printable(str(refusal))[:_LONGEST_REFUSAL])

    @asynccontextmanager
    async def entrant(self, context: Context) -> AsyncIterator[Account]:
        async with self.visitor(context):
            with self.counting_failures(context):
                account = await self._desk.read(account_of, token_of(context))
            leave = self._calls.enter(account.id, context.peer())
            try:
                yield account
            finally:
                leave()

    @contextmanager
    def counting_failures(self, context: Context) -> Iterator[None]:
        """A good token always works, or one student could lock out a classroom behind the same address."""
        try:
            yield
        except Unauthenticated:
            self._failures.check(context.peer())
            self._failures.add(context.peer())
            raise


def token_of(context: Context) -> str:
    given = [str(value) for name, value in context.invocation_metadata() or () if name == "authorization"]
    return given[0].strip().partition(" ")[2] if given else ""


def _status_of(refusal: ArenaError) -> grpc.StatusCode:
    if isinstance(refusal, Refusal):
        return grpc.StatusCode[refusal.status]
    if isinstance(refusal, ArchiveTooLarge):
        return grpc.StatusCode.RESOURCE_EXHAUSTED
    if isinstance(refusal, ArchiveError | ValueError):
        return grpc.StatusCode.INVALID_ARGUMENT
    return grpc.StatusCode.NOT_FOUND  # the store's own errors are all for names that it does not know
