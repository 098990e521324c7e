"""One request: who makes it, and the ways to answer it.

A route's first parameter says who may use it: a `Visitor`, an `Entrant`, an `Organiser`, or whoever has a
right in the competition that its path names, such as `MayRead`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar
from urllib.parse import quote, unquote

from fastapi import APIRouter, Depends, Query, Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response
from sqlalchemy import Connection
from starlette.requests import cookie_parser

from pitch_arena.addresses import Address
from pitch_arena.errors import ArenaError
from pitch_arena.hosting import outbox, refusals
from pitch_arena.hosting.accounts import rights
from pitch_arena.hosting.accounts.accounts import Account
from pitch_arena.hosting.accounts.rights import Right
from pitch_arena.hosting.accounts.sessions import Session, find_session, sign_out
from pitch_arena.hosting.results.visibility import find_visible
from pitch_arena.launch.packaging.members import ArchiveTooLarge
from pitch_arena.proxies import is_forwarded
from pitch_arena.store.competitions import Competition
from pitch_arena.store.failures import StoreError
from pitch_arena.web.rendering import render
from pitch_arena.web.site import Site
from pitch_arena.web.ways_out import way_out_of

SESSION_COOKIE = "pitch_session"
INVITE_COOKIE = "pitch_invite"  # the projector's: not in its address, which an organiser may well pass on
OUTCOME_COOKIE = "pitch_outcome"
_NOTICE_COOKIE = "pitch_notice"
_HOST_ONLY = "__Host-"  # a browser lets no other host, nor plain HTTP, set a cookie whose name starts so
_LONGEST_NOTICE = 300  # a cookie holds 4 KB, and a quoted character can take twelve bytes
_STATUSES: dict[type[ArenaError], int] = {
    refusals.Unauthenticated: 401,
    refusals.Forbidden: 403,
    refusals.NotFound: 404,
    refusals.Taken: 409,
    refusals.NotNow: 409,
    ArchiveTooLarge: 413,
    refusals.OverLimit: 429,
}
_Route = TypeVar("_Route", bound=Callable[..., Any])
PageNumber = Annotated[int, Query(ge=1, le=10**6)]


class Router(APIRouter):
    def page(self, path: str) -> Callable[[_Route], _Route]:
        """Like `get`, and answers HEAD too."""
        return self.api_route(path, methods=["GET", "HEAD"])


class SignInNeeded(Exception):
    """Answered by the sign-in page, which leads back to what was asked."""


@dataclass
class Visit:
    request: Request
    session: Session | None
    typed: dict[str, str]
    """The text fields of the form that was sent, if one was."""

    def __post_init__(self) -> None:
        self.site: Site = self.request.app.state.site
        self.store = self.site.store
        self.url, self.address = self.site.urls.url, self.site.urls.address

    @property
    def account(self) -> Account:
        return self.signed_in().account

    def signed_in(self) -> Session:
        if not self.session:
            raise SignInNeeded
        return self.session

    @property
    def may_organise(self) -> bool:
        return self.session is not None and rights.may(self.session.account, Right.ORGANISE)

    def may_open(self, other: Account) -> bool:
        return rights.may_open(self.account, other)

    @property
    def client_host(self) -> str:
        """The visitor's address, and not that of a trusted proxy."""
        peer = self.request.client.host if self.request.client else ""
        return self.site.proxies.visitor(peer, self.request.headers.getlist("x-forwarded-for"))

    @property
    def is_https(self) -> bool:
        return _is_https(self.request)

    @property
    def _is_on_loopback(self) -> bool:
        ends = self.client_host, self.request.url.hostname or ""
        return all(Address(end, 0).is_loopback for end in ends)

    @property
    def may_carry_tokens(self) -> bool:
        return self.is_https or self.site.insecure or self._is_on_loopback

    @property
    def sees_tournaments(self) -> bool:
        if self.may_organise:
            return True
        # Unless it is told to, nginx adds no header. But it speaks HTTP/1.0, which no browser does.
        is_proxied = is_forwarded(self.request.headers) or self.request.scope["http_version"] == "1.0"
        return self.site.is_for_own_machine and self._is_on_loopback and not is_proxied

    @property
    def site_url(self) -> str:
        """How a link that this visitor copies begins. Never mail it: it may come from their Host header."""
        return str(self.site.public_url or self.request.base_url).rstrip("/")

    def sends_mail(self) -> bool:
        with self.store.reading() as db:
            return outbox.sends_mail(db)

    @property
    def here(self) -> str:
        """This request's path and query, without the site's prefix."""
        query = self.request.scope["query_string"].decode("latin-1")
        return quote(self.request.scope["path"], safe="/@") + f"?{query}" * bool(query)

    @contextmanager
    def reading(self, name: str) -> Iterator[tuple[Connection, Competition]]:
        """The store, and the competition of that name."""
        with self.store.reading() as db:
            yield db, self._competition(db, name)

    @contextmanager
    def writing(self, name: str) -> Iterator[tuple[Connection, Competition]]:
        with self.store.writing() as db:
            yield db, self._competition(db, name)

    def _competition(self, db: Connection, name: str) -> Competition:
        if not (competition := find_visible(db, name, sees_tournaments=self.sees_tournaments)):
            raise refusals.NotFound("There is no competition of that name")
        return competition

    def page(self, template: str, status: int = 200, /, **values: Any) -> Response:
        # A script's request, as when standings refresh themselves, must not take another tab's notice.
        is_shown = self.request.headers.get("sec-fetch-dest", "document") == "document"
        notice = unquote(cookie(self.request, _NOTICE_COOKIE)) if is_shown else ""
        shared = {
            "visit": self,
            "me": self.session and self.session.account,
            "notice": notice,
            "login": self.site.login_command(self.request.url.hostname or ""),
        }
        response = HTMLResponse(render(template, self.site.urls, **shared | values), status)
        return self.with_cookie(response, _NOTICE_COOKIE, "") if notice else response

    def refused(self, refusal: ArenaError, template: str, /, **values: Any) -> Response:
        """The form's page again, with the reason beside the form and what was typed still in it."""
        if isinstance(refusal, StoreError):  # its text names the store
            reason, status = self.site.host.report_failure(refusal), 503
        else:
            reason, status = str(refusal), status_of(refusal)
        return self.page(template, status, refusal=reason, way_out=way_out_of(refusal), **values)

    def redirect(self, url: str, notice: str = "") -> Response:
        """The next page shows `notice`, once. It travels in a cookie, so it must hold no secret."""
        response = RedirectResponse(url, 303)
        if notice:
            self.with_cookie(response, _NOTICE_COOKIE, quote(notice[:_LONGEST_NOTICE], safe=""))
        return response

    def done(self, template: str, /, **values: Any) -> Response:
        """Redirects to a page that shows once what a form has done, so that a reload sends nothing again."""
        secret = self.site.outcomes.hold(bytes(self.page(template, **values).body))
        return self.with_cookie(self.redirect(self.url("/done")), OUTCOME_COOKIE, secret)

    def end_session(self, db: Connection) -> None:
        if secret := cookie(self.request, SESSION_COOKIE):
            sign_out(db, secret)

    def with_session(self, response: Response, secret: str) -> Response:
        """Signs the browser in or, with no secret, out. Whoever used it before leaves no invite in it."""
        if cookie(self.request, INVITE_COOKIE):
            self.with_cookie(response, INVITE_COOKIE, "")
        return self.with_cookie(response, SESSION_COOKIE, secret)

    def with_cookie(self, response: Response, name: str, value: str) -> Response:
        """It ends with the browser, since computers are shared. An empty value deletes it."""
        response.set_cookie(
            _HOST_ONLY * self.is_https + name,
            value,
            max_age=None if value else 0,
            path="/" if self.is_https else self.site.urls.prefix or "/",  # `__Host-` allows no other
            secure=self.is_https,
            httponly=True,
            samesite="lax",
        )
        return response


