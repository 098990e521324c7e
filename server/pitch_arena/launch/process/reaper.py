"""A small process that ends the arena's bots if the arena itself is killed.

A bot that spins never notices that its stream is gone, and its children never had one.
"""

from __future__ import annotations

import contextlib
import subprocess
import sys
from pathlib import Path

from pitch_arena.launch.system import own_process_group


class Reaper:
    def __init__(self, scratch: Path) -> None:
        """`scratch` is the folder to remove at the end."""
        self._process = subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("reaper_process.py"), str(scratch)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            **own_process_group(),
        )

    def watch(self, ticket: str, pid: int = 0) -> None:
        self._send(f"{ticket} {pid}\n")

    def forget(self, ticket: str) -> None:
        self._send(f"{ticket}\n")

    def close(self) -> None:
        self._process.communicate()

    def _send(self, line: str) -> None:
        if self._process.stdin and not self._process.stdin.closed:
            with contextlib.suppress(OSError):
                self._process.stdin.write(line.encode())
