"""Settings of programs that speak the line protocol."""

import shlex
import sys

import pytest

import pitch_arena
from pitch_arena.launch.spec import find_bot
from pitch_sdk.bridge.settings import read_defaults, settings_line
from pitch_sdk.client.settings import BadSetting
from support.line_bot import write_line_bot

DEFAULTS = {"depth": 2, "nerve": 0.0, "style": "very calm", "wary": True}
RECKLESS = """
    if kind == "list_settings": say("setting wild bool true\\n")
    if kind == "settings": wild = view["wild"] == "true"
"""
BID = r"""say(f"move {turn} {legal[-1 if wild else 0]}\n")"""


def test_a_program_lists_each_kind_of_setting_among_its_other_output():
    printed = "loading\nsetting up the model\nsetting depth int 2\r\nsetting nerve float 0\n"
    defaults = read_defaults(printed + "setting style text very calm\nsetting wary bool true\n")
    assert repr(defaults) == repr(DEFAULTS)
    with pytest.raises(BadSetting, match="two defaults"):
        read_defaults(printed + "setting depth float 2\n")


def test_values_reach_a_program_in_one_spelling():
    line = settings_line(["depth=3.0", "nerve=1", "style=wild", "wary=NO"], DEFAULTS)
    assert line == b"settings depth=3 nerve=1.0 style=wild wary=false\n"


@pytest.mark.parametrize(
    ("setting", "said"),
    [
        ("dept=3", "no setting 'dept': its settings are depth=2"),
        ("depth=2.5", "whole number"),
        ("depth=3000000000", "within 2,147,483,647"),
        ("nerve=inf", "finite"),
        ("wary=2", "true or false"),
        *[(f"style={text}", "one word") for text in ("", "a b", "a=b", "é", "a\n")],
    ],
)
def test_a_value_that_a_program_could_not_use_is_refused(setting, said):
    with pytest.raises(BadSetting, match=said):
        settings_line([setting], DEFAULTS)


def test_settings_follow_a_commands_file_or_a_space_and_other_arguments_are_left_alone():
    python = shlex.quote(sys.executable)
    for line, target, settings in [
        (f"{python}:a=1:b=2", python, ("a=1", "b=2")),
        (f"{python} --fast :a=1", f"{python} --fast", ("a=1",)),
        (f"{python} -Xlog:gc=debug", f"{python} -Xlog:gc=debug", ()),
    ]:
        spec = find_bot(f"stdio:{line}")
        assert (spec.target, spec.settings) == (target, settings)
        assert find_bot(spec.argument()) == spec


def test_a_program_that_ignores_settings_is_refused_one(tmp_path):
    bot = write_line_bot(tmp_path / "plain.py")
    with pytest.raises(pitch_arena.ArenaError, match="no setting 'depth': it has none"):
        pitch_arena.match(f"{bot}:depth=3", "steady", games=1)
    with pytest.raises(pitch_arena.ArenaError, match="no setting 'depth': it has none"):
        pitch_arena.tune(bot, {"depth": (1, 3)})


@pytest.mark.slow
def test_tuning_finds_a_programs_better_value_and_spells_it_as_its_language_does(tmp_path):
    bot = write_line_bot(tmp_path / "rash.py", top="wild = True", each_line=RECKLESS, answer=BID)
    tuning = pitch_arena.tune(bot, {"wild": [True, False]}, against="random", players=2, games=64, seed="1")
    assert (tuning.best, tuning.verdict) == ({"wild": False}, "better")
    assert "make this the default in its code: wild = false" in repr(tuning)


def test_settings_may_follow_a_file_in_quotes(tmp_path):
    (file := tmp_path / "my bot.sh").touch()
    assert find_bot(f'stdio:sh "{file}":depth=3').settings == ("depth=3",)
    assert find_bot(f'stdio:sh "{file}:depth=3"').settings == ()
