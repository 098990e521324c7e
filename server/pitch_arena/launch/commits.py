"""A copy of a git commit, so that a bot can play as it was then. The repository is only read."""

from __future__ import annotations

import atexit
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from pitch_arena.errors import ArenaError, UsageError
from pitch_arena.names import quoted


class CommitCopy(NamedTuple):
    path: Path
    """The file or folder in the copy, which lasts as long as this process."""
    label: str
    """The tag or branch, or else the start of the commit's hash."""
    argument: str
    """The same, as a `BOT` that holds in any folder and after more commits."""


def copy_of_commit(revision: str, path: str) -> CommitCopy:
    """The whole commit is copied, since a bot may use files from outside its own folder."""
    wanted = Path(os.path.abspath(os.path.expanduser(path)))  # noqa: PTH100, PTH111 (it need not exist now)
    nearest = next(folder for folder in [wanted, *wanted.parents] if os.path.isdir(folder))  # noqa: PTH112
    wanted = nearest.resolve() / wanted.relative_to(nearest)
    top = Path(_git(nearest, f"{path} is in no git repository", "rev-parse", "--show-toplevel")).resolve()
    unknown = f"{top} has no commit {quoted(revision)}: give a branch, a tag, or a hash from git log"
    commit = _git(top, unknown, "rev-parse", "--verify", "-q", "--end-of-options", f"{revision}^{{commit}}")
    inside = Path(os.path.relpath(wanted, top))
    missing = f"{revision} has no {inside.as_posix()}: give the path as it was then, from the current folder"
    _git(top, missing, "rev-parse", "--verify", "-q", f"{commit}:{'/'.join(inside.parts)}")
    is_a_name = revision != "HEAD" and re.fullmatch(r"\w[\w.-]{,29}", revision)
    label = revision if is_a_name else commit[:7]
    return CommitCopy(_checked_out(top, commit) / inside, label, f"git:{commit}:{wanted}")


def _checked_out(top: Path, commit: str) -> Path:
    """By an index of its own. `git archive` would leave out the files that are marked `export-ignore`."""
    scratch = Path(tempfile.mkdtemp(prefix="pitch-commit-")).resolve()
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    copy = scratch / "files" / top.name
    for command in ["read-tree", commit], ["checkout-index", "--all", f"--prefix={copy.as_posix()}/"]:
        failure = f"commit {commit[:7]} could not be copied"
        _git(top, failure, "-c", "core.splitIndex=false", *command, GIT_INDEX_FILE=str(scratch / "index"))
    return copy


def _git(folder: Path, failure: str, *words: str, **variables: str) -> str:
    if not (git := shutil.which("git")):
        raise ArenaError("a bot from a commit needs git, which is not on the PATH: install it")
    done = subprocess.run(
        [git, *words], cwd=folder, env=os.environ | variables, stdin=subprocess.DEVNULL, capture_output=True
    )
    if done.returncode:
        said = " ".join(done.stderr.decode(errors="replace").split())
        raise UsageError(f"{failure} (git says: {said})" if said else failure)
    return os.fsdecode(done.stdout).removesuffix("\n")
