"""The policy that finishes a sampled hand: look-up tables, fitted by self-play, that score each card.

It sees only what the seat to move may know, so a rollout does not play as if the cards were face up.
"""

from __future__ import annotations

import copy
from functools import cache

import numpy as np

from pitch_bots.master.card_masks import HIGHER, TRUMP_JACK, WHOLE_DECK
from pitch_bots.master.play_state import Holdings, PlayState
from pitch_sdk import Rules
from pitch_sdk.batch.actions import Array
from pitch_sdk.batch.tricks import BIT, CARD_STATES, ONE_SUIT, SEAT_STATES, SUIT_MASK, Tricks, legal_cards

SCALE = 8
"""Scores are whole numbers: so many to one unit of log-odds."""
_CLASS_OF_SIDE_RANK = (0, 0, 0, 0, 1, 1, 1, 1, 2, 3, 4, 5, 6, 0, 0, 0)
ILLEGAL = (13 * 2 + 7) * 2 * 4
KINDS = ILLEGAL + 12
"""A card's kind: its rank, if it may be Low, if it wins so far, and how many unseen cards top it."""
SITUATIONS = (5 * 2 * 3 * 4, 3 * 3 * 4 * 5, 3 * 3 * 4 * 2 * 2)
ILLEGAL_SCORE = -(1 << 16)


class RolloutPolicy:
    def __init__(self, weights: Array) -> None:
        """`weights` has a score for each situation and kind of card."""
        scores = weights.astype(np.int32)
        scores[:, ILLEGAL:] = ILLEGAL_SCORE
        self._scores = scores.reshape(-1) * 8  # the low bits are left for the slot

    def scores(self, state: PlayState, cards: Array, held: Array) -> Array:
        """By slot and deal. An illegal card's is far below zero."""
        return self._packed(state, cards, held) >> 3

    def choose(self, state: PlayState, holdings: Holdings) -> Array:
        """The slot of the best card on each deal."""
        if state.cards_left == 1:
            return np.zeros(1, np.intp)
        slots = _SLOTS[: state.cards_left]
        return np.asarray((self._packed(state, *holdings.of_turn(state)) + slots).max(axis=0) & 7, np.intp)

    def finish(self, state: PlayState, holdings: Holdings) -> PlayState:
        while state.cards_left:
            state = holdings.play(state, self.choose(state, holdings))
        return state

    def _packed(self, state: PlayState, cards: Array, held: Array) -> Array:
        return self._sum(weight_indices(state, cards, held))

    def _sum(self, places: list[Array]) -> Array:
        first, second, third = map(self._scores.take, places)
        return np.asarray(first + second + third)


class PolicyBySeat(RolloutPolicy):
    """Several sets of weights, or styles. Each seat plays by one of them."""

    def __init__(self, *styles: Array) -> None:
        super().__init__(np.vstack(styles))
        self.count = len(styles)
        self._starts = np.arange(self.count) * styles[0].size
        self._start_by_seat = np.zeros(8, np.intp)

    def seated(self, styles: Array) -> PolicyBySeat:
        """The same policy, with these styles by seat."""
        clone = copy.copy(self)
        clone._start_by_seat = self._starts[styles]
        return clone

    def scores_by_style(self, state: PlayState, cards: Array, held: Array) -> Array:
        """For one deal, by slot and style."""
        return self._sum(weight_indices(state, cards, held, self._starts)) >> 3

    def _packed(self, state: PlayState, cards: Array, held: Array) -> Array:
        return self._sum(weight_indices(state, cards, held, self._start_by_seat.take(state.turn)))


