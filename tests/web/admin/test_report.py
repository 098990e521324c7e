"""No browser here: its event loop would be in the way of the command's."""

import csv
import io
import zipfile

import pytest

from support.commands import wait_until

pytestmark = pytest.mark.shared_server


def test_the_server_plays_the_grading_games_once_for_the_page_and_the_command(
    server, client, rocket, tmp_path
):
    cup = rocket.competition
    report = f"/admin/c/{cup}/report"

    def rockets(content):
        rows = csv.DictReader(content.decode("utf-8-sig").splitlines())
        return next(row for row in rows if row["alias"] == "Team Rocket")

    assert rockets(client.get(f"{report}.csv").content)["house_games"] == ""
    assert client.post(report, data={"games": 12, "against0": "/etc/bot.py"}).status_code == 400
    client.post(report, data={"games": 12, "against0": "timid", "against1": "timid", "against2": "timid"})
    wait_until(lambda: "has played its 12 games" in client.get(report).text)
    row = rockets(client.get(f"{report}.csv").content)
    assert row["house_games"] == "12"

    client.post(report, data={"games": 12, "against0": "timid"})
    assert "has played its 12 games" in client.get(report).text
    assert server.log().count(f"{cup}: the grading games are being played") == 1
    options = "--games", 12, "--against", "timid", "--format", "csv", "--code", tmp_path / "code"
    with pytest.MonkeyPatch.context() as patch:
        patch.delattr("pitch_arena.hosting.grading.turns.BotPool")  # so that playing would fail
        printed = rockets(server.organise("competition", "report", cup, *options).stdout.encode())
    assert [printed[name] for name in row if "house" in name] == [
        row[name] for name in row if "house" in name
    ]
    code = zipfile.ZipFile(io.BytesIO(client.get(f"/admin/c/{cup}/code.zip").content))
    assert code.read("Team Rocket/bot.py") == (tmp_path / "code" / "Team Rocket" / "bot.py").read_bytes()

    folder, options = tmp_path / "code", ("competition", "report", cup, "--games", 0, "--code")
    (folder / "Team Rocket").rename(folder / ".unpacking-1")  # as an interrupted run leaves it
    for _ in range(2):
        server.organise(*options, folder)
        assert not (folder / ".unpacking-1").exists()
        assert (folder / "Team Rocket/bot.py").read_bytes() == code.read("Team Rocket/bot.py")
    (folder / "Team Rocket/bot.py").write_text("# 9 of 10")
    assert "marks in it could be lost" in server.organise(*options, folder, status=2).stderr
    assert (folder / "Team Rocket/bot.py").read_text() == "# 9 of 10"
