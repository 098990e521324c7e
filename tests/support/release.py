"""The last release, taken from git's history and run beside today's code."""

import atexit
import compileall
import os
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import pytest

COMMIT = "3ce7780"
_PACKAGES = ("sdk", "server", "bots")


@cache
@cache
def release_environment():
    """What makes a `pitch` command, and the bots that it starts, be the release's."""
    archive = subprocess.run(
        ["git", "archive", COMMIT, *_PACKAGES], cwd=Path(__file__).parents[2], capture_output=True
    )
    if archive.returncode:
        pytest.skip(f"this copy of the repository lacks the commit {COMMIT}")
    folder = Path(tempfile.mkdtemp(prefix="release-"))
    atexit.register(shutil.rmtree, folder)
    folder.chmod(0o755)
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
    compileall.compile_dir(folder, quiet=1)
    return {"PYTHONPATH": os.pathsep.join(str(folder / package) for package in _PACKAGES)}


def assert_keeps(then, now):
    """JSON may gain keys."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_keeps(value, now[key])
    elif isinstance(then, list):
        for old, new in zip(then, now, strict=True):
            assert_keeps(old, new)
    else:
        assert now == then
