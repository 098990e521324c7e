"""The SDK that a server hands out, its reference, and the commands on the entry page."""

import html
import io
import os
import re
import shlex
import signal
import subprocess
import sys
import zipfile
from importlib.metadata import distribution, version

import pytest

import pitch_sdk
from pitch_sdk import Rules, View
from support.browser import http_client
from support.commands import pitch, start_pitch
from support.installing import lend_requirements, run

pytestmark = pytest.mark.shared_server


def pasted(server, cup):
    panel = http_client(server.pages).get(f"/c/{cup}").text.partition('id="enter"')[2]
    blocks = re.findall(r"<pre.*?><code>(.*?)</code>", panel, re.DOTALL)
    return [shlex.split(line) for line in html.unescape("\n".join(blocks)).splitlines()]


@pytest.fixture(scope="module")
def installed(server, tmp_path_factory):
    """The `bin` of a new environment in which the page's pip line has been run."""
    env = tmp_path_factory.mktemp("entrant") / "env"
    run(sys.executable, "-m", "venv", "--without-pip", env)
    pip, *arguments = pasted(server, server.first)[0]
    run(sys.executable, "-m", pip, "--python", env / "bin/python", *arguments, "--no-deps")
    lend_requirements(distribution("pitch-arena"), *env.glob("lib/*/site-packages"))
    return env / "bin"


def test_the_entry_pages_commands_work_for_one_with_a_token_and_a_second_with_an_invite(
    server, installed, tmp_path
):
    cup, invite = server.competition(), server.organise("user", "invite").stdout.strip()
    token = server.entrant(cup, "O'Neil team").token
    for bot, typed in ("ONeil-team@1", token), ("master-bot2@1", f"{invite}\nmaster\n"):
        (home := tmp_path / bot).mkdir()
        options = {"cwd": home, "env": {**os.environ, "XDG_CONFIG_HOME": str(home)}, "input": typed}
        for program, *arguments in pasted(server, cup)[1:]:
            said = run(installed / program, *arguments, **options)
        assert f"is {bot}." in said


def test_where_only_remote_bots_may_enter_the_pages_commands_connect_one(server, tmp_path, monkeypatch):
    cup = server.competition("--takes", "remote")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    _, new, login, connect = (words[1:] for words in pasted(server, cup))
    pitch(*new, cwd=tmp_path)
    pitch(*login, env={}, input=server.entrant(cup, "Far away").token)
    remote = start_pitch(*connect, cwd=tmp_path)
    try:
        server.await_games(cup, "Far-away", 4)
    finally:
        remote.send_signal(signal.SIGINT)
        remote.communicate()


def test_a_server_that_was_installed_from_the_wheel_hands_out_the_same_wheel(server, installed, tmp_path):
    script = "import sys, pitch_arena.web.wheel as w; sys.stdout.buffer.write(w.running_wheel().content)"
    again = subprocess.run([installed / "python", "-c", script], capture_output=True, cwd=tmp_path).stdout
    wheel = http_client(server.pages).get(pasted(server, server.first)[0][-1]).content
    assert again == wheel
    names = zipfile.ZipFile(io.BytesIO(wheel)).namelist()
    assert {"pitch_sdk/v1/referee.proto", "pitch_arena/starters/rust/bot.rs"} <= set(names)


def test_the_entry_page_and_check_list_the_servers_packages(server):
    numpy = f"numpy {version('numpy')}"
    assert numpy in http_client(server.pages).get(f"/c/{server.first}").text
    ann = server.entrant(server.first)
    (server.folder / "needy.py").write_text("import absent\n")
    assert numpy in ann.run("check", server.folder / "needy.py", status=1).stdout


def test_the_reference_has_every_public_name_and_every_part_of_a_view(server):
    page = http_client(server.pages).get("/sdk/reference").text
    for name in [*pitch_sdk.__all__, *Rules().as_dict(), *dir(View)]:
        assert name.startswith("_") or re.search(f"<b>{name}</b>|<code>{name}&nbsp;=", page), name
    assert "<b>players</b>: int = 4" in page


def test_the_rules_page_tells_a_competitions_own_rules(server):
    server.organise("competition", "create", "pairs", "--rules", "partnership", "--games", 1)
    pairs, usual = (
        http_client(server.pages).get(f"/c/{name}/rules").text for name in ("pairs", server.first)
    )
    for words in "even seats play the odd", "from 2 to 5", "the dealer must", "on 21 or more", "or a trump":
        assert (words in pairs, words in usual) == (True, False), words
