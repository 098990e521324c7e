"""The networks' inputs for a decision. Seats are counted from the one that is to move."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pitch_bots.master.bid_model import suit_worths
from pitch_bots.master.card_masks import GAME_VALUE, HIGHER, TRUMP_JACK, WHOLE_DECK
from pitch_bots.master.play_state import PlayState
from pitch_bots.master.rollout_policy import ILLEGAL_SCORE, SCALE
from pitch_sdk import Rules
from pitch_sdk.batch.actions import Array
from pitch_sdk.batch.auction import legal_bids
from pitch_sdk.batch.tricks import ONE_SUIT, mask_of

NO_BID_YET = -1
"""The bid of a seat whose turn has not come."""
BIDS = np.arange(5)[:, None]
"""In the auction, the options are the six cards as opening leads, and then these."""
_TEN = 8
_RANKS = range(13)


class Decision(NamedTuple):
    situation: Array
    """By deal and input."""
    options: Array
    """By option, deal and input."""
    legal: Array
    """By option and deal."""


class Context(NamedTuple):
    """The scores and the auction."""

    needs: Array
    """Points short of the target, by seat and deal."""
    bids: Array
    dealer: Array

    def only(self, deals: Array) -> Context:
        return Context(*(part[..., deals] for part in self))

    def inputs(self) -> list[Array]:
        return [
            _one_hot(self.dealer, range(4)),
            _exceeds(self.needs, (1, 2, 3, 4, 5, 6, 7, 9)),
            _exceeds(self.bids, (NO_BID_YET, 0, 1, 2, 3)),
            _exceeds(self.bids.max(axis=0), range(4)),
        ]


def auction_features(rules: Rules, context: Context, cards: Array) -> Decision:
    """A bid or, once the auction is won, the opening lead."""
    held, suit, rank = mask_of(cards), cards >> 4, cards & 15
    worths = suit_worths(rules, held)
    best, worth = worths.max(axis=0), np.take_along_axis(worths, suit, axis=0)
    holding, has_won = held >> suit * 16 & ONE_SUIT, context.bids[0] > 0
    situation = [*context.inputs(), best - 2, _bits(held >> worths.argmax(axis=0) * 16)]
    leads = [_one_hot(rank, _RANKS), _bits(holding), worth - 2, worth - best, holding >> rank == 1]
    amounts = np.broadcast_to(BIDS, (len(BIDS), len(held)))
    bids = [_one_hot(amounts, range(len(BIDS))), (amounts > 0) * (best - amounts)]
    lead_inputs, bid_inputs = _stacked(leads, cards.shape), _stacked(bids, amounts.shape)
    options = np.zeros((6 + len(BIDS), len(held), lead_inputs.shape[2] + bid_inputs.shape[2]), np.float32)
    options[:6, :, : lead_inputs.shape[2]], options[6:, :, lead_inputs.shape[2] :] = lead_inputs, bid_inputs
    may_bid = ~has_won & (
        legal_bids(rules, context.bids.max(axis=0).clip(0), context.dealer == 0) >> amounts & 1 == 1
    )
    legal = np.vstack([np.broadcast_to(has_won, cards.shape), may_bid])
    return Decision(_stacked(situation, held.shape), options, legal)


def play_features(state: PlayState, context: Context, cards: Array, priors: Array) -> Decision:
    """A card after the opening lead. `priors` are the rollout policy's scores."""
    held, place = mask_of(cards), state.place
    unseen, history = (state.gone | held) ^ WHOLE_DECK, _History(state)
    lowest = _lowest_bit(~unseen & ONE_SUIT)
    seats, trick = np.arange(4)[:, None], history.cards[len(history.cards) - place :]
    best, led = state.trick.best, state.trick.led
    winning = [
        best < 16,
        (best & 15) / 12,
        led == 0,
        _exceeds(np.bitwise_count(HIGHER.take(best) & unseen), range(4)),
        seats == state.trick.winner,
        history.voids >> led & 1,
    ]
    situation = [
        *context.inputs(),
        *history.inputs(lowest, context.bids.max(axis=0)),
        *[part * bool(place) for part in winning],
        _one_hot(np.full(len(held), len(state.takers)), range(5)),
        _one_hot(np.full(len(held), place), range(4)),
        _bits(held),
        _bits(state.gone),
        _exceeds(lowest, range(6)),
        GAME_VALUE.take(trick).sum(axis=0) / 10,
        (trick == TRUMP_JACK).any(axis=0),
        (trick == lowest).any(axis=0),
    ]
    suit, rank, is_trump = cards >> 4, cards & 15, cards < 16
    holding, others = held >> suit * 16 & ONE_SUIT, unseen >> suit * 16 & ONE_SUIT
    legal, gap = priors > ILLEGAL_SCORE // 2, np.maximum(priors - priors.max(axis=0), -12 * SCALE) / SCALE
    options = [
        _one_hot(cards, _RANKS),
        _one_hot(np.where(is_trump, 0, rank), range(_TEN, 13)),
        ~is_trump * (rank + 1) / 13,
        is_trump,
        cards == lowest,
        legal,
        state.trick.would_win(cards) * bool(place),
        _exceeds(np.bitwise_count(others >> rank), range(4)),
        np.bitwise_count(others >> rank) / 6,
        np.bitwise_count(others) / 6 - 1.5,
        _exceeds(np.bitwise_count(holding), (1, 2, 3)),
        holding >> rank == 1,
        rank == _lowest_bit(holding),
        holding >> _TEN & 1,
        others >> _TEN & 1,
        history.voids[1:, None] >> suit & 1,
        gap / 6,
        np.exp(gap / 2),
    ]
    return Decision(_stacked(situation, held.shape), _stacked(options, cards.shape), legal)


