"""What a command does once, and hundreds of commands in the tests' process would otherwise each do again.

A command in a process of its own shares none of this.
"""

from functools import cache, lru_cache
from unittest import mock

import typer.main
from sqlalchemy import create_engine, event

from pitch_arena import cli
from pitch_arena.store import database, revisions

_migrate, _build_app, _new_engine = revisions.migrate, cli.build_app, database.engine_for
_postgres_changes, _compiled_queries = {}, {}


def share_setup():
    for module, name, replacement in [
        (revisions, "migrate", _migrate_new_stores_once),
        (cli, "build_app", lambda names: _app_of(tuple(names))),
        (typer.main, "get_command", cache(typer.main.get_command)),
        (database, "engine_for", _engine_for),
    ]:
        mock.patch.object(module, name, replacement).start()


_app_of = cache(_build_app)


@lru_cache(8)
def _engine_for(url):
    """An engine keeps its compiled queries, under its dialect. So SQLite's engines share one of each."""
    engine = _new_engine(url)
    if engine.dialect.name == "sqlite":
        engine.dialect = _sqlite_dialect()
        engine.update_execution_options(compiled_cache=_compiled_queries)
    return engine


@cache
def _sqlite_dialect():
    with create_engine("sqlite://").connect() as db:
        return db.dialect


def _migrate_new_stores_once(db, revision=revisions.LATEST):
    if revisions.revision_of(db):
        _migrate(db, revision)
    elif db.dialect.name == "sqlite":
        for statement in _new_store(revision):
            db.exec_driver_sql(statement)
    elif revision in _postgres_changes:
        for change in _postgres_changes[revision]:
            db.exec_driver_sql(*change)
    else:
        _postgres_changes[revision] = _changes_by_migrating(db, revision)


def _changes_by_migrating(db, revision):
    sent = []

    def note(_db, _cursor, statement, parameters, *_):
        sent.append((statement, parameters))

    event.listen(db, "before_cursor_execute", note)
    _migrate(db, revision)
    event.remove(db, "before_cursor_execute", note)
    return [each for each in sent if not each[0].lstrip().startswith("SELECT")]


@cache
def _new_store(revision):
    """The statements that make what the migrations make."""
    with create_engine("sqlite://").begin() as db:
        _migrate(db, revision)
        return list(db.connection.driver_connection.iterdump())[1:-1]  # without BEGIN and COMMIT