def status_of(refusal: ArenaError) -> int:
    return next((status for kind, status in _STATUSES.items() if isinstance(refusal, kind)), 400)


def session_of(request: Request) -> Session | None:
    if not (secret := cookie(request, SESSION_COOKIE)):
        return None
    with request.app.state.site.store.reading() as db:
        return find_session(db, secret)


def cookie(request: Request, name: str) -> str:
    """Its value, or nothing. Read every cookie with this, since its name differs over HTTPS."""
    # The parser strips a no-break space, behind which another host could hide a name's prefix.
    header = request.headers.get("cookie", "").encode("ascii", "replace").decode()
    return cookie_parser(header).get(_HOST_ONLY * _is_https(request) + name, "")


def _is_https(request: Request) -> bool:
    public = request.app.state.site.public_url
    return request.url.scheme == "https" or bool(public and public.is_https)


async def _visitor(request: Request, session: Annotated[Session | None, Depends(session_of)]) -> Visit:
    form = await request.form() if request.method == "POST" else {}
    typed = {name: value for name, value in form.items() if isinstance(value, str)}
    if any("\0" in value for value in typed.values()):  # PostgreSQL refuses it
        raise refusals.Invalid("the form has a NUL character in it: go back, and take that out")
    return Visit(request, session, typed)


Visitor = Annotated[Visit, Depends(_visitor)]


async def _entrant(visit: Visitor) -> Visit:
    visit.signed_in()
    return visit


async def _staff(visit: Visitor) -> Visit:
    rights.require_staff(visit.account)
    return visit


def _having(right: Right) -> Callable[[Visit], Visit]:
    def admit(visit: Visitor) -> Visit:
        if not rights.may(visit.account, right):
            name = visit.request.path_params.get("name")
            with visit.store.reading() as db:
                competition = find_visible(db, name, sees_tournaments=False) if name else None
            rights.require(visit.account, right, competition)
        return visit

    return admit


Entrant = Annotated[Visit, Depends(_entrant)]
AnyStaff = Annotated[Visit, Depends(_staff)]
"""Of any competition. The route itself must choose what they see."""
MayRead = Annotated[Visit, Depends(_having(Right.READ))]
MayExtend = Annotated[Visit, Depends(_having(Right.EXTEND))]
MaySubmit = Annotated[Visit, Depends(_having(Right.SUBMIT))]
MayGrade = Annotated[Visit, Depends(_having(Right.GRADE))]
MaySendLink = Annotated[Visit, Depends(_having(Right.SEND_LINK))]
Organiser = Annotated[Visit, Depends(_having(Right.ORGANISE))]
