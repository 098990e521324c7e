import csv
import io
import signal
import subprocess
import sys

import pytest

import pitch_arena
from pitch_arena.engine import batch
from pitch_arena.pairings.keys import deals_of
from pitch_arena.records.reading import read_records
from support.bots import play_match, write_bot
from support.commands import pitch, pitch_json, refusal, start_pitch, wait_until
from support.records import random_records, write_records


@pytest.mark.slow
def test_one_seed_gives_one_file_over_the_wire_and_in_process(tmp_path):
    for name, *mode in ("wire",), ("here", "--in-process"):
        pitch(
            "match",
            "random",
            "steady",
            "bold",
            "--games",
            90,
            "--seed",
            7,
            "--record",
            tmp_path / name,
            *mode,
        )
    assert (tmp_path / "wire").read_bytes() == (tmp_path / "here").read_bytes()
    assert "90 records verified" in pitch("verify", tmp_path / "wire").stdout


def modules_loaded_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "pitch_arena", *map(str, arguments)]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    return {line.rpartition("|")[2].strip() for line in lines if line.startswith("import time:")}


def test_a_match_among_python_bots_loads_only_what_it_needs(tmp_path):
    (bot := tmp_path / "mine.py").write_text("from pitch_bots.steady import Steady")
    loaded = modules_loaded_by("match", bot, "steady", "--games", 1)
    assert "pitch_arena.launch.build.programs" in loaded
    assert not {"pitch_arena.launch.packaging.archive", "pitch_arena.launch.build.compiler"} & loaded
    assert not {"filelock", "importlib.metadata", "psutil", "pydantic", "rich", "sqlalchemy"} & loaded


def test_a_bots_process_has_loaded_only_what_it_needs_and_can_use_grpc_itself(tmp_path):
    (bot := tmp_path / "mine.py").write_text(
        "import sys\n"
        "assert not {'numpy', 'msgspec'} & set(sys.modules)\n"
        "import asyncio, grpc\n"
        "async def dial(): await grpc.aio.insecure_channel('unix:unused').close()\n"
        "asyncio.run(dial())\n"
        "from pitch_bots.steady import Steady"
    )
    assert pitch_arena.match(bot, "steady", games=1).faults == ""


def test_a_match_loads_the_rating_model_before_its_first_game(monkeypatch):
    events = []
    monkeypatch.setattr("pitch_arena.play.match.load_model", lambda: events.append("loaded"))
    monkeypatch.setattr(batch, "deals_of", lambda *given: events.append("dealt") or deals_of(*given))
    assert pitch_arena.match("steady", "random", games=2).games == 2
    assert events == ["loaded", "dealt", "dealt"]


def test_a_drawn_seed_is_printed_and_repeats_the_match(short):
    match = "match", "random", "steady", *short, "--in-process", "--format", "json"
    first, second = pitch(*match), pitch(*match)
    assert first.stderr != second.stderr
    assert pitch(*match, "--seed", first.stderr.split()[-1]).stdout == first.stdout


def test_a_match_and_the_ratings_of_its_record_agree_and_nothing_is_stored(tmp_path, data, short):
    results = pitch_json("match", "steady", "--games", 20, *short, "--record", tmp_path / "g.jsonl.gz")
    assert results == pitch_json("ratings", tmp_path / "g.jsonl.gz")
    assert sorted(bot["name"] for bot in results["bots"]) == ["steady", "steady-2", "steady-3", "steady-4"]
    released = ["place", "name", "rating", "mu", "sigma", "games", "wins", "faults"]
    assert list(results["bots"][0]) == [*released, "win_rate", "win_rate_low", "win_rate_high"]
    assert not data.exists()


@pytest.mark.parametrize(
    ("command", "said", "seats", "par"),
    [
        ("match bold steady", "Auction rules, 2 seats. Par is 50%", 2, 1 / 2),
        ("match bold --rules partnership", "Partnership rules, 4 seats. Par is 50%", 4, 1 / 2),
        ("tournament bold steady timid", "Auction rules, 3 seats. Par is 33.3%", 3, 1 / 3),
        ("compare bold steady --rules bicycle", "Bicycle rules, 4 seats. Par is 25%", 4, 1 / 4),
    ],
)
def test_every_result_states_its_rules_seats_and_par(command, said, seats, par):
    words = *command.split(), "--games", 3, "--in-process"
    assert said in pitch(*words).stdout
    results = pitch_json(*words)
    assert (results["rules"]["players"], results["seats"], results["par"]) == (seats, seats, par)


