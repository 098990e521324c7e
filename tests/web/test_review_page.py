"""The page that `pitch review --html` writes, in the system's Chromium."""

import pytest
from playwright.sync_api import expect

from pitch_sdk import Rules
from support.browser import fits_a_phone
from support.commands import pitch, pitch_json
from support.records import random_record, write_records

HOSTILE = "</template></script><img src=x onerror=alert(1)>"
SUITS = {"C": "♣", "D": "♦", "H": "♥", "S": "♠"}


def spelled(move):
    if isinstance(move, int):
        return f"a bid of {move}" if move else "a pass"
    return move[0].replace("T", "10") + SUITS[move[1]]


def open_review(page, folder, rules):
    """The mistakes that the page lists. The command gets a process, as Playwright has the event loop here."""
    bots = [HOSTILE, *"bcdefg"][: rules.players]
    records = [random_record(f"{HOSTILE}{number}", bots, rules) for number in range(5)]
    file, out = write_records(folder / "games", records), folder / "review.html"
    habits = pitch_json("review", file, "--name", HOSTILE, "--html", out, "--top", 6, env={})["habits"]
    mistakes = [case for habit in habits for case in habit["cases"]][:6]
    page.goto(out.as_uri())
    expect(page.locator("#habits tbody th")).to_have_text([each["name"] for each in habits], ignore_case=True)
    expect(page.locator("#mistakes a")).to_have_count(len(mistakes))
    return mistakes


@pytest.mark.parametrize("table", [{"players": 2}, {"players": 7}, {"teams": True}])
def test_each_mistake_opens_on_its_move_with_the_better_one(tmp_path, page, table):
    mistakes = open_review(page, tmp_path, Rules(max_hands=3, target=4, **table))
    assert len({mistake["game"] for mistake in mistakes[:4]}) > 1
    for link, mistake in zip(page.locator("#mistakes a").all(), mistakes[:4], strict=False):
        link.click()
        made, is_card = mistake["made"], isinstance(mistake["made"], str)
        expect(page.locator("#chosen-game h1")).to_have_text(f"Game {mistake['game']}")
        expect(page.locator("mark")).to_contain_text(
            f"{mistake['cost']:.1%} of a win. Better was {spelled(mistake['better'])}."
        )
        expect(page.locator(".status")).to_contain_text(f"Hand {mistake['hand'] + 1} of")
        said = f"plays {spelled(made)}" if is_card else f"bids {made}" if made else "passes"
        expect(page.locator("#caption")).to_contain_text(f"{HOSTILE} {said}.")
        expect(page.locator(".card.better")).to_have_count(int(is_card))
    assert fits_a_phone(page)


def test_a_mark_survives_a_reload_and_gives_away_no_hidden_card(tmp_path, page):
    mistakes = open_review(page, tmp_path, Rules(players=2, max_hands=3, target=4))
    place = next(place for place, mistake in enumerate(mistakes) if isinstance(mistake["made"], str))
    page.locator("#mistakes a").nth(place).click()
    expect(page.locator(".card.better")).to_contain_text(spelled(mistakes[place]["better"]))
    page.locator("#eyes").select_option("1")
    page.reload()
    expect(page.locator("mark")).to_contain_text("Mistake")
    expect(page.locator("mark")).not_to_contain_text("Better")
    expect(page.locator(".card.better")).to_have_count(0)
    page.get_by_role("button", name="First step").click()
    expect(page.locator("mark, .mistaken")).to_have_count(0)


def test_a_review_with_no_mistake_says_so(tmp_path, page):
    file = write_records(tmp_path / "games", [random_record(faulted=[0])])
    pitch("review", file, "--name", "ann", "--html", tmp_path / "review.html", env={})
    page.goto((tmp_path / "review.html").as_uri())
    expect(page.get_by_text("None was found.")).to_be_visible()
