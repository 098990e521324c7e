"""The student's part of the manual, from the same files as `docs/`."""

import re
from functools import cache
from typing import NamedTuple

from fastapi import Response
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from pitch_arena.folders import manual_folder
from pitch_arena.hosting.refusals import NotFound
from pitch_arena.web.visits import Router, Visitor

router = Router()
CONTENTS = {
    "Start here": ("tutorial", "entering"),
    "The game": ("rules", "playing", "house-bots"),
    "Your bot": ("writing-a-bot", "debugging", "languages", "review", "tuning", "search-and-learning"),
    "Look something up": ("errors", "commands", "ratings", "clocks-and-faults", "records", "protocol"),
}
_SERVED = [name for names in CONTENTS.values() for name in names]


class Page(NamedTuple):
    title: str
    html: Markup


@router.page("/docs")
def without_slash(visit: Visitor) -> Response:
    return visit.redirect(visit.url("/docs/"))


@router.page("/docs/")
def contents(visit: Visitor) -> Response:
    return visit.page("manual.html", contents=CONTENTS, pages=_pages(), shown=None)


@router.page("/docs/{topic}")
def page(visit: Visitor, topic: str) -> Response:
    if topic not in _SERVED:
        raise NotFound(f"the manual has no such page: {visit.site_url}/docs/ lists them")
    return visit.page("manual.html", contents=CONTENTS, pages=_pages(), shown=topic)


@cache
def _pages() -> dict[str, Page]:
    return {name: _rendered((manual_folder() / f"{name}.md").read_text("utf-8")) for name in _SERVED}


def _rendered(text: str) -> Page:
    parser = MarkdownIt("js-default").disable("image")
    tokens = parser.parse(text)
    for number, token in enumerate(tokens):
        token.attrs.pop("style", None)  # a column's alignment, which the Content-Security-Policy would refuse
        if token.type == "heading_open":  # named as GitHub does, since the pages link to each other so
            token.attrs["id"] = re.sub(r"[^\w -]", "", tokens[number + 1].content.lower()).replace(" ", "-")
        _mend_links(token.children or [])
    return Page(tokens[1].content, Markup(parser.renderer.render(tokens, parser.options, {})))


def _mend_links(tokens: list[Token]) -> None:
    """A link to what the site does not serve leaves only its words."""
    target = None
    for token in tokens:
        if token.type == "link_open":
            token.attrs["href"] = (target := _target(str(token.attrs["href"]))) or ""
        token.hidden = token.type in ("link_open", "link_close") and not target


def _target(link: str) -> str | None:
    """Relative, so that it works under any prefix."""
    path, mark, anchor = link.partition("#")
    if not path or path.startswith("https://"):
        return link
    if path == "../README.md":  # for how to install the arena
        return "../sdk/"
    name = path.removesuffix(".md")
    return name + mark + anchor if name in _SERVED else None
