"""From a stored submission to a bot that can be launched."""

from __future__ import annotations

import os
import shutil
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from sqlalchemy import Connection

from pitch_arena.errors import ArenaError
from pitch_arena.hosting.competitions.terms import Terms
from pitch_arena.hosting.entries.damaged_uploads import stored_code
from pitch_arena.hosting.entries.logs import log_name
from pitch_arena.hosting.entries.queries import Submission, archive_hashes
from pitch_arena.hosting.host import Host
from pitch_arena.launch.build.probe import language_problem
from pitch_arena.launch.languages import Language
from pitch_arena.launch.limits import Limits
from pitch_arena.launch.packaging.archive import language_of
from pitch_arena.launch.packaging.members import ArchiveError
from pitch_arena.launch.spec import BotSpec
from pitch_arena.store.competitions import Competition

_SECONDS_KEPT = 3600  # longer than a check or a challenge can take


class LanguageUnavailable(ArenaError):
    """This server cannot run the language of a stored upload. It may have lost a toolchain since."""


class ArchiveCache:
    """Keeps the zips that are in use as files, named by their hash. Call it off the event loop."""

    def __init__(self, host: Host, folder: Path) -> None:
        self._store, self._data, self._folder, self._sandboxed = host.store, host.data, folder, host.sandboxed
        self._tidying = threading.Lock()
        self._languages: dict[Path, Language] = {}

    def spec_of(self, competition: Competition, submission: Submission) -> BotSpec:
        """It raises `DamagedUpload` if the store has lost the code, and `LanguageUnavailable`."""
        log = log_name(competition, submission.label)
        if submission.hash is None:
            return BotSpec(submission.label, "remote", str(submission.id), log_name=log)
        path = self._zip(submission.hash, lambda db: stored_code(db, submission))
        language = self._working_language(submission.label, path)
        limits = self._limits(competition, Terms.of(competition).no_house_code)
        return BotSpec(submission.label, "zip", str(path), sandbox=limits, log_name=log, language=language)

    def spec_of_staff_code(
        self,
        competition: Competition,
        label: str,
        title: str,
        digest: str,
        read: Callable[[Connection], bytes],
    ) -> BotSpec:
        """Unlike an upload, it may always be built on a house bot. `title` is what an error calls it."""
        path = self._zip(digest, read)
        language = self._working_language(title, path)
        limits = self._limits(competition, no_house_code=False)
        return BotSpec(label, "zip", str(path), sandbox=limits, log_name="reference", language=language)

    def spec_of_draft(self, competition: Competition, label: str, path: Path, archive: bytes) -> BotSpec:
        """It has an upload's limits. Its zip goes to `path`, whose folder is its own and names its log."""
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(archive)
        language = self._working_language(label, path)
        limits = self._limits(competition, Terms.of(competition).no_house_code)
        return BotSpec(label, "zip", str(path), sandbox=limits, log_name=path.parent.name, language=language)

    def remove_draft(self, path: Path) -> None:
        self._languages.pop(path, None)
        shutil.rmtree(path.parent, ignore_errors=True)

    def tidy(self) -> None:
        """Remove the zips that nothing has asked for lately, or weeks of old versions would fill the disk.

        Code that has been erased goes at once.
        """
        paths = list(self._folder.glob("*.zip"))
        with self._store.reading() as db:
            stored = archive_hashes(db)
        for path in paths:
            with self._tidying, suppress(FileNotFoundError):  # another thread may be tidying too
                if path.stem not in stored or path.stat().st_mtime < time.time() - _SECONDS_KEPT:
                    path.unlink()

    def _limits(self, competition: Competition, no_house_code: bool) -> Limits | None:
        limits = Limits(Terms.of(competition).memory_mb, hidden=(self._data,), no_house_code=no_house_code)
        return limits if self._sandboxed else None

    def _working_language(self, bot: str, path: Path) -> Language:
        try:
            if path not in self._languages:
                self._languages[path] = language_of(path)
            problem = language_problem(self._languages[path], self._sandboxed)
        except ArchiveError as unknown:
            problem = str(unknown)
        if problem:
            raise LanguageUnavailable(f"this server cannot run {bot}: {problem}")
        return self._languages[path]

    def _zip(self, digest: str, read: Callable[[Connection], bytes]) -> Path:
        path = self._folder / f"{digest}.zip"
        with self._tidying:
            if path.exists():
                os.utime(path)
                return path
        with self._store.reading() as db:
            archive = read(db)
        with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as file:
            file.write(archive)
        return Path(file.name).replace(path)
