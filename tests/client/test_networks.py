"""The entrant's commands on slow links, behind proxies, and with no terminal."""

import os
import random
import subprocess
from contextlib import closing

import pytest

from pitch_arena.addresses import Address
from pitch_arena.client.login import Login
from support.bots import write_bot
from support.commands import pitch, start_pitch
from support.postgres import free_port
from support.proxy import ConnectProxy, Proxy

pytestmark = pytest.mark.shared_server

FAR = "arena.test:7420"  # only the tests' proxy knows the way there


@pytest.fixture(autouse=True)
def own_settings(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.mark.slow
def test_an_upload_survives_an_uplink_that_holds_pings_up_for_over_ten_seconds(server, tmp_path):
    ann, folder = server.entrant(server.first), tmp_path / "heavy"
    folder.mkdir()
    write_bot(folder / "bot.py")
    (folder / "weights").write_bytes(random.Random(1).randbytes(500_000))
    with closing(Proxy(server.port, delay=0.05, rate=20_000)) as proxy:
        where = "--server", proxy.address, "--competition", server.first
        done = pitch("submit", folder, *where, env={"PITCH_TOKEN": ann.token})
    assert "is playing" in done.stdout


@pytest.mark.slow
def test_a_remote_bot_dials_again_when_its_link_goes_silent(server, tmp_path):
    ann = server.entrant(cup := server.competition("--bank", 100))
    far = write_bot(tmp_path / "far.py")
    with closing(Proxy(server.port)) as proxy, ann.connect(far, "far", proxy.address) as bot:
        proxy.silence()
        assert any("Lost the server" in line for line in bot.stderr)
        assert any("is connected" in line for line in bot.stderr)
        server.await_games(cup, "far")
        assert "suspended" not in server.log()
        bot.terminate()
        bot.communicate()
    assert server.rows(cup)["far"]["faults"] == 0


def test_calls_and_streams_go_through_the_proxy_and_the_launched_bot_does_not(server, tmp_path, monkeypatch):
    ann = server.entrant(cup := server.competition())
    with closing(ConnectProxy(server.port)) as proxy:
        monkeypatch.setenv("HTTPS_PROXY", f"http://{proxy.address}")
        monkeypatch.setenv("http_proxy", f"http://{proxy.address}")
        ann.run("submissions")
        assert proxy.asked == []
        assert ann.name in pitch("login", FAR, "--insecure", env={"PITCH_TOKEN": ann.token}).stdout
        with ann.connect(write_bot(tmp_path / "proxied.py"), "proxied", FAR) as bot:
            server.await_games(cup, "proxied")
            bot.terminate()
            bot.communicate()
        assert set(proxy.asked) == {FAR}


def test_a_proxy_that_fails_is_named_without_its_password():
    dead_end = f"127.0.0.1:{free_port()}"
    settings = {"https_proxy": f"http://ann:secret@{dead_end}"}
    said = pitch("ratings", "--server", FAR, env=settings, status=1).stderr
    assert f"the proxy {dead_end}" in said
    assert "secret" not in said


@pytest.mark.parametrize(
    ("address", "settings", "proxy"),
    [
        (FAR, {}, None),
        (FAR, {"https_proxy": "gate:3128"}, "http://gate:3128"),
        (FAR, {"ALL_PROXY": "http://gate:3128/"}, "http://gate:3128/"),
        (FAR, {"all_proxy": "socks5://gate:1080"}, None),
        (FAR, {"https_proxy": "gate:3128", "NO_PROXY": "other, .test"}, None),
        *[
            (own, {"https_proxy": "gate:3128"}, None)
            for own in ("localhost", "127.0.0.2", "[::1]", "0.0.0.0", "arena.localhost")
        ],
    ],
)
def test_the_proxy_is_the_one_that_the_settings_give(monkeypatch, address, settings, proxy):
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    assert Login(Address.parse(address)).proxy() == proxy


def test_a_name_is_looked_up_by_the_system(server):
    # The system reads this as loopback. gRPC's own resolver does not, as with VPN and .local names.
    pitch("ratings", server.first, "--server", f"127.1:{server.port}", "--insecure", env={})


@pytest.mark.parametrize("ending", ["", "\r\n"])
def test_login_takes_a_token_from_a_pipe_that_stays_open(server, ending):
    ann = server.entrant(server.first)
    with start_pitch("login", server.address, stdin=subprocess.PIPE) as login:
        print(ann.token, end=ending, file=login.stdin, flush=True)
        assert login.wait(60) == 0
        assert ann.name in login.stdout.read()
