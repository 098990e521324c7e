"""A bot's settings: the class attributes that `mybot.py:nerve=0.5` may change."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterable, Mapping
from enum import Enum
from functools import partialmethod

from pitch_sdk.bot import Bot, seat_bot

Value = bool | int | float | str

HOW_TO_ADD = "A setting is a class attribute that holds a number, text, True or False"
_TRUTHS = {"true": True, "yes": True, "on": True, "1": True}
_TRUTHS |= {"false": False, "no": False, "off": False, "0": False}


class BadSetting(Exception):
    """The message says what would do instead."""


def defaults_of(bot_class: type[Bot]) -> dict[str, Value]:
    """The public class attributes that are numbers, text or truth values, inherited ones too."""
    attributes: dict[str, object] = {}
    for base in reversed(bot_class.__mro__):
        attributes |= vars(base)
    return {
        name: value
        for name, value in sorted(attributes.items())
        if isinstance(value, Value) and not isinstance(value, Enum) and not name.startswith("_")
    }


def default_of(owner: str, defaults: Mapping[str, Value], name: str, how_to_add: str = HOW_TO_ADD) -> Value:
    if name in defaults:
        return defaults[name]
    if defaults:
        advice = "its settings are " + ", ".join(f"{known}={value}" for known, value in defaults.items())
    else:
        advice = f"it has none. {how_to_add}"
    raise BadSetting(f"{owner} has no setting {name!r}: {advice}")


def typed(name: str, text: str, default: Value, for_fractions: str = "") -> Value:
    """The text as a value of the default's type."""
    if isinstance(default, str):
        return text
    if isinstance(default, bool):
        if (word := text.strip().lower()) not in _TRUTHS:
            raise BadSetting(f"{name} cannot be {text!r}: give true or false")
        return _TRUTHS[word]
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if math.isnan(number):
        raise BadSetting(f"{name} cannot be {text!r}: give a number, such as {default}")
    if isinstance(default, float):
        return number
    if not number.is_integer():
        for_fractions = for_fractions or f"write its default as {default}.0"
        raise BadSetting(f"{name} cannot be {text!r}: give a whole number, or {for_fractions}")
    try:
        return int(text)  # which loses no digits
    except ValueError:
        return int(number)


def apply_settings(bot_class: type[Bot], settings: Iterable[str]) -> None:
    """Change the class itself. Each setting is `name=value`."""
    values = {}
    for setting in settings:
        name, _, text = setting.partition("=")
        values[name] = typed(name, text, default_of(bot_class.__name__, defaults_of(bot_class), name))
    for name, value in values.items():
        setattr(bot_class, name, value)
    if values and dataclasses.is_dataclass(bot_class):  # its __init__ would put the defaults back
        fields = {field.name for field in dataclasses.fields(bot_class) if field.init}
        arguments = {name: value for name, value in values.items() if name in fields}
        bot_class.__init__ = partialmethod(bot_class.__init__, **arguments)
    if values:
        _require_kept(bot_class, values)


def _require_kept(bot_class: type[Bot], values: dict[str, Value]) -> None:
    try:
        bot = seat_bot(bot_class, b"")
    except Exception:
        return  # its first game reports this, as for a bot with no settings
    for name, value in values.items():
        if (found := getattr(bot, name)) != value:
            raise BadSetting(
                f"{name}={value} would have no effect, as {bot_class.__name__}.__init__ sets self.{name} "
                f"to {found!r}: remove that assignment, and keep the default in the class"
            )
