"""Running the real `pitch` command."""

import json
import os
import subprocess
import sys
import time

PITCH = [sys.executable, "-m", "pitch_arena"]


def pitch(*arguments, status=0, env=None, **options):
    """Run a command to its end, and check its exit status unless that is None."""
    done = subprocess.run(
        [*PITCH, *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        env={**os.environ, **(env or {})},
        **({"stdin": subprocess.DEVNULL} if "input" not in options else {}),
        **options,
    )
    assert status in (None, done.returncode), f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done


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


def wait_until(condition, seconds=60):
    """Poll until `condition()` is true, and return what it gave."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"still not true after {seconds} s"
        time.sleep(0.02)
    return found
