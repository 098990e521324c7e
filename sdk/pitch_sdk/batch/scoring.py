"""Scoring many finished hands at once. The last axis of each array is the deal."""

from typing import NamedTuple

import numpy as np

from pitch_sdk.batch.actions import NONE, ONE, Array
from pitch_sdk.rules import SMUDGE, Rules

_SIDES = np.arange(8)[:, None]
_JUST_ONE = np.array(1, np.int8)
_MARKS = (np.arange(40, 0, -8)[:, None] + np.arange(1, 8)).astype(np.int8)[..., None]
"""By point and side: one more than the side in the low bits, and higher for an earlier point."""


class Takings(NamedTuple):
    """By side and deal. In a set of trumps, a higher card has a higher bit."""

    trumps: Array
    game_value: Array
    tricks: Array
    """Anything but 0, if the side took a trick."""
    dealt: Array | None
    """The set that it was dealt, which is needed if Low goes to its holder."""


class Points(NamedTuple):
    earned: Array
    """By point, side and deal: High, Low, Jack, Game and, where a smudge may be bid, the whole sweep."""
    pitcher: Array
    """The side that pitched."""


def award_points(rules: Rules, taken: Takings, jack: Array | int, pitcher: Array) -> Points:
    """`jack` is the set of the jack of trumps, and `pitcher` a side."""
    trumps, in_play = taken.trumps, taken.trumps.sum(axis=0)
    earned = np.empty((4 + rules.smudge, *trumps.shape), bool)
    earned[0] = trumps > in_play >> ONE  # the highest bit outweighs all the others
    earned[1] = in_play & -in_play & (taken.dealt if rules.low == "holder" else trumps)
    earned[2] = trumps & jack
    earned[3] = _is_alone_highest(taken.game_value)
    if rules.smudge:
        earned[4] = earned[:4].all(axis=0) & (_count(taken.tricks != 0) == _JUST_ONE)
    return Points(earned, pitcher)


def settle(rules: Rules, points: Points, bid: Array | int, before: Array) -> tuple[Array, Array]:
    """The new scores by side and deal, and the side that went out. `before` is by side and deal too."""
    earned, is_pitcher = points.earned, _SIDES[: rules.sides] == points.pitcher
    if rules.smudge:
        earned = np.concatenate([earned[:4], earned[4:] & is_pitcher & (bid == SMUDGE)])
    counts = _count(earned).astype(np.int64)
    is_set = is_pitcher & (counts < bid)
    scores = before + np.where(is_set, -bid, counts)
    is_there = (scores >= rules.target) > is_set
    if not np.count_nonzero(is_there):
        return scores, np.full(scores.shape[1], NONE)
    if rules.going_out == "high_score":
        return scores, _which(is_there & _is_alone_highest(scores))
    if rules.going_out == "point_order":
        return scores, _first_there(earned & is_there, rules.target - before)
    out = _which(is_there & is_pitcher)
    if rules.going_out == "pitcher_first":
        out = np.where(out == NONE, _first_there(earned & is_there, rules.target - before), out)
    return scores, out


def rank_sides(scores: Array, out: Array) -> Array:
    """For each side, how many are strictly ahead: first who went out, then by score."""
    standing = np.where(_SIDES[: len(scores)] == out, np.iinfo(np.int64).max, scores)
    return np.asarray((standing[:, None] > standing).sum(axis=0))


def _first_there(earned: Array, needs: Array) -> Array:
    totals = earned.astype(np.int8)
    for point in range(1, len(totals)):
        totals[point] += totals[point - 1]
    arrives = earned & (totals >= np.minimum(np.maximum(needs, 0), 6).astype(np.int8))
    marks = arrives.view(np.int8) * _MARKS[: len(earned), : len(needs)]
    return np.asarray((marks.max(axis=(0, 1)) & 7) - ONE)


def _is_alone_highest(amounts: Array) -> Array:
    return np.asarray(_count(amounts[:, None] >= amounts) == _JUST_ONE)


def _count(truths: Array) -> Array:
    return np.asarray(np.add.reduce(truths.view(np.int8), dtype=np.int8))


def _which(is_it: Array) -> Array:
    """The one side for which this is true, or `NONE`."""
    return np.asarray((is_it.view(np.int8) * _MARKS[0, : len(is_it)] & 7).max(axis=0) - ONE)
