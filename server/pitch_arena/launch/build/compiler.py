"""One run of a language's build command, held to its limits."""

from __future__ import annotations

import re
import secrets
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Final, NamedTuple

from pitch_arena.launch import system
from pitch_arena.launch.build.sources import authors_main
from pitch_arena.launch.build.toolchain import BuildFailed, Toolchain
from pitch_arena.launch.limits import MEGABYTE, Limits
from pitch_arena.launch.packaging import archive, members
from pitch_arena.launch.process.bot_process import WatchedSandbox
from pitch_arena.launch.process.environment import inherited_environment
from pitch_arena.launch.process.reaper import Reaper

BUILD_LIMITS: Final = Limits(memory_mb=1024, processes=128, file_mb=64, scratch_mb=128)
MOST_MESSAGES: Final = MEGABYTE
_ELAPSED_FOR_CPU = 3  # a busy host must not fail an honest build, and one that only waits must still end
_MESSAGES_SHOWN = 6000
_SMALLER = "That is the limit. Fill large arrays when the bot starts, or read them from a data file."
_POLL_SECONDS = 0.05
_OUT_IN_SANDBOX = Path("/tmp/out")
# A build can write only to scratch space that ends with it, so its files leave as a zip on standard output.
_BUILD_AND_SEND = """
import pathlib, subprocess, sys, zipfile
out = pathlib.Path(sys.argv[1])
out.mkdir()
if status := subprocess.call(sys.argv[2:], stdout=sys.stderr):
    sys.exit(status)
with zipfile.ZipFile(sys.stdout.buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as files:
    files.writestr(".built", "")  # or a lone folder would be taken for one that wraps the files
    for path in out.rglob("*"):
        files.write(path, path.relative_to(out))
"""


class Compiler(NamedTuple):
    """Its methods block. They raise `CancelledError` soon after `stopping` is set."""

    toolchain: Toolchain
    sandbox: Limits | None
    """The limits of the bot, if it plays in a sandbox. Then it is built in one too."""
    stopping: threading.Event
    reaper: Reaper

    def build(self, source: Path, out: Path, deeper: Sequence[str] = ()) -> None:
        """Make the folder `out`, from the files at the top of `source` and the `deeper` ones."""
        names = [*sorted(path.name for path in source.iterdir() if path.is_file()), *deeper]
        place = _OUT_IN_SANDBOX if self.sandbox else out
        main = authors_main(source, self.toolchain.language)
        words = self.toolchain.build_command(names, place, BUILD_LIMITS.memory_mb, main)
        if not self.sandbox:
            out.mkdir()
            self.run(words, source)
            return
        seconds = self.toolchain.language.build_seconds
        limits = replace(
            BUILD_LIMITS,
            hidden=self.sandbox.hidden,
            no_house_code=self.sandbox.no_house_code,
            cpu_seconds=seconds,
        )
        sending = [sys.executable, "-I", "-S", "-c", _BUILD_AND_SEND, str(place), *words]
        try:
            archive.unpack(self.run(sending, source, limits), out, any_language=True)
        except members.ArchiveError as error:
            raise BuildFailed("did not build", f"What the build made cannot be kept: {error}") from None

    def run(
        self, words: list[str], folder: Path, limits: Limits | None = None, built: Path | None = None
    ) -> bytes:
        """What a command prints, if it succeeds. With `limits`, it runs in a sandbox."""
        if not limits:
            with self._started(
                words, cwd=folder, env=inherited_environment(), stderr=subprocess.STDOUT
            ) as process:
                return self._outcome(process, None)
        from pitch_arena.launch.sandbox.sandbox import Sandbox  # type: ignore[attr-defined, unused-ignore]

        with closing(Sandbox(limits, folder, tools=self.toolchain.files, built=built)) as sandbox:
            command = sandbox.command(words, {})
            with self._started(command, pass_fds=sandbox.fds, stderr=subprocess.PIPE) as process:
                sandbox.watch(process.pid)
                return self._outcome(process, sandbox)

    @contextmanager
    def _started(self, command: list[str], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
        ticket, options = secrets.token_hex(16), options | system.own_process_group()
        with subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, **options
        ) as process:
            self.reaper.watch(ticket, process.pid)
            try:
                system.use_batch_scheduling(process.pid)
                yield process
            finally:
                self.reaper.forget(ticket)

    def _outcome(self, process: subprocess.Popen[bytes], sandbox: WatchedSandbox | None) -> bytes:
        assert process.stdout
        with ThreadPoolExecutor(2) as readers:
            messages = output = readers.submit((process.stderr or process.stdout).read, MOST_MESSAGES + 1)
            if process.stderr:
                output = readers.submit(process.stdout.read, members.MAX_UPLOAD_BYTES + 1)
            try:
                excess = self._wait(process, messages, output)
            finally:
                system.kill_process_group(process.pid)
        if excess := excess or (sandbox.kill_reason if sandbox else None):
            raise BuildFailed(f"did not build, as its compiler {excess}", _shown(messages.result()))
        if process.returncode:
            said = _shown(messages.result()) or f"It {system.describe_exit(process.returncode)}."
            if sandbox and (limit := _size_limit_passed(messages.result())):
                raise BuildFailed(f"did not build, as its compiler {limit}", _SMALLER)
            raise BuildFailed("did not build", said)
        return output.result()

    def _wait(
        self, process: subprocess.Popen[bytes], messages: Future[bytes], output: Future[bytes]
    ) -> str | None:
        """Until it ends, or passes a limit. Then it tells which."""
        seconds = self.toolchain.language.build_seconds * _ELAPSED_FOR_CPU
        deadline = time.monotonic() + seconds
        while process.poll() is None:
            if self.stopping.wait(_POLL_SECONDS):
                raise CancelledError
            if time.monotonic() > deadline:
                return f"took more than {seconds:g} s"
            if messages.done() and len(messages.result()) > MOST_MESSAGES:
                return f"printed more than {MOST_MESSAGES // MEGABYTE} MB"
            if output.done() and len(output.result()) > members.MAX_UPLOAD_BYTES:
                return f"made more than {members.MAX_UPLOAD_BYTES // MEGABYTE} MB"
        return None


def _size_limit_passed(messages: bytes) -> str | None:
    """A compiler passes on the system's own words for it, often as an internal error."""
    if re.search(rb"File size limit exceeded|File too large|SIGXFSZ", messages):
        return f"wrote a file of more than {BUILD_LIMITS.file_mb} MB"
    if b"No space left on device" in messages:
        return f"wrote more than {BUILD_LIMITS.scratch_mb} MB in all (No space left on device)"
    return None


def _shown(messages: bytes) -> str:
    """The start, since later errors often follow from the first."""
    text = messages[:_MESSAGES_SHOWN].decode(errors="replace").strip()
    return text + "\n[...]" * (len(messages) > _MESSAGES_SHOWN)
