"""Scoring many finished hands at once. The last axis of each array is the deal."""

from typing import NamedTuple

import numpy as np

from pitch_sdk.batch.actions import NONE, Array
from pitch_sdk.rules import SMUDGE, Rules


class Points(NamedTuple):
    takers: Array
    """The side that earned High, Low, Jack and Game, or `NONE`, by point and deal."""
    pitcher: Array
    """The side that pitched."""
    swept: Array
    """Whether it took every trick and every point."""


class Takings(NamedTuple):
    """What each side took, by side and deal. In a set of trumps, a higher card has a higher bit."""

    trumps: Array
    game_value: Array
    has_trick: Array


def award_points(taken: Takings, low_from: Array, jack: Array | int, pitcher: Array) -> Points:
    """`low_from` is the trumps that each side took or, if Low goes to its holder, was dealt.

    `jack` is the set of the jack of trumps.
    """
    trumps, values = taken.trumps, taken.game_value
    in_play = trumps.sum(axis=0)
    earns = np.empty((4, *trumps.shape), bool)
    np.greater(trumps, in_play >> 1, earns[0])  # the highest bit outweighs all the others
    np.not_equal(low_from & (in_play & -in_play), 0, earns[1])
    np.not_equal(trumps & jack, 0, earns[2])
    earns[3] = _is_alone_highest(values)
    takers = _which(earns)
    swept = (takers == pitcher).all(axis=0) & (_count(taken.has_trick) == 1)
    return Points(takers, pitcher, swept)


def settle(rules: Rules, points: Points, bid: Array | int, before: Array) -> tuple[Array, Array]:
    """The new scores by side and deal, and the side that went out. `before` is by side and deal too."""
    sides = np.arange(rules.sides, dtype=np.int8)[:, None]
    pitcher, takers = points.pitcher.astype(np.int8), points.takers
    if rules.smudge:
        takers = np.vstack([takers, np.where(points.swept & (bid == SMUDGE), pitcher, NONE)])
    is_set = _count(takers == pitcher) < bid
    is_pitcher = sides == pitcher
    loses = is_pitcher & is_set
    gains = (takers[:, None] == sides) & ~loses
    scores = before + (_count(gains) - loses * bid)
    out = np.full(scores.shape[1], NONE)
    near = np.flatnonzero(scores.max(axis=0) >= rules.target)
    if not len(near):
        return scores, out

    if rules.going_out == "high_score":
        out[near] = _which(_is_alone_highest(scores) & ~loses)[near]
        return scores, out
    if rules.going_out != "bid_out":
        total = scores
        for gain in gains[::-1]:  # an earlier point overrides a later one
            there = _which(gain & (total >= rules.target))
            out, total = np.where(there == NONE, out, there), total - gain
    if rules.going_out != "point_order":
        out = np.where((is_pitcher & ~loses & (scores >= rules.target)).any(axis=0), pitcher, out)
    return scores, out


def rank_sides(scores: Array, out: Array) -> Array:
    """For each side, how many are strictly ahead: first who went out, then by score."""
    standing = np.where(np.arange(len(scores))[:, None] == out, np.iinfo(np.int64).max, scores)
    return np.asarray((standing[:, None] > standing).sum(axis=0))


def _is_alone_highest(amounts: Array) -> Array:
    is_top = amounts == amounts.max(axis=0)
    return np.asarray(is_top & (_count(is_top) == 1))


def _count(truths: Array) -> Array:
    return np.asarray(truths.view(np.int8).sum(axis=0, dtype=np.int8))


def _which(is_it: Array) -> Array:
    """The one side for which this is true, or `NONE`. The side is the last axis but one."""
    numbers = np.arange(1, is_it.shape[-2] + 1, dtype=np.int8)[:, None]
    return np.asarray((is_it.view(np.int8) * numbers).max(axis=-2) - 1)
