"""Searching for a bot's best settings, and then finding out whether they really are better.

Every candidate plays the same deals, in stages that double its games. After each stage the worse half are
dropped. The winner's figures are flattered by luck, so only a comparison on fresh deals is reported.
"""

from __future__ import annotations

import hashlib
import json
import math
from collections.abc import Iterator, Sequence
from contextlib import aclosing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from pitch_arena.authoring.compare import MOST_GAMES, Comparison, ComparisonRun, Opponents
from pitch_arena.authoring.tune_parameters import ParametersArgument, read_parameters
from pitch_arena.authoring.tune_settings import settings_of
from pitch_arena.engine.batch import Batch, play_batch
from pitch_arena.engine.bot_pool import BotPool
from pitch_arena.errors import ArenaError
from pitch_arena.folders import data_folder
from pitch_arena.launch.process.log import new_run_folder
from pitch_arena.launch.spec import BotArgument, BotSpec, find_bots
from pitch_arena.pairings.fixtures import Fixture, game_id
from pitch_arena.pairings.keys import draw_seed, game_key, key_from_seed
from pitch_arena.play.bot_files import fingerprints
from pitch_arena.play.faults import FaultLog
from pitch_arena.play.run import (
    Progress,
    RulesArgument,
    checked_count,
    checked_workers,
    no_progress,
    table_rules,
)
from pitch_arena.referee.clock import Clock
from pitch_sdk.client.settings import Value

if TYPE_CHECKING:
    from optuna import Study, Trial

SEARCH_GAMES = 30_000
_STAGES = (1, 2, 4, 8)  # a candidate's games by the end of each, as multiples of the first
_FIRST_STAGES_IN_A_SEARCH = 100  # a candidate takes two or three on average
_USEFUL_FIRST_STAGE = 16  # games; a short search tries fewer candidates rather than go below it
_FEWEST_FIRST_STAGES = 32
_MOST_LISTED = 24
_MOST_REPEATS = 50


@dataclass(frozen=True, repr=False)
class Tuning(Comparison):
    """How the `best` settings of a search compare with the bot as it was named, on fresh deals."""

    best: dict[str, Value] = field(default_factory=dict)
    is_python: bool = True

    def rows(self) -> list[dict[str, Any]]:
        return [row | {"best": self.best} for row in super().rows()]

    def table(self) -> str:
        spelt = repr if self.is_python else json.dumps  # as the other languages write true and "text"
        best = ", ".join(f"{name} = {spelt(value)}" for name, value in self.best.items())
        if self.verdict == "better":
            step = "write this in the bot's class" if self.is_python else "make this the default in its code"
            advice = f"To keep it, {step}: {best}"
        else:
            advice = f"Keep the bot as it is: the best of the search ({best}) is not shown to be better."
        return f"{super().table()}\n{advice}"


class _Saved(msgspec.Struct):
    """A search repeats itself for a seed, so this is enough to go on from where it stopped."""

    seed: str
    wins: dict[str, list[int]] = {}
    """Each candidate's wins by the end of each stage that it has played."""


