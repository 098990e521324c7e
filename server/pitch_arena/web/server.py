"""The pages' process. `web.process` starts it, and gives its orders on standard input."""

import json
import os
import socket
import sys
import threading
from pathlib import Path

_NICENESS = 2  # games come first, but much more and a busy machine starves the pages


def main() -> None:
    orders = json.loads(sys.stdin.readline())
    threading.Thread(target=_end_with_parent, daemon=True).start()

    # Imported only now, so that the parent's end is noticed meanwhile.
    import uvicorn

    from pitch_arena.store.database import Store
    from pitch_arena.store.location import locate
    from pitch_arena.web.app import build_app
    from pitch_arena.web.site import Site

    store = Store(locate(Path(orders["data"]), orders["db"]))
    certificate, key = orders["tls"] or (None, None)
    config = uvicorn.Config(
        build_app(Site(store, orders["arena"], orders["login_options"])),
        ssl_certfile=certificate,
        ssl_keyfile=key,
        log_level="error",
        server_header=False,
        ws="none",
    )
    if sys.platform != "win32":
        os.nice(_NICENESS)
    uvicorn.Server(config).run([socket.socket(fileno=orders["listener"])])


def _end_with_parent() -> None:
    sys.stdin.read()
    os._exit(0)


if __name__ == "__main__":
    main()
