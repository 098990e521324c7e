import signal
from contextlib import closing

import pytest

from pitch_arena.records.reading import read_records
from support.bots import faults_in, write_bot
from support.commands import wait_until
from support.proxy import Proxy

pytestmark = pytest.mark.shared_server

# Each bid leaves a trace, and waits while the test holds it.
GATED = "Path('bidding').touch()\nwhile Path('hold').exists(): time.sleep(0.01)"


def held_bot(folder):
    (folder / "hold").touch()
    return write_bot(folder / "far.py", bid=GATED)


def records_of(entrant, folder):
    entrant.run("export", "--record", folder / "games")
    return [record for record in read_records(folder / "games") if "far@1" in record.bots]


@pytest.mark.slow
def test_a_dropped_connection_loses_no_game_and_holds_up_nobody(server, tmp_path):
    cup = server.competition("--bank", 100)
    ann, bob = server.entrant(cup), server.entrant(cup)
    with closing(Proxy(server.port)) as proxy, ann.connect(held_bot(tmp_path), "far", proxy.address) as bot:
        wait_until((tmp_path / "bidding").exists)
        proxy.is_blocked = True
        proxy.cut()
        (tmp_path / "hold").unlink()
        bob.run("submit", write_bot(tmp_path / "near.py"))
        server.await_games(cup, "near")
        proxy.is_blocked = False
        server.await_games(cup, "far")
        assert "remote" in ann.run("ratings").stdout
        assert "suspended" not in ann.run("submissions").stdout  # time away is not time spent thinking
        bot.terminate()
        bot.communicate()
    assert bot.returncode == 0
    assert faults_in(records_of(ann, tmp_path)) == set()


def test_ctrl_c_finishes_the_games_in_play_and_then_leaves(server, tmp_path):
    ann = server.entrant(cup := server.competition("--bank", 100, "--games", 40))
    with ann.connect(held_bot(tmp_path), "far") as bot:
        wait_until((tmp_path / "bidding").exists)
        bot.send_signal(signal.SIGINT)
        assert any("Finishing" in line for line in bot.stderr)
        (tmp_path / "hold").unlink()
        assert "has left" in bot.stderr.read()
    server.await_games(cup, "far", 4)
    assert faults_in(records_of(ann, tmp_path)) == set()


def test_a_bot_that_stays_away_forfeits_its_open_games_as_disconnected(server, tmp_path):
    ann = server.entrant(cup := server.competition("--bank", 2))
    with ann.connect(held_bot(tmp_path), "far") as bot:
        wait_until((tmp_path / "bidding").exists)
        bot.kill()
    server.await_games(cup, "far", 4)
    assert {(name, kind) for _, name, kind in faults_in(records_of(ann, tmp_path))} == {
        ("far@1", "disconnect")
    }


def test_a_remote_bots_crash_costs_one_game(server, tmp_path):
    ann = server.entrant(cup := server.competition("--games", 12))
    crash = "if not Path('crashed').exists(): Path('crashed').touch(); os._exit(1)"
    with ann.connect(write_bot(tmp_path / "far.py", play=crash), "far") as bot:
        server.await_games(cup, "far", 12)
        bot.terminate()
    assert [kind for *_, kind in faults_in(records_of(ann, tmp_path))] == ["disconnect"]


def test_a_second_connection_replaces_the_first_and_a_revoked_token_ends_it(server, tmp_path):
    ann, bot = server.entrant(server.first), write_bot(tmp_path / "far.py")
    with ann.connect(bot, "far") as first, ann.connect(bot, "far") as second:
        assert "connected again" in first.stderr.read()
        assert ann.states() == [("far", "active")]
        server.organise("user", "revoke", ann.name)
        assert "revoked" in second.stderr.read()
    assert (first.returncode, second.returncode) == (1, 1)


def test_a_competition_may_take_only_one_kind(server, tmp_path):
    bot = write_bot(tmp_path / "bot.py")
    for takes, command in ("uploads", "connect"), ("remote", "submit"):
        entrant = server.entrant(server.competition("--takes", takes, "--games", 1))
        assert "takes only" in entrant.refusal(command, bot)


@pytest.mark.slow
def test_a_far_bot_plays_on_and_a_slow_one_as_far_is_suspended(server, tmp_path):
    (rules := tmp_path / "one-hand.toml").write_text("max_hands = 1")
    cup = server.competition("--rules", rules)
    ann, bob, think = server.entrant(cup), server.entrant(cup), "time.sleep(0.1)"
    with (
        closing(Proxy(server.port, delay=0.2)) as proxy,
        ann.connect(write_bot(tmp_path / "far.py"), "far", proxy.address) as far,
        bob.connect(write_bot(tmp_path / "slow.py", bid=think, play=think), "slow", proxy.address) as slow,
    ):
        try:
            server.await_games(cup, "far")
            wait_until(lambda: bob.states() == [("slow", "suspended")], 60)
            assert ann.states() == [("far", "active")]
        finally:
            far.terminate()
            slow.terminate()


def test_a_remote_bot_whose_first_start_fails_is_started_again(server, tmp_path):
    ann = server.entrant(cup := server.competition("--games", 4))
    once = "if not Path('tried').exists(): Path('tried').touch(); os._exit(1)"
    with ann.connect(write_bot(tmp_path / "far.py", top=once), "far") as bot:
        server.await_games(cup, "far", 4)
        bot.terminate()
