"""`pitch match`"""

from functools import partial
from typing import Annotated

import typer

from pitch_arena.cli import options
from pitch_arena.cli.options import BOT_HELP
from pitch_arena.cli.progress import INTERRUPTED, tell_faults_and_seed, watch
from pitch_arena.cli.standings import print_standings, tell_if_few_seats
from pitch_arena.play.match import USUAL_GAMES, Match


def match(
    bots: Annotated[list[str], typer.Argument(metavar="BOT...", help=BOT_HELP)],
    games: Annotated[int, typer.Option(help="How many games to play.")] = USUAL_GAMES,
    duplicate: Annotated[
        bool,
        typer.Option(
            "--duplicate",
            help="Replay each deal in every rotation, for less luck. Trusts the bots not to remember cards.",
        ),
    ] = False,
    *,
    play: options.PlayOptions,
) -> None:
    """Play games at one table, with seats rotating, and rate the bots.

    Empty seats get steady. With teams, two bots are each their own partner. A match is not stored.

    Example: pitch match mybot.py --games 1000
    """
    run = Match(
        bots,
        games=games,
        rules=play.rules,
        players=play.players,
        seed=play.seed,
        clock=play.clock(),
        duplicate=duplicate,
        data=play.data,
    )
    finished = watch(partial(run.play, play.in_process, play.record, workers=play.workers))
    results = run.results()
    print_standings(results.standings, play.style)
    if play.players is None and play.rules is None:
        tell_if_few_seats(run.rules)
    tell_faults_and_seed(results.faults, results.seed if play.seed is None else None)
    if not finished:
        raise typer.Exit(INTERRUPTED)
