"""A broken bot costs only itself."""

from itertools import accumulate

import pytest

from pitch_arena.launch.process.log import LARGEST_LOG
from pitch_arena.records.verifying import disagreements
from support.bots import SHORT_CLOCK, faults_in, is_doomed, log_of, play_match, raw_client, write_bot


def doomed(records, kind, share):
    games = {(record.id, "bad", kind) for record in records if is_doomed(record, "bad", share)}
    assert 0 < len(games) < len(records)
    return games


@pytest.mark.parametrize("mode", [(), ("--in-process",)])
@pytest.mark.parametrize(
    ("script", "kind", "said"),
    [
        ({"play": "raise KeyError('boom')"}, "error", "KeyError: 'boom'"),
        ({"play": "return None"}, "illegal", "returned None"),
        ({"play": "return 'AS'"}, "illegal", "the str 'AS'"),
        ({"bid": "return True"}, "illegal", "the bool True"),
        ({"bid": "return 9"}, "illegal", "legal bids are"),
        ({"bid": "return -1"}, "illegal", "legal bids are"),
        ({"bid": "return 10**30"}, "illegal", "far outside"),
        ({"play": "if view.tricks: return view.tricks[0].plays[0][1]"}, "illegal", "legal card"),
        ({"play": "view.hand = ()"}, "error", "AttributeError"),
    ],
)
def test_a_bad_move_forfeits_that_game_and_is_told_what_was_legal(tmp_path, short, mode, script, kind, said):
    bot = write_bot(tmp_path / "bad.py", share=0.4, **script)
    records, done = play_match(tmp_path, bot, "steady", *mode, *short)
    assert faults_in(records) == doomed(records, kind, 0.4)
    assert said in done.stderr
    for record in records:
        assert disagreements(record) == []
        for fault in record.faults:
            assert "legal" in fault.message
            assert record.ranks[fault.seat] == 1


def test_error_text_of_any_size_or_encoding_reaches_the_log_and_not_the_record(tmp_path, data):
    bot = write_bot(
        tmp_path / "bad.py", play=r"raise ValueError('secret \udc80 \x1b[2J é' + 'x' * 9_000_000 + 'end')"
    )
    records, done = play_match(tmp_path, bot, "steady", games=2)
    assert {kind for *_, kind in faults_in(records)} == {"error"}
    assert "secret \\udc80 \x1b[2J é" in log_of(data, "bad")
    assert "xend" in log_of(data, "bad")
    assert "\x1b" not in done.stderr
    assert "secret" not in (tmp_path / "games.jsonl").read_text()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("action", "kind"),
    [
        ("sys.exit(3)", "disconnect"),
        ("os._exit(0)", "disconnect"),
        ("os.kill(os.getpid(), signal.SIGSEGV)", "disconnect"),
        ("os.kill(os.getpid(), signal.SIGKILL)", "disconnect"),
        ("while True: pass", "timeout"),
        ("time.sleep(1000)", "timeout"),
    ],
)
def test_a_death_or_hang_forfeits_only_the_game_that_was_being_thought_about(tmp_path, data, action, kind):
    bot = write_bot(tmp_path / "bad.py", play=f"print('last words', end='')\n{action}", share=0.1)
    # With an hour in the bank, only noticing the death at once can end the run.
    clock = SHORT_CLOCK if kind == "timeout" else ("--bank", 3600)
    records, done = play_match(tmp_path, bot, "steady", *clock, games=16)
    assert faults_in(records) == doomed(records, kind, 0.1)
    assert "last words" in log_of(data, "bad")
    assert "last words" in done.stderr
    assert kind != "timeout" or 'bad.py", line' in done.stderr


@pytest.mark.slow
def test_crashing_in_two_games_of_a_hundred_loses_those_and_no_others(tmp_path):
    bot = write_bot(tmp_path / "bad.py", play="os._exit(1)", share=0.02)
    records, _ = play_match(tmp_path, bot, "steady", games=1000)
    assert faults_in(records) == doomed(records, "disconnect", 0.02)
    assert len(faults_in(records)) > 6


def test_two_bots_that_crash_do_not_wait_for_each_other(tmp_path, short):
    bots = [write_bot(tmp_path / f"{name}.py", play="os._exit(1)", share=0.1) for name in ("bad", "worse")]
    records, _ = play_match(tmp_path, *bots, *short, games=50)
    expected = {(r.id, name, "disconnect") for r in records for name in r.bots if is_doomed(r, name, 0.1)}
    assert faults_in(records) == expected


@pytest.mark.slow
@pytest.mark.parametrize(("action", "kind"), [("os._exit(1)", "disconnect"), ("time.sleep(1000)", "timeout")])
def test_a_bot_that_keeps_failing_forfeits_the_rest_after_five_restarts(tmp_path, data, action, kind):
    bot = write_bot(tmp_path / "bad.py", top="print('started')", bid=action)
    records, _ = play_match(tmp_path, bot, "steady", *SHORT_CLOCK, games=100)
    assert faults_in(records) == {(record.id, "bad", kind) for record in records}
    assert log_of(data, "bad").count("started\n") == 6


