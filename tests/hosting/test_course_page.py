"""docs/course.md runs as it is written."""

import re
import shlex
from pathlib import Path

import pytest

from support.bots import write_bot
from support.commands import pitch
from support.rosters import read_csv

PAGE = Path(__file__).parents[2] / "docs" / "course.md"


@pytest.mark.slow
def test_the_term_in_the_manual_ends_with_scores_in_the_gradebook(server, tmp_path):
    people = "Ada Example,00123,ada@example.org,\nBo Example,00124,bo@example.org,\n"
    (tmp_path / "class.csv").write_text("Name,Student ID,Email,Notes\n" + people)
    (tmp_path / "export.csv").write_text("Name,Student ID,Email,Pitch bot\n" + people)
    for name in "staff.py", "emailed.py":  # so the entry is held, until the manual clears it
        write_bot(tmp_path / name, bid="return view.legal_bids[0]")
    write_bot(tmp_path / "mended.py")
    write_bot(tmp_path / "handout" / "bot.py", bid="return view.legal_bids[-1]")
    fewer_games = {"create": ["--rules", server.rules, "--games", 4], "report": ["--games", 60]}

    for line in re.findall(r"^pitch (.*)", PAGE.read_text("utf-8"), re.MULTILINE):
        if line.startswith("serve "):  # the fixture's server stands in, as there is no school here
            continue
        words = shlex.split(line)
        run = pitch if words[0] == "check" else server.organise
        run(*words, *fewer_games.get(words[1], []), cwd=tmp_path)

    filled = read_csv((tmp_path / "filled.csv").read_text("utf-8-sig"))
    scores = {row["Student ID"]: float(row["Pitch bot"]) for row in filled}
    assert (60 <= scores["00123"] <= 100, scores["00124"]) == (True, 55)
    assert len(server.ask("competition", "reference", "summer")["references"]) == 2