def weight_indices(state: PlayState, cards: Array, held: Array, start: Array | int = 0) -> list[Array]:
    """For each of three aspects of the situation, where each card's score is in the flattened weights.

    A search spends most of its time here, so each fact is looked up as its share of the place.
    """
    rules, place, trick = state.rules, state.place, len(state.takers)
    seen = state.gone | held
    unseen, trumps = seen ^ WHOLE_DECK, held & ONE_SUIT
    seating = _seating(rules.players, rules.sides)
    in_trick, in_hand, in_trumps = start + seating.take(state.pitcher * SEAT_STATES + state.trick.seats, 1)
    in_hand = in_hand + _TRUMPS_HELD[trick][trumps]
    in_trumps = in_trumps + _TRUMPS_GONE[state.gone & ONE_SUIT] + _JACK_HELD[trumps]
    if place:
        so_far = state.trick.cards >> 6
        can_follow = (held & _SUIT_LED[so_far]) != 0
        kinds = _kinds(rules.trump_any_time).take(can_follow * CARD_STATES + state.trick.cards + cards)
        in_trick = in_trick + _STAKES[state.stake] + _TRUMP_LED[so_far]
        in_trumps += _TRUMP_WINNING[so_far] + ((_ABOVE_BEST[so_far] & unseen) == 0) * KINDS
    else:
        kinds = (_KIND_TO_LEAD if trick else _KIND_TO_PITCH).take(cards)
    detail = np.minimum(np.bitwise_count(HIGHER.take(cards) & unseen), 3)
    if rules.low == "captured":
        detail += (cards == _LOWEST.take(seen & ONE_SUIT)).view(np.uint8) * 8
    kinds += detail
    return [kinds + in_trick, kinds + in_hand, kinds + in_trumps]


@cache
def _seating(players: int, sides: int) -> Array:
    """The part of each aspect that depends on who pitched, who is to move and who is winning the trick."""
    pitcher, place, seat, winner = np.arange(players)[:, None], _EVERY.place, _EVERY.turn, _EVERY.winner
    to_come = players - 1 - place
    position = np.where(place == 0, 0, np.where(to_come, 1, 2))
    role = np.where((pitcher - seat) % sides == 0, 0, 1 + ((pitcher - seat) % players <= to_come))
    winning = np.where((winner - seat) % sides == 0, 2, winner == pitcher)
    in_trick = ((1 + np.minimum(to_come, 3)) * 24 + winning * 4) * (place > 0)
    parts = np.array(np.broadcast_arrays(in_trick, position * 60 + role * 20, position * 48)).reshape(3, -1)
    return np.asarray((parts + np.cumsum((0, *SITUATIONS[:-1]))[:, None]) * KINDS)


@cache
def _kinds(trump_any_time: bool) -> Array:
    """By whether the seat can follow suit, the trick's cards so far, and the card."""
    led, can_follow = _SUIT_LED[:, None], np.arange(2)[:, None, None]
    legal = legal_cards(
        Rules(trump_any_time=trump_any_time), WHOLE_DECK ^ led * (1 - can_follow), led, ONE_SUIT
    )
    wins = Tricks(_EVERY.seats, _EVERY.cards[:, None]).would_win(_cards)
    return np.where(legal & BIT, _KIND_TO_LEAD + wins * 4, ILLEGAL)


_EVERY, _cards = Tricks.every(), np.arange(64)
_KIND_TO_LEAD = 8 * np.where(
    _cards < 16, np.minimum(_cards, 12) * 2, 26 + np.take(_CLASS_OF_SIDE_RANK, _cards & 15)
)
_KIND_TO_PITCH = np.where(_cards < 16, _KIND_TO_LEAD, ILLEGAL)
_SUIT_LED = SUIT_MASK.take(_EVERY.led, mode="clip")
_ABOVE_BEST = HIGHER[_EVERY.best]
_SLOTS = np.arange(6, dtype=np.int32)[:, None]
_STAKES = np.digitize(np.arange(256), (3, 10, 32)) * KINDS
_TRUMP_LED = (_EVERY.led == 0) * 12 * KINDS
_TRUMP_WINNING = (_EVERY.best < 16) * 2 * KINDS

_trumps = np.arange(ONE_SUIT + 1)
_count, _has_jack = np.bitwise_count(_trumps).astype(np.intp), _trumps >> TRUMP_JACK & 1
_LOWEST = np.where(_trumps, np.bitwise_count((_trumps & -_trumps) - 1).astype(np.intp), -1)
_TRUMPS_HELD = [(np.minimum(_count, 3) * 5 + trick) * KINDS for trick in range(6)]
_JACK_HELD = _has_jack * 16 * KINDS
_TRUMPS_GONE = (np.digitize(_count, (2, 4, 6)) * 4 + _has_jack * 32) * KINDS
