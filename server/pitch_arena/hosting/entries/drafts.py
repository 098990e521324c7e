"""What an entrant has typed: one draft for each bot, which only their own account can read."""

from __future__ import annotations

import io
import json
import tempfile
import zipfile
from collections.abc import Mapping
from datetime import UTC, datetime
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection

from pitch_arena.hosting.accounts.accounts import Account
from pitch_arena.hosting.competitions.handout import handout_for
from pitch_arena.hosting.competitions.house_bots import checked_bot_name
from pitch_arena.hosting.competitions.membership import require_member
from pitch_arena.hosting.entries.editor import HANDOUT, LONGEST_CODE, as_typed
from pitch_arena.hosting.entries.submissions import own_code
from pitch_arena.hosting.refusals import Invalid, NotFound, NotNow, OverLimit
from pitch_arena.launch.packaging.archive import content_hash, pack
from pitch_arena.launch.packaging.members import safe_name
from pitch_arena.names import LONGEST, folded, quoted
from pitch_arena.store.competitions import Competition
from pitch_arena.store.tables import drafts

MOST_DRAFTS = 20
LARGEST_DRAFT = 3 * LONGEST_CODE
"""In bytes. The editor opens at most two thirds of this, which leaves room to type."""


class ChangedElsewhere(NotNow):
    """Saving would overwrite code that its sender has not seen."""


class Draft(NamedTuple):
    name: str
    """The bot's."""
    language: str
    files: Mapping[str, str]
    """The text of each file that the editor shows. The main file is first."""
    base: str = ""
    """The version or the handout that has its other files."""
    is_submitted: bool = False

    @property
    def revision(self) -> str:
        """It follows from the code, so a save that is sent twice does not clash with itself."""
        return content_hash(json.dumps([self.language, self.base, sorted(self.files.items())]).encode())


def drafts_of(db: Connection, competition: Competition, account: Account) -> list[Draft]:
    """The latest first. A submitted one is kept, so that a tab with older code is still noticed."""
    theirs = drafts.select().filter_by(competition_id=competition.id, account_id=account.id)
    return [
        Draft(row.name, row.language, row.files, row.base, row.is_submitted)
        for row in db.execute(theirs.order_by(drafts.c.saved_at.desc()))
    ]


def find_draft(db: Connection, competition: Competition, account: Account, name: str) -> Draft | None:
    return next((d for d in drafts_of(db, competition, account) if folded(d.name) == folded(name)), None)


def save_draft(
    db: Connection,
    competition: Competition,
    account: Account,
    draft: Draft,
    *,
    opened: str,
    revision: str,
    overwrite: bool = False,
) -> Draft:
    """`opened` and `revision` say which draft its author last saw. Under a new name, that draft moves."""
    require_member(db, competition, account)
    draft = draft._replace(name=checked_bot_name(draft.name))
    theirs = {folded(each.name): each for each in drafts_of(db, competition, account)}
    stored, is_moved = theirs.pop(folded(draft.name), None), folded(opened) != folded(draft.name)
    is_new = not stored or stored.revision != draft.revision
    if stored and is_new and not overwrite:
        if is_moved and not stored.is_submitted:
            raise ChangedElsewhere(f"{stored.name} has another draft already, so yours was not saved")
        if not is_moved and stored.revision != revision:
            raise ChangedElsewhere(
                f"{stored.name} was changed in another tab or by a team mate, so your code was not saved"
            )
    if (old := theirs.get(folded(opened))) and old.revision == revision and not old.is_submitted:
        _delete(db, competition, account, theirs.pop(folded(opened)).name)
    if is_new:
        _check_limits(draft, [each for each in theirs.values() if not each.is_submitted])
        _delete(db, competition, account, draft.name)
        key = _key(competition, account, draft.name)
        db.execute(drafts.insert().values(**key, **draft._asdict(), saved_at=datetime.now(UTC)))
    return draft


