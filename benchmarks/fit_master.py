"""Fit master's look-up tables by self-play, and write bots/pitch_bots/master/weights.npz.

The policy plays itself. At each turn every legal card is tried, the hand is finished by the policy, and the
scores move along the gradient of the points gained (with a bonus for keeping its options open). The odds
of winning from given scores are then fitted to whole games. No other bot's card play is used.

    python benchmarks/fit_master.py        # about ten minutes on one core
"""

import argparse
from collections.abc import Iterator

import numpy as np

from pitch_bots.master.auction import Auction, bid_on, most_bid, suit_worths
from pitch_bots.master.bits import ALL_CARDS, Array, mask_of
from pitch_bots.master.knowledge import WEIGHTS, odds_name, policy_name
from pitch_bots.master.play import Hands, Table
from pitch_bots.master.policy import KINDS, NEVER, SCALE, SITUATIONS, Policy, features
from pitch_bots.master.reckoning import LEADS, NEEDS, NOBODY, Points, odds_index, points_of, settle
from pitch_sdk import Rules

DEALS_A_STEP = 1200
OPENNESS = 0.02  # points for a unit of entropy
rng = np.random.default_rng(2026)


class Adam:
    def __init__(self, values: Array) -> None:
        self.values = values.astype(float)
        self._mean, self._square, self._steps = np.zeros(values.shape), np.zeros(values.shape), 0

    def climb(self, gradient: Array, rate: float, floor: float) -> None:
        """A `floor` under the gradient's size keeps entries that are seldom seen from jumping about."""
        self._steps += 1
        self._mean += 0.2 * (gradient - self._mean)
        self._square += max(0.01, 1 / self._steps) * (gradient**2 - self._square)
        self.values += rate * self._mean / (np.sqrt(self._square) + floor)


def new_hands(rules: Rules, count: int) -> tuple[Table, Hands, Array]:
    """Deals that were not thrown in, bid by the model, with the winning bids. The last seat deals."""
    decks = rng.permuted(np.tile(ALL_CARDS, (count, 1)), axis=1)
    deals = decks[:, : 6 * rules.players].T.reshape(6, rules.players, count)
    worths = np.array([suit_worths(rules, mask_of(deals[:, seat])) for seat in range(rules.players)])
    silence = Auction(np.zeros(count, int), np.zeros(count, int))
    limits = most_bid(rules, worths.max(axis=1), rng)
    high, pitcher = bid_on(rules, silence, range(rules.players), rules.players - 1, limits)
    trump, played = worths[pitcher, :, np.arange(count)].argmax(axis=1), high > 0
    return Table.opening(rules, pitcher[played]), Hands((deals ^ trump * 16)[:, :, played]), high[played]


def lessons(rules: Rules, policy: Policy) -> Iterator[tuple[list[Array], Array]]:
    """For each turn of some hands: where each card's scores are, and which way they should move."""
    table, hands, bids = new_hands(rules, DEALS_A_STEP)
    while table.cards_left > 1:
        cards, held = hands.of_turn(table)
        logits = policy.scores(table, cards, held) / SCALE
        legal = logits > NEVER / SCALE / 2
        slots, deals = np.nonzero(legal & (legal.sum(axis=0) > 1))
        trials = Hands(hands.slots[:, :, deals])
        ending = policy.finish(trials.play(table.only(deals), slots), trials)
        scores, _ = settle(rules, points_of(ending), bids[deals], np.zeros((rules.sides, 1), int))
        own = scores[table.turn[deals] % rules.sides, np.arange(len(deals))]
        gains = np.zeros(logits.shape)
        gains[slots, deals] = own - (scores.sum(axis=0) - own) / (rules.sides - 1)

        chances = np.exp(logits - logits.max(axis=0))
        chances /= chances.sum(axis=0)
        gains -= OPENNESS * logits * legal
        yield features(table, cards, held), chances * (gains - (chances * gains).sum(axis=0))
        table = hands.play(table, (logits + 1.5 * rng.gumbel(size=logits.shape)).argmax(axis=0))


