"""Accounts for the people on a roster. In public, each is known only by a drawn alias."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from sqlalchemy import Connection

from pitch_arena.errors import UsageError
from pitch_arena.hosting import events
from pitch_arena.hosting.accounts import accounts
from pitch_arena.hosting.accounts.accounts import (
    Account,
    find_user,
    hashed,
    new_token,
    renew_token,
    require_same_tokens,
    token_mark,
)
from pitch_arena.hosting.accounts.people import (
    MARKS,
    Person,
    add_person,
    all_memberships,
    all_people,
    change_person,
    memberships_in,
    people_as_of,
    set_membership,
    set_personal_token,
    token_hash_for,
)
from pitch_arena.hosting.accounts.school import forget_school_account
from pitch_arena.hosting.accounts.sessions import last_site_url, new_link
from pitch_arena.hosting.classes import teams
from pitch_arena.hosting.classes.recognition import name_key, recognise
from pitch_arena.hosting.classes.roster import Listed, Roster
from pitch_arena.hosting.classes.spreadsheets import SheetError
from pitch_arena.hosting.classes.tokens_file import Welcome
from pitch_arena.hosting.competitions.terms import Terms
from pitch_arena.hosting.entries.withdrawing import restore_bots, settle_guests, withdraw_bots
from pitch_arena.hosting.log import COMMAND_LINE, log_action
from pitch_arena.hosting.mail import links
from pitch_arena.hosting.organising.changes import make_strict
from pitch_arena.hosting.previews import preview
from pitch_arena.hosting.refusals import Cause, NotFound
from pitch_arena.names import folded
from pitch_arena.store.competitions import Competition, Phase, list_competitions
from pitch_arena.store.states import LeftClass

_ACCOUNT = "account:"
_DETAILS = {"name": "name", **MARKS}


@dataclass
class Import:
    """What an import did or, in a dry run, would do."""

    added: list[Welcome] = field(default_factory=list)
    enrolled: int = 0
    """How many became members of the competition, new people among them."""
    changes: list[str] = field(default_factory=list)
    """How the list differs from the store, in sentences. Only a sync makes these."""
    notes: list[str] = field(default_factory=list)
    withdrawn: list[str] = field(default_factory=list)
    """The bots that a sync withdraws because their owners are not listed."""
    mailed: int = 0
    """How many are to be mailed a sign-in link."""


def enrol(
    db: Connection,
    roster: Roster,
    competition: Competition | None = None,
    by: str = COMMAND_LINE,
    *,
    sync: bool = False,
    site: str = "",
    mail: bool = False,
) -> Import:
    """Add who is new. Their tokens are not kept: `mail` them links, or save those before the commit.

    Sign-in links lead to `site`, or else to where the pages are served.
    """
    importer = _Importer(db, roster, competition, by)
    with preview(db, when=not sync):
        importer.sync()
    importer.add(site or last_site_url(db))
    done = importer.outcome
    if mail:
        listed = [person for person in all_people(db) if person.id in importer.listed_ids]
        done.mailed, notes = links.welcome(db, listed, competition, site or None)
        done.notes += notes
    if done.added or done.enrolled or done.mailed or (sync and done.changes):
        counts = {**importer.counts, "withdrawn": len(done.withdrawn)} if sync else {}
        event = events.RosterImported(
            len(done.added), len(roster.people), sync, done.enrolled, mailed=done.mailed, **counts
        )
        log_action(db, competition, by, event)
    return done


class _Importer:
    def __init__(self, db: Connection, roster: Roster, competition: Competition | None, by: str) -> None:
        self._db, self._roster, self._competition, self._by = db, roster, competition, by
        self._people = all_people(db)
        self._is_enrolled = memberships_in(db, competition) if competition else {}
        self._known: dict[Person, Listed] = {}
        self._new: list[Listed] = []
        self.listed_ids: set[int] = set()
        self.counts = Counter[str]()
        """Of a sync's changes, for the log."""
        self.outcome = Import(notes=list(roster.notes))
        for listed, match in zip(roster.people, recognise(roster.people, self._people), strict=True):
            if match.clash:
                raise SheetError(roster.source, listed.line, f"{match.clash}. Nothing was imported")
            if match.guess:
                doubt = f"{listed.name!r} may have been imported already, but {match.guess}"
                way_out = "give the same id or email as then. Nothing was imported"
                raise SheetError(roster.source, listed.line, f"{doubt}: {way_out}")
            if match.person:
                self._known[match.person] = listed
            else:
                self._new.append(listed)

    def sync(self) -> None:
        changes, absent = self.outcome.changes, self._absent()
        for person, listed in self._known.items():
            changes += self._update(person, listed)
        groups = {person: listed.group for person, listed in self._known.items() if self._roster.has_groups}
        if self._competition:
            changes += [f"{person.name} has left {self._competition.name}." for person in absent]
            set_membership(self._db, self._competition, [person.id for person in absent], has_left=True)
            self.counts["left"] = len(absent)
            groups |= dict.fromkeys(self._leaving_a_team(absent), "")
        elif absent:
            who = "; ".join(person.name for person in absent[:10]) + "; and more" * (len(absent) > 10)
            self.outcome.notes.append(f"not in this list: {who}. People leave only if a competition is named")
        changes += teams.regroup(self._db, groups)
        if self._competition and self._competition.state is Phase.OPEN:
            changes += self._withdraw(self._competition, absent)

    def add(self, site: str) -> None:
        by_id = {account.id: account for account in accounts.all_accounts(self._db)}
        known = {person.id for person in self._known}
        # Two courses may each have a "Team 1".
        classmates = [
            person
            for person in all_people(self._db)
            if not self._competition or person.id in known or self._is_enrolled.get(person.id)
        ]
        classmates.sort(key=lambda person: person.id in known)
        groups = {folded(each.group_name): by_id[each.account_id] for each in classmates if each.group_name}
        namesakes = {name_key(person.name) for person in self._people if person.id not in known}
        added = []
        for listed in self._new:
            account = groups.get(folded(listed.group)) or teams.new_account(self._db)
            if listed.group:
                groups[folded(listed.group)] = account
            if account.id in by_id and (code := teams.bots_of(self._db, account)):
                self.outcome.notes.append(
                    f"{listed.name} joins {listed.group}, and will see its code: {code}"
                )
            if name_key(listed.name) in namesakes:
                self.outcome.notes.append(
                    f"{listed.name} is added beside another of that name, as the ids differ"
                )
            added.append(self._add(listed, account, site))
        self.listed_ids = known | {person.id for person in added}
        if self._competition:
            self._enrol(self._competition, [each for each in classmates if each.id in known] + added)

    def _add(self, listed: Listed, account: Account, site: str) -> Person:
        token = new_token()
        link = new_link(self._db, token, site)
        self.outcome.added.append(
            Welcome(listed.name, listed.id, listed.email, listed.group, account.name, token, link)
        )
        details = {column: getattr(listed, kind) for kind, column in _DETAILS.items()}
        return add_person(self._db, account.id, hashed(token), group_name=listed.group, **details)

    def _enrol(self, competition: Competition, people: list[Person]) -> None:
        joining = [person for person in people if not self._is_enrolled.get(person.id)]
        set_membership(self._db, competition, [person.id for person in joining])
        self.outcome.enrolled = len(joining)
        for person in joining:
            if person.id in self._is_enrolled and competition.state is Phase.OPEN:
                labels = restore_bots(self._db, competition, _account_of(self._db, person), LeftClass())
                bots = f", and these play again: {', '.join(labels)}" * bool(labels)
                self.outcome.notes.append(f"{person.name} is back{bots}")
        if joining and competition.state is Phase.OPEN:
            effects = settle_guests(self._db, competition)
            if not self._is_enrolled:
                make_strict(self._db, competition, effects.append, self._by, only=["members_only"])
            self.outcome.notes += [each.removesuffix(".") for each in effects]

    def _update(self, person: Person, listed: Listed) -> Iterator[str]:
        """An empty cell takes nothing away, since each platform's export lacks something."""
        differences = []
        for kind, column in _DETAILS.items():
            old, new = getattr(person, column), getattr(listed, kind)
            stands_in = kind == "name" and new in (listed.id, listed.email, listed.username)
            if new and new != old and not stands_in:
                change_person(self._db, person, **{column: new})
                differences.append(f"{kind} from {old or 'none'} to {new}")
        self.counts["updated"] += bool(differences)
        if self._roster.has_groups and folded(listed.group) != folded(person.group_name):
            self.counts["regrouped"] += 1
            differences.append(f"group from {person.group_name or 'none'} to {listed.group or 'none'}")
        if differences:
            yield f"{person.name}: {'; '.join(differences)}."
        yield from self._shut_out_strangers(person, listed)

    def _shut_out_strangers(self, person: Person, listed: Listed) -> Iterator[str]:
        """A detail that is corrected may have been someone else's, who has signed in by it."""
        wrong = [
            kind
            for kind in MARKS
            if (old := person.mark(kind)) and (new := getattr(listed, kind)) and folded(old) != folded(new)
        ]
        if not wrong:
            return
        by_link = "email" in wrong and links.end_mailed_links(self._db, person)
        by_school = forget_school_account(self._db, person)
        if (by_link or by_school) and (token_hash := token_hash_for(self._db, person)):
            accounts.swap_token(self._db, token_hash, hashed(new_token()))
            yield (
                f"{person.name} is signed out and their token ends, as someone else may have signed in "
                f"by the old {' or '.join(wrong)}. They can sign in again with "
                + ("their school account." if by_school else "a new link.")
            )

    def _absent(self) -> list[Person]:
        """People who were imported for no competition count as the class of any that is open to all."""
        enrolled_somewhere = {each.person_id for each in all_memberships(self._db)}
        is_open_to_all = not (self._competition and Terms.of(self._competition).members_only)
        return [
            person
            for person in self._people
            if person not in self._known
            and self._is_enrolled.get(person.id, is_open_to_all and person.id not in enrolled_somewhere)
        ]

    def _leaving_a_team(self, absent: list[Person]) -> list[Person]:
        """Those whose token would go on opening the account of a team that they are no longer in."""
        still_open = {each.id for each in list_competitions(self._db, "hosted") if each.state is Phase.OPEN}
        memberships = all_memberships(self._db)
        elsewhere = {
            each.person_id for each in memberships if each.competition_id in still_open and not each.has_left
        }
        in_use = {person.account_id for person in self._known}
        sharing = [person for person in absent if person.account_id in in_use]
        for person in sharing:
            if person.id in elsewhere:
                self.outcome.changes.append(
                    f"{person.name} stays in their team for another competition, and sees its code."
                )
        return [person for person in sharing if person.id not in elsewhere]

    def _withdraw(self, competition: Competition, absent: list[Person]) -> Iterator[str]:
        now = {person.id: person for person in all_people(self._db)}
        in_use = {now[person.id].account_id for person in self._known}
        for person in [now[each.id] for each in absent if now[each.id].account_id not in in_use]:
            if labels := withdraw_bots(self._db, competition, _account_of(self._db, person), LeftClass()):
                self.outcome.withdrawn += labels
                bots = ", ".join(labels)
                yield f"The bots of {person.name} are withdrawn, and their code and games are kept: {bots}."


