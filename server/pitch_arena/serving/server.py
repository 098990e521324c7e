"""`pitch serve` without its pages: the gRPC services and the scheduling loop."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from typing import TYPE_CHECKING, NamedTuple

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from pitch_arena.addresses import Address, SiteUrl
from pitch_arena.errors import ArenaError
from pitch_arena.hosting.challenges.challenges import call_off_abandoned
from pitch_arena.hosting.entries.submissions import set_uploads_refused
from pitch_arena.hosting.host import Host
from pitch_arena.hosting.organising.changes import create_first_competition
from pitch_arena.hosting.organising.course import upgrade_notice
from pitch_arena.hosting.results.visibility import serves_own_machine_alone
from pitch_arena.proxies import TrustedProxies
from pitch_arena.referee.service import SERVER_OPTIONS, play_service
from pitch_arena.rpc.arena_service import ArenaService
from pitch_arena.rpc.authenticator import Authenticator
from pitch_arena.rpc.remote_bots import RemoteBots
from pitch_arena.scheduler.languages import offer_installed_languages, withdraw_broken_languages
from pitch_arena.scheduler.loop import Scheduler
from pitch_arena.scheduler.runner import open_runner
from pitch_arena.store.async_store import AsyncStore
from pitch_arena.store.competitions import list_competitions
from pitch_sdk.client.channel import SLOW_LINK_MS
from pitch_sdk.v1.arena_pb2_grpc import add_ArenaServicer_to_server

if TYPE_CHECKING:
    from pitch_arena.serving.certificates import Certificate

_RENEWAL_SECONDS = 1
_SERVICES = ("pitch.v1.Referee", "pitch.v1.Arena")
_KEEPALIVE = [
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 20_000),  # for TCP's own acknowledgement, which a dead link never gives
    ("grpc.http2.ping_timeout_ms", SLOW_LINK_MS),
    ("grpc.http2.bdp_probe", 0),  # or a client may send megabytes ahead, which its pings then wait behind
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.min_ping_interval_without_data_ms", 4000),  # clients that ping more often are dropped
    ("grpc.max_connection_idle_ms", 60_000),
    ("grpc.max_concurrent_streams", 64),
]


class Listening(NamedTuple):
    address: Address
    certificate: Certificate | None
    proxies: TrustedProxies


async def serve(
    host: Host,
    listening: Listening,
    opened: Callable[[Address, AsyncStore], AbstractAsyncContextManager[str]],
) -> None:
    """Run until cancelled. `opened` is entered once the port is bound, and gives the pages' address."""
    async with open_runner(host) as runner:
        auth = Authenticator(runner.store, listening.proxies, host)
        arena, remotes = ArenaService(runner, auth), RemoteBots(runner, auth)
        server = grpc.aio.server(
            handlers=[play_service(remotes.admit)], options=[*SERVER_OPTIONS, *_KEEPALIVE]
        )
        add_ArenaServicer_to_server(arena, server)
        await _add_health_and_reflection(server)
        address = _bind(server, listening)
        await runner.store.write(create_first_competition)
        for competition in await runner.store.read(list_competitions, "hosted"):
            if notice := await runner.store.read(upgrade_notice, competition):
                runner.tell(notice)
        await runner.store.write(call_off_abandoned)
        await runner.store.write(set_uploads_refused, runner.uploads_refused)
        installed = await offer_installed_languages(runner)

        async def on_change() -> None:
            arena.announce()
            await remotes.review()

        renewing = asyncio.create_task(_follow_renewals(listening.certificate))
        try:
            async with opened(address, runner.store) as arena.site_url:
                site = SiteUrl.parse(arena.site_url)
                auth.is_for_own_machine = serves_own_machine_alone(address, listening.proxies, site)
                await server.start()  # whoever has called since the port was bound is waiting
                probing = asyncio.create_task(withdraw_broken_languages(runner, installed, host.sandboxed))
                try:
                    await Scheduler(runner, on_change).run()
                finally:
                    probing.cancel()
        finally:
            renewing.cancel()
            await server.stop(None)


async def _follow_renewals(certificate: Certificate | None) -> None:
    while certificate:
        await asyncio.sleep(_RENEWAL_SECONDS)
        await asyncio.to_thread(certificate.refresh)


async def _add_health_and_reflection(server: grpc.aio.Server) -> None:
    checks = health.aio.HealthServicer()
    for name in _SERVICES:
        await checks.set(name, health_pb2.HealthCheckResponse.SERVING)
    health_pb2_grpc.add_HealthServicer_to_server(checks, server)
    reflection.enable_server_reflection([*_SERVICES, health.SERVICE_NAME, reflection.SERVICE_NAME], server)


def _bind(server: grpc.aio.Server, listening: Listening) -> Address:
    wanted = listening.address
    try:
        if listening.certificate:
            port = server.add_secure_port(str(wanted), _credentials(listening.certificate))
        else:
            port = server.add_insecure_port(str(wanted))
    except RuntimeError:
        raise ArenaError(
            f"cannot listen on {wanted}: stop what is using it, or choose another --port"
        ) from None
    return wanted._replace(port=port)


def _credentials(certificate: Certificate) -> grpc.ServerCredentials:
    def current() -> grpc.ServerCertificateConfiguration:
        """gRPC asks at each new connection."""
        pair = certificate.current
        return grpc.ssl_server_certificate_configuration([(pair.key, pair.chain)])

    return grpc.dynamic_ssl_server_credentials(current(), current)
