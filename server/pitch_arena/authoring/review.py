"""A review of a bot's recorded games: the habits that cost it most, and its mistakes."""

from __future__ import annotations

import html
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pitch_arena.authoring.review_habits import CASES, Case, HabitCost, ranked_habits
from pitch_arena.authoring.review_workers import SeatedGame, judge_games
from pitch_arena.errors import ArenaError, UsageError
from pitch_arena.launch.spec import BotArgument, find_bot
from pitch_arena.names import folded, quoted
from pitch_arena.play.habits import Habit
from pitch_arena.play.judge import LEAST_MISTAKE, JudgedGame, Kind, Mistake, move_in_words, place_in_words
from pitch_arena.play.narration import describe_view, seat_names
from pitch_arena.play.run import Progress, checked_count, no_progress
from pitch_arena.records.record import GameRecord, RecordError
from pitch_arena.records.verifying import disagreements
from pitch_arena.text import counted, one_line, percent, table_text

USUAL_ADVISOR = "master"
USUAL_TOP = 10
HOSTED_GAMES = 100
_MOST_NAMES_SHOWN = 20


@dataclass(frozen=True, repr=False)
class Review:
    """It prints as the loss by habit, and then cases of the costliest habits."""

    name: str
    advisor: str
    judged: list[JudgedGame]

    @property
    def games(self) -> int:
        return len(self.judged)

    @property
    def decisions(self) -> int:
        """Every move that the bot made. One that it had no choice in costs nothing."""
        return sum(game.decisions for game in self.judged)

    @property
    def loss(self) -> float:
        """The chance of winning that a decision cost, on average."""
        return sum(self.loss_by_kind().values())

    def loss_by_kind(self) -> dict[Kind, float]:
        """Each kind's part of `loss`, largest first."""
        costs = {kind: max(0.0, sum(game.costs[kind] for game in self.judged)) for kind in Kind}
        largest_first = sorted(costs, key=costs.__getitem__, reverse=True)
        return {kind: costs[kind] / max(1, self.decisions) for kind in largest_first}

    @cached_property
    def habits(self) -> list[HabitCost]:
        """Costliest first."""
        return ranked_habits(self.judged)

    def cases(self, top: int | None = None) -> list[Case]:
        """Mistakes in the order of their habits. Each habit in turn gives a few, until there are `top`."""
        turns = [
            (place // CASES, rank, place)
            for rank, each in enumerate(self.habits)
            for place in range(len(each.cases))
        ]
        chosen = sorted((rank, place) for _, rank, place in sorted(turns)[:top])
        return [self.habits[rank].cases[place] for rank, place in chosen]

    def costliest(self, top: int | None = None) -> list[Case]:
        found = [(game.record, mistake) for game in self.judged for mistake in game.mistakes]
        return sorted(found, key=lambda pair: -pair[1].cost)[:top]

    def rows(self, top: int | None = None) -> list[dict[str, Any]]:
        """One plain row a mistake, costliest first, as in `--format json`."""
        return [mistake.as_json() for _, mistake in self.costliest(top)]

    def as_json(self, top: int | None = None) -> dict[str, Any]:
        return {
            "name": self.name,
            "advisor": self.advisor,
            "games": self.games,
            "decisions": self.decisions,
            "loss": self.loss,
            "habits": [each.as_json() for each in self.habits],
            "kinds": {kind.value: loss for kind, loss in self.loss_by_kind().items()},
            "mistakes": self.rows(top),
        }

    def summary(self) -> str:
        return (
            f"{one_line(self.name)} made {counted(self.decisions, 'decision')} in "
            f"{counted(self.games, 'game')}. As {one_line(self.advisor)} judges them, "
            f"each cost it {self.loss:.2%} of a win, on average."
        )

    def habit_rows(self) -> list[tuple[str, str, str, int]]:
        """Each habit's name, its loss in a game, the interval of that, and its count of mistakes."""
        return [
            (_titled(each.habit), percent(each.cost), f"{each.low:.1%} to {each.high:.1%}", len(each.cases))
            for each in self.habits
        ]

    def text(self, top: int = USUAL_TOP) -> str:
        if not self.habits:
            return f"{self.summary()}\n\nNo move was found to cost {LEAST_MISTAKE:.0%} of a win or more."
        habits = table_text(["Habit", "Loss a game", "95% interval", "Mistakes"], self.habit_rows())
        cases = ["\n".join(_describe(place, *case)) for place, case in enumerate(self.cases(top), 1)]
        return "\n\n".join([self.summary(), habits, *cases])

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"


class ReviewRun:
    def __init__(
        self,
        records: Iterable[GameRecord],
        name: str,
        *,
        opponent: str = "",
        advisor: BotArgument = USUAL_ADVISOR,
        games: int | None = None,
        seed: str | None = None,
        workers: int | None = None,
    ) -> None:
        """Takes the first `games` of the records in which that bot played, against any `opponent`."""
        self._name, self._advisor, self._seed = name, find_bot(advisor), seed or ""
        self._workers = None if workers is None else checked_count(workers, "workers")
        if self._advisor.kind == "class" and (workers or 1) > 1:
            raise UsageError("a class cannot be sent to workers: name the advisor's file instead")
        most = None if games is None else checked_count(games, "games")
        self._games = _games_of(name, opponent, records, most)
        self._judged: list[JudgedGame] = []

    @property
    def game_count(self) -> int:
        return len(self._games)

    async def judge(self, progress: Progress = no_progress) -> None:
        def keep(game: JudgedGame) -> None:
            self._judged.append(game)
            progress(len(self._judged), len(self._games))

        await judge_games(self._advisor, self._games, self._seed, self._workers, keep)

    def results(self) -> Review:
        """Of the games judged so far."""
        return Review(self._name, self._advisor.name, self._judged)


def verdict_in_words(mistake: Mistake) -> str:
    made, better = mistake.decision.move, mistake.better
    return (
        f"It chose {move_in_words(made)}, which wins {percent(mistake.chances[made])} of games. "
        f"Better was {move_in_words(better)}, which wins {percent(mistake.chances[better])}."
    )


def _titled(habit: Habit) -> str:
    return habit[0].upper() + habit[1:]


def _describe(place: int, record: GameRecord, mistake: Mistake) -> Iterator[str]:
    decision = mistake.decision
    yield f"{place}. {_titled(mistake.habit)}: {percent(mistake.cost)} in {place_in_words(decision)}"
    yield from describe_view(decision.view, seat_names(record.bots))
    yield f"  {verdict_in_words(mistake)}"
    yield f"  {mistake.reason()}"


def _games_of(name: str, opponent: str, records: Iterable[GameRecord], most: int | None) -> list[SeatedGame]:
    games: list[SeatedGame] = []
    others: set[str] = set()
    met: set[str] = set()
    for record in records:
        if not (seats := _seats_of(name, record)):
            others.update(record.bots)
            continue
        if opponent:
            sides = {record.rules.side_of(seat) for seat in seats}
            rivals = {seat for seat in range(record.rules.players) if record.rules.side_of(seat) not in sides}
            if rivals.isdisjoint(_seats_of(opponent, record)):
                met.update(record.bots[seat] for seat in rivals)
                continue
        if wrong := disagreements(record):
            raise RecordError(f"game {one_line(record.id)} breaks the rules (see pitch verify): {wrong[0]}")
        games.append((record, seats))
        if len(games) == most:
            break
    if games:
        return games
    if opponent and (met or not others):
        way_out = f"choose from {_some_of(met)}" if met else "leave out --opponent"
        raise UsageError(f"{quoted(name)} has no game here against {quoted(opponent)}: {way_out}")
    if not others:
        raise ArenaError(
            f"there are no games of {quoted(name)} to review: record some with pitch match --record"
        )
    raise UsageError(f"no bot called {quoted(name)} played in these games: choose from {_some_of(others)}")


def _some_of(names: set[str]) -> str:
    more = " and others" if len(names) > _MOST_NAMES_SHOWN else ""
    return ", ".join(map(one_line, sorted(names)[:_MOST_NAMES_SHOWN])) + more


def _seats_of(name: str, record: GameRecord) -> list[int]:
    """A name stands for all its versions, and `name@version` for one. Its exact spelling comes first."""
    if name in record.bots:
        return [seat for seat, label in enumerate(record.bots) if label == name]
    return [
        seat
        for seat, label in enumerate(record.bots)
        if folded(name) in (folded(label), folded(label.rsplit("@", 1)[0]))
    ]
