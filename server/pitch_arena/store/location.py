"""From what a user gives as `--db` to the address of a database, and a name for it that is safe to show."""

import re
from pathlib import Path

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from pitch_arena.errors import UsageError

_FILE_NAME = "pitch.db"
_LIKE_A_SERVER = re.compile(r"password=|^[^/\\]+:\d+/")
_FORMS = "give the path of an SQLite file, or postgresql://USER:PASSWORD@HOST:PORT/DATABASE"


def locate(data: Path, given: str | None) -> URL:
    """The store that `given` names, or else the SQLite file in the data folder."""
    given = (given or "").strip()
    if not given:
        return _sqlite(data / _FILE_NAME)
    # No message here repeats `given`: nobody can tell where the password is in an address that is malformed.
    if "://" not in given:
        if given.lower().startswith(("postgres:", "postgresql:", "sqlite:")) or _LIKE_A_SERVER.search(given):
            raise UsageError(f"the database's address cannot be read: {_FORMS}")
        path = Path(given).expanduser()
        return _sqlite(path / _FILE_NAME if path.is_dir() else path)
    try:
        url = make_url(given)
    except (ArgumentError, ValueError):
        raise UsageError(f"the database's address cannot be read: {_FORMS}") from None

    kind = url.get_backend_name().lower()
    if kind in ("postgresql", "postgres"):
        if "@" in f"{url.host}{url.database}":
            raise UsageError("the database's address has more than one @: write one in the password as %40")
        return url.set(drivername="postgresql+psycopg")
    if kind != "sqlite":
        raise UsageError(f"a {kind} database cannot hold the store: {_FORMS}")
    if not url.database or url.database == ":memory:":
        raise UsageError(f"the store cannot be kept in memory: {_FORMS}")
    return _sqlite(Path(url.database))


def file_of(url: URL) -> Path | None:
    """The file that holds an SQLite store, or None for PostgreSQL."""
    return Path(url.database or "") if url.drivername == "sqlite" else None


def shown(url: URL) -> str:
    """The address without its password, or its query, which may hold one."""
    if file := file_of(url):
        return str(file)
    return URL.create("postgresql", url.username, None, url.host, url.port, url.database).render_as_string()


def _sqlite(path: Path) -> URL:
    return URL.create("sqlite", database=str(path.resolve()))
