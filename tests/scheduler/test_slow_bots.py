"""No bot's slowness or failed start holds up a competition."""

import os

import pytest

from pitch_arena.records.reading import read_records
from support.bots import write_bot
from support.commands import wait_until
from support.servers import Server, needs_sandbox


@pytest.mark.slow
def test_a_slow_finalist_forfeits_in_the_final_and_in_the_grading_games(tmp_path):
    needs_sandbox()
    server = Server(tmp_path)  # never started, so no ladder suspends the bot first
    cup = server.competition("--final-games", 16, "--mean-move-time", 0.002)
    # It is quick for as long as the check lasts.
    slow = write_bot(
        tmp_path / "slow.py",
        top="games = iter(range(10**6))",
        methods="def __init__(self): self.doomed = next(games) >= 96",
        play="time.sleep(0.03)",
    )
    for bot in slow, write_bot(tmp_path / "quick.py"):
        server.organise("competition", "submit", cup, server.entrant(cup).name, bot)
    server.organise("competition", "close", cup)
    server.organise("export", cup, "--record", tmp_path / "games")
    faults = {
        (record.bots[fault.seat], fault.message[7:])
        for record in read_records(tmp_path / "games")
        for fault in record.faults
    }
    assert faults == {("slow@1", "was over the limit of 2 ms on its mean move time")}

    # They play alike and get the same deals, so only forfeits can part them.
    rows = server.ask("competition", "report", cup, "--games", 200)["entrants"]
    assert [(row["bot"], row["house_games"]) for row in rows] == [("slow", 200), ("quick", 200)]
    assert rows[0]["house_win_rate"] < rows[1]["house_win_rate"]


@pytest.mark.slow
def test_a_house_bot_that_will_not_start_does_not_end_the_server(tmp_path, monkeypatch):
    needs_sandbox()
    (broken := tmp_path / "broken").touch()
    (tmp_path / "sitecustomize.py").write_text(
        "import os, sys\n"
        "def exit_as_it_loads(event, _):\n"
        "    if event == 'open' and 'pitch_bots.steady:' in ' '.join(sys.argv):\n"
        f"        if os.path.exists({str(broken)!r}): os._exit(1)\n"
        "sys.addaudithook(exit_as_it_loads)"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    with Server(tmp_path) as server:
        wait_until(lambda: "a house bot will be tried again" in server.log(), 60)
        broken.unlink()
        server.await_games(server.first, "steady", 1)
