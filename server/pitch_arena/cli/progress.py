"""Running games from a command: the progress bar, Ctrl-C, and the results."""

from __future__ import annotations

import gc
import sys
from collections.abc import Callable, Coroutine
from time import monotonic
from typing import TYPE_CHECKING, Any

from pitch_arena.cli.interrupts import run_interruptibly
from pitch_arena.cli.output import say
from pitch_arena.play.run import Progress

if TYPE_CHECKING:
    import rich.progress

INTERRUPTED = 130
_SECONDS_BEFORE_BAR = 0.3  # a short run is spared loading it
_SECONDS_BETWEEN_LINES = 5


def watch(play: Callable[[Progress], Coroutine[Any, Any, object]], note: Callable[[], str] = str) -> bool:
    """Play with progress on standard error, and the `note` beside it. False if Ctrl-C stopped it."""
    display = _ProgressDisplay(note)
    gc.freeze()  # what was imported lives on, so neither collections nor the exit need walk it
    try:
        run_interruptibly(play(display.update))
    except KeyboardInterrupt:
        return False
    finally:
        display.close()
    return True


def tell_faults_and_seed(faults: str, seed: str | None) -> None:
    if faults:
        say(f"\n{faults}")
    if seed:
        say(f"\nTo play the same games again: --seed {seed}")


class _ProgressDisplay:
    """A bar on a terminal, and a line now and then anywhere else."""

    def __init__(self, note: Callable[[], str]) -> None:
        self._terminal, self._note = sys.stderr, note
        self._is_live = self._terminal.isatty()
        self._due = monotonic() + (_SECONDS_BEFORE_BAR if self._is_live else _SECONDS_BETWEEN_LINES)
        self._bar: rich.progress.Progress | None = None

    def update(self, played: int, planned: int) -> None:
        if (now := monotonic()) < self._due:
            return
        if self._is_live:
            self._bar = self._bar or self._new_bar(played, planned)
            self._bar.update(self._bar.task_ids[0], completed=played, description=self._note(), refresh=True)
        else:
            say(f"{played:,} of {planned:,} games  {self._note()}".rstrip())
        self._due = now + (0.1 if self._is_live else _SECONDS_BETWEEN_LINES)

    def close(self) -> None:
        if self._bar:
            self._bar.stop()

    def _new_bar(self, played: int, planned: int) -> rich.progress.Progress:
        from rich import console, progress

        bar = progress.Progress(
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            "games",
            progress.TimeRemainingColumn(),
            progress.TextColumn("{task.description}", markup=False),
            console=console.Console(file=self._terminal),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        bar.add_task("", total=planned, completed=played)
        bar.start()
        bar.console.show_cursor()  # a second Ctrl-C would leave it hidden
        return bar
