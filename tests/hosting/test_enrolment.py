"""A class changes during the term."""

import subprocess
import sys

import pytest

from pitch_arena.hosting.accounts.accounts import account_of
from pitch_arena.hosting.classes.enrolment import identify
from pitch_arena.hosting.entries.queries import submissions_in
from pitch_arena.hosting.entries.submissions import accept_remote, own_version, remote_plays_on
from pitch_arena.hosting.refusals import Forbidden, NotFound
from pitch_arena.store.competitions import change_competition
from pitch_arena.web.entrant.pages import own_entries
from support.bots import write_bot
from support.classes import Class
from support.commands import pitch, pitch_json
from support.release import release_environment
from support.rosters import read_csv

pytestmark = pytest.mark.shared_server

ALONE = "Name,Id,Email\nAnn,01,ann@example.org\nBo,02,bo@example.org\nCy,03,cy@example.org"
PAIRED = "Name,Id,Email,Group\nAnn,01,li@example.org,Aces\nBo,02,bo@example.org,Aces"


@pytest.fixture
def course(data):
    return Class(data, "--members-only")


def teams(ann, bo, cy):
    return f"Name,Id,Group\nAnn,01,{ann}\nBo,02,{bo}\nCy,03,{cy}"


def bots_seen_by(course, name):
    """With the token that they were first sent."""
    token = next(row["token"] for row in read_csv(course.tokens.read_text("utf-8")) if row["name"] == name)
    with course.writing() as (db, spring):
        return {each.name: each.state for each in submissions_in(db, spring, account_of(db, token))}


def test_a_dry_run_shows_who_would_be_added_and_adds_nobody(course):
    assert "cy@example.org" in course.load(ALONE, "--dry-run").stdout
    assert (pitch_json("user", "list")["users"], course.tokens.exists()) == ([], False)


def test_changes_are_shown_and_made_only_with_sync(course):
    course.load(ALONE)
    for who, bot in ("01", "ace"), ("02", "jack"), ("03", "low"):
        course.enter(who, bot)
    before = course.report()
    shown = course.load(PAIRED).stdout
    assert "Ann: email from ann@example.org to li@example.org; group from none to Aces." in shown
    assert "Bo will see the code of Ann: ace in spring." in shown
    assert "The bots of Bo in spring go to Aces: jack. Ann will see their code. They are withdrawn" in shown
    assert "Cy has left spring." in shown
    assert "The bots of Cy are withdrawn, and their code and games are kept: low@1." in shown
    assert course.report() == before

    assert course.load(PAIRED, "--sync", "--yes").stdout.splitlines()[3:] == shown.splitlines()[3:]
    after = course.report()
    assert [(row["email"], row["bot"]) for row in after.values()] == [
        ("li@example.org", "ace"),
        ("bo@example.org", "ace"),
    ]
    assert bots_seen_by(course, "Bo") == {"ace": "active", "jack": "withdrawn"}
    assert bots_seen_by(course, "Cy") == {"low": "withdrawn"}
    assert "changes" not in course.load(PAIRED, "--sync", "--yes").stdout


def test_an_account_that_a_move_leaves_empty_is_no_entrant(data):
    course = Class(data)
    course.load(teams("", "", ""))
    course.load(teams("Aces", "Aces", ""), "--sync", "--yes")
    assert list(course.report()) == ["Ann", "Bo", "Cy"]
    assert len(pitch_json("user", "list")["users"]) == 3


def test_someone_who_comes_back_has_their_bot_in_play_again(course):
    course.load(ALONE)
    course.enter("03", "low")
    course.load(PAIRED, "--sync", "--yes")
    assert "Cy is back, and these play again: low@1" in course.load(ALONE).stderr
    assert bots_seen_by(course, "Cy") == {"low": "active"}


def test_a_move_to_another_team_leaves_the_bots_with_the_old_one(course):
    course.load(teams("Aces", "Aces", "Jacks"))
    course.enter("01", "ace")
    course.enter("03", "jack")
    said = course.load(teams("Aces", "Jacks", "Jacks"), "--sync", "--yes").stdout
    assert "Bo will see the code of Cy" in said
    assert "Bo will no longer see these bots, which stay with Ann: ace" in said
    assert [bots_seen_by(course, name) for name in ("Ann", "Bo")] == [{"ace": "active"}, {"jack": "active"}]


def test_teams_that_only_swap_names_keep_their_bots(course):
    course.load(teams("Aces", "Aces", "Jacks"))
    course.enter("01", "ace")
    assert "will see" not in course.load(teams("Jacks", "Jacks", "Aces"), "--sync", "--yes").stdout
    assert [row["bot"] for row in course.report().values()] == ["ace", "ace", None]


def test_someone_who_leaves_a_team_and_the_course_no_longer_sees_its_code(course):
    course.load(teams("Aces", "Aces", "Aces"))
    course.enter("03", "ace")
    course.load(PAIRED, "--sync", "--yes")
    assert [bots_seen_by(course, name) for name in ("Ann", "Cy")] == [{"ace": "active"}, {}]


