"""`pitch serve`"""

import asyncio
import logging
import os
import platform
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pitch_arena.addresses import DEFAULT_PORT, DEFAULT_WEB_PORT, Address, SiteUrl
from pitch_arena.cli import options
from pitch_arena.cli.interrupts import run_interruptibly
from pitch_arena.cli.output import say, show
from pitch_arena.cli.stores import StoreOptions
from pitch_arena.engine.worker_pool import WorkerOptions
from pitch_arena.errors import ArenaError, UsageError
from pitch_arena.hosting.accounts.accounts import all_accounts
from pitch_arena.hosting.accounts.school import CALLBACK, School
from pitch_arena.hosting.accounts.sessions import set_site_url
from pitch_arena.hosting.heartbeat import new_heartbeat
from pitch_arena.hosting.host import Host
from pitch_arena.hosting.outbox import set_sends_mail
from pitch_arena.proxies import THIS_MACHINE, TrustedProxies
from pitch_arena.serving import server
from pitch_arena.serving.mail_sender import sending_mail
from pitch_arena.serving.pages_process import serving_pages
from pitch_arena.serving.smtp import PASSWORD_VARIABLE, MailServer
from pitch_arena.store.async_store import AsyncStore
from pitch_arena.web import editor_bundle

if TYPE_CHECKING:
    from pitch_arena.serving.certificates import Certificate


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on. 0.0.0.0 is every one.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="For bots and entrants.")] = DEFAULT_PORT,
    web_port: Annotated[int, typer.Option(min=0, max=65535, help="For the pages.")] = DEFAULT_WEB_PORT,
    tls_cert: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Turns TLS on, for both ports.")
    ] = None,
    tls_key: Annotated[Path | None, typer.Option(metavar="FILE", help="The certificate's key.")] = None,
    public_url: Annotated[
        str | None, typer.Option(metavar="URL", help="Where visitors find the pages, as behind a proxy.")
    ] = None,
    trusted_proxy: Annotated[
        list[str] | None, typer.Option(metavar="IP", help="The proxy's address, if it is on another machine.")
    ] = None,
    smtp: Annotated[
        str | None,
        typer.Option(
            metavar="URL", help=f"The mail server, as smtp://HOST:PORT. Its password is {PASSWORD_VARIABLE}."
        ),
    ] = None,
    mail_from: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Whom mail comes from.")] = None,
    insecure: Annotated[
        bool, typer.Option("--insecure", help="Let tokens and Dask's traffic leave this machine in clear.")
    ] = False,
    oidc_issuer: Annotated[
        str | None, typer.Option(metavar="URL", help="Let a class sign in with its school's OpenID Connect.")
    ] = None,
    oidc_client_id: Annotated[
        str | None,
        typer.Option(metavar="ID", help="This server's id there. Its secret is PITCH_OIDC_SECRET."),
    ] = None,
    oidc_claim: Annotated[
        str | None,
        typer.Option(metavar="KIND=CLAIM", help="The claim that holds a class list's id, email or username."),
    ] = None,
    no_sandbox: options.NoSandboxOption = False,
    workers: options.WorkersOption = None,
    scheduler: options.SchedulerOption = None,
    *,
    storage: StoreOptions,
) -> None:
    """Host competitions: take submissions, play them in a sandbox, and serve the standings.

    The first start opens a competition called open. Ctrl-C stops the server, and it goes on where it was.

    Example: pitch serve --host 0.0.0.0 --tls-cert cert.pem --tls-key key.pem
    """
    if platform.system() != "Linux":
        raise ArenaError("hosting needs Linux: run pitch serve there, or in WSL 2 or a virtual machine")
    site = _site(public_url, insecure)
    school = _school(oidc_issuer, oidc_client_id, oidc_claim)
    is_proxied = site is not None and site.address.port != web_port
    proxies = TrustedProxies(trusted_proxy or (THIS_MACHINE if is_proxied else ()))
    wanted_address = Address(host.strip("[]"), port)
    certificate = _certificate(wanted_address, tls_cert, tls_key, insecure)
    mail_server = _mail_server(smtp, mail_from, site, wanted_address, insecure)
    listening = server.Listening(wanted_address, certificate, proxies)
    folder, wanted = storage.folder, WorkerOptions(workers, scheduler, insecure).checked()
    in_clear = insecure and not certificate

    # While a house bot moves in this process, `sys.stderr` is its log, so other threads must not look it up.
    tell = partial(say, stream=sys.stderr)

    @asynccontextmanager
    async def opened(address: Address, store: AsyncStore) -> AsyncIterator[str]:
        await asyncio.wrap_future(own_pages.open(str(site.address if site and is_proxied else address)))
        pages = str(site or own_pages.address)
        await store.write(set_site_url, pages)
        await store.write(set_sends_mail, bool(mail_server))
        accounts = await store.read(all_accounts)
        show(f"Arena: {address}\nPages: {pages}")
        if is_proxied:
            say(f"The proxy must pass the pages to {own_pages.address}, and gRPC to {address}.")
        if not editor_bundle.has_editor():
            say(editor_bundle.HOW_TO_GET_IT)
        if school:
            say(f"The school's sign-in must know this redirect address: {pages}{CALLBACK}")
        if not any(account.is_organiser for account in accounts):
            say(
                "To run it from a browser: pitch user add NAME --organiser prints a token, "
                f"with which you sign in at {pages}/login"
            )
        then = site.login_command() if site else f"pitch login {address}" + " --insecure" * in_clear
        say(
            "Next: pitch user invite prints a link for entrants, and pitch user add NAME a token. "
            f"In a terminal, an entrant runs {then}, then pitch new mybot and pitch submit mybot\n"
            "To grade a class, follow the checklist in docs/course.md."
        )
        with sending_mail(store.sync, mail_server, tell) if mail_server else nullcontext():
            yield pages

    with (
        storage.opened() as store,
        store.sole_scheduler(patience=1),
        new_heartbeat() as heartbeat,
        serving_pages(
            folder,
            storage.db,
            wanted_address.host,
            web_port,
            insecure=in_clear,
            public_url=site,
            proxies=proxies,
            tls=certificate,
            heartbeat=heartbeat,
            sandboxed=not no_sandbox,
            school=school,
        ) as own_pages,
    ):
        machine = Host(store, folder, not no_sandbox, wanted, tell, heartbeat)
        if problem := machine.sandbox_problem():
            say(
                f"Uploads are refused, as {problem}\nHouse and remote bots play. "
                "--no-sandbox takes uploads anyway."
            )
        elif no_sandbox:
            say("Warning: submitted code runs with all your rights, and can read the store and the deal key.")
        logging.basicConfig(stream=sys.stderr, format="%(message)s")  # as for `tell`
        with suppress(KeyboardInterrupt):
            run_interruptibly(server.serve(machine, listening, opened))
    say("Stopped. Every finished game is stored.")


