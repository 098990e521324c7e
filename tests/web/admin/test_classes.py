"""An organiser keeps a class from the pages."""

import io
import re

import openpyxl
import pytest
from playwright.sync_api import expect

from support.browser import http_client
from support.classes import workbook

pytestmark = pytest.mark.shared_server(quick_only=True)

HEADER = ["Pupil", "ID number", "Groups"]
DETAILS = "Ann Lindqvist", "70707", "Team Heron"


def press(page, name):
    page.get_by_role("button", name=name).click()


def choose(page, label, name, content):
    page.get_by_label(label, exact=False).first.set_input_files(
        {"name": name, "mimeType": "", "buffer": content}
    )


def test_a_class_is_imported_synced_carried_into_a_new_round_and_erased(server, plain_page, client):
    page, cup = plain_page, server.competition("--members-only")
    week_1 = workbook(HEADER, ["Ann Lindqvist", "70707", "Lab A, Team Heron"], ["Bo Quux", "008", "Lab A"])
    page.goto(f"{server.pages}/admin/roster")
    page.get_by_label("Enrol them in").select_option(cup)
    page.get_by_text("Name the columns").click()
    page.get_by_label("Whole name").fill("Pupil")
    choose(page, "Class list", "class.xlsx", week_1)
    press(page, "Preview")
    expect(page.get_by_role("alert")).to_contain_text("is in several groups")
    page.get_by_label("Groups that are teams").fill("Team *")
    choose(page, "Class list", "class.xlsx", week_1)
    press(page, "Preview")
    expect(page.locator("#added tbody tr")).to_have_count(2)
    press(page, "Import them")
    expect(page.get_by_role("link", name="Download tokens.csv")).to_be_visible()

    page.goto(f"{server.pages}/admin/roster")
    page.get_by_label("Enrol them in").select_option(cup)
    choose(page, "Class list", "class.csv", b"Name,Id,Email\nAnn Lindqvist,70707,ann@example.org")
    press(page, "Preview")
    expect(page.locator("#changes")).to_contain_text(f"Bo Quux has left {cup}")
    assert "Bo Quux" in client.get(f"/admin/c/{cup}").text
    press(page, "Apply the changes")
    expect(page.get_by_role("status")).to_contain_text("Applied 2 changes")
    assert "Bo Quux" not in client.get(f"/admin/c/{cup}").text

    page.goto(f"{server.pages}/admin/c/{cup}/settings")
    page.get_by_role("link", name="Start a new round").click()
    page.locator("[name=name]").fill("round2")
    press(page, "Create")
    expect(page.get_by_role("status")).to_contain_text("1 member")
    report = openpyxl.load_workbook(io.BytesIO(client.get("/admin/c/round2/report.xlsx").content)).active
    assert [row[:2] for row in report.values] == [("name", "id"), DETAILS[:2]]
    public = "".join(http_client(server.pages).get(path).text for path in ("/", f"/c/{cup}", "/c/round2"))
    assert [detail for detail in DETAILS if detail in public] == []

    page.goto(f"{server.pages}/admin/accounts")
    press(page, "Erase: Bo Quux")
    expect(page.locator("#effects")).to_contain_text("cannot be undone")
    assert "Bo Quux" in server.organise("user", "list").stdout
    press(page, "Erase for good")
    expect(page.locator("#effects")).to_contain_text("backups")
    assert "Bo Quux" not in server.organise("user", "list").stdout


def test_the_gradebook_page_says_what_is_wrong_with_a_file(server, plain_page):
    page = plain_page
    page.goto(f"{server.pages}/admin/c/{server.first}/report")
    page.get_by_role("link", name="Fill a gradebook").click()
    page.get_by_label("Column to fill").fill("Essay")
    choose(page, "Gradebook", "book.csv", b"Name,Id,Bot\nAnn,1,")
    press(page, "Fill it in")
    expect(page.get_by_role("alert")).to_contain_text("no column for grades is called 'Essay'")


def test_a_roster_of_the_largest_size_survives_its_preview_and_a_larger_one_is_told_the_way_out(client):
    def preview(size):
        rows = "".join(f"\nWide Row {number},wide{number},{'x' * 59_000}" for number in range(10))
        content = f"Name,Id,Notes{rows}".ljust(size, "x")
        return client.post("/admin/roster", files={"file": ("class.csv", content)})

    assert "over 600 kB, which is all that this page takes: delete the columns" in preview(600_001).text
    fields = dict(re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', preview(600_000).text))
    assert "Download tokens.csv" in client.post("/admin/roster", data=fields, follow_redirects=True).text
