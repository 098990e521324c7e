"""The scheduling loop. The store is its only source of truth, so a restart simply goes on."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from functools import partial
from time import monotonic
from typing import Any

from pitch_arena.hosting.entries.queries import mark_connected
from pitch_arena.hosting.erasing.queries import finish_earlier_erasure, unfinished_erasure
from pitch_arena.hosting.heartbeat import Heartbeat
from pitch_arena.launch.spec import BotSpec
from pitch_arena.scheduler.challenges import ChallengeJob
from pitch_arena.scheduler.checks import CheckJob
from pitch_arena.scheduler.competition import RunningCompetition
from pitch_arena.scheduler.jobs import JobQueue
from pitch_arena.scheduler.ladder import free_lanes
from pitch_arena.scheduler.runner import Runner
from pitch_arena.scheduler.scoring import AppealJob, GradingJob, PracticeJob, SamplingJob
from pitch_arena.scheduler.tries import ReviewJob, TryJob
from pitch_arena.store import signals
from pitch_arena.store.competitions import Competition, Phase, list_competitions
from pitch_arena.store.standings import current_standings, outdated_stages

_POLL_SECONDS = 0.25
_LAG_SAMPLE_SECONDS, _IDLE_LAG_SAMPLE_SECONDS = 0.1, 1.0
_IDLE_SECONDS = 20
_SECONDS_FOR_AN_ERASURE = 10
_KINDS_BY_PRIORITY = (
    CheckJob,
    TryJob,
    ReviewJob,
    ChallengeJob,
    AppealJob,
    GradingJob,
    SamplingJob,
    PracticeJob,
)


class Scheduler:
    def __init__(
        self, runner: Runner, on_change: Callable[[], Awaitable[None]], only: Competition | None = None
    ) -> None:
        """`on_change` is awaited after each change that an organiser or an entrant has made."""
        self.running: dict[int, RunningCompetition] = {}
        self._runner, self._store, self._on_change = runner, runner.store, on_change
        self._only = only
        self._change_count = -1
        self._queue = JobQueue(runner, _KINDS_BY_PRIORITY, only)
        self._rater: asyncio.Task[None] | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        self._posted: dict[str, Any] = {}
        self._busy_at = monotonic()
        self._erasure: str | None = None
        self._has_caught_up = False

    async def run(self) -> None:
        """A failure of the arena's own ends it, with the cause."""
        heartbeat = self._runner.host.heartbeat
        sampler = asyncio.create_task(self._sample_lag(heartbeat)) if heartbeat else None
        try:
            while True:
                await self._step()
                if heartbeat:
                    heartbeat.beat()
                with suppress(TimeoutError):
                    async with asyncio.timeout(_POLL_SECONDS):
                        await self._runner.wakeup.wait()
        finally:
            if sampler:
                sampler.cancel()
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _sample_lag(self, heartbeat: Heartbeat) -> None:
        """How late a timer fires. With nothing in play it is seldom set, so an idle server stays idle."""
        while True:
            pause = _LAG_SAMPLE_SECONDS if self._tasks else _IDLE_LAG_SAMPLE_SECONDS
            due = monotonic() + pause
            await asyncio.sleep(pause)
            heartbeat.note_lag(max(0.0, monotonic() - due))

    async def _step(self) -> None:
        self._runner.wakeup.clear()
        self._collect_finished()
        if (change_count := await self._store.read(signals.change_count)) != self._change_count:
            self._change_count = change_count
            await self._catch_up()
        await self._runner.pool.release_idle(keeping=self._needed())
        await self._post_report()
        self._queue.start_jobs(self._spawn)
        self._start_finals()
        while any([self._start_ladder_job(run) for run in self.running.values()]):  # noqa: C419
            pass  # each competition in turn, until the lanes are full
        if not self._rater and not all(run.is_rated for run in self.running.values()):
            self._rater = self._spawn(self._rate(), wakes=False)
        if self._tasks:
            self._busy_at = monotonic()
        elif monotonic() > self._busy_at + _IDLE_SECONDS:
            await self._runner.pool.release_idle()

    def _spawn(self, work: Coroutine[Any, Any, None], wakes: bool = True) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        if wakes:
            task.add_done_callback(lambda _: self._runner.wakeup.set())
        return task

    def _collect_finished(self) -> None:
        for task in [task for task in self._tasks if task.done()]:
            self._tasks.remove(task)
            self._queue.running.pop(task, None)
            self._rater = None if task is self._rater else self._rater
            for run in self.running.values():
                run.jobs.pop(task, None)
                run.final = None if task is run.final else run.final
            if not task.cancelled():
                task.result()

    async def _catch_up(self) -> None:
        await self._queue.catch_up()
        await self._catch_up_erasure()
        hosted = await self._store.read(list_competitions, "hosted")
        outdated = await self._store.read(outdated_stages)  # so that past rounds cost next to nothing
        for competition in hosted:
            # A strike changes the ladder's ratings too.
            if competition.deciding_stage == "final" and (competition.id, "ladder") in outdated:
                await self._store.retrying(
                    partial(current_standings, self._store.sync, competition, "ladder")
                )
            if competition.state is Phase.CLOSED:
                if (run := self.running.pop(competition.id, None)) and run.final:
                    run.final.cancel()
                if (competition.id, "final") in outdated:  # a bot may have been struck out
                    await self._store.standings(competition, exact=True)
            elif not self._only or self._only.id == competition.id:
                run = self.running.setdefault(competition.id, RunningCompetition(self._runner, competition))
                await run.catch_up(competition)
        await asyncio.to_thread(self._runner.archives.tidy)  # now that every bot in play has been asked for
        await self._on_change()

    async def _catch_up_erasure(self) -> None:
        """One that has just been made is left for a while to the process that made it."""

        async def finish(pause: float) -> None:
            await asyncio.sleep(pause)
            await asyncio.to_thread(finish_earlier_erasure, self._store.sync, self._runner.tell)

        if (mark := await self._store.read(unfinished_erasure)) and mark != self._erasure:
            self._spawn(finish(_SECONDS_FOR_AN_ERASURE if self._has_caught_up else 0))
        self._erasure, self._has_caught_up = mark, True

    def _needed(self) -> Callable[[BotSpec], bool]:
        """An upload that is neither in play nor in a job has no more use for its process or folder."""
        in_play = {spec for run in self.running.values() for spec in run.specs.values()}
        kept = {label for job in self._queue.running.values() for label in job.bots_to_keep()}
        return lambda spec: spec.kind != "zip" or spec in in_play or spec.name in kept

    def _start_finals(self) -> None:
        for run in self.running.values():
            is_busy = run.final or run.jobs or self._queue.holds_up_final(run.competition)
            if run.competition.state is Phase.FINAL and not is_busy:
                run.final = self._spawn(run.play_final())

    def _start_ladder_job(self, run: RunningCompetition) -> bool:
        busy = Counter(job.lane for each in self.running.values() for job in each.jobs.values())
        people_wait = self._queue.urgent_jobs_wait() or (self._tries_go_first() and not run.ladder.is_overdue)
        free = free_lanes(busy, len(self._runner.workers.names()), self._runner.pool.most_alive, people_wait)
        if job := run.ladder.next_job(free, self._runner.connected()):
            run.jobs[self._spawn(run.play_job(job))] = job
        return job is not None

    def _tries_go_first(self) -> bool:
        """With no workers, a try and the ladder share this process."""
        is_trying = any(isinstance(job, TryJob) for job in self._queue.running.values())
        return is_trying and self._runner.workers.is_this_process

    async def _rate(self) -> None:
        for run in list(self.running.values()):
            if not run.is_rated:
                run.is_rated = True
                if not (await self._store.standings(run.competition))[1]:
                    run.is_rated = False

    async def _post_report(self) -> None:
        """For `pitch status`, and for whoever asks who would be in the final."""
        report: dict[str, Any] = {
            "remote": self._runner.connected_ids(),
            "workers": self._runner.workers.names(),
        }
        if report != self._posted:
            self._posted = report
            await self._store.write(mark_connected, report["remote"])
            await self._store.write(signals.post_status, signals.SERVER, report)
