"""The simulator's moves a second, with random moves, beside `Game` and OpenSpiel's `oh_hell`.

A shared machine's speed drifts, so each ratio is taken within a round, and the median round is given.
Time is CPU time. Dealing, scoring and choosing the moves all count, and so does starting new games.
"""

import argparse
import random
import subprocess
import time
from collections.abc import Callable
from functools import partial
from statistics import median

import numpy as np

from pitch_sdk import Game, Rules
from pitch_sdk.batch import Games
from pitch_sdk.env import action_mask, encode

TARGETS = {128: 5, 4096: 20}  # times `Game`

# The peer has a Python of its own, without this project.
OH_HELL = """
import random, sys, time, pyspiel
game = pyspiel.load_game("oh_hell", {"players": 4, "num_tricks_fixed": 6})
rng, moves, began = random.Random(1), 0, time.process_time()
while time.process_time() - began < float(sys.argv[1]):
    state = game.new_initial_state()
    while not state.is_terminal():
        moves += not state.is_chance_node()
        state.apply_action(rng.choice(state.legal_actions()))
print(moves / (time.process_time() - began))
"""


def one_at_a_time(rules: Rules, observe: bool = False) -> Callable[[], int]:
    """`Game` at its quickest, as the referee drives it: moves are numbers, and never become `Card`s."""
    rng = random.Random(1)

    def play() -> int:
        game, moves = Game.shuffled(rules, rng), 0
        while not game.is_over:
            if observe:
                encode(view := game.view())
                action_mask(view)
            game.move(rng.choice(game.hand.legal))
            moves += 1
        return moves

    return play


def hands(rules: Rules, count: int) -> Callable[[], int]:
    """As in a search: new deals, each played to the end of the hand. A game that is over counts no moves."""
    rng = np.random.default_rng(1)

    def play() -> int:
        games, moves = Games.shuffled(rules, count, rng, one_hand=True), 0
        while playing := count - np.count_nonzero(games.is_over):
            games.step(games.random_actions(rng))
            moves += playing
        return int(moves)

    return play


def restarted(rules: Rules, count: int, observe: bool = False) -> Callable[[], int]:
    """As in learning. The games drift apart, so that many more steps have a hand to score and deal."""
    rng = np.random.default_rng(1)
    games = Games.shuffled(rules, count, rng)

    def play() -> int:
        for _ in range(7 * rules.players):
            if observe:
                _ = games.observations(), games.legal
            games.step(games.random_actions(rng))
            games.restart(rng)
        return 7 * rules.players * count

    return play


def rate(play: Callable[[], int], seconds: float) -> float:
    moves, began = 0, time.process_time()
    while time.process_time() - began < seconds:
        moves += play()
    return moves / (time.process_time() - began)


def oh_hell(python: str, seconds: float) -> float:
    """Four players and six tricks, as in Pitch, driven from Python."""
    return float(subprocess.check_output([python, "-c", OH_HELL, str(seconds)]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", help="a Python that has open_spiel, such as .venv-peers/bin/python")
    parser.add_argument("--rules", type=Rules.preset, default=Rules(), help="a preset")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--seconds", type=float, default=0.5, help="for each figure in each round")
    options = parser.parse_args()

    rules = options.rules
    plays = {"Game": one_at_a_time(rules)}
    for count in TARGETS:
        plays |= {f"{count} games": hands(rules, count), f"{count} games, restarted": restarted(rules, count)}
    plays["Game, observed"] = one_at_a_time(rules, observe=True)
    plays |= {f"{count} games, observed": restarted(rules, count, observe=True) for count in TARGETS}
    measures = {name: partial(rate, play) for name, play in plays.items()}
    if options.peers:
        measures["oh_hell"] = partial(oh_hell, options.peers)
    rounds = [
        {name: measure(options.seconds) for name, measure in measures.items()} for _ in range(options.rounds)
    ]

    def compare(ours: str, theirs: str, note: str = "") -> None:
        ratios = sorted(each[ours] / each[theirs] for each in rounds)
        first, second = (median(each[name] for each in rounds) for name in (ours, theirs))
        spread = f"{median(ratios):.1f} times ({ratios[0]:.1f} to {ratios[-1]:.1f})"
        print(f"{ours}: {first:,.0f} moves a second, {spread} {theirs} at {second:,.0f}{note}")

    for count, target in TARGETS.items():
        compare(f"{count} games", "Game", f". Target: {target}")
        compare(f"{count} games, restarted", "Game", f". Target: {target}")
        compare(f"{count} games, observed", "Game, observed")
        if options.peers:
            compare(f"{count} games", "oh_hell")


if __name__ == "__main__":
    main()
