"""Cutting a schedule into batches that each keep only so many bots alive.

Starting a bot costs as much as a hundred of its games. So a large field is not played in the schedule's
order: a room of bots plays every waiting game that it can, and then swaps the few that are least needed.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

from pitch_arena.schedule.fixture import Fixture

_LOOK_AHEAD = 25_000  # games; the more are in sight, the more each room can play
_NEARER = 8  # a table is worth this many times more for each of its bots that is in the room already

_Company = frozenset[str]


def sittings(
    fixtures: Iterable[Fixture], most_bots: int = 32, most_games: int = 2000
) -> Iterator[list[Fixture]]:
    """Every fixture once. Where the whole field fits into `most_bots`, they also keep their order."""
    coming = iter(fixtures)
    while ahead := list(islice(coming, most_games)):
        if len({bot for fixture in ahead for bot in fixture.bots}) > most_bots:
            break
        yield ahead

    room = _Room(most_bots)
    room.queue(ahead)
    while True:
        room.queue(islice(coming, max(0, _LOOK_AHEAD - room.waiting)))
        if not room.waiting:
            return
        room.change_bots()
        games = room.take_games()
        for start in range(0, len(games), most_games):
            yield games[start : start + most_games]


class _Room:
    """The bots that are alive, and the games that wait for theirs."""

    def __init__(self, size: int) -> None:
        self.waiting = 0
        self._size = size
        self._inside: set[str] = set()
        self._games: dict[_Company, list[Fixture]] = {}
        self._companies: defaultdict[str, set[_Company]] = defaultdict(set)
        self._worth: Counter[str] = Counter()
        """For each bot, how much nearer to being played the waiting tables are with it inside."""

    def queue(self, fixtures: Iterable[Fixture]) -> None:
        for fixture in fixtures:
            company = frozenset(fixture.bots)
            if company not in self._games:
                self._games[company] = []
                self._weigh(company, 1)
                for bot in company:
                    self._companies[bot].add(company)
            self._games[company].append(fixture)
            self.waiting += 1

    def change_bots(self) -> None:
        """Swap up to a quarter of the room. It fills at that pace too, so the first games start soon."""
        swaps = max(1, self._size // 4)
        self._shrink_to(self._size - swaps)
        for _ in range(swaps):
            if wanted := [bot for bot, worth in self._worth.items() if worth and bot not in self._inside]:
                self._move(max(wanted, key=self._standing))
        if not any(company <= self._inside for company in self._games):
            nearest = min(self._games, key=lambda company: len(company - self._inside))
            for bot in nearest - self._inside:
                self._move(bot)
            self._shrink_to(max(self._size, len(nearest)), keeping=nearest)

    def take_games(self) -> list[Fixture]:
        games = []
        for company in [company for company in self._games if company <= self._inside]:
            games += self._games.pop(company)
            self._weigh(company, -1)
            for bot in company:
                self._companies[bot].remove(company)
        self.waiting -= len(games)
        return games

    def _shrink_to(self, size: int, keeping: _Company = frozenset()) -> None:
        while len(self._inside) > size:
            self._move(min(self._inside - keeping, key=self._standing))

    def _standing(self, bot: str) -> tuple[int, str]:
        return self._worth[bot], bot

    def _move(self, bot: str) -> None:
        """Bring a bot in, or send it out."""
        for company in self._companies[bot]:
            self._weigh(company, -1)
        self._inside ^= {bot}
        for company in self._companies[bot]:
            self._weigh(company, 1)

    def _weigh(self, company: _Company, sign: int) -> None:
        present = len(company & self._inside)
        for bot in company:
            self._worth[bot] += sign * _NEARER ** (present - (bot in self._inside))
