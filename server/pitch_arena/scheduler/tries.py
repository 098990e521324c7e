"""Playing a draft against house bots, and reviewing games. Neither takes the slots of other jobs."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial

from pitch_arena.authoring.review import USUAL_ADVISOR
from pitch_arena.authoring.review_workers import SeatedGame, judge_on_workers
from pitch_arena.engine.batch import Batch, play_batch, stop_after
from pitch_arena.engine.bot_pool import BotWillNotStart
from pitch_arena.hosting.accounts.accounts import account_with_id
from pitch_arena.hosting.competitions.house_bots import house_field
from pitch_arena.hosting.competitions.terms import Terms
from pitch_arena.hosting.entries.archive_cache import LanguageUnavailable
from pitch_arena.hosting.entries.damaged_uploads import DamagedUpload
from pitch_arena.hosting.entries.queries import Submission
from pitch_arena.hosting.jobs import waiting_jobs
from pitch_arena.hosting.refusals import NotNow
from pitch_arena.hosting.tries import reviews, tries
from pitch_arena.hosting.tries.tries import FirstFault, ReviewRequest, Try, TryResult, WinRate
from pitch_arena.launch.process.log import LARGEST_LOG
from pitch_arena.launch.spec import BotSpec, find_bot
from pitch_arena.pairings.fixtures import game_id
from pitch_arena.pairings.keys import draw_key
from pitch_arena.play.confidence import ConfidenceSequence
from pitch_arena.play.judge import JudgedGame
from pitch_arena.play.match import fill_seats, table_batch
from pitch_arena.records.record import FaultDetail, GameRecord, Played
from pitch_arena.scheduler.jobs import AskedJob, Slots
from pitch_arena.scheduler.rejections import house_code_refusal, with_advice
from pitch_arena.scheduler.runner import Runner
from pitch_arena.store.competitions import Competition, competition_named
from pitch_sdk.client.loading import load_installed

_GAMES, _GAMES_WHEN_BUSY = 200, 48
_GAMES_TO_WATCH = 10
_SECONDS = 2.0  # after which no game starts, so a slow bot plays fewer
_SECONDS_TO_END = 10.0
_SECONDS_TO_START = 5.0  # since others wait while a draft hangs as it loads


@dataclass(frozen=True)
class TryJob(AskedJob[Try]):
    details_type = Try
    slots = Slots(at_once=2)
    competition: Competition = field(compare=False)

    def bots_to_keep(self) -> list[str]:
        return [self.asked.details.label]

    async def play(self, runner: Runner) -> None:
        """It is admitted again, since much can change while it waits."""
        store = runner.store
        competition = await store.read(competition_named, self.competition.name)
        account = await store.read(account_with_id, self.asked.account_id)
        await store.read(tries.admit_try, competition, account)
        code = await store.read(tries.tried_code, competition, self.asked)
        if not code:
            return  # a newer try has taken its place
        label, terms = self.asked.details.label, Terms.of(competition)
        if terms.no_house_code and (refusal := await house_code_refusal(runner, label, code)):
            await store.write(tries.finish_try, competition, self.asked, TryResult(problem=refusal))
            return
        version = await store.read(tries.version_to_compare, competition, account, self.asked.details.name)
        is_busy = len(await store.read(waiting_jobs, Try)) > self.slots.at_once
        # The key is new each time, so no try shows the deals of practice or of a grade.
        batch_of = partial(_batch, competition, _GAMES_WHEN_BUSY if is_busy else _GAMES, draw_key())
        # Only the draft gets this clock, since the other bots' processes also play on the ladder.
        hurried = replace(competition.clock, start=min(competition.clock.start, _SECONDS_TO_START))
        try:
            async with self._draft(runner, competition, code) as draft, runner.pool.started([draft], hurried):
                watched = _Watched(label, partial(runner.pool.log_of(draft).take, LARGEST_LOG))
                beside = asyncio.create_task(_wins_of_version(runner, competition, version, batch_of))
                try:
                    played = await _play(runner, batch_of(draft), watched.add)
                    old = await beside
                finally:
                    beside.cancel()
        except BotWillNotStart as failure:
            problem = with_advice(terms, str(failure))
            if failure.action.startswith("did not start within") and hurried != competition.clock:
                problem += (
                    f"\n\nA try gives a bot {hurried.start:g} s to start, since others are waiting. "
                    f"A submitted bot has {competition.clock.start:g} s."
                )
            await store.write(tries.finish_try, competition, self.asked, TryResult(problem=problem))
            return
        if not played:
            await store.write(
                tries.finish_try,
                competition,
                self.asked,
                TryResult(problem=f"{label} is so slow that no game ended in time."),
            )
            return
        rates, gain = _rates(label, _wins(label, played), version, old)
        rivals = tuple(bot.name for bot in _rivals(competition))
        result = TryResult(rates, gain, rivals, _first_fault(competition, label, played))
        await store.write(tries.finish_try, competition, self.asked, result, watched.records, watched.output)

    @asynccontextmanager
    async def _draft(self, runner: Runner, competition: Competition, code: bytes) -> AsyncIterator[BotSpec]:
        """Its process, its code and its log last only as long as the block."""
        name = f"try-{self.asked.id}"
        path = runner.pool.scratch / name / "bot.zip"
        try:
            spec = await asyncio.to_thread(
                runner.archives.spec_of_draft, competition, self.asked.details.label, path, code
            )
            log = runner.pool.log_of(spec).path
            try:
                await asyncio.to_thread(
                    log.unlink, missing_ok=True
                )  # a server that was killed may have left it
                yield spec
            finally:
                await runner.pool.release(spec)
                await asyncio.to_thread(log.unlink, missing_ok=True)
        finally:
            await asyncio.to_thread(runner.archives.remove_draft, path)


async def _wins_of_version(
    runner: Runner, competition: Competition, version: Submission | None, batch_of: Callable[[BotSpec], Batch]
) -> dict[str, bool]:
    if version:
        with suppress(BotWillNotStart, DamagedUpload, LanguageUnavailable):
            spec = await runner.store.retrying(partial(runner.archives.spec_of, competition, version))
            return _wins(version.label, await _play(runner, batch_of(spec), lambda _: None))
    return {}


def _rates(
    label: str, new: dict[str, bool], version: Submission | None, old: dict[str, bool]
) -> tuple[tuple[WinRate, ...], tuple[float, float] | None]:
    """Beside the version in play, only the deals that both have finished count."""
    shared = sorted(new.keys() & old.keys())
    if not (version and shared):
        return (WinRate(label, sum(new.values()), len(new)),), None
    pairs = ConfidenceSequence()
    for game in shared:
        pairs.add(new[game], old[game])
    ours = WinRate(label, sum(new[game] for game in shared), len(shared))
    theirs = WinRate(version.label, sum(old[game] for game in shared), len(shared))
    return (ours, theirs), pairs.interval()


@dataclass
class _Watched:
    """The first games dealt, the first win and the first fault, and their prints, before the log fills."""

    label: str
    take_output: Callable[[], bytes]
    records: list[GameRecord] = field(default_factory=list)
    output: bytes = b""
    has_fault: bool = False

    def add(self, finished: list[Played]) -> None:
        count, output = len(self.records), self.take_output()
        for game in finished:
            is_first_fault = not self.has_fault and bool(_own_faults(self.label, game))
            has_win = any(record.is_won_by(self.label) for record in self.records)
            is_first_win = not has_win and game.record.is_won_by(self.label)
            if is_first_fault or is_first_win or game.record.id <= game_id(_GAMES_TO_WATCH):
                self.records.append(game.record)
                self.has_fault |= is_first_fault
        if len(self.records) > count:
            self.output = (self.output + output)[-LARGEST_LOG:]


def _rivals(competition: Competition) -> list[BotSpec]:
    """They play in this process, which saves a round trip for each of their moves."""
    quickest = house_field(competition.rules)[: competition.rules.sides - 1]
    return [replace(bot, bot_class=load_installed(bot.target)) for bot in quickest]


def _batch(competition: Competition, games: int, key: bytes, bot: BotSpec) -> Batch:
    seats = fill_seats([bot, *_rivals(competition)], competition.rules)
    batch = table_batch(seats, competition.rules, competition.clock, games, key)
    return batch._replace(may_stop_early=True).held_to(Terms.of(competition).mean_move_time)


async def _play(runner: Runner, batch: Batch, on_finish: Callable[[list[Played]], None]) -> list[Played]:
    """The games in play get long enough to show a hang. A build or a slow start takes none of that time."""
    played: list[Played] = []
    async with runner.pool.started(batch.bots, batch.clock):
        with suppress(TimeoutError):
            async with (
                asyncio.timeout(_SECONDS_TO_END + batch.clock.move + batch.clock.bank),
                aclosing(play_batch(batch, runner.pool, stop_after(_SECONDS))) as results,
            ):
                async for finished in results:
                    played += finished
                    on_finish(finished)
    return played


def _wins(label: str, played: list[Played]) -> dict[str, bool]:
    return {game.record.id: game.record.is_won_by(label) for game in played}


def _own_faults(label: str, game: Played) -> list[FaultDetail]:
    return [each for each in game.fault_details if game.record.bots[each.fault.seat] == label]


def _first_fault(competition: Competition, label: str, played: list[Played]) -> FirstFault | None:
    if not (faulted := [game for game in played if _own_faults(label, game)]):
        return None
    fault, detail, _ = _own_faults(label, faulted[0])[0]
    return FirstFault(faulted[0].record.id, fault, with_advice(Terms.of(competition), detail), len(faulted))


@dataclass(frozen=True)
class ReviewJob(AskedJob[ReviewRequest]):
    details_type = ReviewRequest
    slots = Slots(at_once=1)
    competition: Competition = field(compare=False)

    async def play(self, runner: Runner) -> None:
        store, asked = runner.store, self.asked.details
        competition = await store.read(competition_named, self.competition.name)
        account = await store.read(account_with_id, self.asked.account_id)
        await store.read(tries.admit_entrant, competition, account)
        records = await store.read(reviews.reviewed_games, competition, account, asked)
        games = [
            (each, [seat for seat, bot in enumerate(each.bots) if bot == asked.label]) for each in records
        ]
        called_off = threading.Event()
        try:
            judged = await asyncio.to_thread(_judge, games, called_off)
        finally:
            called_off.set()
        await store.write(reviews.finish_review, competition, self.asked, judged)


def _judge(games: list[SeatedGame], called_off: threading.Event) -> list[JudgedGame]:
    """On one further process, and from a thread, since starting and ending that would hold up the games."""
    judged: list[JudgedGame] = []

    def keep(game: JudgedGame) -> None:
        if called_off.is_set():
            raise NotNow("the review was called off")
        judged.append(game)

    asyncio.run(judge_on_workers(find_bot(USUAL_ADVISOR), games, "", 1, keep, "ask for the review again"))
    return judged
