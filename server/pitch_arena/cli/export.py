"""`pitch export`"""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from pitch_arena.cli import options
from pitch_arena.cli.output import say
from pitch_arena.folders import data_folder
from pitch_arena.records.writing import RecordFile
from pitch_arena.store.competitions import competition_named
from pitch_arena.store.database import Store
from pitch_arena.store.games import all_games
from pitch_arena.text import counted


def export(
    record: Annotated[
        Path, typer.Option(metavar="FILE", readable=False, help="The file to write or replace.")
    ],
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="A competition (the latest).")] = None,
    data: options.DataOption = None,
    db: options.DbOption = None,
) -> None:
    """Write a competition's games to a file of records.

    Example: pitch export spring --record games.jsonl
    """
    with closing(Store.open(data_folder(data), db)) as store, RecordFile(record) as file:
        with store.reading() as connection:
            competition = competition_named(connection, name)
        for game in all_games(store, competition):
            file.write(game)
    say(f"Wrote {counted(file.games, 'game')} to {record}")
