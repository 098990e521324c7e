"""One run of one bot's program."""

from __future__ import annotations

import asyncio
import secrets
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from pitch_arena.launch import system
from pitch_arena.launch.process.environment import new_ticket
from pitch_arena.launch.process.log import Log
from pitch_sdk.client.channel import LONGEST_PRINT, MARKER_SIZE

_RECENT_OUTPUT_BYTES = 6000
_GRACE_SECONDS = 0.5


class WatchedSandbox(Protocol):
    kill_reason: str | None
    thinking: bool

    def watch(self, pid: int) -> None: ...

    def memory(self) -> int: ...

    def ask_for_traceback(self) -> None: ...

    def close(self) -> None: ...


class BotProcess(asyncio.SubprocessProtocol):
    def __init__(self, scratch: Path, log: Log, on_end: Callable[[str], None]) -> None:
        """`on_end` is given the ticket, once the process and its children are gone."""
        self.ticket = new_ticket()
        self.marker_path = scratch / f"marker-{secrets.token_hex(6)}"
        self.marker_path.write_bytes(bytes(MARKER_SIZE))
        self.sandbox: WatchedSandbox | None = None
        self.pid = 0
        self._loop = asyncio.get_running_loop()
        self.ended: asyncio.Future[str] = self._loop.create_future()
        self._log, self._on_end = log, on_end
        self._transport: asyncio.SubprocessTransport | None = None
        self._recent = b""
        self._marker = 0
        self._unsent = ""
        self._exited = False
        self._killing: asyncio.Future[None] | None = None

    async def start(
        self,
        command: list[str],
        environment: dict[str, str],
        fds: tuple[int, ...] = (),
        folder: Path | None = None,
    ) -> None:
        transport, _ = await self._loop.subprocess_exec(
            lambda: self,
            *command,
            stdin=subprocess.DEVNULL,
            stderr=subprocess.STDOUT,
            env=environment,
            cwd=folder,
            pass_fds=fds,
            **system.own_process_group(),
        )
        system.use_batch_scheduling(transport.get_pid())

    def marker(self) -> int:
        """The turn that the bot was working on when it ended."""
        return self._marker

    def unsent_output(self) -> str:
        """What it had printed in that turn, which it was holding to send with its answer."""
        return self._unsent

    def recent_output(self) -> str:
        return (self._unsent + self._recent.decode(errors="replace")).strip()

    def set_thinking(self, thinking: bool) -> None:
        if self.sandbox:
            self.sandbox.thinking = thinking

    def interrupt(self) -> None:
        """End it, after a moment in which it can print a traceback."""
        if not self._exited:
            if self.sandbox:
                self.sandbox.ask_for_traceback()
            else:
                system.ask_for_traceback(self.pid)
            self._loop.call_later(_GRACE_SECONDS, self.kill)

    def kill(self) -> None:
        if not self._exited:
            system.kill_process_group(self.pid)

    # What asyncio calls.

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.SubprocessTransport)
        self._transport, self.pid = transport, transport.get_pid()
        if self.sandbox:
            self.sandbox.watch(self.pid)

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self._log.write(data)
        self._recent = (self._recent + data[-_RECENT_OUTPUT_BYTES:])[-_RECENT_OUTPUT_BYTES:]

    def process_exited(self) -> None:
        self.kill()
        self._exited = True
        if self.sandbox:
            self.sandbox.close()
        else:
            self._killing = self._loop.run_in_executor(None, system.kill_escaped_children, [self.ticket])
        self._loop.call_later(_GRACE_SECONDS, self._finish)  # in case something still holds its output open

    def connection_lost(self, exc: Exception | None) -> None:
        self._finish()

    def _finish(self) -> None:
        if self.ended.done() or not self._transport:
            return
        if self._killing and not self._killing.done():
            self._killing.add_done_callback(lambda _: self._finish())
            return
        status = self._transport.get_returncode() or 0
        self._transport.close()
        self._take_marker()
        self._on_end(self.ticket)
        self.ended.set_result((self.sandbox and self.sandbox.kill_reason) or system.describe_exit(status))

    def _take_marker(self) -> None:
        """Read and never mapped: the bot may have cut the file short."""
        try:
            with self.marker_path.open("rb") as file:
                marker, printed_in = file.read(MARKER_SIZE), file.read(MARKER_SIZE)
                printed = file.read(4 * LONGEST_PRINT).partition(b"\0")[0]
            self.marker_path.unlink()
        except OSError:
            return
        self._marker = int.from_bytes(marker, "little")
        if printed_in == marker:
            self._unsent = printed.decode(errors="replace")
