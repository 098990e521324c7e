"""Judging one seat's decisions in one game, from what that seat knew.

An advisor that samples is noisy, and the move that it rates highest is partly the luckiest. So one look
picks the better move, and a second, by an instance with other random numbers, measures what it gains.
"""

from __future__ import annotations

import hashlib
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, field
from enum import StrEnum
from numbers import Real
from typing import Any, NamedTuple

from pitch_arena.errors import ArenaError, UsageError
from pitch_arena.launch.spec import BotSpec
from pitch_arena.play.habits import Habit, habit_of
from pitch_arena.play.loading import loaded_here
from pitch_arena.records.decisions import Decision, decisions_in
from pitch_arena.records.record import GameRecord
from pitch_arena.records.replaying import finished_game
from pitch_arena.text import one_line
from pitch_sdk import Advisor, Card, HandResult, View
from pitch_sdk.advisor import Move
from pitch_sdk.bot import NotAMove, seat_bot
from pitch_sdk.client.failures import explain

LEAST_MISTAKE = 0.02
"""The chance of winning that a move must cost, at both looks, to be listed."""


class Kind(StrEnum):
    TOO_HIGH = "bidding too high"
    TOO_LOW = "bidding too low"
    TRUMP = "choice of trump"
    LEADING = "leading"
    FOLLOWING = "following"


def move_in_words(move: Move) -> str:
    if isinstance(move, Card):
        return str(move)
    return f"a bid of {move}" if move else "a pass"


class Mistake(NamedTuple):
    decision: Decision
    better: Move
    chances: dict[Move, float]
    """From the second look."""

    @property
    def cost(self) -> float:
        return self.chances[self.better] - self.chances[self.decision.move]

    @property
    def kind(self) -> Kind:
        view, made, better = self.decision.view, self.decision.move, self.better
        if isinstance(made, Card) and isinstance(better, Card):
            if view.trump is None and made.suit is not better.suit:
                return Kind.TRUMP
            return Kind.FOLLOWING if view.trick else Kind.LEADING
        assert isinstance(made, int) and isinstance(better, int)
        return Kind.TOO_HIGH if made > better else Kind.TOO_LOW

    @property
    def habit(self) -> Habit:
        return habit_of(self.decision.view, self.decision.move, self.better)

    def reason(self, spell: Callable[[Move], str] = move_in_words) -> str:
        """Why the better move is better."""
        return self.habit.reason.format(made=spell(self.decision.move), better=spell(self.better))

    def as_json(self) -> dict[str, Any]:
        decision = self.decision
        return {
            "game": decision.game,
            "hand": decision.hand,
            "move": decision.number,
            "seat": decision.view.seat,
            "made": _as_recorded(decision.move),
            "better": _as_recorded(self.better),
            "cost": self.cost,
            "kind": self.kind.value,
            "habit": self.habit.value,
            "reason": self.reason(),
        }


@dataclass
class JudgedGame:
    record: GameRecord
    decisions: int = 0
    costs: dict[Kind, float] = field(default_factory=lambda: dict.fromkeys(Kind, 0.0))
    """Of every move that the first look would change. Where that was noise, they cancel out."""
    mistakes: list[Mistake] = field(default_factory=list)
    unclear: list[Mistake] = field(default_factory=list)
    """The other moves that the first look would change. Some cost less than nothing at the second."""


@contextmanager
def loaded_advisor(spec: BotSpec) -> Iterator[type[Advisor]]:
    """Meanwhile whatever it prints goes to standard error, so that results stay readable."""
    with redirect_stdout(sys.stderr), loaded_here(spec) as bot_class:
        if not issubclass(bot_class, Advisor):
            raise UsageError(
                f"{spec.name} cannot judge moves: name master, or a bot that extends pitch_sdk.Advisor"
            )
        yield bot_class


def judge_game(advisor: type[Advisor], record: GameRecord, seats: list[int], seed: str) -> JudgedGame:
    judged = JudgedGame(record)
    results = [scored.result() for scored in finished_game(record).history]
    looks = {
        seat: [_Look(advisor, results, ascii((seed, record.id, seat, look))) for look in (1, 2)]
        for seat in seats
    }
    for decision in decisions_in(record):
        if decision.view.seat in seats:
            judged.decisions += 1
            _judge(decision, looks[decision.view.seat], judged)
    return judged


def _judge(decision: Decision, looks: list[_Look], judged: JudgedGame) -> None:
    if len(_legal_moves(decision.view)) == 1:
        return
    first, second = looks
    chances = first.chances(decision)
    better = max(chances, key=chances.__getitem__)
    gain = chances[better] - chances[decision.move]
    if gain > 0:
        suspected = Mistake(decision, better, second.chances(decision))
        judged.costs[suspected.kind] += suspected.cost
        is_clear = min(gain, suspected.cost) >= LEAST_MISTAKE
        (judged.mistakes if is_clear else judged.unclear).append(suspected)


class _Look:
    """An advisor in one seat. Like a bot there, it is told the result of each hand once that is over."""

    def __init__(self, advisor: type[Advisor], results: list[HandResult], seed: str) -> None:
        self._class, self._results = advisor, results
        self._seed = hashlib.sha256(seed.encode()).digest()
        self._advisor: Advisor | None = None
        self._hands_told = 0

    def chances(self, decision: Decision) -> dict[Move, float]:
        try:
            self._advisor = self._advisor or seat_bot(self._class, self._seed)
            for result in self._results[self._hands_told : decision.hand]:
                self._advisor.hand_over(result)
            self._hands_told = decision.hand
            return checked_chances(self._advisor.chances(decision.view), decision.view)
        except (Exception, SystemExit) as error:
            place = place_in_words(decision)
            raise ArenaError(f"{self._class.__name__} could not judge {place}:\n{explain(error)}") from None


def place_in_words(decision: Decision) -> str:
    return f"game {one_line(decision.game)}, hand {decision.hand + 1}"


def checked_chances(chances: object, view: View) -> dict[Move, float]:
    legal = _legal_moves(view)
    if not isinstance(chances, Mapping) or not all(_is_chance(chances.get(move)) for move in legal):
        raise NotAMove(
            f"chances() returned {chances!r:.200}, not a dict with a number from 0 to 1 for each of {legal}"
        )
    return {move: float(chances[move]) for move in legal}


def _is_chance(value: object) -> bool:
    return isinstance(value, Real) and 0 <= float(value) <= 1


def _legal_moves(view: View) -> tuple[Move, ...]:
    return view.legal_bids or view.legal_cards


def _as_recorded(move: Move) -> int | str:
    return str(move) if isinstance(move, Card) else move