def _account_of(db: Connection, person: Person) -> Account:
    return accounts.account_with_id(db, person.account_id)


def identify(db: Connection, who: str) -> tuple[Account, Person | None]:
    """By an account's name, or by a person's id, email, name or group. `account:NAME` is only the first."""
    people = all_people(db) if who and not who.startswith(_ACCOUNT) else []
    named = [p for p in people if folded(who) in map(folded, (p.roster_id, p.email, p.name, p.username))]
    found = named or list({p.account_id: p for p in people if folded(who) == folded(p.group_name)}.values())
    who = who.removeprefix(_ACCOUNT)
    if account := accounts.account_named(db, folded(who)):
        if account.is_retired:
            raise NotFound(f"{account.name} is nobody's account any more", Cause.UNKNOWN_ACCOUNT)
        # A guest picks their own name, and must not get what is meant for a student by picking that id.
        if any(person.account_id != account.id for person in found):
            raise UsageError(
                f"{who!r} is an account, and also someone on a class list: "
                f'give their email, name or alias, or "{_ACCOUNT}{account.name}" for the account'
            )
        return account, None
    if len(found) > 1:
        kind = "people" if named else "teams"
        raise UsageError(f"{who!r} could be {len(found)} {kind}: give an id, an email or an alias")
    if not found:
        return find_user(db, who), None  # which says that there is none
    return _account_of(db, found[0]), next(iter(named), None)


