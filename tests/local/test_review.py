"""Reviews, through the command and the Python API."""

import csv
import dataclasses
import inspect
import io
import re
import signal
import subprocess
import sys

import psutil
import pytest
from hypothesis import given, settings

import pitch_arena
from pitch_arena.authoring.review_pytest import BotImport, pytest_file
from pitch_arena.play.judge import judge_game
from pitch_arena.records.reading import read_records
from pitch_sdk import Advisor, Rules
from pitch_sdk.cards import NAMES
from support import flawed_bots
from support.commands import pitch, pitch_json, refusal, start_pitch, wait_until
from support.flawed_bots import LowGiver, LowPitcher, Overbidder, Spendthrift, flaws_among
from support.games import any_rules
from support.records import random_record, random_records, write_records

pytestmark = pytest.mark.shared_server

SHORT = Rules(max_hands=2)


class Lowest(Advisor):
    """Each step up from the lowest move costs 5%."""

    def chances(self, view):
        moves = view.legal_bids or view.legal_cards
        return {move: 0.5 - 0.05 * place for place, move in enumerate(moves)}


@pytest.fixture
def games(tmp_path):
    return write_records(tmp_path / "games.jsonl", random_records(4, rules=SHORT))


@pytest.fixture
def lowest(tmp_path):
    return write_advisor(tmp_path / "lowest.py", "print('thinking')")


def write_advisor(file, first_line):
    """`Lowest` in a file, which prints as it loads."""
    source = inspect.getsource(Lowest).replace("moves = ", f"{first_line}\n        moves = ")
    file.write_text(f"from pitch_sdk import Advisor\nprint('loading')\n{source}")
    return file


def recorded(bot, folder, games):
    file = folder / "match.jsonl"
    pitch_arena.match(bot, players=4, games=games, seed=1, in_process=True, record=file)
    return file


@pytest.mark.slow
@pytest.mark.parametrize(("bot", "kind"), [(Overbidder, "bidding too high"), (LowPitcher, "choice of trump")])
def test_a_planted_flaw_fills_the_top_ten_and_is_the_largest_kind(tmp_path, bot, kind):
    review = pitch_arena.review(recorded(bot, tmp_path, 12), bot.__name__)
    assert flaws_among(review.costliest(10)) >= 8
    assert next(iter(review.loss_by_kind())) == kind


@pytest.mark.slow
def test_a_mild_flaw_is_among_the_first_habits(tmp_path):
    review = pitch_arena.review(recorded(LowGiver, tmp_path, 20), "LowGiver")
    (found,) = [each for each in review.habits[:3] if each.habit == "gave away Low"]
    assert flaws_among(found.cases[:3]) == 3


def test_a_flaw_in_following_is_the_largest_kind(tmp_path):
    review = pitch_arena.review(recorded(Spendthrift, tmp_path, 5), "Spendthrift")
    assert next(iter(review.loss_by_kind())) == "following"


@pytest.mark.slow
def test_a_stronger_bot_has_a_smaller_loss(tmp_path):
    bots = ["master", "steady", "timid", "random"]
    file = tmp_path / "match.jsonl"
    pitch_arena.match(bots, games=8, seed=1, in_process=True, record=file)
    assert sorted(bots, key=lambda bot: pitch_arena.review(file, bot, workers=1).loss) == bots


def test_each_mistake_points_at_its_move_in_the_record_and_the_loss_is_their_mean(games, lowest):
    review = pitch_json("review", games, "--name", "bob", "--advisor", lowest)
    records = {record.id: record for record in read_records(games)}
    for mistake in review["mistakes"]:
        record = records[mistake["game"]]
        hand = record.hands[mistake["hand"]]
        assert [*hand.bids, *(NAMES[code] for code in hand.plays)][mistake["move"]] == mistake["made"]
        assert record.bots[mistake["seat"]] == "bob"
    costs = [mistake["cost"] for mistake in review["mistakes"]]
    assert costs == sorted(costs, reverse=True) != []
    assert review["decisions"] == sum(each.bot == "bob" for each in pitch_arena.decisions(games))
    assert review["loss"] == pytest.approx(sum(costs) / review["decisions"])
    assert review["loss"] == pytest.approx(sum(review["kinds"].values()))
    by_habit = [habit["cost"] for habit in review["habits"]]
    assert by_habit == sorted(by_habit, reverse=True)
    for habit in review["habits"]:
        own = [mistake for mistake in review["mistakes"] if mistake["habit"] == habit["name"]]
        assert habit["cases"] == own[:3]
        assert habit["cost"] == pytest.approx(sum(mistake["cost"] for mistake in own) / review["games"])
        assert habit["low"] < habit["cost"] < habit["high"]
    assert sum(by_habit) * review["games"] == pytest.approx(sum(costs))


