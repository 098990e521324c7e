"""Finding the bot in a file, a folder or a zip, and what is left out of it."""

from __future__ import annotations

import io
import os
import re
import stat
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pitch_arena.launch.languages import (
    Language,
    known_languages,
    language_of_file,
    one_of,
)
from pitch_arena.launch.limits import MAX_FILES
from pitch_arena.launch.packaging.gitignore import GITIGNORE, IgnoreRules
from pitch_arena.launch.packaging.layout import (
    BESIDE,
    Main,
    Read,
    find_mains,
    outside_package,
    places,
)
from pitch_arena.launch.packaging.members import (
    ENTRY_POINT,
    VENV_MARKER,
    ArchiveError,
    ArchiveTooLarge,
    Member,
    bot_files,
    check_member,
    check_totals,
    is_ignored,
    no_bot,
    quoted_path,
    safe_name,
    without_ignored,
)
from pitch_arena.launch.packaging.single_file import files_of
from pitch_arena.launch.packaging.zips import (
    read_zip,
    refusing_damaged_zip,
    unreadable,
    zip_members,
    zipped,
)
from pitch_arena.records.decoding import source_text

_MAX_GITIGNORE_BYTES = 50_000
SECRETS = re.compile(r"(^|/)\.env(\.[^/]*)?(/|$)", re.IGNORECASE)


def _first_few(names: list[str]) -> str:
    return ", ".join(map(quoted_path, names[:5])) + f" and {len(names) - 5:,} more" * (len(names) > 5)


class Found(NamedTuple):
    """The bot in a file, a folder or a zip, with its files still under the names that they have there."""

    main: Main
    members: list[Member]
    left_out: list[str]
    """The files and folders that a .gitignore names, and those that hold secrets."""
    made_by_tools: list[str]

    def note(self) -> str:
        """What the bot will play without, if anything."""
        aside = [name for name, place in self._places().items() if place.startswith(BESIDE)]
        return "\n".join(
            f"{what}: {_first_few(names)}."
            for what, names in (
                ("An upload leaves out .env and what .gitignore lists", self.left_out),
                ("An upload leaves out what build tools made", self.made_by_tools),
                ("Staff can see these files, but the bot plays without them", aside),
            )
            if names
        )

    def _places(self) -> dict[str, str]:
        check_totals(self.members)
        for member in self.members:
            check_member(member)
        return places({member.name for member in self.members}, self.main, _reader(self.members))

    def packed(self) -> bytes:
        """Equal names, contents and execute bits give equal bytes."""
        place, language = self._places(), self.main.language
        members = [member._replace(name=place[member.name]) for member in self.members]
        if place[self.main.name] != language.main:
            members.append(loose_member(language.main, language.main_that_starts(place[self.main.name])))
        members = bot_files(members)
        files = {member.name: member for member in members}
        with _reading(Path(self.main.name)):
            if needed := outside_package(files, self.main, _reader(members)):
                raise ArchiveError(
                    f"{quoted_path(needed[0])} needs the outside package {quoted_path(needed[1])}, "
                    "and the arena fetches none: do without it, or copy its source into the bot"
                )
            return zipped(members, self.members)


def find(source: Path | str | bytes, languages: Collection[Language] = ()) -> Found:
    """The one bot in a source file, a folder or a zip. Every way of handing in a bot comes through here."""
    languages = languages or known_languages().values()
    ignored, left_out = _Gitignores(), set[str]()
    with _reading(Path("the zip" if isinstance(source, bytes) else source)):
        listed = _listed(source, languages, ignored)
        members = without_ignored([member._replace(name=safe_name(member.name)) for member in listed])
        ignored.read(members)
    kept = []
    for member in members:
        secret = SECRETS.search(member.name)
        if name := member.name[: secret.end()] if secret else ignored.rules.first_left_out(member.name):
            left_out.add(name)
        else:
            kept.append(member)
    main = _only_main(kept, left_out, languages)
    made_by_tools = IgnoreRules()
    if main.language.leave_out:
        made_by_tools.add("", main.language.leave_out)
    made = {each.name: made_by_tools.first_left_out(each.name) for each in kept if each.name != main.name}
    kept = [each for each in kept if not made.get(each.name)]
    return Found(main, kept, sorted(left_out), sorted(set(filter(None, made.values()))))


