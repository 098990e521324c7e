"""A comparison's file of records. Its first game has one more key, with what it takes to go on later."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, pairwise
from pathlib import Path
from urllib.parse import quote, unquote

import msgspec

from pitch_arena.errors import UsageError
from pitch_arena.launch.spec import BotSpec
from pitch_arena.play.bot_files import changed_files, fingerprints
from pitch_arena.records.codec import from_json
from pitch_arena.records.reading import numbered_lines
from pitch_arena.records.record import GameRecord, RecordError
from pitch_arena.referee.clock import Clock

Bounds = tuple[float, float]
"""In points of win rate."""


class BotCode(msgspec.Struct):
    settings: list[str]
    """With its class, or its command line."""
    files: dict[str, str]
    """A hash of each, by its path in the bot's folder, so that the folder may move."""

    @staticmethod
    def of(bot: BotSpec, data: Path, records: Iterable[Path] = ()) -> BotCode:
        """`records` are no part of a bot, even in its folder."""
        folder = Path(bot.target) if bot.kind == "folder" else Path(bot.target).parent
        hashes = {Path(name): value for name, value in fingerprints(bot, data).items()}
        for path in records:
            hashes.pop(path.resolve(), None)
        files = {}
        for path, value in hashes.items():
            top = folder if path.is_relative_to(folder) else path.parent
            files[_as_text((path.relative_to(top) if path.is_absolute() else path).as_posix())] = value
        command = bot.target if bot.kind in ("house", "command", "stdio") else ""
        return BotCode([_as_text(each) for each in [command, bot.class_name, *bot.settings] if each], files)


class Setup(msgspec.Struct):
    """What a record does not say of the comparison that it is from."""

    quoted_seed: str = msgspec.field(name="seed")
    bounds: Bounds | None
    move_time: float
    bank: float
    bots: dict[str, BotCode]

    @staticmethod
    def of(seed: str, bounds: Bounds | None, clock: Clock, bots: dict[str, BotCode]) -> Setup:
        return Setup(quote(seed, errors="surrogatepass"), bounds, clock.move, clock.bank, bots)

    @property
    def seed(self) -> str:
        return unquote(self.quoted_seed, errors="surrogatepass")

    def added_to(self, line: bytes) -> bytes:
        return msgspec.json.encode(msgspec.json.decode(line) | {"comparison": self})


class _FirstLine(msgspec.Struct):
    comparison: Setup | None = None


class EarlierGames:
    """The file to go on from. It is read afresh for each use, since it may be of any size."""

    def __init__(self, path: Path | str) -> None:
        self.name, self.path = str(path), Path(path).absolute()
        if not self.path.is_file():
            raise UsageError(f"there is no file {path} to go on from: begin with --record {path}")
        if not (first := next(self._records(), None)):
            raise UsageError(f"{path} holds no whole game to go on from: begin again with --record")
        self.rules = first.rules
        try:
            self.setup = msgspec.json.decode(next(self.lines(1)), type=_FirstLine).comparison
        except msgspec.ValidationError as error:
            raise RecordError(
                f"{path}:1: the key comparison is damaged ({error}): restore the file"
            ) from None

    def pairs(self) -> Iterator[tuple[GameRecord, GameRecord]]:
        """A last game without its partner is left to be played again."""
        records = self._records()
        return zip(records, records, strict=False)

    def lines(self, count: int) -> Iterator[bytes]:
        return (line.encode() for _, line in islice(numbered_lines(self.path), count))

    def refusal(self, cause: str, way_out: str = "give the same as then") -> UsageError:
        return UsageError(f"{self.name} {cause}: {way_out}, or begin afresh with --record and another file")

    def require_same(self, now: Setup, allow_changed: bool) -> None:
        """A file that states no setup can be checked only by its games."""
        if not (then := self.setup):
            return
        if list(then.bots) != list(now.bots):
            raise self.refusal(f"began with other bots ({', '.join(then.bots)}, in that order)")
        if then.bounds != now.bounds:
            given = "--bounds {:g},{:g}".format(*then.bounds) if then.bounds else "no --bounds"
            raise self.refusal(f"began with other bounds ({given})")
        if then.seed != now.seed:
            raise self.refusal("began with another seed", "leave out --seed")
        if (then.move_time, then.bank) != (now.move_time, now.bank):
            raise self.refusal(
                f"began with another clock (--move-time {then.move_time:g} --bank {then.bank:g})"
            )
        for name, code in then.bots.items():
            if code.settings != now.bots[name].settings:
                raise self.refusal(
                    f"began with other settings of {name} ({':'.join(code.settings) or 'none'})"
                )
            if (changed := changed_files(code.files, now.bots[name].files)) and not allow_changed:
                raise self.refusal(
                    f"began before {name} changed ({changed[0]})",
                    "put that back, add --allow-changed if it plays just as it did",
                )

    def _records(self) -> Iterator[GameRecord]:
        for (number, line), (following, _) in pairwise(chain(numbered_lines(self.path), [(0, "")])):
            try:
                yield from_json(line)
            except RecordError as error:
                if following or not _is_cut_short(line):
                    raise RecordError(f"{self.name}:{number}: {error}") from None


def _is_cut_short(line: str) -> bool:
    with suppress(msgspec.DecodeError):
        msgspec.json.decode(line)
        return False
    return line.startswith("{")


def _as_text(name: str) -> str:
    """A file's name may be any bytes, and JSON holds only text."""
    return name.encode(errors="backslashreplace").decode()
