"""Nothing lost, and nothing counted twice."""

import os
import subprocess
from collections import Counter
from contextlib import closing

import pytest

from pitch_arena.records.reading import read_records
from support.bots import faults_in, write_bot
from support.commands import pitch, pitch_json, start_pitch, wait_until
from support.postgres import free_port
from support.proxy import Proxy
from support.servers import Server, needs_sandbox


def exported(server, cup):
    server.organise("export", cup, "--record", server.folder / "games")
    return list(read_records(server.folder / "games"))


@pytest.mark.slow
def test_a_killed_server_keeps_all_it_acknowledged_and_goes_on_to_a_final_that_survives_too(tmp_path):
    needs_sandbox()
    with Server(tmp_path) as server:
        cup = server.competition("--games", 100_000, "--final-games", 400)
        ann, bob = server.entrant(cup), server.entrant(cup)
        for name in "old", "new":
            ann.run("submit", write_bot(tmp_path / f"{name}.py", top=f"# {name}"))
        with bob.connect(write_bot(tmp_path / "far.py", bid="time.sleep(0.002)"), "far") as remote:
            server.await_games(cup, "far")
            before = exported(server, cup)
            server.restart()
            assert ann.states() == [("old", "active"), ("new", "active")]
            played = server.games_of(cup, "far")
            server.await_games(cup, "far", played + 4)

            server.organise("competition", "close", cup, "--no-wait")
            wait_until(lambda: "the final is on" in server.log() and server.games_of(cup, "far"))
            server.restart()
            closed = server.organise("competition", "close", cup)
            assert remote.wait(60) == 0
        assert "is closed" in ann.refusal("submit", tmp_path / "old.py")
        assert ann.ask("ratings") == server.ask("ratings", cup)

    records = exported(server, cup)
    by_id = {record.id: record for record in records}
    assert all(by_id[record.id] == record for record in before)
    assert len({record.hands[0].cards for record in records}) == len(by_id) == len(records)
    assert faults_in(records) == set()
    assert not any({"old@1", "new@1"} <= set(record.bots) for record in records)
    assert {name: row["games"] for name, row in server.rows(cup).items()} == dict.fromkeys(
        ["new", "far", "steady", "bold"], 400
    )
    assert set(Counter(place for record in records[-400:] for place in enumerate(record.bots)).values()) == {
        100
    }
    pitch("verify", tmp_path / "games", "--key", closed.stderr.split()[-1])


@pytest.mark.slow
def test_a_restart_just_before_the_close_keeps_a_remote_bot_in_the_final(tmp_path):
    with Server(tmp_path) as server, closing(Proxy(server.port)) as proxy:
        cup = server.first
        server.organise("competition", "edit", cup, "--final-games", 8, "--bank", 2)
        with server.entrant(cup).connect(write_bot(tmp_path / "far.py"), "far", proxy.address) as remote:
            wait_until(lambda: server.ask("status")["competitions"][0]["remote_bots"])
            proxy.is_blocked = True
            server.stop()
            assert "far@1 must connect" in server.organise("competition", "close", cup, status=1).stderr
            server.__enter__()
            wait_until(lambda: server.ask("status")["serving"])
            proxy.is_blocked = False
            server.organise("competition", "close", cup)
            assert remote.wait(60) == 0
        assert (server.rows(cup)["far"]["games"], server.rows(cup)["far"]["faults"]) == (8, 0)

        struck = server.organise("competition", "strike", cup, "bold", "--no-wait").stdout
        assert "must be connected for them: far@1" in struck
        wait_until(lambda: "waiting for far@1" in server.log())
        server.organise("competition", "close", cup, "--force")
        assert server.rows(cup)["far"]["faults"] == 8


@pytest.mark.slow
def test_without_a_sandbox_the_first_start_says_why_and_refuses_uploads(tmp_path):
    (broken := tmp_path / "bin" / "bwrap").parent.mkdir()
    broken.write_text("#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2\nexit 1")
    broken.chmod(0o755)
    address, token = f"127.0.0.1:{free_port()}", pitch("user", "add", "ann").stdout.strip()
    environment = {**os.environ, "PATH": f"{broken.parent}:{os.environ['PATH']}"}
    with start_pitch("serve", "--port", address.split(":")[1], "--web-port", 0, env=environment) as server:
        try:
            assert "Uploads are refused" in server.stderr.readline()
            assert address in server.stdout.readline()
            bot = write_bot(tmp_path / "bot.py")
            assert (
                "no uploads"
                in pitch("submit", bot, "--server", address, env={"PITCH_TOKEN": token}, status=1).stderr
            )
            wait_until(lambda: pitch_json("ratings", "open", "--server", address)["games"])
        finally:
            server.terminate()
            server.communicate()
    assert server.returncode == 0


def test_over_tls_a_client_needs_the_certificate(tmp_path):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=arena"
    subprocess.run(
        [*request.split(), "-addext", "subjectAltName=IP:127.0.0.1", "-out", cert, "-keyout", key], check=True
    )
    with Server(tmp_path, "--tls-cert", cert, "--tls-key", key) as server:
        ann = server.entrant(server.first)
        assert "--tls-ca" in ann.refusal("submissions")
        assert "not a certificate" in ann.refusal("submissions", "--tls-ca", key)
        assert "Left today" in ann.run("submissions", "--tls-ca", cert).stdout
