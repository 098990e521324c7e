"""What a `BOT` argument means."""

from __future__ import annotations

import re
import shlex
import shutil
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Literal

from pitch_arena.errors import UsageError
from pitch_arena.launch.languages import (
    Language,
    known_languages,
    language_of_file,
    language_of_folder,
    one_of,
    python_language,
)
from pitch_arena.launch.limits import Limits
from pitch_arena.launch.system import split_command
from pitch_sdk import Bot

HOUSE_GROUP = "pitch_arena.bots"
"""The entry points by which other packages add house bots. Listing them is slow, so ours are not there."""
OWN_HOUSE = {
    "random": "pitch_bots.random_bot:RandomBot",
    "timid": "pitch_bots.steady:Timid",
    "steady": "pitch_bots.steady:Steady",
    "bold": "pitch_bots.steady:Bold",
    "master": "pitch_bots.master:Master",
}
_PREFIXES = {"command": "cmd:", "stdio": "stdio:"}
_NAMED = re.compile(r"(\w[\w.-]*)=(.+)", re.DOTALL)
_WITH_CLASS = re.compile(r"(.+):([^\W\d]\w*)", re.DOTALL)
_BEFORE_SETTING = re.compile(r":(?=[^\W\d]\w*=)")

BotArgument = str | Path | type[Bot]


@dataclass(frozen=True, slots=True)
class BotSpec:
    """A bot that is not yet running."""

    name: str
    kind: Literal["house", "file", "folder", "zip", "command", "stdio", "class", "remote"]
    target: str = ""
    """A house bot's `module:Class`, an absolute path, a command line, or a remote bot's key."""
    class_name: str = ""
    """Which class of the file to take, where it has several."""
    sandbox: Limits | None = None
    bot_class: type[Bot] | None = None
    log_name: str = ""
    """What to call its log, if not by its name."""
    language: Language = field(default_factory=python_language, repr=False)
    """That of a file, a folder or a zip."""
    settings: tuple[str, ...] = ()
    """Each as `name=value`."""
    commit: str = ""
    """The `git:COMMIT:PATH` that the target is a passing copy of."""

    @property
    def is_python(self) -> bool:
        """Whether it can be loaded into this process."""
        return self.kind not in _PREFIXES and self.language.is_python

    @property
    def speaks_lines(self) -> bool:
        """Whether it plays through the bridge."""
        return self.kind == "stdio" if self.kind in _PREFIXES else self.language.protocol == "lines"

    @property
    def has_main_at_top(self) -> bool:
        """Whether it is a folder that need not be rearranged to run."""
        return self.kind == "folder" and Path(self.target, self.language.main).is_file()

    def argument(self) -> str:
        """How to name this bot again on a command line, from any folder."""
        if self.kind == "house":
            bot = next(name for name, target in _house().items() if target == self.target)
        else:
            bot = self.commit or _PREFIXES.get(self.kind, "") + self.target
        if self.kind == "stdio" and self.settings:
            bot += " "
        return ":".join(filter(None, [bot, self.class_name, *self.settings]))

    def named_with_settings(self) -> BotSpec:
        return replace(self, name=":".join([self.name, *self.settings]))


def house_names() -> list[str]:
    return sorted(_house())


def house_packages() -> list[str]:
    """The top-level modules that hold the house bots."""
    return sorted({re.split("[.:]", target)[0] for target in _house().values()})


def find_bots(arguments: Iterable[BotArgument | BotSpec]) -> list[BotSpec]:
    """A spec for each argument. Bots of one name are told apart by their settings, or else by a number."""
    found = [each if isinstance(each, BotSpec) else find_bot(each) for each in arguments]
    uses = Counter(spec.name for spec in found)
    found = [
        spec.named_with_settings() if uses[spec.name] > 1 and spec.kind != "house" else spec for spec in found
    ]
    taken = {spec.name for spec in found}
    named: dict[str, BotSpec] = {}
    for spec in found:
        name, number = spec.name, 1
        while name in named or (number > 1 and name in taken):
            number += 1
            name = f"{spec.name}-{number}"
        named[name] = replace(spec, name=name)
    return list(named.values())


def find_bot(argument: BotArgument) -> BotSpec:
    if isinstance(argument, type) and issubclass(argument, Bot):
        return BotSpec(argument.__name__, "class", bot_class=argument)
    if not isinstance(argument, str | Path):
        raise UsageError(f"{argument!r} is not a bot: give a name, a path, or a Bot class (not an instance)")
    text = str(argument)
    if (named := _NAMED.fullmatch(text)) and not _exists(text):
        return replace(find_bot(named[2]), name=named[1])
    if text.startswith("cmd:"):
        return _command("command", text.removeprefix("cmd:"))
    if text.startswith("stdio:"):
        return _stdio(text.removeprefix("stdio:"))
    if text.startswith("git:") and not _exists(text):
        return _in_a_commit(text)
    bot, settings = split_settings(text)
    if settings:
        return _with_settings(find_bot(type(argument)(bot)), settings)
    if isinstance(argument, str) and (target := _house_target(text)):
        return BotSpec(text, "house", target)
    if (with_class := _WITH_CLASS.fullmatch(text)) and not _exists(text):
        if with_class[1] in _house() and not _exists(with_class[1]):
            raise UsageError(f"{text} gives {with_class[2]} no value: write {text}=VALUE")
        return replace(_on_disk(with_class[1]), class_name=with_class[2])
    return _on_disk(text)


