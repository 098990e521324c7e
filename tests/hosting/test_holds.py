"""A likely copy is held for a person to look at."""

import io
import zipfile
from pathlib import Path

import pytest

import pitch_arena
from pitch_arena.hosting.competitions.staff_bots import StaffBot
from pitch_arena.hosting.similarity.copies import house_play_in, reference_code_in
from pitch_arena.hosting.similarity.given import manuals_example
from pitch_arena.launch.packaging.archive import pack
from pitch_arena.records.reading import read_records
from support.classes import Class, zipped
from support.commands import pitch, pitch_json
from support.copies import DISGUISED, ORIGINAL, hidden_copy
from support.references import add_unplayed_reference

TUTORIAL = manuals_example("tutorial.md", "mybot/bot.py")
STEADYS_CARDS = (Path(__file__).parents[2] / "bots" / "pitch_bots" / "card_play.py").read_text("utf-8")


def zip_of(files):
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as packing:
        for name, content in files.items():
            packing.writestr(name, content)
    return archive.getvalue()


def found_in(archive, reference, handout=None):
    given = handout and StaffBot("the handout", "h", zipped(handout))
    return reference_code_in(archive, [StaffBot("easy", "r", zipped(reference))], given)


@pytest.mark.parametrize(
    "files",
    [
        {"bot.py": DISGUISED + TUTORIAL},
        {"bot.py": "", "notes.txt": DISGUISED},
        {"bot.py": "", "broken.dat": b"PK\3\4", "model.dat": zip_of({"a/b.py": ORIGINAL})},
    ],
)
def test_a_references_code_is_found_wherever_it_is_put(files):
    assert str(found_in(zip_of(files), ORIGINAL)) == "it has 100% of the code of the reference easy"


def test_what_a_reference_has_from_the_manual_the_handout_or_a_house_bot_holds_nobody():
    assert not found_in(zipped(TUTORIAL), TUTORIAL)
    assert not found_in(zipped(ORIGINAL), ORIGINAL, handout=ORIGINAL)
    assert not found_in(zipped(STEADYS_CARDS), STEADYS_CARDS + ORIGINAL)


@pytest.mark.parametrize(
    ("bot", "held_as"), [("master:samples=60", "master"), ("timid", "timid"), ("random", None)]
)
def test_play_is_held_where_a_house_bot_repeats_it(bot, held_as, tmp_path):
    pitch_arena.match(f"mine={bot}", games=3, seed=1, in_process=True, record=tmp_path / "games.jsonl")
    hold = house_play_in(list(read_records(tmp_path / "games.jsonl")), "mine")
    assert (hold and hold.house_bot) == held_as


@pytest.mark.slow
def test_grading_holds_copies_and_clearing_frees_one_entrant(data, tmp_path):
    def report():
        rows = pitch_json("competition", "report", "spring", "--games", 6)["entrants"]
        return {row["name"]: row for row in rows}

    course = Class(data)
    course.load("Name,Id\nAnn,01\nBo,02\nCy,03\nDi,04")
    (tmp_path / "staff.py").write_text(ORIGINAL)
    add_unplayed_reference(data, "spring", tmp_path / "staff.py", name="easy")
    hidden = pack(hidden_copy(tmp_path / "hidden", "steady"))
    for who, code in {"01": hidden, "02": hidden, "03": DISGUISED, "04": TUTORIAL}.items():
        course.enter(who, f"bot{who}", code)
    rows = report()
    assert [name for name, row in rows.items() if row["score"] is None] == ["Ann", "Bo", "Cy"]
    assert "the same card as steady" in rows["Ann"]["note"]
    assert "the reference easy" in rows["Cy"]["note"]
    pitch("competition", "grade", "spring", "01", "--clear")
    assert [name for name, row in report().items() if row["score"] is None] == ["Bo", "Cy"]
