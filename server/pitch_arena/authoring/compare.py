"""Whether a new bot wins more often than an old one."""

from __future__ import annotations

import html
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from typing import Any, Literal

from pitch_arena.authoring.compare_file import BotCode, Bounds, EarlierGames, Setup
from pitch_arena.engine.batch import Batch
from pitch_arena.errors import UsageError
from pitch_arena.folders import data_folder
from pitch_arena.launch.process.log import new_run_folder
from pitch_arena.launch.spec import BotArgument, BotSpec, find_bots
from pitch_arena.names import quoted
from pitch_arena.pairings.fixtures import Fixture, game_id
from pitch_arena.pairings.keys import draw_seed, game_key, key_from_seed
from pitch_arena.play.confidence import ConfidenceSequence
from pitch_arena.play.faults import FaultLog
from pitch_arena.play.match import playing
from pitch_arena.play.run import Progress, RulesArgument, checked_count, no_progress, table_rules
from pitch_arena.ratings.standings import rules_json
from pitch_arena.ratings.table import rules_line
from pitch_arena.records.codec import to_json
from pitch_arena.records.record import FaultDetail, Played
from pitch_arena.records.writing import RecordFile
from pitch_arena.referee.clock import Clock
from pitch_arena.text import counted, table_text
from pitch_sdk import Rules

Verdict = Literal["better", "worse", "passed", "failed", "undecided"]
"""With bounds a bot has passed or failed, and without them it is better or worse."""
MOST_GAMES = 10_000
NEGLIGIBLE = 0.005
_FIGURES = ("verdict", "difference", "low", "high", "games")
COLUMNS = (*_FIGURES, "seats", "par")


@dataclass(frozen=True, repr=False)
class Comparison:
    """`difference` is the new bot's win rate less the old one's, within `low` and `high` at 95%."""

    verdict: Verdict
    difference: float
    low: float
    high: float
    games: int
    """How many each of the two played."""
    wins: dict[str, int]
    seed: str
    faults: str = ""
    rules: Rules | None = None
    bounds: Bounds | None = None

    def rows(self) -> list[dict[str, Any]]:
        """One plain row, as in `--format json`."""
        bounds = {"bounds": list(self.bounds)} if self.bounds else {}
        return [{name: getattr(self, name) for name in _FIGURES} | rules_json(self.rules) | bounds]

    def table(self) -> str:
        rows = [[name, f"{wins:,}", f"{wins / max(1, self.games):.1%}"] for name, wins in self.wins.items()]
        figures = (
            f"Difference in win rate: {self.difference * 100:+.1f} points "
            f"(95% interval {self.low * 100:+.1f} to {self.high * 100:+.1f}), "
            f"over {counted(self.games, 'game')} each."
        )
        table = table_text(["Bot", "Wins", "Win rate"], rows)
        return "\n".join([table, "", rules_line(self.rules), self._conclusion(), figures])

    def _conclusion(self) -> str:
        new, old = self.wins
        if self.bounds:
            low, high = self.bounds
            if self.verdict == "passed":
                return f"Passed: {new} is {_beyond(low, 'better', 'worse')} than {old}."
            if self.verdict == "failed":
                return f"Failed: {new} is {_beyond(-high, 'worse', 'better')} than {old}."
            return f"Undecided: it would take more games to rule out a difference of {low:g} or of {high:g}."
        if self.verdict != "undecided":
            return f"{new} is {self.verdict} than {old}."
        if max(-self.low, self.high) <= NEGLIGIBLE:
            return f"Undecided: {new} and {old} are as good as equal."
        return f"Undecided: it would take more games to tell {new} from {old}."

    def __repr__(self) -> str:
        return "\n\n".join(filter(None, [self.table(), self.faults]))

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"


def _beyond(points: float, this_way: str, that_way: str) -> str:
    """
    >>> [_beyond(points, "better", "worse") for points in (2, 0, -1)]
    ['more than 2 points better', 'better', 'less than 1 point worse']
    """
    amount = f"{abs(points):g} point{'' if abs(points) == 1 else 's'}"
    if points < 0:
        return f"less than {amount} {that_way}"
    return f"more than {amount} {this_way}" if points else this_way


