"""A confidence sequence for the difference between two win rates, from paired games.

It is the betting interval of Waudby-Smith and Ramdas (Estimating means of bounded random variables by
betting, 2024). A value is ruled out once bets against it, fair if it were true, have multiplied their stake
forty times. By Ville's inequality that ever happens to the true value with a chance of at most 1 in 40 on
each side, so the interval may be looked at after every game.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

_PAYOFF_NEEDED = math.log(40)
_STAKES = (0.9, 0.5, 0.25, 0.12, 0.06, 0.03, 0.015)
"""The result is averaged over these sizes of bet, so that one of them suits any gap."""


@dataclass
class ConfidenceSequence:
    gains: int = 0
    """Deals that only the new bot won."""
    losses: int = 0
    ties: int = 0

    @property
    def pairs(self) -> int:
        return self.gains + self.losses + self.ties

    @property
    def difference(self) -> float:
        return (self.gains - self.losses) / max(1, self.pairs)

    def add(self, new_won: bool, old_won: bool) -> None:
        self.gains += new_won > old_won
        self.losses += new_won < old_won
        self.ties += new_won == old_won

    def is_above(self, value: float) -> bool:
        """Whether the true difference is shown to be above this value."""
        if self.difference <= value:  # every bet has lost
            return False
        logs = [self._log_wealth(stake / (1 + value), value) for stake in _STAKES]
        top = max(logs)
        return top + math.log(sum(math.exp(log - top) for log in logs) / len(logs)) >= _PAYOFF_NEEDED

    def is_below(self, value: float) -> bool:
        return self._mirrored().is_above(-value)

    def interval(self) -> tuple[float, float]:
        return self._lower_bound(), -self._mirrored()._lower_bound()

    def _log_wealth(self, bet: float, value: float) -> float:
        outcomes = (1, self.gains), (0, self.ties), (-1, self.losses)
        return sum(count * math.log1p(bet * (outcome - value)) for outcome, count in outcomes)

    def _mirrored(self) -> ConfidenceSequence:
        return ConfidenceSequence(self.losses, self.gains, self.ties)

    def _lower_bound(self) -> float:
        low, high = -1.0, 1.0
        for _ in range(40):
            middle = (low + high) / 2
            low, high = (middle, high) if self.is_above(middle) else (low, middle)
        return low
