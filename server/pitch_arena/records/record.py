"""The record of one game. Cards are held as `bytes` of codes, as in the game itself."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from pitch_arena.errors import ArenaError
from pitch_sdk import Game, Rules
from pitch_sdk.scoring import Points

FaultKind = Literal["error", "illegal", "timeout", "disconnect"]


class RecordError(ArenaError):
    """A record cannot be read, written or played through."""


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

    @property
    def won(self) -> tuple[bool, ...]:
        """Whether each seat won. When all sides tie, none did."""
        rated = any(self.ranks)
        return tuple([rated and not rank for rank in self.ranks])

    def is_won_by(self, bot: str) -> bool:
        return self.won[self.bots.index(bot)]

    def result(self) -> Result:
        faulted = frozenset(fault.seat for fault in self.faults)
        return Result(self.bots, self.ranks, self.rules.teams, faulted, self.rules)


class Result(NamedTuple):
    """As much of a game as rating it takes."""

    bots: tuple[str, ...]
    ranks: tuple[int, ...]
    teams: bool = False
    faulted: frozenset[int] = frozenset()
    """The seats that faulted."""
    rules: Rules | None = None
    """A result from elsewhere need not state them."""


class FaultDetail(NamedTuple):
    """The private side of a fault, for the bot's author alone."""

    fault: Fault
    detail: str
    """The bot's traceback or last output."""
    log: str
    """The path of the bot's log, if it has one."""


class Played(NamedTuple):
    """A game as the referee hands it over: the public record, and what is not part of that."""

    record: GameRecord
    move_times: tuple[float, ...]
    """Each seat's mean seconds a move."""
    fault_details: tuple[FaultDetail, ...] = ()
    points: tuple[Points, ...] = ()
    """Who earned each hand's points, if that is known: it spares working them out from the record."""


def record_of(
    game_id: str, game: Game, bots: Iterable[str], faults: Iterable[Fault] = (), seeds: Iterable[bytes] = ()
) -> GameRecord:
    """The record of a finished game."""
    faults = tuple(faults)
    hands = [
        HandRecord(hand.dealer, hand.dealt, hand.bids, hand.played, scores)
        for hand, _, scores in game.history
    ]
    ranks = game.ranks([fault.seat for fault in faults])
    return GameRecord(
        game_id, game.rules, tuple(bots), tuple(hands), game.scores, ranks, faults, tuple(seeds)
    )