class _History:
    """What each seat has taken, and what its cards have shown."""

    def __init__(self, state: PlayState) -> None:
        self._pitcher = state.pitcher
        self.cards = np.array(state.cards, np.int8)
        suits, seats = self.cards >> 4, np.arange(4, dtype=np.int8)[:, None, None]
        self._played = np.array(state.seats, np.int8) == seats
        takers = np.array([*state.takers, np.full_like(state.turn, -1)], np.int8)
        self._taken = takers.repeat(4, axis=0)[: len(suits)] == seats
        led = suits[::4].repeat(4, axis=0)[: len(suits)]
        self._is_discard, self._follows_trump = suits != led, (led == 0) & (suits == 0)
        self.voids = np.bitwise_or.reduce(self._played * (self._is_discard << led), axis=1)

    def inputs(self, lowest: Array, bid: Array) -> list[Array]:
        def by_seat(seats: Array, amounts: Array) -> Array:
            return np.asarray((seats * amounts).max(axis=1))

        cards, played, taken = self.cards, self._played, self._taken
        values, trumps = GAME_VALUE.astype(np.int8).take(cards), (cards + 1) * (cards < 16)
        game = (taken * values).sum(axis=1, dtype=np.int16)
        points = np.array(
            [
                by_seat(taken, trumps == trumps.max(axis=0)),
                by_seat(taken, cards == lowest),
                by_seat(taken, cards == TRUMP_JACK),
            ]
        )
        is_pitcher = np.arange(4)[:, None] == self._pitcher
        # Who follows suit with a high trump or a ten, and loses it, seldom holds a cheaper one.
        lost = played & ~taken
        return [
            is_pitcher,
            points,
            _exceeds((points.sum(axis=0) * is_pitcher).sum(axis=0) - bid, (-3, -2, -1)),
            game / 15,
            np.clip((2 * game - np.sort(game, axis=0)[-2:].sum(axis=0)) / 10, -2, 2),
            self.voids & 1,
            (played * (cards < 16)).sum(axis=1) / 2,
            by_seat(played, trumps) / 13,
            by_seat(lost, trumps * self._follows_trump) / 13,
            by_seat(lost, (cards == TRUMP_JACK) | (cards == _TEN)),
            by_seat(lost, cards == lowest),
            by_seat(played, self._is_discard & (cards < 16)),
            by_seat(played[:, 4::4], cards[4::4] >= 16) if len(cards) > 4 else np.zeros_like(game),
            by_seat(lost, values * self._is_discard) / 10,
        ]


def _one_hot(values: Array, choices: Sequence[int]) -> Array:
    return np.asarray(np.equal.outer(np.array(choices), values))


def _exceeds(values: Array, steps: Sequence[int]) -> Array:
    return np.asarray(np.less.outer(np.array(steps), values))


def _bits(suit: Array) -> Array:
    return np.asarray(np.bitwise_and.outer(1 << np.arange(13), suit) != 0)


def _lowest_bit(mask: Array) -> Array:
    return np.asarray(np.bitwise_count((mask & -mask) - 1))


def _stacked(parts: list[Array], shape: tuple[int, ...]) -> Array:
    """One input for each array of that shape among the parts, along a new last axis."""
    inputs = np.concatenate([part.reshape(-1, *shape) for part in parts], dtype=np.float32)
    return np.ascontiguousarray(np.moveaxis(inputs, 0, -1))
