"""From an invite to a rated bot, and all that follows, in a real browser."""

import io
import re
import zipfile

import pytest
from playwright.sync_api import expect

from pitch_arena.launch.packaging.members import MAX_UPLOAD_BYTES
from support.bots import write_bot
from support.browser import fits_a_phone, http_client, new_window, sign_in

SLOW = {"timeout": 120_000}
PASTE = """(box, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
}"""


@pytest.fixture(scope="module")
def cup(server):
    return server.competition()


@pytest.fixture
def ann(server, cup, page):
    """Signed in, and at the editor."""
    entrant = server.entrant(cup)
    sign_in(page, server.pages, entrant.token)
    page.goto(f"{server.pages}/c/{cup}/submit")
    return entrant


def press(page, name):
    page.get_by_role("button", name=name).click()


def test_an_invite_leads_to_a_rated_bot_by_keyboard_alone(server, cup, page):
    def tab_to(name):
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.innerText") == name:
                return page.keyboard.press("Enter")
        pytest.fail(f"Tab never reaches {name}")

    page.goto(f"{server.pages}/join/{server.organise('user', 'invite').stdout.strip()}")
    expect(page.get_by_label("Name")).to_be_focused()
    page.keyboard.type("newcomer\n")
    expect(page.locator("h1")).to_contain_text("Welcome")
    tab_to(f"Write a bot for {cup}")
    expect(page.locator("#keys")).to_be_visible()
    tab_to("Submit this code")
    expect(page.locator("#rating")).to_contain_text("rated", **SLOW)
    expect(page.locator("h1")).to_contain_text("newcomer@1")
    assert server.games_of(cup, "newcomer")


def retype(page, text):
    # Typing over coloured text has Chromium try to keep its style, and log that the policy forbids it.
    for key in "Control+a", "Delete":
        page.get_by_role("textbox", name="bot.py").press(key)
    page.get_by_role("textbox", name="bot.py").evaluate(PASTE, text)
    expect(page.locator("textarea")).to_have_value(text)


def write(page, text):
    retype(page, text)
    expect(page.locator("#saved")).to_have_text("Draft saved.")


def test_the_editor_indents_undoes_searches_and_lets_the_keyboard_out(ann, page):
    code = page.locator("textarea")
    write(page, "")
    page.keyboard.type("if 0:\n2\n3\n")  # Enter after a letter could take a suggested word
    page.keyboard.press("Backspace")
    page.keyboard.type("1")
    expect(code).to_have_value(typed := "if 0:\n    2\n    3\n1")
    expect(page.locator(".cm-lineNumbers")).to_contain_text("1234")
    keyword = page.locator(".cm-line span", has_text="if")
    expect(keyword).not_to_have_css("color", page.evaluate("getComputedStyle(document.body).color"))
    for key in "Control+a", "Tab":
        page.keyboard.press(key)
    expect(code).to_have_value("    if 0:\n        2\n        3\n    1")
    page.keyboard.press("Control+z")
    expect(code).to_have_value(typed)
    page.keyboard.press("Shift+Tab")
    expect(code).to_have_value("if 0:\n2\n3\n1")
    for key in "Escape", "Escape", "Tab":  # the first only ends the selection
        page.keyboard.press(key)
    expect(page.get_by_text("Add a file")).to_be_focused()
    page.get_by_role("textbox", name="bot.py").press("Control+f")
    expect(page.get_by_role("textbox", name="Find")).to_be_focused()


