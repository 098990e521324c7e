"""How much of the server one caller may take."""

from __future__ import annotations

import ipaddress
import time
from collections import Counter, deque
from collections.abc import Callable
from urllib.parse import unquote

from pitch_arena.competition.refusals import OverLimit

STREAMS_PER_ACCOUNT = 16
CONNECTIONS_PER_ACCOUNT = 8
FAILED_LOGINS = 10
FAILED_LOGINS_SECONDS = 60
_ADDRESSES_REMEMBERED = 10_000


class OpenCalls:
    """The calls that each account has open, by connection."""

    def __init__(self) -> None:
        self._open: dict[int, Counter[str]] = {}

    def enter(self, account: int, connection: str) -> Callable[[], None]:
        """Count a call in, and return what counts it out."""
        calls = self._open.setdefault(account, Counter())
        if calls.total() >= STREAMS_PER_ACCOUNT:
            raise OverLimit(f"an account may have {STREAMS_PER_ACCOUNT} calls open at once: end one first")
        if connection not in calls and len(calls) >= CONNECTIONS_PER_ACCOUNT:
            raise OverLimit(
                f"an account may use {CONNECTIONS_PER_ACCOUNT} connections at once: end one first"
            )
        calls[connection] += 1

        def leave() -> None:
            calls[connection] -= 1
            if not calls[connection]:
                del calls[connection]

        return leave


class FailedLogins:
    """The recent failures from each address."""

    def __init__(self, now: Callable[[], float] = time.monotonic) -> None:
        self._now = now
        self._failures: dict[str, deque[float]] = {}

    def check(self, peer: str) -> None:
        recent = self._failures.get(_address_of(peer), deque())
        if len(recent) == FAILED_LOGINS and (wait := recent[0] + FAILED_LOGINS_SECONDS - self._now()) > 0:
            raise OverLimit(
                f"{FAILED_LOGINS} logins from your address failed within a minute: "
                f"check your token or code, and try again in {wait + 0.5:.0f} s"
            )

    def add(self, peer: str) -> None:
        address = _address_of(peer)
        recent = self._failures.pop(address, deque(maxlen=FAILED_LOGINS))
        recent.append(self._now())
        self._failures[address] = recent
        if len(self._failures) > _ADDRESSES_REMEMBERED:
            del self._failures[next(iter(self._failures))]


def _address_of(peer: str) -> str:
    """One IPv6 machine has a whole /64 to choose from, so that counts as one address.

    >>> _address_of("ipv4:127.0.0.1:50312"), _address_of("ipv6:%5B2001:db8::7%5D:50312")
    ('127.0.0.1', '2001:db8::/64')
    """
    kind, _, rest = unquote(peer).partition(":")
    host = rest.rpartition(":")[0].strip("[]").partition("%")[0]
    return str(ipaddress.ip_network(f"{host}/64", strict=False)) if kind == "ipv6" else host
