"""An organiser runs a competition from the pages."""

import csv
import re

import pytest
from playwright.sync_api import expect

from support.bots import write_bot
from support.browser import PHONE, fits_a_phone, http_client, sign_in
from support.servers import Entrant

pytestmark = pytest.mark.shared_server(quick_only=True)


def press(page, name):
    """By keyboard alone: Tab until the link or button has the focus, then Enter."""
    target = page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name, exact=True)).first
    expect(target).to_be_visible()
    for _ in range(80):
        if target.and_(page.locator(":focus")).count():
            return page.keyboard.press("Enter")
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab never reaches {name}")


def logged(server, *competition):
    return [
        (each["by"], each["action"]) for each in server.ask("competition", "log", *competition)["actions"]
    ]


def state_of(server, cup):
    return {each["name"]: each for each in server.ask("competition", "list")["competitions"]}[cup]


def read_csv(content):
    return list(csv.DictReader(content.decode("utf-8-sig").splitlines()))


def test_a_competition_is_made_and_edited_and_new_rules_are_shown_first(server, plain_page):
    page = plain_page
    press(page, "Organise")
    press(page, "New competition")
    page.get_by_label("Name").fill("autumn")
    page.get_by_label("Description").fill("Be **bold**.")
    page.get_by_label("Games on the ladder").fill("1")
    page.get_by_label(re.compile(r"^\s*Deadline")).fill("03/05/2999")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("read in two ways")
    page.get_by_label(re.compile(r"^\s*Deadline")).fill("3 May 2999 7:30pm Europe/Oslo")
    page.get_by_label("Max hands").fill("1")
    press(page, "Create")
    expect(page.get_by_role("status")).to_have_text("autumn is open.")
    assert state_of(server, "autumn")["deadline"] == "2999-05-03 19:30 Europe/Oslo (UTC+02:00)"

    press(page, "Settings")
    page.get_by_label("Players at a table").fill("3")
    before = logged(server, "autumn")
    press(page, "Save")
    expect(page.locator("#effects li")).to_have_text(
        [re.compile("players from 4 to 3"), re.compile("afresh")]
    )
    assert logged(server, "autumn") == before
    press(page, "Change the rules")
    expect(page.locator("h1 + p")).to_contain_text("3 players")
    assert logged(server, "autumn") == [*before, ("Ms Teach", "edit")]
    press(page, "Public page")
    expect(page.locator("#description strong")).to_have_text("bold")


def test_a_roster_is_shown_first_and_then_gives_its_tokens(server, plain_page):
    def upload(text):
        file = {"name": "class.csv", "mimeType": "text/csv", "buffer": text.encode("utf-16")}
        page.get_by_label("Class list").set_input_files(file)
        press(page, "Preview")

    page = plain_page
    page.goto(f"{server.pages}/admin/roster")
    upload("Name;Email\r\nZoë;zoe\r\n")
    expect(page.get_by_role("alert")).to_contain_text("class.csv, line 2: 'zoe' is not an email address")
    upload("Name;Email\r\nZoë <i>Li</i>;zoe@example.org\r\n")
    expect(page.locator("#added tbody th")).to_have_text("Zoë <i>Li</i>")
    assert "zoe@" not in server.organise("user", "list").stdout
    press(page, "Import them")
    with page.expect_download() as download:
        press(page, "Download tokens.csv")
    [row] = read_csv(download.value.path().read_bytes())
    assert row["link"].startswith(f"{server.pages}/login#")
    zoe = http_client(server.pages, row["token"])

    press(page, "Accounts")
    press(page, "New token: Zoë")
    expect(page.locator("h1")).to_contain_text("Replace the token of Zoë")
    assert "Sign out" in zoe.get("/").text
    press(page, "Replace the token")
    new_token = page.locator(".secret code").first.inner_text()
    assert "Sign out" not in zoe.get("/").text
    assert row["alias"] in http_client(server.pages, new_token).get("/").text


