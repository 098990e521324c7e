"""The options that several commands share."""

from __future__ import annotations

import inspect
from contextlib import AbstractContextManager
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from pitch_arena.client.arena import Arena
    from pitch_arena.client.login import Login
    from pitch_arena.referee.clock import Clock


class OptionGroup:
    """Options that go together. A command names the group as one parameter, and is given it filled in."""

    @classmethod
    def options(cls) -> list[inspect.Parameter]:
        return list(inspect.signature(cls, eval_str=True).parameters.values())


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


BOT_HELP = (
    "A house bot's name, a source file, file.py:Class, a bot's folder or zip, stdio:COMMAND or cmd:COMMAND. "
    "git:REVISION:PATH is a bot as it was in a commit. "
    "NAME=BOT sets its name, and BOT:nerve=0.5 changes a setting."
)

RulesOption = Annotated[
    str | None,
    typer.Option("--rules", metavar="PRESET|FILE", help="auction, bicycle, partnership, or a TOML file."),
]
AgainstOption = Annotated[
    list[str] | None,
    typer.Option("--against", metavar="BOT", help="The opponents (steady). Repeat it to mix them."),
]
PlayersOption = Annotated[int | None, typer.Option("--players", help="Seats at a table, 2 to 7.")]
SeedOption = Annotated[
    str | None, typer.Option("--seed", help="Any text. The same seed and bots give the same games.")
]
MoveTimeOption = Annotated[
    float | None, typer.Option("--move-time", metavar="SECONDS", help="Time for a move (1).")
]
BankOption = Annotated[
    float | None, typer.Option("--bank", metavar="SECONDS", help="Extra time for a whole game (10).")
]
StartTimeOption = Annotated[
    float | None, typer.Option("--start-time", metavar="SECONDS", help="Time for a bot to start (30).")
]
RecordOption = Annotated[
    Path | None,
    typer.Option(
        "--record", metavar="FILE", readable=False, help="Write the games here, replacing only records."
    ),
]
InProcessOption = Annotated[
    bool,
    typer.Option(
        "--in-process",
        help="Call the bots in this process, for a debugger or speed. Trusts the bots: no clock.",
    ),
]
FormatOption = Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to print results.")]
DataOption = Annotated[
    Path | None,
    typer.Option(
        "--data", envvar="PITCH_DATA", metavar="DIR", help="Holds the store and logs (your user data folder)."
    ),
]
WorkersOption = Annotated[
    int | None, typer.Option("--workers", help="Referees on this machine (one for every two cores).")
]
ProcessesOption = Annotated[
    int | None,
    typer.Option(
        "--workers", help="Processes for each bot (one, and more for a slow bot if cores are idle)."
    ),
]
SchedulerOption = Annotated[
    str | None,
    typer.Option("--scheduler", metavar="ADDRESS", help="Play on the workers of this Dask scheduler."),
]
InsecureClusterOption = Annotated[
    bool, typer.Option("--insecure", help="Allow a Dask scheduler on another machine to have no TLS.")
]
ServerOption = Annotated[
    str | None,
    typer.Option(
        "--server", envvar="PITCH_SERVER", metavar="URL", help="The arena's site, or its HOST:PORT."
    ),
]
TlsCaOption = Annotated[
    Path | None, typer.Option("--tls-ca", metavar="FILE", help="Use TLS, and trust this certificate.")
]
InsecureOption = Annotated[
    bool,
    typer.Option("--insecure", help="Let tokens travel in clear off this machine. Both sides must say so."),
]
CompetitionOption = Annotated[
    str | None, typer.Option("--competition", metavar="NAME", help="May be left out while only one is open.")
]
NoSandboxOption = Annotated[
    bool,
    typer.Option(
        "--no-sandbox", help="Run submitted code unconfined, with all your rights. Trusts the bots."
    ),
]
DbOption = Annotated[
    str | None,
    typer.Option("--db", envvar="PITCH_DB", metavar="URL", help="A database to use in place of SQLite."),
]
AutoNameOption = Annotated[
    bool, typer.Option("--auto-name", help="Without --name, name it as your last bot, or after your account.")
]
AllowChangedOption = Annotated[
    bool, typer.Option("--allow-changed", help="Resume even if a bot's code has changed.")
]
DryRunOption = Annotated[bool, typer.Option("--dry-run", help="Only show what it would change.")]


@dataclass(frozen=True)
class PlayOptions(OptionGroup):
    """For games that one referee plays on this machine."""

    players: PlayersOption = None
    rules: RulesOption = None
    seed: SeedOption = None
    workers: ProcessesOption = None
    in_process: InProcessOption = False
    move_time: MoveTimeOption = None
    bank: BankOption = None
    start_time: StartTimeOption = None
    record: RecordOption = None
    style: FormatOption = Format.TABLE
    data: DataOption = None

    def clock(self) -> Clock:
        from pitch_arena.referee.clock import Clock

        return Clock().changed(self.move_time, self.bank, self.start_time)


@dataclass(frozen=True)
class ServerOptions(OptionGroup):
    """The client loads only when it is used, as some commands may not need it."""

    address: ServerOption = None
    tls_ca: TlsCaOption = None
    insecure: InsecureOption = False

    def login(self) -> Login:
        from pitch_arena.client.login import find_login

        return find_login(self.address, self.tls_ca, self.insecure)

    def calling(self, competition: str | None = None) -> AbstractContextManager[Arena]:
        from pitch_arena.client.arena import calling

        return calling(self.login(), competition)
