"""What a bot is told when a hand or a game is over."""

from dataclasses import dataclass

from pitch_sdk.view import Trick


@dataclass(frozen=True, slots=True)
class HandResult:
    """A finished hand. One that was thrown in has no tricks."""

    bids: tuple[tuple[int, int], ...]
    """`(seat, amount)` in bidding order."""
    tricks: tuple[Trick, ...]
    points: tuple[int, ...]
    """How many points each seat's side took, whether or not it was set back."""
    scores: tuple[int, ...]
    """Each seat's score after the hand."""


@dataclass(frozen=True, slots=True)
class GameResult:
    """A finished game, with one entry a seat."""

    scores: tuple[int, ...]
    ranks: tuple[int, ...]
    """How many sides finished ahead: the winner has 0."""
