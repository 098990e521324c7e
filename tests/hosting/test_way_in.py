"""An entrant's upload, an organiser's and a carried-over bot all meet the same rules."""

import pytest

from pitch_arena.hosting.entries.queries import submissions_in
from pitch_arena.hosting.grading.playing import remember_plan
from pitch_arena.hosting.grading.results import GradingPlan, latest_grading
from support.bots import write_bot
from support.classes import Class
from support.commands import pitch, start_pitch
from support.servers import Entrant

pytestmark = pytest.mark.shared_server


@pytest.fixture
def course(data):
    course = Class(data)
    course.load("Name,Id\nAnn,01")
    return course


@pytest.mark.parametrize(
    ("options", "why", "status"),
    [(["--languages", "cpp"], "does not take Python", 2), (["--takes", "remote"], "only remote", 1)],
)
def test_what_a_competition_does_not_take_is_neither_carried_over_nor_submitted(
    course, tmp_path, options, why, status
):
    course.enter("Ann", "mine")
    said = pitch("competition", "create", "autumn", "--from", "spring", *options).stderr
    assert ("stays behind" in said, why in said) == (True, True)
    assert (
        why
        in pitch(
            "competition", "submit", "autumn", "Ann", write_bot(tmp_path / "late.py"), status=status
        ).stderr
    )
    with course.writing("autumn") as (db, autumn):
        assert submissions_in(db, autumn) == []


@pytest.mark.parametrize(("players", "against"), [(4, ("bold", "timid")), (2, ("bold",))])
def test_a_new_round_is_graded_as_the_old_one_as_far_as_its_table_allows(course, players, against):
    with course.writing() as (db, spring):
        remember_plan(db, spring, GradingPlan(("bold", "timid"), 24))
    pitch("competition", "create", "autumn", "--from", "spring", "--players", players)
    with course.writing("autumn") as (db, autumn):
        assert latest_grading(db, autumn).details == GradingPlan(against, 24)


def test_a_file_that_is_named_after_a_class_member_does_not_publish_their_name(server, tmp_path, monkeypatch):
    cup, roster, tokens = server.competition("--games", 1), tmp_path / "class.csv", tmp_path / "tokens.csv"
    roster.write_text("Name,Id\nAda Lovelace,1815")
    server.organise("user", "import", roster, "--competition", cup, "--tokens", tokens)
    ada = Entrant(server, cup, server.organise("user", "token", "1815").stdout.strip())
    bot = write_bot(tmp_path / "ada_lovelace.py")

    assert "would tell everyone who you are" in ada.run("submit", bot).stderr
    monkeypatch.setenv("PITCH_TOKEN", ada.token)
    with start_pitch("connect", bot, "--server", server.address, "--competition", cup) as connected:
        is_connected = any("is connected" in line for line in connected.stderr)
        connected.terminate()
    assert is_connected
    assert [name for name, _ in ada.states() if "lovelace" in name] == []

    ada.run("submit", write_bot(tmp_path / "ace.py"))
    ada.run("submit", bot, "--name", "lovelace")
    assert {"ace", "lovelace"} < {name for name, _ in ada.states()}
