import csv
import random
from collections import defaultdict

import pytest

from pitch_arena.errors import ArenaError
from pitch_arena.ratings.model import Rating, TrueSkill
from pitch_arena.ratings.sequential import sequential_standings
from pitch_arena.records.record import Result
from support.bots import write_bot
from support.commands import pitch, pitch_json

pytestmark = pytest.mark.shared_server


def skills_of(results):
    return {row.name: (row.mu, row.sigma) for row in sequential_standings(results).rows}


def test_a_first_win_gives_the_figures_that_the_package_documents():
    skills = skills_of([Result(("a", "b"), (0, 1))])
    assert [*skills["a"], *skills["b"]] == pytest.approx([29.396, 7.171, 20.604, 7.171], abs=1e-3)


@pytest.mark.parametrize("teams", [False, True])
def test_each_rated_game_is_rated_by_its_ranks_in_order(teams):
    rng, expected, results = random.Random(1), defaultdict(Rating), []
    for _ in range(60):
        bots = rng.sample("abcdef", 4)
        sides = [bots[0::2], bots[1::2]] if teams else [[bot] for bot in bots]
        ranks = rng.choices(range(3), k=len(sides))
        results.append(Result(tuple(bots), tuple(ranks * 2 if teams else ranks), teams))
        if len(set(ranks)) > 1:
            for side in TrueSkill().rate([{bot: expected[bot] for bot in side} for side in sides], ranks):
                expected.update(side)
    assert skills_of(results) == {bot: pytest.approx(tuple(rating)) for bot, rating in expected.items()}


def test_a_bot_in_two_seats_gets_the_mean_of_their_ratings():
    apart = skills_of([Result(("a", "b", "c"), (0, 1, 2))])
    together = skills_of([Result(("a", "b", "b"), (0, 1, 2))])
    assert together["b"][0] == pytest.approx((apart["b"][0] + apart["c"][0]) / 2)


def test_a_gap_too_wide_for_the_package_is_refused_with_the_way_out(monkeypatch):
    far_apart = iter([Rating(0, 1), Rating(500, 1)])  # real games would take far too long to get there
    monkeypatch.setattr(TrueSkill, "create_rating", lambda _: next(far_apart))
    with pytest.raises(ArenaError, match=r"game 1, .* a, b .*leave out --sequential"):
        sequential_standings([Result(("a", "b"), (0, 1))])


def test_the_store_and_its_export_give_one_table_in_every_format(tmp_path):
    file = tmp_path / "games.jsonl"
    usual = pitch_json("tournament", "steady", "bold", "timid", "random", "--games", 8, "--in-process")
    pitch("export", "--record", file)
    table = pitch_json("ratings", "--sequential")
    assert table == pitch_json("ratings", file, "--sequential") != usual
    ratings = [bot["rating"] for bot in table["bots"]]
    lines = pitch("ratings", "--sequential", "--format", "csv").stdout.splitlines()
    assert [float(row["rating"]) for row in csv.DictReader(lines)] == pytest.approx(ratings)
    assert f"{ratings[0]:.2f}" in pitch("ratings", "--sequential").stdout
    detailed = pitch_json("ratings", file, "--sequential", "--details")
    assert detailed == pitch_json("ratings", "--sequential", "--details")
    assert [bot["rating"] for bot in detailed["bots"]] == ratings


def test_a_server_and_its_store_rate_the_ladder_while_open_and_then_the_final_alone(server, tmp_path):
    cup = server.competition("--final-games", 8)
    ann = server.entrant(cup)
    ann.run("submit", write_bot(tmp_path / "mine.py"))
    server.await_games(cup, "mine")
    assert "mine" in [bot["name"] for bot in ann.ask("ratings", "--sequential")["bots"]]

    server.organise("competition", "close", cup)
    table = ann.ask("ratings", "--sequential")
    assert table == server.ask("ratings", cup, "--sequential")
    assert {bot["games"] for bot in table["bots"]} == {8}
    assert table != ann.ask("ratings")
