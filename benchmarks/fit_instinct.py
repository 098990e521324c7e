"""Fit master's two networks by playing whole games, and write bots/pitch_bots/master/instinct.npz.

The networks learn how much each option changes the chance of winning the game. A third one, which is not
kept, learns that chance from the scores and the dealer.

    pip install torch
    export OPENBLAS_NUM_THREADS=1                                   # each run takes over an hour on one core
    python benchmarks/fit_instinct.py
    python benchmarks/fit_instinct.py --again --tables 4096 --rounds 4000 --rate 0.002
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch

from pitch_bots.master.bits import Array
from pitch_bots.master.instinct import NETWORKS, UNIT, fitted_networks
from pitch_bots.master.network import Decision, merits
from pitch_bots.master.reckoning import NOBODY
from practice import Ending, Lesson, Practice
from sparring import RULES, Opponents

WIDTHS = {"auction": (48, 128, 64, 32), "play": (64, 192, 96, 32)}
INPUTS = {"auction": (74, 35), "play": (182, 41)}
FARTHEST = 13  # needs beyond this are not told apart


class Prospects:
    """Seat 0's chance of winning from the start of a hand, learned by temporal differences."""

    def __init__(self) -> None:
        grid = np.indices((4, *[FARTHEST] * 4)).reshape(5, -1)
        inputs = [
            np.arange(4)[:, None] == grid[0],
            *[np.arange(FARTHEST)[:, None] >= need for need in grid[1:]],
        ]
        self._inputs = torch.tensor(np.vstack(inputs).T, dtype=torch.float32)
        linear, bend = torch.nn.Linear, torch.nn.SiLU
        self._network = torch.nn.Sequential(linear(56, 64), bend(), linear(64, 32), bend(), linear(32, 1))
        self._optimiser = torch.optim.Adam(self._network.parameters())
        self.tabulate()

    def tabulate(self) -> None:
        with torch.no_grad():
            self._table = self._network(self._inputs).sigmoid().numpy().ravel()

    def after(self, ending: Ending) -> Array:
        return np.where(
            ending.out == NOBODY, self._table[_place(ending.scores, ending.dealer)], ending.out == 0
        )

    def learn(self, scores: Array, dealer: Array, chances: Array, rate: float) -> None:
        logits = self._network(self._inputs[_place(scores, dealer)])[:, 0]
        torch.nn.functional.binary_cross_entropy_with_logits(logits, torch.tensor(chances)).backward()
        _step(self._optimiser, rate)


def _place(scores: Array, dealer: Array) -> Array:
    needs = np.clip(RULES.target - scores, 1, FARTHEST) - 1
    return np.ravel_multi_index((dealer, *needs), (4, *[FARTHEST] * 4))


def _step(optimiser: torch.optim.Optimizer, rate: float) -> None:
    optimiser.param_groups[0]["lr"] = rate
    optimiser.step()
    optimiser.zero_grad()


def new_network(name: str) -> dict[str, torch.Tensor]:
    (situation, option), (card, outlook, judge, weigh) = INPUTS[name], WIDTHS[name]
    layers = {"option": (option, card), "situation": (situation, outlook), "judge": (card, judge)}
    layers["weigh"] = judge, weigh
    shapes = {**layers, "pool": (card, outlook), "outlook": (outlook, judge), "score": (weigh, 1)}
    weights = {name: torch.randn(shape) / shape[0] ** 0.5 for name, shape in shapes.items()}
    weights["pool"] /= 4
    weights |= {f"{name} bias": torch.full(shape[1:], 0.1) for name, shape in layers.items()}
    return {name: values.requires_grad_() for name, values in weights.items()}


def fitted_network(name: str) -> dict[str, torch.Tensor]:
    return {key: torch.tensor(part, requires_grad=True) for key, part in fitted_networks()[name].items()}


def teach(networks: dict[str, dict[str, torch.Tensor]], lessons: list[Lesson], unit: float) -> None:
    """The policy gradient with a bonus for entropy, at whose peak a merit of 1 is worth `unit` of a win."""
    alike = defaultdict(list)
    for lesson in lessons:
        alike[lesson.network, len(lesson.chances)].append((*lesson.decision, lesson.chances))
    for (name, _), group in alike.items():
        situation, options, tried, chances = (
            torch.from_numpy(np.concatenate(part, axis=axis))
            for part, axis in zip(zip(*group, strict=True), (0, 1, 1, 1), strict=True)
        )
        logits = merits(networks[name], Decision(situation, options, tried))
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
    parser.add_argument("--out", type=Path, default=NETWORKS)
    options = parser.parse_args()
    tables, seed = options.tables, 2026 + options.again
    warm_up = 250 if options.again else 50  # a practised network waits for the prospects to be learned
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    rng, opponents, prospects = np.random.default_rng(seed), Opponents(), Prospects()
    networks = {name: (fitted_network if options.again else new_network)(name) for name in WIDTHS}
    # These arrays share their memory with the tensors.
    arrays = {
        name: {key: part.detach().numpy() for key, part in each.items()} for name, each in networks.items()
    }
    optimisers = optimisers_for([part for network in networks.values() for part in network.values()])
    scores, dealer, winners = np.zeros((4, tables), int), rng.integers(4, size=tables), []
    for number in range(1, options.rounds + 1):
        left = 1 - number / options.rounds
        if number < 100:  # a beginner wins no whole game, and would have nothing to learn from
            scores = rng.integers(RULES.target, size=scores.shape)
        practice = Practice(arrays, opponents, rng)
        ending = practice.play(scores, dealer)
        chances = prospects.after(ending).astype(np.float32)
        teach(networks, practice.lessons(chances), unit=UNIT * (1 + left**2))
        for optimiser in optimisers:
            _step(optimiser, options.rate * min(number / warm_up, left + 0.01))
        prospects.learn(scores, dealer, chances[:tables], max(1e-2 * 0.99**number, 5e-4 * left))
        if number % 10 == 0 or number < 50:
            prospects.tabulate()

        scores, dealer, out = (part[..., :tables] for part in ending)
        is_over = out != NOBODY
        scores, dealer = scores * ~is_over, np.where(is_over, rng.integers(4, size=tables), dealer)
        winners += out[is_over].tolist()
        if number % 250 == 0 or not left:
            print(f"round {number}: won {winners.count(0) / len(winners):.1%}, while exploring", flush=True)
            winners.clear()
            fitted = {f"{name}/{key}": part for name, each in arrays.items() for key, part in each.items()}
            np.savez_compressed(options.out, **{key: part.astype(np.float16) for key, part in fitted.items()})


if __name__ == "__main__":
    main()
