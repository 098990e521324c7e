"""A process that loads the SDK and gRPC once, and forks a copy of itself for each bot. Linux only.

Loading them is nearly all of a bot's start. It runs no bot's code itself, so each copy begins alike.
"""

import ctypes
import gc
import importlib
import os
import pickle
import runpy
import select
import signal
import socket
import sys
from contextlib import suppress

assert sys.platform == "linux"

_PRELOADED = "pitch_sdk.client.program", "grpc._channel"
_LONGEST_ORDER = 1 << 20

Order = tuple[list[str], dict[str, str], str | None]
"""A module and its arguments, what to add to the environment, and a working folder if it has its own."""


def _serve(orders: socket.socket) -> Order | None:
    """It returns in each copy, with its order, and in the server once the arena has gone.

    An order comes with two pipes: one for the bot's output, and one for its pid and then its exit status.
    """
    reports: dict[int, int] = {}
    woken, wake = os.pipe2(os.O_NONBLOCK)
    signal.set_wakeup_fd(wake)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    waiting = select.poll()  # `select` takes no descriptor over 1,023, as a busy arena's may be
    for source in orders.fileno(), woken:
        waiting.register(source, select.POLLIN)
    while True:
        if woken in dict(waiting.poll()):
            os.read(woken, 4096)
            while reports and (ended := os.waitpid(-1, os.WNOHANG))[0]:
                with suppress(BrokenPipeError):  # the arena has gone
                    os.write(reports[ended[0]], b"status=%d " % os.waitstatus_to_exitcode(ended[1]))
                os.close(reports.pop(ended[0]))
            continue
        message, pipes, _, _ = socket.recv_fds(orders, _LONGEST_ORDER, 2)
        if not message:
            return None
        output, report = pipes
        try:
            pid = os.fork()
        except OSError as error:  # the other bots play on
            os.write(report, b"errno=%d " % (error.errno or 0))
            os.close(report)
            os.close(output)
            continue
        if pid:
            reports[pid] = report
            os.close(output)
            continue
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        order: Order = pickle.loads(message)
        _show_ticket(order[1]["PITCH_TICKET"])
        os.setsid()
        os.dup2(output, 1)
        os.dup2(output, 2)
        os.write(report, b"pid=%d " % os.getpid())
        for pipe in (orders.detach(), woken, wake, output, report, *reports.values()):
            os.close(pipe)
        return order


def _show_ticket(ticket: str) -> None:
    """A bot's forks are found by the ticket in /proc, which shows only the environment's first copy."""
    getenv = ctypes.CDLL(None).getenv
    getenv.restype = ctypes.c_void_p
    ctypes.memmove(
        getenv(b"PITCH_TICKET"), ticket.encode(), min(len(ticket), len(os.environ["PITCH_TICKET"]))
    )


def main() -> None:
    gc.disable()  # loading makes many objects and no garbage
    for name in _PRELOADED:
        importlib.import_module(name)
    gc.freeze()
    gc.enable()
    if not (order := _serve(socket.socket(fileno=int(sys.argv[1])))):
        os._exit(0)
    sys.argv, settings, folder = order
    os.environ.update(settings)
    if folder:  # the arena's may be gone, or be one that its user may not enter
        os.chdir(folder)
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    main()
