"""How much work a bot is given at once, and when slow bots must take turns at the cores."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable

FEWEST_TABLES = 4
MOST_TABLES = 3072  # more would cost memory, and save little
_MOVES_TO_KNOW_A_BOT = 256
_SECONDS_REMEMBERED = 4.0


class _Rate:
    def __init__(self) -> None:
        self._moves = self._seconds = 0.0

    def add(self, moves: int, seconds: float, decay: float) -> float:
        """Moves a second, once all that came before has decayed by that factor."""
        self._moves, self._seconds = self._moves * decay + moves, self._seconds * decay + seconds
        return self._moves / max(self._seconds, 1e-9)


class Pace:
    """What a bot's answers so far say of its speed."""

    def __init__(self, batch_seconds: float) -> None:
        """`batch_seconds` is how many seconds a turn from each of its tables may take together."""
        self.tables = FEWEST_TABLES
        self.seconds = 0.0
        """How long it has thought in all."""
        self._batch_seconds = batch_seconds
        self._answered = 0
        self._quickest_batch: float | None = None
        self._recent_peak = 0.0
        self._recent_rate, self._long_run_rate = _Rate(), _Rate()

    def observe_batch(self, seconds: float) -> None:
        """For a bot that works in batches, whose quickest one shows what it pays for a batch of any size."""
        self._quickest_batch = min(seconds, self._quickest_batch or seconds)

    def observe(self, moves: int, seconds: float) -> None:
        self._answered += moves
        self.seconds += seconds
        self._recent_peak = max(self._recent_peak * 0.98, seconds)
        seconds = max(0.0, seconds - (self._quickest_batch or 0.0))  # fewer tables would not save that
        # A run of quick bids must not make it forget slow cards, so one rate decays only with time.
        long_run = self._long_run_rate.add(moves, seconds, decay=math.exp(-seconds / _SECONDS_REMEMBERED))
        recent = self._recent_rate.add(moves, seconds, decay=0.9)
        keeps_up_with = int(self._batch_seconds * min(long_run, recent))
        # Tables open gradually, as a bot that bids at once may still play slowly.
        trusted_with = self._answered // 2 if self._answered < _MOVES_TO_KNOW_A_BOT else MOST_TABLES
        self.tables = max(FEWEST_TABLES, min(keeps_up_with, trusted_with))

    def needs_a_core(self, move_time: float) -> bool:
        """Whether sharing a core could cost it a game. A bot that has not moved yet may be slow."""
        return not self._answered or self._recent_peak > move_time / 10


class Cores:
    """A queue for the machine's cores, first come first served."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._holders: set[Callable[[], None]] = set()
        self._queue: deque[Callable[[], None]] = deque()

    def take(self, retry: Callable[[], None]) -> bool:
        """Take a core, or else have `retry` called once one has been kept for it."""
        if retry in self._holders or len(self._holders) < self._count:
            self._holders.add(retry)
            return True
        if retry not in self._queue:
            self._queue.append(retry)
        return False

    def release(self, retry: Callable[[], None]) -> None:
        """Free the core that was taken with `retry`, if one was."""
        if retry in self._holders:
            self._holders.remove(retry)
            if self._queue:
                following = self._queue.popleft()
                self._holders.add(following)
                following()
