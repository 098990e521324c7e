from collections import Counter
from types import SimpleNamespace

import pytest

from pitch_arena.hosting.competitions.house_bots import house_field
from pitch_arena.launch.spec import BotSpec
from pitch_arena.records.record import Played
from pitch_arena.scheduler.ladder import Ladder, Member, free_lanes
from pitch_sdk import Rules


def lanes_of_a_newcomer(*move_times):
    """The lane of each of its jobs, when it is timed at these seconds a move in one after another."""
    house = {bot.name: Member(bot, None, 5000, 0.0001) for bot in house_field(Rules())}
    ladder, lanes = Ladder(Rules()), []
    ladder.set_field({**house, "mine": Member(BotSpec("mine", "zip", "mine"), "ann", 0, None)}, 5000)
    for seconds in (*move_times, 0):
        job = ladder.next_job(["new", "quick", "slow"], [])
        lanes.append(job.lane)
        assert job.lane == "slow" or "master" not in [bot.name for bot in job.bots]
        ladder.observe(
            Played(SimpleNamespace(bots=table), [seconds if bot == "mine" else 0.0001 for bot in table])
            for table in job.tables
        )
        ladder.finish(job, Counter(bot for table in job.tables for bot in table))
    return lanes


@pytest.mark.parametrize(
    ("move_times", "lanes"),
    [
        ([0.001], ["new", "quick"]),
        ([0.007], ["new", "slow"]),
        ([0.004, 0.0005], ["new", "slow", "quick"]),
    ],
)
def test_a_bots_lane_follows_its_mean_move_time(move_times, lanes):
    assert lanes_of_a_newcomer(*move_times) == lanes


def test_while_checks_wait_only_newcomers_and_remote_bots_get_games():
    assert set(free_lanes(Counter(), 0, 32, people_wait=False)) == {"new", "remote", "quick", "slow"}
    assert set(free_lanes(Counter(), 0, 32, people_wait=True)) == {"new", "remote"}


def test_a_crowd_of_newcomers_gets_its_first_games_before_the_ladder_goes_on():
    assert "quick" in free_lanes(Counter(new=3), 0, 100, people_wait=False)
    assert set(free_lanes(Counter(new=4), 0, 100, people_wait=False)) == {"new", "remote"}


@pytest.mark.parametrize(("most_alive", "at_once"), [(14, 4), (100, 25)])
def test_as_many_newcomers_get_their_first_games_at_once_as_the_memory_allows(most_alive, at_once):
    assert "new" in free_lanes(Counter(new=at_once - 1), 0, most_alive, people_wait=False)
    assert "new" not in free_lanes(Counter(new=at_once), 0, most_alive, people_wait=False)


def test_each_ladder_is_overdue_by_its_own_last_long_job(monkeypatch):
    monkeypatch.setattr("pitch_arena.scheduler.ladder.monotonic", lambda: now)
    now = 0
    first, second = Ladder(Rules()), Ladder(Rules())
    first.set_field({bot.name: Member(bot, None, 0, 0.0001) for bot in house_field(Rules())}, 100)
    assert not first.is_overdue
    now = 16
    assert first.is_overdue and first.next_job(["quick"], [])
    assert (first.is_overdue, second.is_overdue) == (False, True)
