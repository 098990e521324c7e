"""Finding entries that are alike."""

import pytest

from pitch_arena.hosting.similarity.code import Fingerprint
from pitch_arena.hosting.similarity.given import manuals_example
from pitch_arena.hosting.similarity.pairs import PairCache, similar_pairs
from pitch_arena.hosting.similarity.play import agreement
from pitch_arena.launch.packaging.starters import STARTERS, starter_files
from support.browser import http_client, organiser_token
from support.classes import Class
from support.commands import pitch, wait_until
from support.copies import DISGUISED, ORIGINAL
from support.references import add_unplayed_reference

HEIR = "from pitch_bots.master import Master\n\nclass Mine(Master): pass\n"


def likeness(a, b):
    return Fingerprint({"bot.py": a}).likeness(Fingerprint({"bot.py": b}))


def test_names_comments_layout_and_line_ends_hide_no_copy():
    assert likeness(ORIGINAL, DISGUISED.replace("\n", "\r\n")) == 1


def test_nearly_empty_bots_do_not_match():
    assert likeness(HEIR, HEIR) == 0


@pytest.mark.parametrize("language", STARTERS)
def test_the_starter_is_left_out(language):
    assert Fingerprint(starter_files(language, "a")).likeness(Fingerprint(starter_files(language, "b"))) == 0


def test_play_is_compared_up_to_the_first_difference_and_not_where_it_is_given_or_lucky():
    a, b = {"g": [1, 2, 3, 4, 5]}, {"g": [1, 2, 3, 9, 5]}
    assert agreement(a, b, given=[], lucky={}) == (3, 4)
    assert agreement(a, b, given=[{"g": [1, 7, 3]}], lucky={}) == (2, 3)
    assert agreement(a, b, given=[{"g": [1, 7, 3]}, {"g": [1, 2, 8]}], lucky={}) == (1, 2)
    assert agreement(a, b, given=[], lucky={"g": [0, 3]}) == (2, 2)


def test_pairs_are_kept_until_an_entry_changes(data):
    def pairs():
        with course.writing() as (db, spring):
            return cache.similar_pairs(db, spring)

    course, cache = Class(data), PairCache()
    course.load("Name,Id\nAnn,01\nBo,02")
    course.enter("01", "ace", ORIGINAL)
    course.enter("02", "copy", DISGUISED)
    first = pairs()
    assert pairs() is first
    assert first[0].code == 1
    course.enter("02", "copy", HEIR)
    assert pairs()[0].code < 1
    pitch("user", "erase", "02", "--yes")
    assert not [pair for pair in pairs() if "copy" in (pair.a.name, pair.b.name)]


def test_the_manual_and_the_handout_are_left_out_and_references_are_compared(data, tmp_path):
    def code_of(*names):
        with course.writing() as (db, spring):
            [pair] = similar_pairs(db, spring, names)
            return pair.code, next(each.people for each in (pair.a, pair.b) if each.name == names[0])

    course, tutorial = Class(data), manuals_example("tutorial.md", "mybot/bot.py")
    course.load("Name,Id\nAnn,01\nBo,02\nCy,03")
    (tmp_path / "bot.py").write_text(ORIGINAL)
    add_unplayed_reference(data, "spring", tmp_path / "bot.py", name="easy")
    for who, bot, code in (
        ("01", "ace", tutorial + ORIGINAL),
        ("02", "two", tutorial),
        ("03", "tre", DISGUISED),
    ):
        course.enter(who, bot, code)
    assert code_of("ace", "two") == (0, "Ann")
    assert code_of("ace", "tre") == (1, "Ann")
    assert code_of("tre", "reference:easy") == (1, "Cy")
    (handout := tmp_path / "handout").mkdir()
    (handout / "bot.py").write_text(ORIGINAL)
    pitch("competition", "handout", "spring", handout)
    assert code_of("ace", "tre") == (0, "Ann")


@pytest.mark.slow
def test_a_disguised_copy_and_a_house_bots_heir_come_top(server, tmp_path):
    cup = server.competition("--mean-move-time", 1, "--games", 1)
    starter = starter_files("python")["bot.py"]
    for name, code in {"original": ORIGINAL, "disguised": DISGUISED, "heir": HEIR, "plain": starter}.items():
        (tmp_path / f"{name}.py").write_text(code)
        server.organise("competition", "submit", cup, server.entrant(cup).name, tmp_path / f"{name}.py")
    wait_until(lambda: "checked" not in server.organise("competition", "close", cup, "--dry-run").stdout)
    client, here = http_client(server.pages, organiser_token(server, "marker")), f"/admin/c/{cup}/similar"
    assert "Compare their play" in client.get(here).text
    client.post(here)
    wait_until(lambda: "Side by side" in client.get(here).text)
    assert "<small>of " in client.get(here).text  # the pairs from before the games were not kept

    first, second, third, *_ = server.ask("competition", "similar", cup)["pairs"]
    assert (first["a"], first["b"], first["code"], first["play"]) == ("original", "disguised", 1, 1)
    assert (second["a"], second["b"], second["play"]) == ("heir", "master", 1)
    assert max(third["code"], third["play"]) < 0.9
    terminal = server.organise(
        "competition", "similar", cup, "--bot", "original", "--bot", "DISGUISED"
    ).stdout
    for evidence in terminal, client.get(f"{here}/original/disguised").text:
        assert all(part in evidence for part in ("honours = sum", "n = (sum", "Hand: "))
