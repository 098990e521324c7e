"""The opponents that master's instinct practises against, for many tables at once.

A seat plays its cards either as master's rollout policy does, or by the same kind of tables fitted to
imitate `steady`, as a stand-in for players by rule of thumb. Its nerve in the auction varies by hand.

    python benchmarks/sparring.py        # fits that imitation, and writes bots/pitch_bots/master/club.npz
"""

import random

import numpy as np

from fit_master import Adam
from pitch_bots.bidding import NEEDS
from pitch_bots.master.bits import Array, numbers
from pitch_bots.master.knowledge import CLUB, knowledge_for
from pitch_bots.master.play import Hands, Table
from pitch_bots.master.policy import ILLEGAL, KINDS, NEVER, SCALE, SITUATIONS, Policy, features
from pitch_bots.steady import Steady
from pitch_sdk import Game, Rules

RULES = Rules()
CLUB_SHARE = 0.75
NERVES, NERVE_SHARES = (0.15, 0.7), (0.8, 0.2)  # standard deviations, in points


class Opponents:
    def __init__(self) -> None:
        self.expert, self.club = knowledge_for(RULES)[0], Policy(np.load(CLUB)["policy"])

    def draw(self, worths: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        """The most that each seat will bid, and whether it is a club player. Both by seat and deal."""
        nerve = rng.normal(0, rng.choice(NERVES, worths.shape, p=NERVE_SHARES))
        return np.digitize(worths + nerve, NEEDS[4, False]), rng.random(worths.shape) < CLUB_SHARE

    def choose(self, table: Table, hands: Hands, is_club: Array) -> Array:
        club = is_club[table.turn, np.arange(hands.count)]
        return np.where(club, self.club.choose(table, hands), self.expert.choose(table, hands))


def _imitation(hands_watched: int = 30_000, steps: int = 120) -> Array:
    """Logistic regression on the cards that `steady` plays."""
    deals, plays, pitchers = _watched(hands_watched)
    table, hands, turns = Table.opening(RULES, pitchers), Hands(deals), []
    for card in plays[:20]:
        cards, held = hands.of_turn(table)
        turns.append((np.array(features(table, cards, held)), cards == card))
        table = hands.play(table, (cards == card).argmax(axis=0))
    weights = Adam(np.zeros(sum(SITUATIONS) * KINDS))
    barred = np.where(np.arange(weights.values.size) % KINDS >= ILLEGAL, NEVER, 0)
    for step in range(steps):
        scores, gradient = weights.values + barred, np.zeros(weights.values.size)
        for places, chosen in turns:
            places, chosen = places[..., step % 3 :: 3], chosen[:, step % 3 :: 3]
            chances = np.exp(scores.take(places).sum(axis=0))
            pull = chosen - chances / chances.sum(axis=0)
            gradient += np.bincount(places.ravel(), np.tile(pull.ravel(), 3), gradient.size)
        weights.climb(gradient, 0.4 * (1.05 - step / steps), floor=0.3)
    return np.round(weights.values * SCALE).reshape(-1, KINDS).astype(np.int16)


def _watched(count: int) -> tuple[Array, Array, Array]:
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


if __name__ == "__main__":
    np.savez_compressed(CLUB, policy=_imitation())
