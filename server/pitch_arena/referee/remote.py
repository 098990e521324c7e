"""A bot on its entrant's own machine."""

from __future__ import annotations

from collections.abc import Callable

from pitch_arena.referee.clock import Stopwatch
from pitch_arena.referee.table import Forfeit, Seat
from pitch_arena.referee.timing import LinkTimer
from pitch_arena.referee.wire_player import Link, WirePlayer
from pitch_sdk.v1.referee_pb2 import Hello

_BATCH_SECONDS = 1.0  # a batch also waits for the network, so larger ones pay


class RemotePlayer(WirePlayer):
    def __init__(
        self, stopwatch: Stopwatch, note: Callable[[str], None], on_change: Callable[[], None]
    ) -> None:
        """`on_change` is called when the bot comes or goes."""
        super().__init__(stopwatch, _BATCH_SECONDS)
        self.available = False
        self._timer: LinkTimer = LinkTimer(stopwatch)
        self._note, self._on_change = note, on_change
        self._leaving = False
        self._absence_fault: Forfeit | None = None
        """Set once its clock has run out, until it is back."""

    def note(self, text: str) -> None:
        self._note(text)

    def attach(self, link: Link, hello: Hello) -> None:
        self._leaving, self._absence_fault = False, None
        self._timer.connected(was_awaited=bool(self._open))
        super().attach(link, hello)
        self._set_available(True)

    def detach(self, link: Link) -> None:
        if link is self._link:
            self._timer.disconnected()
        super().detach(link)
        if not self._link:
            self._set_available(False)

    def leave(self) -> None:
        self._leaving = True
        self._set_available(False)
        self._send_soon()

    def disconnect(self, status: str, reason: str) -> None:
        if link := self._link:
            link.close(status, reason)
            self.detach(link)

    def has_room(self) -> bool:
        return self._absence_fault is not None or super().has_room()

    def ask(self, seat: Seat) -> bool:
        if self._absence_fault:
            seat.table.forfeit(seat, *self._absence_fault)
            return True
        return super().ask(seat)

    def _send(self) -> None:
        if not self._link:  # nobody is there to be told how a game ended
            self._drop_finished_games()
        super()._send()
        if self._leaving and not self._seats and not self._open:
            self.disconnect("OK", "")

    def _abandon_batch(self) -> None:
        self.disconnect("UNAVAILABLE", "the bot is over the limit on its mean move time")

    def _on_answer_timeout(self) -> None:
        fault = self._absence_fault = self._no_answer_fault()
        self.disconnect("UNAVAILABLE", f"the bot {fault.action}")
        self._requeue_open_turns()
        self._forfeit_all(fault)

    def _set_available(self, available: bool) -> None:
        self.available = available
        self._on_change()
