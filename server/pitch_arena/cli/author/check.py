"""`pitch check`"""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from pitch_arena.cli import options
from pitch_arena.cli.interrupts import run_interruptibly
from pitch_arena.cli.options import BOT_HELP
from pitch_arena.cli.output import show
from pitch_arena.engine.bot_pool import BotPool
from pitch_arena.errors import UsageError
from pitch_arena.folders import data_folder
from pitch_arena.launch.limits import USUAL_MEAN_MOVE_TIME, USUAL_MEMORY_MB, Limits
from pitch_arena.launch.packaging.archive import unpack
from pitch_arena.launch.packaging.finding import find
from pitch_arena.launch.process.log import new_run_folder
from pitch_arena.launch.sandbox.self_test import sandbox_problem
from pitch_arena.launch.spec import BotSpec, find_bot, refuse_settings
from pitch_arena.play import check as suite
from pitch_arena.play.bot_files import OLDEST_PYTHON, entry_file, unreadable_files, write_times
from pitch_arena.play.faults import FaultLog
from pitch_arena.play.run import table_rules
from pitch_arena.referee.clock import Clock
from pitch_arena.text import one_line
from pitch_sdk import Rules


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
    competition: options.CompetitionOption = None,
    server: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Check an upload against this arena's rules, limits and packages."),
    ] = None,
    tls_ca: options.TlsCaOption = None,
    insecure: options.InsecureOption = False,
    data: options.DataOption = None,
) -> None:
    """Play a quick suite that finds what would make a bot forfeit, or a server stop it.

    The opponents bring about rare turns, such as a stuck dealer. The exit status is 1 on a fault.
    Breaking a competition's usual limits is a warning. With --server, breaking its own is a failure.

    Example: pitch check mybot.py --all
    """
    spec, clock, given = find_bot(bot), Clock(), table_rules(rules, players, lambda _: 4)
    allowance = suite.Budget(USUAL_MEAN_MOVE_TIME, USUAL_MEMORY_MB, is_binding=False)
    folder = data_folder(data)
    with tempfile.TemporaryDirectory() as scratch:
        unpacked = Path(scratch, "bot")
        played = replace(spec, kind="folder", target=str(unpacked))
        if server or competition:
            given, clock, allowance, limits = _check_upload(
                spec, unpacked, server, competition, tls_ca, insecure
            )
            played = _sandboxed_if_possible(played, limits)
        elif spec.kind in ("folder", "zip"):
            if not _unpack_upload(spec, unpacked)[1] and spec.has_main_at_top:
                played = spec  # so that errors name the author's own files
        else:
            played = spec
        rule_sets = list(dict.fromkeys([given, *(suite.every_rule_set() if everything else ())]))
        clock, logs = clock.changed(move_time, bank, start_time), new_run_folder(folder)

        async def run() -> suite.CheckReport:
            async with BotPool(logs) as pool:
                return await suite.check(played, rule_sets, clock, allowance, pool, seed or "check")

        before = _write_times(played, folder)
        report = run_interruptibly(run())
        findings = [*report.findings, *_writing(before, _write_times(played, folder))]
        if not allowance.is_binding and played.is_python and played.kind in ("file", "folder"):
            findings += _newer_syntax(played)
    report = report._replace(findings=tuple(findings))
    show(report.text())
    if report.failures:
        faults, first = FaultLog(logs, [spec]), report.failures[0]
        for game in report.failures:
            faults.add(game)
        show("\n" + "\n".join(faults.next_steps(first.record.id, spec.name, first.fault_details[0])))
    if not report.passed:
        raise typer.Exit(1)


def _unpack_upload(spec: BotSpec, folder: Path) -> tuple[bytes, list[str]]:
    """The zip that `submit` would send, and what that leaves out."""
    found = find(spec.target)
    if note := found.note():
        show(note)
    unpack(archive := found.packed(), folder, to_play=True)
    return archive, found.left_out


def _sandboxed_if_possible(bot: BotSpec, limits: Limits) -> BotSpec:
    if sandbox_problem():
        show("This machine has no sandbox, so the limits on the network, processes and files are not tried.")
        return bot
    return replace(bot, sandbox=limits)


def _write_times(bot: BotSpec, data: Path) -> dict[str, int]:
    return write_times(entry_file(bot).parent, data) if bot.kind in ("file", "folder") else {}


def _writing(before: dict[str, int], after: dict[str, int]) -> Iterator[str]:
    if written := [name for name in before | after if before.get(name) != after.get(name)]:
        yield f"wrote to {one_line(written[0])} in its own folder, which is read-only on a server: use /tmp"


def _newer_syntax(bot: BotSpec) -> Iterator[str]:
    major, minor = OLDEST_PYTHON
    for where in unreadable_files(entry_file(bot), OLDEST_PYTHON):
        yield f"has code that Python {major}.{minor} cannot read ({where})"


def _check_upload(
    spec: BotSpec, unpacked: Path, server: str | None, name: str | None, tls_ca: Path | None, insecure: bool
) -> tuple[Rules, Clock, suite.Budget, Limits]:
    """Unpack just what an upload would hold, and exit if the server could not run it."""
    from pitch_arena.client.arena import calling, rules_and_clock
    from pitch_arena.client.login import find_login
    from pitch_arena.client.upload_check import incompatibilities, offered_version
    from pitch_arena.hosting.competitions.terms import NO_HOUSE_CODE
    from pitch_arena.hosting.similarity.house_code import copied_house_code

    if spec.kind not in ("file", "folder", "zip"):
        raise UsageError(f"{spec.name} cannot be uploaded: give a source file, a folder or a zip")
    refuse_settings(spec.argument())
    with calling(find_login(server, tls_ca, insecure), name) as arena:
        competition = arena.competition()
    platform, terms = competition.platform, competition.terms
    archive, _ = _unpack_upload(spec, unpacked)
    show(
        f"{competition.name} runs {offered_version(platform, spec.language)}, with "
        f"{terms.memory_mb} MB of memory and a mean move time of at most {terms.mean_move_time * 1000:g} ms."
    )
    show(f"Its Python packages: {', '.join(platform.packages)}")
    if terms.no_house_code:
        show(NO_HOUSE_CODE)
    found = list(incompatibilities(archive, unpacked, platform))
    if terms.no_house_code and (copied := copied_house_code(archive)):
        found.append(f"it {copied}")
    if found:
        show("\n".join(f"{spec.name} would fail there: {problem}" for problem in found))
        raise typer.Exit(1)
    limits = Limits(terms.memory_mb, no_house_code=terms.no_house_code)
    return *rules_and_clock(competition), suite.Budget(terms.mean_move_time, terms.memory_mb), limits
