"""The arena's side: starting a nursery, and ordering bots from it."""

from __future__ import annotations

import json
import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from pitch_arena.launch.environment import bot_settings, inherited, new_ticket
from pitch_arena.launch.system import FORKS_SAFELY, apart, wait_its_turn

_started_ahead: list[Nursery] = []


class Nursery:
    def __init__(self) -> None:
        self._orders, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-u", "-m", __package__],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=inherited() | bot_settings("", new_ticket(), ""),  # each bot overwrites the ticket
                **apart(),
            )
        self._orders.setblocking(False)
        wait_its_turn(self._process.pid)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def order(self, arguments: list[str], settings: dict[str, str]) -> tuple[int, int] | None:
        """Have the SDK's client run. Gives the pipes for its output and its report, or None if it cannot."""
        if sys.platform != "linux":
            return None
        with ExitStack() as ours, ExitStack() as theirs:
            (output, their_output), (report, their_report) = _pipe(ours, theirs), _pipe(ours, theirs)
            order = json.dumps([arguments, settings]).encode()
            try:
                socket.send_fds(self._orders, [order], [their_output, their_report])
            except OSError:
                return None
            ours.pop_all()
        return output, report

    def close(self) -> None:
        self._orders.close()
        self._process.kill()
        self._process.wait()


def new_nursery() -> Nursery:
    return _started_ahead.pop() if _started_ahead else Nursery()


@contextmanager
def head_start() -> Iterator[None]:
    """Let the block's first nursery load its modules on another core, while this process loads its own."""
    if FORKS_SAFELY:
        _started_ahead.append(Nursery())
    try:
        yield
    finally:
        while _started_ahead:
            _started_ahead.pop().close()


def _pipe(readers: ExitStack, writers: ExitStack) -> tuple[int, int]:
    reader, writer = os.pipe()
    readers.callback(os.close, reader)
    writers.callback(os.close, writer)
    return reader, writer
