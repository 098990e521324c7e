"""How a bot bids and which points it takes: the figures that tell its author what to improve."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from pitch_arena.records.record import GameRecord, HandRecord
from pitch_sdk import Rules
from pitch_sdk.hand import Hand, trick_winner
from pitch_sdk.rules import SMUDGE
from pitch_sdk.scoring import Points, award_points

AMOUNTS = range(1, SMUDGE + 1)
POINTS = ("high", "low", "jack", "game")
COUNTS = (
    "hands",
    "hands_played",
    "hands_with_jack",
    *[f"took_{point}" for point in POINTS],
    *[f"{what}_{amount}" for what in ("bid", "won", "made") for amount in AMOUNTS],
)
"""What is counted for each bot. `hands` includes those thrown in, and `hands_played` does not."""

_HANDS, _PLAYED, _WITH_JACK, _TOOK = range(4)
_BID, _WON, _MADE = (COUNTS.index(f"{what}_1") - 1 for what in ("bid", "won", "made"))


class Details:
    """Counts for each bot, in the order of `COUNTS`. A point counts for both partners."""

    def __init__(self, records: Iterable[GameRecord] = ()) -> None:
        self.counts: dict[str, list[int]] = {}
        for record in records:
            self.add(record)

    def add(self, record: GameRecord, known: Sequence[Points] = ()) -> None:
        """`known` has each hand's points, where they need not be worked out again."""
        rules = record.rules
        players, sides = rules.players, rules.sides
        seats = [self.counts.setdefault(bot, [0] * len(COUNTS)) for bot in record.bots]
        for fault in record.faults:
            seats[fault.seat] = [0] * len(COUNTS)  # the referee made its moves, so they are left out

        played = with_jack = 0
        for number, hand in enumerate(record.hands):
            pitcher = high_bid = 0
            for seat, amount in enumerate(hand.bids, hand.dealer + 1):
                if amount:
                    pitcher, high_bid = seat % players, amount
                    seats[pitcher][_BID + amount] += 1
            if not high_bid:
                continue
            points = known[number] if known else award_points(_finished_hand(rules, hand, pitcher, high_bid))
            played += 1
            with_jack += points.jack is not None
            seats[pitcher][_WON + high_bid] += 1
            seats[pitcher][_MADE + high_bid] += points.count(pitcher % sides) >= high_bid
            for place, side in enumerate(points[:4], _TOOK):
                if side is not None:
                    for counts in seats[side::sides]:
                        counts[place] += 1

        for counts in seats:
            counts[_HANDS] += len(record.hands)
            counts[_PLAYED] += played
            counts[_WITH_JACK] += with_jack

    def figures(self, bot: str) -> dict[str, Any]:
        """A bot's counts as rates from 0 to 1, ready for JSON. A rate is None until it has a case."""
        count = dict(zip(COUNTS, self.counts.get(bot, [0] * len(COUNTS)), strict=True))

        def bidding(amounts: Sequence[int]) -> dict[str, Any]:
            bid, won, made = (sum(count[f"{what}_{n}"] for n in amounts) for what in ("bid", "won", "made"))
            rates = {"bid_rate": _rate(bid, count["hands"]), "won_rate": _rate(won, bid)}
            return {"bid": bid, "won": won, "made": made, **rates, "made_rate": _rate(made, won)}

        chances = {point: count["hands_with_jack" if point == "jack" else "hands_played"] for point in POINTS}
        return {
            "hands": count["hands"],
            **bidding(AMOUNTS),
            "by_amount": [{"amount": n, **bidding([n])} for n in AMOUNTS if count[f"bid_{n}"]],
            "shares": {point: _rate(count[f"took_{point}"], chances[point]) for point in POINTS},
        }


def _finished_hand(rules: Rules, record: HandRecord, pitcher: int, high_bid: int) -> Hand:
    """Built a trick at a time: replaying each card would halve the store's speed."""
    hand = Hand(rules, record.dealer, record.cards)
    players, plays = rules.players, record.plays
    hand.pitcher, hand.high_bid, hand.trump, hand.played = pitcher, high_bid, plays[0] % 4, plays
    seats_twice = bytes(range(players)) * 2
    leader, played_by, winners = pitcher, b"", []
    for first in range(0, len(plays), players):
        played_by += seats_twice[leader : leader + players]
        leader = trick_winner(plays[first : first + players], leader, hand.trump)
        winners.append(leader)
    hand.played_by, hand.winners = played_by, bytes(winners)
    return hand


def _rate(cases: int, chances: int) -> float | None:
    return round(cases / chances, 4) if chances else None
