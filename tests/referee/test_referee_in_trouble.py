"""What happens to the referee is never a bot's loss, and leaves no process behind."""

import asyncio
import json
import signal
import time

import psutil
import pytest

import pitch_arena
from pitch_arena.referee.table import Table
from support.bots import SHORT_CLOCK, faults_in, play_match, write_bot
from support.commands import pitch, start_pitch, wait_until

CHILDREN = """
    sleepers = [
        subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(600)'], start_new_session=apart)
        for apart in (False, True)
    ]
    if (daemon := os.fork()) == 0:
        os.setsid()
        time.sleep(600)
    Path('pids.new').write_text(' '.join(map(str, [os.getpid(), daemon, *[s.pid for s in sleepers]])))
    os.rename('pids.new', 'pids')
"""


def are_gone(pids):
    def is_gone(pid):
        try:
            return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(is_gone, pids.read_text().split()))


def test_a_bots_children_work_and_end_with_it(tmp_path):
    bid = "import multiprocessing\nwith multiprocessing.Pool(1) as pool: assert pool.map(abs, [-1]) == [1]"
    records, _ = play_match(
        tmp_path, write_bot(tmp_path / "bot.py", top=CHILDREN, bid=bid), "steady", games=1
    )
    assert faults_in(records) == set()
    wait_until(lambda: are_gone(tmp_path / "pids"), 5)


def test_a_killed_referee_takes_its_bots_along_even_one_that_spins(tmp_path):
    bot = write_bot(tmp_path / "bot.py", top=CHILDREN, bid="Path('spinning').touch()\nwhile True: pass")
    with start_pitch("match", bot, "steady", "--bank", 600) as match:
        wait_until((tmp_path / "spinning").exists)
        match.kill()
    wait_until(lambda: are_gone(tmp_path / "pids"), 5)


def test_a_stopped_referee_blames_nobody(tmp_path):
    bot = write_bot(tmp_path / "bot.py", bid="Path('playing').touch()")
    with start_pitch("match", bot, "steady", "--games", 1000, *SHORT_CLOCK, "--format", "json") as match:
        wait_until((tmp_path / "playing").exists)
        match.send_signal(signal.SIGSTOP)
        time.sleep(3)  # the stall itself: longer than a move and the bank
        match.send_signal(signal.SIGCONT)
        results = json.loads(match.communicate()[0])
    assert results["games"] == 1000
    assert [bot["faults"] for bot in results["bots"]] == [0, 0]


def test_a_full_disk_stops_the_run_with_the_cause():
    assert "No space left" in pitch("match", "steady", "--games", 9, "--record", "/dev/full", status=1).stderr


def test_a_process_that_cannot_be_made_stops_the_run_with_the_cause(monkeypatch):
    async def no_memory(*_, **__):
        raise OSError(12, "Cannot allocate memory")

    monkeypatch.setattr(asyncio.BaseEventLoop, "subprocess_exec", no_memory)
    with pytest.raises(pitch_arena.ArenaError, match="Cannot allocate memory"):
        pitch_arena.match("cmd:true", "random")


@pytest.mark.parametrize(
    ("trouble", "said"),
    [
        ("def fork(): raise OSError(12, '')\nos.fork = fork", "Cannot allocate memory"),
        ("sys.modules['grpc'] = None", "starts bots has ended.*grpc"),
    ],
)
def test_a_fork_that_cannot_be_made_stops_the_run_with_the_cause(tmp_path, monkeypatch, trouble, said):
    (tmp_path / "sitecustomize.py").write_text(f"import os, sys\n{trouble}")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(pitch_arena.ArenaError, match=f"cannot start a process.*{said}"):
        pitch_arena.match("steady", "random")


def test_a_run_goes_on_when_the_fork_server_is_lost(tmp_path):
    once = "if not Path('done').exists(): Path('done').touch(); os.kill(os.getppid(), 9); time.sleep(600)"
    results = pitch_arena.match(write_bot(tmp_path / "bot.py", bid=once), "steady", games=6)
    assert results.games == 6
    assert 1 <= sum(row["faults"] for row in results.rows()) <= 2


def test_a_crash_is_recorded_with_its_exit_status(tmp_path):
    records, _ = play_match(tmp_path, write_bot(tmp_path / "bad.py", play="os._exit(7)"), "steady", games=1)
    assert "exited with status 7" in records[0].faults[0].message


def test_the_referees_own_failure_in_mid_game_stops_the_run(monkeypatch):
    def no_memory(*_):
        raise MemoryError

    monkeypatch.setattr(Table, "move", no_memory)
    with pytest.raises(MemoryError):
        pitch_arena.match("steady", "random")
