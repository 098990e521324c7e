"""Tries and reviews, through the pages."""

import html
import json
import re
from importlib.resources import files

import pytest
from playwright.sync_api import expect

from pitch_arena.hosting.accounts.accounts import account_of
from pitch_arena.hosting.competitions.lookup import find_hosted
from pitch_arena.hosting.entries.submissions import Code
from pitch_arena.hosting.jobs import waiting_jobs
from pitch_arena.hosting.refusals import NotNow, OverLimit
from pitch_arena.hosting.tries.reviews import ask_to_review_version
from pitch_arena.hosting.tries.tries import KEPT, Try, ask_for_try, tried_code
from pitch_arena.launch.packaging.archive import pack
from pitch_arena.store.database import Store
from pitch_arena.store.private_games import job_file, set_job_file
from pitch_arena.store.tables import games as game_rows
from support.bots import write_bot
from support.browser import fits_a_phone, http_client, sign_in
from support.tries import ask_to_try, finished_page

pytestmark = pytest.mark.shared_server


def steps_of(client, link):
    page = client.get(link).raise_for_status().text
    return json.loads(re.search(r'id="game"[^>]*>(.*?)</script>', page, re.DOTALL)[1])["steps"]


def step_at(client, link):
    path, step = re.fullmatch(r"(.*)#step=(\d+)&.*", html.unescape(link)).groups()
    return steps_of(client, path)[int(step)]


@pytest.mark.slow
def test_a_try_is_set_beside_the_version_in_play_and_both_can_be_reviewed(server, tmp_path):
    ann = server.entrant(cup := server.competition())
    client, bot = http_client(server.pages, ann.token), write_bot(tmp_path / "ace.py", bid="print('<hm>')")
    ann.run("submit", bot)
    page = finished_page(client, tried := ask_to_try(client, cup, bot))

    draft, in_play = re.findall(r'<td class="n">([\d.]+%)</td>\s*<td class="n">(.*?)</td>', page)
    assert draft == in_play  # the same code, on the same deals
    assert "ace@1</bdi>, in play" in page and "cannot tell the two apart" in page
    assert ann.states() == [("ace", "active")]
    game = re.search(r'href="([^"]+/games/[^"]+)"', page)[1]
    assert {text for step in steps_of(client, game) for _, text in step.get("printed", [])} == {"<hm>"}
    assert not list(server.data.glob("logs/hosted/try-*"))

    server.await_games(cup, "ace")
    reviews = []
    for button in f"{tried}/review", f"/me/{cup}/bots/ace@1/review":
        finished_page(client, review := client.post(button).headers["location"])
        reviews.append(review)
    for number in range(KEPT):  # a review outlasts the try's place among the last few
        ask_to_try(client, cup, write_bot(bot, top=f"({number}"))
    for review in reviews:
        link = re.search(r'href="([^"]+#step=[^"]+)"', finished_page(client, review))[1]
        assert step_at(client, link)["mistake"]["advice"].startswith("Better was")

    with Store.open(server.data) as store, store.writing() as db:
        competition, job = find_hosted(db, cup), int(review.rpartition("/")[2])
        stored = json.loads(job_file(db, competition, job, "result"))
        assert [move for game in stored for move in game.pop("unclear")]  # an older review has none
        set_job_file(db, competition, job, "result", json.dumps(stored).encode())
    assert 'id="habits"' in finished_page(client, review)

    with Store.open(server.data) as store, store.writing() as db:
        for change in (
            {"struck": True},
            {"stage": "final"},
        ):  # only games that count on the ladder are reviewed
            with pytest.raises(NotNow, match="no game to review"), db.begin_nested():
                db.execute(game_rows.update().filter_by(competition_id=competition.id).values(change))
                ask_to_review_version(db, competition, account_of(db, ann.token), "ace")


def test_a_try_shows_a_fault_at_its_line_and_move_and_has_new_deals_each_time(server, tmp_path):
    ann = server.entrant(cup := server.competition())
    client, bot = http_client(server.pages, ann.token), write_bot(tmp_path / "ace.py", play="1 / 0")
    line = bot.read_text().splitlines().index("            1 / 0") + 1
    deals = []
    for _ in range(2):
        page = finished_page(client, ask_to_try(client, cup, bot))
        assert f"?bot=ace#bot.py:{line}" in page and "ZeroDivisionError" in page
        link = re.search(r'href="([^"]+)">See that move', page)[1]
        assert step_at(client, link)["faults"]
        assert f'<li id="{link.partition("#")[2]}">' in client.get(link).text  # for a browser with no script
        games = set(re.findall(r'href="([^"#]+/games/[^"#]+)"', page))
        deals.append({str(sorted(steps_of(client, game)[0]["held"])) for game in games})
    assert deals[0].isdisjoint(deals[1])


