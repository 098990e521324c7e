"""Who earned a hand's points, what they do to the scores, and who goes out.

High, Low and Jack go to whoever takes the highest trump in play, the lowest, and the jack. Game goes to
whoever alone takes the most card value. A pitcher who takes fewer points than the bid is set back: it
scores none of them and loses the bid. Everything here is counted by side: a player, or a partnership.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from pitch_sdk.cards import DECK, JACK
from pitch_sdk.hand import OUTSIDE, Hand
from pitch_sdk.rules import SMUDGE

_GAME_VALUE = bytes(card.game_value for card in DECK).ljust(256, b"\0")


class Points(NamedTuple):
    """The side that earned each point, or None, in the order in which points are counted."""

    high: int | None = None
    low: int | None = None
    jack: int | None = None
    game: int | None = None
    smudge: int | None = None


class Outcome(NamedTuple):
    """What a finished hand came to. `scores` has one entry a side, and `out` is the side that went out."""

    points: Points
    set_back: bool
    scores: tuple[int, ...]
    out: int | None


def settle(hand: Hand, before: Sequence[int]) -> Outcome:
    """Score a finished hand, given each side's score before it."""
    scores = list(before)
    if hand.thrown_in:
        return Outcome(Points(), False, tuple(scores), None)
    rules = hand.rules
    points = award_points(hand)
    pitcher = rules.side_of(hand.pitcher)
    set_back = points.count(pitcher) < hand.high_bid
    if set_back:
        scores[pitcher] -= hand.high_bid

    first_there = None
    for side in points:
        if side is not None and not (set_back and side == pitcher):
            scores[side] += 1
            if first_there is None and scores[side] >= rules.target:
                first_there = side

    pitcher_out = pitcher if not set_back and scores[pitcher] >= rules.target else None
    match rules.going_out:
        case "point_order":
            out = first_there
        case "pitcher_first":
            out = first_there if pitcher_out is None else pitcher_out
        case "bid_out":
            out = pitcher_out
        case "high_score":
            out = _alone_highest(scores) if max(scores) >= rules.target else None
            if set_back and out == pitcher:
                out = None
    return Outcome(points, set_back, tuple(scores), out)


def award_points(hand: Hand) -> Points:
    rules, played = hand.rules, hand.played
    players, sides = rules.players, rules.sides
    takers = [seat % sides for seat in hand.winners]

    trumps = played.translate(None, OUTSIDE[hand.trump])
    high = takers[played.index(max(trumps)) // players]
    low_at = played.index(min(trumps))
    low = hand.played_by[low_at] % sides if rules.low == "holder" else takers[low_at // players]
    jack_at = played.find((JACK - 2) * 4 + hand.trump)
    jack = takers[jack_at // players] if jack_at >= 0 else None

    values = played.translate(_GAME_VALUE)
    taken = [0] * sides
    for trick, side in enumerate(takers):
        taken[side] += sum(values[trick * players : (trick + 1) * players])
    game = _alone_highest(taken)

    pitcher = hand.pitcher % sides
    swept = hand.high_bid == SMUDGE and {high, low, jack, game, *takers} == {pitcher}
    return Points(high, low, jack, game, pitcher if swept else None)


def rank_sides(scores: Sequence[int], out: int | None, forfeited: Collection[int]) -> list[int]:
    """For each side, how many are strictly ahead: first who went out, then by score, last who forfeited."""
    standing = [
        (0, 0) if side in forfeited else (2, 0) if side == out else (1, score)
        for side, score in enumerate(scores)
    ]
    return [sum([other > own for other in standing]) for own in standing]


def _alone_highest(amounts: list[int]) -> int | None:
    most = max(amounts)
    return amounts.index(most) if amounts.count(most) == 1 else None
