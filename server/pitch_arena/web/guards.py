"""What every request passes through before its route: the guards, and the note of when it arrived."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from datetime import UTC, datetime

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pitch_arena.addresses import PORT_HEADER, SiteUrl
from pitch_arena.launch.limits import MEGABYTE
from pitch_arena.launch.packaging.members import MAX_UPLOAD_BYTES
from pitch_arena.web.error_pages import error_page
from pitch_arena.web.visits import OUTCOME_COOKIE, SESSION_COOKIE, cookie

LARGEST_FORM = MAX_UPLOAD_BYTES + MEGABYTE  # a bot, and the fields beside it
SECURITY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    # This gives away no path. With `no-referrer`, a browser would hide a form's Origin as well.
    "Referrer-Policy": "strict-origin",
}


async def guard(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
    _remove_prefix(request)
    refusal = _refusal(request)
    response = await (run_in_threadpool(error_page, request, *refusal) if refusal else answer(request))
    response.headers.update(SECURITY_HEADERS)
    response.headers[PORT_HEADER] = request.app.state.site.arena.rpartition(":")[2]
    is_personal = (
        request.method == "POST" or cookie(request, SESSION_COOKIE) or cookie(request, OUTCOME_COOKIE)
    )
    is_static = request.scope["path"].startswith("/static/")
    response.headers.setdefault("Cache-Control", "no-store" if is_personal and not is_static else "no-cache")
    return response


def _remove_prefix(request: Request) -> None:
    """A proxy may pass the prefix on, or take it off."""
    path, prefix = request.scope["path"], request.app.state.site.urls.prefix
    if f"{path}/".startswith(f"{prefix}/"):
        request.scope["path"] = path.removeprefix(prefix) or "/"


def _refusal(request: Request) -> tuple[int, str] | None:
    """Its status and its reason."""
    if "\0" in request.scope["path"] or b"%00" in request.scope["query_string"]:  # PostgreSQL refuses it
        return 404, "No name has that character in it"
    if request.method in ("GET", "HEAD"):
        return None
    if is_cross_site(request, request.app.state.site.public_url):
        return 403, "That form came from another site, so nothing was done"
    if "transfer-encoding" in request.headers:
        return 411, "A form must say how long it is, with Content-Length"
    if (size := int(request.headers.get("content-length", 0))) > LARGEST_FORM:
        sizes = f"That is {size / MEGABYTE:,.1f} MB, and an upload may be {MAX_UPLOAD_BYTES // MEGABYTE} MB"
        return 413, f"{sizes}: go back, and send a smaller one"
    return None


def is_cross_site(request: Request, public: SiteUrl | None) -> bool:
    """Browsers say where a form came from, in headers that no page can set, so forms need no secret.

    Sec-Fetch-Site is not sent over plain HTTP. A request with neither header is not a browser's.
    """
    origin, source = request.headers.get("origin"), request.headers.get("sec-fetch-site")
    if source:
        return source not in ("same-origin", "none")
    if origin is None:
        return False
    return origin not in (public and public.origin, f"{request.url.scheme}://{request.url.netloc}")


_KEY = "pitch.arrived"


class NoteArrival:
    """The outermost middleware, so that no wait for a thread or the store makes an upload late."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def noting() -> Message:
            message = await receive()
            if message["type"] == "http.request":
                scope[_KEY] = datetime.now(UTC)
            return message

        await self._app(scope, noting, send)


def arrival_of(request: Request) -> datetime:
    """When its body was read to the end. One that holds no form is never read."""
    arrived: datetime = request.scope.get(_KEY, datetime.now(UTC))
    return arrived
