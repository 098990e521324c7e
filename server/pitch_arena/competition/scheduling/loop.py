"""The scheduling loop. The store is its only source of truth, so a restart simply goes on."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from time import monotonic
from typing import Any

from pitch_arena.competition.scheduling.contest import Contest
from pitch_arena.competition.scheduling.ladder import Lane
from pitch_arena.competition.scheduling.stage import Stage
from pitch_arena.competition.submissions.checker import check_submission
from pitch_arena.store import bulletin
from pitch_arena.store.competitions import Competition, list_competitions
from pitch_arena.store.submissions import Submission, mark_connected, unchecked_submissions

_SECONDS_BETWEEN_LOOKS = 1.0
_SECONDS_BEFORE_REST = 20
_CHECKS_AT_ONCE = 4
_LANES: dict[Lane, int] = {"new": 4, "quick": 2, "slow": 2, "remote": 8}


class Scheduler:
    def __init__(
        self, stage: Stage, on_news: Callable[[], Awaitable[None]], only: Competition | None = None
    ) -> None:
        """`on_news` is awaited after each change that an organiser or an entrant has made."""
        self.contests: dict[int, Contest] = {}
        self._stage, self._desk, self._on_news = stage, stage.desk, on_news
        self._only = only
        self._nudges = -1
        self._unchecked: list[Submission] = []
        self._checks: dict[asyncio.Task[None], Submission] = {}
        self._rater: asyncio.Task[None] | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        self._posted: dict[str, Any] = {}
        self._busy_at = monotonic()

    async def run(self) -> None:
        """A failure of the arena's own ends it, with the cause."""
        try:
            while True:
                await self._step()
                with suppress(TimeoutError):
                    async with asyncio.timeout(_SECONDS_BETWEEN_LOOKS):
                        await self._stage.stirred.wait()
        finally:
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _step(self) -> None:
        self._stage.stirred.clear()
        self._collect_finished()
        if (nudges := await self._desk.read(bulletin.nudges)) != self._nudges:
            self._nudges = nudges
            await self._catch_up()
        await self._post_report()
        self._start_checks()
        self._start_finals()
        while any([self._start_job(contest) for contest in self.contests.values()]):  # noqa: C419
            pass  # each competition in turn, until the lanes are full
        if not self._rater and not all(contest.is_rated for contest in self.contests.values()):
            self._rater = self._spawn(self._rate(), stirs=False)
        if self._tasks:
            self._busy_at = monotonic()
        elif monotonic() > self._busy_at + _SECONDS_BEFORE_REST:
            await self._stage.venue.rest()

    def _spawn(self, work: Coroutine[Any, Any, None], stirs: bool = True) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        if stirs:
            task.add_done_callback(lambda _: self._stage.stirred.set())
        return task

    def _collect_finished(self) -> None:
        for task in [task for task in self._tasks if task.done()]:
            self._tasks.remove(task)
            self._checks.pop(task, None)
            self._rater = None if task is self._rater else self._rater
            for contest in self.contests.values():
                contest.jobs.pop(task, None)
            if not task.cancelled():
                task.result()

    async def _catch_up(self) -> None:
        in_hand = {submission.id for submission in self._checks.values()}
        self._unchecked = [
            each for each in await self._desk.read(unchecked_submissions) if each.id not in in_hand
        ]
        hosted = await self._desk.read(list_competitions, "hosted")
        before = {spec for contest in self.contests.values() for spec in contest.specs.values()}
        for competition in hosted:
            if competition.state == "closed":
                self.contests.pop(competition.id, None)
                await self._desk.standings(competition, exact=True)  # a bot may have been struck out
            elif not self._only or self._only.id == competition.id:
                contest = self.contests.setdefault(competition.id, Contest(self._stage, competition))
                await contest.catch_up(competition)
        for spec in before.difference(*[contest.specs.values() for contest in self.contests.values()]):
            await self._stage.venue.dismiss(spec)
        self._stage.shelf.tidy()  # only now that every bot in play has been asked for
        await self._on_news()

    def _start_checks(self) -> None:
        """An entrant's submissions are checked in order, and one at a time."""
        for submission in list(self._unchecked) if not self._stage.uploads_refused else ():
            is_their_turn = all(submission.account_id != other.account_id for other in self._checks.values())
            contest = self.contests.get(submission.competition_id)
            if contest and is_their_turn and len(self._checks) < _CHECKS_AT_ONCE:
                self._unchecked.remove(submission)
                check = self._spawn(check_submission(self._stage, contest.competition, submission))
                self._checks[check] = submission

    def _start_finals(self) -> None:
        """A submission that came in time is checked before the field is fixed."""
        checking = {submission.competition_id for submission in [*self._unchecked, *self._checks.values()]}
        for number, contest in self.contests.items():
            is_busy = contest.final or contest.jobs or number in checking
            if contest.competition.state == "final" and not is_busy:
                contest.final = self._spawn(contest.play_final())

    def _start_job(self, contest: Contest) -> bool:
        busy = Counter(job.lane for each in self.contests.values() for job in each.jobs.values())
        workers = len(self._stage.workers.names()) if self._stage.workers else 0
        free = [lane for lane, width in _LANES.items() if busy[lane] < max(width, workers)]
        if job := contest.ladder.next_job(free, self._stage.connected()):
            contest.jobs[self._spawn(contest.play_job(job))] = job
        return job is not None

    async def _rate(self) -> None:
        for contest in list(self.contests.values()):
            if not contest.is_rated:
                contest.is_rated = True
                if not (await self._desk.standings(contest.competition))[1]:
                    contest.is_rated = False

    async def _post_report(self) -> None:
        """For `pitch status`, and for whoever asks who would be in the final."""
        connected, workers = self._stage.connected(), self._stage.workers
        report: dict[str, Any] = {
            "remote": sorted(int(spec.target) for spec in connected),
            "workers": workers.names() if workers else [],
        }
        if report != self._posted:
            self._posted = report
            await self._desk.write(mark_connected, report["remote"])
            await self._desk.write(bulletin.post_report, bulletin.SERVER, report)
