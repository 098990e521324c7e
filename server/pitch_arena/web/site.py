"""What every page needs to know."""

import re
from typing import NamedTuple

from pitch_arena.store.database import Store


class Site(NamedTuple):
    store: Store
    arena: str
    """The HOST:PORT that entrants log in to."""
    login_options: str = ""

    def login_command(self, visited_host: str) -> str:
        """A server that listens on every address is named as the visitor reached it."""
        host, _, port = self.arena.rpartition(":")
        if host in ("0.0.0.0", "[::]") and re.fullmatch(r"[\w.:-]+", visited_host):
            host = f"[{visited_host}]" if ":" in visited_host else visited_host
        return f"pitch login {host}:{port} {self.login_options}".strip()
