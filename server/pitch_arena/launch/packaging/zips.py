"""Reading and writing a zip's entries, and refusing one that is damaged or unusual."""

from __future__ import annotations

import io
import stat
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from pitch_arena.launch.limits import MAX_FILES, MEGABYTE
from pitch_arena.launch.packaging.members import (
    MAX_UPLOAD_BYTES,
    ArchiveError,
    ArchiveTooLarge,
    Member,
    check_upload_size,
    quoted_path,
    safe_name,
)

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_UNIX = 3
_ENTRY_SIGNATURE = b"PK\x01\x02"
_MAX_ENTRIES = 50 * MAX_FILES  # with room for a zipped .git or .venv, which does not count
_BAD_ZIP = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, ValueError, OverflowError, RuntimeError)


def zip_members(data: bytes) -> list[Member]:
    check_upload_size(len(data))
    if data.count(_ENTRY_SIGNATURE) > _MAX_ENTRIES:  # zipfile would spend seconds on listing them
        raise ArchiveTooLarge(f"the zip has over {_MAX_ENTRIES:,} entries: zip only the bot's own files")
    with refusing_damaged_zip():
        archive = zipfile.ZipFile(io.BytesIO(data))
    return [_member(archive, entry) for entry in archive.infolist() if not _is_folder(entry)]


def _is_folder(entry: zipfile.ZipInfo) -> bool:
    safe_name(entry.orig_filename)  # a folder is never made from its entry, but a bad one is still refused
    return entry.orig_filename.endswith(("/", "\\")) or stat.S_ISDIR(entry.external_attr >> 16)


def _member(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Member:
    name = entry.orig_filename
    if not entry.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):  # macOS writes UTF-8 without saying so
            name = name.encode("cp437").decode()
    if entry.flag_bits & _ENCRYPTED:
        raise ArchiveError(f"{quoted_path(name)} is encrypted: make the zip without a password")
    # zipfile puts no bound on what one read of bzip2 or LZMA expands to.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ArchiveError(
            f"{quoted_path(name)} has an unusual compression: zip it with Deflate, the default"
        )
    mode = entry.external_attr >> 16
    is_plain_file, is_executable = stat.S_IFMT(mode) in (0, stat.S_IFREG), bool(mode & stat.S_IXUSR)
    return Member(name, entry.file_size, partial(archive.open, entry), is_plain_file, is_executable)


def zipped(members: list[Member], as_given: list[Member]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for member in members:
            entry = zipfile.ZipInfo(member.name)  # dated 1980, whenever the file was written
            entry.compress_type = zipfile.ZIP_DEFLATED
            entry.create_system = _UNIX
            entry.external_attr = (stat.S_IFREG | member.mode) << 16
            with archive.open(entry, "w") as file:
                for chunk in chunks_of(member):
                    file.write(chunk)
                    check_upload_size(packed.tell(), as_given)
    check_upload_size(packed.tell(), as_given)
    return packed.getvalue()


def chunks_of(member: Member) -> Iterator[bytes]:
    with refusing_damaged_zip(), member.open() as file:
        while chunk := file.read(MEGABYTE):
            yield chunk


@contextmanager
def refusing_damaged_zip() -> Iterator[None]:
    try:
        yield
    except _BAD_ZIP:
        raise ArchiveError("this is not a zip, or a damaged one: make the zip again") from None


def read_zip(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_UPLOAD_BYTES + 1)
    except OSError as error:
        raise unreadable(path, error) from None


def unreadable(path: Path, error: OSError) -> ArchiveError:
    return ArchiveError(f"cannot read {quoted_path(str(error.filename or path))}: {error.strerror}")
