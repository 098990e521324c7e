"""The time that a bot is charged. The bank, the mean move time, start-up and pacing all take it from here.

Elapsed time measures the host as much as the bot. So a launched bot is charged the elapsed time less its wait
for a core and the referee's own delays, and never less than the CPU time of all its processes. A remote bot
is charged the elapsed time less the round trip.

Node and the JVM compile and collect in threads of their own, most of all when they are new. So a new process
in such a language has `warm_up` seconds of CPU time free, which its busiest thread cannot draw on.

An answer may say how long the bot took. That lets the referee tell a sleeping bot from a delay on the way,
but a bot that understates it is still charged all that the referee is sure of.
"""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from dataclasses import dataclass
from time import perf_counter, process_time
from typing import NamedTuple

from pitch_arena.referee.clock import Stopwatch
from pitch_arena.referee.cpu_times import CpuCounter, CpuTimes

LONGEST_ROUND_TRIP = 0.5
_FREE_ABSENCES, _BATCHES_TO_EARN_ONE = 3, 50
_SECONDS_TO_FIND_LINK_DEAD = 10  # at the least, since that is how long a ping's answer is awaited

# Reading the kernel's figures takes as long as dozens of quick moves, so quick answers share one reading.
_QUICK_MOVE, _QUICK_ANSWER = 0.001, 0.02
_SECONDS_BETWEEN_READINGS = 0.5
_LONGEST_REFEREE_DELAY = 1.0
_MOST_SLOWDOWN = 50  # or a bot that lowers its own priority could hang for ever on a busy host


class Charge(NamedTuple):
    """What one message of answers costs."""

    thinking: float
    """Seconds towards the mean move time."""
    last_move: float
    """Seconds for the last move in it, which the bank is held to."""


class Timer(ABC):
    """Times one bot's answers."""

    def __init__(self, stopwatch: Stopwatch) -> None:
        self._stopwatch = stopwatch
        self._heard_at = stopwatch.now()

    def begin_batch(self) -> None:
        self._heard_at = self._stopwatch.now()

    @abstractmethod
    def charge(self, moves: int, stated: float, ends_batch: bool) -> Charge:
        """For a message that has just come. `stated` is the bot's own figure, or 0."""

    @abstractmethod
    def silence(self) -> float:
        """The bot's seconds since it was last asked, or last answered."""

    def _lap(self) -> float:
        before, self._heard_at = self._heard_at, self._stopwatch.now()
        return self._heard_at - before


@dataclass(slots=True)
class _Period:
    """Sums over the batches since the last reading that was taken between batches."""

    began: float
    at_start: CpuTimes
    elapsed: float = 0.0
    referee_cpu: float = 0.0
    stated: float = 0.0
    charged: float = 0.0
    warming_up: float = 0.0
    needs_reading: bool = False


