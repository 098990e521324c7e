"""What a mail says. It is written as it is sent, so the store never holds a link that works."""

from __future__ import annotations

from datetime import timedelta
from typing import NamedTuple
from urllib.parse import quote

from sqlalchemy import Connection

from pitch_arena.hosting.accounts.accounts import Account, account_with_id
from pitch_arena.hosting.accounts.people import Person, all_people, token_hash_for
from pitch_arena.hosting.accounts.sessions import LINK_LASTS, last_site_url, link_to
from pitch_arena.hosting.competitions.lookup import hosted_competitions
from pitch_arena.hosting.entries.queries import submissions_in
from pitch_arena.hosting.entries.selection import what_counts
from pitch_arena.hosting.outbox import Mail, Topic, is_waiting
from pitch_arena.store.competitions import Competition
from pitch_arena.store.states import FailedNewCheck
from pitch_arena.text import counted, one_line

_NEW_LINK_LASTS = timedelta(days=1)


class Letter(NamedTuple):
    address: str
    subject: str
    text: str


class _Words(NamedTuple):
    subject: str
    paragraphs: list[str]


def write_letter(db: Connection, mail: Mail) -> Letter | None:
    """None if it no longer applies, as when its reader's token was revoked while it waited."""
    if not is_waiting(db, mail):
        return None
    person = next(each for each in all_people(db) if each.id == mail.person_id)
    account = account_with_id(db, person.account_id)
    competition = next((each for each in hosted_competitions(db) if each.id == mail.competition_id), None)
    site = mail.site or last_site_url(db)
    if mail.topic.has_link or not competition:
        words = _link(db, mail, person, account, competition, site)
    elif mail.topic is Topic.GRADES:
        words = _grades(competition, site)
    else:
        words = _out_of_play(db, mail, account, competition, site)
    if not words:
        return None
    paragraphs = map(one_line, [f"Hello {person.name},", *words.paragraphs])
    return Letter(person.email, words.subject, "\n\n".join(paragraphs) + "\n")


def _link(
    db: Connection, mail: Mail, person: Person, account: Account, competition: Competition | None, site: str
) -> _Words | None:
    if not (token_hash := token_hash_for(db, person)):
        return None
    if mail.topic is Topic.WELCOME:
        lasts, opening = LINK_LASTS, f"You have an account at Pitch Arena. In public, you are {account.name}."
    else:
        lasts, opening = _NEW_LINK_LASTS, "A new link was asked for. If you need none, ignore this mail."
    return _Words(
        f"Your sign-in link for {competition.name if competition else 'Pitch Arena'}",
        [
            opening,
            f"This link signs you in once, within {counted(lasts.days, 'day')}. Do not pass it on.",
            link_to(db, token_hash, site, lasts),
            f"The next time that you need one, ask for it at {site}/login",
        ],
    )


def _grades(competition: Competition, site: str) -> _Words | None:
    """The grade itself stays on the server."""
    if not competition.grades_published:  # they are hidden again
        return None
    return _Words(f"Grades are published in {competition.name}", ["Sign in to see yours:", f"{site}/me"])


def _out_of_play(
    db: Connection, mail: Mail, account: Account, competition: Competition, site: str
) -> _Words | None:
    bot = next(
        (each for each in submissions_in(db, competition, account) if each.id == mail.submission_id), None
    )
    if not bot:  # its reader has changed teams
        return None
    if mail.topic is Topic.SUSPENDED:
        happened, cause = "was suspended", bot.suspension or (bot.cause if bot.is_damaged else None)
    else:
        happened, cause = "failed a new check", bot.cause if isinstance(bot.cause, FailedNewCheck) else None
    if not cause:  # it is back in play
        return None
    return _Words(
        f"{bot.label} {happened} in {competition.name}",
        [
            f"Your bot {bot.label} is out of play, as {cause}.",
            what_counts(db, competition, account),
            "Its page has the details:",
            f"{site}/me/{quote(competition.name)}/bots/{quote(bot.label, safe='@')}",
        ],
    )
