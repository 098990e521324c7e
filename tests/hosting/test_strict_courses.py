"""A course is strict by default, and no change or suspension costs a working bot its grade in silence."""

import re
import shutil
from pathlib import Path

import pytest

import pitch_bots
from pitch_arena.hosting.entries import suspension
from pitch_arena.hosting.similarity.house_code import copied_house_code
from pitch_arena.launch.packaging.archive import pack
from pitch_arena.store.competitions import change_competition
from pitch_arena.store.states import TooSlow
from support.bots import write_bot
from support.browser import http_client, organiser_token
from support.classes import Class, zipped
from support.commands import pitch, pitch_json, wait_until
from support.references import add_unplayed_reference, cap_games

pytestmark = pytest.mark.shared_server

ROOT = Path(__file__).parents[2]
BUILT_ON_STEADY = "from pitch_bots.steady import Steady\nclass Mine(Steady): pass\n"
ROSTER = "name,id\nAda,1\nBo,2\n"


def terms(course):
    with course.writing() as (_, competition):
        return tuple(competition.settings[name] for name in ("takes_remote", "no_house_code", "members_only"))


def give_points(course, **checks):
    cap_games(course.data, "spring")
    return pitch("competition", "reference", "spring", "random", "--points", 10, **checks)


def renamed_copy(folder):
    shutil.copytree(
        Path(pitch_bots.__file__).parent, folder / "mine", ignore=shutil.ignore_patterns("master")
    )
    for path in folder.rglob("*.py"):
        text = (
            path.read_text().replace("pitch_bots", "mine").replace("choose_", "pick_").replace("worth", "w")
        )
        path.write_text(text)
    (folder / "weights.py").write_text("#" * 2_000_000)
    (folder / "bot.py").write_text(BUILT_ON_STEADY.replace("pitch_bots", "mine"))
    return folder


@pytest.mark.parametrize("class_comes_first", [True, False])
def test_points_make_a_competition_strict(data, class_comes_first):
    course = Class(data)
    if class_comes_first:
        course.load(ROSTER)
    assert terms(course) == (True, False, False)
    assert "As a course, spring now takes uploads only" in give_points(course).stderr
    assert terms(course) == (False, True, class_comes_first)
    course.load(ROSTER)
    assert terms(course) == (False, True, True)


def test_what_the_organiser_chose_stands_in_a_course_and_its_next_round(data):
    course = Class(data, "--takes", "both", "--house-code", "--open-to-all")
    course.load(ROSTER)
    add_unplayed_reference(data, "spring", "random")
    assert terms(course) == (True, False, False)
    assert "may be imported" in pitch("competition", "create", "summer", "--from", "spring").stdout


def test_a_course_from_before_an_upgrade_stays_as_it_is_and_says_so_until_its_organiser_chooses(data):
    course = Class(data, "--house-code")
    add_unplayed_reference(data, "spring", "random")
    with course.writing() as (db, competition):
        change_competition(db, competition, chosen_terms=[])
    add_unplayed_reference(data, "spring", "random")
    assert "keeps house code out of reach. spring does not" in pitch("competition", "edit", "spring").stderr
    assert pitch("competition", "edit", "spring", "--house-code").stderr == ""


def test_points_after_the_close_do_not_grade_house_code_unasked(data):
    course = Class(data)
    course.load(ROSTER)
    course.enter("1", "lazy", BUILT_ON_STEADY)
    pitch("competition", "close", "spring", "--no-wait")
    assert "lazy@1 of spring used it" in give_points(course, status=1).stderr
    pitch("competition", "edit", "spring", "--house-code")
    add_unplayed_reference(data, "spring", "random")
    assert terms(course) == (False, False, True)


def test_the_manuals_bots_and_an_independent_one_hold_no_house_code(tmp_path):
    examples = [re.findall(r"```python\n(.*?)```", page.read_text(), re.S) for page in ROOT.glob("docs/*.md")]
    assert copied_house_code(zipped("\n".join(code for page in examples for code in page))) == ""
    assert copied_house_code(zipped((ROOT / "benchmarks/held_out_bot.py").read_text())) == ""
    assert "pitch_bots/card_play.py" in copied_house_code(pack(renamed_copy(tmp_path)))


def test_a_renamed_copy_of_a_house_bot_fails_a_courses_check(server, tmp_path):
    cup = server.competition("--games", 1)
    cap_games(server.data, cup)
    add_unplayed_reference(server.data, cup, "random")
    entrant, copy = server.entrant(cup), renamed_copy(tmp_path / "copy")
    for command in "check", "submit":
        done = entrant.run(command, copy, status=1)
        assert "holds a copy of house code" in done.stdout + done.stderr


