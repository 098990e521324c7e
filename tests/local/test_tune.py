import csv
import io
import json
import signal
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pitch_arena
from pitch_arena.authoring.tune_parameters import Choices, Range, read_parameters
from pitch_arena.authoring.tune_settings import settings_of
from pitch_arena.errors import UsageError
from pitch_arena.launch.spec import find_bot
from pitch_arena.records.reading import read_records
from pitch_bots.steady import Steady
from support.bots import write_bot
from support.commands import pitch, pitch_json, refusal, start_pitch, wait_until

TUNE = "tune", "--in-process", "--seed", "tests"


class Adjustable(Steady):
    depth, style, wary = 1, "calm", True


ADJUSTABLE = settings_of(find_bot(Adjustable), 30)


def test_a_detuned_bot_is_mended_and_poor_candidates_are_dropped_early():
    games = {}

    class Reckless(Steady):
        nerve = 2.0

        def game_over(self, result):
            games[self.nerve] = games.get(self.nerve, 0) + 1

    tuning = pitch_arena.tune(Reckless, {"nerve": [0, 2, 3]}, games=600, seed=1, in_process=True)
    assert (tuning.verdict, tuning.best, Reckless.nerve) == ("better", {"nerve": 0.0}, 2.0)
    assert games[3] < games[0] - tuning.games
    assert "write this in the bot's class: nerve = 0.0" in repr(tuning)


def test_a_setting_that_does_nothing_is_not_called_better(tmp_path):
    bot = write_bot(tmp_path / "bot.py", methods="depth, style = 1, 'a'")
    tune = *TUNE, bot, "--param", "depth=1:9", "--param", "style=a,b", "--games", 16
    results = pitch_json(*tune)
    assert (results["verdict"], results["difference"]) == ("undecided", 0)
    assert results["best"] == {"depth": 1, "style": "a"}
    assert list(results) == [*pitch_json("compare", bot, bot, "--games", 1, "--in-process"), "best"]
    (row,) = csv.DictReader(io.StringIO(pitch(*tune, "--format", "csv").stdout))
    assert row["best.style"] == "a"


def test_candidates_share_deals_and_the_comparison_has_others(tmp_path):
    seeds = {}

    class Watched(Steady):
        def game_over(self, result):
            seeds.setdefault(self.nerve, []).append(self._seat_seed)

    record = tmp_path / "games"
    pitch_arena.tune(Watched, {"nerve": [1e-9, 2e-9]}, games=10, seed=1, in_process=True, record=record)
    searched = set(seeds[1e-9][:8])
    assert searched == set(seeds[2e-9][:8])
    assert searched.isdisjoint(int.from_bytes(seed) for game in read_records(record) for seed in game.seeds)


def test_after_ctrl_c_the_same_command_goes_on_to_the_same_result(tmp_path, data):
    counts_and_stalls = """
    nerve = 0.0
    def game_over(self, result):
        with open('played', 'a') as file:
            file.write('.')
        if Path('stall').exists() and Path('played').stat().st_size > 16:
            Path('stalled').touch()
            time.sleep(1)
    """
    bot, played = write_bot(tmp_path / "bot.py", methods=counts_and_stalls), tmp_path / "played"
    tune = *TUNE, bot, "--param", "nerve=1:2", "--games", 32, "--format", "json"
    whole = pitch(*tune).stdout
    games = played.stat().st_size
    played.unlink()
    (tmp_path / "stall").touch()
    with start_pitch(*tune) as stopped:
        wait_until((tmp_path / "stalled").exists)
        stopped.send_signal(signal.SIGINT)
        output, advice = stopped.communicate()
    assert (stopped.returncode, output, "same command again" in advice) == (130, "", True)
    played.unlink()
    (tmp_path / "stall").unlink()
    assert json.loads(pitch(*tune).stdout) == json.loads(whole)
    assert played.stat().st_size <= games - 16
    assert list(data.glob("tuning/*")) == []


def test_a_candidate_that_faults_in_its_own_process_is_reported(tmp_path):
    bot = write_bot(tmp_path / "bot.py", methods="depth = 1", bid="1 / self.depth")
    done = pitch("tune", bot, "--param", "depth=0,1", "--games", 9, "--players", 2, "--seed", "tests")
    assert "bot:depth=0" in done.stderr
    assert "ZeroDivisionError" in done.stderr


def test_parameters_take_the_types_of_their_defaults():
    parameters = read_parameters(["nerve=0:1", "depth = 1:5", r"style=C:\a, C:\b", "wary=yes,NO"], ADJUSTABLE)
    styles = Choices("style", (r"C:\a", r"C:\b"))
    expected = [Range("nerve", 0.0, 1.0), Range("depth", 1, 5), styles, Choices("wary", (True, False))]
    assert repr(parameters) == repr(expected)


@pytest.mark.parametrize(
    ("parameters", "said"),
    [
        ([], "nothing to tune"),
        (["nerv=0:1"], "its settings are nerve=0.0"),
        (["nerve"], "write a range"),
        (["nerve=0:1:2"], "write a range"),
        (["nerve=1:0"], "the lower first"),
        (["nerve=0:inf"], "finite"),
        (["nerve=a,b"], "give a number"),
        (["nerve=0:1", "nerve=0:2"], "twice"),
    ],
)
def test_a_bad_parameter_is_refused(parameters, said):
    assert said in refusal("tune", "steady", *[f"--param={each}" for each in parameters])


@settings(derandomize=True, database=None, deadline=None)
@given(
    st.sampled_from(["nerve", "depth", "style", "wary"]),
    st.lists(st.sampled_from([":", ",", "0", "1", "-", ".", "e9", "inf", "nan", " ", "=", "no"]), max_size=7),
)
def test_any_parameter_is_refused_or_has_values_of_its_type(name, pieces):
    try:
        (parameter,) = read_parameters([f"{name}={''.join(pieces)}"], ADJUSTABLE)
    except UsageError:
        return
    values = parameter.values if isinstance(parameter, Choices) else (parameter.low, parameter.high)
    assert {type(value) for value in values} == {type(getattr(Adjustable, name))}


def test_without_optuna_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "optuna", None)
    assert "pitch-arena[tune]" in refusal("tune", "steady", "--param", "nerve=0:1", status=1)


def test_standings_are_those_of_a_stored_tournament_or_of_its_records(tmp_path):
    record = tmp_path / "games.jsonl"
    played = pitch_arena.tournament("bold", "timid", games=6, name="cup", in_process=True, record=record)
    for sources in (), ("cup",), (record,):
        assert repr(pitch_arena.standings(*sources)) == repr(played)
