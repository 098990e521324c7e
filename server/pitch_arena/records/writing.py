"""Writing a file of records, whole or not at all."""

import errno
import gzip
import logging
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import BinaryIO, Self

from pitch_arena.records.codec import from_json, to_json
from pitch_arena.records.overwriting import check_replaceable
from pitch_arena.records.reading import numbered_lines
from pitch_arena.records.record import GameRecord, RecordError

_LINES_A_WRITE = 200
_STDOUT, _STDERR = 1, 2

_log = logging.getLogger(__name__)


class RecordFile:
    """Replaces the records at `path` when the `with` block ends. A name that ends in `.gz` is gzipped.

    Ctrl-C keeps the games written so far. An error, or Ctrl-C before any game, leaves the old file as it was.
    A pipe, a device or standard output (`-`) cannot be replaced, so it is written to directly.
    """

    def __init__(self, path: Path | str, kept: Iterable[bytes] = ()) -> None:
        """The `kept` lines come first, and are not counted. They may be read from this very file."""
        self.path, self._kept = Path(path), kept
        self.games = 0
        self._lines: list[bytes] = []
        self._draft: Path | None = None

    def __enter__(self) -> Self:
        with self._explaining():
            check_record_path(self.path)
            self._file = self._open()
        try:
            with self._explaining():
                kept = iter(self._kept)
                while lines := list(islice(kept, _LINES_A_WRITE)):
                    self._lines = lines
                    self._flush()
        except BaseException:
            self._close()
            raise
        return self

    def write(self, record: GameRecord) -> None:
        self.write_line(to_json(record))

    def write_line(self, line: bytes) -> None:
        """Add a record that is JSON already, without its line break."""
        self._lines.append(line)
        self.games += 1
        if len(self._lines) >= _LINES_A_WRITE:
            with self._explaining():
                self._flush()

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        interrupted = error is not None and not isinstance(error, Exception)
        try:
            if error is None or (interrupted and self.games):
                with self._explaining():
                    self._finish()
        finally:
            self._close()

    def _close(self) -> None:
        with suppress(OSError):
            self._file.close()
        if self._draft:
            self._draft.unlink(missing_ok=True)

    def _open(self) -> BinaryIO:
        if stream := _standard_stream(self.path):
            return os.fdopen(os.dup(stream), "wb")
        if self.path.exists() and not self.path.is_file():
            return self.path.open("wb")
        if self.path.exists() and not os.access(self.path, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        self._target = Path(os.path.realpath(self.path))  # a link is to stay a link
        self._draft = self._target.with_name(f".pitch-{secrets.token_hex(6)}.part")
        file = self._draft.open("xb")
        with suppress(OSError):
            shutil.copymode(self._target, self._draft)
        return file

    def _flush(self) -> None:
        chunk = b"\n".join([*self._lines, b""])
        if self.path.suffix.lower() == ".gz":
            # Each chunk is a complete gzip member, so Ctrl-C cannot catch a compressor half way.
            chunk = gzip.compress(chunk, compresslevel=4, mtime=0)
        self._lines = []
        self._file.write(chunk)

    def _finish(self) -> None:
        self._flush()
        self._file.flush()
        if self._draft:
            os.fsync(self._file.fileno())
            self._file.close()
            try:
                self._draft.replace(self._target)
            except PermissionError:  # Windows does not replace a file that another program has open
                stem, dot, endings = self._target.name.partition(".")
                kept = self._draft.rename(
                    self._target.with_name(f"{stem}-{secrets.token_hex(2)}{dot}{endings}")
                )
                _log.warning("%s is in use, so the games were written to %s", self.path, kept)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except BrokenPipeError:
            raise  # the reader has had enough, as `head` does, which the command line takes quietly
        except OSError as error:
            raise RecordError(
                f"cannot write {self.path} ({error.strerror}): name a file in a folder that exists, "
                "is writable and has room"
            ) from None


def check_record_path(path: Path | str | None) -> None:
    """Refuse a file that holds anything but records. Work that opens its file late calls this first."""
    if path is not None and not _standard_stream(Path(path)):
        check_replaceable(Path(path), "a file of game records", _begins_with_a_game)


def _begins_with_a_game(path: Path) -> bool:
    """A list of bare results is somebody's own work, so it takes a whole game. A gzip may hold none."""
    return all(from_json(line) for _, line in islice(numbered_lines(path), 1))


def _standard_stream(path: Path) -> int | None:
    """The output that a path such as /dev/stdout stands for, even where the shell has sent that to a file."""
    if str(path) == "-":
        return _STDOUT
    for stream in (_STDOUT, _STDERR):
        with suppress(OSError):
            if (status := path.stat()).st_ino and os.path.samestat(status, os.fstat(stream)):
                return stream
    return None
