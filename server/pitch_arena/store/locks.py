"""Named locks on a store. The system frees each when its process ends, however it ends."""

import hashlib
import sqlite3
import threading
from pathlib import Path

from sqlalchemy import Connection, Engine, func, select
from sqlalchemy.exc import DBAPIError


class FileLock:
    """An open transaction on an empty file beside the store: SQLite knows how to lock on every platform."""

    def __init__(self, store: Path, name: str) -> None:
        self._path = store.with_name(store.name + "-locks") / _digest(name).hex()
        self._holder: sqlite3.Connection | None = None

    def hold(self) -> bool:
        """Take the lock, or keep it. False if another has it."""
        if self._holder is None:
            self._path.parent.mkdir(exist_ok=True)
            holder = sqlite3.connect(self._path, timeout=0.2, isolation_level=None, check_same_thread=False)
            try:
                holder.execute("PRAGMA journal_mode = OFF")
                holder.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError as error:
                holder.close()
                if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                    return False
                raise
            self._holder = holder
        return True

    def release(self) -> None:
        if self._holder is not None:
            self._holder.close()


class AdvisoryLock:
    """A lock of one PostgreSQL session. A restart of the server frees it, so `hold` takes it again."""

    def __init__(self, engine: Engine, name: str) -> None:
        self._engine = engine
        self._key = int.from_bytes(_digest(name), signed=True)
        self._session: Connection | None = None
        self._guard = threading.Lock()
        self._released = False

    def hold(self) -> bool:
        """Take the lock, or keep it. False if another has it."""
        with self._guard:
            if self._released or self._session_is_alive():
                return True
            session = self._engine.connect().execution_options(isolation_level="AUTOCOMMIT")
            try:
                if session.scalar(select(func.pg_try_advisory_lock(self._key))):
                    self._session = session
            finally:
                if self._session is None:
                    session.close()
            return self._session is not None

    def release(self) -> None:
        with self._guard:
            self._released = True
            if self._session is not None and self._session_is_alive():
                self._session.execute(select(func.pg_advisory_unlock(self._key)))
                self._session.close()

    def _session_is_alive(self) -> bool:
        if self._session is not None:
            try:
                self._session.exec_driver_sql("SELECT 1")
            except DBAPIError:
                self._session.close()
                self._session = None
        return self._session is not None


def _digest(name: str) -> bytes:
    return hashlib.sha256(name.encode(errors="replace")).digest()[:8]