def split_settings(text: str) -> tuple[str, tuple[str, ...]]:
    """A bot, and the `:name=value` words after it. Those that are part of an existing path stay in it."""
    parts = _BEFORE_SETTING.split(text)
    for count in range(len(parts), 1, -1):
        bot = ":".join(parts[:count])
        with_class = _WITH_CLASS.fullmatch(bot)
        if _exists(bot) or (with_class and _exists(with_class[1])):
            return bot, tuple(parts[count:])
    return parts[0], tuple(parts[1:])


def refuse_settings(argument: str) -> None:
    """For a bot that is to be uploaded."""
    bot, settings = split_settings(argument)
    if settings:
        raise UsageError(
            f"an upload holds only files, so {' and '.join(settings)} would be lost: "
            f"write that in the code, and name just {bot}"
        )


def _with_settings(spec: BotSpec, settings: tuple[str, ...]) -> BotSpec:
    if not (spec.is_python or spec.speaks_lines):
        raise UsageError(f"a program that speaks gRPC has no settings: leave {settings[0]} off {spec.name}")
    for name, times in Counter(setting.partition("=")[0] for setting in settings).items():
        if times > 1:
            raise UsageError(f"{name} is set {times} times for {spec.name}: give it once")
    spec = replace(spec, settings=settings)
    return spec.named_with_settings() if spec.kind == "house" else spec  # or it would pass for the real one


def _on_disk(text: str) -> BotSpec:
    languages = known_languages().values()
    if not _exists(text):
        if re.search(r"[/\\.]", text):
            raise UsageError(
                f"there is no file or folder {text}: check the path, or start a bot with pitch new"
            )
        for language in languages:
            if _exists(file := text + language.suffix):
                raise UsageError(f"unknown bot {text!r}: for the file, write {file}")
        if Path.cwd().name == text:
            raise UsageError(f"unknown bot {text!r}: you are in its folder, so write . for it")
        raise UsageError(
            f"unknown bot {text!r}: the current folder has nothing of that name. "
            f"Give a bot's file, folder or zip, or one of {', '.join(house_names())}"
        )
    path = Path(text).expanduser().resolve()
    if path.is_dir():
        present = [each.main for each in languages if (path / each.main).is_file()]
        language = language_of_folder(present, languages) or _language_in(path)
        return BotSpec(path.name, "folder", str(path), language=language)
    if Path(text).suffix.lower() == ".zip":
        return BotSpec(Path(text).stem, "zip", str(path), language=_language_in(path))
    if not (found := language_of_file(Path(text), languages)):
        suffixes = one_of([*[each.suffix for each in languages], ".zip"])
        raise UsageError(f"{text} is not a {suffixes} file: for another language, write stdio:COMMAND")
    return BotSpec(Path(text).stem, "file", str(path), language=found)


def _in_a_commit(text: str) -> BotSpec:
    from pitch_arena.launch.commits import copy_of_commit

    revision, _, rest = text.removeprefix("git:").partition(":")
    path, settings = split_settings(rest)
    if not revision or not path:
        raise UsageError(f"{text} names no bot: write git:REVISION:PATH, as in git:HEAD:mybot.py")
    path, class_name = found.groups() if (found := _WITH_CLASS.fullmatch(path)) else (path, "")
    copy = copy_of_commit(revision, path)
    try:
        spec = _on_disk(str(copy.path))
    except UsageError as error:
        raise UsageError(f"{path} is no bot in {revision}: {error}") from None
    spec = replace(spec, name=f"{spec.name}-{copy.label}", class_name=class_name, commit=copy.argument)
    return _with_settings(spec, settings) if settings else spec


def _language_in(path: Path) -> Language:
    from pitch_arena.launch.packaging.finding import find
    from pitch_arena.launch.packaging.members import ArchiveError

    try:
        return find(path).main.language
    except ArchiveError as error:
        raise (UsageError if path.is_dir() else ArchiveError)(f"{path}: {error}") from None


def _stdio(line: str) -> BotSpec:
    """Settings follow a space or a file's name, as an argument such as `-Xlog:gc=debug` is the program's."""
    before, space, last = line.rpartition(" ")
    word, settings = split_settings(last)
    command = (before + space + word).rstrip()
    if settings and (not word or _ends_with_a_file(command)):
        return _with_settings(_command("stdio", command), settings)
    return _command("stdio", line)


def _ends_with_a_file(command: str) -> bool:
    try:
        last = split_command(command)[-1]
    except ValueError:  # it was cut inside quotes
        return False
    return _exists(last) or bool(shutil.which(last))


def _command(kind: Literal["command", "stdio"], line: str) -> BotSpec:
    try:
        words = split_command(line)
    except ValueError as error:
        raise UsageError(f"cannot read the command {line!r}: {error}") from None
    if not words or not shutil.which(words[0]):
        raise UsageError(
            f"{_PREFIXES[kind]}{line} names no program that can be run here: check it and the PATH"
        )
    script = next((word for word in words[1:] if _exists(word)), words[0])
    return BotSpec(Path(script).stem or shlex.quote(script), kind, line)


def _exists(text: str) -> bool:
    try:
        return bool(text) and Path(text).expanduser().exists()
    except (OSError, RuntimeError):  # too long a name, or an unknown user's home
        return False


def _house_target(name: str) -> str | None:
    is_a_path = name.endswith(".py") or "/" in name
    return OWN_HOUSE.get(name) or (None if is_a_path else _house().get(name))


@cache
def _house() -> dict[str, str]:
    from importlib.metadata import entry_points

    return {entry.name: entry.value for entry in entry_points(group=HOUSE_GROUP)} | OWN_HOUSE
