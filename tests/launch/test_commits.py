"""A bot as it was in a git commit."""

import subprocess
from pathlib import Path

import pytest

from pitch_arena.launch.spec import find_bot
from pitch_arena.play.bot_files import fingerprints
from support.commands import pitch_json, refusal

BOT = """\
from helper import NERVE
from pitch_bots.steady import Steady

class Mine(Steady):
    nerve = NERVE
"""


def git(folder, *words):
    person = "-c", "user.name=Ann", "-c", "user.email=ann@example.org"
    return subprocess.run(["git", *person, *words], cwd=folder, check=True, capture_output=True).stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """At the tag v1 the bot plays as `timid`, in the next commit as `steady`, and now it is broken."""
    top = tmp_path_factory.mktemp("my work")
    for folder in "mine", "gone":
        (top / folder).mkdir()
    (top / ".gitattributes").write_text("helper.py export-ignore")
    (top / "mine/bot.py").write_text(BOT)
    (top / "gone/bot.js").write_text("// since deleted")
    git(top, "init")
    for tag, nerve in ("v1", -1.2), ("v2", 0.0):
        (top / "mine/helper.py").write_text(f"NERVE = {nerve}")
        git(top, "add", ".")
        git(top, "commit", "-m", tag)
        git(top, "tag", tag)
    git(top, "rm", "-r", "gone")
    (top / "mine/helper.py").write_text("raise ValueError")
    (top / "new.py").write_text(BOT)
    return top


def every_file(top):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in top.rglob("*") if path.is_file()}


def test_a_commit_plays_as_it_was_and_the_repository_is_untouched(repository, tmp_path):
    def games(new, old, folder, *more):
        options = "--games", 3, "--players", 2, "--seed", 1, "--record", tmp_path / "games"
        pitch_json("compare", f"new={new}", f"old={old}", *options, *more, cwd=folder)
        return [line.partition(',"comparison"')[0] for line in (tmp_path / "games").read_text().splitlines()]

    before, expected = every_file(repository), games("steady", "timid", repository, "--in-process")
    assert games("git:HEAD:mine", "git:HEAD~1:mine/bot.py", repository) == expected
    assert games("git:v1:bot.py:Mine:nerve=0", "git:v1:.", repository / "mine", "--in-process") == expected
    assert every_file(repository) == before


def test_a_commit_can_be_named_again_from_any_folder(repository, data, monkeypatch):
    monkeypatch.chdir(repository)
    first, deleted = find_bot("git:v1:mine:nerve=1"), find_bot("git:HEAD:gone")
    assert first.name == "mine-v1"
    assert deleted.name == "gone-" + git(repository, "rev-parse", "HEAD").decode()[:7]
    assert (deleted.language.suffix, Path(deleted.target, "bot.js").is_file()) == (".js", True)
    monkeypatch.chdir(repository.parent)
    again = find_bot(first.argument())
    assert (again.argument(), again.settings) == (first.argument(), ("nerve=1",))
    assert fingerprints(again, data) == fingerprints(first, data) != {}


@pytest.mark.parametrize(
    ("bot", "message"),
    [
        ("git:v9:mine", "has no commit 'v9'"),
        ("git:--all:mine", "has no commit '--all'"),
        ("git:HEAD:new.py", "HEAD has no new.py"),
        ("git:HEAD:.gitattributes", ".gitattributes is no bot in HEAD"),
        ("git:HEAD:../elsewhere.py", "../elsewhere.py is in no git repository"),
        ("git:HEAD", "write git:REVISION:PATH"),
    ],
)
def test_a_wrong_revision_or_path_is_named(repository, bot, message):
    assert message in refusal("match", bot, cwd=repository)
