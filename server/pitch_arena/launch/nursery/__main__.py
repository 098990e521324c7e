"""The process that is forked. Its standard input is a socket, on which orders come.

An order is JSON, with two pipes: one for the bot's output, and one for a line with its process id and,
at its end, a line with its exit status.
"""

import contextlib
import ctypes
import gc
import json
import os
import select
import signal
import socket
import sys
from typing import NamedTuple

import grpc._channel  # noqa: F401, as each bot would load it on dialling

from pitch_arena.launch.system import kill_family
from pitch_sdk.client.loading import place_on_path
from pitch_sdk.client.program import run

assert sys.platform == "linux"

_LONGEST_ORDER = 1 << 16


class _Order(NamedTuple):
    text: bytes
    output: int
    report: int


def _fork_on_order() -> _Order | None:
    """Returns an order in the child that is to carry it out, and None here once the arena has gone."""
    children: dict[int, int] = {}
    bell, rope = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    signal.set_wakeup_fd(rope)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    with socket.socket(fileno=os.dup(0)) as arena:
        while True:
            if bell in select.select([bell, arena.fileno()], [], [])[0]:
                os.read(bell, 4096)
                _report_endings(children)
                continue
            text, pipes, *_ = socket.recv_fds(arena, _LONGEST_ORDER, 2)
            if not text:
                break
            order = _Order(text, *pipes)
            if (pid := os.fork()) == 0:
                signal.set_wakeup_fd(-1)
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                for pipe in bell, rope, *children.values():
                    os.close(pipe)
                return order
            os.close(order.output)
            children[pid] = order.report
    for pid in children:
        kill_family(pid)
    return None


def _report_endings(children: dict[int, int]) -> None:
    for pid in list(children):
        has_ended, status = os.waitpid(pid, os.WNOHANG)
        if has_ended:
            _report_and_close(children.pop(pid), os.waitstatus_to_exitcode(status))


def _report_and_close(report: int, number: int) -> None:
    with contextlib.suppress(BrokenPipeError):
        os.write(report, b"%d\n" % number)
    os.close(report)


def _become_bot(order: _Order) -> None:
    os.setsid()
    _report_and_close(order.report, os.getpid())
    nothing = os.open(os.devnull, os.O_RDONLY)
    for source, stream in (nothing, 0), (order.output, 1), (order.output, 2):
        os.dup2(source, stream)
    os.close(nothing)
    os.close(order.output)
    arguments, settings = json.loads(order.text)
    _show_ticket(settings["PITCH_TICKET"].encode())
    os.environ.update(settings)
    run(*arguments)


def _show_ticket(ticket: bytes) -> None:
    """Stray children are found by the ticket in /proc, which shows only the environment's first copy."""
    getenv = ctypes.CDLL(None).getenv
    getenv.restype = ctypes.POINTER(ctypes.c_char)
    ctypes.memmove(getenv(b"PITCH_TICKET"), ticket, min(len(ticket), len(os.environ["PITCH_TICKET"])))


if __name__ == "__main__":
    place_on_path()  # its first call is slow
    gc.freeze()
    if given := _fork_on_order():
        _become_bot(given)
    os._exit(0)
