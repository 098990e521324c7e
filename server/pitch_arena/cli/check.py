"""`pitch check`"""

import asyncio
from typing import Annotated

import typer

from pitch_arena.authoring import check as suite
from pitch_arena.authoring.faults import FaultBook
from pitch_arena.authoring.run import table_rules
from pitch_arena.cli import options
from pitch_arena.cli.options import BOT_HELP
from pitch_arena.cli.output import show
from pitch_arena.folders import data_folder
from pitch_arena.launch.log import new_run_folder
from pitch_arena.launch.spec import find_bot
from pitch_arena.referee.clock import Clock
from pitch_arena.venue import Venue


def check(
    bot: Annotated[str, typer.Argument(metavar="BOT", help=BOT_HELP)],
    everything: Annotated[
        bool, typer.Option("--all", help="Also every preset, at every table size.")
    ] = False,
    players: options.PlayersOption = None,
    rules: options.RulesOption = None,
    seed: options.SeedOption = None,
    move_time: options.MoveTimeOption = None,
    bank: options.BankOption = None,
    start_time: options.StartTimeOption = None,
    data: options.DataOption = None,
) -> None:
    """Play a quick suite that finds what would make a bot forfeit.

    The opponents bring about rare turns, such as a stuck dealer. The exit status is 1 on a fault.

    Example: pitch check mybot.py --all
    """
    spec, clock = find_bot(bot), Clock().changed(move_time, bank, start_time)
    rule_sets = [table_rules(rules, players, lambda _: 4), *(suite.every_rule_set() if everything else ())]
    logs = new_run_folder(data_folder(data))

    async def run() -> suite.Report:
        async with Venue(logs) as venue:
            return await suite.check(spec, list(dict.fromkeys(rule_sets)), clock, seed or "check", venue)

    report = asyncio.run(run())
    show(report.text())
    if report.failure:
        faults = FaultBook(logs, [spec])
        faults.add(report.failure)
        show("\n" + "\n".join(faults.leads(report.failure.record.id, spec.name, report.failure.troubles[0])))
        raise typer.Exit(1)
