"""The last release, taken from git's history and run beside today's code."""

import atexit
import compileall
import os
import shutil
import subprocess
import tempfile
import tomllib
from functools import cache
from pathlib import Path

import pytest

COMMIT = "3ce7780"
_PACKAGES = ("sdk", "server", "bots")


@cache
def release_environment():
    """What makes a `pitch` command, and the bots that it starts, be the release's."""
    archive = subprocess.run(
        ["git", "archive", COMMIT, "pyproject.toml", *_PACKAGES],
        cwd=Path(__file__).parents[2],
        capture_output=True,
    )
    if archive.returncode:
        pytest.skip(f"this copy of the repository lacks the commit {COMMIT}")
    folder = Path(tempfile.mkdtemp(prefix="release-"))
    atexit.register(shutil.rmtree, folder)
    folder.chmod(0o755)
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
    compileall.compile_dir(folder, quiet=1)
    _list_house_bots(folder)
    return {"PYTHONPATH": os.pathsep.join(str(folder / package) for package in _PACKAGES)}


def _list_house_bots(folder):
    """As installing it would."""
    house = tomllib.loads((folder / "pyproject.toml").read_text())["project"]["entry-points"][
        "pitch_arena.bots"
    ]
    (listing := folder / "bots/pitch_bots-0.dist-info").mkdir()
    lines = ["[pitch_arena.bots]", *(f"{name} = {target}" for name, target in house.items())]
    (listing / "entry_points.txt").write_text("\n".join(lines))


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
