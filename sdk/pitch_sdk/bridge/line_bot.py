"""A program as the referee sees it: each turn goes to it as a line, and its lines come back as answers."""

import threading
from collections.abc import Iterator
from time import perf_counter, sleep

from pitch_sdk.bot import NotAMove
from pitch_sdk.bridge import lines
from pitch_sdk.bridge.program import Program, log, note
from pitch_sdk.client.channel import NO_TURN
from pitch_sdk.client.prints import Prints
from pitch_sdk.client.seated_bots import SEND_AFTER
from pitch_sdk.v1.referee_pb2 import Answers, Failure, Turn, Turns

_SHARE_OF_CLOCK_BEFORE_HINT = 0.7


class LineBot:
    def __init__(self, program: Program, marker: memoryview) -> None:
        self._program = program
        self._marker = marker
        self._prints = Prints(marker)
        self._settings = Turns()
        self._seats: dict[int, str] = {}
        """By handle, for each game that the program is in."""
        self._open: list[int] = []
        """The ids of the unanswered turns, oldest first."""
        self._are_bids: list[bool] = []
        self._unread = program.unread
        self._may_be_at_game_over = False
        """True from a `game_over` line until a move shows that the program got past it."""
        self._heard_at = perf_counter()
        self._last_printed = b""
        self._watcher = threading.Thread(target=self._explain_silences, daemon=True)

    def answer(self, turns: Turns) -> Iterator[Answers]:
        """Yield answers as soon as they are due to be sent."""
        self._program.check_running()  # an exit between batches is no game's fault
        began = self._heard_at = perf_counter()
        has_read_all = not self._open and not self._may_be_at_game_over
        # A stream that broke may have left turns open, which the referee sends again.
        text, self._open, self._are_bids, endings = lines.turn_lines(turns, self._seats)
        # Endings come last, so that a crash in one is not taken for a crash in the move after it.
        ending_text = "".join(map(self._ending_lines, endings))
        self._program.send(self._rules_line_if_new(turns) + text + ending_text, has_read_all)
        if self._watcher.ident is None:
            self._watcher.start()

        ids, moves = [turn.id for turn in endings], [0] * len(endings)
        while self._open:
            new_ids, new_moves, failure = self._next_answers()
            if not new_ids:
                continue
            now = self._heard_at = perf_counter()
            if failure or now - began >= SEND_AFTER:
                # Of answers that come together, the first is the one that was waited for.
                yield Answers(
                    turn_ids=[*ids, new_ids.pop(0)],
                    moves=[*moves, new_moves.pop(0)],
                    failures=failure and [failure],
                    seconds=now - began,
                    printed=self._prints.take(),
                )
                ids, moves, began = [], [], now
            ids += new_ids
            moves += new_moves
        self._marker[0] = NO_TURN
        if ending_text:
            self._may_be_at_game_over = True
        if ids:
            yield Answers(
                turn_ids=ids, moves=moves, seconds=perf_counter() - began, printed=self._prints.take()
            )

    def _rules_line_if_new(self, turns: Turns) -> str:
        settings = Turns(rules=turns.rules, move_time=turns.move_time, bank=turns.bank)
        if settings == self._settings:
            return ""
        self._settings = settings
        return lines.rules_line(settings)

    def _ending_lines(self, turn: Turn) -> str:
        if self._seats.pop(turn.handle, None) is None:  # the program never heard of this game
            return ""
        last_hand = lines.hand_over_line(turn) if turn.HasField("hand_over") else ""
        return last_hand + lines.game_over_line(turn)

    def _next_answers(self) -> tuple[list[int], list[int], Failure | None]:
        """Wait for output, and close the turns that it answers. Anything else in it is logged."""
        # A crash just after a game's end may belong to that game, so it is blamed only if it recurs.
        self._marker[0] = NO_TURN if self._may_be_at_game_over else self._open[0]
        if not self._unread:
            printed = self._program.read()
            if moves := lines.read_plain_answers(printed, self._open, self._are_bids):
                return self._close(0, len(moves)), moves, None
            self._unread.extend(line + b"\n" for line in printed.split(b"\n") if line.strip())
            return [], [], None
        line = self._unread.popleft()
        turn_id, word = lines.read_answer(line) or (0, b"")
        if not word or turn_id not in self._open:
            if not self._prints.keep(line.decode(errors="replace")):
                log(line)
            self._last_printed = line
            return [], [], None
        place = self._open.index(turn_id)
        try:
            move, failure = (lines.read_bid if self._are_bids[place] else lines.read_card)(word), None
        except NotAMove as error:
            move, failure = 0, Failure(turn_id=turn_id, detail=str(error), cause=Failure.NOT_A_MOVE)
        return self._close(place, place + 1), [move], failure

    def _close(self, first: int, end: int) -> list[int]:
        ids = self._open[first:end]
        del self._open[first:end], self._are_bids[first:end]
        self._may_be_at_game_over, self._last_printed = False, b""
        return ids

    def _explain_silences(self) -> None:
        """Say what is awaited shortly before the referee gives up, as it gives no warning on Windows."""
        explained = None
        while True:
            allowed = self._settings.move_time + self._settings.bank
            sleep(min(1, max(0.01, allowed / 10)))
            waiting = self._open[:1]
            is_late = perf_counter() - self._heard_at > allowed * _SHARE_OF_CLOCK_BEFORE_HINT
            if waiting and is_late and waiting[0] != explained:
                explained = waiting[0]
                note(_silence_hint(explained, self._last_printed))


def _silence_hint(turn_id: int, last_printed: bytes) -> str:
    hint = f"Turn {turn_id} has no answer yet."
    if last_printed:
        shown = last_printed.decode(errors="replace").strip()[:60]
        hint += f" The program last printed {shown!r}, which is not one."
    return (
        f"{hint} An answer is `move {turn_id} MOVE`, with the turn number, on a line of its own. "
        "If the program has printed that, it must also flush the output."
    )
