"""The arena's end of the fork server: ordering a bot's process, and following it as asyncio would."""

from __future__ import annotations

import asyncio
import errno
import os
import pickle
import socket
import subprocess
import sys
from pathlib import Path

from pitch_arena.launch import system
from pitch_arena.launch.process.environment import bot_settings, inherited_environment, new_ticket

RUN_MODULE = [sys.executable, "-P", "-u", "-m"]
_READ_SIZE = 1 << 18
_KILLED = -9  # by SIGKILL, a name that Windows lacks


class ForkServer:
    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._last_words = b""
        self._orders, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            # A pipe, since Python suits its streams to what it finds at its start, and a bot's output is one.
            self._process = subprocess.Popen(
                [*RUN_MODULE, f"{__package__}.fork_server", str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env=inherited_environment() | bot_settings("", new_ticket(), ""),
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        system.use_batch_scheduling(self._process.pid)  # which each bot inherits
        assert self._process.stdout
        self._output = self._process.stdout
        self._loop.add_reader(self._output, self._read_output)

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    async def start(
        self, bot: asyncio.SubprocessProtocol, words: list[str], settings: dict[str, str], folder: Path | None
    ) -> None:
        """As if by the command `RUN_MODULE` and `words`."""
        order = pickle.dumps((words, settings, folder and str(folder)))
        (output, their_output), (report, their_report) = os.pipe(), os.pipe()
        forked = _Forked(bot, output, report)
        try:
            if sys.platform == "linux":  # as it is, wherever a fork server runs
                socket.send_fds(self._orders, [order], [their_output, their_report])
        finally:
            os.close(their_output)
            os.close(their_report)
        if not await asyncio.shield(forked.has_started):
            if number := forked.reported.get(b"errno"):
                raise OSError(number, os.strerror(number))
            cause = self._last_words.decode(errors="replace").strip().rpartition("\n")[2]
            raise OSError(errno.ECHILD, f"the process that starts bots has ended. {cause}".strip())

    def close(self) -> None:
        self._loop.remove_reader(self._output)
        self._process.kill()
        self._process.wait()
        self._orders.close()
        self._output.close()

    def _read_output(self) -> None:
        if printed := os.read(self._output.fileno(), _READ_SIZE):
            self._last_words = (self._last_words + printed)[-1000:]
        else:
            self._loop.remove_reader(self._output)


class _Forked(asyncio.SubprocessTransport):
    def __init__(self, bot: asyncio.SubprocessProtocol, output: int, report: int) -> None:
        super().__init__()
        self._loop = asyncio.get_running_loop()
        self.has_started: asyncio.Future[bool] = self._loop.create_future()
        self._bot, self._output, self._report = bot, output, report
        self._open = {output, report}
        self.reported: dict[bytes, int] = {}
        self._loop.add_reader(report, self._read_report)

    def get_pid(self) -> int:
        return self.reported[b"pid"]

    def get_returncode(self) -> int:
        return self.reported.get(b"status", _KILLED)  # if the server is lost, its bots are killed

    def close(self) -> None:
        for pipe in list(self._open):
            self._close(pipe)

    def _read_report(self) -> None:
        words = os.read(self._report, 100).split()
        self.reported |= {name: int(number) for name, number in (word.split(b"=") for word in words)}
        if not self.has_started.done():
            self.has_started.set_result(b"pid" in self.reported)
            if not self.has_started.result():
                self.close()
                return
            self._bot.connection_made(self)
            self._loop.add_reader(self._output, self._read_output)
        elif not words:
            self._bot.process_exited()
            self._at_end_of(self._report)

    def _read_output(self) -> None:
        if printed := os.read(self._output, _READ_SIZE):
            self._bot.pipe_data_received(1, printed)
        else:
            self._at_end_of(self._output)

    def _at_end_of(self, pipe: int) -> None:
        self._close(pipe)
        if not self._open:
            self._bot.connection_lost(None)

    def _close(self, pipe: int) -> None:
        self._open.remove(pipe)
        self._loop.remove_reader(pipe)
        os.close(pipe)
