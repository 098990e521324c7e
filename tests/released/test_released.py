"""What a released version wrote still opens, and what was written for it still runs."""

import json
import shutil
from pathlib import Path

import pytest

from pitch_arena.records.reading import read_records
from support.commands import pitch, pitch_json

pytestmark = pytest.mark.parametrize(
    "release", sorted(Path(__file__).parent.glob("*.*.*/")), ids=lambda path: path.name
)


def test_its_store_opens_whole(release, data, tmp_path):
    data.mkdir()
    shutil.copy(release / "pitch.db", data)
    for name in "league", "cup":
        then, now = json.loads((release / f"{name}.json").read_text()), pitch_json("ratings", name)
        for old, new in zip(then["bots"], now["bots"], strict=True):
            assert {key: new[key] for key in old} == pytest.approx(old, abs=1e-3)
    pitch("export", "league", "--record", tmp_path / "games")
    assert list(read_records(tmp_path / "games")) == list(read_records(release / "games.jsonl"))
    (row,) = pitch_json("competition", "report", "cup", "--games", 0, "--code", tmp_path / "code")["entrants"]
    assert (row["id"], row["bot"]) == ("007", "veteran")
    assert (tmp_path / "code" / row["alias"] / "bot.py").read_bytes() == (release / "bot.py").read_bytes()


def test_its_records_verify_and_its_bot_plays_as_it_did(release):
    assert "8 records verified" in pitch("verify", release / "games.jsonl").stdout
    assert (
        "chose"
        not in pitch("replay", release / "games.jsonl", "--bot", release / "bot.py", "--seat", 0).stdout
    )
    assert "passed" in pitch("check", release / "bot.py").stdout
