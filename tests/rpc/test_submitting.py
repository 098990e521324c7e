import asyncio
import io
import os
import stat
import zipfile
from pathlib import Path

import grpc
import psutil
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

from pitch_arena.hosting.accounts.failed_logins import FAILED_LOGINS
from pitch_arena.records.reading import read_records
from pitch_arena.rpc.open_calls import STREAMS_PER_ACCOUNT
from pitch_sdk.v1 import arena_pb2 as wire
from pitch_sdk.v1.arena_pb2_grpc import ArenaStub
from pitch_sdk.v1.referee_pb2 import BotMessage, Hello
from pitch_sdk.v1.referee_pb2_grpc import RefereeStub
from support.bots import write_bot
from support.commands import pitch, wait_until
from support.postgres import free_port


@pytest.fixture
def channel(server):
    with grpc.insecure_channel(server.address) as opened:
        yield opened


def status_of(call):
    with pytest.raises(grpc.RpcError) as refusal:
        call()
    return refusal.value.code().name


def bearer(token):
    return [("authorization", f"Bearer {token}")]


def zipped(*members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in [("bot.py", ""), *members]:
            archive.writestr(name, content)
    return file.getvalue()


def test_the_four_commands_are_the_whole_path(server, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    cup, token = server.competition(), server.organise("user", "add", "Zoë").stdout
    assert "as Zoë" in pitch("login", server.address, input=f"  {token}\r\n", env={}).stdout
    (saved,) = (tmp_path / "config").rglob("*.json")
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600
    assert not any(
        token.strip().encode() in file.read_bytes() for file in server.data.iterdir() if file.is_file()
    )

    bot = write_bot(tmp_path / "mybot.py", bid=r"print('\x1b[2Jhello')")
    bot.chmod(0o600)
    assert "several competitions" in pitch("submit", bot, status=2).stderr
    assert f"{server.pages}/c/{cup}" in pitch("submit", bot, "--competition", cup).stdout
    server.await_games(cup, "mybot")
    assert server.rows(cup)["mybot"]["version"] == 1
    assert r"\x1b[2Jhello" in pitch("logs", "mybot", "--competition", cup).stdout


@pytest.mark.slow
def test_a_failed_check_leaves_the_old_version_and_a_passed_one_replaces_it(server, tmp_path):
    ann = server.entrant(cup := server.competition())
    ann.run("submit", write_bot(tmp_path / "ace.py"))
    server.await_games(cup, "ace")
    report = ann.run("submit", write_bot(tmp_path / "ace.py", play="1 / 0"), status=1).stdout
    assert "ZeroDivisionError" in report
    assert "Version 1 plays on" in report
    assert "SyntaxError" in ann.run("submit", write_bot(tmp_path / "ace.py", top="("), status=1).stdout
    ann.run("submit", write_bot(tmp_path / "ace.py", top="# better"), "--name", "ACE")
    assert [state for _, state in ann.states()] == ["replaced", "rejected", "rejected", "active"]
    wait_until(lambda: server.rows(cup).get("ace", {}).get("version") == 4)
    ann.run("export", "--record", tmp_path / "games")
    assert {"ace@1", "ace@4"} <= {bot for record in read_records(tmp_path / "games") for bot in record.bots}
    ann.run("withdraw", "ace")
    assert "ace" not in server.rows(cup)


def test_only_its_owner_replaces_withdraws_or_reads_a_bot(server, tmp_path):
    cup, bot = (
        server.competition("--bots-per-entrant", 1, "--submissions-per-day", 1),
        write_bot(tmp_path / "b.py"),
    )
    ann, bob = server.entrant(cup), server.entrant(cup)
    ann.run("submit", bot, "--name", "Straße")
    assert "another entrant" in bob.refusal("submit", bot, "--name", "ＳＴＲＡＳＳＥ")
    assert "another entrant" in bob.refusal("logs", "Straße")
    assert "another entrant" in bob.refusal("withdraw", "Straße")
    assert "another entrant" in bob.refusal("challenge", "Straße", "steady")
    assert "house bot" in bob.refusal("submit", bot, "--name", "Master")
    assert "1 to 40" in bob.refusal("submit", bot, "--name", "../x", status=2)
    assert "may have 1 bot" in ann.refusal("submit", bot, "--name", "second")
    assert "today's 1 submission" in ann.refusal("submit", bot, "--name", "Straße")


@pytest.mark.parametrize(
    ("archive", "size", "status"),
    [
        (lambda: zipped(("../out.py", "")), None, "INVALID_ARGUMENT"),
        (lambda: zipped(("/abs.py", "")), None, "INVALID_ARGUMENT"),
        (lambda: b"not a zip", None, "INVALID_ARGUMENT"),
        (zipped, 999, "INVALID_ARGUMENT"),
        (zipped, 51 << 20, "RESOURCE_EXHAUSTED"),
        (lambda: zipped(("bomb", bytes(201 << 20))), None, "RESOURCE_EXHAUSTED"),
        (lambda: zipped(*[(f"{n}.txt", "") for n in range(1000)]), None, "RESOURCE_EXHAUSTED"),
    ],
)
def test_a_bad_upload_is_refused_and_leaves_nothing(server, channel, archive, size, status):
    ann, data = server.entrant(server.first), archive()
    parts = [
        wire.SubmitRequest(upload=wire.Upload(competition=server.first, name="x", size=size or len(data)))
    ]
    parts += [wire.SubmitRequest(chunk=data[at : at + 500_000]) for at in range(0, len(data), 500_000)]
    assert status_of(lambda: ArenaStub(channel).Submit(iter(parts), metadata=bearer(ann.token))) == status
    assert ann.states() == []


def test_an_oversized_message_and_too_many_streams_are_refused(server, channel):
    ann, arena = server.entrant(server.first), ArenaStub(channel)
    assert status_of(lambda: arena.SignUp(wire.SignUpRequest(name="x" * 2_000_000))) == "RESOURCE_EXHAUSTED"

    async def hold_streams_open():
        async with grpc.aio.insecure_channel(server.address) as link:
            calls = [
                ArenaStub(link).Submit(metadata=bearer(ann.token)) for _ in range(STREAMS_PER_ACCOUNT + 1)
            ]
            return await next(asyncio.as_completed([call.code() for call in calls]))

    assert asyncio.run(hold_streams_open()).name == "RESOURCE_EXHAUSTED"
    wait_until(lambda: ann.run("submissions", status=None).returncode == 0)


def test_tokens_are_revoked_renewed_and_given_for_an_invite(server, channel, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    ann = server.entrant(server.first)
    server.organise("user", "revoke", ann.name)
    assert "revoked" in ann.refusal("submissions")
    assert {"name": ann.name, "state": "revoked"} in server.ask("user", "list")["users"]
    ann.token = server.organise("user", "token", ann.name).stdout.strip()
    code = server.organise("user", "invite", "--uses", 1).stdout
    pitch("login", server.address, "--invite", code, "--name", "newcomer")
    pitch("submissions", "--competition", server.first)
    pitch("login", server.address, "--invite", code, "--name", "latecomer", status=1)

    def guess():
        return status_of(
            lambda: ArenaStub(channel).GetAccount(wire.GetAccountRequest(), metadata=bearer("x"))
        )

    statuses = [guess() for _ in range(FAILED_LOGINS + 1)]
    assert (statuses[0], statuses[-1]) == ("UNAUTHENTICATED", "RESOURCE_EXHAUSTED")
    assert ann.states() == []


def test_health_reflection_and_the_protocols_version(channel):
    reply = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(service="pitch.v1.Arena"))
    assert reply.status == reply.SERVING
    assert {"pitch.v1.Arena", "pitch.v1.Referee"} <= set(
        ProtoReflectionDescriptorDatabase(channel).get_services()
    )
    future = iter([BotMessage(hello=Hello(version=2))])
    assert status_of(lambda: next(RefereeStub(channel).Play(future))) == "FAILED_PRECONDITION"


def test_standings_and_games_come_in_pages(server, channel):
    cup = server.competition("--games", 1, with_master=True)
    wait_until(lambda: len(server.rows(cup)) == 5)
    for call, kind, field in (
        (ArenaStub(channel).GetStandings, wire.GetStandingsRequest, "bots"),
        (ArenaStub(channel).ListGames, wire.ListGamesRequest, "records"),
    ):

        def pages_agree(call=call, kind=kind, field=field):
            pages = [call(kind(competition=cup, page_size=3))]
            while token := pages[-1].next_page_token:
                pages.append(call(kind(competition=cup, page_size=3, page_token=token)))
            whole = getattr(call(kind(competition=cup)), field)
            return len(pages) > 1 and [item for page in pages for item in getattr(page, field)] == list(whole)

        wait_until(pages_agree)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("bid", "limit", "reason"),
    [("time.sleep(0.1)", 0.005, "mean move time"), ("1 / 0", 1, "faulted in")],
)
def test_a_slow_or_faulty_bot_is_suspended_and_told_why(server, tmp_path, bid, limit, reason):
    # The check's games are few, so a bot can pass it and still fail later.
    top, methods = "games = iter(range(10**6))", "def __init__(self): self.doomed = next(games) >= 96"
    ann = server.entrant(cup := server.competition("--games", 16, "--mean-move-time", limit))
    ann.run("submit", write_bot(tmp_path / "bad.py", top=top, methods=methods, bid=bid), status=None)
    wait_until(lambda: ann.states() == [("bad", "suspended")])
    assert reason in ann.run("logs", "bad").stdout.splitlines()[-1]
    wait_until(lambda: "suspended" in ann.run("ratings").stdout)
    assert [each["suspended"] for each in server.ask("status")["competitions"] if each["name"] == cup] == [
        ["bad@1"]
    ]
    wait_until(lambda: f"{cup}: bad@1 is suspended: " in server.log())

    server.organise("competition", "edit", cup, "--games", 10_000)
    server.organise("competition", "reinstate", cup, "bad")
    wait_until(lambda: ann.states() == [("bad", "suspended")])
    actions = [each["action"] for each in server.ask("competition", "log", cup)["actions"]]
    assert actions[-4:] == ["suspend", "edit", "reinstate", "suspend"]
    server.organise("competition", "edit", cup, "--games", 1)


def test_a_second_server_on_the_store_or_the_port_is_refused(server, tmp_path):
    ports = "--port", free_port(), "--web-port", free_port()
    assert "another `pitch serve`" in server.organise("serve", *ports, status=1).stderr
    assert "--port" in pitch("serve", *ports, "--port", server.port, status=1).stderr
    assert "--web-port" in pitch("serve", *ports, "--web-port", server.web_port, status=1).stderr
    assert "--insecure" in pitch("serve", "--host", "0.0.0.0", status=2).stderr


def test_a_server_whose_pages_cannot_start_says_why_and_stops(tmp_path):
    (tmp_path / "uvicorn.py").write_text("raise ImportError('half installed')")
    done = pitch("serve", "--port", 0, "--web-port", 0, env={"PYTHONPATH": str(tmp_path)}, status=1)
    assert done.stdout == "" and "half installed" in done.stderr and "pages could not start" in done.stderr


def test_the_code_of_an_old_version_does_not_stay_in_the_servers_scratch_folder(server, tmp_path):
    ann = server.entrant(server.first)
    for version in 1, 2:
        ann.run("submit", write_bot(tmp_path / "aging.py", top=f"# version {version} in {tmp_path}"))
    reaper = next(c for c in psutil.Process(server.process.pid).children() if "reaper" in str(c.cmdline()))
    old, new = [
        Path(reaper.cmdline()[-1], f"{row['hash']}.zip") for row in ann.ask("submissions")["submissions"]
    ]
    for path in old, new:
        os.utime(path, (0, 0))
    server.organise("competition", "edit", server.first)
    wait_until(lambda: not old.exists())
    assert new.exists()
