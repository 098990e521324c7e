"""Checking a call's token, and turning a refusal into its gRPC status."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import AbstractContextManager, asynccontextmanager
from urllib.parse import unquote

import grpc

from pitch_arena.command_hints import with_hint
from pitch_arena.errors import ArenaError
from pitch_arena.hosting import refusals
from pitch_arena.hosting.accounts.accounts import Account, account_of
from pitch_arena.hosting.accounts.failed_logins import FailedLogins
from pitch_arena.hosting.host import Host, is_full_disk
from pitch_arena.hosting.results.visibility import token_sees_tournaments
from pitch_arena.launch.packaging.members import ArchiveError, ArchiveTooLarge
from pitch_arena.proxies import TrustedProxies, is_forwarded
from pitch_arena.referee.service import Context
from pitch_arena.rpc.open_calls import OpenCalls
from pitch_arena.store.async_store import AsyncStore
from pitch_arena.store.failures import StoreError
from pitch_arena.text import printable

_LONGEST_REFUSAL = 1500  # a status's text is lost past 16 KB, and a character can take nine bytes
_STATUSES: dict[type[Exception], grpc.StatusCode] = {
    refusals.Unauthenticated: grpc.StatusCode.UNAUTHENTICATED,
    refusals.Forbidden: grpc.StatusCode.PERMISSION_DENIED,
    refusals.NotFound: grpc.StatusCode.NOT_FOUND,
    refusals.Taken: grpc.StatusCode.ALREADY_EXISTS,
    refusals.NotNow: grpc.StatusCode.FAILED_PRECONDITION,
    refusals.OverLimit: grpc.StatusCode.RESOURCE_EXHAUSTED,
    refusals.Refusal: grpc.StatusCode.INVALID_ARGUMENT,
    ArchiveTooLarge: grpc.StatusCode.RESOURCE_EXHAUSTED,
    ArchiveError: grpc.StatusCode.INVALID_ARGUMENT,
    ValueError: grpc.StatusCode.INVALID_ARGUMENT,
}


class Authenticator:
    def __init__(self, store: AsyncStore, proxies: TrustedProxies, host: Host) -> None:
        self._store, self._proxies, self._host = store, proxies, host
        self.is_for_own_machine = False
        """Whether the server is for its own machine alone, which is known once its pages are up."""
        self._calls = OpenCalls()
        self._failures = FailedLogins()

    @asynccontextmanager
    async def visitor(self, context: Context) -> AsyncIterator[None]:
        """Turns a refusal into the call's status."""
        try:
            yield
        except (StoreError, OSError) as error:
            if isinstance(error, OSError) and not is_full_disk(error):
                raise
            await context.abort(grpc.StatusCode.UNAVAILABLE, self._host.report_failure(error))
        except ArenaError as refusal:
            await context.abort(status_of(refusal), status_text(refusal))

    @asynccontextmanager
    async def entrant(self, context: Context) -> AsyncIterator[Account]:
        async with self.visitor(context):
            with self.counting_failures(context):
                account = await self._store.read(account_of, token_of(context))
            # A proxy opens a connection for each call, so there the visitor's address stands for theirs.
            host = self._host_of(context)
            leave = self._calls.enter(account.id, context.peer() if host == _peer_of(context) else host)
            try:
                yield account
            finally:
                leave()

    async def sees_tournaments(self, context: Context) -> bool:
        """A bad token is no error here, as the calls that ask need none."""
        headers = [name for name, _ in context.invocation_metadata() or ()]
        if self.is_for_own_machine and not is_forwarded(headers):
            return True
        return bool(token := token_of(context)) and await self._store.read(token_sees_tournaments, token)

    def counting_failures(self, context: Context) -> AbstractContextManager[None]:
        return self._failures.counting(self._host_of(context))

    def _host_of(self, context: Context) -> str:
        return self._proxies.visitor(_peer_of(context), _headers(context, "x-forwarded-for"))


def token_of(context: Context) -> str:
    given = _headers(context, "authorization")
    return given[0].strip().partition(" ")[2] if given else ""


def status_text(refusal: ArenaError) -> str:
    return printable(with_hint(refusal))[:_LONGEST_REFUSAL]


def _headers(context: Context, wanted: str) -> list[str]:
    return [str(value) for name, value in context.invocation_metadata() or () if name == wanted]


def _peer_of(context: Context) -> str:
    address = unquote(context.peer()).partition(":")[2]  # a peer is as in "ipv6:[::1]:50312"
    return address.rpartition(":")[0].strip("[]").partition("%")[0]


def status_of(refusal: ArenaError) -> grpc.StatusCode:
    unknown_name = grpc.StatusCode.NOT_FOUND  # as are all of the store's own errors
    return next((status for kind, status in _STATUSES.items() if isinstance(refusal, kind)), unknown_name)