def read_bounds(given: Bounds | str) -> Bounds:
    try:
        low, high = map(
            float, given.replace("\N{MINUS SIGN}", "-").split(",") if isinstance(given, str) else given
        )
        if -100 < low < high < 100:
            return low, high
    except (TypeError, ValueError):
        pass
    raise UsageError(
        f"the bounds cannot be {quoted(str(given))}: give LOW,HIGH in points of win rate, "
        "between -100 and 100 and with LOW below HIGH, as in -1.5,0"
    )


def verdict_of(evidence: ConfidenceSequence, bounds: Bounds | None) -> Verdict:
    """However often it is asked, each verdict is ever wrong with a chance of at most 1 in 40."""
    if not bounds:
        return "better" if evidence.is_above(0) else "worse" if evidence.is_below(0) else "undecided"
    low, high = bounds[0] / 100, bounds[1] / 100
    passes, fails = evidence.is_above(low), evidence.is_below(high)
    if passes and (not fails or evidence.difference >= (low + high) / 2):
        return "passed"
    return "failed" if fails else "undecided"


class Opponents:
    """The bots that fill the other sides of a table."""

    def __init__(self, names: Sequence[str], rules: Rules) -> None:
        room = rules.sides - 1
        if not 0 < len(names) <= room:
            raise UsageError(f"this table has room for {counted(room, 'opponent')}, not {len(names)}")
        self._names, self._rules = list(islice(cycle(names), room)), rules

    def seating(self, bot: str, deal: int) -> tuple[str, ...]:
        """Everyone moves one seat on with each deal."""
        rules, sides = self._rules, [bot, *self._names]
        return tuple(sides[rules.side_of(seat) - deal % rules.sides] for seat in range(rules.players))


