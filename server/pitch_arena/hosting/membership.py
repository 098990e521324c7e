"""Who is enrolled in a competition, and so who may enter one that is for members only."""

from __future__ import annotations

from sqlalchemy import Connection

from pitch_arena.hosting.refusals import Forbidden
from pitch_arena.hosting.teams import restore_bots, withdraw_bots
from pitch_arena.hosting.terms import Terms
from pitch_arena.store.accounts import Account, all_accounts
from pitch_arena.store.competitions import Competition
from pitch_arena.store.people import Person, memberships_in, people_as_of
from pitch_arena.store.submissions import submissions_in

_NOT_A_MEMBER = "the competition is now for its members only, and its owner is not enrolled"


def people_in(db: Connection, competition: Competition) -> list[Person]:
    """Its members or, if anyone may enter, all who have not left it. Each is in their team for it."""
    enrolled, is_open_to_all = memberships_in(db, competition), not Terms.of(competition).members_only
    return [person for person in people_as_of(db, competition) if enrolled.get(person.id, is_open_to_all)]


def is_enrolled(db: Connection, competition: Competition, account: Account) -> bool:
    """Whether a class list put them in it, and not merely whether they may enter."""
    enrolled = memberships_in(db, competition)
    return any(
        enrolled.get(each.id) for each in people_as_of(db, competition) if each.account_id == account.id
    )


def admitted(db: Connection, competition: Competition, accounts: list[Account]) -> list[Account]:
    """Those of the accounts that may enter."""
    enrolled = {person.account_id for person in people_in(db, competition)}
    is_open_to_all = not Terms.of(competition).members_only
    return [each for each in accounts if each.id in enrolled or (is_open_to_all and not each.is_retired)]


def require_member(db: Connection, competition: Competition, account: Account) -> None:
    if Terms.of(competition).members_only and not admitted(db, competition, [account]):
        raise Forbidden(
            f"{competition.name} is for its members only, and {account.name} is not enrolled: "
            "ask the organiser to import a class list with you in it"
        )


def settle_guests(db: Connection, competition: Competition) -> list[str]:
    """After a change to who may enter, only their bots are in play. Returns what follows, in sentences."""
    owners = {each.account_id for each in submissions_in(db, competition)}
    entrants = [account for account in all_accounts(db) if account.id in owners]
    allowed = admitted(db, competition, entrants)
    back: list[str] = []
    withdrawn: list[str] = []
    for account in entrants:
        if account in allowed:
            back += restore_bots(db, competition, account, _NOT_A_MEMBER)
        elif Terms.of(competition).members_only:
            withdrawn += withdraw_bots(db, competition, account, _NOT_A_MEMBER)
    effects = []
    if withdrawn:
        effects.append(
            f"This withdraws the bots of those who are not enrolled: {', '.join(sorted(withdrawn))}. "
            "A bot plays again if a roster enrols its owner, or the competition is opened to all."
        )
    if back:
        effects.append(f"These bots play again, as their owners may now enter: {', '.join(sorted(back))}.")
    return effects