def test_a_draft_outlasts_a_reload_a_refusal_and_a_session_until_it_is_stored(server, cup, ann, page, window):
    code = page.locator("textarea")
    write(page, draft := f"\n# </textarea> é\n{code.input_value()}")
    page.reload()
    expect(code).to_have_value(draft)
    page.get_by_label("Bot's name").fill("steady")
    press(page, "Submit this code")
    expect(page.locator("#refusal")).to_contain_text("house bot")
    expect(code).to_have_value(draft)

    page.get_by_label("Bot's name").fill("drafted")
    expect(page.locator("#saved")).to_have_text("Draft saved.")
    window.clear_cookies()
    press(page, "Submit this code")
    page.get_by_label("Token").fill(ann.token)
    press(page, "Sign in and send")
    expect(page.locator("h1")).to_contain_text("drafted@1")
    page.goto(f"{server.pages}/c/{cup}/submit")
    expect(code).to_have_value(draft)
    expect(page.locator("#draft-note")).to_be_hidden()


@pytest.mark.parametrize("signs_out", [True, False])
def test_a_draft_follows_its_author_and_not_the_laptop(server, cup, ann, page, window, signs_out):
    bob = server.entrant(cup)
    if signs_out:
        retype(page, "my secret plan")
        press(page, "Sign out")
        expect(page.get_by_role("link", name="Sign in")).to_be_visible()
        sign_in(page, server.pages, bob.token)
    else:
        write(page, "my secret plan")
        window.clear_cookies()
        press(page, "Submit this code")
        page.get_by_label("Token").fill(bob.token)
        press(page, "Sign in and send")
        expect(page.locator("main")).to_contain_text("another account")
    page.goto(f"{server.pages}/c/{cup}/submit")
    assert "secret plan" not in page.locator("textarea").input_value()
    assert "secret plan" in http_client(server.pages, ann.token).get(f"/c/{cup}/submit").text
    assert bob.states() == []


def test_submit_stays_on_the_page_while_the_server_cannot_be_reached(ann, page, window):
    (tab := window.new_page()).goto(page.url)  # not watched, as a failed request is logged
    tab.route("**/*", lambda route: route.abort())
    retype(tab, typed := "kept = 1")
    press(tab, "Submit this code")
    expect(tab.locator("#saved")).to_contain_text("Not submitted")
    tab.unroute("**/*")
    expect(tab.locator("#saved")).to_contain_text("Draft saved, but not submitted")
    page.reload()
    expect(page.locator("textarea")).to_have_value(typed)
    assert ann.states() == []
    press(tab, "Submit this code")
    expect(tab.locator("h1")).to_contain_text("@1")
    tab.close()


def test_the_editor_colours_each_language(ann, page):
    editor = page.url.partition("?")[0]
    for language in "javascript", "cpp", "java", "rust":
        page.goto(f"{editor}?language={language}")
        comment = page.locator(".cm-line:visible span", has_text=re.compile("^//")).first
        expect(comment).to_have_css("font-style", "italic")


def test_a_second_tab_overwrites_nothing_until_it_is_told_to(ann, page, window):
    (other := window.new_page()).goto(page.url)
    write(page, "first = 1")
    retype(other, "second = 2")
    expect(other.locator("#saved")).to_contain_text("changed in another tab")
    page.reload()
    expect(page.locator("textarea")).to_have_value("first = 1")
    other.get_by_label("Replace the other code with mine").check()
    expect(other.locator("#saved")).to_have_text("Draft saved.")
    page.reload()
    expect(page.locator("textarea")).to_have_value("second = 2")


def test_an_error_links_to_its_line_in_its_files_tab(ann, page):
    write(page, "import helper\n" + page.locator("textarea").input_value())
    page.get_by_text("Add a file").click()
    page.get_by_label("Name to add").fill("helper.py")
    press(page, "Add it")
    page.get_by_role("textbox", name="helper.py").fill("a = 1\nb = a / 0\nc = 3\n")
    press(page, "Submit this code")
    page.locator("#verdict").get_by_role("link", name="helper.py").first.click()
    expect(page.get_by_role("textbox", name="helper.py")).to_be_focused()
    expect(page.locator(".cm-activeLineGutter:visible").first).to_have_text("2")