def test_without_a_marker_the_guilty_game_is_found_by_asking_again(tmp_path, short):
    records, _ = play_match(tmp_path, raw_client("dies"), "steady", *short, games=16)
    guilty = {record.id for record in records if record.seeds[record.bots.index("raw")][0] < 40}
    assert guilty
    assert faults_in(records) == {(game, "raw", "disconnect") for game in guilty}


@pytest.mark.slow
def test_slow_moves_drain_the_bank_of_their_own_game(tmp_path):
    bot = write_bot(tmp_path / "bad.py", play="time.sleep(1.1)", share=0.1)
    records, _ = play_match(tmp_path, bot, "steady", *SHORT_CLOCK, games=16)
    assert faults_in(records) == doomed(records, "timeout", 0.1)


@pytest.mark.slow
def test_a_queue_of_tables_is_not_charged_to_any_one_of_them(tmp_path):
    quick_at_first = "moves = iter(range(10**9))"
    bot = write_bot(
        tmp_path / "slow.py", top=quick_at_first, play="if 3000 < next(moves) < 3150: time.sleep(0.05)"
    )
    records, _ = play_match(tmp_path, bot, "steady", *SHORT_CLOCK, games=500)
    assert faults_in(records) == set()


def test_no_more_slow_bots_think_at_once_than_there_are_cores(tmp_path, short, monkeypatch):
    monkeypatch.setattr("pitch_arena.engine.bot_pool.usable_cores", lambda: 2)
    think = """
        with open('thinkers', 'ab', buffering=0) as file:
            file.write(b'+'); time.sleep(0.1); file.write(b'-')
    """
    bots = [write_bot(tmp_path / f"{name}.py", bid=think) for name in "abcd"]
    records, _ = play_match(tmp_path, *bots, *short, "--move-time", 0.01, "--bank", 600)
    assert faults_in(records) == set()
    assert max(accumulate(1 if sign == "+" else -1 for sign in (tmp_path / "thinkers").read_text())) == 2


def test_printing_fifty_megabytes_and_reading_input_do_no_harm(tmp_path, data):
    top = "print('first'); print(('x' * 999 + '\\n') * 50_000); input('well? '); sys.stdin.read()"
    bot = write_bot(
        tmp_path / "loud.py", top=top, play="os.write(1, b'{\\xff'); print('last', file=sys.stderr)"
    )
    records, done = play_match(tmp_path, bot, "steady", "--format", "json")
    assert faults_in(records) == set()
    assert "xxx" not in done.stdout + done.stderr
    log = log_of(data, "loud")
    assert log.startswith("first\n")
    assert log.endswith("last\n")
    assert len(log) <= LARGEST_LOG


@pytest.mark.parametrize("mode", [(), ("--in-process",)])
def test_meddling_with_a_view_affects_nothing_else(tmp_path, short, mode):
    meddle = """
        for thing, name in (view, 'notes'), (view.rules, 'target'), (view.hand[0], 'rank'):
            try: setattr(thing, name, 1)
            except Exception: pass
    """
    meddled, _ = play_match(
        tmp_path, write_bot(tmp_path / "a" / "bot.py", play=meddle), "steady", *mode, *short
    )
    assert meddled == play_match(tmp_path, write_bot(tmp_path / "b" / "bot.py"), "steady", *mode, *short)[0]


def test_answers_that_are_repeated_late_or_for_other_turns_are_ignored(tmp_path, short):
    meddled, _ = play_match(tmp_path, raw_client("meddles"), "steady", *short, games=20)
    assert faults_in(meddled) == set()
    assert meddled == play_match(tmp_path, raw_client("plain"), "steady", *short, games=20)[0]


@pytest.mark.parametrize("mode", ["oversized", "garbage"])
def test_a_message_that_breaks_the_protocol_is_its_senders_fault(tmp_path, mode):
    records, _ = play_match(tmp_path, raw_client(mode), "steady", *SHORT_CLOCK, games=4)
    assert {(game, name) for game, name, _ in faults_in(records)} == {(r.id, "raw") for r in records}


@pytest.mark.parametrize("mode", [(), ("--in-process",)])
def test_results_are_told_and_a_failure_in_game_over_forfeits_nothing(tmp_path, data, mode):
    methods = """
        def hand_over(self, result):
            sys.stdout.write(f'hand {len(result.points)}\\n')  # at once, or a note may land in it
        def game_over(self, result):
            sys.stdout.write(f'game {result.scores} {result.ranks}\\n')
            raise RuntimeError('too late')
    """
    records, _ = play_match(tmp_path, write_bot(tmp_path / "bot.py", methods=methods), "steady", *mode)
    log = log_of(data, "bot")
    assert faults_in(records) == set()
    assert log.count("hand 2\n") == sum(len(record.hands) for record in records)
    assert all(f"game {record.scores} {record.ranks}" in log for record in records)
    assert log.count("RuntimeError: too late") == len(records)
