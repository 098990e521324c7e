"""The little of numpy that settling uses, on plain lists.

Importing numpy takes far longer than rating a match does, so a small field is rated on these.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Iterator
from itertools import repeat
from typing import Any

Operation = Callable[[Any, Any], Any]


def _elementwise(operation: Operation) -> Callable[[Array, Array | float], Array]:
    return lambda left, right: Array(
        map(operation, left, right if isinstance(right, Array) else repeat(right))
    )


class Array:
    def __init__(self, values: Iterable[Any]) -> None:
        self._values = list(values)

    __add__ = __radd__ = _elementwise(operator.add)
    __mul__ = __rmul__ = _elementwise(operator.mul)
    __sub__ = _elementwise(operator.sub)
    __rsub__ = _elementwise(lambda right, left: left - right)
    __truediv__ = _elementwise(operator.truediv)
    __rtruediv__ = _elementwise(lambda right, left: left / right)
    __pow__ = _elementwise(operator.pow)

    def __abs__(self) -> Array:
        return Array(map(abs, self))

    def __getitem__(self, places: Array) -> Array:
        return Array([self._values[place] for place in places])

    def __iter__(self) -> Iterator[Any]:
        return iter(self._values)

    def max(self) -> Any:
        return max(self)


def vectorize(function: Callable[[float], float]) -> Callable[[Array], Array]:
    return lambda values: Array(map(function, values))


def bincount(bins: Array, weights: Array) -> Array:
    sums = [0.0] * (bins.max() + 1)
    for place, weight in zip(bins, weights, strict=True):
        sums[place] += weight
    return Array(sums)


array = Array
exp = vectorize(math.exp)
maximum = _elementwise(max)
