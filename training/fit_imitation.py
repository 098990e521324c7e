"""Fit a rollout policy that imitates `steady`, and write bots/pitch_bots/master/imitation_weights.npz."""

import argparse
import random
from pathlib import Path

import numpy as np

from common import RULES, Adam
from pitch_bots.master.play_state import Holdings, PlayState
from pitch_bots.master.rollout_policy import ILLEGAL, ILLEGAL_SCORE, KINDS, SCALE, SITUATIONS, weight_indices
from pitch_bots.master.weights import IMITATION_FILE
from pitch_bots.steady import Steady
from pitch_sdk import Game, Rules
from pitch_sdk.batch.actions import Array
from pitch_sdk.batch.tricks import numbers


def fit(hand_count: int, steps: int) -> Array:
    """Logistic regression on the cards that `steady` plays."""
    deals, plays, pitchers = steady_hands(hand_count)
    state, holdings, turns = PlayState.opening(RULES, pitchers), Holdings(deals), []
    for card in plays[:20]:
        cards, held = holdings.of_turn(state)
        turns.append((np.array(weight_indices(state, cards, held)), cards == card))
        state = holdings.play(state, (cards == card).argmax(axis=0))
    weights = Adam(np.zeros(sum(SITUATIONS) * KINDS))
    barred = np.where(np.arange(weights.values.size) % KINDS >= ILLEGAL, ILLEGAL_SCORE, 0)
    for step in range(steps):
        scores, gradient = weights.values + barred, np.zeros(weights.values.size)
        for places, chosen in turns:
            places, chosen = places[..., step % 3 :: 3], chosen[:, step % 3 :: 3]
            chances = np.exp(scores.take(places).sum(axis=0))
            errors = chosen - chances / chances.sum(axis=0)
            gradient += np.bincount(places.ravel(), np.tile(errors.ravel(), 3), gradient.size)
        weights.ascend(gradient, 0.4 * (1.05 - step / steps), floor=0.3)
    return np.round(weights.values * SCALE).reshape(-1, KINDS).astype(np.int16)


def steady_hands(count: int) -> tuple[Array, Array, Array]:
    """Hands among four `steady`: the cards by slot and seat, the plays and the pitcher, each by deal."""
    rng, steady, seen = random.Random(2026), Steady(), []
    while len(seen) < count:
        game = Game.shuffled(Rules(max_hands=1), rng)
        held = [game.view(seat).hand for seat in range(4)]
        while not game.is_over:
            game.move(steady.bid(game.view()) if game.legal_bids else steady.play(game.view()).code)
        if plays := [play for trick in game.history[0].result().tricks for play in trick.plays]:
            pitcher, trump = plays[0][0], plays[0][1].suit
            cards = np.array([numbers(hand, trump) for hand in held]).T
            seen.append((cards, numbers([card for _, card in plays], trump), pitcher))
    deals, played, pitchers = (np.stack(part, axis=-1) for part in zip(*seen, strict=True))
    return deals, played, pitchers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--hands", type=int, default=30_000)
    parser.add_argument("--steps", type=int, default=120)
    parser.add_argument("--out", type=Path, default=IMITATION_FILE)
    options = parser.parse_args()
    np.savez_compressed(options.out, policy=fit(options.hands, options.steps))


if __name__ == "__main__":
    main()
