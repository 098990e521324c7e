"""Bots load as their authors laid them out, in a process of their own or in the referee's."""

import zipfile

import pytest

from support.bots import faults_in, play_match, write_bot
from support.commands import pitch

both_ways = pytest.mark.parametrize("mode", [(), ("--in-process",)])


def assert_plays(folder, *arguments):
    (rules := folder / "short.toml").write_text("players = 3\nmax_hands = 1")
    records, _ = play_match(folder, *arguments, "--rules", rules, games=3)
    assert faults_in(records) == set()
    return records[0].bots


@both_ways
def test_helpers_a_base_class_and_an_imported_bot_may_lie_beside_the_bot(tmp_path, mode):
    top = "from pitch_bots.steady import Steady\nclass Helper: pass"
    bot = write_bot(tmp_path / "bot.py", top=top, play="assert type(self).__name__ == 'Final'")
    bot.write_text(bot.read_text() + "\nclass Final(Scripted): pass\n")
    assert_plays(tmp_path, bot, *mode)


def test_two_candidates_are_listed_with_the_way_to_choose(tmp_path):
    bot = write_bot(tmp_path / "two.py")
    bot.write_text(bot.read_text() + "\nclass One(Scripted): pass\nclass Two(Scripted): pass\n")
    complaint = pitch("match", bot, status=1).stderr
    assert all(part in complaint for part in ("One", "Two", "two.py:"))
    assert assert_plays(tmp_path, f"{bot}:Two")[0] == "two"


@both_ways
def test_two_versions_keep_their_own_helpers_and_data(tmp_path, mode):
    for version in "v1", "v2":
        play = f"""
            import utils, late.part
            assert utils.NAME == late.part.NAME == early.NAME == {version!r}
            assert Path('data').read_text() == Path(__file__).with_name('data').read_text() == {version!r}
        """
        folder = write_bot(tmp_path / version / "bot.py", top="import early", play=play).parent
        (folder / "late").mkdir()
        (folder / "data").write_text(version)
        for module in "utils.py", "early.py", "late/part.py":
            (folder / module).write_text(f"NAME = {version!r}")
    assert assert_plays(tmp_path, tmp_path / "v1", tmp_path / "v2", *mode) == ("v1", "v2", "steady")


@both_ways
def test_a_bot_may_be_named_like_a_standard_module_in_a_path_with_spaces_and_accents(tmp_path, mode):
    bot = write_bot(tmp_path / "Zoë's bots" / "random.py", top="import random; random.Random()")
    assert assert_plays(tmp_path, bot, "random", *mode)[:2] == ("random", "random-2")


@both_ways
@pytest.mark.parametrize("prefix", ["", "mybot/", "mybot\\"])
def test_a_zip_as_windows_and_macos_make_them(tmp_path, mode, prefix):
    with zipfile.ZipFile(tmp_path / "mybot.zip", "w") as archive:
        archive.writestr(f"{prefix}bot.py", write_bot(tmp_path / "source.py", top="import utils").read_text())
        archive.writestr(f"{prefix}utils.py", "")
        archive.writestr("__MACOSX/mybot/._bot.py", b"\0\5\x16\7")
    assert assert_plays(tmp_path, tmp_path / "mybot.zip", *mode)[0] == "mybot"


def test_a_slow_import_counts_against_the_start_and_not_the_first_move(tmp_path):
    bot = write_bot(tmp_path / "heavy.py", top="time.sleep(2.5)")
    assert_plays(tmp_path, bot, "--move-time", 0.5, "--bank", 1)
    write_bot(bot, top="time.sleep(1000)")
    assert (
        "heavy did not start within 0.5 s" in pitch("match", bot, bot, "--start-time", 0.5, status=1).stderr
    )


@pytest.mark.parametrize(
    "command", [("match",), ("match", "--in-process"), ("tournament", "steady"), ("check",)]
)
@pytest.mark.parametrize(
    ("top", "error"), [("def (", "SyntaxError"), ("import absent", "ModuleNotFoundError")]
)
def test_a_bot_that_cannot_be_loaded_stops_the_run_before_its_first_game(tmp_path, command, top, error):
    done = pitch(*command, write_bot(tmp_path / "broken.py", top=top), status=1)
    assert 'broken.py", line 4' in done.stderr
    assert error in done.stderr
    assert "pitch_arena" not in done.stderr
    assert done.stdout == ""
    assert "no competition" in pitch("ratings", status=None).stderr
