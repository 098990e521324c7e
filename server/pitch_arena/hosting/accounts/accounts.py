"""Accounts, and the tokens and invite codes that open them. Those are stored only as hashes."""

from __future__ import annotations

import hashlib
import secrets
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, insert, select, update

from pitch_arena.hosting import events
from pitch_arena.hosting.log import COMMAND_LINE, log_action
from pitch_arena.hosting.refusals import (
    Cause,
    Invalid,
    NotFound,
    NotNow,
    Taken,
    Unauthenticated,
)
from pitch_arena.names import checked_account_name, folded, quoted
from pitch_arena.store.columns import is_storable
from pitch_arena.store.competitions import Competition
from pitch_arena.store.tables import accounts, invites, people

_MOST_USES, _MOST_DAYS = 100_000, 3650
_BAD_INVITE = "that invite code is unknown, used up or too old: ask the organiser for one"


class Account(NamedTuple):
    id: int
    name: str
    """Public: it is shown as the owner of the account's bots."""
    token_hash: str | None
    """None once revoked."""
    created_at: datetime
    is_organiser: bool = False
    is_retired: bool = False
    """Nobody's any more: its owner was erased, or its people have moved to other teams."""
    assists: int | None = None
    """The id of an assistant's competition."""

    @property
    def is_staff(self) -> bool:
        return self.is_organiser or self.assists is not None


def add_account(
    db: Connection, name: str, folded: str, token_hash: str | None, is_organiser: bool = False
) -> Account:
    db.execute(
        insert(accounts).values(
            name=name, folded=folded, token_hash=token_hash, created_at=_now(), is_organiser=is_organiser
        )
    )
    return _where(db, accounts.c.folded == folded)[0]


def account_named(db: Connection, folded: str) -> Account | None:
    return next(iter(_where(db, accounts.c.folded == folded)), None) if is_storable(folded) else None


def accounts_with_tokens(db: Connection, token_hashes: list[str]) -> list[Account]:
    """By an account's own token, or that of any person in it."""
    members = select(people.c.account_id).where(people.c.token_hash.in_(token_hashes))
    return _where(db, accounts.c.token_hash.in_(token_hashes) | accounts.c.id.in_(members))


def account_with_id(db: Connection, number: int | None) -> Account:
    if not (found := _where(db, accounts.c.id == number)):
        raise NotFound("that account is gone")
    return found[0]


def all_accounts(db: Connection) -> list[Account]:
    return _where(db)


def set_token(db: Connection, account: Account, token_hash: str | None) -> None:
    db.execute(update(accounts).where(accounts.c.id == account.id).values(token_hash=token_hash))


def retire(db: Connection, account: Account) -> None:
    db.execute(update(accounts).where(accounts.c.id == account.id).values(is_retired=True))


def swap_token(db: Connection, old_hash: str, new_hash: str) -> bool:
    """Replace a token, whether it is an account's or a person's. False if nobody has it."""
    return any(
        db.execute(update(table).where(table.c.token_hash == old_hash).values(token_hash=new_hash)).rowcount
        for table in (accounts, people)
    )


def add_invite(db: Connection, code_hash: str, uses: int, expires_at: datetime) -> None:
    db.execute(insert(invites).values(code_hash=code_hash, uses_left=uses, expires_at=expires_at))


def invite_is_usable(db: Connection, code_hash: str) -> bool:
    return db.execute(select(invites).where(_usable(code_hash))).first() is not None


def use_invite(db: Connection, code_hash: str) -> bool:
    """Take one of an invite's uses. False if it is unknown, used up or too old."""
    taking = update(invites).where(_usable(code_hash)).values(uses_left=invites.c.uses_left - 1)
    return db.execute(taking).rowcount == 1


def delete_invites(db: Connection) -> int:
    return db.execute(delete(invites)).rowcount


def _usable(code_hash: str) -> ColumnElement[bool]:
    return (invites.c.code_hash == code_hash) & (invites.c.uses_left > 0) & (invites.c.expires_at > _now())


