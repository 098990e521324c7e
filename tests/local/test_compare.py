"""Bounds of one's own, and going on from a file."""

import gzip
import json
import os
import pty
import random
import re
import signal
from contextlib import suppress

import pytest

import pitch_arena
from pitch_arena.authoring.compare import verdict_of
from pitch_arena.play.confidence import ConfidenceSequence
from pitch_arena.records.reading import read_records
from support.bots import write_bot
from support.commands import pitch, refusal, start_pitch

QUICK = {"players": 2, "seed": "caf\udce9 100%", "in_process": True}
ESTIMATE = r"[-+]\d+\.\d points \([-+]\d+\.\d to [-+]\d+\.\d\)"


@pytest.mark.parametrize(("truth", "wrong"), [(-20, "passed"), (5, "failed")])
def test_a_bot_on_a_bound_gets_the_wrong_verdict_at_most_one_time_in_forty(truth, wrong):
    rng = random.Random(1)

    def verdict():
        evidence = ConfidenceSequence()
        while (found := verdict_of(evidence, (-20, 5))) == "undecided":
            evidence.add(rng.random() < 0.25 + truth / 100, rng.random() < 0.25)
        return found

    assert [verdict() for _ in range(120)].count(wrong) <= 3


def test_bounds_ask_their_own_question():
    harmless = pitch_arena.compare("steady", "steady", bounds="\N{MINUS SIGN}30, 0", **QUICK)
    assert (harmless.verdict, harmless.low > -0.3) == ("passed", True)
    assert "Passed: steady is less than 30 points worse than steady-2." in str(harmless)
    no_gain = pitch_arena.compare("steady", "steady", bounds=(0, 30), **QUICK)
    assert "Failed: steady is less than 30 points better than steady-2." in str(no_gain)
    assert no_gain.rows()[0].items() >= {"verdict": "failed", "bounds": [0, 30]}.items()


@pytest.mark.parametrize("bounds", ["1", "2,1", "1,1", "0,5,1,5", "nan,1", "-100,0", ""])
def test_senseless_bounds_are_refused(bounds):
    assert f"bounds cannot be '{bounds}'" in refusal("compare", "bold", "steady", "--bounds", bounds)


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """A comparison that ran to its verdict, and its file's bytes."""
    folder = tmp_path_factory.mktemp("whole")
    options = {"bounds": (-5, 25), "record": folder / "games", "data": folder, **QUICK}
    return pitch_arena.compare("steady", "timid", **options), (folder / "games").read_bytes()


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("games.jsonl", lambda lines: b"".join(lines[:10])),
        ("games.jsonl", lambda lines: b"".join(lines[:10]) + lines[10][:99]),
        ("games.jsonl", lambda lines: b"".join(lines[:11]) + lines[11][:-9]),
        ("games.jsonl", lambda lines: lines[0]),
        ("games.jsonl", lambda lines: b"\r\n".join(lines[:10]).decode().encode("utf-16")),
        ("games.jsonl.gz", lambda lines: gzip.compress(b"".join(lines[:10]))),
        ("games.jsonl", b"".join),
    ],
    ids=["stopped", "cut in a pair's first", "cut in its second", "one game", "UTF-16", "gzip", "finished"],
)
def test_a_resumed_comparison_ends_as_if_it_had_never_stopped(tmp_path, whole, name, saved):
    expected, content = whole
    (file := tmp_path / name).write_bytes(saved(content.splitlines(keepends=True)))
    assert expected.games > 6
    assert pitch_arena.compare("steady", "timid", resume=file, in_process=True) == expected
    assert (gzip.decompress if name.endswith(".gz") else bytes)(file.read_bytes()) == content


def test_a_file_that_states_no_seed_goes_on_with_new_deals(tmp_path, whole):
    first, *others = whole[1].decode().splitlines()[:6]
    bare = {key: value for key, value in json.loads(first).items() if key != "comparison"}
    (file := tmp_path / "games").write_text("\n".join([json.dumps(bare), *others]))
    assert pitch_arena.compare("steady", "timid", resume=file, games=6, in_process=True).games == 6
    assert len({record.hands[0].cards for record in read_records(file)}) == 6


