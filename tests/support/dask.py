"""A real Dask scheduler and workers, as processes on loopback."""

import contextlib
import os
import signal
import subprocess
import sys

from support.commands import PITCH
from support.postgres import free_port

_ON_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    def __init__(self, folder):
        self.port = free_port()
        self.address = f"tcp://127.0.0.1:{self.port}"
        self._folder, self._processes = folder, []

    def __enter__(self):
        self.start_scheduler()
        return self

    def __exit__(self, *_):
        for process in self._processes:
            self.kill(process)

    def start_scheduler(self):
        self.scheduler = self._start(
            sys.executable, "-m", "dask", "scheduler", "--port", self.port, *_ON_LOOPBACK
        )

    def plain_worker(self, prefix=(), **environment):
        command = sys.executable, "-m", "dask", "worker", self.address, "--nthreads", 1, "--no-nanny"
        return self._start(*prefix, *command, *_ON_LOOPBACK, **environment)

    def pitch_worker(self, prefix=()):
        return self._start(*prefix, *PITCH, "worker", self.address, "--cores", 1)

    def kill(self, process):
        if process.poll() is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def _start(self, *command, **environment):
        environment = {**os.environ, "DASK_TEMPORARY_DIRECTORY": str(self._folder), **environment}
        with (self._folder / "dask.log").open("a") as log:
            options = {"stdout": log, "stderr": log, "cwd": self._folder, "start_new_session": True}
            self._processes.append(subprocess.Popen(list(map(str, command)), env=environment, **options))
        return self._processes[-1]
