"""A bot on its entrant's own machine."""

from __future__ import annotations

from collections.abc import Callable

from pitch_arena.records.record import FaultKind
from pitch_arena.referee.clock import Stopwatch
from pitch_arena.referee.table import Seat
from pitch_arena.referee.wire_player import Link, WirePlayer
from pitch_sdk.v1.referee_pb2 import Hello

_PATIENCE = 1.0  # a batch also waits for the network, so larger ones pay


class RemotePlayer(WirePlayer):
    def __init__(
        self, stopwatch: Stopwatch, note: Callable[[str], None], on_change: Callable[[], None]
    ) -> None:
        """`on_change` is called when the bot comes or goes."""
        super().__init__(stopwatch, _PATIENCE)
        self.available = False
        self._note, self._on_change = note, on_change
        self._leaving = False
        self._absence: tuple[FaultKind, str] | None = None
        """Set once its clock has run out, until it is back."""
        self._lost: dict[Seat, tuple[FaultKind, str]] = {}

    def note(self, text: str) -> None:
        self._note(text)

    def attach(self, link: Link, hello: Hello) -> None:
        self._leaving, self._absence = False, None
        super().attach(link, hello)
        self._set_available(True)

    def detach(self, link: Link) -> None:
        super().detach(link)
        if not self._link:
            self._set_available(False)

    def leave(self) -> None:
        self._leaving = True
        self._set_available(False)
        self._wake()

    def dismiss(self, status: str, reason: str) -> None:
        if link := self._link:
            link.close(status, reason)
            self.detach(link)

    def has_room(self) -> bool:
        return self._absence is not None or super().has_room()

    def ask(self, seat: Seat) -> bool:
        if loss := self._lost.get(seat, self._absence):
            seat.table.forfeit(seat, *loss)
            return True
        return super().ask(seat)

    def rise(self, seat: Seat) -> None:
        self._lost.pop(seat, None)
        super().rise(seat)

    def _send(self) -> None:
        if not self._link:  # nobody is there to hear how a game ended
            self._waiting = [seat for seat in self._waiting if not seat.table.closed]
        super()._send()
        if self._leaving and not self._seats and not self._open:
            self.dismiss("OK", "")

    def _fell_silent(self) -> None:
        silence = self._absence = self._silence()
        self._lost = dict.fromkeys(self._seats, silence)
        self.dismiss("UNAVAILABLE", f"the bot {silence[1]}")
        self._take_back_turns()
        self._forfeit_waiting(self._waiting, *silence)

    def _set_available(self, available: bool) -> None:
        self.available = available
        self._on_change()