def test_a_list_with_no_groups_breaks_up_no_team(course):
    course.load(teams("Aces", "Aces", ""))
    course.load(ALONE, "--sync", "--yes")
    assert [row["group"] for row in course.report().values()] == ["Aces", "Aces", ""]


def test_a_move_changes_no_grade_of_a_closed_round(course):
    course.load(teams("Aces", "Aces", "Jacks"))
    course.enter("01", "ace")
    with course.writing() as (db, spring):
        change_competition(db, spring, state="closed")
    before = course.report()
    pitch("competition", "create", "autumn", "--from", "spring")
    course.load(teams("Aces", "Jacks", "Jacks"), "--sync", "--yes", to="autumn")
    assert course.report() == before
    assert course.report("autumn")["Bo"]["group"] == "Jacks"


def test_two_courses_may_each_have_a_team_of_one_name(course):
    course.load(PAIRED)
    pitch("competition", "create", "other", "--members-only")
    assert "left" not in course.load("Name,Id,Group\nDi,04,Aces", "--sync", "--yes", to="other").stdout
    assert course.report("other")["Di"]["alias"] != course.report()["Ann"]["alias"]


@pytest.mark.parametrize("failure", ["Di,09,ann@example.org", "Di,04,di"])
def test_a_refused_sync_changes_nothing(course, failure):
    course.load(ALONE)
    before = course.report(), course.tokens.read_bytes()
    course.load(f"Name,Id,Email\nBob,02,\nEd,05,\n{failure}", "--sync", "--yes", status=1)
    course.load(
        "Name,Id\nBob,02\nEd,05", "--sync", "--yes", "--tokens", course.data / "no" / "tokens.csv", status=1
    )
    assert (course.report(), course.tokens.read_bytes()) == before


@pytest.mark.parametrize(
    "text",
    [
        'Student,ID,SIS User ID,SIS Login ID\nPoints Possible,,,\n"Li, Ann",02,01,al\n"Roe, Bo",77,02,br',
        "OrgDefinedId,Username,Last Name,First Name,Email\n"
        "#01,#al,Li,Ann,a@example.org\n#02,#br,Roe,Bo,b@example.org",
        "identifier,github_username,name\n01,al,Ann Li\n02,br,Bo Roe",
    ],
    ids=["canvas", "brightspace", "github"],
)
def test_people_whom_the_release_gave_a_wrong_id_or_none_are_recognised(data, tmp_path, text):
    (roster := tmp_path / "class.csv").write_text(text)
    command = [sys.executable, "-m", "pitch_arena", "user", "import", roster, "--data", data]
    subprocess.run(command, env=release_environment(), cwd=tmp_path, check=True, capture_output=True)
    aliases = [row["alias"] for row in read_csv((tmp_path / "tokens.csv").read_text("utf-8"))][-2:]
    (tmp_path / "tokens.csv").unlink()
    course = Class(data)
    assert "Added 0 of the 2" in course.load(text, "--sync", "--yes").stdout
    people = [(row["id"], row["alias"]) for row in course.report().values() if row["id"] is not None]
    assert people == list(zip(["01", "02"], aliases, strict=True))


def test_only_members_enter_and_only_they_are_in_the_report(course):
    course.load(PAIRED)
    course.load("Name,Id\nDi,04", to=None)
    pitch("user", "add", "guest")
    for outsider in "guest", "04":
        with pytest.raises(Forbidden, match="members only"):
            course.enter(outsider, "ace")
    assert list(course.report()) == ["Ann", "Bo"]
    pitch("competition", "edit", "spring", "--open-to-all")
    assert list(course.report()) == ["Ann", "Bo", "Di", "guest"]


def test_guests_bots_leave_when_only_members_may_enter_and_come_back_with_their_owners(data):
    def in_play():
        with course.writing() as (db, spring):
            return [each.name for each in submissions_in(db, spring) if each.state == "active"]

    course = Class(data)
    course.load(PAIRED)
    course.load("Name,Id\nDi,04", to=None)
    pitch("user", "add", "guest")
    for who, bot in {"01": "member", "04": "late", "guest": "visitor"}.items():
        course.enter(who, bot)
    assert (
        "not enrolled: late@1, visitor@1" in pitch("competition", "edit", "spring", "--members-only").stderr
    )
    assert in_play() == ["member"]
    assert "may now enter: late@1" in course.load("Name,Id\nDi,04").stderr
    field = pitch_json("competition", "close", "spring", "--dry-run")["field"]
    assert {label for label in field if "@" in label} == {"member@1", "late@1"}
    assert "may now enter: visitor@1" in pitch("competition", "edit", "spring", "--open-to-all").stderr
    assert in_play() == ["member", "late", "visitor"]


