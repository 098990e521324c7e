"""One game that is to be played."""

from typing import NamedTuple


class Fixture(NamedTuple):
    id: str
    bots: tuple[str, ...]
    """The name of the bot in each seat."""
    key: bytes
    """The game's own key, from which its deals and its seats' seeds are derived."""