def fit_policy(tables: list[Rules], start: Array, steps: int, rate: float) -> Array:
    own, shared = Adam(start / SCALE), Adam(np.zeros((5, KINDS)))
    first_view = SITUATIONS[0]

    def weights() -> Array:
        """What situations at the same place in the trick have in common is learned once."""
        whole = own.values.copy()
        whole[:first_view] += shared.values.repeat(first_view // 5, axis=0)
        return np.clip(np.round(whole * SCALE), -127, 127).astype(np.int8)

    for step in range(steps):
        places, pulls = [], []
        for views, pull in lessons(tables[step % len(tables)], Policy(weights())):
            places += [view.ravel() for view in views]
            pulls += [pull.ravel()] * len(views)
        gradient = np.bincount(np.concatenate(places), np.concatenate(pulls), start.size).reshape(start.shape)
        pace = rate * min(1, 1.05 - step / steps, (step + 1) / 5)
        own.climb(gradient, pace, floor=0.3)
        shared.climb(gradient[:first_view].reshape(5, -1, KINDS).sum(axis=1), pace, floor=0.3)
    return weights()


def fit_odds(rules: Rules, policy: Policy, games: int = 150_000) -> Array:
    """Games from random scores are put together from a bank of hands, and each side's log-odds fitted."""
    table, hands, bids = new_hands(rules, 40_000)
    bank = points_of(policy.finish(table, hands))
    lead = rng.integers(1, LEADS + 1, games)
    needs = lead + rng.geometric(0.2, (rules.sides, games)) - 1
    needs[rng.integers(rules.sides, size=games), np.arange(games)] = lead
    start = rules.target - needs
    scores, winners, playing = start, np.full(games, NOBODY), np.arange(games)
    for _ in range(rules.max_hands):
        drawn, turned = (
            rng.integers(len(bids), size=len(playing)),
            rng.integers(rules.sides, size=len(playing)),
        )
        takers = np.where(
            bank.takers[:, drawn] == NOBODY, NOBODY, (bank.takers[:, drawn] + turned) % rules.sides
        )
        points = Points(takers, (bank.pitcher[drawn] + turned) % rules.sides, bank.swept[drawn])
        scores, out = settle(rules, points, bids[drawn], scores)
        winners[playing] = out
        scores, playing = scores[:, out == NOBODY], playing[out == NOBODY]
        if not len(playing):
            break

    places = odds_index(rules, start)[:, winners != NOBODY]
    won = np.arange(rules.sides)[:, None] == winners[winners != NOBODY]
    # Sums of a few smooth terms, since one odd entry would make a bot aim for that score.
    leader, own = np.indices((LEADS, NEEDS)) + 1.0
    gap = np.maximum(own - leader, 0)
    terms = np.array(
        [gap, np.log(own), 1 / own, own == 1, own == 2, gap / leader, gap / leader**0.5, np.log1p(gap)]
    )
    cases, weights = terms.reshape(len(terms), -1)[:, places], np.zeros(len(terms))
    for _ in range(12):  # Newton's method
        chances = np.exp(np.tensordot(weights, cases, 1))
        chances /= chances.sum(axis=0)
        centred = (cases - (cases * chances).sum(axis=1, keepdims=True)).reshape(len(terms), -1)
        curvature = (centred * chances.ravel()) @ centred.T + np.eye(len(terms))
        weights += np.linalg.solve(curvature, centred @ won.ravel() - weights)
    return np.minimum.accumulate(np.tensordot(weights, terms, 1), axis=1).astype(np.float32)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=700, help="for the default rules; others get a tenth")
    steps = parser.parse_args().steps
    sizes = [[Rules(players=4), Rules(players=4), Rules(players=3)], [Rules(players=2)]]
    sizes += [[Rules(players=n) for n in (5, 6, 7)], [Rules(players=n, teams=True) for n in (4, 4, 6)]]
    fitted: dict[str, Array] = {}
    first = fit_policy(sizes[0], np.zeros((sum(SITUATIONS), KINDS)), steps, 0.12)
    for tables in sizes:
        follow = first if tables is sizes[0] else fit_policy(tables, first, steps // 10, 0.12)
        any_time = [rules.changed({"trump_any_time": True}) for rules in tables]
        fitted[policy_name(tables[0])] = follow
        fitted[policy_name(any_time[0])] = fit_policy(any_time, follow, steps // 10, 0.12)
        print("fitted", policy_name(tables[0]), flush=True)
    for players in range(2, 8):
        for going_out in "point_order", "bid_out":
            rules = Rules(players=players).changed({"going_out": going_out})
            fitted[odds_name(rules)] = fit_odds(rules, Policy(fitted[policy_name(rules)]))
    np.savez_compressed(WEIGHTS, **fitted)


if __name__ == "__main__":
    main()
