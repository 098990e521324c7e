"""Checks on the values in a record's JSON. `name` is how a refusal refers to the value."""

import reprlib
from typing import Any

from pitch_arena.records.record import RecordError
from pitch_sdk.cards import CODES, Card

_LARGEST = 2**63 - 1


def refusal(name: str, value: object, wanted: str) -> RecordError:
    if value is None:
        return RecordError(f"{name} is missing: it must be {wanted}")
    return RecordError(f"{name} cannot be {reprlib.repr(value)}: it must be {wanted}")


def mapping(name: str, value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise refusal(name, value, "a JSON object")
    return value


def listed(name: str, value: object, seats: int | None = None) -> list[Any]:
    """A list, with one entry for each of the `seats` if those are given."""
    if not isinstance(value, list) or seats not in (None, len(value)):
        raise refusal(name, value, "a list" if seats is None else f"a list of {seats}, one entry a seat")
    return value


def text(name: str, value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise refusal(name, value, "text that is not empty")
    return value


def number(name: str, value: object, lowest: int = -_LARGEST, highest: int = _LARGEST) -> int:
    # Data frames write whole numbers as 2.0.
    whole = int(value) if isinstance(value, float) and value.is_integer() else value
    if type(whole) is not int or not lowest <= whole <= highest:
        start = "" if lowest == -_LARGEST else f" from {lowest}"
        end = "" if highest == _LARGEST else f" to {highest}"
        raise refusal(name, value, f"a whole number{start}{end}")
    return whole


def numbers(
    name: str, value: object, seats: int | None, lowest: int = -_LARGEST, highest: int = _LARGEST
) -> tuple[int, ...]:
    entry = f"an entry of {name}"
    return tuple([number(entry, each, lowest, highest) for each in listed(name, value, seats)])


def cards(name: str, value: object) -> bytes:
    names = listed(name, value)
    try:
        return bytes([CODES[card] for card in names])
    except (KeyError, TypeError):
        return bytes([_card_as_typed(name, card) for card in names])


def _card_as_typed(name: str, value: object) -> int:
    if not isinstance(value, str):
        raise refusal(f"an entry of {name}", value, 'a card, such as "AS"')
    try:
        return Card.parse(value).code
    except ValueError as error:
        raise RecordError(f"in {name}, {error}") from None
