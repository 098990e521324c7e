"""`pitch check` says what a server would say."""

import re

import pytest

from support.bots import write_bot
from support.commands import pitch

pytestmark = pytest.mark.shared_server

# Each breaks one limit of the competition below, and is told so in these words.
EXCESSES = {
    "slow": ({"bid": "time.sleep(0.1)"}, "ms a move on average"),
    "large": ({"top": "ballast = b'x' * (150 << 20)"}, "100 MB"),
    "writer": ({"bid": "Path('notes').write_text('x')"}, "[Rr]ead-only"),
}


@pytest.fixture(autouse=True)
def brief_check(monkeypatch):
    monkeypatch.setattr("pitch_arena.play.check._SECONDS", 1)


@pytest.fixture(scope="module")
def strict(server):
    return server.competition("--mean-move-time", 0.01, "--memory", 100)


@pytest.mark.slow
@pytest.mark.parametrize("excess", EXCESSES)
def test_a_bot_that_breaks_a_limit_fails_on_the_server_and_beforehand(
    server, strict, tmp_path, monkeypatch, excess
):
    script, words = EXCESSES[excess]
    bot, entrant = write_bot(tmp_path / f"{excess}.py", **script), server.entrant(strict)
    for command in "submit", "check":
        done = entrant.run(command, bot, status=1)
        assert re.search(words, done.stdout + done.stderr)
    monkeypatch.setattr("pitch_arena.cli.author.check.sandbox_problem", lambda: "it needs Linux")
    assert re.search(f"no sandbox.*failed: .*{words}", entrant.run("check", bot, status=1).stdout, re.DOTALL)
    assert not (tmp_path / "notes").exists()


def test_a_bot_within_the_limits_passes_with_a_sandbox_or_without(server, tmp_path, monkeypatch):
    (tmp_path / "helper.py").write_text("")
    write_bot(tmp_path / "bot.py", top="import helper")
    entrant = server.entrant(server.competition("--memory", 100, "--games", 1))
    assert "passed: no fault" in entrant.run("check", tmp_path).stdout
    monkeypatch.setattr("pitch_arena.cli.author.check.sandbox_problem", lambda: "it needs Linux")
    assert "passed: no fault" in entrant.run("check", tmp_path).stdout


def test_a_plain_check_warns_of_the_usual_limits(tmp_path):
    (rules := tmp_path / "short.toml").write_text("max_hands = 1")
    assert "Warning" not in pitch("check", write_bot(tmp_path / "bot.py"), "--rules", rules).stdout
    top = "ballast = b'x' * (520 << 20); Path('notes').touch()"
    report = pitch(
        "check", write_bot(tmp_path / "bot.py", top=top, bid="time.sleep(0.5)"), "--rules", rules
    ).stdout
    warnings = "".join(line for line in report.splitlines() if line.startswith("Warning"))
    assert all(words in warnings for words in ("limit is 50 ms", "limit is 512 MB", "wrote to notes"))


@pytest.mark.slow
def test_a_bot_too_slow_to_finish_a_game_is_judged_on_one_hand(tmp_path):
    bot = write_bot(tmp_path / "bot.py", bid="time.sleep(0.2)", play="time.sleep(0.2)")
    report = pitch("check", bot, "--move-time", 0.5, "--bank", 0.5).stdout
    assert "no fault in 1 game " in report
    assert float(re.search(r"took (\S+) ms a move on average", report)[1]) == pytest.approx(200, rel=0.2)


def test_a_failed_checks_game_is_shown_to_its_owner_alone(server, tmp_path):
    competition = server.competition("--games", 1)
    owner, rival = server.entrant(competition), server.entrant(competition)
    bot = write_bot(tmp_path / "shaky.py", play="assert self.rng.random() > 0.2, view.hand")
    report = owner.run("submit", bot, status=1).stdout
    game = re.search(r"--game (\S+)", report)[1]
    failure = re.search("AssertionError.*", report)[0]
    assert failure in owner.run("replay", "--game", game, "--bot", bot, status=1).stdout
    logs = owner.run("logs", "shaky").stdout
    assert f"{game} error" in logs
    for named in set(re.findall(r"Forfeited (\S+),", logs)):
        assert "shaky@1" in owner.run("replay", "--game", named).stdout
    assert "no check of yours" in rival.refusal("replay", "--game", game)
    rival.token = "nobody"
    assert "token" in rival.refusal("replay", "--game", game)


def test_newer_syntax_is_found_in_a_helper_that_is_imported_late(server, tmp_path):
    (tmp_path / "helper.py").write_text("\nprint 'hello'")
    write_bot(tmp_path / "bot.py", methods="def rarely(self):\n    import helper")
    assert "cannot read (helper.py, line 2" in pitch("check", tmp_path).stdout
    assert (
        "cannot read helper.py, line 2"
        in server.entrant(server.first).run("check", tmp_path, status=1).stdout
    )


def test_a_check_that_is_short_of_time_still_plays_a_dozen_games(tmp_path, monkeypatch):
    monkeypatch.setattr("pitch_arena.play.check._SECONDS", 0)
    passed = pitch("check", write_bot(tmp_path / "bot.py"), "--rules", "auction").stdout
    assert int(re.search(r"no fault in (\d+) games under 1 rule set", passed)[1]) >= 12
