"""One hand at many tables, from which master's instinct in seat 0 learns.

Each table has a main line. Wherever seat 0 has a choice on it, every plausible option starts a branch
with the same hidden cards, and is played out. Comparing branches cancels most of the luck.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from pitch_bots.master.auction import suit_worths
from pitch_bots.master.bits import ALL_CARDS, Array, mask_of
from pitch_bots.master.network import Decision, merits
from pitch_bots.master.play import Hands, Table
from pitch_bots.master.policy import NEVER
from pitch_bots.master.reckoning import NOBODY, points_of, settle
from pitch_bots.master.senses import SILENT, Stakes, in_auction, in_play
from sparring import RULES, Opponents

PLAUSIBLE = 5.0  # log-odds below the best option
SEATS = np.arange(4)[:, None]


class Lesson(NamedTuple):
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
    favourite: Array


class Practice:
    def __init__(
        self, networks: Mapping[str, Mapping[str, Array]], opponents: Opponents, rng: np.random.Generator
    ) -> None:
        self._networks, self._opponents, self._rng = networks, opponents, rng
        self._forks: list[_Fork] = []

    def play(self, scores: Array, dealer: Array) -> Ending:
        """How every line ends. The main lines come first."""
        self._tables = self._forking = len(dealer)
        self._table_of = np.arange(len(dealer))
        decks = self._rng.permuted(np.tile(ALL_CARDS, (len(dealer), 1)), axis=1)
        deals = decks[:, :24].T.reshape(6, 4, -1)
        worths = np.array([suit_worths(RULES, mask_of(deals[:, seat])) for seat in range(4)])
        limits, is_club = self._opponents.draw(worths.max(axis=1), self._rng)
        stakes = self._bid(Stakes(RULES.target - scores, limits, dealer), deals[:, 0])
        table, hands, stakes = self._pitch(stakes, deals, worths.argmax(axis=1), is_club)
        while table.cards_left:
            slots = self._opponents.choose(table, hands, is_club[:, self._table_of])
            if table.cards_left > 1:
                sources, slots = self._choose_card(table, hands, stakes, slots)
                table, hands, stakes = table.only(sources), hands.only(sources), stakes.only(sources)
            table = hands.play(table, slots)
        bid, before = stakes.bids.max(axis=0), RULES.target - stakes.needs
        after, out = settle(RULES, points_of(table), bid, before)
        return Ending(
            np.where(bid, after, before), (stakes.dealer + (bid > 0)) % 4, np.where(bid, out, NOBODY)
        )

    def lessons(self, chances: Array) -> list[Lesson]:
        """A main line explores, so from the last fork back, its chance becomes that of the favourite."""
        lessons = []
        for fork in reversed(self._forks):
            lessons.append(Lesson(fork.network, fork.decision, chances[fork.lines]))
            chances[fork.tables] = np.take_along_axis(lessons[-1].chances, fork.favourite[None], axis=0)[0]
        return lessons

    def _bid(self, limits: Stakes, cards: Array) -> Stakes:
        has_spoken = (SEATS - limits.dealer - 1) % 4 < 3 - limits.dealer
        so_far = limits._replace(bids=np.where(has_spoken, _auction(limits, 0), SILENT))
        everywhere = np.arange(self._tables)
        sources, options = self._fork("auction", in_auction(RULES, so_far, cards), everywhere, everywhere)
        limits = limits.only(sources)
        return limits._replace(bids=_auction(limits, options - 6))

    def _pitch(
        self, stakes: Stakes, deals: Array, suits: Array, is_club: Array
    ) -> tuple[Table, Hands, Stakes]:
        pitcher, deals = stakes.bids.argmax(axis=0), deals[:, :, self._table_of]
        opening = Table.opening(RULES, pitcher)
        renamed = Hands(deals ^ suits[pitcher, self._table_of] * 16)
        slots = self._opponents.choose(opening, renamed, is_club[:, self._table_of])
        lines = np.flatnonzero(stakes.bids[0] > np.maximum(stakes.bids[1:].max(axis=0), 0))
        decision = in_auction(RULES, stakes.only(lines), deals[:, 0, lines])
        sources, slots = self._fork("auction", decision, lines, slots)
        trump = deals[slots, pitcher[sources], sources] & 48
        hands = Hands(deals[:, :, sources] ^ trump)
        return hands.play(opening.only(sources), slots), hands, stakes.only(sources)

    def _choose_card(self, table: Table, hands: Hands, stakes: Stakes, slots: Array) -> tuple[Array, Array]:
        (cards, held), lines = hands.of_turn(table), np.flatnonzero(table.turn == 0)
        habits = self._opponents.expert.scores(table.only(lines), cards[:, lines], held[lines])
        has_choice = (habits > NEVER // 2).sum(axis=0) > 1
        lines, habits = lines[has_choice], habits[:, has_choice]
        decision = in_play(table.only(lines), stakes.only(lines), cards[:, lines], habits)
        if table.cards_left <= 3:  # in a real game the search decides these, so they get less practice
            self._forking = self._tables // 4
        return self._fork("play", decision, lines, slots)

    def _fork(self, network: str, decision: Decision, lines: Array, moves: Array) -> tuple[Array, Array]:
        """Decide on these lines. For all lines old and new, returns where each comes from, and its move."""
        logits = np.where(decision.legal, _merits(self._networks[network], decision), -np.inf)
        moves = moves.copy()
        moves[lines] = logits.argmax(axis=0)
        tried = logits > logits.max(axis=0) - PLAUSIBLE - self._rng.exponential(1, len(lines))
        open_ = np.flatnonzero((lines < self._forking) & (tried.sum(axis=0) > 1))
        tables, tried, logits = lines[open_], tried[:, open_], logits[:, open_]
        moves[tables] = np.where(tried, logits + self._rng.gumbel(size=logits.shape), -np.inf).argmax(axis=0)
        options, forks = np.nonzero(tried & (np.arange(len(tried))[:, None] != moves[tables]))
        where = np.tile(tables, (len(tried), 1))
        where[options, forks] = len(moves) + np.arange(len(forks))
        taught = Decision(decision.situation[open_], decision.options[:, open_], tried)
        self._forks.append(_Fork(network, taught, where, tables, logits.argmax(axis=0)))
        sources = np.concatenate([np.arange(len(moves)), tables[forks]])
        self._table_of = self._table_of[sources]
        return sources, np.concatenate([moves, options])


def _merits(weights: Mapping[str, Array], decision: Decision) -> Array:
    """In pieces that fit the processor's cache."""
    situation, options, legal = decision
    pieces = [slice(start, start + 256) for start in range(0, len(situation) + 1, 256)]
    return np.hstack([merits(weights, Decision(situation[at], options[:, at], legal)) for at in pieces])


def _auction(limits: Stakes, own: Array | int) -> Array:
    """Everyone's bids, when seat 0 makes its own and the others go by their limits."""
    bids, deals = np.zeros_like(limits.bids), np.arange(len(limits.dealer))
    for place in range(4):
        seat, high = (limits.dealer + 1 + place) % 4, bids.max(axis=0)
        limit = limits.bids[seat, deals]
        bids[seat, deals] = np.where(seat == 0, own, (limit > high) * (high + 1 if place == 3 else limit))
    return bids
