"""Running the real `pitch` command."""

import contextlib
import io
import json
import os
import signal
import subprocess
import sys
import time
from unittest import mock

import pytest

from pitch_arena.cli import main

PITCH = [sys.executable, "-m", "pitch_arena"]


def pitch(*arguments, status=0, env=None, cwd=".", input=""):
    """Run a command to its end, and check its exit status unless that is None.

    It runs in this process, which saves its imports, unless it is given an environment. Its bots never do.
    """
    words = list(map(str, arguments))
    if env is None:
        done = _run_here(words, cwd, input)
    else:
        options = {"env": {**os.environ, **env}, "cwd": cwd, "input": input}
        done = subprocess.run(
            [*PITCH, *words], capture_output=True, encoding="utf-8", errors="replace", **options
        )
    assert status in (None, done.returncode), f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done


def _run_here(words, cwd, typed):
    streams = {"stdin": io.StringIO(typed), "stdout": io.StringIO(), "stderr": io.StringIO()}
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    with mock.patch.multiple(sys, argv=["pitch", *words], **streams), contextlib.chdir(cwd):
        try:
            with pytest.raises(SystemExit) as ending:
                main()
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)
    return subprocess.CompletedProcess(
        words, ending.value.code, streams["stdout"].getvalue(), streams["stderr"].getvalue()
    )


def pitch_json(*arguments, **options):
    return json.loads(pitch(*arguments, "--format", "json", **options).stdout)


def refusal(*arguments, status=2, **options):
    """The one line with which a command refuses."""
    done = pitch(*arguments, status=status, **options)
    assert done.stdout == ""
    assert len(done.stderr.splitlines()) == 1, done.stderr
    return done.stderr


def start_pitch(*arguments, **options):
    """Start a command, for a test that signals it."""
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([*PITCH, *map(str, arguments)], encoding="utf-8", **{**streams, **options})


def wait_until(condition, seconds=120):
    """Poll until `condition()` is true, and return what it gave."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"still not true after {seconds} s"
        time.sleep(0.1)
    return found
