"""Joining with an invite, and signing in and out."""

import re
from typing import Annotated

from fastapi import Form, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.datastructures import UploadFile

from pitch_arena.errors import ArenaError
from pitch_arena.hosting.accounts import accounts, sessions
from pitch_arena.hosting.competitions.lookup import offered_competitions
from pitch_arena.hosting.refusals import Forbidden, Unauthenticated
from pitch_arena.names import folded
from pitch_arena.store.competitions import Phase
from pitch_arena.web.visits import OUTCOME_COOKIE, Router, Visit, Visitor, cookie

router = Router()
_Text = Annotated[str, Form()]
_Next = Annotated[str, Query(alias="next")]
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")  # a browser reads // and /\ as the start of another site


@router.page("/login")
def login_page(visit: Visitor, then: _Next = "") -> Response:
    require_privacy(visit)
    return visit.page("login.html", then=then, unsent=None)


@router.post("/login")
async def log_in(visit: Visitor, then: _Next = "", resend: bool = False, token: _Text = "") -> Response:
    require_privacy(visit)
    if resend and visit.session and not token:  # they have signed in at their school, in another tab
        return RedirectResponse(own_url(visit, then), 307)
    try:
        secret = await run_in_threadpool(_open_session, visit, token)
    except ArenaError as refusal:
        unsent = await _unsent_fields(visit.request) if resend else None
        return visit.refused(refusal, "login.html", then=then, unsent=unsent)
    target = own_url(visit, then)
    # After a 307 the browser sends the same fields again, to the form's own address.
    response = RedirectResponse(target, 307) if resend else visit.redirect(target, "You are signed in.")
    return visit.with_session(response, secret)


@router.post("/logout")
def log_out(visit: Visitor) -> Response:
    if visit.session:
        with visit.store.writing() as db:
            visit.end_session(db)
    return visit.with_session(visit.redirect(visit.url("/"), "You are signed out."), "")


@router.page("/join/{code}")
def join_page(visit: Visitor, code: str) -> Response:
    require_privacy(visit)
    try:
        with visit.site.failed_logins.counting(visit.client_host), visit.store.reading() as db:
            accounts.check_invite(db, code)
    except Unauthenticated:
        if not visit.session:
            raise
        # As when they go back, after using the invite up.
        return visit.redirect(visit.url("/me"), "That invite is no longer good, but you have joined already.")
    return visit.page("join.html", code=code)


@router.post("/join/{code}")
def join(visit: Visitor, code: str, name: _Text = "") -> Response:
    require_privacy(visit)
    if visit.session and folded(name.strip()) == folded(visit.account.name):  # as when the page is reloaded
        return visit.redirect(visit.url("/me"), "You have joined already, and your token is unchanged.")
    try:
        with visit.site.failed_logins.counting(visit.client_host), visit.store.writing() as db:
            account, token = accounts.sign_up(db, code, name)
            visit.end_session(db)
            secret = sessions.sign_in(db, token)
            open_now = [each for each in offered_competitions(db) if each.state is Phase.OPEN]
    except ArenaError as refusal:
        return visit.refused(refusal, "join.html", code=code)
    response = visit.done("joined.html", me=account, token=token, competitions=open_now)
    return visit.with_session(response, secret)


@router.get("/done")
def outcome(visit: Visitor) -> Response:
    if not (page := visit.site.outcomes.take(cookie(visit.request, OUTCOME_COOKIE))):
        notice = "That is done already. Its page is shown only once, and any token on it goes on working."
        return visit.redirect(visit.url("/me" if visit.session else "/"), notice)
    return visit.with_cookie(HTMLResponse(page), OUTCOME_COOKIE, "")


async def ask_to_sign_in(request: Request, _: Exception) -> Response:
    """A form that was sent after its session ended is kept in the sign-in page, and sent on from there."""
    visit = Visit(request, None, {})
    if request.method != "POST" or not visit.may_carry_tokens:
        return visit.redirect(visit.url("/login", next=visit.here))
    return visit.page("login.html", 401, then=visit.here, unsent=await _unsent_fields(request))


async def _unsent_fields(request: Request) -> list[tuple[str, str | UploadFile]]:
    fields = (await request.form()).multi_items()
    return [(name, value) for name, value in fields if name != "token"]


def _open_session(visit: Visit, pasted: str) -> str:
    with visit.site.failed_logins.counting(visit.client_host), visit.store.writing() as db:
        visit.end_session(db)
        return sessions.sign_in(db, pasted)


def own_url(visit: Visit, path: str) -> str:
    """Where to go after signing in. It is never another site."""
    return visit.site.urls.url(path if _OWN_PATH.fullmatch(path) else "/")


def require_privacy(visit: Visit) -> None:
    if not visit.may_carry_tokens:
        raise Forbidden(
            "over plain HTTP your token would travel in clear: use this site's https:// address, "
            "or ask the organiser to serve it with --insecure, or with --public-url behind a proxy"
        )
