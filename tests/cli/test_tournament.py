import json
import shlex
import signal

import pytest

from pitch_arena.records.reading import read_records
from support.bots import write_bot
from support.commands import pitch, pitch_json, refusal, start_pitch, wait_until

FIELD = "random", "timid", "steady", "bold", "other=random"


def stored_games():
    done = pitch("ratings", "--format", "json", status=None)
    return json.loads(done.stdout)["games"] if done.stdout else 0


def test_a_tournament_is_stored_and_its_export_rates_the_same(tmp_path, short):
    results = pitch_json("tournament", *FIELD, "--rounds", 2, *short, "--name", "spring")
    assert results["games"] == 40
    assert {bot["games"] for bot in results["bots"]} == {32}
    pitch("export", "--record", tmp_path / "games.jsonl")
    assert results == pitch_json("ratings") == pitch_json("ratings", "spring")
    assert results == pitch_json("ratings", tmp_path / "games.jsonl")
    assert pitch_json("ratings", "--details") == pitch_json("ratings", tmp_path / "games.jsonl", "--details")
    assert "Took Jack" in pitch("ratings", "--details").stdout
    assert "spring" in refusal("ratings", "autumn", status=None)
    assert "--resume" in refusal("tournament", "--name", "spring")
    assert "other seed" in refusal("tournament", "--name", "spring", "--resume", "--seed", 1)


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_resuming_plays_only_what_is_missing(tmp_path, stop):
    # It dawdles until it is told not to, so the run cannot end before the signal.
    counter = write_bot(
        tmp_path / "counter.py",
        bid="if not Path('hurry').exists(): time.sleep(0.08)",
        methods="def game_over(self, result):\n    with open('games', 'a') as file: file.write('.')",
    )
    (short := tmp_path / "short.toml").write_text("max_hands = 2")
    plan = "tournament", counter, "random", "steady", "--games", 450, "--seed", 3, "--rules", short
    with start_pitch(*plan, "--name", "cut") as run:
        wait_until(stored_games)
        assert "another process" in refusal_after_title("tournament", "--name", "cut", "--resume")
        run.send_signal(stop)
        advice = run.communicate()[1]
    before = stored_games()
    assert 0 < before < 450
    again = [*plan, "--name", "cut", "--resume"]
    if stop == signal.SIGINT:
        again = shlex.split(advice.rpartition("To go on: pitch")[2])

    (tmp_path / "hurry").touch()
    (tmp_path / "games").write_text("")
    pitch(*again, "--record", tmp_path / "resumed")
    assert len((tmp_path / "games").read_text()) == 450 - before
    pitch(*plan, "--in-process", "--record", tmp_path / "whole")
    assert list(read_records(tmp_path / "resumed")) == list(read_records(tmp_path / "whole"))


def refusal_after_title(*arguments):
    return pitch(*arguments, status=1).stderr.splitlines()[-1]


def test_a_field_too_large_to_be_alive_at_once_takes_turns(tmp_path, monkeypatch, short):
    import pitch_arena
    from pitch_arena.engine import bot_pool

    monkeypatch.setattr(bot_pool, "MOST_ALIVE", 4)
    top = """
        import psutil
        family = [p for p in psutil.Process().parent().children() if p.status() != 'zombie']
        assert 1 <= len(family) <= 4
    """
    results = pitch_arena.tournament([write_bot(tmp_path / "bot.py", top=top)] * 6, players=2, rules=short[1])
    assert [(row["games"], row["faults"]) for row in results.rows()] == [(10, 0)] * 6


@pytest.mark.parametrize(
    ("bot", "changed"), [("bot.py", "bot.py"), ("bot.py", "helper.py"), (".", "weights"), (".", "new.py")]
)
def test_resuming_refuses_a_changed_bot_until_it_is_told_to_go_on(tmp_path, bot, changed):
    folder, resume = tmp_path / "mine", ("tournament", "--name", "cup", "--resume")
    write_bot(folder / "bot.py", top="import helper; Path('notes').write_text(str(time.time()))")
    for name in "helper.py", "weights":
        (folder / name).touch()
    pitch("tournament", folder / bot, "random", "--games", 2, "--name", "cup")
    pitch(*resume)
    with (folder / changed).open("a") as file:
        file.write("# better")
    assert all(words in refusal(*resume) for words in (changed, "--allow-changed"))
    (folder / "notes").unlink()
    pitch(*resume, "--allow-changed")
    pitch(*resume)
