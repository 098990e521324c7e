"""`pitch tune`"""

from functools import partial
from typing import Annotated

import typer

from pitch_arena.authoring.compare import COLUMNS
from pitch_arena.authoring.tune import SEARCH_GAMES, Tuning, TuningRun
from pitch_arena.cli import options
from pitch_arena.cli.options import Format
from pitch_arena.cli.output import print_csv, print_json, say, show
from pitch_arena.cli.progress import INTERRUPTED, tell_faults_and_seed, watch
from pitch_arena.play.match import FILLER
from pitch_arena.records.writing import check_record_path
from pitch_arena.text import counted


def tune(
    bot: Annotated[str, typer.Argument(metavar="BOT", help="A bot that has settings, in any language.")],
    parameters: Annotated[
        list[str] | None,
        typer.Option(
            "--param",
            metavar="NAME=LOW:HIGH|A,B",
            help="A setting, and its range or choices. Repeat it.",
        ),
    ] = None,
    against: options.AgainstOption = None,
    games: Annotated[int, typer.Option(help="About how many games the search plays in all.")] = SEARCH_GAMES,
    *,
    play: options.PlayOptions,
) -> None:
    """Search for a bot's best settings, and compare them with its own on fresh deals.

    Only that comparison is reported and recorded. After Ctrl-C, the same command goes on with the search.

    Example: pitch tune mybot.py --param nerve=0.0:1.0 --param style=calm,wild
    """
    check_record_path(play.record)
    run = TuningRun(
        bot,
        parameters or [],
        against=against or [FILLER],
        games=games,
        rules=play.rules,
        players=play.players,
        seed=play.seed,
        clock=play.clock(),
        in_process=play.in_process,
        workers=play.workers,
        data=play.data,
    )
    if run.is_resumed:
        say("Going on with the search that was stopped.")
    if finished := watch(run.search):
        say(f"Tried {counted(run.candidates, 'candidate')}. Comparing the best on fresh deals.")
        finished = watch(partial(run.confirm, play.record))
    if not finished:
        say("\nStopped. To go on, run the same command again.")
        raise typer.Exit(INTERRUPTED)
    tuning = run.results()
    _print_tuning(tuning, play.style)
    tell_faults_and_seed(tuning.faults, tuning.seed if play.seed is None else None)


def _print_tuning(tuning: Tuning, style: Format) -> None:
    (row,) = tuning.rows()
    if style is Format.JSON:
        print_json(row)
    elif style is Format.CSV:
        best = {f"best.{name}": value for name, value in tuning.best.items()}
        print_csv([*COLUMNS, *best], [row | best])
    else:
        show(tuning.table())
