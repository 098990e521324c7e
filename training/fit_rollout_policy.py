"""Fit master's rollout policy by self-play, and write bots/pitch_bots/master/rollout_weights.npz.

The policy plays itself. At each turn every legal card is tried, the hand is finished by the policy, and the
scores move along the gradient of the points gained (with a bonus for entropy). The odds
of winning from given scores are then fitted to whole games. No other bot's card play is used.

    python training/fit_rollout_policy.py        # about ten minutes on one core
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from common import Adam, random_deals
from pitch_bots.master.bid_model import Auction, bid_limits, run_auction, worths_by_seat
from pitch_bots.master.odds import LEADER_DISTANCES, OWN_DISTANCES, odds_index
from pitch_bots.master.play_state import Holdings, PlayState
from pitch_bots.master.rollout_policy import (
    ILLEGAL_SCORE,
    KINDS,
    SCALE,
    SITUATIONS,
    RolloutPolicy,
    weight_indices,
)
from pitch_bots.master.weights import ROLLOUT_FILE, odds_name, policy_name
from pitch_sdk import Rules
from pitch_sdk.batch.actions import NONE, Array
from pitch_sdk.batch.scoring import Points, settle

DEALS_A_STEP = 1200
ENTROPY_BONUS = 0.02  # points for a unit of entropy
rng = np.random.default_rng(2026)


def new_hands(rules: Rules, count: int) -> tuple[PlayState, Holdings, Array]:
    """Deals that were not thrown in, bid by the model, with the winning bids. The last seat deals."""
    deals = random_deals(rules.players, count, rng)
    worths = worths_by_seat(rules, deals)
    no_bids = Auction(np.zeros(count, int), np.zeros(count, int))
    limits = bid_limits(rules, worths.max(axis=1), rng)
    high, pitcher = run_auction(rules, no_bids, range(rules.players), rules.players - 1, limits)
    trump, played = worths[pitcher, :, np.arange(count)].argmax(axis=1), high > 0
    holdings = Holdings((deals ^ trump * 16)[:, :, played])
    return PlayState.opening(rules, pitcher[played]), holdings, high[played]


def card_gradients(rules: Rules, policy: RolloutPolicy) -> Iterator[tuple[list[Array], Array]]:
    """For each turn of some hands: where each card's scores are, and which way they should move."""
    state, holdings, bids = new_hands(rules, DEALS_A_STEP)
    while state.cards_left > 1:
        cards, held = holdings.of_turn(state)
        logits = policy.scores(state, cards, held) / SCALE
        legal = logits > ILLEGAL_SCORE / SCALE / 2
        slots, deals = np.nonzero(legal & (legal.sum(axis=0) > 1))
        trials = Holdings(holdings.slots[:, :, deals])
        ending = policy.finish(trials.play(state.only(deals), slots), trials)
        scores, _ = settle(rules, ending.points(), bids[deals], np.zeros((rules.sides, 1), int))
        own = scores[state.turn[deals] % rules.sides, np.arange(len(deals))]
        gains = np.zeros(logits.shape)
        gains[slots, deals] = own - (scores.sum(axis=0) - own) / (rules.sides - 1)

        chances = np.exp(logits - logits.max(axis=0))
        chances /= chances.sum(axis=0)
        gains -= ENTROPY_BONUS * logits * legal
        yield weight_indices(state, cards, held), chances * (gains - (chances * gains).sum(axis=0))
        state = holdings.play(state, (logits + 1.5 * rng.gumbel(size=logits.shape)).argmax(axis=0))


def fit_policy(rule_sets: list[Rules], start: Array, steps: int, rate: float) -> Array:
    own, shared = Adam(start / SCALE), Adam(np.zeros((5, KINDS)))
    trick_rows = SITUATIONS[0]

    def weights() -> Array:
        """What situations at the same place in the trick have in common is learned once."""
        whole = own.values.copy()
        whole[:trick_rows] += shared.values.repeat(trick_rows // 5, axis=0)
        return np.clip(np.round(whole * SCALE), -127, 127).astype(np.int8)

    for step in range(steps):
        places, gradients = [], []
        for indices, by_card in card_gradients(rule_sets[step % len(rule_sets)], RolloutPolicy(weights())):
            places += [part.ravel() for part in indices]
            gradients += [by_card.ravel()] * len(indices)
        gradient = np.bincount(np.concatenate(places), np.concatenate(gradients), start.size).reshape(
            start.shape
        )
        step_rate = rate * min(1, 1.05 - step / steps, (step + 1) / 5)
        own.ascend(gradient, step_rate, floor=0.3)
        shared.ascend(gradient[:trick_rows].reshape(5, -1, KINDS).sum(axis=1), step_rate, floor=0.3)
    return weights()


def fit_odds(rules: Rules, policy: RolloutPolicy, games: int = 150_000) -> Array:
    """Games from random scores are put together from a pool of hands, and each side's log-odds fitted."""
    state, holdings, bids = new_hands(rules, 40_000)
    pool = policy.finish(state, holdings).points()
    lead = rng.integers(1, LEADER_DISTANCES + 1, games)
    needs = lead + rng.geometric(0.2, (rules.sides, games)) - 1
    needs[rng.integers(rules.sides, size=games), np.arange(games)] = lead
    start = rules.target - needs
    scores, winners, playing = start, np.full(games, NONE), np.arange(games)
    for _ in range(rules.max_hands):
        drawn = rng.integers(len(bids), size=len(playing))
        turned = rng.integers(rules.sides, size=len(playing))
        sides = (np.arange(rules.sides)[:, None] - turned) % rules.sides
        points = Points(pool.earned[:, sides, drawn], (pool.pitcher[drawn] + turned) % rules.sides)
        scores, out = settle(rules, points, bids[drawn], scores)
        winners[playing] = out
        scores, playing = scores[:, out == NONE], playing[out == NONE]
        if not len(playing):
            break

    places = odds_index(rules, start)[:, winners != NONE]
    won = np.arange(rules.sides)[:, None] == winners[winners != NONE]
    # Sums of a few smooth terms, since one odd entry would make a bot aim for that score.
    leader, own = np.indices((LEADER_DISTANCES, OWN_DISTANCES)) + 1.0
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
    parser.add_argument("--out", type=Path, default=ROLLOUT_FILE)
    options = parser.parse_args()
    steps = options.steps
    sizes = [[Rules(players=4), Rules(players=4), Rules(players=3)], [Rules(players=2)]]
    sizes += [[Rules(players=n) for n in (5, 6, 7)], [Rules(players=n, teams=True) for n in (4, 4, 6)]]
    fitted: dict[str, Array] = {}
    first = fit_policy(sizes[0], np.zeros((sum(SITUATIONS), KINDS)), steps, 0.12)
    for rule_sets in sizes:
        follow = first if rule_sets is sizes[0] else fit_policy(rule_sets, first, steps // 10, 0.12)
        any_time = [rules.changed({"trump_any_time": True}) for rules in rule_sets]
        fitted[policy_name(rule_sets[0])] = follow
        fitted[policy_name(any_time[0])] = fit_policy(any_time, follow, steps // 10, 0.12)
        print("fitted", policy_name(rule_sets[0]), flush=True)
    for players in range(2, 8):
        for going_out in "point_order", "bid_out":
            rules = Rules(players=players).changed({"going_out": going_out})
            fitted[odds_name(rules)] = fit_odds(rules, RolloutPolicy(fitted[policy_name(rules)]))
    np.savez_compressed(options.out, **fitted)


if __name__ == "__main__":
    main()
