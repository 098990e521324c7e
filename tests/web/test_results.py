"""What the pages and `pitch games` say of a result, and of an entrant's own versions."""

import itertools
import json
import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from pitch_arena.hosting.entries.check_games import check_games_of, set_check_games
from pitch_arena.hosting.entries.queries import set_finalists, submissions_in
from pitch_arena.hosting.results.games import game_to_show
from pitch_arena.store.bots import add_bot, set_state
from pitch_arena.store.competitions import Phase, change_competition, competition_named
from pitch_arena.store.database import Store
from pitch_arena.store.standings import current_standings
from pitch_arena.store.states import State
from pitch_sdk import Rules
from support.bots import write_bot
from support.browser import PHONE, http_client, sign_in
from support.commands import wait_until
from support.records import random_record, random_records
from support.stores import new_competition, store_records

pytestmark = pytest.mark.shared_server(quick_only=True)

_numbers = itertools.count(1)


def game(*bots, ranks=(0, 1, 1), faulted=()):
    """The first bot wins."""
    return replace(random_record(f"g-{next(_numbers):06}", bots, Rules(players=3), faulted), ranks=ranks)


@pytest.fixture(scope="module")
def store(server):
    with Store.open(server.data) as opened:
        yield opened


@pytest.fixture(scope="module")
def ids(server, store):
    """Games of `spring`, whose final a house bot won. `cheat` was struck out after the close."""
    spring = new_competition(store, "spring", "hosted", Rules(players=3))
    with store.writing() as db:
        bots = [
            add_bot(db, spring, name, version=1, owner=name.title())
            for name in ("ann", "bob", "left", "cheat")
        ]
        set_finalists(db, spring, [bots[0].id, bots[1].id, add_bot(db, spring, "steady").id])
        spring = change_competition(db, spring, state=Phase.CLOSED)
    ladder = {
        "bob won": game("bob@1", "ann@1", "left@1", faulted=[1]),
        "left won": game("left@1", "ann@1", "bob@1"),
        "tied": game("ann@1", "bob@1", "left@1", ranks=(0, 0, 0)),
        "struck": game("ann@1", "cheat@1", "left@1"),
    }
    final = [game("steady", "ann@1", "bob@1") for _ in range(12)]
    final += [game("ann@1", "steady", "bob@1") for _ in range(6)]
    store_records(store, spring, list(ladder.values()))
    store_records(store, spring, final, "final")
    for stage in "ladder", "final":
        current_standings(store, spring, stage)
    server.organise("competition", "strike", "spring", "cheat", "--reason", "copied")
    return {name: record.id for name, record in ladder.items()}


@pytest.fixture(scope="module")
def read(server):
    client = http_client(server.pages)
    return lambda path: client.get(path).text


def listed(page):
    return set(re.findall(r'/games/(g-\d+)"', page))


def test_gold_goes_to_the_same_entrant_on_every_page(ids, read):
    for path in "/c/spring", "/c/spring/live":
        assert re.findall(r'place first">(\d).*?<bdi>(.*?)<', read(path), re.S) == [("2", "ann@1")]
    assert re.search(r"Winner</dt>.*?<bdi>(.*?)<", read("/").partition("/c/spring")[2], re.S)[1] == "ann@1"


def test_closed_standings_refresh_and_list_who_missed_the_final(ids, read):
    page = read("/c/spring")
    assert 'data-refresh="15"' in page
    assert re.findall(r"<bdi>(.*?)<", re.search(r'"missed-final".*?</section>', page, re.S)[0]) == [
        "left@1",
        "Left",
    ]


def test_a_strike_after_the_close_leaves_the_others_their_ladder_ratings(ids, read):
    wait_until(lambda: "Ladder rating" in read("/c/spring/bots/left"))


def test_a_finalists_faults_are_of_one_stage(ids, read):
    assert listed(read("/c/spring/bots/ann?faults=1")) == set()
    assert listed(read("/c/spring/bots/ann?faults=1&stage=ladder")) == {ids["bob won"]}


def test_a_tie_is_no_loss_and_a_struck_game_says_that_it_does_not_count(server, ids, read):
    assert listed(read("/c/spring/bots/ann?result=lost&stage=ladder")) == {ids["bob won"], ids["left won"]}
    assert [name for name in ids if "does not count" in read(f"/c/spring/games/{ids[name]}")] == ["struck"]
    ask = "games", "ann", "--competition", "spring", "--data", server.data
    rows = {row["id"]: (row["result"], row["counts"]) for row in server.ask(*ask)["games"]}
    assert (rows[ids["tied"]], rows[ids["struck"]]) == (("tied", True), ("won", False))
    beaten = server.ask(*ask, "--opponent", "bob", "--result", "lost")["games"]
    assert [row["id"] for row in beaten] == [ids["bob won"]]


