"""A program's settings. It is run once to list them, so that each value is checked before it plays."""

import math
import re
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from pitch_sdk.bridge.program import GREETING, found
from pitch_sdk.client.settings import BadSetting, Value, default_of, typed

HOW_TO_ADD = (
    "A starter's bot gets one from `setting`, as it is made. "
    "An older second file, such as pitch.hpp, needs replacing with that of `pitch new`"
)
_DECLARATION = re.compile(r"\ufeff?setting +([A-Za-z_]\w*) +(\w+)(?: (.*))?", re.ASCII)
_KINDS: dict[str, Value] = {"int": 0, "float": 0.0, "bool": False, "text": ""}
_ONE_WORD = re.compile(r"[!-<>-~]+")
_LARGEST_INT = 2**31 - 1


def ask_defaults(
    command: list[str],
    folder: Path | None = None,
    environment: Mapping[str, str] | None = None,
    seconds: float | None = None,
) -> dict[str, Value]:
    """A program that knows nothing of settings passes over the question, and has none."""
    try:
        done = subprocess.run(
            found(command),
            input=GREETING + b"list_settings\n",
            capture_output=True,
            cwd=folder,
            env=environment,
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        raise BadSetting(
            f"the program did not list its settings in {seconds:g} s: it must exit when its input ends"
        ) from None
    if done.returncode:
        said = (done.stdout + done.stderr)[-4000:].decode(errors="replace").strip()
        raise BadSetting(f"the program failed when it was asked for its settings:\n{said}")
    return read_defaults(done.stdout.decode(errors="replace"))


def read_defaults(printed: str) -> dict[str, Value]:
    defaults: dict[str, Value] = {}
    for declaration in filter(None, map(_DECLARATION.fullmatch, printed.splitlines())):
        name, kind, text = declaration.groups("")
        if kind in _KINDS:
            default = typed(name, text, _KINDS[kind], "declare it as a float")
            if repr(defaults.setdefault(name, default)) != repr(default):
                raise BadSetting(f"{name} has two defaults, {defaults[name]!r} and {default!r}: keep one")
    return dict(sorted(defaults.items()))


def value_for(name: str, text: str, default: Value) -> Value:
    """As `typed` gives it, if every language can read it from a line."""
    value = typed(name, text, default, "declare it as a float")
    if isinstance(value, str) and not _ONE_WORD.fullmatch(value):
        raise BadSetting(f"{name} cannot be {text!r}: give one word in ASCII, with no =")
    if isinstance(value, int) and abs(value) > _LARGEST_INT:
        raise BadSetting(f"{name} cannot be {text!r}: give a number within {_LARGEST_INT:,} of 0")
    if isinstance(value, float) and not math.isfinite(value):
        raise BadSetting(f"{name} cannot be {text!r}: give a finite number")
    return value


def settings_line(settings: Sequence[str], defaults: Mapping[str, Value]) -> bytes:
    """Each of the `settings` is `name=value`."""
    words = ["settings"]
    for setting in settings:
        name, _, text = setting.partition("=")
        value = value_for(name, text, default_of("the program", defaults, name, HOW_TO_ADD))
        words.append(f"{name}={str(value).lower() if isinstance(value, bool) else value}")
    return f"{' '.join(words)}\n".encode()
