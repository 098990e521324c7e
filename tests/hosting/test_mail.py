"""Who is mailed what, and what the mail server is trusted with."""

import threading
from contextlib import nullcontext
from datetime import UTC, datetime, timedelta
from unittest.mock import Mock

import pytest

from pitch_arena.hosting import outbox
from pitch_arena.hosting.accounts import school
from pitch_arena.hosting.accounts.sessions import find_session, sign_in
from pitch_arena.hosting.entries.submissions import settle_check
from pitch_arena.hosting.entries.suspension import suspend
from pitch_arena.hosting.mail.letters import Letter, write_letter
from pitch_arena.hosting.mail.links import ask_for_link
from pitch_arena.hosting.refusals import Forbidden, Unauthenticated
from pitch_arena.serving import smtp
from pitch_arena.serving.mail_sender import _Sender
from pitch_arena.store.database import Store
from pitch_arena.store.states import TooSlow
from pitch_arena.store.tables import mails
from support.classes import Class
from support.commands import pitch, refusal
from support.mail import PASSWORD, MailServer
from support.references import add_unplayed_reference

CLASS = "Name,Id,Email,Group\nAnn,1,ann@example.org,Red\nBo,2,bo@example.org,Red\nCy,3,cy@example.org,\n"


@pytest.fixture
def course(tmp_path, monkeypatch):
    monkeypatch.setenv("PITCH_DATA", str(tmp_path / "data"))
    course = Class(tmp_path / "data")
    course.load(CLASS)
    with course.writing() as (db, _):
        outbox.set_sends_mail(db, True)
    return course


def deliver(course):
    """The letters that a server would send now."""
    with course.writing() as (db, _):
        written = [(mail, write_letter(db, mail)) for mail in outbox.due_mail(db)]
        outbox.discard(db, [mail for mail, letter in written if not letter])
        for mail, letter in written:
            if letter:
                outbox.note_sent(db, mail, letter.address)
    return {letter.address.partition("@")[0]: letter for _, letter in written if letter}


def ask(course, address):
    with course.writing() as (db, _):
        ask_for_link(db, address)
    return deliver(course)


def test_a_suspension_is_mailed_to_the_whole_team_and_nobody_else(course):
    course.enter("1", "ace")
    with course.writing() as (db, competition):
        suspend(db, competition, "ace@1", TooSlow(90, 50))
    letters = deliver(course)
    assert set(letters) == {"ann", "bo"}
    assert letters["bo"].subject == "ace@1 was suspended in spring"
    assert "its mean move time was 90 ms" in letters["bo"].text
    assert "No bot counts" in letters["bo"].text


def test_a_failed_new_check_is_mailed(course):
    bot = course.enter("3", "ace")
    pitch("competition", "edit", "spring", "--memory", 100)
    with course.writing() as (db, competition):
        settle_check(db, competition, bot, passed=False, report="")
    assert {name: each.subject for name, each in deliver(course).items()} == {
        "cy": "ace@1 failed a new check in spring"
    }


def test_grades_are_mailed_to_the_class_unless_they_are_hidden_again_first(course):
    course.load("Name,Id,Email\nDi,4,di@example.org", to=None)  # who may enter, but takes no part
    add_unplayed_reference(course.data, "spring", "timid")
    pitch("competition", "edit", "spring", "--final-games", 1)
    pitch("competition", "strike", "spring", "master")
    pitch("competition", "close", "spring")
    pitch("competition", "publish", "spring")
    pitch("competition", "publish", "spring", "--undo")
    assert deliver(course) == {}
    pitch("competition", "publish", "spring")
    subjects = {name: each.subject for name, each in deliver(course).items()}
    assert subjects == dict.fromkeys(["ann", "bo", "cy"], "Grades are published in spring")


def test_a_server_with_no_mail_keeps_no_news_for_later(course):
    course.enter("1", "ace")
    with course.writing() as (db, competition):
        outbox.set_sends_mail(db, False)
        suspend(db, competition, "ace@1", TooSlow(90, 50))
        assert outbox.all_mail(db) == []
    assert "waits until pitch serve is started with --smtp" in course.load(CLASS, "--mail").stderr


def test_an_address_gets_three_links_in_an_hour(course):
    assert [len(ask(course, "cy@example.org")) for _ in range(5)] == [1, 1, 1, 0, 0]


def test_someone_who_is_revoked_or_erased_gets_no_link_even_if_one_was_waiting(course):
    course.load(CLASS, "--mail")
    pitch("user", "revoke", "1")
    pitch("user", "erase", "3", "--yes")
    assert set(deliver(course)) == {"bo"}
    pitch("user", "token", "Red")
    assert ask(course, "ann@example.org") == {}


def test_a_corrected_address_gets_a_link_and_the_old_addresss_link_ends(course):
    course.load(CLASS, "--mail")
    link = next(line for line in deliver(course)["cy"].text.split() if "#" in line)
    course.load(CLASS.replace("cy@", "cyril@"), "--mail", "--sync")
    assert set(deliver(course)) == {"cyril"}
    with course.writing() as (db, _), pytest.raises(Unauthenticated):
        sign_in(db, link)


def follow(course, letter):
    with course.writing() as (db, _):
        return sign_in(db, next(word for word in letter.text.split() if "#" in word))


def by_school(course, subject, kind, value):
    with course.writing() as (db, _):
        return school.sign_in(db, school.Identity("https://school.example", subject, [(kind, value)]))


def is_open(course, session):
    with course.writing() as (db, _):
        return find_session(db, session) is not None


