"""What a sandbox's processes use, read from its own /proc, which lists them all and nobody else."""

from __future__ import annotations

import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pitch_arena.launch.sandbox.mounts import SCRATCH

assert sys.platform == "linux"

_PAGE = os.sysconf("SC_PAGE_SIZE")
_TICKS_A_SECOND = os.sysconf("SC_CLK_TCK")
_BYTES_AN_INODE = 1024
_OWN_SHARE = (b"Pss_Anon:", b"SwapPss:")
_PROCESS_GONE = (FileNotFoundError, ProcessLookupError)


class Process(NamedTuple):
    folder: str
    parent: int
    running: bool
    cpu: float
    """Seconds, with those of the children that it has waited for."""
    resident: int
    """Bytes, some of which it may share with others."""
    threads: int


class SandboxView:
    """A view into one sandbox, through its first process."""

    def __init__(self, first_pid: int, handle: int) -> None:
        self._first_pid = first_pid
        self._handle = handle  # unlike a process id, it can never come to mean another process
        self._root = Path(f"/proc/self/fd/{handle}")

    @staticmethod
    def open(first_pid: int, parent: int) -> SandboxView | None:
        """None if the sandbox is still being set up, or has ended."""
        try:
            view = SandboxView(first_pid, os.open(f"/proc/{first_pid}", os.O_RDONLY | os.O_DIRECTORY))
        except _PROCESS_GONE:
            return None
        ready = False
        try:
            with suppress(*_PROCESS_GONE):
                has_own_proc = (
                    os.stat("root/proc/1", dir_fd=view._handle).st_dev != os.fstat(view._handle).st_dev
                )
                ready = has_own_proc and view._process(".").parent == parent
        finally:
            if not ready:
                view.close()
        return view if ready else None

    def processes(self) -> dict[str, Process]:
        found = {}
        for pid in self._numbers_in("root/proc"):
            with suppress(*_PROCESS_GONE):
                found[pid] = self._process(f"root/proc/{pid}")
        return found

    def own_memory(self, process: Process) -> int:
        """Its bytes without libraries, and with only its part of what a fork shares. Slow to count."""
        try:
            lines = self._read(f"{process.folder}/smaps_rollup").splitlines()
        except _PROCESS_GONE:
            return 0
        except PermissionError:  # a process may forbid reading this file
            return process.resident
        sizes = [int(line.split()[1]) * 1024 for line in lines if line.startswith(_OWN_SHARE)]
        return sum(sizes) if len(sizes) == len(_OWN_SHARE) else process.resident

    def scratch(self) -> int:
        """The bytes of memory behind its scratch files."""
        total = 0
        for folder in SCRATCH:
            disk = os.statvfs(f"{self._root}/root{folder}")
            total += (disk.f_blocks - disk.f_bfree) * disk.f_frsize
            total += (disk.f_files - disk.f_ffree) * _BYTES_AN_INODE
        return total

    def kill(self) -> None:
        """End the first process, and with it the kernel ends all the others."""
        self._signal(self._first_pid, signal.SIGKILL)

    def terminate(self) -> None:
        """Send SIGTERM to the bot's processes. The first one leads their group, and ignores it."""
        self._signal(-self._first_pid, signal.SIGTERM)

    def close(self) -> None:
        os.close(self._handle)

    def _signal(self, target: int, number: int) -> None:
        with suppress(*_PROCESS_GONE):
            os.stat("stat", dir_fd=self._handle)  # raises once the id is free for another process
            os.kill(target, number)

    def _process(self, folder: str) -> Process:
        fields = self._stat(folder)
        cpu = sum(map(int, fields[11:15])) / _TICKS_A_SECOND
        thread_count = int(fields[17])
        if fields[0] == b"Z":  # a main thread that has ended shows no memory, though others may hold some
            threads = self._numbers_in(f"{folder}/task")
            folder += f"/task/{threads[-1]}" if threads else ""
            fields = self._stat(folder)
        return Process(folder, int(fields[1]), fields[0] == b"R", cpu, int(fields[21]) * _PAGE, thread_count)

    def _stat(self, folder: str) -> list[bytes]:
        """The fields of proc_pid_stat(5) from the third on. The second is a name that the bot chooses."""
        return self._read(f"{folder}/stat").rpartition(b")")[2].split()

    def _numbers_in(self, folder: str) -> list[str]:
        return [entry.name for entry in (self._root / folder).iterdir() if entry.name.isdigit()]

    def _read(self, path: str) -> bytes:
        file = os.open(path, os.O_RDONLY, dir_fd=self._handle)
        try:
            return os.read(file, 4096)
        finally:
            os.close(file)


def cpu_between(before: dict[str, Process], after: dict[str, Process], elapsed: float) -> float:
    """The seconds of CPU used between two checks of a sandbox."""
    counted = sum(process.cpu for process in after.values()) - sum(process.cpu for process in before.values())
    # A child that nobody waits for takes its count with it, so a new, running one counts for the whole time.
    has_new_running_process = any(process.running and pid not in before for pid, process in after.items())
    return max(counted, min(elapsed, 1.0) if has_new_running_process else 0.0)
