"""The sandbox of one run of one bot, or of its build."""

from __future__ import annotations

import json
import os
import sys
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from pitch_arena.launch.limits import BOT_FOLDER, BUILT_FOLDER, MEGABYTE, Limits
from pitch_arena.launch.sandbox import confinement, mounts, usage, watchdog
from pitch_arena.launch.sandbox.syscalls import seccomp_program

assert sys.platform == "linux"

_ONE_THREAD = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "MALLOC_ARENA_MAX")


class Sandbox:
    """Start `command(...)` with `pass_fds=sandbox.fds`, call `watch`, set `thinking`, and then `close`.

    The bot dies with the thread that started it. It finds its files at `code`, `socket` and `marker`.
    Under root it runs as another user, so anyone must be allowed to read the code, and the socket is
    opened to all: keep that in a private folder. A build has no socket and no marker.
    """

    def __init__(
        self,
        limits: Limits,
        code: Path,
        socket: Path | None = None,
        marker: Path | None = None,
        *,
        tools: Sequence[Path] = (),
        built: Path | None = None,
        warm_up: float = 0.0,
    ) -> None:
        self.limits = limits
        self.code = BOT_FOLDER if code.is_dir() else BOT_FOLDER / code.name
        self.socket = Path("/run/pitch/referee")
        self.marker = Path("/run/pitch/marker")
        self.fds: tuple[int, ...] = ()
        self.kill_reason: str | None = None
        """Why the watchdog ended the bot, if it did. Set before the bot dies, and fit to be public."""

        self._socket, self._marker, self._tools = socket, marker, tools
        own = {self.code: code, self.socket: socket, BUILT_FOLDER: built}
        self._own = {inside: outside for inside, outside in own.items() if outside}
        self._files = ExitStack()
        self._lock = threading.Lock()
        self._pid: int | None = None
        self._view: usage.SandboxView | None = None
        self._allowance = watchdog.CpuAllowance(warm_up=warm_up)
        self._cpu_used = 0.0
        self._checked_at = time.monotonic()
        # Seconds of finished turns, and when the open one began: one value, as another thread reads it.
        self._turns: tuple[float, float | None] = 0.0, self._checked_at
        self._time_in_turn_at_check = 0.0
        self._last_processes: dict[str, usage.Process] = {}

    @property
    def thinking(self) -> bool:
        """Whether the arena is waiting for the bot, as at the start. Only then may it use a core."""
        return self._turns[1] is not None

    @thinking.setter
    def thinking(self, thinking: bool) -> None:
        now = time.monotonic()
        self._turns = self._time_in_turn(now), now if thinking else None

    def command(self, argv: Sequence[str], env: Mapping[str, str]) -> list[str]:
        """The command that runs `argv` in the sandbox. The bot gets `env`, and none of the arena's own."""
        user = confinement.spare_user()
        if user is not None and self._socket and self._marker:
            self._socket.chmod(0o666)
            os.chown(self._marker, user, user)

        self._info_file = self._file(b"")
        seccomp = self._file(seccomp_program())
        options = confinement.namespace_options(user)
        options += mounts.mount_options(self.limits, self._own, self._tools)
        # A build needs no names, so one that includes /etc/passwd fails as with any file of the host's.
        names = mounts.name_files(user or os.getuid(), user or os.getgid()) if self._socket else {}
        name_files = {place: self._file(text.encode()) for place, text in names.items()}
        for place, file in name_files.items():
            options += ["--file", str(file), place]
        if self._marker:
            options += ["--bind", str(self._marker), str(self.marker)]
        options += ["--remount-ro", "/dev", "--remount-ro", "/"]
        options += ["--chdir", str(BOT_FOLDER), "--seccomp", str(seccomp), "--info-fd", str(self._info_file)]
        for name, value in {**_environment(self._tools), **env}.items():
            options += ["--setenv", name, value]
        # Anyone on the machine can read a command line, so the options, with the ticket, go by file.
        options_file = self._file(b"".join(os.fsencode(option) + b"\0" for option in options))
        self.fds = options_file, seccomp, self._info_file, *name_files.values()
        return [
            # bubblewrap's --clearenv would leave the arena's environment readable in /proc/1/environ.
            confinement.tool("env"), "-i",
            confinement.tool("choom"), "-n", "1000", "--",  # short of memory, the kernel ends bots first
            confinement.tool("bwrap"), "--args", str(options_file), "--",
            *confinement.confining_prefix(self.limits, user), *argv,
        ]  # fmt: skip

    def watch(self, pid: int) -> None:
        """Hold the bot to its memory and CPU from now on. `pid` is that of the started command."""
        self._pid = pid
        watchdog.WATCHDOG.add(self.check)

    def check(self) -> bool:
        """End the bot if it is over a limit. Tells whether it was seen to be busy."""
        with self._lock:
            view = self._open_view()
            if view is None:
                return self._pid is not None
            processes, scratch = view.processes(), view.scratch()
            busy = self.thinking or processes != self._last_processes
            kill_reason = (
                self._process_violation(processes)
                or self._memory_violation(view, processes, scratch)
                or self._cpu_violation(processes)
            )
            if kill_reason and not self.kill_reason:
                self.kill_reason = kill_reason
                view.kill()
            return busy

    def memory(self) -> int:
        """The bytes that count against its limit now. Slow to count."""
        with self._lock:
            view = self._open_view()
            return view.scratch() + sum(map(view.own_memory, view.processes().values())) if view else 0

    def ask_for_traceback(self) -> None:
        """A signal to the started command would end bubblewrap, and never reach the bot."""
        with self._lock:
            if view := self._open_view():
                view.terminate()

    @property
    def is_watched(self) -> bool:
        """Whether a check has seen the bot's processes."""
        return bool(self._last_processes)

    def close(self) -> None:
        """End whatever still runs in the sandbox, and stop watching it."""
        watchdog.WATCHDOG.remove(self.check)
        with self._lock, self._files:
            view = self._open_view()
            self._pid = self._view = None
            if view:
                view.kill()

    def _open_view(self) -> usage.SandboxView | None:
        if self._view is None and self._pid is not None:
            info = os.pread(self._info_file, 4096, 0)
            if info.rstrip().endswith(b"}"):
                self._view = usage.SandboxView.open(json.loads(info)["child-pid"], self._pid)
            if self._view:
                self._files.callback(self._view.close)
        return self._view

    def _process_violation(self, processes: dict[str, usage.Process]) -> str | None:
        count = sum(process.threads for process in processes.values())
        if count > self.limits.processes and confinement.shares_process_limit():
            return f"had more than {self.limits.processes} processes and threads"
        return None

    def _memory_violation(
        self, view: usage.SandboxView, processes: dict[str, usage.Process], scratch: int
    ) -> str | None:
        room = self.limits.memory_mb * MEGABYTE - scratch
        if sum(process.resident for process in processes.values()) <= room:
            return None
        if sum(map(view.own_memory, processes.values())) <= room:
            return None
        return f"used more than its {self.limits.memory_mb} MB of memory"

    def _cpu_violation(self, processes: dict[str, usage.Process]) -> str | None:
        now = time.monotonic()
        elapsed, in_turn = now - self._checked_at, self._time_in_turn(now)
        used = usage.cpu_between(self._last_processes, processes, elapsed)
        within = self._allowance.spend(used, elapsed, in_turn - self._time_in_turn_at_check)
        self._checked_at, self._time_in_turn_at_check, self._last_processes = now, in_turn, processes
        self._cpu_used += used
        if most := self.limits.cpu_seconds:
            return f"took more than {most:g} s of CPU time" if self._cpu_used > most else None
        return None if within else "used the CPU out of turn, or more than one core"

    def _time_in_turn(self, now: float) -> float:
        finished, since = self._turns
        return finished if since is None else finished + now - since

    def _file(self, content: bytes) -> int:
        file = self._files.enter_context(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115
        file.write(content)
        file.seek(0)
        return file.fileno()


def _environment(tools: Sequence[Path]) -> dict[str, str]:
    programs = [Path(sys.executable).parent, *[path for path in tools if path.name == "bin"]]
    return {
        "PATH": ":".join([*map(str, programs), confinement.SYSTEM_PATH]),
        "HOME": mounts.SCRATCH[0],
        "LANG": "C.UTF-8",
        "PYTHONPATH": mounts.python_path(),
        "PYTHONDONTWRITEBYTECODE": "1",
        **dict.fromkeys(_ONE_THREAD, "1"),
    }
