"""A version's state and its history, and the log's events."""

import importlib
from datetime import UTC, datetime

import msgspec
import pytest

from pitch_arena.hosting import events
from pitch_arena.hosting.accounts.accounts import account_of
from pitch_arena.hosting.classes.enrolment import identify
from pitch_arena.hosting.competitions.lookup import find_hosted
from pitch_arena.hosting.entries import submissions
from pitch_arena.hosting.entries.queries import submissions_in
from pitch_arena.hosting.entries.submissions import Code, Upload
from pitch_arena.hosting.entries.suspension import suspend, suspend_for_fault
from pitch_arena.hosting.refusals import NotNow
from pitch_arena.store import states
from pitch_arena.store.database import Store
from pitch_arena.store.states import State
from support.bots import write_bot
from support.browser import http_client
from support.classes import Class, zipped
from support.commands import pitch

pytestmark = pytest.mark.shared_server

SLOW = states.TooSlow(900, 50)


@pytest.fixture
def course(data):
    course = Class(data)
    course.load("Name,Id\nAda Quux,1\nBo,2")
    return course


def versions(course):
    with course.writing() as (db, competition):
        return submissions_in(db, competition)


def suspend_as_slow(course, label):
    with course.writing() as (db, competition):
        suspend_for_fault(db, competition, label, SLOW)


def select(course, label):
    with course.writing() as (db, competition):
        return submissions.select(db, competition, identify(db, "1")[0], label)


def test_a_suspension_outlives_being_replaced_and_struck_until_the_organiser_lifts_it(course):
    course.enter("1", "ace")
    suspend_as_slow(course, "ace@1")
    course.enter("1", "ace", "# faster")
    for command in "strike", "reinstate":
        pitch("competition", command, "spring", "ace@1")
    first = versions(course)[0]
    assert [change.state for change in first.history] == [
        "checking", "active", "suspended", "replaced", "struck", "replaced"
    ]  # fmt: skip
    assert first.reason == (
        "replaced by version 2, and still suspended: its mean move time was 900 ms, and the limit is 50 ms"
    )
    with pytest.raises(NotNow, match="ace@1 is suspended, so it cannot count: its mean move time was 900"):
        select(course, "ace@1")

    pitch("competition", "reinstate", "spring", "ace@1")
    assert [each.reason for each in versions(course)] == ["replaced by version 2", ""]
    assert select(course, "ace@1").state is State.ACTIVE


def test_a_suspended_version_never_comes_back_as_the_sound_one(course):
    course.enter("1", "ace")
    suspend_as_slow(course, "ace@1")
    course.enter("1", "ace", "# faster")
    suspend_as_slow(course, "ace@2")
    assert [each.state for each in versions(course)] == ["replaced", "suspended"]


def test_damage_is_not_held_against_a_version_once_it_is_repaired(course):
    course.enter("1", "ace")
    with course.writing() as (db, competition):
        suspend(db, competition, "ace@1", states.Damaged())
    course.enter("1", "ace")
    assert select(course, "ace@1").state is State.ACTIVE


def test_an_organisers_words_are_never_taken_for_a_cause(course):
    course.enter("1", "ace")
    pitch("competition", "strike", "spring", "ace", "--reason", str(states.Damaged()))
    assert not versions(course)[0].is_damaged


def test_an_erasure_reaches_the_reason_of_a_strike_that_was_undone(course):
    course.enter("2", "other")
    pitch("competition", "strike", "spring", "other", "--reason", "copied from Ada Quux")
    pitch("competition", "reinstate", "spring", "other")
    pitch("user", "erase", "1", "--yes")
    assert versions(course)[0].history[-2].cause.words.startswith("copied from erased-")


def test_only_a_version_that_can_count_is_offered_the_button(server, tmp_path):
    cup, source = server.competition("--games", 1), write_bot(tmp_path / "ace.py").read_text()
    token = server.entrant(cup).token
    with Store.open(server.data) as store, store.writing() as db:
        competition, account = find_hosted(db, cup), account_of(db, token)
        for number in 1, 2, 3:
            upload, code = Upload("ace", datetime.now(UTC)), Code.of(zipped(f"{source}\n# {number}"))
            added = submissions.accept_upload(db, competition, account, upload, code)
            submissions.settle_check(db, competition, added, passed=True, report="")
            if number == 1:
                suspend_for_fault(db, competition, "ace@1", SLOW)
    page = http_client(server.pages, token).get("/me").text
    assert "Make it count: ace@2" in page
    assert "Make it count: ace@1" not in page
    assert "still suspended: its mean move time was 900 ms" in page


@pytest.mark.parametrize(
    "event",
    [
        events.AccountMade("a token of x"),
        events.OrganiserMade("Ms Teach"),
        events.TokenReplaced("was"),
        events.TokenRevoked("ada"),
        events.Extended("until", "2999-02-01 12:00 UTC"),
        events.SubmittedFor("ace@2", "Ada Q"),
        events.Suspended("ace@1", SLOW),
        events.Suspended("ace@1", states.TooManyFaults(11, 40, 10, 100)),
        events.Suspended("ace@1", states.WouldNotStart("could not be loaded")),
        events.Suspended("ace@1", states.Damaged()),
        events.Unsuspended("ace@1"),
        events.StruckOut(("ace@1", "ace@2")),
        events.StruckOut(("ace@1",), "bo may submit until (never)"),
        events.StruckOut(("ace@1",), is_damaged=True),
        events.Reinstated(("ace@1",), "a mistake"),
        events.Reopened("spring", "too early"),
        events.OldEntry("changed target from 7 to 11"),
    ],
    ids=str,
)
def test_a_sentence_that_an_earlier_release_logged_becomes_its_event(event):
    migration = importlib.import_module("pitch_arena.store.migrations.versions.0007_states")
    assert msgspec.convert(migration._event(str(event)), type(event)) == event
