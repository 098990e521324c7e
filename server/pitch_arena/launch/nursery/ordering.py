"""The arena's side: ordering a bot, and following it as asyncio follows a subprocess."""

from __future__ import annotations

import asyncio
import json
import os
import socket
import subprocess
import sys
from contextlib import ExitStack

from pitch_arena.launch.system import apart, wait_its_turn

_UNKNOWN_STATUS = 255


class Nursery:
    def __init__(self, environment: dict[str, str]) -> None:
        """The environment must hold a `PITCH_TICKET` as long as a real one."""
        self._orders, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-u", "-m", __package__],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=environment,
                **apart(),
            )
        self._orders.setblocking(False)
        wait_its_turn(self._process.pid)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    async def start(
        self, protocol: asyncio.SubprocessProtocol, arguments: list[str], settings: dict[str, str]
    ) -> bool:
        """Run the SDK's client with these arguments. False if it could not, and nothing was started."""
        assert sys.platform == "linux"
        with ExitStack() as ours, ExitStack() as theirs:
            (output, their_output), (report, their_report) = _pipe(ours, theirs), _pipe(ours, theirs)
            order = json.dumps([arguments, settings]).encode()
            try:
                socket.send_fds(self._orders, [order], [their_output, their_report])
            except OSError:
                return False
            ours.pop_all()
        return await _Child(protocol, output, report).has_started

    def close(self) -> None:
        self._orders.close()
        self._process.kill()
        self._process.wait()


def _pipe(readers: ExitStack, writers: ExitStack) -> tuple[int, int]:
    reader, writer = os.pipe()
    readers.callback(os.close, reader)
    writers.callback(os.close, writer)
    return reader, writer


class _Child(asyncio.SubprocessTransport):
    def __init__(self, protocol: asyncio.SubprocessProtocol, output: int, report: int) -> None:
        super().__init__()
        self._loop = asyncio.get_running_loop()
        self.has_started: asyncio.Future[bool] = self._loop.create_future()
        self._protocol, self._output, self._report = protocol, output, report
        self._open = {output, report}
        self._numbers: list[int] = []
        """Its process id, and then its exit status."""
        self._loop.add_reader(report, self._read_report)

    def get_pid(self) -> int:
        return self._numbers[0]

    def get_returncode(self) -> int | None:
        return next(iter(self._numbers[1:]), None)

    def close(self) -> None:
        for pipe in list(self._open):
            self._close(pipe)

    def _read_report(self) -> None:
        numbers = list(map(int, os.read(self._report, 64).split()))
        if not self._numbers and (not numbers or numbers[0] <= 1):  # it ended before it could give its id
            self._give_up()
        elif numbers:
            for number in numbers:
                self._hear(number)
        else:
            self._at_end_of(self._report)

    def _hear(self, number: int) -> None:
        self._numbers.append(number)
        if len(self._numbers) > 1:
            self._protocol.process_exited()
            return
        self._protocol.connection_made(self)
        self._loop.add_reader(self._output, self._read_output)
        if not self.has_started.done():
            self.has_started.set_result(True)

    def _read_output(self) -> None:
        if data := os.read(self._output, 1 << 18):
            self._protocol.pipe_data_received(1, data)
        else:
            self._at_end_of(self._output)

    def _at_end_of(self, pipe: int) -> None:
        self._close(pipe)
        if not self._open:
            if self.get_returncode() is None:  # the nursery was killed, so only its silence tells
                self._hear(_UNKNOWN_STATUS)
            self._protocol.connection_lost(None)

    def _give_up(self) -> None:
        self.close()
        if not self.has_started.done():
            self.has_started.set_result(False)

    def _close(self, pipe: int) -> None:
        self._open.remove(pipe)
        self._loop.remove_reader(pipe)
        os.close(pipe)
