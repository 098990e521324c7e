"""Uploads in other languages are built and played in the sandbox, and a bad build harms only itself."""

import re
import urllib.request
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from pitch_arena.folders import starter_folder
from support.commands import wait_until
from support.languages import LANGUAGES, PERL, needs_toolchain, perl_bot, starter_source
from support.servers import Server, needs_sandbox

pytestmark = pytest.mark.slow

UNUSABLE = """
[cobol]
main = "bot.cob"
run = ["no-such-cobol", "{main}"]
[broken]
main = "bot.broken"
run = ["false"]
sample = "anything"
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Only the server has the organiser's languages. Its entrants do not."""
    needs_sandbox()
    folder = tmp_path_factory.mktemp("server")
    (folder / "languages.toml").write_text(PERL + UNUSABLE)
    running = Server(folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PITCH_LANGUAGES", str(folder / "languages.toml"))
        running.__enter__()
    yield running
    running.__exit__()


def languages_on_page(server, competition):
    with urllib.request.urlopen(f"{server.pages}/c/{competition}") as page:
        return page.read().decode().partition('<span id="languages">')[2].partition("</span>")[0]


def scratch_folder(server):
    [reaper] = [
        each for each in psutil.Process(server.process.pid).children() if "reaper" in str(each.cmdline())
    ]
    return Path(reaper.cmdline()[-1])


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_starter_plays_through_a_submission_within_the_usual_limits(server, language):
    needs_toolchain(language)
    cup = server.competition("--games", 40)
    report = server.entrant(cup).run("submit", starter_folder(language), "--name", "mine").stdout
    assert "passed: no fault" in report
    server.await_games(cup, "mine", 40)
    assert server.rows(cup)["mine"]["faults"] == 0


def test_only_the_languages_that_work_are_offered_with_their_versions(server):
    wait_until(lambda: "Languages: " in server.log())
    offered = languages_on_page(server, server.first)
    assert offered.startswith("Python (3.")
    assert offered.rpartition(", ")[2].startswith("Perl (perl 5.")
    assert "cobol needs no-such-cobol" in server.log()
    assert "broken does not work in the sandbox" in server.log()


def test_a_competition_may_take_fewer_languages(server):
    needs_toolchain("cpp", "javascript")
    cup = server.competition("--languages", "Python, C++")
    ann, bot = server.entrant(cup), starter_folder("javascript")
    assert "does not take JavaScript: send a bot in Python or C++" in ann.refusal("submit", bot, status=None)
    assert "does not take JavaScript" in ann.refusal("check", bot)
    assert ("JavaScript" not in languages_on_page(server, cup)) and ann.states() == []
    server.organise("competition", "edit", cup, "--languages", "all")
    assert "runs JavaScript (node " in ann.run("check", bot).stdout
    refused = server.organise("competition", "edit", cup, "--languages", "pascal", status=2)
    assert "no language called 'pascal'" in refused.stderr


def test_a_compilers_errors_reach_the_entrant_and_the_version_before_plays_on(server, tmp_path):
    needs_toolchain("cpp")
    ann, bot = server.entrant(server.competition()), tmp_path / "mine.cpp"
    bot.write_text(starter_source("cpp"))
    ann.run("submit", bot)
    bot.write_text("\nint main() { return misspelt; }")
    report = ann.run("submit", bot, status=1).stdout
    assert all(part in report for part in ("did not build", "bot.cpp:2", "misspelt", "Version 1 plays on"))


def test_a_build_cannot_include_a_file_from_outside_its_folder(server, tmp_path):
    needs_toolchain("cpp")
    outside = server.data / "outside.h"
    outside.write_text("#error the secret")
    (bot := tmp_path / "nosy.cpp").write_text(f'#include "{outside}"\nint main() {{}}')
    report = server.entrant(server.competition()).run("submit", bot, status=1).stdout
    assert "No such file" in report
    assert "the secret" not in report


BAD_BUILDS = {
    "spins": ("while :; do :; done", "took more than"),
    "fills the disk": ("for n in 1 2 3 4; do head -c 50M /dev/zero > $1/$n || exit 1; done", "No space left"),
    "prints for ever": ("yes", "printed more than 1 MB"),
    "takes all memory": (
        "for n in 1 2 3; do perl -e '$x = 1 x $ARGV[0]; sleep 9' 400e6 & done; wait",
        "memory|took more",
    ),
    "makes too many files": ("cd $1; seq 1100 | xargs touch", "over 1,000 files"),
}


@pytest.mark.parametrize(("build", "reason"), BAD_BUILDS.values(), ids=BAD_BUILDS)
def test_a_bad_build_is_refused_with_nothing_left_behind(server, tmp_path, build, reason):
    wait_until(lambda: "Languages: " in server.log())
    bot = perl_bot(tmp_path / "bad", build, top="# the bad one")
    report = server.entrant(server.competition()).run("submit", bot, status=1).stdout
    assert "did not build" in report
    assert re.search(reason, report), report
    assert not [file for file in scratch_folder(server).rglob("bot.pl") if "the bad one" in file.read_text()]
    wait_until(lambda: not builds_running(server), seconds=10)


def builds_running(server):
    commands = []
    for process in psutil.Process(server.process.pid).children(recursive=True):
        with suppress(psutil.Error):
            commands.append(process.cmdline())
    return [command for command in commands if "build.sh" in command]


def test_an_organisers_language_plays_and_is_built_once_for_a_version(server, tmp_path):
    cup = server.competition()
    bot = perl_bot(
        tmp_path / "pearl", "date +%N > $1/stamp", top='print STDERR "built at ", `cat /built/stamp`;'
    )
    stamps = set()
    for name in "first", "second":
        (ann := server.entrant(cup)).run("submit", bot, "--name", name)
        server.await_games(cup, name)
        stamps |= set(re.findall(r"built at (\d+)", ann.run("logs", name).stdout))
    assert len(stamps) == 1
    ann.run("download", "second", tmp_path / "back")
    assert (tmp_path / "back/bot.pl").read_text() == (bot / "bot.pl").read_text()


def test_a_missing_package_is_named_in_the_same_words_by_check_and_by_submit(server, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/bot.py").write_text("from . import brain")
    (tmp_path / "mine/brain.py").write_text("\nimport absent")
    ann = server.entrant(server.first)
    said = "brain.py, line 2, imports absent, which is neither on the server nor in the upload"
    for command in "check", "submit":
        assert said in ann.run(command, tmp_path / "mine", status=1).stdout
