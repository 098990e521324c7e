"""What a command does once, and hundreds of commands in the tests' process would otherwise each do again.

A command in a process of its own shares none of this.
"""

from functools import cache, lru_cache
from unittest import mock

import typer.main
from sqlalchemy import create_engine

from pitch_arena import cli
from pitch_arena.store import database, revisions

_migrate, _build_app = revisions.migrate, cli.build_app


def share_setup():
    for module, name, replacement in [
        (revisions, "migrate", _migrate_new_stores_once),
        (cli, "build_app", lambda names: _app_of(tuple(names))),
        (typer.main, "get_command", cache(typer.main.get_command)),
        (database, "engine_for", lru_cache(8)(database.engine_for)),  # an engine keeps its compiled queries
    ]:
        mock.patch.object(module, name, replacement).start()


_app_of = cache(_build_app)


def _migrate_new_stores_once(db, revision=revisions.LATEST):
    if db.dialect.name == "sqlite" and revision == revisions.LATEST and not revisions.revision_of(db):
        for statement in _new_store():
            db.exec_driver_sql(statement)
    else:
        _migrate(db, revision)


@cache
def _new_store():
    """The statements that make what the migrations make."""
    with create_engine("sqlite://").begin() as db:
        _migrate(db)
        return list(db.connection.driver_connection.iterdump())[1:-1]  # without BEGIN and COMMIT