def mark_submitted(db: Connection, competition: Competition, account: Account, draft: Draft) -> None:
    """Unless it has been changed since it was sent."""
    stored = find_draft(db, competition, account, draft.name)
    if stored and stored.revision == draft.revision:
        its_row = drafts.update().filter_by(**_key(competition, account, draft.name))
        db.execute(its_row.values(is_submitted=True))


def discard_draft(
    db: Connection, competition: Competition, account: Account, name: str, revision: str
) -> None:
    if stored := find_draft(db, competition, account, name):
        if stored.revision != revision:
            raise ChangedElsewhere(f"{stored.name} has been changed since you saw it, so its draft was kept")
        _delete(db, competition, account, name)


def hand_over_drafts(db: Connection, competition: Competition, giver: Account, taker: Account) -> list[str]:
    """As the giver's account ends. Returns their names, which are numbered where the taker's would clash."""
    moved = []
    for draft in drafts_of(db, competition, giver):
        if draft.is_submitted:
            _delete(db, competition, giver, draft.name)
            continue
        numbered = (f"{draft.name[: LONGEST - 4]}-{number}" for number in count(2))
        name = next(n for n in chain([draft.name], numbered) if not find_draft(db, competition, taker, n))
        its_row = drafts.update().filter_by(**_key(competition, giver, draft.name))
        db.execute(its_row.values(**_key(competition, taker, name), name=name))
        moved.append(name)
    return moved


def base_archive(db: Connection, competition: Competition, account: Account, base: str) -> bytes:
    if base != HANDOUT:
        return own_code(db, competition, account, base)[1]
    if not (archive := handout_for(db, competition, account)):
        raise NotFound(f"{competition.name} has no handout now, so none of its other files can go along")
    return archive


def pack_draft(db: Connection, competition: Competition, account: Account, draft: Draft) -> bytes:
    """The same zip as `pitch submit` makes of those files."""
    base = base_archive(db, competition, account, draft.base) if draft.base else None
    (main, code), *others = draft.files.items()
    if not code.strip():
        raise Invalid("there is no code to submit: type some, or choose a file")
    with tempfile.TemporaryDirectory() as scratch:
        if not base:
            (alone := Path(scratch, main)).write_bytes(code.encode())
            base = pack(alone)  # with the starter's helpers, if it uses them
            if not others:
                return base
        (whole := Path(scratch, "bot.zip")).write_bytes(_with_files(base, draft.files))
        return pack(whole)


def _with_files(base: bytes, files: Mapping[str, str]) -> bytes:
    """A file that was not changed keeps its very bytes. A new one that is empty is left out."""
    unwritten, packed = dict(files), io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(base)) as old, zipfile.ZipFile(packed, "w") as new:
        for entry in old.infolist():
            content, text = old.read(entry), unwritten.pop(entry.filename, None)
            new.writestr(entry, content if text is None or text == as_typed(content) else text.encode())
        for name, text in unwritten.items():
            if not safe_name(name) or name.endswith("/"):
                raise Invalid(f"{quoted(name)} is not a file's name: give one such as cards.py")
            if text:
                new.writestr(name, text)
    return packed.getvalue()


def _check_limits(draft: Draft, others: list[Draft]) -> None:
    texts = [draft.base, *draft.files, *draft.files.values()]
    if (size := sum(len(text.encode()) for text in texts)) > LARGEST_DRAFT:
        raise OverLimit(
            f"this is {size // 1000:,} kB, and a draft may be {LARGEST_DRAFT // 1000} kB: "
            "shorten it, or upload it as a file"
        )
    if len(others) >= MOST_DRAFTS:
        raise OverLimit(f"you have {MOST_DRAFTS} unsent drafts, which is the most: discard one")


def _key(competition: Competition, account: Account, name: str) -> dict[str, int | str]:
    return {"competition_id": competition.id, "account_id": account.id, "folded": folded(name)}


def _delete(db: Connection, competition: Competition, account: Account, name: str) -> None:
    db.execute(drafts.delete().filter_by(**_key(competition, account, name)))
