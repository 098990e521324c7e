"""The product works away from its checkout."""

import os
import shutil
import sys
from importlib.metadata import distributions
from pathlib import Path

import pytest

from pitch_arena.launch.packaging.starters import EXAMPLES
from support.installing import lend_requirements, run
from support.postgres import free_port

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]


def test_installed_from_git_a_tournament_runs_in_another_folder_behind_a_proxy(tmp_path):
    source = tmp_path / "source"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "node_modules", "__pycache__"))
    run("git", "init", cwd=source)
    run("git", "add", ".", cwd=source)
    run("git", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "All", cwd=source)
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "env")
    pip = sys.executable, "-m", "pip", "--python", tmp_path / "env/bin/python"
    run(*pip, "install", "--no-deps", f"git+file://{source}")  # which builds the wheel
    shutil.rmtree(source)
    (packages,) = (tmp_path / "env").glob("lib/*/site-packages")
    lend_requirements(*distributions(path=[str(packages)]), packages)

    dead_end = f"http://127.0.0.1:{free_port()}"
    proxied = {**os.environ, "http_proxy": dead_end, "https_proxy": dead_end, "no_proxy": ""}
    command = tmp_path / "env/bin/pitch"
    assert "steady" in run(command, "tournament", "--games", 4, cwd=tmp_path, env=proxied)
    assert "pitch match mybot" in run(command, "new", "mybot", cwd=tmp_path)
    assert "pitch.hpp" in run(command, "new", "other", "--language", "cpp", cwd=tmp_path)
    for example in EXAMPLES:
        assert "bot.py" in run(command, "new", example, "--example", example, cwd=tmp_path)
    assert (packages / "pitch_sdk/py.typed").exists()
    assert {file.name for file in packages.glob("pitch_sdk/v1/*.proto")} == {"arena.proto", "referee.proto"}
