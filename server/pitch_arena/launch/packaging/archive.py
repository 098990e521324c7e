"""A bot's code as one zip, the form in which it is submitted, stored and sent to workers, and its limits."""

from __future__ import annotations

import hashlib
import shutil
import tempfile
from collections.abc import Collection
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Final, NamedTuple

from pitch_arena.launch.languages import (
    Language,
    known_languages,
    language_of_folder,
)
from pitch_arena.launch.limits import MAX_FILES
from pitch_arena.launch.packaging.finding import (
    SECRETS,
    Found,
    find,
    folder_members,
    loose_member,
)
from pitch_arena.launch.packaging.layout import (
    BESIDE,
    Main,
)
from pitch_arena.launch.packaging.members import (
    ArchiveError,
    Member,
    bot_files,
    check_totals,
    no_bot,
    quoted_path,
)
from pitch_arena.launch.packaging.zips import (
    chunks_of,
    read_zip,
    zip_members,
)

UNFINISHED: Final = ".unpacking-"


def _language_of(members: list[Member], languages: Collection[Language] = ()) -> Language:
    names, languages = [member.name for member in members], languages or known_languages().values()
    if language := language_of_folder(names, languages):
        return language
    raise no_bot(names, languages)


class Contents(NamedTuple):
    """The files that an archive unpacks to, their bytes in all, and the bot's language."""

    names: tuple[str, ...]
    size: int
    language: Language


def playable(archive: bytes | Path, languages: Collection[Language] = ()) -> bytes:
    """A zip with its main file at the top stays as it is, so a stored one keeps its files and its hash."""
    data = archive if isinstance(archive, bytes) else read_zip(archive)
    with suppress(ArchiveError):
        language_of(data, languages)
        return data
    return pack(data, languages)


def pack(path: Path | str | bytes, languages: Collection[Language] = ()) -> bytes:
    """Zip the bot that is in a source file, a folder or a zip, with its main file at the top.

    The bot must be in one of the `languages`, which by default are all that are known here.
    """
    return find(path, languages).packed()


def pack_whole(path: Path, language: Language) -> bytes:
    """For its author's own runs: all in the main file's folder but secrets, whatever .gitignore lists."""
    main = path / language.main if path.is_dir() else path
    with suppress(ArchiveError, OSError):
        listed = list(islice(folder_members(main.parent, None), MAX_FILES + 1))
        check_totals(listed)
        others = [
            m for m in listed if m.name not in (main.name, language.main) and not SECRETS.search(m.name)
        ]
        members = bot_files([loose_member(language.main, main), *others])
        return Found(Main(language.main, language), members, [], []).packed()
    return pack(path, [language])  # too much lies there, or the main file is elsewhere


def language_of(archive: bytes | Path, languages: Collection[Language] = ()) -> Language:
    """From the names of its files alone."""
    return _language_of(_in_zip(archive if isinstance(archive, bytes) else read_zip(archive)), languages)


def content_hash(data: bytes) -> str:
    """An archive's SHA-256, in hex."""
    return hashlib.sha256(data).hexdigest()


def inspect(data: bytes, languages: Collection[Language] = ()) -> Contents:
    """Make every check that `unpack` makes, and write nothing."""
    members = _checked(data)
    names, size = tuple(member.name for member in members), sum(member.size for member in members)
    return Contents(names, size, _language_of(members, languages))


def unpack(
    archive: bytes | Path | str, folder: Path | str, *, any_language: bool = False, to_play: bool = False
) -> None:
    """Write a bot's files to a new or empty folder, which appears whole or not at all.

    Anyone may read them, as a sandboxed bot runs as another user. Trouble with the disk is no fault of
    the archive's, and is raised as the OSError that it is. `any_language` is for files that were taken
    elsewhere or earlier, and so may have no main file that is known here. `to_play` leaves out what
    only came along with the bot.
    """
    members = _checked(archive if isinstance(archive, bytes) else read_zip(Path(archive)))
    if not any_language:
        _language_of(members)
    members = [member for member in members if not (to_play and member.name.startswith(BESIDE))]
    folder = Path(folder)
    folder.parent.mkdir(parents=True, exist_ok=True)
    temporary = Path(tempfile.mkdtemp(prefix=UNFINISHED, dir=folder.parent))
    try:
        for member in members:
            (temporary / member.name).parent.mkdir(parents=True, exist_ok=True)
            with (temporary / member.name).open("xb") as file:
                file.writelines(chunks_of(member))
            (temporary / member.name).chmod(member.mode)
        for path in filter(Path.is_dir, [temporary, *temporary.rglob("*")]):
            path.chmod(0o755)
        with suppress(FileNotFoundError):
            folder.rmdir()
        temporary.rename(folder)
    except BaseException:
        shutil.rmtree(temporary, ignore_errors=True)
        raise


def _checked(data: bytes) -> list[Member]:
    members = _in_zip(data)
    for member in members:
        # zipfile stops at the declared size and then checks the CRC, so a false size is found here.
        if sum(map(len, chunks_of(member))) != member.size:
            raise ArchiveError(f"{quoted_path(member.name)} is cut short in the zip: make the zip again")
    return members


def _in_zip(data: bytes) -> list[Member]:
    return bot_files(zip_members(data))
