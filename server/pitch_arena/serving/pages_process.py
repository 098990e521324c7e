"""The pages' own process, so that no visitor can hold up the referee: starting it, and its `main`."""

from __future__ import annotations

import gc
import json
import logging
import os
import socket
import ssl
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.connection import wait
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pitch_arena.addresses import SiteUrl
from pitch_arena.errors import ArenaError
from pitch_arena.hosting.accounts.school import School
from pitch_arena.hosting.heartbeat import Heartbeat
from pitch_arena.proxies import TrustedProxies

if TYPE_CHECKING:
    from pitch_arena.serving.certificates import Certificate

_POLL_SECONDS = 1.0
_NICENESS = 2  # games come first, but much more and a busy machine starves the pages
_log = logging.getLogger(__name__)


class Pages:
    """Their process loads its code while the arena starts, and serves once it is opened."""

    def __init__(self, address: str) -> None:
        self.address = address
        self.arena_address: Future[str] = Future()
        self.started: Future[None] = Future()
        self.started.set_running_or_notify_cancel()  # so that one who stops waiting cannot cancel it

    def open(self, arena_address: str) -> Future[None]:
        """The future is done once they answer. `arena_address` is the HOST:PORT that entrants log in to."""
        self.arena_address.set_result(arena_address)
        return self.started


@contextmanager
def serving_pages(
    data: Path,
    db: str | None,
    host: str,
    port: int,
    *,
    insecure: bool = False,
    public_url: SiteUrl | None = None,
    proxies: TrustedProxies | None = None,
    tls: Certificate | None = None,
    heartbeat: Heartbeat | None = None,
    sandboxed: bool = True,
    school: School | None = None,
) -> Iterator[Pages]:
    """Serve the pages within the block. Port 0 takes any free one.

    `insecure` lets entrants' tokens travel in clear. The pages follow the renewals of `tls`. The process
    is started again if it dies, and ends with this one, even a killed one.
    """
    with _listen(host.strip("[]"), port) as listener:
        settings = {
            "data": str(data),
            "db": db,
            "insecure": insecure,
            "sandboxed": sandboxed,
            "school": school,
            "public_url": public_url and str(public_url),
            "proxies": [str(network) for network in proxies.networks] if proxies else [],
            "listener": listener.fileno(),
            "heartbeat": heartbeat and heartbeat.descriptor,
        }
        shared = [heartbeat.descriptor] if heartbeat else []
        pages = Pages(f"{'https' if tls else 'http'}://{_visitable(listener)}")
        stopping = threading.Event()
        supervisor = threading.Thread(
            target=_keep_running,
            args=(partial(_run_once, settings, pages, tls, listener, shared, stopping), pages, stopping),
            name="pages",
            daemon=True,
        )
        supervisor.start()
        try:
            yield pages
        finally:
            stopping.set()
            pages.arena_address.cancel()
            supervisor.join()


