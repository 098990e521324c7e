"""A bot's code as one zip: the form in which it is submitted, stored and sent to workers."""

from __future__ import annotations

import hashlib
import io
import os
import shutil
import stat
import struct
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pitch_arena.launch.archive_layout import (
    ENTRY_POINT,
    MAX_FILES,
    MAX_UPLOAD_BYTES,
    MEGABYTE,
    VENV_MARKER,
    ArchiveError,
    ArchiveTooLarge,
    Member,
    arrange,
    check_upload_size,
    is_clutter,
    safe_name,
    shown,
)

__all__ = [
    "MAX_UPLOAD_BYTES", "ArchiveError", "ArchiveTooLarge", "Contents",
    "check_upload_size", "content_hash", "inspect", "pack", "unpack",
]  # fmt: skip

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_UNIX = 3
_ENTRY_SIGNATURE = b"PK\x01\x02"
_MAX_ENTRIES = 50 * MAX_FILES  # with room for a zipped .git or .venv, which does not count
_DAMAGE = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, ValueError, OverflowError, RuntimeError)


class Contents(NamedTuple):
    """The files that an archive unpacks to, and their bytes in all."""

    names: tuple[str, ...]
    size: int


def pack(path: Path | str) -> bytes:
    """Zip a `.py` file, a folder or a zip. The same names and contents always give the same bytes."""
    path = Path(path)
    try:
        if path.is_dir():
            return _zip(arrange(_in_folder(path)))
        size = path.stat().st_size
        if path.suffix.lower() == ".py":
            return _zip(arrange([Member(ENTRY_POINT, size, partial(_open, path), path.is_file())]))
        if path.suffix.lower() == ".zip":
            return _zip(_in_zip(_read(path)))
    except OSError as error:
        raise _unreadable(path, error) from None
    raise ArchiveError(f"{shown(str(path))} is not a bot: give a .py file, a folder or a .zip")


def content_hash(data: bytes) -> str:
    """An archive's SHA-256, in hex."""
    return hashlib.sha256(data).hexdigest()


def inspect(data: bytes) -> Contents:
    """Make every check that `unpack` makes, and write nothing."""
    members = _checked(data)
    return Contents(tuple(member.name for member in members), sum(member.size for member in members))


def unpack(archive: bytes | Path | str, folder: Path | str) -> None:
    """Write a bot's files to a new or empty folder, which appears whole or not at all.

    Anyone may read them, as a sandboxed bot runs as another user. Trouble with the disk is no fault of
    the archive's, and is raised as the OSError that it is.
    """
    members = _checked(archive if isinstance(archive, bytes) else _read(Path(archive)))
    folder = Path(folder)
    folder.parent.mkdir(parents=True, exist_ok=True)
    draft = Path(tempfile.mkdtemp(prefix=".unpacking-", dir=folder.parent))
    try:
        for member in members:
            (draft / member.name).parent.mkdir(parents=True, exist_ok=True)
            with (draft / member.name).open("xb") as file:
                file.writelines(_chunks(member))
        for path in [draft, *draft.rglob("*")]:
            path.chmod(0o755 if path.is_dir() else 0o644)
        with suppress(FileNotFoundError):
            folder.rmdir()
        draft.rename(folder)
    except BaseException:
        shutil.rmtree(draft, ignore_errors=True)
        raise


def _checked(data: bytes) -> list[Member]:
    members = _in_zip(data)
    for member in members:
        # zipfile stops at the declared size and then checks the CRC, so a size that lies is found here.
        if sum(map(len, _chunks(member))) != member.size:
            raise ArchiveError(f"{shown(member.name)} is cut short in the zip: make the zip again")
    return members


def _in_zip(data: bytes) -> list[Member]:
    check_upload_size(len(data))
    if data.count(_ENTRY_SIGNATURE) > _MAX_ENTRIES:  # zipfile would spend seconds on listing them
        raise ArchiveTooLarge(f"the zip has over {_MAX_ENTRIES:,} entries: zip only the bot's own files")
    with _refusing_damage():
        archive = zipfile.ZipFile(io.BytesIO(data))
    return arrange(_member(archive, entry) for entry in archive.infolist() if not _is_folder(entry))


def _is_folder(entry: zipfile.ZipInfo) -> bool:
    safe_name(entry.orig_filename)  # a folder is never made from its entry, but a bad one is still refused
    return entry.orig_filename.endswith(("/", "\\")) or stat.S_ISDIR(entry.external_attr >> 16)


def _member(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Member:
    name = entry.orig_filename
    if not entry.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):  # macOS writes UTF-8 without saying so
            name = name.encode("cp437").decode()
    if entry.flag_bits & _ENCRYPTED:
        raise ArchiveError(f"{shown(name)} is encrypted: make the zip without a password")
    # zipfile puts no bound on what one read of bzip2 or LZMA expands to.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ArchiveError(f"{shown(name)} has an unusual compression: zip it with Deflate, the default")
    is_plain_file = stat.S_IFMT(entry.external_attr >> 16) in (0, stat.S_IFREG)
    return Member(name, entry.file_size, partial(archive.open, entry), is_plain_file)


def _in_folder(top: Path, inside: str = "") -> Iterator[Member]:
    with os.scandir(top / inside) as listing:
        entries = [entry for entry in listing if not is_clutter(entry.name)]
    for entry in entries:
        path, name = Path(entry), inside + entry.name
        if not entry.is_dir(follow_symlinks=False):
            facts = entry.stat(follow_symlinks=False)
            yield Member(name, facts.st_size, partial(_open, path), stat.S_ISREG(facts.st_mode))
        elif (path / ENTRY_POINT).exists() or not (path / VENV_MARKER).exists():
            yield from _in_folder(top, name + "/")


def _zip(members: list[Member]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for member in members:
            entry = zipfile.ZipInfo(member.name)  # dated 1980, whenever the file was written
            entry.compress_type = zipfile.ZIP_DEFLATED
            entry.create_system = _UNIX
            entry.external_attr = (stat.S_IFREG | 0o644) << 16
            with archive.open(entry, "w") as file:
                for chunk in _chunks(member):
                    file.write(chunk)
                    check_upload_size(packed.tell())
    check_upload_size(packed.tell())
    return packed.getvalue()


def _chunks(member: Member) -> Iterator[bytes]:
    with _refusing_damage(), member.open() as file:
        while chunk := file.read(MEGABYTE):
            yield chunk


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except _DAMAGE:
        raise ArchiveError("this is not a zip, or a damaged one: make the zip again") from None


def _open(path: Path) -> io.BufferedReader:
    return path.open("rb")


def _read(path: Path) -> bytes:
    try:
        with _open(path) as file:
            return file.read(MAX_UPLOAD_BYTES + 1)
    except OSError as error:
        raise _unreadable(path, error) from None


def _unreadable(path: Path, error: OSError) -> ArchiveError:
    return ArchiveError(f"cannot read {shown(str(error.filename or path))}: {error.strerror}")