class ProcessTimer(Timer):
    """For one run of a launched bot. Its first silence is its start-up."""

    def __init__(self, stopwatch: Stopwatch, pid: int, warm_up: float = 0.0) -> None:
        super().__init__(stopwatch)
        self._warm_up_left = warm_up
        self._bot, self._referee = CpuCounter(pid), CpuCounter(os.getpid(), with_children=False)
        self._reading = CpuTimes()
        self._period = _Period(perf_counter(), self._reading)
        self._referee_cpu = self._referee_waiting = 0.0

    def end_start_up(self) -> float:
        """The seconds that it took."""
        seconds = self.silence()
        self._referee_wait_lap()  # what came before has delayed no answer
        self._reading = self._bot.read()
        self._period = _Period(perf_counter(), self._reading)
        return seconds

    def begin_batch(self) -> None:
        super().begin_batch()
        self._referee_cpu = process_time()

    def charge(self, moves: int, stated: float, ends_batch: bool) -> Charge:
        period, elapsed, referee_cpu = self._period, self._lap(), self._referee_cpu_lap()
        age = perf_counter() - period.began
        period.elapsed += elapsed
        period.referee_cpu += referee_cpu
        period.stated = min(period.stated + stated, age)
        seconds = stated or max(0.0, elapsed - referee_cpu)
        if seconds > min(moves * _QUICK_MOVE, _QUICK_ANSWER) or age > _SECONDS_BETWEEN_READINGS:
            period.needs_reading = True
        if period.needs_reading:
            seconds = max(0.0, self._measure(period) - period.charged)
            # Within a batch the bot is already at its next move, so only the sum up to the end is exact.
            if ends_batch:
                self._warm_up_left -= period.warming_up
                self._period = _Period(perf_counter(), self._reading)
        period.charged += seconds
        return Charge(seconds, min(seconds, elapsed))

    def silence(self) -> float:
        elapsed, now, before = self._stopwatch.now() - self._heard_at, self._bot.read(), self._reading
        ran, waited = now.running - before.running, now.waiting - before.waiting
        return max(elapsed - waited, min(ran, elapsed), elapsed / _MOST_SLOWDOWN)

    def _measure(self, period: _Period) -> float:
        self._reading = self._bot.read()
        ran = self._reading.running - period.at_start.running
        waited = self._reading.waiting - period.at_start.waiting
        in_other_threads = ran - (self._reading.busiest - period.at_start.busiest)
        period.warming_up = min(max(0.0, in_other_threads), self._warm_up_left)
        seconds = max(ran - period.warming_up, period.stated - waited)
        unexplained = period.elapsed - waited - seconds
        referee_delay = period.referee_cpu
        if unexplained - referee_delay > _QUICK_MOVE:
            referee_delay += self._referee_wait_lap()
        return seconds + max(0.0, unexplained - min(referee_delay, _LONGEST_REFEREE_DELAY))

    def _referee_cpu_lap(self) -> float:
        before, self._referee_cpu = self._referee_cpu, process_time()
        return self._referee_cpu - before

    def _referee_wait_lap(self) -> float:
        before, self._referee_waiting = self._referee_waiting, self._referee.read().waiting
        return self._referee_waiting - before


class LinkTimer(Timer):
    """For a remote bot, over all its connections."""

    def __init__(self, stopwatch: Stopwatch) -> None:
        super().__init__(stopwatch)
        self._round_trip_left = LONGEST_ROUND_TRIP
        self._is_first_answer = True
        self._usual_move = 0.0
        self._left_at: float | None = None
        self._away = 0.0
        self._free_absences = float(_FREE_ABSENCES)

    def begin_batch(self) -> None:
        super().begin_batch()
        self._round_trip_left, self._is_first_answer, self._away = LONGEST_ROUND_TRIP, True, 0.0
        self._free_absences = min(_FREE_ABSENCES, self._free_absences + 1 / _BATCHES_TO_EARN_ONE)

    def disconnected(self) -> None:
        self._left_at = self._stopwatch.now()

    def connected(self, was_awaited: bool) -> None:
        """A rare absence costs only bank. Frequent ones count as thinking, which could be done meanwhile."""
        now, left_at, self._left_at = self._stopwatch.now(), self._left_at, None
        if not was_awaited or self._free_absences < 1:
            return
        if now - self._heard_at > _SECONDS_TO_FIND_LINK_DEAD:
            self._free_absences -= 1
            self._away = now - self._heard_at  # the link may have died long before either end knew
        elif left_at is not None:
            self._free_absences -= 1
            self._away += now - max(left_at, self._heard_at)

    def charge(self, moves: int, stated: float, ends_batch: bool) -> Charge:
        elapsed, away = self._lap(), self._away
        present = elapsed - away
        # Only a batch's first answer waits for the round trip, so the later ones show the bot's own speed.
        if self._is_first_answer:
            likely = stated or moves * self._usual_move
        else:
            likely = stated or present
            self._usual_move += (likely / moves - self._usual_move) / 10
        on_the_way = min(max(0.0, present - likely), self._round_trip_left)
        self._round_trip_left -= on_the_way
        self._is_first_answer, self._away = False, 0.0
        thinking = max(present - on_the_way, min(stated, elapsed))
        return Charge(thinking, elapsed - on_the_way)

    def silence(self) -> float:
        return self._stopwatch.now() - self._heard_at - self._round_trip_left