def test_the_text_and_the_tests_give_three_cases_of_a_habit_and_then_the_next(tmp_path, lowest):
    file = write_records(tmp_path / "games", random_records(12, rules=SHORT))
    command = "review", file, "--name", "bob", "--advisor", lowest, "--workers", 1
    first, second, *_ = pitch_json(*command)["habits"]
    text, tests = pitch(*command, "--top", 4).stdout, pitch(*command, "--top", 4, "--tests", "steady").stdout
    cases = [*first["cases"], second["cases"][0]]
    assert len(cases) == 4
    for place, case in enumerate(cases, 1):
        assert f"{place}. {case['habit']}: {case['cost']:.1%} in game {case['game']}".lower() in text.lower()
        assert f"def test_mistake_{place}_{case['habit'].lower().replace(' ', '_')}()" in tests
        assert case["reason"] in text and case["reason"] in tests


def test_people_see_hands_counted_from_one_and_csv_counts_as_a_record_does(games, lowest):
    command = "review", games, "--name", "bob", "--advisor", lowest, "--top", 1000
    rows = csv.DictReader(io.StringIO(pitch(*command, "--format", "csv").stdout))
    shown = re.findall(r"in game (\S+), hand (\d+)\n", pitch(*command).stdout)
    assert sorted(shown) == sorted((row["game"], str(int(row["hand"]) + 1)) for row in rows) != []


