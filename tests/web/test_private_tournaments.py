"""A local tournament is for organisers, unless the server is for its own machine alone."""

import socket

import grpc
import pytest
from fastapi.routing import iter_route_contexts

from pitch_arena.addresses import Address, SiteUrl
from pitch_arena.hosting.results.visibility import serves_own_machine_alone
from pitch_arena.proxies import TrustedProxies
from pitch_arena.records.reading import read_records
from pitch_arena.web.app import build_app
from pitch_sdk.v1.arena_pb2 import GetStandingsRequest
from pitch_sdk.v1.arena_pb2_grpc import ArenaStub
from support.browser import http_client, organiser_token
from support.servers import Entrant, Server, needs_sandbox

pytestmark = pytest.mark.shared_server


def play_marking(server):
    """Gives the id of one of its games."""
    options = "--players", 2, "--games", 2, "--in-process", "--record", server.folder / "games.jsonl"
    server.organise("tournament", "steady", "bold", "--name", "marking", *options)
    return next(iter(read_records(server.folder / "games.jsonl"))).id


@pytest.fixture(scope="module")
def public(tmp_path_factory):
    """It listens on loopback, and others reach it through a proxy."""
    needs_sandbox()
    server = Server(tmp_path_factory.mktemp("public"), "--insecure", "--public-url", "http://arena.example")
    server.game, server.organiser = play_marking(server), organiser_token(server, "teacher")
    with server:
        yield server


def test_to_all_but_an_organiser_every_page_is_as_if_there_were_no_such_tournament(public):
    values = {"kind": "json", "bot_name": "steady", "game_id": public.game, "table_id": "x"}
    routes = [each.path for each in iter_route_contexts(build_app(None).routes) if each.path]
    paths = {path.format(name="NAME", **values) for path in routes if path.startswith("/c/{name}")}
    for token in None, public.entrant("").token:
        client = http_client(public.pages, token)
        assert "marking" not in client.get("/").text + client.get("/metrics").text
        for path in paths:
            real, absent = (client.get(path.replace("NAME", name)) for name in ("marking", "nothing"))
            assert (real.status_code, real.text.replace("marking", "nothing")) == (
                absent.status_code,
                absent.text,
            )
    organiser = http_client(public.pages, public.organiser)
    assert "marking" in organiser.get("/").text
    shown = {path for path in paths if organiser.get(path.replace("NAME", "marking")).status_code == 200}
    ends = "", "/standings.json", "/bots/steady", "/games.jsonl", f"/games/{public.game}", "/live/replay.json"
    assert shown >= {f"/c/NAME{end}" for end in ends}


@pytest.mark.parametrize("command", ["ratings", "games", "export", "replay"])
def test_only_an_organisers_token_opens_a_tournament_to_a_command(public, tmp_path, command):
    more = {
        "games": ["steady"],
        "export": ["--record", tmp_path / "games"],
        "replay": ["--game", public.game],
    }
    arguments = command, *more.get(command, [])
    for token in "", "pitch_unknown", public.entrant("").token:
        assert "no hosted competition called 'marking'" in Entrant(public, "marking", token).refusal(
            *arguments
        )
    Entrant(public, "marking", public.organiser).run(*arguments)


def test_a_server_for_its_own_machine_shows_a_tournament_but_not_through_a_proxy_it_was_not_told_of(server):
    play_marking(server)
    client = http_client(server.pages)
    signs = {}, {"X-Forwarded-For": "192.0.2.1"}, {"Forwarded": "for=192.0.2.1"}, {"Host": "arena.example"}
    assert [client.get("/c/marking", headers=each).status_code for each in signs] == [200, 404, 404, 404]
    with socket.create_connection(("127.0.0.1", server.web_port)) as bare_nginx:
        bare_nginx.sendall(b"GET /c/marking HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n")
        assert b" 404 " in bare_nginx.makefile("rb").readline()

    with grpc.insecure_channel(server.address) as channel:
        standings, request = ArenaStub(channel).GetStandings, GetStandingsRequest(competition="marking")
        assert len(standings(request).bots) == 2
        with pytest.raises(grpc.RpcError, match="no hosted competition"):
            standings(request, metadata=[("x-forwarded-for", "192.0.2.1")])


@pytest.mark.parametrize(
    ("host", "proxies", "url", "is_alone"),
    [
        ("127.0.0.1", [], None, True),
        ("::1", [], "http://localhost:7421", True),
        ("0.0.0.0", [], None, False),
        ("10.0.0.2", [], "http://127.0.0.1:7421", False),
        ("127.0.0.1", ["127.0.0.1"], None, False),
        ("127.0.0.1", [], "https://tunnel.example:7421", False),
    ],
)
def test_a_server_is_for_its_own_machine_only_if_nothing_leads_others_to_it(host, proxies, url, is_alone):
    site = url and SiteUrl.parse(url)
    assert serves_own_machine_alone(Address(host, 7420), TrustedProxies(proxies), site) is is_alone