def _only_main(members: list[Member], left_out: set[str], languages: Collection[Language]) -> Main:
    names = [member.name for member in members]
    mains = find_mains(names, languages, _reader(members))
    if len(mains) > 1:
        shown = ", ".join(quoted_path(main.name) for main in mains[:5]) + ", ..." * (len(mains) > 5)
        raise ArchiveError(
            f"there are {len(mains):,} bots here ({shown}): "
            "give just the folder or the file of the one that you mean, or zip that alone"
        )
    if mains:
        return mains[0]
    if hidden := find_mains(left_out, languages, lambda _: ""):
        raise ArchiveError(f".gitignore leaves out {quoted_path(hidden[0].name)}: remove the line that does")
    check_totals(members)
    raise no_bot(names, languages)


class _Gitignores:
    """Reads each .gitignore once, outermost first, up to a limit for them all."""

    def __init__(self) -> None:
        self.rules = IgnoreRules()
        self._sizes: dict[str, int] = {}

    def read(self, members: list[Member]) -> None:
        files = [each for each in members if f"/{each.name}".endswith(f"/{GITIGNORE}") and each.is_plain_file]
        for file in sorted(files, key=lambda each: len(each.name)):
            folder = file.name.removesuffix(GITIGNORE)
            if folder not in self._sizes and not (folder and self.rules.first_left_out(folder)):
                self._sizes[folder] = file.size
                if sum(self._sizes.values()) > _MAX_GITIGNORE_BYTES or len(self._sizes) > MAX_FILES:
                    raise ArchiveTooLarge(
                        f"{quoted_path(file.name)} takes the .gitignore files over their limit of "
                        f"{_MAX_GITIGNORE_BYTES:,} bytes: shorten it"
                    )
                self.rules.add(folder, _text(file).splitlines())


def _text(member: Member) -> str:
    """Its start, which is where imports are."""
    with refusing_damaged_zip(), member.open() as file:
        return source_text(file.read(_MAX_GITIGNORE_BYTES))


def _reader(members: list[Member]) -> Read:
    files = {member.name: member for member in members}

    def read(name: str) -> str:
        with _reading(Path(name)):
            return _text(files[name]) if files[name].is_plain_file else ""

    return read


def _listed(
    source: Path | str | bytes, languages: Collection[Language], ignored: _Gitignores
) -> list[Member]:
    if isinstance(source, bytes):
        return zip_members(source)
    path = Path(source)
    if stat.S_ISDIR(path.stat().st_mode):
        return list(folder_members(path, ignored))
    if path.suffix.lower() == ".zip":
        return zip_members(read_zip(path))
    if language := language_of_file(path, languages):
        return [loose_member(*file) for file in files_of(path, language).items()]
    suffixes = one_of(language.suffix for language in languages)
    raise ArchiveError(f"{quoted_path(str(path))} is not a bot: give a {suffixes} file, a folder or a .zip")


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise unreadable(path, error) from None


def loose_member(name: str, source: Path | bytes) -> Member:
    if isinstance(source, bytes):
        return Member(name, len(source), partial(io.BytesIO, source))
    return Member(name, source.stat().st_size, partial(_open, source), source.is_file())


def folder_members(top: Path, ignored: _Gitignores | None, inside: str = "") -> Iterator[Member]:
    """A folder that is left out is not entered, and is listed as one file in it."""
    with os.scandir(top / inside) as listing:
        entries = [entry for entry in listing if not is_ignored(entry.name)]
    files = []
    for entry in entries:
        if not entry.is_dir(follow_symlinks=False):
            status, opener = entry.stat(follow_symlinks=False), partial(_open, Path(entry))
            is_plain_file, is_executable = stat.S_ISREG(status.st_mode), bool(status.st_mode & stat.S_IXUSR)
            files.append(Member(inside + entry.name, status.st_size, opener, is_plain_file, is_executable))
    if ignored:
        ignored.read(files)
    yield from files
    for entry in entries:
        path, name = Path(entry), f"{inside}{entry.name}/"
        if not entry.is_dir(follow_symlinks=False):
            continue
        if ignored and ignored.rules.first_left_out(name):
            yield Member(name + "*", 0, io.BytesIO)
        elif (path / ENTRY_POINT).exists() or not (path / VENV_MARKER).exists():
            yield from folder_members(top, ignored, name)


def _open(path: Path) -> io.BufferedReader:
    return path.open("rb")
