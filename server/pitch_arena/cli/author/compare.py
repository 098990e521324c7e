"""`pitch compare`"""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from pitch_arena.authoring.compare import COLUMNS, MOST_GAMES, ComparisonRun
from pitch_arena.cli import options
from pitch_arena.cli.options import BOT_HELP, Format
from pitch_arena.cli.output import print_csv, print_json, say, show
from pitch_arena.cli.progress import INTERRUPTED, tell_faults_and_seed, watch
from pitch_arena.launch.system import join_command
from pitch_arena.play.match import FILLER
from pitch_arena.text import counted


def compare(
    new: Annotated[str, typer.Argument(metavar="NEW", help=BOT_HELP)],
    old: Annotated[str, typer.Argument(metavar="OLD", help="The bot to measure it by.")],
    against: options.AgainstOption = None,
    games: Annotated[
        int | None, typer.Option(help=f"The most games for each of the two, in all ({MOST_GAMES:,}).")
    ] = None,
    bounds: Annotated[
        str | None,
        typer.Option(
            metavar="LOW,HIGH",
            help="In points of win rate: NEW passes if it gains over LOW, and fails if it gains under HIGH.",
        ),
    ] = None,
    resume: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Go on from the games that --record wrote here, and add to them."),
    ] = None,
    allow_changed: options.AllowChangedOption = False,
    *,
    play: options.PlayOptions,
) -> None:
    """Find out whether NEW wins more often than OLD.

    Both play the same deals, in the same seat, against the same opponents, until the answer is clear.
    Equal bots get a verdict at most 5% of the time. --bounds -2,0 asks whether NEW loses under 2 points.

    Example: pitch compare mybot.py steady
    """
    run = ComparisonRun(
        new,
        old,
        against=against or [FILLER],
        games=games,
        rules=play.rules,
        players=play.players,
        seed=play.seed,
        clock=play.clock(),
        data=play.data,
        bounds=bounds,
        resume=resume,
        allow_changed=allow_changed,
    )
    if resume:
        say(f"{resume} holds {counted(run.played, 'game')} for each of the two.")
    finished = watch(partial(run.play, play.in_process, play.record, workers=play.workers), run.estimate)
    comparison = run.results()
    (row,) = comparison.rows()
    if play.style is Format.JSON:
        print_json(row)
    elif play.style is Format.CSV:
        print_csv(COLUMNS, [row])
    else:
        show(comparison.table())
    tell_faults_and_seed(comparison.faults, comparison.seed if play.seed is None else None)
    if (file := play.record or resume) and comparison.games and not run.is_decided and file.is_file():
        larger = ", and a larger --games" if finished and games else ""
        say(f"To go on, give {join_command(['--resume', str(file)])} in place of any --record{larger}.")
    if not finished:
        raise typer.Exit(INTERRUPTED)
