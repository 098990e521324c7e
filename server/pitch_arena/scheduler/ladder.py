"""Who plays next in an open competition.

Each job is a small batch built around one bot that still needs games. Quick bots' jobs have only quick
bots in them, so a slow or remote bot holds up nothing but its own.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from time import monotonic
from typing import Literal, NamedTuple

from pitch_arena.hosting.competitions.house_bots import is_quick_house_bot
from pitch_arena.launch.spec import BotSpec
from pitch_arena.pairings.seating import Seating
from pitch_arena.pairings.table_picker import TablePicker
from pitch_arena.records.record import Played
from pitch_arena.referee.mean_limit import MOVES_A_GAME
from pitch_sdk import Rules

Lane = Literal["new", "quick", "slow", "remote"]
_LONG_LANES: tuple[Lane, ...] = ("quick", "slow")

_QUICK_MOVE = 0.003
_GAMES_REMEMBERED = 200
_BOTS_A_JOB = 8
_FEW_NEWCOMERS = 4
_QUICK_GAMES = 600
_REMOTE_GAMES = 96  # enough tables at once to hide the network's delay
_SLOW_SECONDS = 5
_OVERDUE_SECONDS = 15


class Member(NamedTuple):
    spec: BotSpec
    owner: str | None
    games: int
    move_time: float | None


class LadderJob(NamedTuple):
    lane: Lane
    focus: str
    bots: list[BotSpec]
    tables: list[Seating]


def free_lanes(busy: Counter[Lane], workers: int, most_alive: int, people_wait: bool) -> list[Lane]:
    """Those that have room for another job."""
    # A newcomer's few games mostly wait for round trips, so many at once take little longer than one.
    widths: dict[Lane, int] = {"new": max(_FEW_NEWCOMERS, most_alive // 4), "remote": 8}
    # People are waiting for checks, tries and first games, and the long lanes would take all the cores.
    if not people_wait and busy["new"] < _FEW_NEWCOMERS:
        widths |= dict.fromkeys(_LONG_LANES, 2)
    return [lane for lane, width in widths.items() if busy[lane] < max(width, workers)]


class Ladder:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.target = 0
        self._picker = TablePicker((), rules)
        self._members: dict[str, Member] = {}
        self._fillers: set[str] = set()
        self._move_times: dict[str, float] = {}
        self._games_timed: Counter[str] = Counter()
        self._in_focus: set[str] = set()
        self._owed_slow_games: set[str] = set()
        self._long_job_at = monotonic()

    @property
    def is_overdue(self) -> bool:
        """Whether it has started no long job for a while. It then gets one, however many tries wait."""
        return monotonic() > self._long_job_at + _OVERDUE_SECONDS

    @property
    def waiting(self) -> dict[str, int]:
        """The games that each bot has yet to be given."""
        return {bot: self.target - games for bot, games in self._picker.games.items() if games < self.target}

    def set_field(self, members: Mapping[str, Member], target: int) -> None:
        for name in self._members.keys() - members.keys():
            self._picker.remove(name)
            self._owed_slow_games.discard(name)
        for name, member in members.items():
            if name not in self._members:
                self._picker.add(name, member.owner, member.games)
                if member.move_time is not None:
                    self._move_times[name], self._games_timed[name] = member.move_time, member.games
                elif member.owner:
                    self._owed_slow_games.add(name)
        self._members, self.target = dict(members), target
        self._fillers = {name for name, member in members.items() if is_quick_house_bot(member.spec)}

    def next_job(self, lanes: Collection[Lane], connected: Collection[BotSpec]) -> LadderJob | None:
        """The bot with the fewest games goes first."""
        here = [name for name, m in self._members.items() if m.spec.kind != "remote" or m.spec in connected]
        waiting = self.waiting
        idle = [name for name in here if name not in self._in_focus]
        for focus in sorted(filter(waiting.get, idle), key=lambda name: (self._games(name), name)):
            if (lane := self._lane_of(focus)) in lanes and (job := self._job(lane, focus, here)):
                return job
        if "slow" in lanes and any(self._lane_of(name) == "slow" for name in here):
            for focus in sorted(self._owed_slow_games.intersection(idle).difference(waiting)):
                self._owed_slow_games.remove(focus)
                if self._lane_of(focus) == "quick":
                    return self._job("slow", focus, here)
        return None

    def observe(self, games: Iterable[Played]) -> None:
        for played in games:
            for name, seconds in zip(played.record.bots, played.move_times, strict=True):
                self._games_timed[name] += 1
                mean, count = self._move_times.get(name, 0.0), min(self._games_timed[name], _GAMES_REMEMBERED)
                self._move_times[name] = mean + (seconds - mean) / count

    def finish(self, job: LadderJob, played: Counter[str]) -> None:
        """Games that were planned and not played are owed again."""
        self._in_focus.discard(job.focus)
        for name, games in (Counter(bot for table in job.tables for bot in table) - played).items():
            if name in self._members:
                self._picker.games[name] -= games

    def _games(self, name: str) -> int:
        return self._picker.games[name]

    def _lane_of(self, name: str) -> Lane:
        if (spec := self._members[name].spec).kind == "remote":
            return "remote"
        if spec.kind == "house":
            return "quick" if name in self._fillers else "slow"
        if name not in self._move_times:
            return "new"
        return "quick" if self._move_times[name] < _QUICK_MOVE else "slow"

    def _job(self, lane: Lane, focus: str, here: list[str]) -> LadderJob | None:
        bots = self._choose_bots(lane, focus, here)
        seconds_a_game = MOVES_A_GAME * sum(self._move_times.get(name, 1.0) for name in bots)
        sizes = {
            "new": 1,
            "quick": _QUICK_GAMES,
            "remote": _REMOTE_GAMES,
            "slow": _SLOW_SECONDS / (seconds_a_game + 1e-6),
        }
        tables: list[Seating] = []
        while not tables or len(tables) < sizes[lane]:
            around = min(bots, key=self._games) if lane == "quick" else focus
            is_a_visit = (
                lane == "slow" and self._lane_of(focus) == "quick" and len(tables) < self.target // 20
            )
            if tables and self._games(around) >= self.target and not is_a_visit:
                break
            if not (rotations := self._picker.pick(bots, around)):
                return None
            tables += rotations
        self._in_focus.add(focus)
        if lane in _LONG_LANES:
            self._long_job_at = monotonic()
        return LadderJob(lane, focus, [self._members[name].spec for name in bots], tables)

    def _choose_bots(self, lane: Lane, focus: str, here: list[str]) -> list[str]:
        """The focus and its opponents, one bot an owner: those whom it has met least, of the right speed."""
        others = self._picker.least_met_first(focus, [name for name in here if name != focus])
        quick = [name for name in others if self._lane_of(name) == "quick"]
        slow = [name for name in others if self._lane_of(name) == "slow"]
        house = [name for name in self._members if name != focus and not self._members[name].owner]
        if lane == "quick":  # others in need share the job, which spares starting bots for them
            wanted = [*[name for name in quick if self._games(name) < self.target][: _BOTS_A_JOB - 2], *quick]
        elif lane == "slow":
            wanted = (
                [*slow[:1], *quick]
                if self._lane_of(focus) == "quick"
                else [n for n in others if n in quick or n in slow]
            )
        else:  # a house bot is seldom slow to start, and a newcomer is waiting to see a result
            wanted = quick if lane == "remote" else [name for name in house if name in quick]
        bots = {self._members[focus].owner or (focus,): focus}
        for names, size in (wanted, _BOTS_A_JOB if lane == "quick" else 0), (house, 0):
            for name in names:
                if len(bots) < max(size, self.rules.players):
                    bots.setdefault(self._members[name].owner or (name,), name)
        return list(bots.values())
