"""In the viewer, a bot's author sees what it printed beside the move, and nobody else does."""

import pytest
from playwright.sync_api import expect

import pitch_arena
from pitch_arena.records.decisions import decisions_in
from pitch_arena.records.reading import read_records
from pitch_arena.web.viewer_steps import step_after
from support.bots import write_bot
from support.browser import http_client, sign_in
from support.commands import pitch

pytestmark = pytest.mark.shared_server

SAY_HAND = "print('<b>holding', *view.hand)"


def first_card_of(record, bot):
    decision = next(each for each in decisions_in(record) if each.bot == bot and each.view.legal_cards)
    return step_after(record, decision), f"{bot} printed: <b>holding {' '.join(map(str, decision.view.hand))}"


def test_a_notebooks_viewer_steps_to_the_move_and_shows_its_print_as_text(tmp_path, page):
    pitch_arena.match(
        write_bot(tmp_path / "loud.py", play=SAY_HAND), games=1, record=tmp_path / "games.jsonl"
    )
    (record,) = read_records(tmp_path / "games.jsonl")
    cell = pitch_arena.replay(tmp_path / "games.jsonl")._repr_html_()
    (tmp_path / "notebook.html").write_text(f'<meta charset="utf-8">{cell}', "utf-8")
    page.goto((tmp_path / "notebook.html").as_uri())
    viewer, (step, said) = page.frame_locator("iframe"), first_card_of(record, "loud")
    for _ in range(step):
        expect(viewer.locator("#printed")).to_be_hidden()
        viewer.get_by_role("button", name="Next").click()
    expect(viewer.locator("#printed")).to_have_text(said)


def test_only_its_owner_sees_what_a_hosted_bot_printed(server, page, tmp_path):
    cup = server.competition()
    owner, rival = server.entrant(cup), server.entrant(cup)
    owner.run("submit", write_bot(tmp_path / "loud.py", play=SAY_HAND))
    server.await_games(cup, "loud")
    server.organise("export", cup, "--record", tmp_path / "games.jsonl")
    record = next(each for each in read_records(tmp_path / "games.jsonl") if "loud@1" in each.bots)
    address, (step, said) = f"/c/{cup}/games/{record.id}", first_card_of(record, "loud@1")

    sign_in(page, server.pages, owner.token)
    page.goto(f"{server.pages}{address}#step={step}")
    expect(page.locator("#printed")).to_have_text(said)
    assert "loud@1 printed at " in owner.run("replay", "--game", record.id).stdout
    assert f"[{record.id} hand " in owner.run("logs", "loud").stdout

    for token in rival.token, None:
        reply = http_client(server.pages, token).get(address)
        assert (reply.status_code, "holding" in reply.text) == (200, False)
    assert "holding" not in rival.run("replay", "--game", record.id).stdout
    anonymous = pitch("replay", "--game", record.id, "--server", server.address, "--competition", cup)
    assert "holding" not in anonymous.stdout
