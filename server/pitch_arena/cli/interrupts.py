"""Running a command's event loop so that Ctrl-C stops it cleanly, however often it is pressed."""

import asyncio
import os
import signal
from collections.abc import Coroutine
from time import monotonic
from typing import Any, TypeVar

T = TypeVar("T")
_SECONDS_OF_ONE_PRESS = 1.0  # a wrapper such as `timeout` or `sudo` may deliver one signal twice


def run_interruptibly(work: Coroutine[Any, Any, T]) -> T:
    """As `asyncio.run`, but a later Ctrl-C ends the process at once.

    `asyncio.run` would raise it in the middle of the clean-up, which may then wait for ever.
    """
    with asyncio.Runner() as runner:
        task = runner.get_loop().create_task(work)
        handler = _CtrlC(task)
        usual_handler = signal.signal(signal.SIGINT, handler)
        try:
            return runner.get_loop().run_until_complete(task)
        except asyncio.CancelledError:
            if handler.pressed_at is None:
                raise
            raise KeyboardInterrupt from None
        finally:
            if handler.pressed_at is None:  # or it stays, for the rest of the clean-up
                signal.signal(signal.SIGINT, usual_handler)


class _CtrlC:
    def __init__(self, task: asyncio.Task[Any]) -> None:
        self.pressed_at: float | None = None
        self._task = task
        self._is_stopping = False

    def __call__(self, *_: object) -> None:
        if self.pressed_at is None:
            self.pressed_at = monotonic()
            self._task.get_loop().call_soon_threadsafe(self._stop)
        elif monotonic() < self.pressed_at + _SECONDS_OF_ONE_PRESS:
            return
        elif self._is_stopping:
            os._exit(128 + signal.SIGINT)  # as after a kill, the store is sound and the bots are ended
        else:  # the loop has not run since, so a bot in this process is stuck
            self._is_stopping = True
            raise KeyboardInterrupt

    def _stop(self) -> None:
        if not self._is_stopping:
            self._is_stopping = True
            self._task.cancel()
