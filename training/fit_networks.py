"""Fit master's two networks by playing whole games, and write bots/pitch_bots/master/network_weights.npz.

The networks learn how much each option changes the chance of winning the game. A third one, which is not
kept, learns that chance from the scores and the dealer.

    pip install torch
    export OPENBLAS_NUM_THREADS=1                                   # each run takes over an hour on one core
    python training/fit_networks.py
    python training/fit_networks.py --again --tables 4096 --rounds 4000 --rate 0.002
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch

from branched_hands import BranchedHands, Ending, Example
from common import RULES
from opponents import Opponents
from pitch_bots.master.features import Decision
from pitch_bots.master.policy_network import UNIT, logits_of
from pitch_bots.master.weights import NETWORK_FILE, network_weights
from pitch_sdk.batch.actions import NONE, Array

WIDTHS = {"auction": (48, 128, 64, 32), "play": (64, 192, 96, 32)}
INPUTS = {"auction": (74, 35), "play": (182, 41)}
MAX_DISTANCE = 13  # from the target: greater ones are not told apart


class ValueNetwork:
    """Seat 0's chance of winning from the start of a hand, learned by temporal differences."""

    def __init__(self) -> None:
        grid = np.indices((4, *[MAX_DISTANCE] * 4)).reshape(5, -1)
        inputs = [
            np.arange(4)[:, None] == grid[0],
            *[np.arange(MAX_DISTANCE)[:, None] >= need for need in grid[1:]],
        ]
        self._inputs = torch.tensor(np.vstack(inputs).T, dtype=torch.float32)
        linear, activation = torch.nn.Linear, torch.nn.SiLU
        self._network = torch.nn.Sequential(
            linear(56, 64), activation(), linear(64, 32), activation(), linear(32, 1)
        )
        self._optimiser = torch.optim.Adam(self._network.parameters())
        self.tabulate()

    def tabulate(self) -> None:
        with torch.no_grad():
            self._table = self._network(self._inputs).sigmoid().numpy().ravel()

    def after(self, ending: Ending) -> Array:
        return np.where(
            ending.out == NONE, self._table[_place(ending.scores, ending.dealer)], ending.out == 0
        )

    def learn(self, scores: Array, dealer: Array, chances: Array, rate: float) -> None:
        logits = self._network(self._inputs[_place(scores, dealer)])[:, 0]
        torch.nn.functional.binary_cross_entropy_with_logits(logits, torch.tensor(chances)).backward()
        _step(self._optimiser, rate)


def _place(scores: Array, dealer: Array) -> Array:
    needs = np.clip(RULES.target - scores, 1, MAX_DISTANCE) - 1
    return np.ravel_multi_index((dealer, *needs), (4, *[MAX_DISTANCE] * 4))


def _step(optimiser: torch.optim.Optimizer, rate: float) -> None:
    optimiser.param_groups[0]["lr"] = rate
    optimiser.step()
    optimiser.zero_grad()


def new_network(name: str) -> dict[str, torch.Tensor]:
    (situation, option), (card, context, combined, hidden) = INPUTS[name], WIDTHS[name]
    layers = {"option": (option, card), "situation": (situation, context), "combined": (card, combined)}
    layers["hidden"] = combined, hidden
    shapes = {**layers, "pool": (card, context), "context": (context, combined), "score": (hidden, 1)}
    weights = {name: torch.randn(shape) / shape[0] ** 0.5 for name, shape in shapes.items()}
    weights["pool"] /= 4
    weights |= {f"{name} bias": torch.full(shape[1:], 0.1) for name, shape in layers.items()}
    return {name: values.requires_grad_() for name, values in weights.items()}


def fitted_network(name: str) -> dict[str, torch.Tensor]:
    return {key: torch.tensor(part, requires_grad=True) for key, part in network_weights()[name].items()}


def add_gradients(networks: dict[str, dict[str, torch.Tensor]], examples: list[Example], unit: float) -> None:
    """The policy gradient with a bonus for entropy, at whose peak a logit of 1 is worth `unit` of a win."""
    alike = defaultdict(list)
    for example in examples:
        alike[example.network, len(example.chances)].append((*example.decision, example.chances))
    for (name, _), group in alike.items():
        situation, options, tried, chances = (
            torch.from_numpy(np.concatenate(part, axis=axis))
            for part, axis in zip(zip(*group, strict=True), (0, 1, 1, 1), strict=True)
        )
        logits = logits_of(networks[name], Decision(situation, options, tried))
        with torch.no_grad():
            shares, gains = logits.where(tried, -torch.inf).softmax(0), chances - unit * logits
        logits.backward(-shares * (gains - (shares * gains).sum(0)))


def optimisers_for(parts: list[torch.Tensor]) -> list[torch.optim.Optimizer]:
    wide = [part for part in parts if part.ndim == 2 and part.shape[1] > 1]
    return [
        torch.optim.Muon(wide, weight_decay=0.02, momentum=0.9, adjust_lr_fn="match_rms_adamw"),
        torch.optim.Adam([part for part in parts if part.ndim == 1 or part.shape[1] == 1]),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--again", action="store_true", help="go on from the networks that master has now")
    parser.add_argument("--tables", type=int, default=2048)
    parser.add_argument("--rounds", type=int, default=6000, help="each is a hand at every table")
    parser.add_argument("--rate", type=float, default=3e-3, help="the highest learning rate")
    parser.add_argument("--out", type=Path, default=NETWORK_FILE)
    options = parser.parse_args()
    tables, seed = options.tables, 2026 + options.again
    warm_up = 250 if options.again else 50  # fitted networks wait for the value network to learn
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    rng, opponents, value_network = np.random.default_rng(seed), Opponents(), ValueNetwork()
    networks = {name: (fitted_network if options.again else new_network)(name) for name in WIDTHS}
    # These arrays share their memory with the tensors.
    arrays = {
        name: {key: part.detach().numpy() for key, part in each.items()} for name, each in networks.items()
    }
    optimisers = optimisers_for([part for network in networks.values() for part in network.values()])
    scores, dealer, winners = np.zeros((4, tables), int), rng.integers(4, size=tables), []
    for number in range(1, options.rounds + 1):
        left = 1 - number / options.rounds
        if number < 100:  # a new network wins no whole game, and would have nothing to learn from
            scores = rng.integers(RULES.target, size=scores.shape)
        hands = BranchedHands(arrays, opponents, rng)
        ending = hands.play(scores, dealer)
        chances = value_network.after(ending).astype(np.float32)
        add_gradients(networks, hands.examples(chances), unit=UNIT * (1 + left**2))
        for optimiser in optimisers:
            _step(optimiser, options.rate * min(number / warm_up, left + 0.01))
        value_network.learn(scores, dealer, chances[:tables], max(1e-2 * 0.99**number, 5e-4 * left))
        if number % 10 == 0 or number < 50:
            value_network.tabulate()

        scores, dealer, out = (part[..., :tables] for part in ending)
        is_over = out != NONE
        scores, dealer = scores * ~is_over, np.where(is_over, rng.integers(4, size=tables), dealer)
        winners += out[is_over].tolist()
        if number % 250 == 0 or not left:
            print(f"round {number}: won {winners.count(0) / len(winners):.1%}, while exploring", flush=True)
            winners.clear()
            fitted = {f"{name}/{key}": part for name, each in arrays.items() for key, part in each.items()}
            np.savez_compressed(options.out, **{key: part.astype(np.float16) for key, part in fitted.items()})


if __name__ == "__main__":
    main()