def test_an_invite_admits_a_team_of_two_words_until_it_is_ended(server, client):
    assert "give 1 to 100,000" in client.post("/admin/invite", data={"uses": 0, "days": 1}).text
    assert client.post("/admin/invite", data={"uses": 1, "days": "nan"}).status_code == 400
    link = re.search(
        r"/join/[\w-]+", client.post("/admin/invite", data={"uses": 5, "days": 1}, follow_redirects=True).text
    )[0]
    client.post("/admin/invite/cancel")
    assert http_client(server.pages).post(link, data={"name": " The  Aces"}).status_code == 303
    again = http_client(server.pages).post(link, data={"name": "the aces"})
    assert "an organiser can give it a new one" in again.text
    client.post("/admin/invite/cancel", data={"confirmed": "yes"})
    assert http_client(server.pages).get(link).status_code == 401


def test_an_organiser_sees_who_has_submitted_and_what_and_can_extend(server, plain_page, rocket):
    page = plain_page
    page.goto(f"{server.pages}/admin/c/{rocket.competition}")
    expect(page.locator("#missing")).to_contain_text("Ann O'Neill")
    expect(page.locator("#submitted")).to_contain_text("Europe/Oslo")
    press(page, "Team Rocket")
    page.get_by_label("New deadline").fill("4 May 2999 12:00 UTC")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_have_text("Team Rocket may submit until 2999-05-04 12:00 UTC.")
    assert "2999-05-04 12:00 UTC" in rocket.run("submissions").stdout
    press(page, "meowth@1")
    expect(page.locator("#code")).to_contain_text("print('<b>loaded</b>'")
    expect(page.locator("#log")).to_contain_text("<b>loaded</b>")


def test_turning_to_members_only_first_shows_whose_bots_it_withdraws(server, client, rocket):
    here = f"/admin/c/{rocket.competition}/settings"
    form = {"members_only": "true", "final_games": 4}
    assert "not enrolled: meowth@1" in client.post(here, data=form).text
    assert rocket.states() == [("meowth", "active")]
    client.post(here, data=form | {"confirmed": "yes"})
    assert rocket.states() == [("meowth", "withdrawn")]
    assert "meowth" not in server.rows(rocket.competition)
    client.post(here, data=form | {"members_only": "false"})
    assert rocket.states() == [("meowth", "active")]


def test_a_strike_is_shown_first_and_can_be_undone(server, plain_page, rocket):
    page = plain_page
    page.goto(f"{server.pages}/admin/c/{rocket.competition}/bots")
    press(page, "Strike: meowth@1")
    expect(page.locator("#effects")).to_contain_text("No bot counts for Team Rocket")
    assert rocket.states() == [("meowth", "active")]
    page.get_by_label("Reason").fill("copied")
    page.keyboard.press("Enter")
    expect(page.locator("#entered")).to_contain_text("copied")
    assert rocket.states() == [("meowth", "struck")]
    press(page, "Reinstate: meowth@1")
    press(page, "Reinstate it")
    expect(page.get_by_role("status")).to_contain_text("is reinstated")
    assert rocket.states() == [("meowth", "active")]


def test_markdown_holds_no_markup_or_unsafe_link_of_its_own(server, page, rocket):
    cup = rocket.competition
    text = (
        "# Hi\n<script>alert(1)</script> [a](javascript:alert(1)) [b](JaVa&#115;cript:x) "
        "[c](data:image/png;,) [rules](https://example.org/)\n\n|x|\n|-:|\n|1|"
    )
    server.organise("competition", "edit", cup, "--description", "![x](/static/icon.svg)")
    number = server.organise("competition", "announce", cup, text).stdout.split()[1]
    page.goto(f"{server.pages}/c/{cup}")
    expect(page.locator("#announcements a")).to_have_text(["rules"])
    expect(page.locator("#announcements h3")).to_have_text("Hi")
    expect(page.locator("#announcements")).to_contain_text(re.compile(r"UTC[\s\S]*<script>"))
    expect(page.locator("#description img")).to_have_count(0)
    server.organise("competition", "announce", cup, "--remove", number)
    expect(page.locator("#announcements")).to_have_count(0)


