"""A forked bot, followed as asyncio follows a subprocess."""

from __future__ import annotations

import asyncio
import os

_UNKNOWN_STATUS = 255


class Child(asyncio.SubprocessTransport):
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
