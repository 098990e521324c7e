"""People's games on a real server, by plain HTTP: what is sent, who may play whom, and what remains."""

import re

import psutil
import pytest

from pitch_arena.records.codec import from_json
from pitch_arena.records.verifying import disagreements
from pitch_sdk.cards import NAMES, decode
from support.bots import write_bot
from support.browser import http_client
from support.commands import wait_until
from support.servers import needs_sandbox

pytestmark = pytest.mark.shared_server

HOUSE = ["steady", "bold", "master"]
# It fails only when one process of it has three seats of a game, which on the ladder it never has.
SHY = """
seen = globals().setdefault('seen', {})
seats = seen.setdefault(view.tricks, set())
seats.add(view.seat)
if len(view.tricks) > 2 and len(seats) == 3:
    print('secret')
    raise KeyError
"""
CARD = re.compile(r"\b[2-9TJQKA][CDHS]\b|(?:10|[2-9JQKA])[♣♦♥♠]")


def start(client, cup, rivals=HOUSE):
    reply = client.post(f"/c/{cup}/play", data={"rival": rivals})
    assert reply.status_code == 303, reply.text
    return reply.headers["location"]


def next_turn(client, game):
    return wait_until(lambda: client.get(f"{game}/steps").json().get("turn"))


def play_out(client, game):
    """The record, and all that was received, each reply with the number of steps that had been made."""
    received, steps = [(0, client.get(game).text)], 0
    while True:
        reply = client.get(f"{game}/steps", params={"since": steps})
        news = reply.json()
        assert not news["problem"]
        received += [(steps + place, str(step)) for place, step in enumerate(news["steps"])]
        steps += len(news["steps"])
        received.append((steps - 1, str({**news, "steps": None})))
        if news["isOver"]:
            return from_json(client.get(f"{game}/game.jsonl").content), received
        if turn := news.get("turn"):
            asked = client.post(f"{game}/hint", data={"turn": turn["id"]})
            replies = [asked, *(client.get(game + page) for page in ("", "/replay", "/game.jsonl"))]
            received += [(steps - 1, each.text.replace(game, "")) for each in replies]
            assert (
                client.post(f"{game}/move", data={"turn": turn["id"], "move": asked.json()["best"]}).json()
                == {}
            )


def known_at_each_step(record):
    """The person's own cards, and those played in that hand."""
    for hand in record.hands:
        shown = [0] * (1 + len(hand.bids)) + [*range(1, len(hand.plays) + 1), len(hand.plays)]
        yield from ({NAMES[code] for code in hand.cards[0] + hand.plays[:count]} for count in shown)
    yield {str(card) for card in decode(hand.cards[0] + hand.plays)}


def cards_in(text):
    plain = str.maketrans("♣♦♥♠", "CDHS")
    return {card.replace("10", "T").translate(plain) for card in CARD.findall(text)}


def test_no_hidden_card_is_sent_and_an_upload_that_faults_against_a_person_loses_nothing(server, tmp_path):
    needs_sandbox()
    rules = tmp_path / "rules.toml"
    rules.write_text("max_hands = 2\nall_pass = 'stick'")
    cup = server.competition("--rules", rules)
    owner, rival = server.entrant(cup), server.entrant(cup)
    owner.run("submit", write_bot(tmp_path / "shy.py", play=SHY))
    server.await_games(cup, "shy")
    assert server.rows(cup)["shy"]["faults"] == 0

    client = http_client(server.pages, rival.token)
    assert "shy@1" in client.get(f"/c/{cup}/play").text
    before = set(psutil.Process(server.process.pid).children(recursive=True))
    game = start(client, cup, ["shy@1", "shy@1", "shy@1"])
    next_turn(client, game)
    [pages] = [each for each in before if "pitch_arena.serving.pages_process" in each.cmdline()]
    sandboxed = [each for each in pages.children(recursive=True) if each.name() == "bwrap"]
    assert sandboxed

    record, received = play_out(client, game)
    known = list(known_at_each_step(record))
    assert [(step, text) for step, text in received if not cards_in(text) <= known[step]] == []
    assert cards_in(received[1][1]) == known[0]
    assert disagreements(record) == []
    assert any("legal cards are" in fault.message for fault in record.faults)

    assert not psutil.wait_procs(sandboxed, timeout=30)[1]
    assert owner.states() == [("shy", "active")]
    assert server.rows(cup)["shy"]["faults"] == 0
    assert "Human" not in server.rows(cup)
    assert "secret" not in owner.run("logs", "shy").stdout


def test_guests_and_outsiders_are_offered_house_bots_only(server, tmp_path):
    needs_sandbox()
    cup = server.competition()
    owner = server.entrant(cup)
    owner.run("submit", write_bot(tmp_path / "mine.py"))
    form, guest = {"rival": ["mine@1", "bold", "bold"]}, http_client(server.pages)
    assert "mine@1" not in guest.get(f"/c/{cup}/play").text
    assert guest.post(f"/c/{cup}/play", data=form).status_code == 403
    for rivals in ["bold"], ["bold", "bold", "cmd:true"], ["bold", "bold", "master:samples=99999"]:
        assert guest.post(f"/c/{cup}/play", data={"rival": rivals}).status_code in (400, 403)
    entrant = http_client(server.pages, server.entrant(cup).token)
    assert "mine@1" in entrant.get(f"/c/{cup}/play").text
    server.organise("competition", "edit", cup, "--members-only")
    assert "cannot be played now" in entrant.post(f"/c/{cup}/play", data=form).text


def test_a_move_is_made_once_and_only_if_it_is_legal(server):
    client = http_client(server.pages)
    game = start(client, server.first)
    turn = next_turn(client, game)

    def refusal(move):
        return client.post(f"{game}/move", data={"turn": turn["id"], "move": move}).json().get("refusal")

    assert all("legal bids are" in refusal(move) for move in ("9", "AS", "-1", "²"))
    assert refusal(turn["legal"][0]) is None
    next_turn(client, game)
    assert "not the one in play" in refusal(turn["legal"][0])


def test_a_guest_has_two_games_each_with_its_own_deal_until_one_is_left(server):
    client = http_client(server.pages)
    games = [start(client, server.first) for _ in range(2)]
    first, second = (client.get(f"{game}/steps").json()["steps"][0]["held"][0] for game in games)
    assert first != second
    refused = client.post(f"/c/{server.first}/play", data={"rival": HOUSE})
    assert refused.status_code == 429 and all(game in refused.text for game in games)
    client.post(f"{games[0]}/leave")
    assert client.get(games[0]).status_code == 404
    start(client, server.first)
