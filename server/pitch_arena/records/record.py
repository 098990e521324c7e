"""The record of one game. Cards are held as `bytes` of codes, as in the game itself."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

from pitch_sdk import Rules

FaultKind = Literal["error", "illegal", "timeout", "disconnect"]


class Fault(NamedTuple):
    """Why a seat forfeited. `hand` and `move` (bids, then plays) count from 0."""

    seat: int
    hand: int
    move: int
    kind: FaultKind
    message: str
    """Public, so always the referee's own wording."""


class HandRecord(NamedTuple):
    dealer: int
    cards: tuple[bytes, ...]
    """Each seat's cards as dealt, sorted."""
    bids: bytes
    plays: bytes
    scores: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class GameRecord:
    id: str
    rules: Rules
    bots: tuple[str, ...]
    hands: tuple[HandRecord, ...]
    scores: tuple[int, ...]
    ranks: tuple[int, ...]
    faults: tuple[Fault, ...] = ()
    seeds: tuple[bytes, ...] = ()

    def result(self) -> Result:
        return Result(self.bots, self.ranks, self.rules.teams, frozenset(fault.seat for fault in self.faults))


class Result(NamedTuple):
    """As much of a game as rating it takes."""

    bots: tuple[str, ...]
    ranks: tuple[int, ...]
    teams: bool = False
    faulted: frozenset[int] = frozenset()
    """The seats that faulted."""