def test_an_announcement_can_be_previewed_and_a_double_click_makes_one(server, client, rocket):
    here, public = f"/admin/c/{rocket.competition}/announcements", f"/c/{rocket.competition}"
    assert "<em>soon</em>" in client.post(here, data={"text": "*soon*", "preview": "yes"}).text
    assert "<em>soon</em>" not in client.get(public).text
    for _ in range(2):
        client.post(here, data={"text": "*soon*"})
    assert client.get(public).text.count("<em>soon</em>") == 1


def test_an_announcement_of_many_brackets_is_refused_even_as_a_preview(client, rocket):
    for button in {}, {"preview": "yes"}:
        answer = client.post(
            f"/admin/c/{rocket.competition}/announcements", data={"text": "[" * 19_000, **button}
        )
        assert answer.status_code == 400
        assert "has 19,000 of the sign [: keep to 500" in answer.text


def test_every_page_fits_a_phone_and_no_table_is_cut_off(server, page, token, rocket):
    sign_in(page, server.pages, token)
    within = f"/c/{rocket.competition}"
    sections = "bots", "announcements", "settings", "close", "report", "log"
    deeper = *sections, "entrants/Team%20Rocket", "submissions/meowth@1"
    for path in "", "/new", "/accounts", "/roster", "/log", within, *(f"{within}/{each}" for each in deeper):
        assert page.goto(f"{server.pages}/admin{path}").ok
        assert fits_a_phone(page), path
        for size in PHONE, {"width": 1024, "height": 700}:
            page.set_viewport_size(size)
            hidden = page.locator(".scroll").evaluate_all(
                "all => all.map(box => box.scrollWidth - box.clientWidth)"
            )
            assert not any(hidden), (path, size)


def test_the_first_tab_stop_skips_the_menus(server, plain_page):
    page = plain_page
    page.goto(f"{server.pages}/admin/roster")
    for key in "Tab", "Enter", "Tab":
        page.keyboard.press(key)
    expect(page.get_by_label("Class list")).to_be_focused()


def test_the_scores_appear_by_themselves_once_the_grading_games_are_played(server, page, token, rocket):
    cup = rocket.competition
    server.organise("competition", "reference", cup, "random", "--name", "easy", "--points", 60)
    sign_in(page, server.pages, token)
    page.goto(f"{server.pages}/admin/c/{cup}/report")
    page.get_by_label("Games for each bot").fill("4")
    press(page, "Play the grading games")
    expect(page.locator("#scores")).to_contain_text("meowth")


def test_closing_and_reopening_are_shown_first(server, page, token, tmp_path):
    cup = server.competition("--deadline", "2999-01-01 UTC", "--final-games", 4)
    late = Entrant(server, cup, server.organise("user", "add", "late").stdout.strip())
    late.run("submit", write_bot(tmp_path / "slow.py"))
    server.organise("competition", "extend", cup, "late", "2999-02-01 UTC")
    sign_in(page, server.pages, token)
    page.goto(f"{server.pages}/admin/c/{cup}/close")
    expect(page.locator("#effects")).to_contain_text("takes submissions until 2999-02-01")
    expect(page.locator("#finalists")).to_contain_text("slow@1")
    press(page, "Close and play the final")
    expect(page.get_by_role("alert")).to_contain_text("An extension runs until")
    page.get_by_label("Force it").check()
    press(page, "Close and play the final")
    expect(page.locator("#live")).to_contain_text("It is closed", timeout=120_000)
    press(page, "Reopen")
    expect(page.locator("#effects")).to_contain_text("stops counting")
    assert state_of(server, cup)["state"] == "closed"
    press(page, "Reopen it")
    expect(page.get_by_role("status")).to_contain_text("is open again")
    press(page, "Log")
    expect(page.locator("#actions li").first).to_contain_text(re.compile("Ms Teach.*was reopened", re.DOTALL))
    assert state_of(server, cup)["state"] == "open"