def _site(public_url: str | None, insecure: bool) -> SiteUrl | None:
    site = SiteUrl.parse(public_url) if public_url else None
    if site and site.is_in_clear and not insecure:
        raise UsageError(
            f"at {site}, tokens would travel in clear: give an https:// address, "
            "or --insecure on a network that you trust"
        )
    return site


def _mail_server(
    url: str | None, mail_from: str | None, site: SiteUrl | None, address: Address, insecure: bool
) -> MailServer | None:
    if url is None and mail_from is None:
        return None
    if not (url and mail_from):
        raise UsageError("mail needs both --smtp and --mail-from")
    if not (site or address.is_loopback):
        raise UsageError("mail needs --public-url, which says where its links lead")
    return MailServer.parse(url, mail_from, os.environ.get(PASSWORD_VARIABLE, ""), insecure)


def _school(issuer: str | None, client_id: str | None, claim: str | None) -> School | None:
    if not (issuer or client_id or claim):
        return None
    if not (issuer and client_id):
        raise UsageError("school sign-in needs both --oidc-issuer and --oidc-client-id")
    if not (secret := os.environ.get("PITCH_OIDC_SECRET", "").strip()):
        raise UsageError("school sign-in needs the client's secret: put it in PITCH_OIDC_SECRET")
    return School(issuer.strip(), client_id.strip(), secret, claim or "").checked()


def _certificate(
    address: Address, chain: Path | None, key: Path | None, insecure: bool
) -> "Certificate | None":
    if chain and key:
        from pitch_arena.serving.certificates import Certificate

        return Certificate(chain, key, say)
    if chain or key:
        raise UsageError("TLS needs both --tls-cert and --tls-key")
    if not (insecure or address.is_loopback):
        raise UsageError(
            f"on {address.host}, tokens would travel in clear: give --tls-cert and --tls-key, "
            "or --insecure on a network that you trust"
        )
    return None