def test_a_corrected_address_shuts_out_whoever_used_its_link(course):
    course.load(CLASS, "--mail")
    letters = deliver(course)
    stranger, mate = follow(course, letters["ann"]), follow(course, letters["bo"])
    corrected = CLASS.replace("ann@", "anne@").replace("cy@", "cyril@")
    course.load(corrected)
    assert is_open(course, stranger)
    said = course.load(corrected, "--sync", "--mail").stdout
    assert ("Ann is signed out" in said, "Cy is signed out" in said) == (True, False)
    assert (is_open(course, stranger), is_open(course, mate)) == (False, True)
    assert is_open(course, follow(course, deliver(course)["anne"]))


def test_a_corrected_id_shuts_out_the_school_account_that_had_it(course):
    stranger = by_school(course, "stranger", "id", "3")
    assert "Cy is signed out" in course.load(CLASS.replace(",3,", ",33,"), "--sync").stdout
    assert not is_open(course, stranger)
    with pytest.raises(Forbidden, match="not on a class list"):
        by_school(course, "stranger", "id", "3")
    assert is_open(course, by_school(course, "cy", "id", "33"))


def test_an_address_with_a_hash_before_it_is_another_address(course):
    with pytest.raises(Forbidden, match="not on a class list"):
        by_school(course, "stranger", "email", "#cy@example.org")


def test_a_teams_new_token_signs_its_members_out_and_lets_them_in_again(course):
    before = by_school(course, "ann", "id", "1")
    pitch("user", "token", "Red")
    assert not is_open(course, before)
    assert is_open(course, by_school(course, "ann", "id", "1"))
    assert is_open(course, follow(course, ask(course, "bo@example.org")["bo"]))


def test_an_import_mails_again_for_another_course_or_a_link_that_ran_out_unused(course):
    course.load(CLASS, "--mail")
    follow(course, deliver(course)["ann"])
    course.load(CLASS, "--mail")
    assert deliver(course) == {}
    with course.writing() as (db, _):
        db.execute(mails.update().values(due_at=datetime.now(UTC) - timedelta(days=15)))
    course.load(CLASS, "--mail")
    assert set(deliver(course)) == {"bo", "cy"}
    pitch("competition", "create", "autumn")
    course.load(CLASS, "--mail", to="autumn")
    assert set(deliver(course)) == {"ann", "bo", "cy"}


@pytest.mark.parametrize(("failing", "tries"), [("send", [1, 0, 0]), ("connected", [1, 1, 1])])
def test_a_timeout_counts_against_every_mail_only_if_there_is_no_connection(course, failing, tries):
    course.load(CLASS, "--mail")
    server = Mock(connected=Mock(return_value=nullcontext()), explain=str)
    getattr(server, failing).side_effect = TimeoutError("timed out")
    with Store.open(course.data) as store:
        with store.reading() as db:
            due = outbox.due_mail(db)
        _Sender(store, server, print, threading.Event())._send_some(due)
        with store.reading() as db:
            assert [mail.tries for mail in outbox.all_mail(db)] == tries


def test_an_import_names_whom_it_cannot_mail_and_a_dry_run_mails_nobody(course):
    done = course.load(f"{CLASS}Di,4,,\n", "--mail", "--dry-run")
    assert "Di has no email address" in done.stderr
    assert "Would mail 3 sign-in links" in done.stdout
    assert deliver(course) == {}
    assert "nobody in the list has an email" in course.load("Name,Id\nDi,4", "--mail", status=2).stderr


def client_of(post, password):
    return smtp.MailServer.parse(post.url, "pitch@school.example", password, insecure=False)


def failure_of(client):
    with pytest.raises(OSError) as raised, client.connected():
        pass
    return client.explain(raised.value)


def test_the_password_goes_only_over_tls_to_a_trusted_server(tmp_path, monkeypatch):
    with MailServer() as post:
        assert "offers no STARTTLS" in failure_of(client_of(post, PASSWORD))
    assert "refused" in failure_of(client_of(post, ""))
    with MailServer(tmp_path) as post:
        assert "does not trust its certificate" in failure_of(client_of(post, PASSWORD))
        monkeypatch.setenv("SSL_CERT_FILE", str(post.certificate))
        assert "refused the password of pitch@school.example" in failure_of(client_of(post, "wrong"))


def test_a_class_lists_cell_cannot_add_a_reader_or_a_header():
    with MailServer() as post, (client := client_of(post, "")).connected() as connection:
        for address in "a@example.org,b@example.org", "<a@example.org>", "=?utf-8?q?=0Ab?=@example.org":
            with pytest.raises(smtp.BadAddress):
                client.send(connection, Letter(address, "Hi", "Text"))
        client.send(connection, Letter("o'neill@bücher.example", "Grüße", "Text"))
    [(address, message)] = post.received
    assert (address, message["Subject"]) == ("o'neill@xn--bcher-kva.example", "Grüße")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--smtp smtp://localhost", "both --smtp and --mail-from"),
        ("--smtp smtp://me:hunter2@localhost --mail-from a@example.org", "password in PITCH_SMTP_PASSWORD"),
        ("--smtp localhost:25 --mail-from a@example.org", "not a mail server's URL"),
        ("--smtp smtp://localhost:99999 --mail-from a@example.org", "not a mail server's URL"),
        ("--smtp smtp://localhost --mail-from nobody", "--mail-from cannot be 'nobody'"),
        ("--smtp smtp://localhost --mail-from a@example.org --host 0.0.0.0 --insecure", "needs --public-url"),
    ],
)
def test_a_server_whose_mail_could_not_work_does_not_start(options, cause, tmp_path):
    said = refusal("serve", "--data", tmp_path, *options.split())
    assert cause in said
    assert "hunter2" not in said
