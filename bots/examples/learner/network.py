"""The neural network that train.py teaches and bot.py plays with."""

import numpy as np

from pitch_sdk.batch import GAME_VALUES

BIDS = 6  # the actions are 6 bids, and then the 52 cards: four twos, four threes, and so on
STRENGTHS = np.linspace(1, 2, 13, dtype=np.float32)  # of each rank, from the two to the ace


def simplify(seen, legal):
    """From `encode` and `action_mask`: the network's inputs, and each output's action and legality.

    Hearts are no different from spades, so the suits are sorted: trump, the suit led, and then the
    strongest in the hand. What the network learns about one suit then holds for all four.
    """
    count, games = len(seen), np.arange(len(seen))
    hand, trump, seats = seen[:, :52], seen[:, 52:56], seen[:, 56:].reshape(count, -1, 166)
    in_trick, played, taken, facts = np.split(seats, [52, 104, 156], axis=2)  # see help(encode)
    is_leader, scores = facts[:, :, -2], facts[:, :, -1]
    led = STRENGTHS @ in_trick[games, is_leader.argmax(axis=1)].reshape(count, 13, 4) > 0
    suits = np.argsort(-1000 * trump - 100 * led - STRENGTHS @ hand.reshape(count, 13, 4), kind="stable")

    def by_suit(cards):
        """By game, sorted suit and rank."""
        return cards.reshape(count, 13, 4)[games[:, None], :, suits]

    trick = by_suit(in_trick.sum(axis=1))
    parts = [
        by_suit(hand),
        by_suit(played.sum(axis=1)),
        trick,
        trick @ np.tri(13, dtype=np.float32) > 0,  # the cards that are too low to win the trick
        taken.reshape(count, -1, 13, 4)[games, :, :, suits[:, 0]],  # each seat's trumps taken
        taken @ GAME_VALUES[BIDS:].astype(np.float32) / 10,
        trump.any(axis=1),
        led[games[:, None], suits],
        facts,
        4 * scores,  # larger inputs are learned sooner
    ]
    inputs = np.hstack([part.reshape(count, -1) for part in parts], dtype=np.float32)
    cards = BIDS + 4 * np.arange(13) + suits[:, :, None]
    actions = np.hstack([np.tile(np.arange(BIDS), (count, 1)), cards.reshape(count, 52)])
    return inputs, actions, legal[games[:, None], actions] == 1


def run(layers, inputs):
    """What goes into each layer, and then what comes out of the last. A layer is weights and biases."""
    signals = [inputs]
    for weights, biases in layers[:-1]:
        signals.append(np.maximum(signals[-1] @ weights + biases, 0))
    weights, biases = layers[-1]
    return [*signals, signals[-1] @ weights + biases]


def softmax(numbers):
    """Turn each row into chances that add up to 1."""
    powers = np.exp(numbers - numbers.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def judge(outputs, is_legal):
    """The chance of making each move, and the reward that the network expects, which is its last output."""
    return softmax(np.where(is_legal, outputs[:, :-1], -np.inf)), outputs[:, -1]