def test_no_ladder_game_is_replayed_once_the_final_has_begun(store):
    autumn = new_competition(store, "autumn")
    store_records(store, autumn, random_records(1))
    with store.reading() as db:
        assert game_to_show(db, autumn, "").stage == "ladder"
        assert game_to_show(db, replace(autumn, kind="hosted", state=Phase.FINAL), "") is None


@pytest.fixture(scope="module")
def ann(server):
    return server.entrant(server.competition())


def test_a_failed_check_leads_to_the_game_that_it_describes_at_the_fault(server, store, ann, tmp_path):
    bot = write_bot(tmp_path / "x.py", play="raise ValueError('no')")
    described = re.search(r"--game (\S+)", ann.run("submit", bot, "--name", "failing", status=1).stdout)[1]
    client = http_client(server.pages, ann.token)
    page = client.get(f"/me/{ann.competition}/bots/failing").text
    path, step = re.search(r'href="([^"#]+)#step=(\d+)">See the game', page).groups()
    assert path.endswith(described)
    steps = json.loads(re.search(r'application/json">(.*?)</script>', client.get(path).text)[1])["steps"]
    assert steps[int(step)]["faults"]
    with store.writing() as db:  # games do not always end in the order of their ids
        cup, games = competition_named(db, ann.competition), random_records(3)[::-1]
        version = submissions_in(db, cup)[-1]
        set_check_games(db, cup, version, games)
        assert check_games_of(db, cup, version)[0].id == games[0].id


def test_a_syntax_error_is_shown_once_and_in_place_of_the_notice(server, ann):
    client = http_client(server.pages, ann.token)
    sent = {"data": {"name": "broken"}, "files": {"file": ("bot.py", "def f(:\n")}}
    path = client.post(f"/c/{ann.competition}/submit", **sent).headers["location"]
    wait_until(lambda: ("broken", "rejected") in ann.states())
    page = client.get(path).text
    assert (page.count("SyntaxError"), "is stored" in page) == (1, False)


def test_a_versions_page_follows_it_and_offers_a_choice_only_until_the_deadline(server, store, ann, tmp_path):
    for number in 1, 2:
        said = ann.run("submit", write_bot(tmp_path / "x.py", top=f"# {number}"), "--name", "mine").stdout
    assert f"pitch logs mine --server {server.address} --competition {ann.competition}" in said
    client, path = http_client(server.pages, ann.token), f"/me/{ann.competition}/bots/mine"
    wait_until(lambda: 'id="rating"' in client.get(path).text)
    assert all(each in client.get(path).text for each in ("data-refresh", "★ counts"))
    assert "Make it count" in client.get("/me").text
    with store.writing() as db:
        cup = competition_named(db, ann.competition)
        change_competition(db, cup, deadline=datetime.now(UTC) - timedelta(hours=1))
        set_state(db, submissions_in(db, cup)[-1], State.SUSPENDED)
    assert "★ counts" not in client.get(path).text
    assert "Make it count" not in client.get("/me").text
    assert "<h1>That cannot be done now</h1>" in client.post(f"{path}@1/select").text


def test_joining_redirects_to_a_token_that_only_that_browser_sees_and_only_once(server, read):
    client, code = http_client(server.pages), server.organise("user", "invite").stdout.strip()
    reply = client.post(f"/join/{code}", data={"name": "newcomer"})
    assert (reply.status_code, reply.headers["location"]) == (303, "/done")
    copy = http_client(server.pages, cookies=dict(client.cookies))
    assert "pitch_" not in read("/done")
    shown = client.get("/done")
    assert (shown.headers["cache-control"], "pitch_" in shown.text) == ("no-store", True)
    assert [each.get("/done").headers["location"] for each in (client, copy)] == ["/me", "/me"]


def test_on_a_phone_the_reason_for_a_refused_upload_is_in_sight(server, page, tmp_path):
    bob = server.entrant(server.competition())
    sign_in(page, server.pages, bob.token)
    page.set_viewport_size(PHONE)
    page.goto(f"{server.pages}/c/{bob.competition}/submit")
    (tmp_path / "bot.zip").write_text("not a zip")
    page.locator("#upload [type=file]").set_input_files(tmp_path / "bot.zip")
    page.get_by_role("button", name="Upload").click()
    expect(page.locator("#refusal")).to_be_in_viewport()


def test_a_projector_shows_the_end_of_a_long_announcement(server, page):
    cup = server.competition()
    server.organise("competition", "announce", cup, "\n\n".join([*["A line"] * 9, "**The end**"]))
    page.set_viewport_size({"width": 1920, "height": 1080})
    page.goto(f"{server.pages}/c/{cup}/live")
    expect(page.locator("#news strong")).to_be_in_viewport()
