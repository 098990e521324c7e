"""The people behind the accounts that came from a roster, and the competitions that they are enrolled in."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from pitch_arena.hosting.accounts.accounts import account_with_id
from pitch_arena.store.competitions import Competition
from pitch_arena.store.tables import former_teams, members, people

MARKS = {"id": "roster_id", "email": "email", "username": "username"}
"""The columns of a class list that tell people apart, and the field of a `Person` that holds each."""


class Person(NamedTuple):
    id: int
    account_id: int
    name: str
    roster_id: str
    email: str
    group_name: str
    token_hash: str | None
    username: str

    def mark(self, kind: str) -> str:
        """Some platforms put a # before an id."""
        value: str = getattr(self, MARKS[kind])
        return value.removeprefix("#") if kind == "id" else value


class Membership(NamedTuple):
    competition_id: int
    person_id: int
    has_left: bool


def add_person(db: Connection, account_id: int, token_hash: str, **details: str) -> Person:
    adding = people.insert().values(account_id=account_id, token_hash=token_hash, **details)
    db.execute(adding)
    return Person._make(db.execute(select(people).filter_by(token_hash=token_hash)).one())


def all_people(db: Connection) -> list[Person]:
    return [Person(*row) for row in db.execute(select(people).order_by(people.c.id))]


def change_person(db: Connection, person: Person, **changes: Any) -> None:
    db.execute(people.update().where(people.c.id == person.id).values(**changes))


def set_personal_token(db: Connection, person: Person, token_hash: str | None) -> None:
    change_person(db, person, token_hash=token_hash)


def token_hash_for(db: Connection, person: Person) -> str | None:
    """Of the token that their links and sessions belong to. A team's would let a revoked member in."""
    if person.token_hash or sum(each.account_id == person.account_id for each in all_people(db)) > 1:
        return person.token_hash
    return account_with_id(db, person.account_id).token_hash


def all_memberships(db: Connection) -> list[Membership]:
    return [Membership(*row) for row in db.execute(select(members))]


def memberships_in(db: Connection, competition: Competition) -> dict[int, bool]:
    """By the id of each person who has been enrolled, whether they still are."""
    rows = db.execute(select(members).where(members.c.competition_id == competition.id))
    return {row.person_id: not row.has_left for row in rows}


def set_membership(
    db: Connection, competition: Competition, person_ids: Iterable[int], *, has_left: bool = False
) -> None:
    for person_id in person_ids:
        key = {"competition_id": competition.id, "person_id": person_id}
        db.execute(members.delete().filter_by(**key))
        db.execute(members.insert().values(**key, has_left=has_left))


def people_as_of(db: Connection, competition: Competition) -> list[Person]:
    """Everyone, in the team that they have for this competition."""
    rows = db.execute(select(former_teams).where(former_teams.c.competition_id == competition.id))
    then = {row.person_id: {"account_id": row.account_id, "group_name": row.group_name} for row in rows}
    return [person._replace(**then.get(person.id, {})) for person in all_people(db)]


def keep_former_team(db: Connection, competition: Competition, person: Person) -> None:
    """Only the first is kept: that is the team that they had at the close."""
    key = {"competition_id": competition.id, "person_id": person.id}
    if not db.execute(select(former_teams).filter_by(**key)).first():
        db.execute(
            former_teams.insert().values(**key, account_id=person.account_id, group_name=person.group_name)
        )


def forget_former_team(db: Connection, competition: Competition, person: Person) -> None:
    db.execute(former_teams.delete().filter_by(competition_id=competition.id, person_id=person.id))
