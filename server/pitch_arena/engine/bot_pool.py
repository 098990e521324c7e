"""The running bots of one referee, which stay alive from one batch to the next."""

from __future__ import annotations

import asyncio
import contextlib
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self
from weakref import WeakValueDictionary

from pitch_arena.errors import ArenaError, UsageError
from pitch_arena.launch.build.toolchain import BuildFailed
from pitch_arena.launch.launcher import Launcher
from pitch_arena.launch.loader import InProcessLoader
from pitch_arena.launch.process.bot_process import BotProcess
from pitch_arena.launch.process.log import Log, LogStream, log_path
from pitch_arena.launch.spec import BotSpec
from pitch_arena.launch.system import HAS_UNIX_SOCKETS, usable_cores
from pitch_arena.referee.clock import Clock
from pitch_arena.referee.in_process import in_process_player
from pitch_arena.referee.launched import LaunchedPlayer, Process, SharedResources
from pitch_arena.referee.local_server import LocalServer
from pitch_arena.referee.table import Player
from pitch_sdk.client.failures import explain

MOST_ALIVE = 32


class BotWillNotStart(ArenaError):
    def __init__(self, spec: BotSpec, action: str, detail: str) -> None:
        super().__init__(spec, action, detail)
        self.spec, self.action, self.detail = spec, action, detail

    def __str__(self) -> str:
        return f"{self.spec.name} {self.action}" + (f":\n{self.detail}" if self.detail else "")


class Timing(NamedTuple):
    start: float
    slowest_move: float


