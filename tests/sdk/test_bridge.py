"""Programs that speak the line protocol, well or badly, against the real referee."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from pitch_arena.launch.process.log import LARGEST_LOG
from pitch_arena.records.reading import read_records
from pitch_arena.records.replaying import finished_game, replay
from support.bots import faults_in, log_of, play_match
from support.commands import pitch, pitch_json, refusal
from support.line_bot import doomed_games, seed_of, write_line_bot

pytestmark = pytest.mark.shared_server

ONE_SECOND = ("--move-time", 0.2, "--bank", 0.8)


def listed(items):
    return ",".join(map(str, items))


def test_the_lines_give_each_view_and_result_as_the_record_has_it(tmp_path, data):
    bot = write_line_bot(tmp_path / "echo.py", each_line="print(line, end='', file=sys.stderr)")
    (record,), _ = play_match(tmp_path, bot, "steady", "--rules", "bicycle", "--players", 3, games=1)
    # After a slow start, the log has a hint from the arena too.
    heard = [line.split() for line in log_of(data, "echo").splitlines() if not line.startswith("[arena]")]
    heard = [(kind, dict(word.split("=") for word in words)) for kind, *words in heard]
    assert [kind for kind, _ in [*heard[:2], *heard[-2:]]] == ["hello", "rules", "hand_over", "game_over"]
    rules = {"players": "3", "teams": "0", "trump_any_time": "1", "low": "holder", "bank": "10"}
    assert rules.items() <= heard[1][1].items()

    views = [game.view() for game, _ in replay(record) if record.bots[game.turn] == "echo"]
    for (kind, keys), view in zip([each for each in heard if "turn" in each[1]], views, strict=True):
        expected = {"seat": view.seat, "dealer": view.dealer, "seed": seed_of(record, view.seat)}
        lists = {"scores": view.scores, "hand": view.hand, "legal": view.legal_bids or view.legal_cards}
        lists["bids"] = [amount for _, amount in view.bids]
        if kind == "play":
            plays = [*(play for trick in view.tricks for play in trick.plays), *view.trick]
            expected["trump"] = view.trump or ""
            lists["trick"] = [card for _, card in view.trick]
            lists["played"], lists["played_by"] = [card for _, card in plays], [seat for seat, _ in plays]
            lists["trick_winners"] = [trick.winner for trick in view.tricks]
        expected |= {key: listed(items) for key, items in lists.items()}
        assert keys == {
            "turn": keys["turn"],
            "game": "1",
            **{key: str(each) for key, each in expected.items()},
        }

    results = [scored.result() for scored in finished_game(record).history]
    assert [(keys["points"], keys["scores"]) for kind, keys in heard if kind == "hand_over"] == [
        (listed(result.points), listed(result.scores)) for result in results
    ]
    assert heard[-1][1] == {"game": "1", "scores": listed(record.scores), "ranks": listed(record.ranks)}


def test_stray_lines_loose_spelling_and_crlf_forfeit_nothing(tmp_path, data):
    answer = r"""
        say(f"move {move}\nmove 999999 2C\nbest move {turn} XX\n")
        say(f"move {turn} {move.lower().replace('t', '10')}\r\n")
    """
    long_lines = r"say('x' * 4096 + f'move {turn} XX\n')"
    bot = write_line_bot(
        tmp_path / "loose.py", top=r"say('loading\n' * 20_000)", doomed=long_lines, answer=answer
    )
    records, _ = play_match(tmp_path, bot, "steady")
    assert faults_in(records) == set()
    assert "loading" in log_of(data, "loose") and "move 999999 2C" in log_of(data, "loose")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("doomed", "kind", "said"),
    [
        ("raise ValueError('oh no')", "disconnect", "ValueError: oh no"),
        ("os.kill(os.getpid(), signal.SIGSEGV)", "disconnect", "was killed by SIGSEGV"),
        ("sys.exit()", "disconnect", "must keep reading"),
        ("time.sleep(1000)", "timeout", "has no answer yet"),
        ("move = 'None'", "illegal", "'None' is not a card"),
        ("move = view['played'][:2]", "illegal", "legal cards are"),
        (r"while True: say('chatter\n' * 1000)", "timeout", "chatter"),
        ("while True: say('x' * 10_000)", "timeout", "xxx"),
    ],
)
def test_a_failure_costs_only_the_games_that_cause_it(tmp_path, data, doomed, kind, said):
    bot = write_line_bot(tmp_path / "bad.py", doomed=doomed, one_in=7)
    records, done = play_match(tmp_path, bot, "steady", *ONE_SECOND, games=14)
    assert faults_in(records) == {(game, "bad", kind) for game in doomed_games(records, "bad", 7)}
    assert said in done.stderr
    assert len(log_of(data, "bad")) <= LARGEST_LOG


def test_a_crash_at_the_end_of_a_game_costs_no_other_game(tmp_path, data):
    bot = write_line_bot(
        tmp_path / "sore.py", each_line="if kind == 'game_over': time.sleep(0.1); sys.exit(3)"
    )
    records, _ = play_match(tmp_path, bot, "steady", games=4)
    assert "exited with status 3" in log_of(data, "sore")
    assert faults_in(records) == set()


def test_a_slow_move_is_charged_to_its_own_game(tmp_path):
    slow = "if naps.count(view['game']) < 2: naps.append(view['game']); time.sleep(0.7)"
    bot = write_line_bot(tmp_path / "slow.py", top="naps = []", doomed=slow, one_in=7)
    records, _ = play_match(tmp_path, bot, "steady", *ONE_SECOND, games=14)
    assert faults_in(records) == {(game, "slow", "timeout") for game in doomed_games(records, "slow", 7)}
    assert all("its bank ran out" in fault.message for record in records for fault in record.faults)


def test_start_up_is_not_charged_as_a_move(tmp_path):
    bot = write_line_bot(tmp_path / "late.py", top="time.sleep(1.5)")
    records, _ = play_match(tmp_path, bot, "steady", *ONE_SECOND, games=2)
    assert faults_in(records) == set()


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        ("print('move', turn, move)", "flush the output"),
        (r"say(f'move {move}\n')", r"last printed 'move \d'.* with the turn number"),
        ("say(f'move {turn} {move}')", "on a line of its own"),
    ],
)
def test_an_answer_that_never_arrives_is_explained(tmp_path, answer, said):
    bot = write_line_bot(tmp_path / "slip.py", answer=answer)
    (record,), done = play_match(tmp_path, bot, "steady", *ONE_SECOND, games=1)
    assert faults_in([record]) == {(record.id, "slip", "timeout")}
    assert re.search(said, done.stderr)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("top", "said"),
    [
        ("sys.exit()", "must keep reading"),
        ("sys.exit('no weights')", "exited with status 1 as it started:\nno weights"),
        ("time.sleep(1000)", "has not started until it reads"),
    ],
)
def test_a_program_that_exits_at_once_or_never_reads_is_explained(tmp_path, top, said):
    bot = write_line_bot(tmp_path / "absent.py", top=top)
    assert said in pitch("match", bot, "steady", "--start-time", 2.5, status=1).stderr


def test_a_program_plays_in_every_local_command(tmp_path, short):
    bot = write_line_bot(tmp_path / "plain.py")
    rows = pitch_json("tournament", bot, "steady", *short, "--players", 2, "--games", 4)["bots"]
    assert {(row["name"], row["faults"]) for row in rows} == {("plain", 0), ("steady", 0)}
    assert "plain" in pitch("compare", bot, "random", *short, "--games", 16).stdout
    assert "plain" in pitch("check", bot, *short).stdout


def test_a_connected_program_loses_only_the_games_in_which_it_crashes(server, tmp_path):
    ann = server.entrant(cup := server.competition("--games", 20))
    crash_once = "if not (mark := Path(__file__).with_name('crashed')).exists(): mark.touch(); sys.exit(3)"
    with ann.connect(write_line_bot(tmp_path / "far.py", doomed=crash_once), "far") as bot:
        server.await_games(cup, "far")
        bot.terminate()
        bot.communicate()
    ann.run("export", "--record", tmp_path / "games")
    assert [fault[1:] for fault in faults_in(read_records(tmp_path / "games"))] == [("far@1", "disconnect")]


def test_replay_puts_a_program_through_the_turn_that_failed(tmp_path):
    broken = write_line_bot(tmp_path / "mine.py", doomed="raise ValueError('oh no')")
    (record,), done = play_match(tmp_path, broken, "steady", games=1)
    suggested = shlex.split(re.search("Replay: pitch (.*)", done.stderr)[1])
    assert "ValueError: oh no" in pitch(*suggested, status=1).stdout
    (fault,), command = record.faults, ("replay", tmp_path / "games.jsonl", "--bot")
    shown = pitch(*command, broken, status=1).stdout
    assert f"Hand {fault.hand + 1}, move {fault.move + 1}: mine fails" in shown
    assert "ValueError: oh no" in shown
    assert "--pdb" in refusal(*command, broken, "--pdb")

    mended = write_line_bot(tmp_path / "mine.py", each_line="if kind == 'game_over': print('heard the end')")
    assert re.fullmatch(r"(?s).*mine answered \d+ turns .* no fault.\n", pitch(*command, mended).stdout)
    assert "as recorded" in pitch(*command, mended, "--seat", 1 - fault.seat).stdout
    assert (
        "is not a card"
        in pitch(*command, write_line_bot(tmp_path / "odd.py", doomed="move = 7"), status=1).stdout
    )


def test_the_bot_that_opens_the_manual_plays(tmp_path):
    if not shutil.which("node"):
        pytest.skip("Node.js is not installed")
    page = (Path(__file__).parents[2] / "docs/protocol.md").read_text("utf-8")
    (tmp_path / "tiny.js").write_text(re.search(r"```js\n(.*?)```", page, re.DOTALL)[1])
    records, _ = play_match(tmp_path, "stdio:node tiny.js", "steady", cwd=tmp_path)
    assert faults_in(records) == set()
