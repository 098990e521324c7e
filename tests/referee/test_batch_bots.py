"""A `BatchBot` plays wherever a `Bot` does, and a batch's trouble falls only on the games that cause it."""

import re
import textwrap

import pytest

from pitch_arena.records.decisions import decisions_in
from pitch_arena.records.reading import read_records
from pitch_arena.referee.pace import Pace
from pitch_sdk import Card
from support.bots import SHORT_CLOCK, faults_in, log_of, play_match, write_batch_bot
from support.commands import pitch, wait_until

pytestmark = pytest.mark.shared_server

MODES = pytest.mark.parametrize("mode", [(), ("--in-process",)])
DOOMED = "any(view.legal_bids and view.hand[-1] == Card.parse('AS') for view in views)"


def is_doomed(record, name):
    return any(Card.parse("AS").code in hand.cards[record.bots.index(name)] for hand in record.hands)


def doomed(records, kind):
    games = {(record.id, "net", kind) for record in records if is_doomed(record, "net")}
    assert 0 < len(games) < len(records)
    return games


@pytest.mark.slow
@MODES
def test_hundreds_of_turns_gather_and_each_move_goes_to_its_own_game(tmp_path, data, mode, short):
    bot = write_batch_bot(tmp_path / "net.py", "print('batch of', len(views)); time.sleep(0.12)")
    records, _ = play_match(tmp_path, bot, "steady", *mode, *short, games=600)
    assert faults_in(records) == set()
    assert max(map(int, re.findall(r"batch of (\d+)", log_of(data, "net")))) >= 200
    for decision in (each for record in records for each in decisions_in(record) if each.bot == "net"):
        assert decision.move == (decision.view.legal_bids or decision.view.legal_cards)[-1]


def test_a_fixed_cost_for_each_batch_does_not_keep_batches_small():
    pace = Pace(0.1)
    for _ in range(30):
        pace.observe_batch(0.3)
        pace.observe(pace.tables, 0.3)
    assert pace.tables >= 200


@MODES
@pytest.mark.parametrize(
    ("action", "kind", "said"),
    [
        ("raise KeyError('boom')", "error", "KeyError: 'boom'"),
        ("return []", "illegal", "moves() returned a list of 0 for a batch of 1"),
        ("return None", "illegal", "moves() returned None"),
    ],
)
def test_a_batch_that_fails_forfeits_only_the_games_that_cause_it(tmp_path, mode, short, action, kind, said):
    bot = write_batch_bot(tmp_path / "net.py", f"if {DOOMED}: {action}")
    records, done = play_match(tmp_path, bot, "steady", *mode, *short, games=60)
    assert faults_in(records) == doomed(records, kind)
    assert said in done.stderr
    assert "batch_bot.py" not in done.stderr


@pytest.mark.slow
def test_a_crash_in_a_batch_forfeits_only_the_games_that_cause_it(tmp_path, short):
    bot = write_batch_bot(tmp_path / "net.py", f"if {DOOMED}: os._exit(3)")
    records, _ = play_match(tmp_path, bot, "steady", *short, games=30)
    assert faults_in(records) == doomed(records, "disconnect")


def test_a_bot_that_dies_of_large_batches_gets_smaller_ones(tmp_path, short):
    bot = write_batch_bot(tmp_path / "net.py", "if len(views) > 20: os._exit(3)\ntime.sleep(0.002)")
    records, _ = play_match(tmp_path, bot, "steady", *short, games=200)
    assert faults_in(records) == set()


@pytest.mark.slow
def test_a_slow_batch_is_shared_by_its_games(tmp_path, data, short):
    """Each of these batches takes longer than a move and a half, and two would empty any one bank."""
    script = """
        time.sleep(0.01)
        if len(views) >= 10 and naps:
            time.sleep(naps.pop()); print('napped')
    """
    bot = write_batch_bot(tmp_path / "net.py", textwrap.dedent(script), top="naps = [1.4] * 4")
    records, _ = play_match(tmp_path, bot, "steady", *short, *SHORT_CLOCK, "--workers", 1, games=30)
    assert log_of(data, "net").count("napped") == 4
    assert faults_in(records) == set()


def test_a_batch_that_is_slow_for_each_of_its_games_empties_their_banks(tmp_path, short):
    bot = write_batch_bot(tmp_path / "net.py", "time.sleep(0.3 * len(views))")
    records, done = play_match(tmp_path, bot, "steady", *short, "--move-time", 0.05, "--bank", 0.9, games=2)
    assert [kind for *_, kind in faults_in(records)] == ["timeout"] * 2
    assert "its bank ran out" in done.stderr


@MODES
def test_one_instance_hears_every_result_and_its_own_bid_is_used(tmp_path, data, mode, short):
    methods = """
        def __init__(self): print('made')
        def bid(self, view): return view.legal_bids[0]
        def hand_over(self, result): print('hand ended')
        def game_over(self, result): print('game ended')
    """
    bot = write_batch_bot(tmp_path / "net.py", "assert all(v.legal_cards for v in views)", methods=methods)
    records, _ = play_match(tmp_path, bot, "steady", *mode, *short, games=20)
    counts = [log_of(data, "net").count(line) for line in ("made", "hand ended", "game ended")]
    assert counts == [1, sum(len(record.hands) for record in records), 20]
    assert faults_in(records) == set()


@MODES
def test_an_ordinary_bot_may_have_its_own_moves_and_chances(tmp_path, mode, short):
    source = (
        "from pitch_bots.steady import Steady\nclass Old(Steady):\n    moves = chances = printed = None\n"
    )
    (tmp_path / "old.py").write_text(source)
    assert faults_in(play_match(tmp_path, tmp_path / "old.py", *mode, *short, games=4)[0]) == set()


def test_check_finds_the_view_that_fails_and_replay_repeats_it(tmp_path):
    bot = write_batch_bot(tmp_path / "net.py", f"if {DOOMED}: raise KeyError('boom')")
    done = pitch("check", bot, status=1)
    assert re.search(r"Hand: .* AS\n", done.stdout)
    file, game = re.search(r"pitch replay (\S+) --game (\S+)", done.stdout + done.stderr).groups()
    assert "KeyError: 'boom'" in pitch("replay", file, "--game", game, "--bot", bot, status=1).stdout


def test_connected_from_afar_a_crash_in_a_batch_forfeits_only_the_games_that_cause_it(server, tmp_path):
    cup = server.competition("--games", 12, "--mean-move-time", 1)
    entrant = server.entrant(cup)
    process = entrant.connect(write_batch_bot(tmp_path / "net.py", f"if {DOOMED}: os._exit(3)"), "net")
    try:
        wait_until(lambda: server.games_of(cup, "net") >= 12)
    finally:
        process.terminate()
        process.communicate()
    server.organise("export", cup, "--record", tmp_path / "games.jsonl")
    records = [record for record in read_records(tmp_path / "games.jsonl") if "net@1" in record.bots]
    assert {is_doomed(record, "net@1") for record in records} == {False, True}
    assert all(bool(record.faults) == is_doomed(record, "net@1") for record in records)