def test_resuming_refuses_another_comparison_and_leaves_the_file(tmp_path):
    (tmp_path / "mine").mkdir()
    bot, file = write_bot(tmp_path / "mine/bot.py", top="Bot.nerve = 1"), tmp_path / "mine/games.jsonl"
    file.touch()  # the records are no part of the bot
    command = "compare", "--in-process", "--games", 2

    def cause(*words, status=2):
        before = file.read_bytes()
        said = refusal(*command, *words, "--resume", file, cwd=tmp_path, status=status)
        assert file.read_bytes() == before
        return said

    begun = pitch(*command, "mine", "bold", "--bounds", "0,2", "--players", 2, "--record", file, cwd=tmp_path)
    assert f"To go on, give --resume {file}" in begun.stderr
    assert "other bots (mine, bold, steady," in cause("bold", "mine")
    assert "other bots" in cause("mine", "bold", "--against", "timid")
    assert "other settings of bold" in cause("mine", "bold=timid")
    assert "other settings of mine (none)" in cause("mine:nerve=2", "bold")
    assert "other rules" in cause("mine", "bold", "--rules", "bicycle")
    assert "other bounds (--bounds 0,2)" in cause("mine", "bold", "--bounds", "0,3")
    assert "another seed" in cause("mine", "bold", "--seed", 1)
    assert "another clock (--move-time 1 --bank 10)" in cause("mine", "bold", "--bank", 1)
    bot.write_text(bot.read_text() + "\n# a remark")
    assert "before mine changed (bot.py)" in cause("mine", "bold")
    pitch(*command, "mine", "bold", "--resume", file, "--allow-changed", "--games", 3, cwd=tmp_path)
    lines = file.read_text().splitlines(keepends=True)
    assert len(lines) == 6
    file.write_text("".join(lines + lines))
    assert "g-000007 is missing or misplaced" in cause("mine", "bold")
    file.write_text("".join([*lines[:2], lines[2][:50], "\n", *lines[3:]]))
    assert "games.jsonl:3: not valid JSON" in cause("mine", "bold", status=1)
    assert "begin with --record" in refusal(*command, "bold", "timid", "--resume", tmp_path / "none")


def test_a_resumed_comparison_tells_of_the_earlier_faults(tmp_path):
    bot, file = write_bot(tmp_path / "broken.py", bid="raise ValueError"), tmp_path / "games"
    pitch_arena.compare(bot, "steady", games=2, record=file, **QUICK)
    assert "broken: 3 faults" in pitch_arena.compare(bot, "steady", games=3, resume=file, **QUICK).faults


@pytest.mark.slow
def test_the_estimate_shows_beside_the_bar_and_a_kill_loses_none_of_the_files_games(tmp_path):
    file = tmp_path / "games"
    command = "compare", "steady:nerve=0.05", "steady", "--bounds", "-0.1,0.1", "--in-process"
    pitch(*command, "--games", 2, "--record", file)

    def stopped_by(how):
        terminal, errors = pty.openpty()
        process = start_pitch(*command, "--resume", file, stderr=errors, env=os.environ | {"TERM": "xterm"})
        os.close(errors)
        shown = ""
        while not re.search(rf"\d\d/10000.* games .*{ESTIMATE}", shown):
            shown += os.read(terminal, 4096).decode(errors="replace")
        process.send_signal(how)
        with suppress(OSError):
            while os.read(terminal, 4096):
                pass
        os.close(terminal)
        process.communicate()
        return file.read_bytes()

    before = file.read_bytes()
    assert stopped_by(signal.SIGKILL) == before
    after = stopped_by(signal.SIGINT)
    assert after.startswith(before)
    assert after.count(b"\n") >= 20
