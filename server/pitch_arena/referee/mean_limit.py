"""The limit on the mean move time where a slow bot cannot be suspended, as in a final.

A bot forfeits games while it is over the limit. Those take it no time, so its mean falls and it plays again.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from time import monotonic
from typing import NamedTuple

from pitch_arena.records.record import Played
from pitch_arena.referee.table import Forfeit, Seat, Table

MOVES_A_GAME = 35
"""About how many moves one seat makes."""
FEWEST_GAMES_JUDGED = 4
"""So that one slow move at the start, such as one that loads a file, is not taken for a bot's mean."""
_SECONDS_BETWEEN_REVIEWS = 0.5


class GamesTimed(NamedTuple):
    games: int = 0
    mean_move_time: float = 0.0


class MeanLimit:
    """Each game weighs the same in a bot's mean, as it does in the store."""

    def __init__(self, seconds: float, bots: Iterable[str], so_far: Mapping[str, GamesTimed]) -> None:
        """Only these `bots` are held to it."""
        self._limit = seconds
        self._timed = {bot: so_far.get(bot, GamesTimed()) for bot in bots}
        self._reviewed_at = 0.0

    def add(self, finished: Iterable[Played]) -> None:
        for played in finished:
            for bot, seconds in zip(played.record.bots, played.move_times, strict=True):
                if bot in self._timed:
                    games, mean = self._timed[bot]
                    self._timed[bot] = GamesTimed(games + 1, mean + (seconds - mean) / (games + 1))

    def review(self, tables: Iterable[Table]) -> None:
        """Judge the games in play, now and then: a bot may turn slow with thousands of them open."""
        if monotonic() - self._reviewed_at < _SECONDS_BETWEEN_REVIEWS:
            return
        self._reviewed_at = monotonic()
        seats_of = defaultdict[str, list[Seat]](list)
        for table in tables:
            for bot, seat in zip(table.bots, table.seats, strict=True):
                seats_of[bot].append(seat)
        for bot, seats in seats_of.items():
            if not self.verdict(bot, [seat.spent / MOVES_A_GAME for seat in seats]):
                continue  # even with its longer games overstated, which spares counting their moves
            # A game in play counts as if the rest of it will take no time.
            in_play = [seat.spent / max(seat.table.moves_each(), MOVES_A_GAME) for seat in seats]
            if verdict := self.verdict(bot, in_play):
                for seat in seats:
                    seat.must_forfeit = verdict
                seats[0].player.cut_short()

    def verdict(self, bot: str, in_play: Sequence[float] = ()) -> Forfeit | None:
        """Why the bot must forfeit, if it must."""
        if bot not in self._timed:
            return None
        games, mean = self._timed[bot]
        if games * mean + sum(in_play) <= self._limit * max(games + len(in_play), FEWEST_GAMES_JUDGED):
            return None
        return Forfeit("timeout", f"was over the limit of {self._limit * 1000:g} ms on its mean move time")
