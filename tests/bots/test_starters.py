import shutil

import pytest

from pitch_arena.launch.packaging.starters import STARTERS, starter_files, write_starter
from pitch_arena.records.decisions import decisions_in
from pitch_arena.records.replaying import replay
from pitch_sdk.bot import ask_bid, ask_card
from support.bots import faults_in, log_of, play_match
from support.commands import pitch, refusal
from support.languages import needs_toolchain
from support.line_bot import seed_of

PROGRAMS = {"javascript": "node", "cpp": "g++", "java": "javac", "rust": "rustc"}
RULE_SETS = [("auction", 2), ("bicycle", 7), ("partnership", 4)]


class Minstd:
    """The other starters' random numbers, for the Python starter to draw from."""

    def __init__(self, seed):
        self.state = seed % 2147483646 + 1

    def choice(self, items):
        self.state = self.state * 48271 % 2147483647
        return items[self.state % len(items)]


def python_starter(seed):
    names = {}
    exec(starter_files("python")["bot.py"], names)
    bot = names["MyBot"]()
    bot.rng = Minstd(seed)
    return bot


@pytest.mark.slow
@pytest.mark.parametrize("language", PROGRAMS)
def test_a_starter_plays_move_for_move_as_the_python_starter_does(tmp_path, language):
    if not shutil.which(PROGRAMS[language]):
        pytest.skip(f"{PROGRAMS[language]} is not installed")
    assert "pitch match mine" in pitch("new", "mine", "--language", language, cwd=tmp_path).stdout
    assert {file.name for file in (tmp_path / "mine").iterdir()} == set(STARTERS[language])
    for rules, players in RULE_SETS:
        options = "--rules", rules, "--players", players
        records, _ = play_match(tmp_path, tmp_path / "mine", "timid", *options, games=8)
        assert faults_in(records) == set()
        for record in records:
            seats = [seat for seat, name in enumerate(record.bots) if name == "mine"]
            twins = {seat: python_starter(seed_of(record, seat)) for seat in seats}
            assert twins
            for game, move in replay(record):
                if game.turn in twins:
                    assert (ask_bid if game.legal_bids else ask_card)(twins[game.turn], game.view()) == move


KINDS = {
    "javascript": (
        "  nerve = ",
        'all = console.error("has", setting.float("f", 1), setting.bool("b", true),'
        ' setting.text("t", "x y"));',
    ),
    "cpp": (
        "    int nerve = ",
        'bool all = !(std::cout << "has " << setting("f", 1.0) << (setting("b", true) ? " true " : " false ")'
        ' << setting("t", "x y") << std::endl);',
    ),
    "java": (
        "    final int nerve = ",
        '{ System.out.println("has " + Pitch.setting("f", 1.0) + " " + Pitch.setting("b", true) + " "'
        ' + Pitch.setting("t", "x y")); }',
    ),
    "rust": (
        'pitch::setting("nerve", 0)',
        '{ use pitch::setting; let (f, b, t) = (setting("f", 1.0), setting("b", true),'
        ' setting("t", "x y".to_string()));'
        ' println!("has {f} {b} {t}"); 0 } + ',
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("language", PROGRAMS)
def test_a_starter_bids_by_its_setting_and_can_have_one_of_each_kind(tmp_path, data, language):
    needs_toolchain(language)
    (bot := tmp_path / "mine").mkdir()
    write_starter(bot, language)
    main, (place, more) = bot / STARTERS[language][0], KINDS[language]
    main.write_text(main.read_text().replace(place, more + place))
    records, _ = play_match(tmp_path, f"{bot}:nerve=3:f=0.25:b=no:t=wild", "timid", games=2)
    bids = {
        each.move
        for record in records
        for each in decisions_in(record)
        if each.bot == "mine" and each.view.legal_bids
    }
    assert max(bids) >= 3  # which it never bids unaided
    assert "has 0.25 false wild" in log_of(data, "mine")
    assert "its settings are b=True, f=1.0, nerve=0, t=x y" in refusal("tune", bot, "--param", "depth=1:2")


def test_a_language_is_known_by_its_usual_names():
    main_files = [next(iter(starter_files(name))) for name in ("Python", "js", "C++", "JAVA", "rust")]
    assert main_files == ["bot.py", "bot.js", "bot.cpp", "Bot.java", "bot.rs"]


def test_an_unknown_language_is_refused_before_anything_is_written(tmp_path):
    message = refusal("new", tmp_path / "mine", "--language", "cobol")
    assert "'cobol'" in message and "javascript" in message
    assert not (tmp_path / "mine").exists()