class BotPool:
    """Bots stay alive from one batch to the next. Use it as `async with`, in an event loop of the arena's."""

    def __init__(
        self,
        logs: Path | None,
        *,
        in_process: bool = False,
        cores: int | None = None,
        most_alive: int | None = None,
        while_starting: Callable[[], object] | None = None,
    ) -> None:
        """With no folder for `logs`, they last only as long as the pool.

        `while_starting` is called once, when the referee only waits for the first bots to start.
        """
        self._log_folder = logs
        self.external_players: dict[BotSpec, Player] = {}
        """Players that someone else looks after: remote bots, and people."""
        self.cores = cores or usable_cores()
        self.resources = SharedResources(self.cores)
        self.most_alive = most_alive or MOST_ALIVE
        self._in_process = in_process
        self._while_starting = while_starting
        self._launching = 0
        self._players: dict[BotSpec, Player] = {}  # the longest unused first
        self._copies: dict[tuple[BotSpec, int], LaunchedPlayer] = {}
        self._logs: dict[BotSpec, Log] = {}
        self._processes: WeakValueDictionary[BotSpec, BotProcess] = WeakValueDictionary()
        self._in_use: Counter[BotSpec] = Counter()
        self._loader = InProcessLoader()
        self._failure: BaseException | None = None

    async def __aenter__(self) -> Self:
        self._launcher = Launcher()
        self.scratch = self._launcher.scratch
        self._server = LocalServer(
            self.scratch / "referee" if HAS_UNIX_SOCKETS else None, self._player_with_ticket
        )
        self._owner = asyncio.current_task()
        asyncio.get_running_loop().set_exception_handler(self._on_stray_exception)
        return self

    async def __aexit__(self, failure: type[BaseException] | None, *_: object) -> None:
        try:
            await asyncio.gather(*[player.stop(gently=not failure) for player in self._with_copies()])
            await self._server.stop()
        finally:
            self._loader.leave()
            self._launcher.close()
            for log in self._logs.values():
                log.close()
        if self._failure:
            raise self._failure

    @contextlib.asynccontextmanager
    async def started(
        self, specs: Sequence[BotSpec], clock: Clock, must_start: bool = True
    ) -> AsyncIterator[dict[str, Player]]:
        """The bots by name, started."""
        self._in_use.update(specs)
        try:
            players = {spec.name: self.external_players.get(spec) or self._player(spec) for spec in specs}
            await self._build([spec for spec in specs if spec not in self.external_players], must_start)
            await self._stop_surplus()
            launched = {spec: player for spec, player in self._launched().items() if spec in specs}
            started = await asyncio.gather(*[player.start(clock) for player in launched.values()])
            for (spec, player), has_started in zip(launched.items(), started, strict=True):
                if must_start and not has_started:
                    kind, action, detail = player.last_fault
                    raise BotWillNotStart(
                        spec, action if kind == "timeout" else f"{action} as it started", detail
                    )
            yield players
        finally:
            self._in_use -= Counter(specs)

    async def start_each(self, specs: Iterable[BotSpec], clock: Clock) -> None:
        """Start each distinct program once, so that a broken one stops a run before its first game."""
        doubtful = [spec for spec in specs if spec.kind != "house" or spec.settings]
        programs = list({(spec.target, spec.class_name, spec.settings): spec for spec in doubtful}.values())
        for first in range(0, len(programs), self.most_alive):
            async with self.started(programs[first : first + self.most_alive], clock):
                pass

    def copy_of(self, spec: BotSpec, number: int) -> LaunchedPlayer:
        """A further process for a bot that is in use, yet to be started. They share one log."""
        if (spec, number) not in self._copies:
            log = self.log_of(spec)
            copy = self._launched_player(spec, log)
            copy.log_path = str(log.path)
            self._copies[spec, number] = copy
        return self._copies[spec, number]

    async def flush(self, specs: Iterable[BotSpec]) -> None:
        """Wait until these bots have heard how their games ended, unless they are in other games."""
        for spec in specs:
            if not self._in_use[spec] and isinstance(player := self._players.get(spec), LaunchedPlayer):
                await player.wait_until_idle()

    async def release(self, spec: BotSpec) -> None:
        """Forget a bot, unless it is playing."""
        if not self._in_use[spec]:
            if isinstance(player := self._players.pop(spec, None), LaunchedPlayer):
                await player.stop(gently=False)
            for key in [key for key in self._copies if key[0] == spec]:
                await self._copies.pop(key).stop(gently=False)
            if spec not in self._players:
                self._launcher.discard(spec)
            if log := self._logs.pop(spec, None):
                log.close()

    async def release_idle(self, keeping: Callable[[BotSpec], bool] = lambda _: False) -> None:
        """End the bots that are not playing."""
        await asyncio.gather(
            *[self.release(spec) for spec in {*self._players, *self._logs} if not keeping(spec)]
        )

    def log_of(self, spec: BotSpec) -> Log:
        if spec not in self._logs:
            self._logs[spec] = Log(
                log_path(self._log_folder or self.scratch / "logs", spec.log_name or spec.name)
            )
        return self._logs[spec]

    def timing_of(self, spec: BotSpec) -> Timing:
        player = self._launched()[spec]
        return Timing(player.start_seconds or 0.0, player.slowest_move)

    def process_of(self, spec: BotSpec) -> BotProcess | None:
        """The bot's process, while it has one."""
        process = self._processes.get(spec)
        return process if process and not process.ended.done() else None

    async def _build(self, specs: Sequence[BotSpec], must_start: bool) -> None:
        """Before any is started, so that a slow build holds no start slot and runs on no clock."""
        to_build = [spec for spec in specs if not spec.is_python]
        outcomes = await asyncio.gather(*map(self._launcher.prepare, to_build), return_exceptions=True)
        for spec, outcome in zip(to_build, outcomes, strict=True):
            if isinstance(outcome, BuildFailed):
                if must_start:
                    self.log_of(spec).note(f"The bot {outcome.action}.\n{outcome.messages}")
                    raise BotWillNotStart(spec, outcome.action, outcome.messages)
            elif isinstance(outcome, BaseException):
                raise outcome

    def _player(self, spec: BotSpec) -> Player:
        player = self._players.pop(spec, None)
        if player is None:
            log = self.log_of(spec)
            if self._in_process or spec.bot_class:
                player = self._load(spec, log)
            else:
                player = self._launched_player(spec, log)
            player.log_path = str(log.path)
        self._players[spec] = player
        return player

    def _launched_player(self, spec: BotSpec, log: Log) -> LaunchedPlayer:
        launch = partial(self._launch, spec, log)
        return LaunchedPlayer(launch, log.note, self.resources, spec.language.warm_up)

    def _load(self, spec: BotSpec, log: Log) -> Player:
        if not spec.is_python:
            raise UsageError(f"{spec.name} is a program that needs its own process: leave out --in-process")
        code, output = self._launcher.code_of(spec), LogStream(log)
        try:
            with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
                bot_class, activate = self._loader.load(spec, code)
        except (Exception, SystemExit) as error:
            raise BotWillNotStart(spec, "could not be loaded", explain(error)) from None
        return in_process_player(bot_class, activate, output, log.note)

    async def _launch(self, spec: BotSpec, log: Log) -> Process:
        self._launching += 1
        if self._launcher.fork_server_for(spec):  # it loads while this process does
            self._use_the_wait()
        process = self._processes[spec] = await self._launcher.launch(spec, await self._server.address(), log)
        self._launching -= 1
        if not self._launching:
            self._use_the_wait()
        return process

    def _use_the_wait(self) -> None:
        if self._while_starting:
            asyncio.get_running_loop().call_soon(self._while_starting)
            self._while_starting = None

    def _launched(self) -> dict[BotSpec, LaunchedPlayer]:
        return {spec: player for spec, player in self._players.items() if isinstance(player, LaunchedPlayer)}

    def _with_copies(self) -> list[LaunchedPlayer]:
        return [*self._launched().values(), *self._copies.values()]

    def _player_with_ticket(self, ticket: str) -> LaunchedPlayer | None:
        return next((player for player in self._with_copies() if player.expects(ticket)), None)

    async def _stop_surplus(self) -> None:
        launched = self._launched()
        idle = [spec for spec, player in launched.items() if player.is_running and not self._in_use[spec]]
        too_many = max(0, len(idle) + len(self._in_use) - self.most_alive)
        await asyncio.gather(*[launched[spec].stop(gently=True) for spec in idle[:too_many]])
        for spec, log in self._logs.items():
            if not self._in_use[spec]:
                log.close()  # a busy server may see thousands of versions

    def _on_stray_exception(self, loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        """A failure in one of the arena's callbacks ends the run with its cause, and blames no bot."""
        error = context.get("exception")
        if not _is_the_arenas(error):
            loop.default_exception_handler(context)
        elif self._owner and not self._failure:
            self._failure = error
            self._owner.cancel()


def _is_the_arenas(error: BaseException | None) -> bool:
    frames = error.__traceback__ if error else None
    while frames and not frames.tb_frame.f_globals.get("__name__", "").startswith("pitch_arena."):
        frames = frames.tb_next
    return frames is not None
