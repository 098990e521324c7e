"""The rule of thumb that finishes a hand: look-up tables, fitted by self-play, that score each card.

It sees only what the seat to move may know, so a rollout does not play as if the cards were face up.
"""

from __future__ import annotations

import numpy as np

from pitch_bots.master.bits import BEATS, HIGHER, ONE_SUIT, SUIT_MASK, TRUMP_JACK, WHOLE_DECK, Array
from pitch_bots.master.play import Hands, Table

SCALE = 8
"""Scores are whole numbers: so many to one unit of log-odds."""
_CLASS_OF_SIDE_RANK = (0, 0, 0, 0, 1, 1, 1, 1, 2, 3, 4, 5, 6, 0, 0, 0)
_ILLEGAL = (13 * 2 + 7) * 2 * 4
KINDS = _ILLEGAL + 12
"""A card's kind: its rank, whether it may be Low, whether it wins so far, and how many unseen cards top it."""
SITUATIONS = (5 * 2 * 3 * 4, 3 * 3 * 4 * 5, 3 * 3 * 4 * 2 * 2)
_OFFSETS = np.cumsum((0, *SITUATIONS[:-1]))
NEVER = -(1 << 16)


class Policy:
    def __init__(self, weights: Array) -> None:
        """`weights` has a score for each situation and kind of card."""
        scores = weights.astype(np.int32)
        scores[:, _ILLEGAL:] = NEVER
        self._scores = scores.reshape(-1) * 8  # the low bits are left for the slot

    def scores(self, table: Table, cards: Array, held: Array) -> Array:
        """By slot and deal. An illegal card's is far below zero."""
        return self._raw(table, cards, held) >> 3

    def choose(self, table: Table, hands: Hands) -> Array:
        """The slot of the best card on each deal."""
        if table.cards_left == 1:
            return np.zeros(1, np.intp)
        slots = _SLOTS[: table.cards_left]
        return np.asarray((self._raw(table, *hands.of_turn(table)) + slots).max(axis=0) & 7, np.intp)

    def finish(self, table: Table, hands: Hands) -> Table:
        while table.cards_left:
            table = hands.play(table, self.choose(table, hands))
        return table

    def _raw(self, table: Table, cards: Array, held: Array) -> Array:
        first, second, third = map(self._scores.take, features(table, cards, held))
        return np.asarray(first + second + third)


def features(table: Table, cards: Array, held: Array) -> list[Array]:
    """For each of the three views of the situation, where each card's score is in the flattened weights."""
    rules, place, trick = table.rules, table.place, len(table.takers)
    seen = table.gone | held
    unseen = seen ^ WHOLE_DECK
    if place:
        can_follow = (held & SUIT_MASK.take(table.led)) != 0
        duty = (table.led + 1 + 4 * rules.trump_any_time) * can_follow
        kinds = _KIND.take((duty * 64 + table.best) * 64 + cards)
    else:
        kinds = (_KIND_TO_LEAD if trick else _KIND_TO_PITCH).take(cards)
    kinds += _UP_TO_THREE.take(np.bitwise_count(HIGHER.take(cards) & unseen))
    if rules.low == "captured":
        kinds += (cards == _LOWEST.take(seen & ONE_SUIT)) * 8

    to_come = rules.players - 1 - place
    stance = 0 if place == 0 else 1 if to_come else 2
    relation = _RELATIONS[rules.players, rules.sides]
    to_pitcher = relation.take(table.turn * 8 + table.pitcher)
    role = np.where(to_pitcher == 0, 0, 1 + (to_pitcher <= to_come))
    trumps = _UP_TO_THREE.take(np.bitwise_count(held & ONE_SUIT))
    outlook = _TRUMPS_GONE.take(table.gone & ONE_SUIT) + (held >> TRUMP_JACK & 1) * 16
    in_trick = np.zeros(1, np.intp)
    if place:
        winner = np.where(relation.take(table.turn * 8 + table.winner) == 0, 2, table.winner == table.pitcher)
        in_trick = (1 + min(to_come, 3)) * 24 + (table.led == 0) * 12 + winner * 4 + _STAKES.take(table.stake)
        outlook = outlook + (table.best < 16) * 2 + ((HIGHER.take(table.best) & unseen) == 0)
    situations = in_trick, role * 20 + trumps * 5 + (stance * 60 + trick), outlook + stance * 48
    return [kinds + (situation + offset) * KINDS for situation, offset in zip(situations, _OFFSETS, strict=True)]


def _kinds() -> Array:
    """By duty (none, or a suit to follow, or one to follow or trump), the winning card, and the card."""
    duty, best, card = np.indices((9, 64, 64))
    rank_class = np.where(card < 16, np.minimum(card, 12) * 2, 26 + np.take(_CLASS_OF_SIDE_RANK, card & 15))
    is_legal = (duty == 0) | (card >> 4 == (duty - 1) % 4) | ((duty > 4) & (card < 16))
    return np.where(is_legal, rank_class * 8 + BEATS[best, card] * 4, _ILLEGAL)


def _relations(players: int, sides: int) -> Array:
    """By two seats: 0 if they are on one side, else how many turns after the first the second comes."""
    seat, other = np.indices((8, 8))
    return np.where((other - seat) % sides == 0, 0, (other - seat) % players)


_KIND = _kinds()
_KIND_TO_LEAD, _KIND_TO_PITCH = _KIND[0, 12].copy(), _KIND[1, 12].copy()
_SLOTS = np.arange(6, dtype=np.int32)[:, None]
_UP_TO_THREE = np.minimum(np.arange(16), 3)
_STAKES = np.digitize(np.arange(256), (3, 10, 32))
_RELATIONS = {(n, sides): _relations(n, sides) for n in range(2, 8) for sides in (2, n)}
_holdings = np.arange(ONE_SUIT + 1)
_LOWEST = np.where(_holdings, np.bitwise_count((_holdings & -_holdings) - 1), -1)
_TRUMPS_GONE = np.digitize(np.bitwise_count(_holdings), (2, 4, 6)) * 4 + (_holdings >> TRUMP_JACK & 1) * 32
