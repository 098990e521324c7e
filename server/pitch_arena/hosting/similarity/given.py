"""Code that no entrant wrote: the manual's examples, a course's handout, and its references."""

from __future__ import annotations

import re
from functools import cache, lru_cache

from sqlalchemy import Connection

from pitch_arena.folders import manual_folder
from pitch_arena.hosting.competitions.staff_bots import StaffBot, references_in
from pitch_arena.hosting.entries.queries import intact_archive
from pitch_arena.hosting.similarity.code import Fingerprint, sources_in
from pitch_arena.launch.languages import built_in_languages
from pitch_arena.launch.packaging.starters import EXAMPLES, example_files
from pitch_arena.store.competitions import Competition

_EXAMPLE = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def uploaded_references(db: Connection, competition: Competition) -> list[StaffBot]:
    """Those that are not house bots, and whose code is intact."""
    return [
        StaffBot(each.name, each.hash, archive)
        for each in references_in(db, competition)
        if each.hash and (archive := intact_archive(db, each.hash))
    ]


def given_code(handout: StaffBot | None) -> list[Fingerprint]:
    """What everyone was given, beside the starters, which no `Fingerprint` has."""
    return [_manuals_code(), *([code_of(handout)] if handout else [])]


@lru_cache(maxsize=16)
def code_of(bot: StaffBot) -> Fingerprint:
    return Fingerprint(sources_in(bot.archive))


def manuals_example(page: str, file: str) -> str:
    """The one whose first line names this file."""
    return next(code for _, code in _examples_in(page) if code.startswith(f"# {file}\n"))


@cache
def _manuals_code() -> Fingerprint:
    examples = [each for page in manual_folder().glob("*.md") for each in _examples_in(page.name)]
    examples += [(".py", code) for name in EXAMPLES for code in example_files(name).values()]
    return Fingerprint({f"{number}{suffix}": code for number, (suffix, code) in enumerate(examples)})


def _examples_in(page: str) -> list[tuple[str, str]]:
    """Each with its language's suffix."""
    found = _EXAMPLE.findall((manual_folder() / page).read_text("utf-8"))
    languages = built_in_languages().values()
    suffixes = {name: each.suffix for each in languages for name in (each.name, each.suffix[1:])}
    return [(suffixes[language], code) for language, code in found if language in suffixes]
