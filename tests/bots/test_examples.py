"""The examples that `pitch new --example` copies work as the manual says."""

import os
import runpy
import subprocess
import sys

import numpy as np
import pytest

from pitch_arena.folders import example_folder
from pitch_arena.hosting.similarity.code import Fingerprint
from pitch_arena.hosting.similarity.given import given_code
from pitch_arena.hosting.similarity.house_code import used_house_code
from pitch_arena.launch.packaging.archive import pack
from pitch_arena.launch.packaging.starters import EXAMPLES, example_files
from pitch_sdk import Card, Game, Rules
from pitch_sdk.batch import Games
from pitch_sdk.bot import ask_move, seat_bot
from pitch_sdk.testing import bidding_view, playing_view
from support.commands import pitch, pitch_json, refusal


@pytest.fixture(scope="module")
def search():
    return runpy.run_path(example_folder("search") / "bot.py")


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_is_given_code_and_not_house_code(name):
    archive, code = pack(example_folder(name)), Fingerprint(example_files(name))
    assert used_house_code(archive) == ""
    assert len(code) > len(code.without(*given_code(None))) == 0


def test_new_refuses_an_example_that_it_lacks_and_makes_no_folder(tmp_path):
    assert "choose from search, learner" in refusal("new", tmp_path / "mine", "--example", "../starters")
    assert "in Python" in refusal("new", tmp_path / "mine", "--example", "search", "--language", "rust")
    assert not (tmp_path / "mine").exists()


def test_the_search_has_under_a_hundred_lines():
    assert sum(text.count("\n") for text in example_files("search").values()) < 100


def test_the_search_bids_on_strength_alone_and_takes_the_jack(search):
    bot = seat_bot(search["Search"], b"")
    assert bot.bid(bidding_view("AS KS JS 2S AH 4D")) >= 3
    assert bot.bid(bidding_view("9S 7S 8H 6H 7D 8C")) == 0
    assert bot.play(playing_view("KS 5S 9H 8H 7D 6C", trick="9S JS 3S")) == Card.parse("KS")


@pytest.mark.parametrize(
    "rules", [Rules.preset("bicycle"), Rules.preset("partnership"), Rules(players=2), Rules(players=7)]
)
def test_the_search_makes_legal_moves_under_any_rules(search, rules):
    bot = seat_bot(search["Search"], b"")
    bot.samples, game = 2, Game.shuffled(rules, bot.rng)
    while not any(game.scores):
        move = ask_move(bot, game.view())
        assert move in game.hand.legal
        game.move(move)


def test_the_searchs_rules_of_thumb_beat_random_play(search):
    rng = np.random.default_rng(1)
    games = Games.shuffled(Rules(players=2), 100, rng)
    while not games.is_over.all():
        games.step(np.where(games.turn == 0, search["rule_of_thumb"](games), games.random_actions(rng)))
    assert games.winners[:, 0].mean() > 0.9


@pytest.mark.parametrize("rules", [Rules(), Rules(teams=True), Rules(players=6, teams=True)])
def test_the_learner_starts_each_side_at_an_even_chance_so_ending_a_game_earns_nothing(rules, monkeypatch):
    monkeypatch.syspath_prepend(example_folder("learner"))
    prospects = runpy.run_path(example_folder("learner") / "train.py")["prospects"]
    del sys.modules["network"]
    assert prospects(Games.shuffled(rules, 1, np.random.default_rng(1))) == pytest.approx(10 / rules.sides)


def train(folder, *arguments):
    said = pitch("new", folder.name, "--example", folder.name, cwd=folder.parent).stdout
    assert f"python {folder.name}/train.py" in said
    assert "run train.py" in (done := pitch("check", folder, status=None)).stdout + done.stderr
    command = [sys.executable, f"{folder.name}/train.py", *arguments]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    return subprocess.check_output(command, cwd=folder.parent, env=environment, text=True)


@pytest.mark.slow
def test_a_few_rounds_of_self_play_give_a_bot_that_wins_some_games_and_plays_hosted(server, tmp_path):
    train(tmp_path / "learner", "--rounds", "12")
    assert "learner passed" in pitch("check", tmp_path / "learner", "--rules", "auction").stdout
    results = pitch_json("match", tmp_path / "learner", "--games", 400, "--seed", 1, "--in-process")
    [wins] = [bot["win_rate"] for bot in results["bots"] if bot["name"] == "learner"]
    assert wins > 0.08  # random moves win under 0.02
    cup = server.competition()
    server.entrant(cup).run("submit", tmp_path / "learner")
    server.await_games(cup, "learner")
    assert server.rows(cup)["learner"]["faults"] == 0
