"""Learn Pitch from nothing, by playing against oneself. It writes weights.npz, which bot.py plays with.

One network sits in every seat. In each round it plays, and then learns to repeat the moves that turned
out better than it expected. The method is proximal policy optimisation (PPO).
"""

import argparse
from itertools import pairwise
from pathlib import Path

import numpy as np
from network import judge, run, simplify, softmax

from pitch_sdk import Rules
from pitch_sdk.batch import ACTIONS, Games

RULES = Rules.preset("auction")
HIDDEN = 128, 64  # the sizes of the hidden layers
GAMES, STEPS = 1024, 112  # a round makes so many moves in each of so many games
BATCH = 1024  # moves for each change to the weights
RATE = 0.002  # the size of a change, at first
EXPLORATION = 0.02  # how much it is pushed to keep trying every move
HINDSIGHT = 0.7  # how far to trust what happened in the end, rather than what the network expected next
CLIP = 0.2  # a round stops changing a move's chance once that is a fifth larger or smaller


def prospects(games):
    """Ten times each seat's rough chance of winning. A hand's reward is the change in this."""
    chances = softmax(games.scores / 2) * (games.rules.players // games.rules.sides)  # partners win together
    return 10 * np.where(games.is_over[:, None], games.winners, chances)


def play(games, layers, rng):
    """Play a round, and return an example to learn from for each move that was not forced."""
    steps = []
    for _ in range(STEPS):
        rows = np.flatnonzero(~games.is_forced | games.is_forced.all())  # the network needs at least one
        asked, moves = games.take(rows), games.choices[:, 0]
        inputs, actions, is_legal = simplify(asked.observations(), asked.legal)
        chances, expected = judge(run(layers, inputs)[-1], is_legal)
        totals = chances.cumsum(axis=1)
        picks = (totals > rng.random((len(rows), 1)) * totals[:, -1:]).argmax(axis=1)
        moves[rows] = actions[np.arange(len(rows)), picks]

        before = prospects(games)
        games.step(moves)
        example = inputs, is_legal, picks, chances[np.arange(len(rows)), picks]
        steps.append((example, rows, asked.turn, expected, games.hand_ended, prospects(games) - before))
        games.restart(rng)

    # Pass each hand's reward back to the moves that led to it.
    examples, outcomes = [], np.full((GAMES, RULES.players), np.nan, np.float32)
    for example, rows, seats, expected, hand_ended, rewards in reversed(steps):
        outcomes[hand_ended] = rewards[hand_ended]
        surprise = np.nan_to_num(outcomes[rows, seats] - expected)  # none where the round cut the hand short
        outcomes[rows, seats] = expected + HINDSIGHT * surprise
        examples.append((*example, surprise, expected + surprise))
    return [np.concatenate(column) for column in zip(*examples, strict=True)]


def gradients(layers, exploration, inputs, is_legal, picks, old_chances, surprise, outcomes):
    """Which way to change each layer's weights and biases."""
    *signals, outputs = run(layers, inputs)
    chances, expected = judge(outputs, is_legal)

    # Make a move likelier after a good surprise, and rarer after a bad one.
    growth = chances[np.arange(len(picks)), picks] / old_chances
    push = surprise * growth * (np.sign(surprise) * (growth - 1) < CLIP)
    wanted = push[:, None] * (np.eye(ACTIONS, dtype=np.float32)[picks] - chances)
    # Even out the chances a little, and bring what is expected nearer to what happened.
    logs = np.log(chances + 1e-9)
    wanted -= exploration * chances * (logs - (chances * logs).sum(axis=1, keepdims=True))
    wanted = np.column_stack([wanted, (outcomes - expected) / 2])

    found = []  # by backpropagation, from the last layer to the first
    for (weights, _), signal in zip(layers[::-1], signals[::-1], strict=True):
        found = [signal.T @ wanted, wanted.sum(axis=0), *found]
        if signal is not inputs:
            wanted = wanted @ weights.T * (signal > 0)
    return found


def train(rounds, rng):
    games = Games.shuffled(RULES, GAMES, rng)
    sizes = [simplify(games.observations(), games.legal)[0].shape[1], *HIDDEN, ACTIONS + 1]
    layers = [
        (rng.standard_normal((inputs, outputs), np.float32) / inputs**0.5, np.zeros(outputs, np.float32))
        for inputs, outputs in pairwise(sizes)
    ]
    arrays = [array for layer in layers for array in layer]
    means, squares = [0 * array for array in arrays], [0 * array for array in arrays]

    for done in range(rounds):
        examples, left = play(games, layers, rng), 1 - done / rounds
        count = len(examples[0])
        for rows in np.array_split(rng.permutation(count), max(count // BATCH, 1)):
            found = gradients(layers, EXPLORATION * left, *[column[rows] for column in examples])
            for array, mean, square, gradient in zip(arrays, means, squares, found, strict=True):
                mean += 0.1 * (gradient - mean)  # these three lines are the optimiser Adam
                square += 0.01 * (gradient**2 - square)
                array += RATE * left * mean / np.sqrt(square + 1e-6)
        print(f"Round {done + 1} of {rounds}: learned from {count:,} moves", flush=True)
    return arrays


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=200, help="more make it stronger (%(default)s)")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error(f"--rounds cannot be {options.rounds}: give 1 or more")
    file = Path(__file__).with_name("weights.npz")
    np.savez(file, *train(options.rounds, np.random.default_rng(options.seed)))
    print(f"Wrote {file}")
