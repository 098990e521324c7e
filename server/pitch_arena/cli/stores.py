"""Opening the store for a command."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Connection

from pitch_arena.cli.output import say
from pitch_arena.folders import data_folder
from pitch_arena.store.database import Store


def opened(data: Path | None, url: str | None) -> Store:
    return Store.open(data_folder(data), url)


@contextmanager
def reading(data: Path | None, url: str | None) -> Iterator[Connection]:
    with opened(data, url) as store, store.reading() as db:
        yield db
    _mention_if_new(store)


@contextmanager
def writing(data: Path | None, url: str | None) -> Iterator[Connection]:
    with opened(data, url) as store, store.writing() as db:
        yield db
    _mention_if_new(store)


def _mention_if_new(store: Store) -> None:
    if store.is_new:
        say(f"There was no store at {store.where}, so one was made. To use another, give --data or --db.")