def test_a_failed_check_shows_its_traceback_as_text_and_leads_to_the_game(ann, page, tmp_path):
    page.get_by_label("File One file").set_input_files(
        write_bot(tmp_path / "x.py", play="raise ValueError('<b>no</b>')")
    )
    press(page, "Upload")
    expect(page.locator("#verdict pre")).to_contain_text("ValueError: <b>no</b>", **SLOW)
    assert fits_a_phone(page)
    page.get_by_role("link", name="See the game in which it failed").click()
    expect(page.locator("#felt .card").first).to_be_visible()


def test_a_file_that_is_too_large_is_refused_before_it_is_sent(ann, page, tmp_path):
    with (tmp_path / "big.zip").open("wb") as file:
        file.truncate(MAX_UPLOAD_BYTES + 1)
    page.get_by_label("File One file").set_input_files(tmp_path / "big.zip")
    assert "may be 50 MB" in page.get_by_label("File One file").evaluate("field => field.validationMessage")


def test_without_scripts_a_file_that_is_too_large_gets_a_page_that_says_so(server, cup, browser, tmp_path):
    with (tmp_path / "big.zip").open("wb") as file:
        file.truncate(2 * MAX_UPLOAD_BYTES)
    with new_window(browser, java_script_enabled=False) as window:
        sign_in(page := window.new_page(), server.pages, server.entrant(cup).token)
        page.goto(f"{server.pages}/c/{cup}/submit")
        page.get_by_label("File One file").set_input_files(tmp_path / "big.zip")
        press(page, "Upload")
        expect(page.locator("main")).to_contain_text("That is 100.0 MB, and an upload may be 50 MB")
        expect(page.get_by_role("button", name="Sign out")).to_be_visible()


def test_without_scripts_one_submits_challenges_selects_withdraws_and_renews_a_token(server, cup, browser):
    ann, window = server.entrant(cup, "plain"), new_window(browser, java_script_enabled=False)
    sign_in(page := window.new_page(), server.pages, ann.token)
    for number in 1, 2:
        page.goto(f"{server.pages}/c/{cup}/submit")
        page.locator("textarea").fill(page.locator("textarea").input_value() + f"print('v{number} speaks')\n")
        press(page, "Submit this code")
        expect(page.locator("#rating")).to_be_visible(**SLOW)
        expect(page.locator("#output")).to_contain_text(f"v{number} speaks")

    page.get_by_role("link", name="Challenge").click()
    page.get_by_label("Rival 1").select_option("plain@1")
    page.get_by_label("Games").fill("6")
    press(page, "Play")
    expect(page.locator("#standings")).to_contain_text("plain@1", **SLOW)
    expect(page.locator(".versions li")).to_have_count(6)
    assert ann.ask("submissions")["challenges_left_today"] == 9

    page.goto(f"{server.pages}/me")
    press(page, "Make it count: plain@1")
    expect(page.locator(".notice")).to_contain_text("is plain@1")
    code = http_client(server.pages, ann.token).get(f"/me/{cup}/bots/plain@2/code.zip").content
    assert b"v2 speaks" in zipfile.ZipFile(io.BytesIO(code)).read("bot.py")
    page.get_by_role("link", name="plain@1").click()
    page.get_by_text("Withdraw plain").click()
    press(page, "Withdraw it")
    expect(page.locator(".notice")).to_contain_text("No bot counts")
    assert ann.states() == [("plain", "withdrawn"), ("plain", "replaced")]

    page.get_by_text("Get a new one").click()
    press(page, "Replace my token")
    token = page.locator(".secret code").inner_text()
    assert "unknown or revoked" in ann.refusal("submissions")
    assert "plain@2" in http_client(server.pages, token).get("/me").text
    window.close()


def test_each_page_fits_a_phone(server, cup, ann, page):
    for path in (
        f"/c/{cup}/submit",
        f"/c/{cup}/rules",
        "/me",
        f"/me/{cup}/challenges",
        "/sdk/",
        "/sdk/reference",
    ):
        assert page.goto(server.pages + path).ok
        assert fits_a_phone(page), path
