"""Getting bots ready to run, in other threads: unpacking them, and building them."""

from __future__ import annotations

import shutil
import tempfile
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from pitch_arena.errors import ArenaError
from pitch_arena.launch.build import sources
from pitch_arena.launch.build.toolchain import BuildFailed, Toolchain, find_toolchain
from pitch_arena.launch.packaging import single_file
from pitch_arena.launch.process.reaper import Reaper
from pitch_arena.launch.spec import BotSpec

if TYPE_CHECKING:
    from pitch_arena.launch.build.compiler import Compiler

_THREADS = 32  # most only wait for a compiler, and a bot that needs none must not queue behind those
_BUILDS_AT_ONCE = 7  # one more than a server's checks and tries, so bad builds cannot hold up the others


class Program(NamedTuple):
    toolchain: Toolchain
    code: Path
    """The bot's file or folder."""
    built: Path | None = None
    package: str = ""

    @property
    def main(self) -> Path:
        return self.code / self.toolchain.language.main if self.code.is_dir() else self.code


class _Making(NamedTuple):
    folder: Path
    program: Future[Program]
    stopping: threading.Event


class Programs:
    """A spec's program is made once, in a folder of its own under `scratch`, and stays until discarded."""

    def __init__(self, scratch: Path, reaper: Reaper) -> None:
        self._scratch, self._reaper = scratch, reaper
        self._threads = ThreadPoolExecutor(_THREADS)
        self._build_slots = threading.Semaphore(_BUILDS_AT_ONCE)
        self._made: dict[BotSpec, _Making] = {}

    def of(self, spec: BotSpec) -> Future[Program]:
        """It may fail with `BuildFailed`, which is the bot's fault."""
        if spec not in self._made:
            folder, stopping = Path(tempfile.mkdtemp(dir=self._scratch)), threading.Event()
            program = self._threads.submit(self._make, spec, folder, stopping)
            self._made[spec] = _Making(folder, program, stopping)
        return self._made[spec].program

    def discard(self, spec: BotSpec) -> None:
        """A build that is under way ends, and so frees its slot."""
        if making := self._made.pop(spec, None):
            making.stopping.set()
            self._threads.submit(_delete, making.folder, making.program)

    def close(self) -> None:
        for making in self._made.values():
            making.stopping.set()
        self._threads.shutdown(cancel_futures=True)

    def _make(self, spec: BotSpec, folder: Path, stopping: threading.Event) -> Program:
        toolchain, code = find_toolchain(spec.language), runnable_code(spec, folder / "bot")
        built = self._build(spec, toolchain, code, folder, stopping) if spec.language.build else None
        if not any(folder.iterdir()):  # it runs where it is, as a house bot does
            folder.rmdir()
        return Program(toolchain, code, built, sources.package_of(code, spec.language))

    def _build(
        self, spec: BotSpec, toolchain: Toolchain, code: Path, folder: Path, stopping: threading.Event
    ) -> Path:
        # These are slow to load, and most runs build nothing.
        from pitch_arena.launch.build.cache import copy_of_build, users_cache_folder
        from pitch_arena.launch.build.compiler import Compiler

        compiler = Compiler(toolchain, spec.sandbox, stopping, self._reaper)
        out = folder / "built"

        def build() -> None:
            with self._build_slots:
                try:
                    compiler.build(code, out)
                except BuildFailed as failure:
                    _build_with_subfolders(compiler, code, out, failure)

        # Entrants' code is kept only for as long as the server or the worker runs.
        lasting = None if spec.sandbox or spec.kind == "zip" else users_cache_folder()
        try:
            copy_of_build(lasting or self._scratch / "builds", compiler, code, out, build)
        except BuildFailed as failure:
            shutil.rmtree(folder, ignore_errors=True)
            raise _in_the_authors_terms(failure, spec) from None
        if spec.language.resources:
            sources.link_resources(code, out, spec.language)
        return out


def _build_with_subfolders(compiler: Compiler, code: Path, out: Path, failure: BuildFailed) -> None:
    """They may hold code that is no part of the bot. Last come what may be older copies of its files."""
    every = sources.sources_in_subfolders(code, compiler.toolchain.language)
    likely = [name for name in every if not (code / Path(name).name).exists()]
    for deeper in filter(None, [likely] if likely == every else [likely, every]):
        if failure.action != "did not build":  # it passed a limit
            break
        shutil.rmtree(out, ignore_errors=True)
        try:
            return compiler.build(code, out, deeper)
        except BuildFailed as again:
            if deeper is likely:  # a clash with an older copy would hide the real error
                failure = again
    raise failure


def runnable_code(spec: BotSpec, folder: Path) -> Path:
    """The bot where it is, if it can run there. Otherwise a copy in `folder`."""
    path, language = Path(spec.target), spec.language
    if spec.kind == "house":
        return path
    is_whole = spec.has_main_at_top or (
        spec.kind == "file" and single_file.has_helpers_beside_it(path, language)
    )
    if is_whole and not language.build and not sources.changes_needed(path, language):
        return path
    from pitch_arena.launch.packaging import archive, members

    try:
        if spec.has_main_at_top or (spec.kind == "file" and language.is_python and not spec.sandbox):
            packed = archive.pack_whole(path, language)  # it has all that it would have where it is
        else:
            packed = (archive.playable if spec.kind == "zip" else archive.pack)(path, [language])
        archive.unpack(packed, folder, any_language=True, to_play=True)
    except members.ArchiveError as error:
        raise ArenaError(f"{path}: {error}") from None
    sources.adapt(folder, language)
    return folder


def _in_the_authors_terms(failure: BuildFailed, spec: BotSpec) -> BuildFailed:
    """A single file was built under the name of the main file."""
    if spec.kind != "file":
        return failure
    messages = failure.messages.replace(f"{spec.language.main}:", f"{Path(spec.target).name}:")
    return BuildFailed(failure.action, messages)


def _delete(folder: Path, making: Future[Program]) -> None:
    making.add_done_callback(lambda _: shutil.rmtree(folder, ignore_errors=True))
