"""No browser here: its event loop would be in the way of the command's."""

import re
from base64 import b64decode

import pytest

from support.bots import write_bot
from support.classes import workbook
from support.commands import wait_until
from support.references import add_unplayed_reference, cap_games
from support.rosters import read_csv
from support.servers import Entrant

pytestmark = pytest.mark.shared_server

EXPORT = [
    ["Student", "SIS User ID", "Pitch bot (801)"],
    ["Points Possible", "", "10.00"],
    ["Quist, Yrsa", "00123", ""],
    ["Vale, Xeno", "00124", "EX"],
    ["Wren, Ulla", "00125", ""],
]


def test_the_page_and_the_command_fill_nothing_until_grading_is_done(server, client, tmp_path):
    cup, bot = server.competition("--final-games", 4), write_bot(tmp_path / "bot.py")
    page, export = f"/admin/c/{cup}/gradebook", workbook(*EXPORT)
    (tmp_path / "export.xlsx").write_bytes(export)
    (tmp_path / "class.csv").write_text("Name,Id\nYrsa Quist,00123\nXeno Vale,00124\nUlla Wren,00125")

    def on_the_page(column="Pitch bot"):
        return client.post(page, data={"column": column}, files={"file": ("export.xlsx", export)}).text

    def by_command(*options, **checks):
        files = "--gradebook", "export.xlsx", "--column", "Pitch bot", "--output", "filled.csv"
        return server.organise("competition", "report", cup, *files, *options, cwd=tmp_path, **checks)

    def assert_refused(said):
        assert said in client.get(page).text
        assert said in (answer := on_the_page()) and "base64" not in answer
        assert said in by_command("--games", 0, status=1).stderr
        assert not (tmp_path / "filled.csv").exists()

    assert_refused("has no points to give")
    cap_games(server.data, cup)
    add_unplayed_reference(server.data, cup, bot, points=80, name="own")
    add_unplayed_reference(server.data, cup, "steady", points=20)
    server.organise("user", "import", "class.csv", "--competition", cup, cwd=tmp_path)
    one = read_csv((tmp_path / "tokens.csv").read_text("utf-8-sig"))[0]
    Entrant(server, cup, one["token"], one["alias"]).run("submit", bot)
    assert_refused("is still open")
    server.organise("competition", "close", cup)
    assert_refused("1 bot yet to play")

    client.post(f"/admin/c/{cup}/report", data={"games": 8, "against0": "timid"})
    wait_until(lambda: "filled yet" not in client.get(page).text)
    server.organise("competition", "grade", cup, one["alias"], "--score", 80)  # a reference's code is held
    assert "no column for grades is called" in on_the_page("Essay")
    content = b64decode(re.search(r'base64,(.*?)" download="export-filled.csv"', on_the_page())[1])
    assert [row["Pitch bot (801)"] for row in read_csv(content.decode("utf-8-sig"))] == [
        "10.00",
        "8",
        "EX",
        "0",
    ]
    by_command()
    assert (tmp_path / "filled.csv").read_bytes() == content

    # Its own output is replaced even from a newer export. An export, or marks added by hand, never are.
    (tmp_path / "export.xlsx").write_bytes(export := workbook(*EXPORT[:-1]))
    by_command()
    assert len(read_csv((tmp_path / "filled.csv").read_text("utf-8-sig"))) == 3
    (tmp_path / "next-export.csv").write_bytes((tmp_path / "filled.csv").read_bytes())
    (tmp_path / "filled.csv").write_bytes(content.replace(b",8", b",9"))
    for name in "export.xlsx", "class.csv", "next-export.csv", "filled.csv":
        before = (tmp_path / name).read_bytes()
        assert f"{name} is not a gradebook as" in by_command("--output", name, status=2).stderr
        assert (tmp_path / name).read_bytes() == before
