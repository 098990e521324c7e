"""What an entrant is told of the bot that counts is what the final and the grades will go by."""

import io
from datetime import UTC, datetime

import pytest

from pitch_arena.hosting.classes.enrolment import identify
from pitch_arena.hosting.entries.submissions import Code, Upload, accept_upload, settle_check, submit_upload
from pitch_arena.hosting.finals.strikes import take_out_of_play
from pitch_arena.hosting.grading.own_grade import own_grade
from pitch_arena.hosting.refusals import NotNow
from pitch_arena.store.bots import find_versions
from pitch_arena.store.database import Store
from support.bots import write_bot
from support.classes import Class, zipped
from support.commands import pitch
from support.references import add_unplayed_reference

APART = "Name,Id,Group\nAnn,01,\nBo,02,Aces\nCy,03,Aces"
TOGETHER = APART.replace("01,", "01,Aces")


@pytest.fixture
def course(data):
    course = Class(data)
    course.load(APART)
    add_unplayed_reference(data, "spring", "steady")
    return course


def grade_of(course, who):
    with course.writing() as (db, competition):
        return own_grade(db, competition, identify(db, who)[0])


def test_a_first_bot_that_awaits_its_check_is_not_said_to_count_for_nothing(course, tmp_path):
    said = pitch("competition", "submit", "spring", "Ann", write_bot(tmp_path / "early.py")).stdout
    assert "early@1 will count if it passes its check." in said
    assert "No bot" not in said + grade_of(course, "Ann").in_words()


def test_code_that_the_store_has_damaged_gets_no_score_rather_than_0(course):
    upload = course.enter("Ann", "mine")
    with course.writing() as (db, competition):
        take_out_of_play(db, competition, upload)
    assert (grade_of(course, "Ann").grade.score, grade_of(course, "Bo").grade.score) == (None, 0)
    assert "cannot be graded yet" in grade_of(course, "Ann").in_words()


def test_a_bot_belongs_to_the_team_that_its_author_joined_during_its_check(course):
    with course.writing() as (db, competition):
        upload = accept_upload(
            db, competition, identify(db, "Ann")[0], Upload("mine", datetime.now(UTC)), Code.of(zipped(""))
        )
    course.load(TOGETHER, "--sync", "--yes")
    with course.writing() as (db, competition):
        settle_check(db, competition, upload, passed=True, report="")
        assert find_versions(db, competition, "mine")[0].owner == identify(db, "Aces")[0].name


@pytest.mark.parametrize(
    "change",
    [
        lambda course: course.load(TOGETHER, "--sync", "--yes"),
        lambda _: pitch("user", "erase", "Ann", "--yes"),
    ],
    ids=["regrouped", "erased"],
)
def test_an_upload_is_refused_if_its_account_became_nobodys_while_it_arrived(course, change):
    with course.writing() as (db, competition):
        account, _ = identify(db, "Ann")
    change(course)
    with Store.open(course.data) as store, pytest.raises(NotNow, match="submit again"):
        submit_upload(store, competition, account, Upload("mine", datetime.now(UTC)), io.BytesIO(zipped("")))


def test_no_report_makes_the_server_practise_at_more_games_than_it_can_hold(course):
    pitch("competition", "report", "spring", "--games", 10**9)  # at once, as nobody has entered
    assert grade_of(course, "Ann").results.cap == 1000
