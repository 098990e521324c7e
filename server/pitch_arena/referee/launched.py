"""A bot whose process the arena starts, and starts again after a crash or a hang."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, Protocol

from pitch_arena.referee.blame import suspected_turns
from pitch_arena.referee.clock import Clock, Stopwatch
from pitch_arena.referee.pace import Cores
from pitch_arena.referee.table import Forfeit, Seat
from pitch_arena.referee.timing import ProcessTimer
from pitch_arena.referee.wire_player import Link, WirePlayer
from pitch_sdk.v1.referee_pb2 import Hello

MOST_RESTARTS = 5
START_TRIES = 3
_BATCH_SECONDS = 0.1
_SECONDS_IN_START_SLOT = 3
_SECONDS_TO_EXIT = 5


class Process(Protocol):
    pid: int
    ticket: str
    ended: asyncio.Future[str]
    """How it ended, in words that may be made public."""

    def marker(self) -> int: ...

    def unsent_output(self) -> str: ...

    def recent_output(self) -> str: ...

    def set_thinking(self, thinking: bool) -> None: ...

    def interrupt(self) -> None: ...

    def kill(self) -> None: ...


class SharedResources:
    """What the bots of one referee share."""

    def __init__(self, cores: int) -> None:
        self.stopwatch = Stopwatch()
        self.cores = Cores(cores)
        self.start_slots = asyncio.Semaphore(2 * cores)
        """Bots start a few at a time, as not every system tells how long one has waited for a core."""


class LaunchedPlayer(WirePlayer):
    _timer: ProcessTimer

    def __init__(
        self,
        launch: Callable[[], Awaitable[Process]],
        note: Callable[[str], None],
        resources: SharedResources,
        warm_up: float = 0.0,
    ) -> None:
        super().__init__(resources.stopwatch, _BATCH_SECONDS)
        self.start_seconds: float | None = None
        """How long it last took to start, if it ever has."""
        self.last_fault = Forfeit("disconnect", "did not start")
        self._launch, self._note, self._resources = launch, note, resources
        self._warm_up = warm_up
        self._run_task: asyncio.Task[None] | None = None
        self._process: Process | None = None
        self._started = asyncio.Event()
        """Set once the process has said hello, or has ended."""
        self._timeout: Forfeit | None = None
        """Why the arena is ending the process."""
        self._stopping = False
        self._failures_in_a_row = 0
        self._suspects: list[Seat] = []
        """Seats whose turns are asked again one at a time, to find the one that ends the process."""
        self._largest_batch: int | None = None
        """Set when a batch ends the process, as its size may be why, until one turn is found at fault."""

    @property
    def is_running(self) -> bool:
        return self._run_task is not None

    async def start(self, clock: Clock) -> bool:
        """Get ready for a batch, and forget earlier crashes. False if the bot has never managed to start."""
        if not self._seats:
            self._failures_in_a_row, self._clock = 0, clock
        if self._stopping and self._run_task:
            await asyncio.wait([self._run_task])
        for _ in range(START_TRIES):
            self._ensure_running()
            await self._started.wait()
            if self.start_seconds is not None:
                return True
        return False

    async def wait_until_idle(self) -> None:
        while self._run_task and not self._seats and (self._waiting or self._open):
            self.changed.clear()
            await self.changed.wait()

    async def stop(self, gently: bool) -> None:
        """End the process. Gently means that it is told how its games ended, and exits by itself."""
        if gently:
            await self.wait_until_idle()
        if (run_task := self._run_task) and not (gently and self._seats):
            self._stopping = True
            if gently and self._link:
                self._link.close()
                await asyncio.wait([run_task], timeout=_SECONDS_TO_EXIT)
            if self._process:
                self._process.kill()
            await asyncio.wait([run_task])

    def expects(self, ticket: str) -> bool:
        return self._process is not None and not self._timeout and ticket == self._process.ticket

    def note(self, text: str) -> None:
        self._note(text)

    # What tables and the stream call.

    def has_room(self) -> bool:
        if self._failures_in_a_row:
            return self._given_up or all(seat.forfeited for seat in self._seats)
        return super().has_room()

    def add_seat(self, seat: Seat) -> None:
        if self._given_up:
            seat.must_forfeit = seat.must_forfeit or self._given_up_fault()
        super().add_seat(seat)

    def remove_seat(self, seat: Seat) -> None:
        if seat.table.ranks and not seat.forfeited and not self._given_up:
            self._failures_in_a_row = 0
        super().remove_seat(seat)

    def attach(self, link: Link, hello: Hello) -> None:
        if self._process and not self._started.is_set():
            self._stopwatch.clear_alarm(self._check_start_up)
            if self.start_seconds is None:  # failed tries are forgotten once one succeeds
                self._failures_in_a_row = 0
            self.start_seconds = self._timer.end_start_up()
            self._process.set_thinking(False)
            self._started.set()
        super().attach(link, hello)

    # Choosing turns.

    @property
    def _given_up(self) -> bool:
        return self._failures_in_a_row > MOST_RESTARTS

    def _next_batch(self) -> list[Seat]:
        self._ensure_running()
        if not self._started.is_set() or self._timeout or self._stopping:
            return []
        if self.pace.needs_a_core(self._clock.move) and not self._resources.cores.take(self._send_soon):
            return []
        self._suspects = [seat for seat in self._suspects if seat in self._waiting]
        if self._suspects:
            seat = self._suspects.pop(0)
        elif self._failures_in_a_row and (oldest := next((s for s in self._seats if not s.forfeited), None)):
            at_oldest_table = [seat for seat in self._waiting if seat.table is oldest.table]
            if not at_oldest_table:
                return []
            seat = at_oldest_table[0]
        else:
            seats = super()._next_batch()
            if self._largest_batch:
                self._waiting += seats[self._largest_batch :]
            return seats[: self._largest_batch]
        self._waiting.remove(seat)
        return [seat]

    def _send(self) -> None:
        super()._send()
        if not self._open:
            self._resources.cores.release(self._send_soon)
        elif self._process:
            self._process.set_thinking(True)

    def _stop_clock(self) -> None:
        self._resources.cores.release(self._send_soon)
        if self._process:
            self._process.set_thinking(False)
        super()._stop_clock()

    # One run of the process.

    def _ensure_running(self) -> None:
        if not self._run_task:
            self._started.clear()
            self._run_task = asyncio.create_task(self._run_process())
            self._run_task.add_done_callback(_raise_if_failed)

    async def _run_process(self) -> None:
        async with self._resources.start_slots:
            process = self._process = await self._launch()
            if self._stopping:
                process.kill()
            warm_up = 0.0 if self._failures_in_a_row else self._warm_up  # or exiting would earn free time
            self._timer = ProcessTimer(self._stopwatch, process.pid, warm_up)
            self._stopwatch.set_alarm(self._check_start_up, self._stopwatch.now() + self._clock.start)
            starting = asyncio.create_task(self._started.wait())
            either: list[asyncio.Future[Any]] = [starting, process.ended]
            await asyncio.wait(either, timeout=_SECONDS_IN_START_SLOT, return_when=asyncio.FIRST_COMPLETED)
        self._handle_exit(process, await process.ended)

    def _check_start_up(self) -> None:
        if (left := self._clock.start - self._timer.silence()) > 0:
            self._stopwatch.set_alarm(self._check_start_up, self._stopwatch.now() + left)
        else:
            self._interrupt_for(Forfeit("timeout", f"did not start within {self._clock.start:g} s"))

    def _on_answer_timeout(self) -> None:
        self._interrupt_for(self._no_answer_fault())

    def _abandon_batch(self) -> None:
        self._stopping = True
        self._close_link()
        if self._process:
            self._process.kill()

    def _interrupt_for(self, timeout: Forfeit) -> None:
        self._timeout = timeout
        self._close_link()
        if self._process:
            self._process.interrupt()

    def _close_link(self) -> None:
        if self._link:
            self._link.close("ABORTED", "the referee has given up on this process")
            self._link = None

    def _handle_exit(self, process: Process, how: str) -> None:
        timeout, expected = self._timeout, self._stopping
        self._run_task = self._process = self._timeout = None
        self._stopping = False
        self._started.set()
        self._stopwatch.clear_alarm(self._check_start_up)
        self._close_link()
        self._keep_print(process.marker(), process.unsent_output())
        turns = self._requeue_open_turns()
        if expected:
            return
        self._failures_in_a_row += 1
        fault = timeout or Forfeit("disconnect", how)
        self.last_fault = fault._replace(detail=process.recent_output())
        self.note(f"The bot {self.last_fault.action}.")
        suspected = suspected_turns(turns, process.marker(), timed_out=timeout is not None)
        suspects = [turns[turn_id] for turn_id in suspected]
        if len(suspects) == 1:
            # To go on through the other suspects could use up its restarts before any game had ended.
            self._suspects, self._largest_batch = [], None
            self._forfeit_waiting(suspects, self.last_fault)
        elif suspects:
            self._suspects, self._largest_batch = suspects, len(suspects) // 2
        if self._given_up:
            self._forfeit_all(self._given_up_fault())

    def _given_up_fault(self) -> Forfeit:
        action = f"was given up after {MOST_RESTARTS} restarts in a row: it {self.last_fault.action}"
        return self.last_fault._replace(action=action)


def _raise_if_failed(task: asyncio.Task[None]) -> None:
    if not task.cancelled():
        task.result()
