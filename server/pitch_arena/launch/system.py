"""What differs between Linux, macOS and Windows."""

from __future__ import annotations

import contextlib
import os
import shlex
import signal
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pitch_arena.launch import cgroups

HAS_UNIX_SOCKETS = sys.platform != "win32"
FORKS_SAFELY = sys.platform == "linux"


def usable_cores() -> int:
    if sys.platform == "linux":
        return max(1, int(min(len(os.sched_getaffinity(0)), cgroups.core_limit())))
    return os.cpu_count() or 1


def usable_memory() -> int:
    """In bytes."""
    import psutil

    return int(min(psutil.virtual_memory().total, cgroups.memory_limit()))


def free_memory() -> int:
    """The bytes that further processes could take. In a container, ours count against its limit."""
    import psutil

    ours, taken = psutil.Process(), 0
    for process in [ours, *ours.children(recursive=True)]:
        with contextlib.suppress(psutil.Error):  # it has just ended
            taken += process.memory_info().rss
    return max(0, min(psutil.virtual_memory().available, usable_memory() - taken))


def raise_open_file_limit() -> None:
    """Each running bot takes about seven, and the usual limit is 1,024."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with contextlib.suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 8192)), hard))


def private_folder() -> Path:
    """A new temporary folder, with a path short enough for a Unix socket in it."""
    import tempfile

    too_long = HAS_UNIX_SOCKETS and len(os.fsencode(tempfile.gettempdir())) > 70
    return Path(tempfile.mkdtemp(prefix="pitch-", dir="/tmp" if too_long else None)).resolve()


@contextlib.contextmanager
def kept_from_cleaner(folder: Path) -> Iterator[None]:
    """systemd removes what has lain idle in /tmp for days, but passes over a folder that is locked."""
    with contextlib.ExitStack() as held:
        if sys.platform == "linux":
            import fcntl

            held.callback(os.close, handle := os.open(folder, os.O_RDONLY))
            with contextlib.suppress(OSError):  # a network disk may have no locks
                fcntl.flock(handle, fcntl.LOCK_SH)
        yield


def split_command(line: str) -> list[str]:
    if sys.platform == "win32":  # a backslash is part of a path there, not an escape
        return [word.strip('"') for word in shlex.split(line, posix=False)]
    return shlex.split(line)


def join_command(words: list[str]) -> str:
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)


def own_process_group() -> dict[str, Any]:
    """`Popen` options for a process that Ctrl-C does not reach, and that can be killed with its children."""
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    return {"start_new_session": True}


def use_batch_scheduling(pid: int) -> None:
    """A bot keeps its share of the cores, but does not preempt the referee that has just woken it."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            os.sched_setscheduler(pid, os.SCHED_BATCH, os.sched_param(0))


def ask_for_traceback(pid: int) -> None:
    """End a bot in the way that makes the SDK print where it was."""
    if sys.platform == "win32":  # there it prints nothing, and its children cannot be found once it has gone
        _kill_with_descendants(pid)
        return
    with contextlib.suppress(OSError):
        os.kill(pid, signal.SIGTERM)


def kill_process_group(pid: int) -> None:
    """Kill a process that was started with `own_process_group`, and the children that stayed in its group."""
    if sys.platform == "win32":
        _kill_with_descendants(pid)
        return
    with contextlib.suppress(OSError):
        os.killpg(pid, signal.SIGKILL)


def _kill_with_descendants(pid: int) -> None:
    import psutil

    with contextlib.suppress(psutil.NoSuchProcess):
        leader = psutil.Process(pid)
        for process in [leader, *leader.children(recursive=True)]:
            with contextlib.suppress(psutil.Error):  # it is ending already
                process.kill()


def kill_escaped_children(tickets: list[str]) -> None:
    """Kill the children that left their bot's group. They are known by the ticket that they inherited."""
    if sys.platform != "linux" or not tickets:
        return
    entries = [f"PITCH_TICKET={ticket}".encode() for ticket in tickets]
    for pid in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208
        with contextlib.suppress(OSError), open(f"/proc/{pid}/environ", "rb") as file:  # noqa: PTH123
            environment = file.read()
            if any(entry in environment for entry in entries):
                os.kill(int(pid), signal.SIGKILL)


def describe_exit(status: int) -> str:
    if status < 0 and -status in set(signal.Signals):
        return f"was killed by {signal.Signals(-status).name}"
    return f"exited with status {status}"