def _where(db: Connection, *conditions: ColumnElement[bool]) -> list[Account]:
    query = select(*(accounts.c[name] for name in Account._fields)).where(*conditions)
    return [Account(*row) for row in db.execute(query.order_by(accounts.c.folded))]


def _now() -> datetime:
    return datetime.now(UTC)


def add_user(
    db: Connection, name: str, by: str = COMMAND_LINE, *, organiser: bool = False
) -> tuple[Account, str]:
    account, token = _new_account(db, name, organiser)
    made = events.OrganiserMade if organiser else events.AccountMade
    log_action(db, None, by, made(account.name))
    return account, token


def add_assistant(
    db: Connection, name: str, competition: Competition, by: str = COMMAND_LINE
) -> tuple[Account, str]:
    account, token = _new_account(db, name)
    db.execute(update(accounts).where(accounts.c.id == account.id).values(assists=competition.id))
    log_action(db, competition, by, events.AssistantMade(account.name))
    return account._replace(assists=competition.id), token


def find_user(db: Connection, name: str) -> Account:
    if account := account_named(db, folded(checked_account_name(name))):
        return account
    raise NotFound(f"there is no account called {quoted(name)}", Cause.UNKNOWN_ACCOUNT)


def renew_token(db: Connection, account: Account) -> str:
    """A new token. The old one stops working, and a revoked account works again."""
    token = new_token()
    set_token(db, account, hashed(token))
    return token


def new_invite(db: Connection, uses: int, days: float, by: str = COMMAND_LINE) -> str:
    if not 1 <= uses <= _MOST_USES:
        raise Invalid(f"an invite cannot be for {uses:,} accounts: give 1 to {_MOST_USES:,}")
    if not 0 <= days <= _MOST_DAYS:
        raise Invalid(f"an invite cannot last {days:g} days: give up to {_MOST_DAYS:,}")
    code = "-".join(secrets.token_hex(2) for _ in range(5))  # short enough to copy from a slide
    add_invite(db, hashed(code), uses, datetime.now(UTC) + timedelta(days=days))
    log_action(db, None, by, events.InviteMade(uses, days))
    return code


def cancel_invites(db: Connection, by: str = COMMAND_LINE) -> int:
    log_action(db, None, by, events.InvitesEnded())
    return delete_invites(db)


def check_invite(db: Connection, invite: str) -> None:
    if not invite_is_usable(db, hashed(invite.strip().lower())):
        raise Unauthenticated(_BAD_INVITE)


def sign_up(db: Connection, invite: str, name: str) -> tuple[Account, str]:
    if not use_invite(db, hashed(invite.strip().lower())):
        raise Unauthenticated(_BAD_INVITE)
    return _new_account(db, name)


def account_of(db: Connection, token: str) -> Account:
    if found := accounts_with_tokens(db, [hashed(token.strip())]):
        return found[0]
    raise Unauthenticated("the token is unknown or revoked: ask the organiser for one", Cause.UNKNOWN_TOKEN)


def token_mark(*token_hashes: str | None) -> str:
    """What a form knows tokens by. It changes when they do, and opens nothing."""
    return hashed(" ".join(each or "" for each in token_hashes))[:16]


def require_same_tokens(mark: str, seen: str) -> None:
    """A reload sends a form again, which must not end the token that it gave the first time."""
    if seen and seen != mark:
        raise NotNow(
            "that token has been replaced or revoked already, so nothing more was done. "
            "Use the new token that you copied or, if you have none, start again"
        )


def hashed(secret: str) -> str:
    """The secrets are long and random, so a slow or salted hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def new_token() -> str:
    return "pitch_" + secrets.token_hex(24)  # never starts like an option or a formula


def _new_account(db: Connection, name: str, organiser: bool = False) -> tuple[Account, str]:
    """A new account and its token, which is not kept."""
    name = checked_account_name(name)
    if taken := account_named(db, folded(name)):
        raise Taken(
            f"there is an account called {taken.name} already: choose another name",
            Cause.ACCOUNT_EXISTS,
            taken.name,
        )
    token = new_token()
    return add_account(db, name, folded(name), hashed(token), organiser), token