class ComparisonRun:
    """Each deal is played twice, with the new bot and then the old in one seat (with teams, on one side)."""

    def __init__(
        self,
        new: BotArgument | BotSpec,
        old: BotArgument | BotSpec,
        *,
        against: Sequence[BotArgument | BotSpec],
        games: int | None,
        rules: RulesArgument,
        players: int | None,
        seed: str | None,
        clock: Clock,
        data: Path | None,
        bounds: Bounds | str | None = None,
        resume: Path | str | None = None,
        allow_changed: bool = False,
    ) -> None:
        """On resuming, the rules, the seed and the bounds are the file's unless they are given."""
        earlier = self._earlier = None if resume is None else EarlierGames(resume)
        self._bounds = None if bounds is None else read_bounds(bounds)
        if earlier and earlier.setup:
            self._bounds = self._bounds or earlier.setup.bounds
            seed = earlier.setup.seed if seed is None else seed
        self.seed = draw_seed() if seed is None else seed
        self._rules = table_rules(
            rules or (earlier.rules if earlier else None),
            players,
            lambda _: earlier.rules.players if earlier else 4,
        )
        self._specs, self._clock, self._data = find_bots([new, old, *against]), clock, data_folder(data)
        self._wins = {spec.name: 0 for spec in self._specs[:2]}
        self._opponents = Opponents([spec.name for spec in self._specs[2:]], self._rules)
        self._logs = new_run_folder(self._data)
        self._faults = FaultLog(self._logs, self._specs)
        self._evidence = ConfidenceSequence()
        self._early: dict[str, Played] = {}
        if earlier:
            earlier.require_same(self._setup(), allow_changed)
            self._count_earlier(earlier)
        usual = (self.played // MOST_GAMES + 1) * MOST_GAMES
        self.games = usual if games is None else checked_count(games, "games")

    @property
    def played(self) -> int:
        """How many games each of the two has played."""
        return self._evidence.pairs

    @property
    def is_decided(self) -> bool:
        evidence = self._evidence
        return verdict_of(evidence, self._bounds) != "undecided" or (
            not self._bounds and evidence.is_above(-NEGLIGIBLE) and evidence.is_below(NEGLIGIBLE)
        )

    async def play(
        self,
        in_process: bool,
        record: Path | str | None,
        progress: Progress = no_progress,
        workers: int | None = None,
    ) -> None:
        is_over = self.is_decided or self.played >= self.games
        if record is None and self._earlier and not is_over:
            record = self._earlier.path
        if record is None:
            setup, writing = None, None
        else:
            path = Path(record) if str(record) == "-" else Path(record).absolute()  # a bot may change folder
            setup = self._setup(path)
            writing = RecordFile(path, self._earlier_lines(setup))
        with writing or nullcontext() as file:
            if is_over:
                return
            fixtures = self._fixtures(range(self.played, self.games))
            batch = Batch(self._rules, self._clock, self._specs, fixtures, may_stop_early=True)
            async with playing(batch, self._logs, in_process, workers) as games:
                async for finished in games:
                    self._early.update({played.record.id: played for played in finished})
                    while pair := self._next_pair():
                        if file and setup:
                            first, second = (to_json(played.record) for played in pair)
                            file.write_line(first if self.played else setup.added_to(first))
                            file.write_line(second)
                        self._count_pair(*pair)
                        if self.is_decided:
                            return
                    progress(self.played, self.games)

    def estimate(self) -> str:
        """The difference so far, short enough to go beside a progress bar."""
        low, high = self._evidence.interval()
        return f"{self._evidence.difference * 100:+.1f} points ({low * 100:+.1f} to {high * 100:+.1f})"

    def results(self) -> Comparison:
        evidence = self._evidence
        figures = verdict_of(evidence, self._bounds), evidence.difference, *evidence.interval(), self.played
        return Comparison(
            *figures, dict(self._wins), self.seed, self._faults.summary(), self._rules, self._bounds
        )

    def _setup(self, *records: Path) -> Setup:
        records += (self._earlier.path,) if self._earlier else ()
        bots = {spec.name: BotCode.of(spec, self._data, records) for spec in self._specs}
        return Setup.of(self.seed, self._bounds, self._clock, bots)

    def _count_earlier(self, earlier: EarlierGames) -> None:
        for number, pair in enumerate(earlier.pairs()):
            for record, due in zip(pair, self._fixtures([number]), strict=True):
                if record.rules != self._rules:
                    raise earlier.refusal("was played under other rules", "leave out --rules and --players")
                if record.id != due.id or record.seeds != pair[0].seeds:
                    cause = f"is not one comparison's games in order ({due.id} is missing or misplaced)"
                    raise earlier.refusal(cause, "name a file that pitch compare wrote")
                if record.bots != due.bots:
                    raise earlier.refusal(
                        f"has other bots or seats ({record.id} has {', '.join(record.bots)})"
                    )
            details = [tuple(FaultDetail(fault, "", "") for fault in record.faults) for record in pair]
            self._count_pair(*map(Played, pair, [(), ()], details))

    def _earlier_lines(self, setup: Setup) -> Iterator[bytes]:
        for number, line in enumerate(self._earlier.lines(2 * self.played) if self._earlier else ()):
            yield line if number else setup.added_to(line)

    def _fixtures(self, pairs: Iterable[int]) -> Iterator[Fixture]:
        key = key_from_seed(self.seed)
        for pair in pairs:
            for number, name in enumerate(self._wins, 2 * pair + 1):
                seats = self._opponents.seating(name, pair)
                yield Fixture(game_id(number), seats, game_key(key, game_id(2 * pair + 1)))

    def _next_pair(self) -> tuple[Played, Played] | None:
        """Pairs count in the order dealt: short games end first, and would bias an early stop."""
        new, old = (game_id(2 * self.played + number) for number in (1, 2))
        if new in self._early and old in self._early:
            return self._early.pop(new), self._early.pop(old)
        return None

    def _count_pair(self, *pair: Played) -> None:
        won = [played.record.is_won_by(name) for played, name in zip(pair, self._wins, strict=True)]
        self._evidence.add(*won)
        for played, name, win in zip(pair, self._wins, won, strict=True):
            self._wins[name] += win
            self._faults.add(played)
