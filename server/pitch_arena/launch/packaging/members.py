"""The files that a bot may have: their names, their number and their size."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import IO, Final, NamedTuple

from pitch_arena.errors import ArenaError
from pitch_arena.launch.languages import (
    Language,
    language_of_file,
    one_of,
)
from pitch_arena.launch.limits import MAX_FILES, MEGABYTE
from pitch_arena.launch.packaging.layout import (
    MAX_DEPTH,
    enclosing_folder,
    folders_of,
)

ENTRY_POINT: Final = "bot.py"
MAX_UPLOAD_BYTES: Final = 50 * MEGABYTE
MAX_UNPACKED_BYTES: Final = 200 * MEGABYTE
MAX_PATH_BYTES: Final = 240
_IGNORED_NAMES = frozenset({
    ".git", ".hg", ".svn", ".venv", ".tox", ".idea", ".vscode", ".cache", ".hypothesis", ".ipynb_checkpoints",
    ".mypy_cache", ".pytest_cache", ".ruff_cache", "__pycache__",
    "__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini",
})  # fmt: skip
VENV_MARKER: Final = "pyvenv.cfg"
_LEAVE_OUT = "remove what it does not need to play, or list that in a .gitignore file"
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
    is_executable: bool = False

    @property
    def mode(self) -> int:
        """As in Git, the owner's execute bit is all that is kept, so a umask changes no hash."""
        return 0o755 if self.is_executable else 0o644


def bot_files(found: Iterable[Member]) -> list[Member]:
    """A bot's own files, sorted, and named from the folder that holds them all. Nothing is read."""
    members = without_ignored([member._replace(name=safe_name(member.name)) for member in found])
    check_totals(members)
    for member in members:
        check_member(member)
    _check_clashes([member.name for member in members])
    top = enclosing_folder([member.name for member in members])
    return sorted((m._replace(name=m.name.removeprefix(top)) for m in members), key=lambda m: m.name)


def is_ignored(part: str) -> bool:
    """Whether a file or folder of this name was left there by a tool."""
    return part in _IGNORED_NAMES or part.startswith("._")


def safe_name(written: str) -> str:
    """A path with forward slashes and composed accents, which cannot lead out of its folder."""
    name = unicodedata.normalize("NFC", written).replace("\\", "/")
    if _ABSOLUTE.match(name):
        raise ArchiveError(f"{quoted_path(written)} is an absolute path: zip the bot from its own folder")
    parts = [part for part in name.split("/") if part not in ("", ".")]
    # Windows drops dots and spaces from the end of a name, so ".. " means ".." there.
    if not all(part.strip(". ") for part in parts):
        raise ArchiveError(
            f"{quoted_path(written)} leads out of the bot's folder: zip the bot from its own folder"
        )
    return "/".join(parts)


def check_upload_size(size: int, members: Collection[Member] = ()) -> None:
    if size > MAX_UPLOAD_BYTES:
        raise ArchiveTooLarge(
            f"the bot is over the limit of {MAX_UPLOAD_BYTES // MEGABYTE} MB when zipped"
            f"{_largest_part(members)}: {_LEAVE_OUT}"
        )


def _largest_part(members: Collection[Member]) -> str:
    name, size = _heaviest({member.name: member.size for member in members})
    return f", and {quoted_path(name)} holds {size / MEGABYTE:,.0f} MB" if name else ""


def _heaviest(weights: dict[str, int]) -> tuple[str, int]:
    """The innermost folder or file that has most of the weight, or else the heaviest one."""
    totals, top = Counter[str](), enclosing_folder(list(weights))
    for name, weight in weights.items():
        totals.update({part: weight for part in [*folders_of(name), name] if len(part) > len(top)})
    if not totals:
        return "", 0
    most = max(totals.values())
    name = max(
        (name for name in totals if totals[name] >= 0.9 * most),
        key=lambda name: name.count("/") + (name in weights),
    )
    return name, totals[name]


def quoted_path(name: str) -> str:
    return repr(name if len(name) <= 80 else name[:77] + "...")


def without_ignored(members: list[Member]) -> list[Member]:
    marker = "/" + VENV_MARKER
    names = {member.name for member in members}
    folders = {name.removesuffix(VENV_MARKER) for name in names if name.endswith(marker)}
    environments = {folder for folder in folders if folder + ENTRY_POINT not in names}
    return [
        member
        for member in members
        if not any(map(is_ignored, member.name.split("/")))
        and environments.isdisjoint(folders_of(member.name))
    ]


def check_totals(members: list[Member]) -> None:
    if len(members) > MAX_FILES:
        folders = Counter(member.name[: member.name.rfind("/") + 1] for member in members)
        name, count = _heaviest({folder + "*": count for folder, count in folders.items()})
        where = f", and {quoted_path(folder)} holds {count:,}" if (folder := name.removesuffix("*")) else ""
        raise ArchiveTooLarge(f"the bot has over {MAX_FILES:,} files{where}: {_LEAVE_OUT}")
    if sum(member.size for member in members) > MAX_UNPACKED_BYTES:
        raise ArchiveTooLarge(
            f"the bot is over the limit of {MAX_UNPACKED_BYTES // MEGABYTE} MB when unpacked"
            f"{_largest_part(members)}: {_LEAVE_OUT}"
        )


def check_member(member: Member) -> None:
    name = member.name
    if not member.is_plain_file:
        raise ArchiveError(f"{quoted_path(name)} is a link or a special file: put a plain copy in its place")
    if not name or _UNSAFE.search(name):
        raise ArchiveError(f"{quoted_path(name)} is not a file name on every system: rename it")
    if len(name.encode()) > MAX_PATH_BYTES or name.count("/") > MAX_DEPTH:
        raise ArchiveError(
            f"{quoted_path(name)} is too long a path: keep to {MAX_PATH_BYTES} bytes and {MAX_DEPTH} folders"
        )


def _check_clashes(names: list[str]) -> None:
    """Windows and macOS ignore letter case, so one such file would replace the other there."""
    folders = {folder.casefold(): name for name in names for folder in folders_of(name)}
    files: dict[str, str] = {}
    for name in names:
        other = files.get(name.casefold()) or folders.get(name.casefold() + "/")
        if other:
            raise ArchiveError(f"{quoted_path(name)} clashes with {quoted_path(other)}: rename one of them")
        files[name.casefold()] = name


def no_bot(names: Collection[str], languages: Collection[Language]) -> ArchiveError:
    sources = sorted((name for name in names if language_of_file(Path(name), languages)), key=len)
    found = f" (found {', '.join(map(quoted_path, sources[:3]))})" if sources else ""
    likely = [each for each in languages if any(language_of_file(Path(name), [each]) for name in sources)]
    mains = one_of(language.main for language in likely or languages)
    return ArchiveError(f"there is no {mains} in the bot{found}: give its main file such a name")