def test_a_small_table_that_nobody_asked_for_is_pointed_out():
    match = "match", "bold", "steady", "--games", 1, "--in-process"
    assert "add --players 4" in pitch(*match).stderr
    assert "--players" not in pitch(*match, "--players", 2).stderr


def test_games_at_tables_of_different_sizes_have_no_par(tmp_path):
    for seats in 2, 3:
        pitch(
            "match",
            "bold",
            "--players",
            seats,
            "--games",
            1,
            "--in-process",
            "--record",
            tmp_path / str(seats),
        )
    assert pitch_json("ratings", tmp_path / "2", tmp_path / "3")["par"] is None


def test_with_teams_each_bot_is_its_own_partner_and_the_game_counts_once(tmp_path):
    (rules := tmp_path / "short.toml").write_text('preset = "partnership"\nmax_hands = 3')
    records, done = play_match(tmp_path, "bold", "timid", "--rules", rules, "--format", "csv")
    assert [record.bots for record in records[:2]] == [("bold", "timid") * 2, ("timid", "bold") * 2]
    assert [row["games"] for row in csv.DictReader(io.StringIO(done.stdout))] == ["8", "8"]


def test_duplicate_replays_each_deal_in_every_rotation(tmp_path):
    records, _ = play_match(tmp_path, "bold", "timid", "random", "--duplicate", "--in-process", games=6)
    assert len({record.hands[0].cards for record in records}) == 2
    assert len({(record.hands[0].cards, record.bots) for record in records}) == 6


def test_a_rules_file_sets_the_table_unless_players_is_given(tmp_path):
    (rules := tmp_path / "club.toml").write_text('players = 5\r\ntarget = 3\r\nlow = "Holder"', "utf-16")
    for extra, size in ((), 5), (("--players", 3), 3):
        (record,), _ = play_match(tmp_path, "random", "--rules", rules, "--in-process", *extra, games=1)
        assert (len(record.bots), record.rules.target, record.rules.low) == (size, 3, "holder")


@pytest.mark.slow
def test_ctrl_c_keeps_the_games_played(tmp_path):
    bot = write_bot(tmp_path / "bot.py")
    with start_pitch("match", bot, "steady", "--games", 10**7, "--record", tmp_path / "games") as match:
        # A bot hears that its game is over before the command does, so only the record's draft can tell.
        wait_until(lambda: any(draft.stat().st_size for draft in tmp_path.glob(".*.part")))
        match.send_signal(signal.SIGINT)
        table, advice = match.communicate()
    assert (match.returncode, "Traceback" in advice) == (130, False)
    assert f"{len(list(read_records(tmp_path / 'games'))):,} game" in table


def test_names_stay_text_in_a_terminal_and_a_spreadsheet(tmp_path):
    bot = write_bot(tmp_path / "=1+1 \x1b[31m[bold].py")
    assert "=1+1 \\x1b[31m[bold]" in pitch("match", bot, "--games", 1, "--in-process").stdout
    assert ",'=1+1 " in pitch("match", bot, "--games", 1, "--in-process", "--format", "csv").stdout


def test_output_survives_a_console_that_is_not_utf_8():
    assert (
        "Win rate"
        in pitch("match", "random", "--games", 1, "--in-process", env={"PYTHONIOENCODING": "ascii"}).stdout
    )


def test_a_bot_that_is_named_from_within_its_folder_gets_a_hint(tmp_path):
    pitch("new", "mybot", cwd=tmp_path)
    assert "write . for it" in refusal("check", "mybot", cwd=tmp_path / "mybot")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["nobody"], "unknown bot 'nobody'"),
        (["missing.py"], "no file or folder missing.py"),
        (["cmd:no-such-program"], "names no program"),
        (["steady", "--players", 8], "8"),
        (["steady", "--rules", "partnership", "--players", 5], "5"),
        (["steady", "bold", "timid", "--players", 2], "3 bots do not fit"),
        (["steady", "--rules", "poker"], "auction"),
        (["steady", "--games", 0], "1 or more"),
        (["steady", "--move-time", "nan"], "above 0"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_the_record_alone(tmp_path, arguments, said):
    record = write_records(tmp_path / "games", earlier := random_records(1))
    assert said in refusal("match", *arguments, "--record", record)
    assert list(read_records(record)) == earlier
