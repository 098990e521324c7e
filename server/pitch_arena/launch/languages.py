"""The table of languages: each one's main file, and how a bot in it is built and run."""

from __future__ import annotations

import os
import re
import tomllib
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache
from pathlib import Path, PurePath
from typing import Annotated, Final, Literal

import msgspec

from pitch_arena.errors import UsageError
from pitch_arena.records.decoding import read_text
from pitch_arena.records.toml import parse_toml

PLACEHOLDER: Final = re.compile(r"\{(\w+)\}")
_PLACEHOLDERS = ("main", "out", "exe", "heap_mb", "python", "package")
_NAME = re.compile(r"[a-z][a-z0-9_-]{0,29}")
_Word = Annotated[str, msgspec.Meta(pattern=r"\A[^\x00]+\Z")]


class Language(msgspec.Struct, frozen=True, forbid_unknown_fields=True, cache_hash=True):
    """One entry of the table. The top of languages.toml describes the fields."""

    main: Annotated[str, msgspec.Meta(pattern=r"\A\w[\w-]*\.\w+\Z")]
    run: Annotated[tuple[_Word, ...], msgspec.Meta(min_length=1)]
    name: str = ""
    title: str = ""
    protocol: Literal["lines", "grpc"] = "lines"
    build: tuple[_Word, ...] = ()
    build_seconds: Annotated[float, msgspec.Meta(gt=0, le=600)] = 30
    version: tuple[_Word, ...] = ()
    home: tuple[_Word, ...] = ()
    reads: tuple[Annotated[str, msgspec.Meta(pattern=r"\A/[^/\x00][^\x00]*\Z")], ...] = ()
    install: str = "install it"
    warm_up: Annotated[float, msgspec.Meta(ge=0, le=60)] = 0
    uses: str = ""
    helper_suffixes: tuple[_Word, ...] = ()
    other_mains: tuple[_Word, ...] = ()
    layouts: tuple[Annotated[tuple[_Word, ...], msgspec.Meta(min_length=1)], ...] = ()
    leave_out: tuple[_Word, ...] = ()
    packages_folder: str = ""
    project_files: tuple[_Word, ...] = ()
    imports: str = ""
    forwarder: str = ""
    starts: str = ""
    sample: str = ""
    needs: str = ""
    other_sources: tuple[_Word, ...] = ()
    other_program: str = ""
    package: str = ""
    build_files: tuple[tuple[Annotated[str, msgspec.Meta(pattern=r"\A\w[\w.-]*\Z")], str], ...] = ()
    resources: bool = False
    node_modules: bool = False

    def check(self) -> None:
        """For a user's file only, as compiling these patterns would slow the start of every command."""
        for placeholder in PLACEHOLDER.findall(" ".join([*self.build, *self.run])):
            if placeholder not in _PLACEHOLDERS:
                raise ValueError(f"{{{placeholder}}} means nothing: use one of {', '.join(_PLACEHOLDERS)}")
        for key, pattern, what in (
            ("uses", self.uses, "file"),
            ("imports", self.imports, "package"),
            ("package", self.package, "package"),
            ("other_program", self.other_program, "function"),
        ):
            try:
                if pattern and re.compile(pattern).groups != 1:
                    raise ValueError(f"`{key}` needs exactly one group, around the name of the {what}")
            except (re.error, OverflowError) as error:
                raise ValueError(f"`{key}` is not a regular expression: {error}") from None

    @property
    def suffix(self) -> str:
        return PurePath(self.main).suffix.lower()

    @property
    def suffixes(self) -> tuple[str, ...]:
        """Those that a main file may have."""
        return self.suffix, *(PurePath(main).suffix.lower() for main in self.other_mains if self.starts)

    def main_that_starts(self, name: str) -> bytes:
        """A main file for a bot whose own must keep its name and its place."""
        return self.starts.replace("{main}", name).encode()

    def package_line(self, source: str) -> re.Match[str] | None:
        """Its group is the package's name."""
        matches = re.finditer(self.package, source) if self.package else ()
        return next((found for found in matches if found[1]), None)

    @property
    def is_python(self) -> bool:
        return self.name == "python"


def read_languages(file: Path, known: Mapping[str, Language]) -> dict[str, Language]:
    """The `known` languages with those of a file. Under a known name, it changes the keys that it gives."""
    text = read_text(file, most=1_000_000).text
    try:
        return _with_entries(known, parse_toml(text), Language.check)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"cannot use the languages in {file}: {error}. See docs/languages.md") from None


@cache
def built_in_languages() -> dict[str, Language]:
    return _with_entries({}, tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")))


def known_languages() -> dict[str, Language]:
    """By name, Python first: the built-in ones, and those of the file that `PITCH_LANGUAGES` names."""
    own = os.environ.get("PITCH_LANGUAGES")
    return _with_own_file(Path(own).expanduser()) if own else built_in_languages()


def python_language() -> Language:
    return built_in_languages()["python"]


def language_named(text: str) -> Language:
    """From its name, its title or its suffix, in any letter case: `cpp`, `C++`, `js`."""
    for language in known_languages().values():
        if text.strip().lower() in (language.name, language.title.lower(), language.suffix[1:]):
            return language
    raise UsageError(f"there is no language called {text!r}: choose from {', '.join(known_languages())}")


def language_of_file(file: PurePath, languages: Iterable[Language]) -> Language | None:
    return next((language for language in languages if file.suffix.lower() in language.suffixes), None)


def language_of_folder(names: Collection[str], languages: Iterable[Language]) -> Language | None:
    """From the names of a bot's files. The first in the table wins, as a Python bot may bring C++ along."""
    return next((language for language in languages if language.main in names), None)


def one_of(words: Iterable[str]) -> str:
    """
    >>> one_of(["bot.py", "bot.js", "bot.rs"]), one_of(["bot.py"])
    ('bot.py, bot.js or bot.rs', 'bot.py')
    """
    *others, last = list(words) or ["none"]
    return f"{', '.join(others)} or {last}" if others else last


@cache
def _with_own_file(file: Path) -> dict[str, Language]:
    return read_languages(file, built_in_languages())


def _with_entries(
    known: Mapping[str, Language],
    entries: Mapping[str, object],
    check: Callable[[Language], None] = lambda _: None,
) -> dict[str, Language]:
    table = dict(known)
    for written, entry in entries.items():
        name = written.lower()
        if not _NAME.fullmatch(name) or not isinstance(entry, dict):
            raise ValueError(f"{written!r} is not a language: start each with a plain name, as in [perl]")
        if name == "python" and name in table:
            raise ValueError("[python] cannot be changed, as it is the Python that runs the arena")
        before = msgspec.structs.asdict(table[name]) if name in table else {"title": written}
        try:
            table[name] = msgspec.convert({**before, **entry, "name": name}, Language)
            check(table[name])
        except (msgspec.ValidationError, ValueError) as error:
            raise ValueError(f"in [{written}], {error}") from None
        for other in table.values():
            if other.name != name and other.main.lower() == table[name].main.lower():
                raise ValueError(f"[{written}] and [{other.name}] cannot both have {other.main} as main file")
    return table
