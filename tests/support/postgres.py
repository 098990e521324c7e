"""A real PostgreSQL server for the tests, on loopback."""

import atexit
import functools
import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

PASSWORD = "never-shown-7f3a"
# Popen's own `user=` needs a real fork, which is not safe beside gRPC's threads.
_AS_NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
_database_numbers = itertools.count(1)


class Postgres:
    """`with Postgres() as server:` starts one, or skips the test if none is installed."""

    def __init__(self):
        self.programs = _programs()
        self.port = free_port()
        # Not under pytest's folder, which the unprivileged user could not enter.
        self.folder = Path(tempfile.mkdtemp(prefix="pitch-postgres-"))
        # PostgreSQL refuses to run as root.
        self._as_nobody = _AS_NOBODY if os.getuid() == 0 else []
        if self._as_nobody:
            os.chown(self.folder, 65534, 65534)

    def __enter__(self):
        (self.folder / "password").write_text(PASSWORD)
        (self.folder / "password").chmod(0o644)
        self._run("initdb", "-U", "pitch", "--pwfile=password", "--auth=password", "-E", "UTF8", "--no-sync")
        with (self.folder / "data/postgresql.conf").open("a") as settings:
            settings.write(f"listen_addresses = '127.0.0.1'\nport = {self.port}\n")
            # Only a power cut needs fsync: the tests kill the server and not the machine.
            settings.write("unix_socket_directories = ''\nfsync = off\n")
        self.start()
        return self

    def __exit__(self, *_):
        if (self.folder / "data/postmaster.pid").exists():
            self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        self._run("pg_ctl", "start", "--wait", "--log=log")

    def stop(self):
        """Stop as a crash would, with no checkpoint and no goodbye to the clients."""
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def url(self, database):
        return f"postgresql://pitch:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_database(self, options=""):
        """The address of an empty database."""
        import psycopg

        name = f"store_{next(_database_numbers)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} {options}")
        return self.url(name)

    def _run(self, program, *arguments):
        command = [*self._as_nobody, self.programs / program, "-D", "data", *arguments]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


@functools.cache
def shared_postgres():
    """One server for all the tests of this process. A test that stops it must start it again."""
    server = Postgres().__enter__()
    atexit.register(server.__exit__)
    return server


def free_port():
    """A closed connection lingers on it for a minute, so the system gives it to no other test meanwhile."""
    with socket.create_server(("127.0.0.1", 0)) as listener, socket.create_connection(listener.getsockname()):
        listener.accept()[0].close()
        return listener.getsockname()[1]


def _programs():
    pytest.importorskip("psycopg", reason="the extra `postgres` is not installed")
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    if found[-1] is None:
        pytest.skip("PostgreSQL is not installed")
    return Path(found[-1]).parent