def _listen(host: str, port: int) -> socket.socket:
    """Bound here, so that a port in use is refused at once and early visitors wait rather than fail."""
    try:
        if ":" not in host:
            return socket.create_server((host, port), backlog=512)
        return socket.create_server((host, port), family=socket.AF_INET6, dualstack_ipv6=host == "::")
    except (OSError, OverflowError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise ArenaError(f"the pages cannot use {host}:{port} ({cause}): choose another --web-port") from None


def _visitable(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def _keep_running(run_once: Callable[[], int], pages: Pages, stopping: threading.Event) -> None:
    try:
        while True:
            status = run_once()
            if not pages.started.done() or stopping.wait(_POLL_SECONDS):
                return
            _log.warning("The pages' process ended with status %d. Starting it again.", status)
    finally:
        if not pages.started.done():
            pages.started.set_exception(ArenaError("the pages could not start: see the error above"))


def _run_once(
    settings: dict[str, Any],
    pages: Pages,
    tls: Certificate | None,
    listener: socket.socket,
    shared: list[int],
    stopping: threading.Event,
) -> int:
    # The settings may hold a password, so they go by a pipe. The child exits when the pipe closes.
    child = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        pass_fds=[listener.fileno(), *shared],
        start_new_session=True,  # Linux shares the cores out by session, and Ctrl-C is the parent's
    )
    assert child.stdin and child.stdout
    with child:
        with suppress(CancelledError, BrokenPipeError):  # the arena could not start, or the child has died
            message, sent = settings | {"arena": pages.arena_address.result()}, _pem_of(tls)
            child.stdin.write(f"{json.dumps(message)}\n{json.dumps(sent)}\n".encode())
            # `select` takes no descriptor over 1,023, as a busy server's may be.
            while not (stopping.is_set() or wait([child.stdout.fileno()], _POLL_SECONDS)):
                pass
            if not stopping.is_set() and child.stdout.read(1) and not pages.started.done():
                pages.started.set_result(None)
            while child.poll() is None and not stopping.wait(_POLL_SECONDS):
                if (pem := _pem_of(tls)) != sent:
                    child.stdin.write(f"{json.dumps(pem)}\n".encode())
                    sent = pem
        child.kill()
    return child.returncode


def _pem_of(tls: Certificate | None) -> str | None:
    """The child is sent this, and not the files' names, since they may hold a bad renewal."""
    if tls is None:
        return None
    pair = tls.current
    return (pair.key + pair.chain).decode()


class _RenewableTls:
    def __init__(self, pem: str) -> None:
        self.renew(pem)
        self.context = self._latest
        self.context.sni_callback = self._use_latest

    def renew(self, pem: str) -> None:
        # A new context, since an old one would go on offering a key of another kind.
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        with tempfile.TemporaryDirectory() as folder:  # `ssl` loads only from files
            file = Path(folder, "pair.pem")
            file.write_text(pem, encoding="ascii")
            context.load_cert_chain(file)
        self._latest = context

    def _use_latest(self, connection: ssl.SSLSocket | ssl.SSLObject, *_: object) -> None:
        connection.context = self._latest


def main() -> None:
    gc.disable()  # starting makes many objects and frees few, so collecting only delays the first page
    # The parent imports this module too, and needs none of these.
    import uvicorn

    from pitch_arena.store.database import Store
    from pitch_arena.store.location import locate
    from pitch_arena.web.app import build_app
    from pitch_arena.web.site import Site

    if not (line := sys.stdin.readline()):
        return  # the parent has ended
    settings, pem = json.loads(line), json.loads(sys.stdin.readline())
    tls = _RenewableTls(pem) if pem else None
    threading.Thread(target=_follow_parent, args=(tls,), daemon=True).start()
    data = Path(settings["data"])
    store = Store(locate(data, settings["db"]))
    public_url = SiteUrl.parse(settings["public_url"]) if settings["public_url"] else None
    proxies = TrustedProxies(settings["proxies"])
    heartbeat = Heartbeat(settings["heartbeat"]) if settings["heartbeat"] else None
    arena, insecure, sandboxed = settings["arena"], settings["insecure"], settings["sandboxed"]
    school = School(*settings["school"]) if settings["school"] else None
    config = uvicorn.Config(
        build_app(
            Site(
                store,
                data,
                arena,
                insecure,
                public_url,
                proxies,
                heartbeat,
                sandboxed=sandboxed,
                school=school,
            )
        ),
        log_level="error",
        proxy_headers=False,  # the site reads them, by the same rule as gRPC
        server_header=False,
        ws="none",
    )
    config.load()
    config.ssl = tls.context if tls else None
    if sys.platform != "win32":
        os.nice(_NICENESS)
    gc.freeze()
    gc.enable()
    print("ready", flush=True)
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # nobody reads on
    uvicorn.Server(config).run([socket.socket(fileno=settings["listener"])])


def _follow_parent(tls: _RenewableTls | None) -> None:
    """Take each renewed certificate that it sends, and end when it does."""
    try:
        for line in sys.stdin:
            if tls:
                tls.renew(json.loads(line))
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
