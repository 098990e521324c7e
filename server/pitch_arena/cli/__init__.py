"""The `pitch` command. Each module here parses one command, calls the arena and prints."""

from __future__ import annotations

import gc
import io
import os
import signal
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # nothing slow is imported until `main` is ready for Ctrl-C
    import typer

_INTERRUPTED = 130

# By heading and folder. The module of each name holds a function of that name, or else a Typer called `app`.
COMMANDS = {
    ("Play and rate", "author"): ("match", "tournament", "ratings", "export", "verify", "replay"),
    ("Write a bot", "author"): ("new", "check", "review", "compare", "tune", "play"),
    ("Enter a competition", "entrant"): (
        "login",
        "submit",
        "connect",
        "submissions",
        "select",
        "download",
        "logs",
        "games",
        "challenge",
        "withdraw",
    ),
    ("Host a competition", "organiser"): ("serve", "user", "competition", "status", "worker", "db"),
}
_PANELS = {name: panel for panel, names in COMMANDS.items() for name in names}


def main() -> None:
    # There is nothing to clean up yet, and an import can turn a KeyboardInterrupt into another error.
    signal.signal(signal.SIGINT, lambda *_: os._exit(_INTERRUPTED))
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    if _runs_bots_here(sys.argv[1:]):
        from pitch_arena.launch.process.environment import restart_with_bots_hash_seed

        restart_with_bots_hash_seed()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would give a pipe or a file its old code page.
            is_chosen = stream.isatty() or os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding=None if is_chosen else "utf-8", errors="replace")
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    os.environ.setdefault("GRPC_DNS_RESOLVER", "native")  # gRPC's own misses VPN and .local names
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy loads sooner, and rating needs no threads
    gc.set_threshold(50_000, 10, 10)  # imports and games make many objects and few cycles
    from pitch_arena.cli.app import run

    # Loading only the command that was asked for keeps a short run short.
    app = build_app([name for name in sys.argv[1:2] if name in _PANELS] or _PANELS)
    gc.freeze()  # what was imported lives on, so neither collections nor the exit need walk it
    try:
        signal.signal(signal.SIGINT, signal.default_int_handler)  # also where it was inherited as ignored
        run(app)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)


def _runs_bots_here(arguments: list[str]) -> bool:
    flags = {argument.partition("=")[0] for argument in arguments}
    return "--in-process" in flags or (arguments[:1] == ["replay"] and "--bot" in flags)


def build_app(names: Iterable[str]) -> typer.Typer:
    from pitch_arena.cli.app import app_of

    return app_of({name: _PANELS[name] for name in names})
