"""Bots that come from a form: the code that an editor starts with, and a zip of what was typed or chosen."""

from __future__ import annotations

import io
import shutil
import tempfile
import zipfile
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from pathlib import Path, PureWindowsPath
from typing import IO, NamedTuple

from sqlalchemy import Connection

from pitch_arena.hosting.accounts.accounts import Account
from pitch_arena.hosting.competitions.languages import OfferedLanguage
from pitch_arena.hosting.entries.damaged_uploads import stored_code
from pitch_arena.hosting.entries.queries import Submission, by_priority, submissions_in
from pitch_arena.hosting.entries.submissions import Upload, submit_upload
from pitch_arena.hosting.refusals import Invalid, NotNow, Refusal
from pitch_arena.launch.languages import one_of
from pitch_arena.launch.packaging.archive import content_hash, pack
from pitch_arena.launch.packaging.layout import without_copy_number
from pitch_arena.launch.packaging.members import check_upload_size
from pitch_arena.launch.packaging.starters import STARTERS, starter_files
from pitch_arena.names import folded, quoted
from pitch_arena.store.competitions import Competition
from pitch_arena.store.database import Store
from pitch_arena.store.states import State

LONGEST_CODE = 300_000  # in bytes: a form's text field holds 1 MB, and escaping can triple it
HANDOUT = "(handout)"
"""As a `base`. No bot can have this name."""
_MOST_SHOWN = 20
_DOUBLE_CLICK = timedelta(seconds=10)


class Source(NamedTuple):
    """A bot's files, as an editor shows them."""

    language: OfferedLanguage
    code: str
    version: Submission | None = None
    """The one that it comes from, unless it is a starter."""
    other_files: Sequence[str] = ()
    other_texts: Mapping[str, str] = {}
    """Those of the other files that can be edited."""

    @property
    def base(self) -> str:
        """What its other files are to be taken from, when it is submitted."""
        if not self.other_files:
            return ""
        return self.version.label if self.version else HANDOUT


def starter_source(language: OfferedLanguage, bot_name: str) -> Source:
    """A language that the organiser has added has no starter."""
    files = starter_files(language.name, bot_name) if language.name in STARTERS else {}
    return Source(language, files.get(language.main, ""))


def starter_helpers(language: OfferedLanguage) -> dict[str, str]:
    """What takes the SDK's place in another language. These files go along with code that uses them."""
    if language.name == "python" or language.name not in STARTERS:
        return {}
    return {name: text for name, text in starter_files(language.name).items() if name != language.main}


def stored_source(db: Connection, version: Submission, languages: Sequence[OfferedLanguage]) -> Source:
    if version.remote:
        raise NotNow(f"{version.label} is a remote bot, so the server has none of its code")
    return _opened(stored_code(db, version), version.label, languages)._replace(version=version)


def handout_source(handout: bytes, languages: Sequence[OfferedLanguage]) -> Source:
    return _opened(handout, "the handout", languages)


def as_typed(content: bytes) -> str | None:
    """A file's text as a form would send it back, or None if a form cannot hold it."""
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:  # saving it as UTF-8 could change what it does
        return None
    return None if "\0" in text else text.replace("\r\n", "\n").replace("\r", "\n")


def _opened(zipped: bytes, title: str, languages: Sequence[OfferedLanguage]) -> Source:
    with zipfile.ZipFile(io.BytesIO(zipped)) as archive:
        names = archive.namelist()
        language = next((each for each in languages if each.main in names), None)
        if not language or archive.getinfo(language.main).file_size > LONGEST_CODE:
            raise NotNow(f"{title} cannot be opened in the editor: download it, and upload a change")
        if (code := as_typed(archive.read(language.main))) is None:
            raise NotNow(f"{title} is not UTF-8 text: download it, and upload a change")
        others, texts, room = (
            [name for name in names if name != language.main],
            dict[str, str](),
            LONGEST_CODE,
        )
        for name in sorted(others, key=lambda name: Path(name).suffix != Path(language.main).suffix):
            size = archive.getinfo(name).file_size
            fits = size <= room and len(texts) < _MOST_SHOWN and '"' not in name  # a form alters a quote
            if fits and (text := as_typed(archive.read(name))) is not None:
                texts[name], room = text, room - size
    return Source(language, code, None, others, texts)


def file_suffixes(languages: Sequence[OfferedLanguage]) -> list[str]:
    return [*(Path(each.main).suffix.lower() for each in languages), ".zip"]


def pack_file(filename: str, content: IO[bytes], languages: Sequence[OfferedLanguage]) -> bytes:
    """The same zip as `pitch submit` makes of that file."""
    chosen, suffixes = PureWindowsPath(without_copy_number(filename)), file_suffixes(languages)
    if chosen.suffix.lower() not in suffixes:
        raise Invalid(
            f"{quoted(chosen.name)} is not a bot that is taken here: choose a {one_of(suffixes)} file"
        )
    check_upload_size(size := content.seek(0, io.SEEK_END))
    if not size:
        raise Invalid(f"{quoted(chosen.name)} is empty: save it, and choose it again")
    # A Java file's name is that of its class, so it is kept where it can be one.
    stem = chosen.stem if chosen.stem.isidentifier() and len(chosen.stem) < 50 else "bot"
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, stem + chosen.suffix.lower())
        with path.open("wb") as copy:
            content.seek(0)
            shutil.copyfileobj(content, copy)
        return pack(path)


def submit_once(
    store: Store, competition: Competition, account: Account, name: str, archive: bytes, arrived: datetime
) -> Submission:
    """As `submit_upload`, but a double click's second form gets the answer of the first."""
    sent = folded(name), content_hash(archive)

    def just_submitted() -> Submission | None:
        with store.reading() as db:
            for last in by_priority(submissions_in(db, competition, account))[:1]:
                is_recent = arrived - last.arrived_at < _DOUBLE_CLICK and last.state is not State.WITHDRAWN
                if is_recent and (folded(last.name), last.hash) == sent:
                    return last
        return None

    try:
        return just_submitted() or submit_upload(
            store, competition, account, Upload(name, arrived), io.BytesIO(archive)
        )
    except Refusal:
        if first := just_submitted():  # it has taken the day's last submission meanwhile
            return first
        raise
