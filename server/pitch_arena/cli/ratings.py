"""`pitch ratings`"""

from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from pitch_arena.cli import options
from pitch_arena.cli.details import print_details
from pitch_arena.cli.options import Format
from pitch_arena.cli.standings import print_standings
from pitch_arena.folders import data_folder
from pitch_arena.ratings.details import Details
from pitch_arena.ratings.standings import Standings, standings
from pitch_arena.ratings.tally import Tally
from pitch_arena.records.reading import read_records, read_results
from pitch_arena.records.replaying import finished_game


def ratings(
    sources: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME | FILE...]", help="A competition (the latest), or files of records."),
    ] = None,
    details: Annotated[bool, typer.Option("--details", help="Add each bot's bidding and points.")] = False,
    style: options.FormatOption = Format.TABLE,
    data: options.DataOption = None,
    db: options.DbOption = None,
) -> None:
    """Show the standings of a competition, or rate the games in record files.

    Example: pitch ratings games.jsonl --format csv
    """
    sources = sources or []
    if _are_files(sources):
        table, figures = _of_files(sources, details)
    else:
        table, figures = _of_store(next(iter(sources), None), details, data_folder(data), db)
    if figures:
        print_details(table, figures, style)
    else:
        print_standings(table, style)


def _are_files(sources: list[str]) -> bool:
    def looks_like_one(text: str) -> bool:
        path = Path(text)
        return path.name != text or path.suffix.lower() in (".jsonl", ".json", ".gz") or path.is_file()

    return len(sources) > 1 or any(map(looks_like_one, sources))


def _of_files(files: list[str], details: bool) -> tuple[Standings, Details | None]:
    if not details:
        return standings(Tally.of(chain.from_iterable(map(read_results, files)))), None
    tally, figures = Tally(), Details()
    for record in chain.from_iterable(map(read_records, files)):
        finished_game(record)  # the figures take a record's moves on trust
        tally.add(record.result())
        figures.add(record)
    return standings(tally), figures


def _of_store(
    name: str | None, details: bool, data: Path, url: str | None
) -> tuple[Standings, Details | None]:
    from pitch_arena.store.competitions import competition_named
    from pitch_arena.store.database import Store
    from pitch_arena.store.standings import current_standings
    from pitch_arena.store.totals import stored_details

    with closing(Store.open(data, url)) as store:
        with store.reading() as db:
            competition = competition_named(db, name)
            figures = stored_details(db, competition, competition.deciding_stage) if details else None
        return current_standings(store, competition), figures