def test_closing_warns_of_a_final_with_no_entrant_in_it(course):
    preview = "competition", "close", "spring", "--dry-run"
    told = pitch(*preview)
    assert "1,000 games are among house bots alone" in told.stderr
    assert " s on this machine" in told.stdout + told.stderr  # and not an hour, as if they were slow
    course.load(ALONE)
    course.enter("01", "ace")
    assert "house bots alone" not in pitch(*preview).stderr


def test_a_guest_is_refused_by_a_competition_for_members(server, tmp_path):
    guest = server.entrant(server.competition("--members-only", "--games", 1))
    bot = write_bot(tmp_path / "bot.py")
    assert "members only" in guest.refusal("submit", bot)
    assert "members only" in guest.refusal("connect", bot)


def test_a_member_who_never_submitted_still_sees_the_course_after_the_close(course):
    course.load(ALONE)
    course.load("Name,Id\nDee,04", to=None)
    with course.writing() as (db, spring):
        change_competition(db, spring, state="closed")
        member, outsider = (own_entries(db, identify(db, who)[0]) for who in ("02", "04"))
    assert [entry.competition.name for entry in member] == ["spring"]
    assert not outsider


def test_a_new_round_has_the_old_ones_settings_members_and_counting_bots(course):
    pitch("competition", "edit", "spring", "--players", 3, "--memory", 300, "--deadline", "2999-01-01 UTC")
    course.load(ALONE)
    course.enter("01", "first")
    counting = course.enter("01", "second")
    course.enter("03", "low")
    course.load(ALONE.rpartition("\n")[0], "--sync", "--yes")
    pitch("competition", "create", "autumn", "--from", "spring", "--games", 50)
    with course.writing("autumn") as (db, autumn):
        assert [(each.label, each.hash) for each in submissions_in(db, autumn)] == [
            ("second@1", counting.hash)
        ]
    assert (autumn.rules.players, autumn.deadline) == (3, None)
    assert {"memory_mb": 300, "games_per_bot": 50, "members_only": True}.items() <= autumn.settings.items()
    assert list(course.report("autumn")) == ["Ann", "Bo"]


def test_someone_who_moves_to_another_team_cannot_play_on_as_the_old_teams_remote_bot(course):
    course.load(teams("Aces", "Aces", "Kings"))
    ann, bo, _ = [row["token"] for row in read_csv(course.tokens.read_text("utf-8"))]
    with course.writing() as (db, spring):
        bot = accept_remote(db, spring, account_of(db, bo), "ace")
        assert remote_plays_on(db, spring, bot, bo)
    course.load(teams("Aces", "Kings", "Kings"), "--sync", "--yes")
    with course.writing() as (db, spring):
        assert remote_plays_on(db, spring, bot, ann)
        with pytest.raises(Forbidden, match="ace@1 stays with the team that you have left"):
            remote_plays_on(db, spring, bot, bo)


@pytest.mark.parametrize("taken", ["01", "Ann", "Aces"])
def test_a_guest_who_takes_a_students_id_as_a_name_gets_nothing_that_is_meant_for_them(data, tmp_path, taken):
    course = Class(data)
    course.load(PAIRED)
    pitch("user", "add", taken)
    emailed = write_bot(tmp_path / "emailed.py")
    refusal = pitch("competition", "submit", "spring", taken, emailed, status=2).stderr
    assert "also someone on a class list" in refusal
    with course.writing() as (db, spring):
        assert submissions_in(db, spring) == []
        assert identify(db, f"account:{taken}")[0].name == taken
        assert identify(db, "li@example.org")[1].name == "Ann"


def test_a_name_that_no_store_can_hold_is_not_found(course):
    course.load(ALONE)
    with course.writing() as (db, spring), pytest.raises(NotFound):
        own_version(db, spring, identify(db, "01")[0], "a\udcff")


def test_a_sync_asks_only_before_it_withdraws_bots(course):
    course.load(ALONE)
    course.enter("02", "jack")
    course.load(ALONE.rpartition("\n")[0], "--sync")
    refused = course.load("Name,Id\nAnn,01", "--sync", status=1).stderr
    assert "jack@1" in refused and "--yes" in refused
    assert bots_seen_by(course, "Bo") == {"jack": "active"}
    course.load("Name,Id\nAnn,01", "--sync", "--yes")
    assert bots_seen_by(course, "Bo") == {"jack": "withdrawn"}


def test_a_file_named_after_a_class_member_does_not_name_their_bot(course, tmp_path):
    course.load("Name,Id,Email,Username\nBo Lovelacé,00123,countess@example.org,al1815")

    def submit(stem, *options):
        (file := tmp_path / f"{stem}.py").write_text(f"# {stem} {options}")
        return pitch("competition", "submit", "spring", "00123", file, *options).stdout

    for stem in "bo_2", "LovelaceBot", "hw00123", "countess", "AL1815":
        assert stem not in submit(stem)
    assert "Stored robot@1" in submit("robot")
    assert "Stored lovelace@1" in submit("lovelace", "--name", "lovelace")
