"""One hand at many tables, played to make training examples for master's networks in seat 0.

Each table has a main line. Wherever seat 0 has a choice on it, every plausible option starts a branch
with the same hidden cards, and is played out. Comparing branches cancels most of the luck.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from common import RULES, random_deals
from opponents import Opponents
from pitch_bots.master.bid_model import worths_by_seat
from pitch_bots.master.features import NO_BID_YET, Context, Decision, auction_features, play_features
from pitch_bots.master.play_state import Holdings, PlayState
from pitch_bots.master.policy_network import logits_of
from pitch_bots.master.rollout_policy import ILLEGAL_SCORE
from pitch_sdk.batch.actions import NONE, Array
from pitch_sdk.batch.scoring import settle

TRY_WITHIN = 5.0  # log-odds below the best option
SEATS = np.arange(4)[:, None]


class Example(NamedTuple):
    """The chance of winning after each option that was tried; `decision.legal` marks those."""

    network: str
    decision: Decision
    chances: Array


class Ending(NamedTuple):
    scores: Array
    dealer: Array
    out: Array


class _Fork(NamedTuple):
    network: str
    decision: Decision
    lines: Array
    """Where each option is played out, by option and table."""
    tables: Array
    greedy: Array


class BranchedHands:
    def __init__(
        self, networks: Mapping[str, Mapping[str, Array]], opponents: Opponents, rng: np.random.Generator
    ) -> None:
        self._networks, self._opponents, self._rng = networks, opponents, rng
        self._forks: list[_Fork] = []

    def play(self, scores: Array, dealer: Array) -> Ending:
        """How every line ends. The main lines come first."""
        self._tables = self._forking = len(dealer)
        self._table_of = np.arange(len(dealer))
        deals = random_deals(4, len(dealer), self._rng)
        worths = worths_by_seat(RULES, deals)
        limits, imitates = self._opponents.draw(worths.max(axis=1), self._rng)
        context = self._bid(Context(RULES.target - scores, limits, dealer), deals[:, 0])
        state, holdings, context = self._pitch(context, deals, worths.argmax(axis=1), imitates)
        while state.cards_left:
            slots = self._opponents.choose(state, holdings, imitates[:, self._table_of])
            if state.cards_left > 1:
                sources, slots = self._choose_card(state, holdings, context, slots)
                state, holdings, context = state.only(sources), holdings.only(sources), context.only(sources)
            state = holdings.play(state, slots)
        bid, before = context.bids.max(axis=0), RULES.target - context.needs
        after, out = settle(RULES, state.points(), bid, before)
        return Ending(
            np.where(bid, after, before), (context.dealer + (bid > 0)) % 4, np.where(bid, out, NONE)
        )

    def examples(self, chances: Array) -> list[Example]:
        """A main line explores, so from the last fork back, its chance becomes that of the greedy move."""
        examples = []
        for fork in reversed(self._forks):
            examples.append(Example(fork.network, fork.decision, chances[fork.lines]))
            chances[fork.tables] = np.take_along_axis(examples[-1].chances, fork.greedy[None], axis=0)[0]
        return examples

    def _bid(self, limits: Context, cards: Array) -> Context:
        has_bid = (SEATS - limits.dealer - 1) % 4 < 3 - limits.dealer
        so_far = limits._replace(bids=np.where(has_bid, _auction(limits, 0), NO_BID_YET))
        everywhere = np.arange(self._tables)
        decision = auction_features(RULES, so_far, cards)
        sources, options = self._fork("auction", decision, everywhere, everywhere)
        limits = limits.only(sources)
        return limits._replace(bids=_auction(limits, options - 6))

    def _pitch(
        self, context: Context, deals: Array, suits: Array, imitates: Array
    ) -> tuple[PlayState, Holdings, Context]:
        pitcher, deals = context.bids.argmax(axis=0), deals[:, :, self._table_of]
        opening = PlayState.opening(RULES, pitcher)
        renamed = Holdings(deals ^ suits[pitcher, self._table_of] * 16)
        slots = self._opponents.choose(opening, renamed, imitates[:, self._table_of])
        lines = np.flatnonzero(context.bids[0] > np.maximum(context.bids[1:].max(axis=0), 0))
        decision = auction_features(RULES, context.only(lines), deals[:, 0, lines])
        sources, slots = self._fork("auction", decision, lines, slots)
        trump = deals[slots, pitcher[sources], sources] & 48
        holdings = Holdings(deals[:, :, sources] ^ trump)
        return holdings.play(opening.only(sources), slots), holdings, context.only(sources)

    def _choose_card(
        self, state: PlayState, holdings: Holdings, context: Context, slots: Array
    ) -> tuple[Array, Array]:
        (cards, held), lines = holdings.of_turn(state), np.flatnonzero(state.turn == 0)
        priors = self._opponents.rollout.scores(state.only(lines), cards[:, lines], held[lines])
        has_choice = (priors > ILLEGAL_SCORE // 2).sum(axis=0) > 1
        lines, priors = lines[has_choice], priors[:, has_choice]
        decision = play_features(state.only(lines), context.only(lines), cards[:, lines], priors)
        if state.cards_left <= 3:  # in a real game the search decides these, so they get fewer examples
            self._forking = self._tables // 4
        return self._fork("play", decision, lines, slots)

    def _fork(self, network: str, decision: Decision, lines: Array, moves: Array) -> tuple[Array, Array]:
        """Decide on these lines. For all lines old and new, returns where each comes from, and its move."""
        logits = np.where(decision.legal, _logits(self._networks[network], decision), -np.inf)
        moves = moves.copy()
        moves[lines] = logits.argmax(axis=0)
        tried = logits > logits.max(axis=0) - TRY_WITHIN - self._rng.exponential(1, len(lines))
        branching = np.flatnonzero((lines < self._forking) & (tried.sum(axis=0) > 1))
        tables, tried, logits = lines[branching], tried[:, branching], logits[:, branching]
        moves[tables] = np.where(tried, logits + self._rng.gumbel(size=logits.shape), -np.inf).argmax(axis=0)
        options, forks = np.nonzero(tried & (np.arange(len(tried))[:, None] != moves[tables]))
        where = np.tile(tables, (len(tried), 1))
        where[options, forks] = len(moves) + np.arange(len(forks))
        branched = Decision(decision.situation[branching], decision.options[:, branching], tried)
        self._forks.append(_Fork(network, branched, where, tables, logits.argmax(axis=0)))
        sources = np.concatenate([np.arange(len(moves)), tables[forks]])
        self._table_of = self._table_of[sources]
        return sources, np.concatenate([moves, options])


def _logits(weights: Mapping[str, Array], decision: Decision) -> Array:
    """In pieces that fit the processor's cache."""
    situation, options, legal = decision
    pieces = [slice(start, start + 256) for start in range(0, len(situation) + 1, 256)]
    return np.hstack([logits_of(weights, Decision(situation[at], options[:, at], legal)) for at in pieces])


def _auction(limits: Context, own: Array | int) -> Array:
    """Everyone's bids, when seat 0 makes its own and the others go by their limits."""
    bids, deals = np.zeros_like(limits.bids), np.arange(len(limits.dealer))
    for place in range(4):
        seat, high = (limits.dealer + 1 + place) % 4, bids.max(axis=0)
        limit = limits.bids[seat, deals]
        bids[seat, deals] = np.where(seat == 0, own, (limit > high) * (high + 1 if place == 3 else limit))
    return bids
