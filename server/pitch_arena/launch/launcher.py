"""From a bot's spec to its process."""

from __future__ import annotations

import asyncio
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from pitch_arena.errors import ArenaError
from pitch_arena.launch.build.programs import Program, Programs
from pitch_arena.launch.build.toolchain import BuildFailed
from pitch_arena.launch.limits import BUILT_FOLDER, USUAL_MEMORY_MB
from pitch_arena.launch.process.bot_process import BotProcess
from pitch_arena.launch.process.environment import bot_settings, inherited_environment
from pitch_arena.launch.process.forking import RUN_MODULE, ForkServer
from pitch_arena.launch.process.log import Log
from pitch_arena.launch.process.reaper import Reaper
from pitch_arena.launch.spec import BotSpec
from pitch_arena.launch.system import FORKS_SAFELY, kept_from_cleaner, private_folder, split_command

_BRIDGE = [*RUN_MODULE, "pitch_sdk.bridge"]
_FAIL_WITH = [sys.executable, "-I", "-c", "import sys; sys.exit(sys.argv[1])"]


class Launcher:
    """Owns a private folder for sockets, markers, unpacked code and builds, and leaves nothing behind."""

    def __init__(self) -> None:
        self.scratch = private_folder()
        self._lock = ExitStack()
        self._lock.enter_context(kept_from_cleaner(self.scratch))
        self._reaper = Reaper(self.scratch)
        self._programs = Programs(self.scratch, self._reaper)
        self._fork_server: ForkServer | None = None

    def fork_server_for(self, spec: BotSpec) -> ForkServer | None:
        """None for a bot that starts afresh. The first call starts the server, so it pays to call early."""
        if not FORKS_SAFELY or spec.sandbox or not (spec.is_python or spec.speaks_lines):
            return None
        if self._fork_server and not self._fork_server.is_running:
            self._fork_server.close()
            self._fork_server = None
        with _as_the_arenas_failure(spec):
            self._fork_server = self._fork_server or ForkServer()
        return self._fork_server

    def code_of(self, spec: BotSpec) -> Path:
        """The bot's file or folder. It waits while a copy is made, if one is needed."""
        is_files = spec.kind in ("zip", "file", "folder") and not spec.bot_class
        return self._programs.of(spec).result().code if is_files else Path(spec.target)

    async def prepare(self, spec: BotSpec) -> Program | None:
        """Unpack and build it, unless that is done. A command needs neither. It may raise `BuildFailed`."""
        if spec.kind in ("command", "stdio"):
            return None
        try:
            return await asyncio.shield(asyncio.wrap_future(self._programs.of(spec)))
        except OSError as error:
            raise ArenaError(f"cannot prepare the files of {spec.name}: {error}") from None

    def bare_command(self, spec: BotSpec) -> tuple[list[str], Path | None]:
        """What runs a program with no bridge, and in which folder. It waits for a build, which may fail."""
        if spec.kind == "stdio":
            return _given_command(spec), None
        program = self._programs.of(spec).result()
        built = program.built or Path()
        words = program.toolchain.run_command(str(program.main), built, USUAL_MEMORY_MB, program.package)
        return words, _working_folder(spec, program)

    def discard(self, spec: BotSpec) -> None:
        self._programs.discard(spec)

    async def launch(self, spec: BotSpec, address: str, log: Log) -> BotProcess:
        """A failure here is the arena's own, and never the bot's."""
        with _as_the_arenas_failure(spec):
            process = BotProcess(self.scratch, log, self._reaper.forget)
            self._reaper.watch(process.ticket)
            await self._start(process, spec, address)
        self._reaper.watch(process.ticket, process.pid)
        return process

    def close(self) -> None:
        self._programs.close()
        if self._fork_server:
            self._fork_server.close()
        self._lock.close()
        shutil.rmtree(self.scratch, ignore_errors=True)
        self._reaper.close()

    async def _start(self, process: BotProcess, spec: BotSpec, address: str) -> None:
        settings = bot_settings(address, process.ticket, str(process.marker_path))
        environment = inherited_environment() | settings
        try:
            program = await self.prepare(spec)
        except BuildFailed as failure:  # it forfeits as any bot does that ends at its start
            await process.start([*_FAIL_WITH, str(failure).replace("\0", "")], environment)
            return
        if program is None:
            command, folder = _bridged(spec, _given_command(spec)), None
        elif spec.sandbox:
            await _start_in_sandbox(process, spec, program, address)
            return
        else:
            main = spec.target if spec.kind == "house" else str(program.main)
            command = _command(spec, program, main, program.built or Path(), USUAL_MEMORY_MB)
            folder = _working_folder(spec, program)
        if server := self.fork_server_for(spec):
            await server.start(process, command[len(RUN_MODULE) :], settings, folder)
        else:
            await process.start(command, environment, folder=folder)


@contextmanager
def _as_the_arenas_failure(spec: BotSpec) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ArenaError(f"cannot start a process for {spec.name}: {error}") from None


async def _start_in_sandbox(process: BotProcess, spec: BotSpec, program: Program, address: str) -> None:
    assert spec.sandbox  # only Linux has one, and elsewhere its own test has failed before this
    from pitch_arena.launch.sandbox.sandbox import Sandbox  # type: ignore[attr-defined, unused-ignore]

    sandbox = process.sandbox = Sandbox(
        spec.sandbox,
        program.code,
        Path(address.removeprefix("unix:")),
        process.marker_path,
        tools=program.toolchain.files,
        built=program.built,
        warm_up=spec.language.warm_up,
    )
    main = str(sandbox.code / program.main.relative_to(program.code))
    settings = bot_settings(f"unix:{sandbox.socket}", process.ticket, str(sandbox.marker))
    command = _command(spec, program, main, BUILT_FOLDER, spec.sandbox.memory_mb)
    await process.start(sandbox.command(command, settings), {}, sandbox.fds)


def _command(spec: BotSpec, program: Program, main: str, built: Path, memory_mb: int) -> list[str]:
    words = program.toolchain.run_command(main, built, memory_mb, program.package)
    if spec.language.is_python:
        return [*words, spec.class_name, *spec.settings]
    return _bridged(spec, words)


def _given_command(spec: BotSpec) -> list[str]:
    program, *arguments = split_command(spec.target)
    return [shutil.which(program) or program, *arguments]  # only so does Windows find npm.cmd from npm


def _bridged(spec: BotSpec, words: list[str]) -> list[str]:
    return [*_BRIDGE, *[f"--set={each}" for each in spec.settings], *words] if spec.speaks_lines else words


def _working_folder(spec: BotSpec, program: Program) -> Path | None:
    """The bot's own, where its data is. The Python client goes there by itself."""
    if spec.is_python:
        return None
    if spec.kind == "file":
        return Path(spec.target).parent
    return Path(spec.target) if spec.has_main_at_top else program.code
