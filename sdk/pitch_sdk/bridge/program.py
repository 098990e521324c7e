"""The bot's own program, as a child process at the end of two pipes."""

import errno
import io
import os
import shutil
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import chain
from queue import SimpleQueue

GREETING = b"hello version=1\n"
LONGEST_LINE = 4096
_SMALLEST_PIPE = 4096
_READ_SIZE = 1 << 16
SECONDS_BEFORE_HINT = 1


class ProgramEnded(Exception):
    """The program has exited, or has closed its output."""


def log(output: bytes) -> None:
    """The arena keeps the bridge's output as the bot's log."""
    sys.stdout.buffer.write(output)
    sys.stdout.buffer.flush()


def note(text: str) -> None:
    log(f"[arena] {text}\n".encode(errors="backslashreplace"))


def found(command: list[str]) -> list[str]:
    path = shutil.which(command[0])  # which also finds a .bat or .cmd on Windows
    if path is None:
        raise OSError(errno.ENOENT, "there is no such program, or it may not be run")
    return [path, *command[1:]]


class Program:
    def __init__(self, command: list[str], settings_line: bytes) -> None:
        self._their_input, our_end = os.pipe()
        self._input = io.FileIO(our_end, "w")
        self._send_now(GREETING + settings_line)
        self._process = subprocess.Popen(found(command), stdin=self._their_input, stdout=subprocess.PIPE)
        assert self._process.stdout
        # A thread writes, or a program that prints before it has read a whole batch would block us both.
        self._unsent: SimpleQueue[bytes | None] = SimpleQueue()
        threading.Thread(target=self._send_all, daemon=True).start()
        self._is_ready = False
        lines = _whole_lines(self._process.stdout.fileno())
        self._printed = _after(ThreadPoolExecutor(1).submit(self._log_until_ready, lines), lines)
        self.unread: deque[bytes] = deque()
        """Lines that were read, and are yet to be looked at."""

    def wait_until_reading(self) -> None:
        """A program is ready once it has taken the greeting from its input."""
        hint = (
            "Waiting for the program to start. "
            "Its turns come as lines on standard input, and it has not started until it reads."
        )
        timer = threading.Timer(SECONDS_BEFORE_HINT, note, [hint])
        timer.start()
        self._wait_until_input_is_empty()
        timer.cancel()
        self._is_ready = True
        self.check_running()

    def check_running(self) -> None:
        if self._process.poll() is not None:
            raise ProgramEnded

    def send(self, lines: str, has_read_all: bool) -> None:
        if has_read_all and len(lines) <= _SMALLEST_PIPE:  # it cannot block, so the thread need not wake
            with suppress(OSError, ValueError):  # the program has ended, and the thread may have closed this
                self._send_now(lines.encode())
        else:
            self._unsent.put(lines.encode())

    def read(self) -> bytes:
        """Wait for it to print, and give all the whole lines that have come."""
        if (lines := next(self._printed, None)) is None:
            raise ProgramEnded
        return lines

    def finish(self) -> int:
        """End its input, log what it still prints, and return its exit status."""
        self._unsent.put(None)
        for lines in chain(self.unread, self._printed):
            log(lines)
        return self._process.wait()

    def _log_until_ready(self, lines: Iterator[bytes]) -> list[bytes]:
        """Keep a talkative start-up from filling the pipe. Returns the first later lines, if any come."""
        for line in lines:
            if self._is_ready:
                return [line]
            log(line)
        return []

    def _wait_until_input_is_empty(self) -> None:
        if sys.platform == "win32":
            os.close(self._their_input)
            with suppress(OSError):
                os.fsync(self._input.fileno())  # on a pipe, this waits for the reader
        else:
            import fcntl
            import termios

            none_unread = bytes(4)
            while fcntl.ioctl(self._their_input, termios.FIONREAD, none_unread) != none_unread:
                self.check_running()
                time.sleep(0.005)
            os.close(self._their_input)

    def _send_all(self) -> None:
        with suppress(OSError), self._input:  # whoever reads its output reports that it has ended
            while (lines := self._unsent.get()) is not None:
                self._send_now(lines)

    def _send_now(self, lines: bytes) -> None:
        while lines:
            lines = lines[os.write(self._input.fileno(), lines) :]


def _whole_lines(output: int) -> Iterator[bytes]:
    """As many at a time as have come. A line that is too long to be a move goes straight to the log."""
    unfinished, is_too_long = b"", False
    while piece := os.read(output, _READ_SIZE):
        if is_too_long:
            rest, newline, piece = piece.partition(b"\n")
            log(rest + newline)
            is_too_long = not newline
        lines, newline, unfinished = (unfinished + piece).rpartition(b"\n")
        if newline:
            yield lines + newline
        if len(unfinished) >= LONGEST_LINE:
            log(unfinished)
            unfinished, is_too_long = b"", True
    log(unfinished)


def _after(first: Future[list[bytes]], rest: Iterator[bytes]) -> Iterator[bytes]:
    yield from first.result()
    yield from rest
