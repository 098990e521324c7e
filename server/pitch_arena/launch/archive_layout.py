"""Which files a bot's archive holds, under which names, and how much of them is allowed."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import IO, Final, NamedTuple

from pitch_arena.errors import ArenaError

ENTRY_POINT: Final = "bot.py"
MEGABYTE: Final = 1024 * 1024
MAX_UPLOAD_BYTES: Final = 50 * MEGABYTE
MAX_UNPACKED_BYTES: Final = 200 * MEGABYTE
MAX_FILES: Final = 1000
MAX_PATH_BYTES: Final = 240
MAX_DEPTH: Final = 16

_CLUTTER = frozenset({
    ".git", ".hg", ".svn", ".venv", ".tox", ".idea", ".vscode", ".cache", ".hypothesis", ".ipynb_checkpoints",
    ".mypy_cache", ".pytest_cache", ".ruff_cache", "__pycache__",
    "__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini",
})  # fmt: skip
VENV_MARKER: Final = "pyvenv.cfg"
_ABSOLUTE = re.compile(r"/|[A-Za-z]:")
# Control characters, bytes that were no text, and the colon, which names a drive or a stream on Windows.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff:]")


class ArchiveError(ArenaError):
    """These files cannot be taken as a bot."""


class ArchiveTooLarge(ArchiveError):
    """A bot has too many bytes or too many files."""


class Member(NamedTuple):
    """One entry of a zip or a folder."""

    name: str
    size: int
    open: Callable[[], IO[bytes]]
    is_plain_file: bool = True


def arrange(found: Iterable[Member]) -> list[Member]:
    """A bot's own files, sorted, and named from the folder of its `bot.py`. Nothing is read."""
    members = _without_clutter([member._replace(name=safe_name(member.name)) for member in found])
    _check_amounts(members)
    for member in members:
        _check_member(member)
    _check_clashes([member.name for member in members])
    top = _enclosing_folder([member.name for member in members])
    return sorted((m._replace(name=m.name.removeprefix(top)) for m in members), key=lambda m: m.name)


def is_clutter(part: str) -> bool:
    """Whether a file or folder of this name was left there by a tool."""
    return part in _CLUTTER or part.startswith("._")


def safe_name(written: str) -> str:
    """A path with forward slashes and composed accents, which cannot lead out of its folder."""
    name = unicodedata.normalize("NFC", written).replace("\\", "/")
    if _ABSOLUTE.match(name):
        raise ArchiveError(f"{shown(written)} is an absolute path: zip the bot from its own folder")
    parts = [part for part in name.split("/") if part not in ("", ".")]
    # Windows drops dots and spaces from the end of a name, so ".. " climbs as ".." does.
    if not all(part.strip(". ") for part in parts):
        raise ArchiveError(f"{shown(written)} leads out of the bot's folder: zip the bot from its own folder")
    return "/".join(parts)


def check_upload_size(size: int) -> None:
    if size > MAX_UPLOAD_BYTES:
        raise ArchiveTooLarge(
            f"the bot is over the limit of {MAX_UPLOAD_BYTES // MEGABYTE} MB when zipped: "
            "leave out what it does not need to play"
        )


def shown(name: str) -> str:
    return repr(name if len(name) <= 80 else name[:77] + "...")


def _without_clutter(members: list[Member]) -> list[Member]:
    marker = "/" + VENV_MARKER
    names = {member.name for member in members}
    folders = {name.removesuffix(VENV_MARKER) for name in names if name.endswith(marker)}
    environments = {folder for folder in folders if folder + ENTRY_POINT not in names}
    return [
        member
        for member in members
        if not any(map(is_clutter, member.name.split("/")))
        and environments.isdisjoint(_folders_of(member.name))
    ]


def _folders_of(name: str) -> list[str]:
    """The folders that a path passes through, as deep as a path may go: `a/`, `a/b/`."""
    parts = name.split("/", MAX_DEPTH)[:-1]
    return ["/".join(parts[: depth + 1]) + "/" for depth in range(len(parts))]


def _check_amounts(members: list[Member]) -> None:
    if len(members) > MAX_FILES:
        raise ArchiveTooLarge(
            f"the bot has over {MAX_FILES:,} files: leave out what it does not need to play"
        )
    if sum(member.size for member in members) > MAX_UNPACKED_BYTES:
        largest = max(members, key=lambda member: member.size)
        raise ArchiveTooLarge(
            f"the bot is over the limit of {MAX_UNPACKED_BYTES // MEGABYTE} MB when unpacked: "
            f"shrink its largest file, {shown(largest.name)} ({largest.size / MEGABYTE:,.0f} MB)"
        )


def _check_member(member: Member) -> None:
    name = member.name
    if not member.is_plain_file:
        raise ArchiveError(f"{shown(name)} is a link or a special file: put a plain copy in its place")
    if not name or _UNSAFE.search(name):
        raise ArchiveError(f"{shown(name)} is not a file name on every system: rename it")
    if len(name.encode()) > MAX_PATH_BYTES or name.count("/") > MAX_DEPTH:
        raise ArchiveError(
            f"{shown(name)} is too long a path: keep to {MAX_PATH_BYTES} bytes and {MAX_DEPTH} folders"
        )


def _check_clashes(names: list[str]) -> None:
    """Windows and macOS ignore letter case, so one such file would replace the other there."""
    folders = {folder.casefold(): name for name in names for folder in _folders_of(name)}
    files: dict[str, str] = {}
    for name in names:
        other = files.get(name.casefold()) or folders.get(name.casefold() + "/")
        if other:
            raise ArchiveError(f"{shown(name)} clashes with {shown(other)}: rename one of them")
        files[name.casefold()] = name


def _enclosing_folder(names: list[str]) -> str:
    for folder in ["", *_folders_of(names[0])] if names else []:
        if folder + ENTRY_POINT in names and all(name.startswith(folder) for name in names):
            return folder
    scripts = sorted((name for name in names if name.lower().endswith(".py")), key=len)
    found = f" (found {', '.join(map(shown, scripts[:3]))})" if scripts else ""
    raise ArchiveError(f"there is no {ENTRY_POINT} at the top of the bot{found}: put the bot's class in one")
