"""What `--param` asks for: a setting, and the values that a search may give it."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pitch_arena.authoring.tune_settings import Settings
from pitch_arena.errors import UsageError
from pitch_sdk.client.settings import BadSetting, Value

if TYPE_CHECKING:
    from optuna import Trial

Values = str | tuple[float, float] | list[Value]
"""A tuple is a range and a list is choices. Text is as on the command line."""
ParametersArgument = Mapping[str, Values] | Sequence[str]

_DIGITS = 2  # after the first of a range's width: games could not tell finer steps apart
_FORMS = "write a range, as in nerve=0.0:1.0, or choices, as in style=a,b"


@dataclass(frozen=True)
class Range:
    name: str
    low: float
    high: float
    """Both ends are included. Where they are of type `int`, so is every value."""

    def suggest(self, trial: Trial) -> Value:
        if isinstance(self.low, int) and isinstance(self.high, int):
            return trial.suggest_int(self.name, self.low, self.high)
        value = trial.suggest_float(self.name, self.low, self.high)
        decimals = _DIGITS - math.floor(math.log10(self.high - self.low))
        return min(max(round(value, decimals) + 0.0, self.low), self.high)  # adding 0.0 mends -0.0

    def listed(self) -> Sequence[Value] | None:
        if isinstance(self.low, int) and isinstance(self.high, int):
            return range(self.low, self.high + 1)
        return None

    def __contains__(self, value: Value) -> bool:
        return not isinstance(value, str) and self.low <= value <= self.high


@dataclass(frozen=True)
class Choices:
    name: str
    values: tuple[Value, ...]

    def suggest(self, trial: Trial) -> Value:
        value = trial.suggest_categorical(self.name, self.values)
        assert value is not None
        return value

    def listed(self) -> Sequence[Value] | None:
        return self.values

    def __contains__(self, value: Value) -> bool:
        return value in self.values


Parameter = Range | Choices


def read_parameters(given: ParametersArgument, settings: Settings) -> list[Parameter]:
    pairs: list[tuple[str, Values]]
    if isinstance(given, Mapping):
        pairs = list(given.items())
    else:
        pairs = [text.partition("=")[::2] for text in ([given] if isinstance(given, str) else given)]
    if not pairs:
        raise UsageError(f"there is nothing to tune: give --param, and {_FORMS}")
    parameters: dict[str, Parameter] = {}
    for name, values in pairs:
        if (name := name.strip()) in parameters:
            raise UsageError(f"{name} is tuned twice: give it once")
        try:
            parameters[name] = _parameter(name, values, settings)
        except BadSetting as error:
            raise UsageError(str(error)) from None
    return list(parameters.values())


def _parameter(name: str, values: Values, settings: Settings) -> Parameter:
    default = settings.default_of(name)
    is_number = not isinstance(default, str | bool)
    if isinstance(values, str):
        is_range = is_number and ":" in values
        words = [word.strip() for word in values.split(":" if is_range else ",")]
    elif isinstance(values, Sequence):
        is_range = is_number and isinstance(values, tuple)
        words = list(map(str, values))
    else:
        raise UsageError(f"{name} cannot be tuned over {values!r}: give a tuple (low, high) or a list")
    if len(set(words)) < 2 or (is_range and len(words) > 2):
        forms = _FORMS if is_number else f"write choices, as in {name}={default},OTHER"
        raise UsageError(f"{name} cannot be tuned over {values!r}: {forms}")
    read = [settings.read(name, word, default) for word in words]
    if not is_range:
        return Choices(name, tuple(dict.fromkeys(read)))
    low, high = [end for end in read if not isinstance(end, str)]
    if not 0 < high - low < math.inf:
        raise UsageError(
            f"{name} cannot range from {low} to {high}: give two finite numbers, the lower first"
        )
    return Range(name, low, high)