def test_each_mistake_has_the_kind_of_its_move(tmp_path):
    class Whimsical(Advisor):
        def chances(self, view):
            moves = view.legal_bids or view.legal_cards
            return {move: float(move == moves[len(moves) // 2]) for move in moves}

    file = write_records(tmp_path / "games", random_records(100, rules=SHORT))
    found = set()
    for _, mistake in pitch_arena.review(file, "ann", advisor=Whimsical).costliest():
        view, made, better = mistake.decision.view, mistake.decision.move, mistake.better
        if view.legal_bids:
            found.add((mistake.kind, "above" if made > better else "below"))
        elif view.trump is None:
            found.add((mistake.kind, "same trump" if made.suit == better.suit else "another trump"))
        else:
            found.add((mistake.kind, "later card" if view.trick else "first card"))
    assert found == {
        ("bidding too high", "above"),
        ("bidding too low", "below"),
        ("choice of trump", "another trump"),
        ("leading", "same trump"),
        ("leading", "first card"),
        ("following", "later card"),
    }


def test_a_judge_that_is_only_noisy_finds_little_loss_and_few_mistakes(tmp_path):
    class Noisy(Advisor):
        def chances(self, view):
            return {move: self.rng.gauss(0.5, 0.01) for move in view.legal_bids or view.legal_cards}

    file = write_records(tmp_path / "games", random_records(60, rules=SHORT))
    review = pitch_arena.review(file, "ann", advisor=Noisy)
    # With a single look, the loss is about 0.006 and one decision in ten is listed.
    assert review.loss < 0.001
    assert len(review.rows()) < review.decisions / 50
    # Nor does any habit seem costly.
    assert sum(habit.cost for habit in review.habits) < 0.01


def test_a_frequent_habit_that_is_only_noise_ranks_below_a_rare_one_that_is_real(tmp_path):
    class Noisy(Advisor):
        def chances(self, view):
            if view.legal_bids:
                return {bid: 0.5 - 0.2 * (bid == 4) for bid in view.legal_bids}
            return {card: self.rng.gauss(0.5, 0.05) for card in view.legal_cards}

    file = write_records(tmp_path / "games", random_records(100, rules=SHORT))
    habits = pitch_arena.review(file, "ann", advisor=Noisy).habits
    assert habits[0].habit == "bid too much"
    assert [each.habit for each in habits if each.low] == ["bid too much"]
    assert len(habits) > 8


def test_only_games_against_the_opponent_are_reviewed(tmp_path):
    tables = ["ann", "Bob@2", "cat", "dan"], ["ann", "cat", "Bob@2", "dan"], ["eve", "ann", "dan", "cat"]
    records = [random_record(f"g{n}", bots, Rules(teams=True, max_hands=1)) for n, bots in enumerate(tables)]
    file = write_records(tmp_path / "games", records)
    for opponent, games in ("bob", ["g0"]), ("dan", ["g0", "g1"]), ("eve", ["g2"]):
        review = pitch_arena.review(file, "ann", opponent=opponent, advisor=Lowest, games=2)
        assert [game.record.id for game in review.judged] == games


def test_the_judge_learns_only_the_seats_views_and_the_hands_that_are_over(tmp_path):
    seen = set()

    class Watcher(Lowest):
        hands = 0

        def hand_over(self, result):
            self.hands += 1

        def chances(self, view):
            seen.add((self.hands, view))
            return super().chances(view)

    file = write_records(tmp_path / "games", [random_record(rules=Rules(max_hands=3))])
    pitch_arena.review(file, "cat", advisor=Watcher)
    own = [(each.hand, each.view) for each in pitch_arena.decisions(file) if each.bot == "cat"]
    assert seen == {(hand, view) for hand, view in own if len(view.legal_bids or view.legal_cards) > 1}


def test_the_referees_moves_after_a_forfeit_are_not_the_bots(tmp_path):
    file = write_records(tmp_path / "games", [random_record(rules=SHORT, faulted=[1])])
    assert pitch_json("review", file, "--name", "bob").items() >= {"decisions": 0, "loss": 0}.items()
    assert "No move was found" in pitch("review", file, "--name", "bob").stdout


def test_a_name_stands_for_all_its_versions(tmp_path):
    records = [random_record(f"g{n}", [f"Ann@{n}", "bob"], Rules(players=2, max_hands=1)) for n in (1, 2, 12)]
    file = write_records(tmp_path / "games", records)
    found = {name: pitch_arena.review(file, name, advisor=Lowest).games for name in ("ann", "Ann@1", "ANN@2")}
    assert found == {"ann": 3, "Ann@1": 1, "ANN@2": 1}
    assert pitch_arena.review(file, "ann", advisor=Lowest, games=2).games == 2


def test_workers_give_the_same_review_and_another_seed_does_not(games):
    command = "review", games, "--name", "ann", "--games", 2
    alone = pitch_json(*command, "--workers", 1)
    assert pitch_json(*command, "--workers", 2) == alone != pitch_json(*command, "--seed", "other")


def test_a_script_with_no_main_guard_can_use_workers(games, lowest, tmp_path):
    call = f"pitch_arena.review({str(games)!r}, 'ann', advisor={str(lowest)!r}, workers=2)"
    (script := tmp_path / "script.py").write_text(f"import pitch_arena\nprint({call}.games)")
    assert subprocess.run([sys.executable, script], capture_output=True, text=True).stdout == "4\n"


def stopped_by(how, workers, folder):
    """A long review's status, output and errors, once a signal has ended it and all its processes."""
    file = write_records(folder / "games", random_records(2000, rules=SHORT))
    process = start_pitch("review", file, "--name", "ann", "--workers", workers)
    assert "add --games 20" in process.stderr.readline()
    assert "of 2,000 games" in process.stderr.readline()
    children = psutil.Process(process.pid).children()
    process.send_signal(how)
    process.wait()
    wait_until(lambda: not any(child.is_running() and child.status() != "zombie" for child in children))
    return process.returncode, *process.communicate()


@pytest.mark.slow
@pytest.mark.parametrize("workers", [1, 2])
def test_ctrl_c_prints_the_games_judged_so_far(tmp_path, workers):
    status, output, errors = stopped_by(signal.SIGINT, workers, tmp_path)
    assert (status, "Traceback" in errors) == (130, False), errors
    assert output.startswith("ann made ")


@pytest.mark.slow
def test_workers_do_not_outlive_a_review_that_is_killed(tmp_path):
    status, *_ = stopped_by(signal.SIGKILL, 2, tmp_path)
    assert status == -signal.SIGKILL


@pytest.mark.slow
@pytest.mark.parametrize(
    ("bot", "file_name", "named"),
    [
        (Overbidder, "mybot.py", "mybot.py"),
        (Spendthrift, "my-bot.py", "my-bot.py"),
        (Overbidder, "bot.py", "."),
    ],
)
def test_the_printed_tests_fail_for_a_flawed_bot_and_pass_once_it_is_mended(tmp_path, bot, file_name, named):
    def outcome_with(base):
        (tmp_path / file_name).write_text(f"from flaws import *\n\nclass Mine({base}): pass")
        command = [sys.executable, "-B", "-m", "pytest", "-q", "test_mistakes.py"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout.splitlines()[-1]

    (tmp_path / "flaws.py").write_text(inspect.getsource(flawed_bots))
    (tmp_path / file_name).write_text(f"from flaws import *\n\nclass Mine({bot.__name__}): pass")
    command = "review", recorded(bot, tmp_path, 3), "--name", bot.__name__, "--top", 2, "--tests", named
    (tmp_path / "test_mistakes.py").write_text(pitch(*command, cwd=tmp_path).stdout)
    assert outcome_with(bot.__name__).startswith("2 failed in")
    assert outcome_with("Steady").startswith("2 passed in")


@settings(max_examples=15)
@given(any_rules(max_hands=3))
def test_a_printed_test_rebuilds_the_very_view_under_any_rules(rules):
    record = random_record('"""\nraise SystemExit', rules=rules)
    mistakes = judge_game(Lowest, record, [0, 1], "").mistakes
    asked = []

    class Spy(Lowest):
        def chances(self, view):
            asked.append(view)
            return super().chances(view)

    names = {}
    exec(pytest_file(mistakes, BotImport("pitch_sdk", "Bot")), names)
    names["Bot"] = Spy
    for test in [test for name, test in names.items() if name.startswith("test_")]:
        test()
    assert asked == [mistake.decision.view for mistake in mistakes]


def test_hosted_games_are_reviewed_by_name_or_version(server, lowest):
    cup = server.competition("--games", 4)
    entrant = server.entrant(cup)
    entrant.run("submit", lowest, "--name", "mine")
    server.await_games(cup, "mine", 4)
    review = entrant.ask("review", "--name", "mine", "--games", 3)
    assert (review["games"], review["decisions"] > 0) == (3, True)
    assert pitch_arena.review(name="mine@1", games=2, server=server.address, competition=cup).games == 2
    assert "no bot named 'zed'" in entrant.refusal("review", "--name", "mine", "--opponent", "zed", status=2)
    assert "no bot named 'mine@2'" in entrant.refusal("review", "--name", "mine@2", status=2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--name", "zed"], "no bot called 'zed' played in these games: choose from ann, bob, cat, dan"),
        (["--opponent", "ann"], "'ann' has no game here against 'ann': choose from bob, cat, dan"),
        (["--advisor", "steady"], "steady cannot judge moves"),
        (["--workers", 0], "the number of workers cannot be 0"),
        (["--html", "games.jsonl"], "is not a page that --html wrote"),
        (["--html", "missing/page.html"], "a folder that exists"),
        (["--tests", "steady", "--format", "json"], "give only one"),
    ],
)
def test_a_senseless_review_is_refused_with_the_way_out(games, arguments, message):
    assert message in refusal("review", games, "--name", "ann", *arguments, cwd=games.parent)


def test_a_record_that_breaks_the_rules_is_refused_by_its_id(tmp_path):
    record = random_record("odd", rules=SHORT)
    file = write_records(tmp_path / "games", [dataclasses.replace(record, hands=record.hands[:1])])
    assert "game odd breaks the rules" in refusal("review", file, "--name", "ann", status=1)


@pytest.mark.parametrize(
    ("body", "workers", "message"),
    [
        ("return {}", 1, "not a dict with a number from 0 to 1 for each of (0,"),
        ("return dict.fromkeys(view.legal_bids, 50)", 1, "not a dict with a number from 0 to 1"),
        ("return 1 / 0", 2, "could not judge game g-000001, hand 1:\nTraceback"),
        ("import os; os._exit(3)", 2, "a worker died while lowest was judging"),
    ],
)
def test_an_advisor_that_fails_is_named_with_the_cause(games, lowest, body, workers, message):
    write_advisor(lowest, body)
    command = "review", games, "--name", "bob", "--advisor", lowest, "--workers", workers
    assert message in pitch(*command, status=1).stderr