def identify_in(db: Connection, competition: Competition, who: str) -> Account:
    """As `identify`, but a person who has changed team since the close is still in their old one."""
    account, person = identify(db, who)
    then = [each for each in people_as_of(db, competition) if person and each.id == person.id]
    return _account_of(db, then[0]) if then else account


def token_mark_of(db: Connection, who: str) -> str:
    """Of the tokens that a new one for them would end."""
    account, person = identify(db, who)
    members = [person] if person else [each for each in all_people(db) if each.account_id == account.id]
    return token_mark(account.token_hash, *(member.token_hash for member in members))


def replace_token(db: Connection, who: str, by: str = COMMAND_LINE, seen: str = "") -> str:
    """A person's new token leaves their group's others working. An account's ends all of them.

    Those of a team can still sign in by their school or by a link, unless they were revoked.
    `seen` is what `token_mark_of` gave when the form was made.
    """
    require_same_tokens(token_mark_of(db, who), seen)
    before = all_people(db)
    account, person = _end_tokens(db, who)
    log_action(db, None, by, events.TokenReplaced(account.name))
    if person is None:
        team = [each for each in before if each.account_id == account.id]
        for member in team:
            if member.token_hash and len(team) > 1:  # someone alone signs in by the account's token
                set_personal_token(db, member, hashed(new_token()))
        return renew_token(db, account)
    set_personal_token(db, person, hashed(token := new_token()))
    return token


def revoke(db: Connection, who: str, by: str = COMMAND_LINE) -> tuple[Account, Person | None]:
    account, person = _end_tokens(db, who)
    for member in [person] if person else [each for each in all_people(db) if each.account_id == account.id]:
        forget_school_account(db, member)  # so that another can take its place
    log_action(db, None, by, events.TokenRevoked(account.name))
    return account, person


def _end_tokens(db: Connection, who: str) -> tuple[Account, Person | None]:
    account, person = identify(db, who)
    members = [member for member in all_people(db) if member.account_id == account.id]
    for member in [person] if person else members:
        set_personal_token(db, member, None)
    if not person or len(members) == 1:
        accounts.set_token(db, account, None)
    return account, person
