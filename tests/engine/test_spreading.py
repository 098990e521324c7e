import pytest

import pitch_arena
from pitch_arena.engine import spreading
from pitch_arena.launch.system import usable_cores
from pitch_sdk import Rules
from support.bots import faults_in, play_match, write_bot
from support.commands import pitch, refusal

needs_two_cores = pytest.mark.skipif(usable_cores() < 2, reason="there is no core to spread to")
NOTES_ITS_PROCESS = "def game_over(self, result): Path(f'{os.getpid()}.pid').touch()"
WAITS_FOR_A_SECOND_PROCESS = "time.sleep(0.02 * (len(list(Path().glob('*.pid'))) < 2))"


def processes_in(folder):
    return len(list(folder.glob("*.pid")))


@pytest.mark.slow
@needs_two_cores
def test_a_slow_bot_gets_more_processes_and_plays_the_same_games(tmp_path):
    bot = write_bot(tmp_path / "bot.py", play=WAITS_FOR_A_SECOND_PROCESS, methods=NOTES_ITS_PROCESS)
    spread, _ = play_match(tmp_path, bot, games=60)
    assert 1 < processes_in(tmp_path) <= usable_cores()
    assert play_match(tmp_path, bot, "--workers", 1, games=60)[0] == spread


@needs_two_cores
@pytest.mark.parametrize("command", [["match"], ["compare", "steady"]])
@pytest.mark.parametrize(("workers", "play"), [(1, "time.sleep(0.005)"), (2, "pass")])
def test_workers_sets_the_processes_however_slow_the_bot(tmp_path, short, command, workers, play):
    bot = write_bot(tmp_path / "bot.py", play=play, methods=NOTES_ITS_PROCESS)
    pitch(*command, bot, *short, "--games", 12, "--workers", workers)
    assert processes_in(tmp_path) == workers


def test_a_bot_gets_no_process_for_which_there_is_no_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(spreading, "free_memory", lambda: 1_000_000)
    pitch_arena.match(
        write_bot(tmp_path / "bot.py", play="time.sleep(0.005)", methods=NOTES_ITS_PROCESS),
        games=12,
        rules=Rules(max_hands=2),
    )
    assert processes_in(tmp_path) == 1


def test_a_bot_that_can_run_only_once_at_a_time_forfeits_nothing(tmp_path, short):
    bot = write_bot(tmp_path / "bot.py", top="open('lock', 'x')")
    assert faults_in(play_match(tmp_path, bot, *short, "--workers", 2)[0]) == set()


@pytest.mark.parametrize(
    ("bot", "all_bots", "referee", "cores", "wanted"),
    [(8, 9, 1, 2, 2), (8, 9, 1, 1, 1), (4, 9, 1, 2, 1), (1, 4, 2, 64, 1), (30, 31, 1, 8, 8), (0, 0, 0, 2, 1)],
)
def test_only_a_bot_that_holds_up_idle_cores_is_spread(bot, all_bots, referee, cores, wanted):
    assert spreading.processes_wanted(bot, all_bots, referee, cores) == wanted


def test_workers_that_cannot_be_had_are_refused():
    assert "1 or more" in refusal("match", "steady", "--workers", 0)
    assert "one or the other" in refusal("match", "steady", "--workers", 2, "--in-process")
