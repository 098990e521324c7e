"""Opening the store for a command."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Connection

from pitch_arena.folders import data_folder
from pitch_arena.store.database import Store


def opened(data: Path | None, url: str | None) -> Store:
    return Store.open(data_folder(data), url)


@contextmanager
def reading(data: Path | None, url: str | None) -> Iterator[Connection]:
    with opened(data, url) as store, store.reading() as db:
        yield db


@contextmanager
def writing(data: Path | None, url: str | None) -> Iterator[Connection]:
    with opened(data, url) as store, store.writing() as db:
        yield db
