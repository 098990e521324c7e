"""Finding, creating and editing hosted competitions."""

from __future__ import annotations

from sqlalchemy import Connection, select

from pitch_arena.hosting.log import list_actions
from pitch_arena.hosting.refusals import Cause, Invalid, NotFound, NotNow
from pitch_arena.names import folded, quoted
from pitch_arena.store.competitions import (
    Competition,
    Phase,
    list_competitions,
)
from pitch_arena.store.tables import submissions

FIRST_NAME = "open"


def hosted_competitions(db: Connection) -> list[Competition]:
    """Newest first."""
    return list_competitions(db, "hosted")


def without_unused_first(db: Connection, competitions: list[Competition]) -> list[Competition]:
    """A server's first competition is not offered beside another, unless it has been entered or changed.

    A student who chose it by mistake would get no grade.
    """

    def is_unused(first: Competition) -> bool:
        return (
            (first.name, first.kind) == (FIRST_NAME, "hosted")
            and len(hosted_competitions(db)) > 1
            and len(list_actions(db, first)) == 1
            and not db.scalar(select(submissions.c.id).filter_by(competition_id=first.id).limit(1))
        )

    return [each for each in competitions if not is_unused(each)]


def offered_competitions(db: Connection) -> list[Competition]:
    """The hosted ones that entrants are shown, newest first."""
    return without_unused_first(db, hosted_competitions(db))


def find_hosted(db: Connection, name: str | None) -> Competition:
    """With no name: the only open competition or, when none is open, the latest."""
    hosted = hosted_competitions(db) if name else offered_competitions(db)
    if name:
        found = [competition for competition in hosted if folded(competition.name) == folded(name)]
    else:
        found = [competition for competition in hosted if competition.state is Phase.OPEN] or hosted[:1]
    names = ", ".join(competition.name for competition in (found or hosted)[:20])
    if len(found) > 1:
        raise Invalid(f"several competitions are open: choose one of {names}", Cause.SEVERAL_OPEN)
    if not found:
        problem = f"there is no hosted competition{f' called {quoted(name)}' if name else ''}"
        if hosted:
            raise NotFound(f"{problem}: choose one of {names}")
        raise NotFound(problem, Cause.NO_COMPETITION)
    return found[0]


def require_open(competition: Competition) -> None:
    if competition.state is not Phase.OPEN:
        doing = "is playing its final" if competition.state is Phase.FINAL else "is closed"
        raise NotNow(f"{competition.name} {doing}, so nothing in it can change")