def test_a_try_can_neither_import_nor_copy_house_code_where_that_is_out_of_reach(server, tmp_path):
    cup = server.competition("--no-house-code")
    client = http_client(server.pages, server.entrant(cup).token)
    (copy := tmp_path / "copy.py").write_text((files("pitch_bots") / "steady.py").read_text("utf-8"))
    for bot in write_bot(tmp_path / "ace.py", top="import pitch_bots.steady"), copy:
        page = finished_page(client, ask_to_try(client, cup, bot))
        assert "It could not play" in page and "allows no house code" in page


@pytest.mark.parametrize(
    ("top", "advice"),
    [
        ("import no_such_helper", "add it in the editor"),
        pytest.param("time.sleep(999)", "A try gives a bot 5 s to start", marks=pytest.mark.slow),
    ],
)
def test_a_try_that_does_not_start_says_why_and_where(server, tmp_path, top, advice):
    client = http_client(server.pages, server.entrant(cup := server.competition()).token)
    page = finished_page(client, ask_to_try(client, cup, write_bot(tmp_path / "ace.py", top=top)))
    line = (tmp_path / "ace.py").read_text().splitlines().index(top) + 1
    assert advice in page and f"?bot=ace#bot.py:{line}" in page


def test_an_entrant_has_one_place_in_the_queue_and_a_limit_for_the_day(server, tmp_path):
    cup = server.competition("--tries-per-day", 2)
    tokens = server.entrant(cup).token, server.entrant(cup).token
    one, two, three = (Code.of(pack(write_bot(tmp_path / "ace.py", top=f"# {n}"))) for n in range(3))
    with Store.open(server.data) as store, store.writing() as db:  # the scheduler sees nothing until the end
        competition = find_hosted(db, cup)
        ann, bob = ((db, competition, account_of(db, token), "ace") for token in tokens)
        first, again, bobs = ask_for_try(*ann, one), ask_for_try(*ann, one), ask_for_try(*bob, one)
        newer = ask_for_try(*ann, two)
        assert again == first
        assert [job for job in waiting_jobs(db, Try) if job.competition_id == competition.id] == [bobs, newer]
        assert (tried_code(db, competition, first), tried_code(db, competition, newer)) == (b"", two.archive)
        with pytest.raises(OverLimit, match="an entrant has 2"), db.begin_nested():
            ask_for_try(*ann, three)


def test_only_the_terminal_names_the_command_that_replays_a_failed_check(server, tmp_path):
    ann = server.entrant(cup := server.competition())
    told = ann.run("submit", write_bot(tmp_path / "ace.py", play="1 / 0"), status=1).stdout
    assert re.search(r"pitch replay .*--game check-\S+ --bot \S+ace.py", told)
    page = http_client(server.pages, ann.token).get(f"/me/{cup}/bots/ace").text
    assert "ZeroDivisionError" in page and "pitch replay" not in page


def test_with_no_script_a_try_saves_the_draft_and_a_refusal_keeps_what_was_typed(server):
    cup = server.competition("--tries-per-day", 1)
    client, editor = http_client(server.pages, server.entrant(cup).token), f"/c/{cup}/submit"
    form = {"try": "yes", "name": "ace", "opened": "ace", "revision": "", "code": "first = ("}
    page = finished_page(client, client.post(editor, data=form).headers["location"])
    assert "SyntaxError" in page
    assert "first = (" in client.get(re.search(r'href="([^"]+)">Back to the editor', page)[1]).text
    refused = client.post(editor, data=form | {"code": "second = 2", "overwrite": "on"})
    assert refused.status_code == 429 and "second = 2" in refused.text and "an entrant has 1" in refused.text


@pytest.mark.slow
def test_the_editor_shows_each_try_in_place_and_goes_on_saving(server, page):
    ann = server.entrant(cup := server.competition())
    sign_in(page, server.pages, ann.token)
    page.goto(f"{server.pages}/c/{cup}/submit")
    page.get_by_role("button", name="Try it").click()
    expect(page.locator("#try h2")).to_contain_text("It won")

    page.locator("#files").get_by_role("textbox").first.click()
    page.keyboard.press("Control+Home")
    page.keyboard.insert_text("1 / 0\n")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".try-error")).to_contain_text("ZeroDivisionError")
    page.locator(".try-error a").click()
    expect(page.locator(".cm-activeLine")).to_have_text("1 / 0")
    expect(page.locator("#saved")).to_have_text("Draft saved.")
    assert fits_a_phone(page) and ann.states() == []