class TuningRun:
    """Call `search`, then `confirm`."""

    def __init__(
        self,
        bot: BotArgument,
        parameters: ParametersArgument,
        *,
        against: Sequence[BotArgument],
        games: int,
        rules: RulesArgument,
        players: int | None,
        seed: str | None,
        clock: Clock,
        in_process: bool,
        workers: int | None,
        data: Path | None,
    ) -> None:
        self.games = checked_count(games, "games")
        self._rules, self._clock = table_rules(rules, players, lambda _: 4), clock
        self._in_process, self._workers = in_process, checked_workers(workers, in_process)
        self._bot, *self._against = find_bots([bot, *against])
        self._opponents = Opponents([each.name for each in self._against], self._rules)
        settings = settings_of(self._bot, clock.start)
        self._parameters, self._defaults = read_parameters(parameters, settings), settings.defaults
        self._data = data_folder(data).absolute()  # a bot in this process may change folder
        self._path = self._data / "tuning" / f"{self._identity(seed)}.json"
        self._saved = _Saved(draw_seed() if seed is None else seed)
        with suppress(OSError, msgspec.DecodeError):
            self._saved = msgspec.json.decode(self._path.read_bytes(), type=_Saved)
        self.seed, self.is_resumed = self._saved.seed, bool(self._saved.wins)
        self._key = key_from_seed(f"search {self.seed}")
        shortest = min(_USEFUL_FIRST_STAGE, games // _FEWEST_FIRST_STAGES)
        self._first_stage = max(games // _FIRST_STAGES_IN_A_SEARCH, shortest, 1)
        self._logs = new_run_folder(self._data)
        self._spent: dict[str, int] = {}  # the games of each candidate
        self._faults = ""
        self._best: dict[str, Value] = {}

    @property
    def candidates(self) -> int:
        """How many have been tried."""
        return len(self._spent)

    async def search(self, progress: Progress = no_progress) -> None:
        with _new_study(self._key) as study:
            for values in self._first_candidates():
                study.enqueue_trial(values)
            async with BotPool(self._logs, in_process=self._in_process) as pool:
                repeats = 0  # few settings may all be tried before the games are spent
                while sum(self._spent.values()) < self.games and repeats < _MOST_REPEATS:
                    before = self.candidates
                    await self._try(study, study.ask(), pool, progress)
                    repeats = repeats + 1 if self.candidates == before else 0
            self._best = study.best_trial.user_attrs["values"]

    async def confirm(self, record: Path | str | None, progress: Progress = no_progress) -> None:
        self._comparison = ComparisonRun(
            self._candidate(self._best),
            self._bot,
            against=self._against,
            games=min(self.games, MOST_GAMES),
            rules=self._rules,
            players=None,
            seed=self.seed,
            clock=self._clock,
            data=self._data,
        )
        await self._comparison.play(self._in_process, record, progress, self._workers)
        self._path.unlink(missing_ok=True)

    def results(self) -> Tuning:
        comparison = self._comparison.results()
        comparison = replace(comparison, faults=comparison.faults or self._faults)
        return Tuning(**vars(comparison), best=self._best, is_python=self._bot.is_python)

    def _identity(self, seed: str | None) -> str:
        """The same for two searches only if their games would be. A notebook's class may have no source."""
        bots = [
            (bot.argument(), fingerprints(bot, self._data), bot.bot_class and id(bot.bot_class))
            for bot in [self._bot, *self._against]
        ]
        search = bots, self._parameters, self.games, self._rules, self._clock, seed
        return hashlib.sha256(ascii(search).encode()).hexdigest()[:24]

    def _first_candidates(self) -> Iterator[dict[str, Value]]:
        """The defaults, which set the standard, and then every candidate if there are few."""
        defaults = {each.name: self._defaults[each.name] for each in self._parameters}
        if all(defaults[each.name] in each for each in self._parameters):
            yield defaults
        listed = [(each.listed() or ())[: _MOST_LISTED + 1] for each in self._parameters]
        if math.prod(map(len, listed)) <= _MOST_LISTED:
            yield from (dict(zip(defaults, values, strict=True)) for values in product(*listed))

    def _candidate(self, values: dict[str, Value]) -> BotSpec:
        bot = self._bot
        kept = [setting for setting in bot.settings if setting.partition("=")[0] not in values]
        settings = (*kept, *[f"{name}={value}" for name, value in values.items()])
        name = bot.name.removesuffix("".join(f":{setting}" for setting in bot.settings))
        return replace(bot, name=name, log_name=name, settings=settings).named_with_settings()

    async def _try(self, study: Study, trial: Trial, pool: BotPool, progress: Progress) -> None:
        from optuna.trial import TrialState

        values = {each.name: each.suggest(trial) for each in self._parameters}
        trial.set_user_attr("values", values)
        candidate = self._candidate(values)
        # Under a name of its own, as an opponent may be the very same bot.
        playing = replace(candidate, name=f"trying {candidate.name}")
        wins, games = self._saved.wins.setdefault(candidate.name, []), 0
        played_before = self._spent.get(candidate.name)
        for stage, length in enumerate(_STAGES):
            deals = range(games, length * self._first_stage)
            games = deals.stop
            if stage == len(wins):
                wins.append(sum(wins[-1:]) + await self._wins_in(deals, playing, pool))
                self._save()
            self._spent[candidate.name] = played_before or games
            progress(min(sum(self._spent.values()), self.games), self.games)
            trial.report(wins[stage] / games, length)
            # A repeat ends where it did before. The pruner would count it as one more rival.
            if length != _STAGES[-1] and (games == played_before if played_before else trial.should_prune()):
                study.tell(trial, state=TrialState.PRUNED)
                break
        else:
            study.tell(trial, wins[-1] / games)
        await pool.release(playing)

    async def _wins_in(self, deals: range, candidate: BotSpec, pool: BotPool) -> int:
        fixtures = (self._fixture(deal, candidate) for deal in deals)
        bots = [candidate, *self._against]
        batch = Batch(self._rules, self._clock, bots, fixtures, processes=self._workers)
        wins, faults = 0, FaultLog(self._logs, bots)
        async with aclosing(play_batch(batch, pool)) as games:
            async for finished in games:
                for played in finished:
                    wins += played.record.is_won_by(candidate.name)
                    if not self._faults:  # one stage's are enough to show, and their games' ids are distinct
                        faults.add(played)
        self._faults = self._faults or faults.summary()
        return wins

    def _fixture(self, deal: int, candidate: BotSpec) -> Fixture:
        name = game_id(deal + 1)
        return Fixture(name, self._opponents.seating(candidate.name, deal), game_key(self._key, name))

    def _save(self) -> None:
        with suppress(OSError):  # a full disk costs only the chance to go on later
            self._path.parent.mkdir(parents=True, exist_ok=True)
            draft = self._path.with_suffix(".part")
            draft.write_bytes(msgspec.json.encode(self._saved))
            draft.replace(self._path)


@contextmanager
def _new_study(key: bytes) -> Iterator[Study]:
    """Meanwhile Optuna does not log each trial."""
    try:
        import optuna
    except ImportError:
        raise ArenaError('tuning needs Optuna: pip install "pitch-arena[tune]"') from None
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        yield optuna.create_study(
            direction="maximize",
            sampler=optuna.samplers.TPESampler(seed=int.from_bytes(key[:4])),
            pruner=optuna.pruners.SuccessiveHalvingPruner(min_resource=_STAGES[0], reduction_factor=2),
        )
    finally:
        optuna.logging.set_verbosity(verbosity)
