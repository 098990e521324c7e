"""`pitch review`"""

import sys
from collections.abc import Iterable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from pitch_arena.authoring.review import HOSTED_GAMES, USUAL_ADVISOR, USUAL_TOP, Review, ReviewRun
from pitch_arena.authoring.review_pytest import import_of, pytest_file
from pitch_arena.cli import options
from pitch_arena.cli.author.html_option import check_page
from pitch_arena.cli.options import Format
from pitch_arena.cli.output import print_csv, print_json, say, show
from pitch_arena.cli.progress import INTERRUPTED, watch
from pitch_arena.errors import UsageError
from pitch_arena.launch.spec import find_bot
from pitch_arena.records.reading import read_records
from pitch_arena.records.record import GameRecord

_COLUMNS = ("game", "hand", "move", "seat", "made", "better", "cost", "kind", "habit")


def review(
    name: Annotated[
        str, typer.Option("--name", metavar="NAME", help="The bot's name in the games, or name@version.")
    ],
    file: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE]", help="A file of records. With none, games come from the server."),
    ] = None,
    opponent: Annotated[str, typer.Option(metavar="NAME", help="Only games against this bot.")] = "",
    advisor: Annotated[
        str, typer.Option(metavar="BOT", help="The judge: a bot that extends pitch_sdk.Advisor.")
    ] = USUAL_ADVISOR,
    games: Annotated[
        int | None,
        typer.Option(min=1, help=f"The most games (all of a file, or a server's latest {HOSTED_GAMES})."),
    ] = None,
    top: Annotated[
        int | None, typer.Option(min=1, help=f"The most mistakes to list ({USUAL_TOP}; all in JSON and CSV).")
    ] = None,
    html: Annotated[
        Path | None, typer.Option(metavar="OUT", help="Also write a page that replays the mistakes, offline.")
    ] = None,
    tests: Annotated[
        str | None, typer.Option(metavar="BOT", help="Print the mistakes as tests of this Python bot.")
    ] = None,
    seed: Annotated[
        str | None, typer.Option(help="Any text. It gives the judge other random numbers.")
    ] = None,
    workers: Annotated[int | None, typer.Option(help="Processes that judge (one for each core).")] = None,
    style: options.FormatOption = Format.TABLE,
    competition: options.CompetitionOption = None,
    *,
    server: options.ServerOptions,
) -> None:
    """Name the habits that cost a bot most, with cases of each and the better move.

    The judge sees only what the bot saw, so bad luck is no mistake.

    Example: pitch review games.jsonl --name mybot --html review.html
    """
    if tests and style is not Format.TABLE:
        raise UsageError(f"--tests prints Python, so it cannot print {style} too: give only one")
    if html:
        check_page(html)
    with redirect_stdout(sys.stderr):  # a bot may print as it is loaded
        tested = import_of(find_bot(tests)) if tests else None
    records: Iterable[GameRecord]
    if file:
        records = read_records(file)
    else:
        with server.calling(competition) as arena:
            records = arena.latest_games(name, games or HOSTED_GAMES, opponent)

    run = ReviewRun(
        records, name, opponent=opponent, advisor=advisor, games=games, seed=seed, workers=workers
    )
    if games is None and run.game_count > HOSTED_GAMES:
        say(f"Reviewing all {run.game_count:,} games. For a quicker look, press Ctrl-C or add --games 20.")
    finished = watch(run.judge)
    result = run.results()
    if tested:
        say(f"{result.summary()} Mistakes found: {len(result.rows()):,}.")
        show(pytest_file([mistake for _, mistake in result.cases(top or USUAL_TOP)], tested))
    else:
        _print(result, style, top)
    if html:
        from pitch_arena.web.offline import offline_review

        html.write_text(offline_review(result, top or USUAL_TOP), "utf-8", errors="replace")
        say(f"\nWrote {html}. Open it in any browser.")
    elif style is Format.TABLE and not tested and result.rows():
        say("\nTo replay them, add --html review.html. To print them as tests, add --tests BOT.")
    if not finished:
        raise typer.Exit(INTERRUPTED)


def _print(result: Review, style: Format, top: int | None) -> None:
    if style is Format.JSON:
        print_json(result.as_json(top))
    elif style is Format.CSV:
        print_csv(_COLUMNS, result.rows(top))
    else:
        show(result.text(top or USUAL_TOP))