def test_a_stricter_setting_names_and_rechecks_the_bots_and_undoing_it_brings_them_back(server, tmp_path):
    cup = server.competition("--games", 1)
    ada, lazy = server.entrant(cup), tmp_path / "lazy.py"
    lazy.write_text(BUILT_ON_STEADY)
    ada.run("submit", write_bot(tmp_path / "own.py"), "--name", "ace")
    ada.run("submit", lazy, "--name", "ace")

    client = http_client(server.pages, organiser_token(server, f"head-{cup}"))
    preview = client.post(f"/admin/c/{cup}/settings", data={"no_house_code": "true"}).text
    assert "Nothing has changed yet" in preview
    assert "This may make these bots fail" in preview
    assert f"ace@2 of {ada.name}" in server.organise("competition", "edit", cup, "--no-house-code").stderr
    wait_until(lambda: ada.states() == [("ace", "active"), ("ace", "rejected")])
    assert "ace@2 does not count, as it failed a new check" in ada.run("submissions").stdout
    assert "allows no house code" in ada.run("logs", "ace@2").stdout

    server.organise("competition", "edit", cup, "--house-code")
    wait_until(lambda: ada.states() == [("ace", "replaced"), ("ace", "active")])

    server.organise("competition", "edit", cup, "--languages", "cpp")
    wait_until(lambda: ada.states() == [("ace", "rejected"), ("ace", "rejected")])
    rows = server.ask("competition", "report", cup, "--games", 0)["entrants"]
    assert "failed its check after the settings changed" in {r["alias"]: r for r in rows}[ada.name]["note"]


@pytest.mark.parametrize(
    ("change", "is_risky"),
    [("--memory=64", True), ("--memory=900", False), ("--move-time=0.1", True), ("--bank=0.1", True),
     ("--start-time=1", True), ("--mean-move-time=0.01", True), ("--languages=python", False),
     ("--takes=remote", True), ("--takes=uploads", False), ("--games=5", False)],
)  # fmt: skip
def test_only_a_change_that_can_fail_a_bot_has_it_checked_again(data, change, is_risky):
    course = Class(data)
    course.load(ROSTER)
    course.enter("1", "ace")
    assert ("ace@1" in pitch("competition", "edit", "spring", change).stderr) == is_risky
    assert ("waits for a running server" in course.report()["Ada"]["note"]) == is_risky


def test_the_last_sound_version_takes_a_suspended_ones_place_after_the_deadline_too(data):
    course = Class(data)
    course.load(ROSTER)
    for version in 1, 2, 3:
        course.enter("1", "ace", f"# {version}")
    pitch("competition", "edit", "spring", "--deadline", "2001-01-01 12:00")
    for version in 3, 2:
        with course.writing() as (db, competition):
            suspension.suspend_for_fault(db, competition, f"ace@{version}", TooSlow(900, 50))
        assert course.report()["Ada"]["version"] == version - 1
    for command in "strike", "reinstate":
        pitch("competition", command, "spring", "ace")
    assert course.report()["Ada"]["version"] == 1
    pitch("competition", "reinstate", "spring", "ace")
    assert course.report()["Ada"]["version"] == 3
    assert pitch_json("competition", "close", "spring", "--dry-run")["field"][0] == "ace@3"


def test_with_no_sound_version_a_suspended_bot_is_graded_on_its_games(data, tmp_path):
    (rules := tmp_path / "short.toml").write_text("target = 3\nmax_hands = 3")
    course = Class(data, "--final-games", 4, "--rules", rules)
    course.load(ROSTER)
    add_unplayed_reference(data, "spring", write_bot(tmp_path / "easy.py", top="# staff"))
    course.enter("1", "ace", pack(tmp_path / "easy.py"))  # so that its points rest on no luck
    course.enter("2", "dud", write_bot(tmp_path / "dud.py", bid="1 / 0").read_text())
    with course.writing() as (db, competition):
        for label in "ace@1", "dud@1":
            suspension.suspend_for_fault(db, competition, label, TooSlow(900, 50))
    pitch("competition", "close", "spring")
    pitch("competition", "report", "spring", "--games", 40)
    for who in "1", "2":  # both hold the reference's code
        pitch("competition", "grade", "spring", who, "--clear")
    ada, bo = pitch_json("competition", "report", "spring")["entrants"]
    assert (ada["score"], bo["score"]) == (10, 0)
    assert "it is graded on its games" in ada["note"]
    assert "it forfeited 40 of 40 games" in bo["note"]


@pytest.mark.parametrize(
    ("fault", "cause"), [({"top": "def ("}, "SyntaxError"), ({"bid": "1 / 0"}, "ZeroDiv")]
)
def test_a_broken_reference_is_not_saved(server, tmp_path, fault, cause):
    cup, bad = server.competition("--games", 1), write_bot(tmp_path / "bad.py", **fault)
    assert cause in server.organise("competition", "reference", cup, bad, "--points", 1, status=2).stderr
    client = http_client(server.pages, organiser_token(server, f"marker-{cup}"))
    form = {"data": {"label": "bad", "points": "1"}, "files": {"file": ("bad.py", bad.read_bytes())}}
    assert cause in client.post(f"/admin/c/{cup}/references", **form).text
    assert server.ask("competition", "reference", cup)["references"] == []
