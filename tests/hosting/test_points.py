"""Reference bots, and the points that they are worth."""

import json

import pytest

from support.bots import write_bot
from support.browser import http_client, organiser_token
from support.commands import wait_until
from support.references import add_unplayed_reference, cap_games

pytestmark = pytest.mark.shared_server(quick_only=True)

UNSEEDED = "import random; return random.choice(view.legal_bids[:2])  # staff-secret"


def report(server, cup, *options):
    return {row["alias"]: row for row in server.ask("competition", "report", cup, *options)["entrants"]}


@pytest.mark.slow
def test_an_entrant_sees_practice_until_the_close_and_then_the_games_behind_the_grade(server, tmp_path):
    cup = server.competition("--games", 1)
    twin, absent = server.entrant(cup), server.entrant(cup)
    staff = write_bot(tmp_path / "staff.py", bid=UNSEEDED)
    server.organise("competition", "reference", cup, staff, "--name", "easy", "--points", 2.5)
    server.organise("competition", "report", cup, "--games", 8)  # which sets the table, for practice too
    twin.run("submit", staff, "--name", "twin")

    wait_until(lambda: twin.ask("submissions")["grade"]["score"] == 2.5)
    pages, download = http_client(server.pages, twin.token), f"/me/{cup}/grade/games.jsonl"
    assert "On practice deals" in pages.get("/me").text
    assert "once it is closed" in twin.refusal("replay", "--game", "grade-g-000001")

    server.organise("competition", "close", cup)
    assert report(server, cup)[twin.name]["score"] is None  # it has the reference's code
    server.organise("competition", "grade", cup, twin.name, "--clear")
    assert "Grades are not published yet" in twin.run("submissions").stdout
    assert pages.get(download).status_code == 404
    server.organise("competition", "publish", cup)
    rows = report(server, cup)
    assert (rows[twin.name]["score"], rows[twin.name]["earned"], rows[absent.name]["score"]) == (
        2.5,
        "easy",
        0,
    )
    assert report(server, cup) == rows
    assert "twin@1 earned 2.5 of 2.5 points, in 8 games" in twin.run("submissions").stdout
    games = [json.loads(line) for line in pages.get(download).text.splitlines()]
    assert len(games) == 8
    assert "twin@1" in twin.run("replay", "--game", games[-1]["id"]).stdout
    assert "no graded games" in absent.refusal("replay", "--game", games[-1]["id"])
    for path in "/me", f"/me/{cup}/grade", f"/me/{cup}/grade/games/{games[0]['id']}":
        assert "twin@1" in (text := pages.get(path).text)
        assert "staff-secret" not in text

    server.organise("competition", "reopen", cup)
    assert pages.get(download).status_code == 404


def test_a_reference_that_breaks_after_its_check_grades_nobody_and_stops_no_practice(server, tmp_path):
    cup = server.competition("--games", 1)
    cap_games(server.data, cup, 4)
    add_unplayed_reference(server.data, cup, write_bot(tmp_path / "bad.py", bid="1 / 0"), points=1)
    server.organise("competition", "reference", cup, entry := write_bot(tmp_path / "entry.py"), "--points", 5)
    (entrant := server.entrant(cup)).run("submit", entry)
    wait_until(lambda: entrant.ask("submissions")["grade"]["score"] == 5)
    refusal = server.organise("competition", "report", cup, "--games", 4, status=1).stderr
    assert "the reference bad forfeited 12 of 12 games" in refusal


def test_references_are_added_and_removed_on_the_pages_and_follow_into_the_next_round(server, tmp_path):
    cup = server.competition("--games", 1, "--final-games", 1)
    cap_games(server.data, cup)
    client = http_client(server.pages, organiser_token(server, f"marker-{cup}"))
    here, code = f"/admin/c/{cup}/references", write_bot(tmp_path / "staff.py").read_bytes()

    def listed(name):
        return [
            (each["name"], each["points"])
            for each in server.ask("competition", "reference", name)["references"]
        ]

    client.post(here, data={"label": "easy", "points": "4"}, files={"file": ("staff.py", code)})
    client.post(here, data={"label": "hard", "points": "6", "house_bot": "bold"})
    client.post(here, data={"label": "EASY", "points": "3.5", "house_bot": "random"})
    assert (
        "cannot be worth nan"
        in client.post(here, data={"label": "x", "points": "nan", "house_bot": "bold"}).text
    )
    assert listed(cup) == [("easy", 3.5), ("hard", 6)]
    assert "Remove the reference" in client.post(f"{here}/remove", data={"label": "easy"}).text
    server.organise("competition", "create", f"{cup}-next", "--from", cup)
    client.post(f"{here}/remove", data={"label": "easy", "confirmed": "yes"})
    assert (listed(cup), listed(f"{cup}-next")) == ([("hard", 6)], [("easy", 3.5), ("hard", 6)])
    server.organise("competition", "close", f"{cup}-next", "--no-wait")


@pytest.mark.slow
@pytest.mark.parametrize(
    "how", ["from pitch_bots.steady import Steady", "__import__('pitch_' + 'bots.steady')"]
)
def test_no_house_code_stops_an_upload_that_imports_it(server, tmp_path, how):
    entrant, bot = (
        server.entrant(server.competition("--no-house-code")),
        write_bot(tmp_path / "b.py", top=how),
    )
    for command in "check", "submit":
        done = entrant.run(command, bot, status=1)
        assert "allows no house code" in done.stdout + done.stderr
    assert entrant.states() == [("b", "rejected")]
