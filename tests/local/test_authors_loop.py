import asyncio
import os
import random
import shlex
import subprocess
import sys

import pytest

import pitch_arena
from pitch_arena.play.confidence import ConfidenceSequence
from pitch_arena.records.reading import read_records
from pitch_bots.steady import Steady
from pitch_sdk import PASS
from support.bots import write_bot
from support.commands import pitch, pitch_json, refusal
from support.records import random_records, write_records


@pytest.mark.parametrize("name", ["mybot", "steady", "2 fast"])
def test_a_new_bot_plays_by_the_printed_command_and_passes_its_own_tests(tmp_path, name):
    command = shlex.split(pitch("new", name, cwd=tmp_path).stdout.splitlines()[-1])
    assert len(pitch_json(*command[1:], "--games", 4, cwd=tmp_path)["bots"]) == 4
    bare = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}  # as for an author, who has no plugins
    subprocess.run([sys.executable, "-m", "pytest", "-q", name], cwd=tmp_path, env=bare, check=True)
    assert "exists already" in refusal("new", name, cwd=tmp_path)


@pytest.mark.slow
def test_check_passes_the_starter_under_every_rule_set(tmp_path):
    pitch("new", tmp_path / "mybot")
    report = pitch("check", tmp_path / "mybot", "--all").stdout
    assert all(part in report for part in ("Start-up", "of 30 s", "Slowest move", "passed", "14 rule sets"))


def test_check_finds_the_bot_that_forgets_a_stuck_dealer(tmp_path, short):
    bot = write_bot(tmp_path / "shy.py", bid="return PASS")
    (rules := tmp_path / "stick.toml").write_text('all_pass = "stick"')
    pitch("check", bot, *short)
    report = pitch("check", bot, "--rules", rules, status=1).stdout
    assert all(part in report for part in ("failed (illegal)", "all_pass = stick", "Legal bids: 1, 2"))


def test_check_shows_the_traceback_and_the_view(tmp_path):
    report = pitch("check", write_bot(tmp_path / "bot.py", play="1 / len(view.trick)"), status=1).stdout
    assert all(
        part in report for part in ("1 / len(view.trick)", "ZeroDivisionError", "Hand: ", "pitch replay")
    )


def test_the_summarys_replay_command_fails_on_the_very_same_state(tmp_path):
    bot = write_bot(
        tmp_path / "my bot.py", play="assert (luck := self.rng.random()) > 0.05, (luck, view.hand)"
    )
    summary = pitch("match", bot, "--games", 12).stderr
    assert summary.count("AssertionError") == 1
    failure = next(line.strip() for line in summary.splitlines() if "AssertionError" in line)
    command = shlex.split(summary.partition("Replay: pitch")[2].splitlines()[0])
    assert failure in pitch(*command, status=1).stdout
    assert (
        "(Pdb) 6"
        in pitch(*command, "--pdb", status=1, env={}, input="p len(view.hand) + len(view.tricks)\n").stdout
    )
    write_bot(bot)
    assert "with no fault" in pitch(*command).stdout


def test_replay_tells_the_chosen_game(tmp_path):
    records = random_records(3)
    file = write_records(tmp_path / "games.jsonl", records)
    story = pitch("replay", file, "--game", "g-000002").stdout
    assert story.count("Trick 6") == story.count("High: ") == sum(bool(h.plays) for h in records[1].hands)
    assert f"Won by {records[1].bots[records[1].ranks.index(0)]}" in story
    assert "g-000001 to g-000003" in refusal("replay", file, "--game", "x", status=1)
    assert "--seat" in refusal("replay", file, "--bot", "steady")
    assert "of seat 1 " in pitch("replay", file, "--bot", f"{records[0].bots[1]}=steady").stdout


def test_a_person_is_asked_again_after_a_mistyped_card(tmp_path):
    every_move = ["zz", "pass", *[rank + suit for rank in "23456789tjqka" for suit in "cdhs"]]
    typed = "\n".join(every_move * 300)
    shown = pitch("play", "bold", "--seed", 1, "--record", tmp_path / "game", input=typed).stdout
    assert "'zz' is not a card" in shown
    assert "Won by" in shown
    (record,) = read_records(tmp_path / "game")
    assert (record.bots[:2], record.faults) == (("you", "bold"), ())
    assert "You left the table" in pitch("play", input="").stderr


def test_compare_stops_as_soon_as_the_answer_is_clear(tmp_path):
    verdict = pitch_json("compare", "steady", "random", "--seed", 1, "--record", tmp_path / "games")
    assert verdict["verdict"] == "better"
    assert 0 < verdict["low"] < verdict["difference"] < verdict["high"]
    assert verdict["games"] < 300
    assert verdict == pitch_json("compare", "steady", "random", "--seed", 1, "--in-process")
    records = list(read_records(tmp_path / "games"))
    for new, old in zip(records[::2], records[1::2], strict=True):
        assert new.hands[0].cards == old.hands[0].cards
        assert new.bots.index("steady") == old.bots.index("random")


@pytest.mark.slow
def test_compare_ends_properly_with_no_variance(tmp_path):
    same = pitch_arena.compare("steady", "steady", players=2, in_process=True)
    assert (same.verdict, same.difference) == ("undecided", 0)
    assert same.low < 0 < same.high
    assert same.games < 2000
    loser = write_bot(tmp_path / "loser.py", bid="raise ValueError")
    assert pitch_arena.compare(loser, "steady", in_process=True).verdict == "worse"
    assert pitch_arena.compare(loser, loser, games=25, in_process=True).games == 25


def test_equal_bots_get_a_false_verdict_at_most_one_time_in_twenty():
    rng = random.Random(1)

    def is_fooled():
        evidence = ConfidenceSequence()
        for _ in range(1500):
            evidence.add(new := rng.random() < 0.25, old := rng.random() < 0.25)
            if new != old and (evidence.is_above(0) or evidence.is_below(0)):
                return True
        return False

    assert sum(is_fooled() for _ in range(300)) <= 15


class Shy(Steady):
    def bid(self, view):
        print("not for the results")
        return PASS


def test_the_functions_take_classes_and_work_inside_a_running_loop(capsys, short):
    async def notebook():
        return (
            pitch_arena.match(Shy, "steady", games=30, seed=1),
            pitch_arena.tournament([Shy, "steady", "random"], games=30, rules=short[1], name="sweep"),
            pitch_arena.compare("steady", Shy, games=20, rules=short[1], seed=1),
        )

    match, tournament, comparison = asyncio.run(notebook())
    assert capsys.readouterr().out == ""
    assert [row["name"] for row in match.rows()] == ["steady", "Shy"]
    assert "Win rate" in str(match)
    assert tournament.rows() == pitch_json("ratings", "sweep")["bots"]
    assert comparison.rows()[0]["games"] == 20
    assert "Difference in win rate" in str(comparison)


def test_playing_in_process_leaves_the_process_as_it_was(tmp_path):
    (tmp_path / "helper.py").write_text("")
    before = os.getcwd(), list(sys.path)  # noqa: PTH109
    pitch_arena.match(write_bot(tmp_path / "bot.py", top="import helper"), games=2, in_process=True)
    assert (os.getcwd(), sys.path) == before  # noqa: PTH109
    assert "helper" not in sys.modules
