"""What practice says of each legal move, before any search. benchmarks/fit_instinct.py fits it."""

from __future__ import annotations

from functools import cache
from pathlib import Path

import numpy as np

from pitch_bots.master.bits import Array, mask_of, numbers
from pitch_bots.master.knowledge import knowledge_for
from pitch_bots.master.network import merits
from pitch_bots.master.play import tables_so_far
from pitch_bots.master.senses import SILENT, Stakes, in_auction, in_play
from pitch_sdk import View

NETWORKS = Path(__file__).with_name("instinct.npz")
UNIT = 0.002
"""The chance of winning that a network's merit of 1 stands for."""


def regrets(view: View) -> Array:
    """For each card of the hand, or each bid: the chance of winning that it gives up. Infinite if illegal."""
    rules, cards = view.rules, numbers(view.hand, view.trump)[:, None]
    seats = (view.seat + np.arange(4)) % 4
    bids = dict(view.bids)
    stakes = Stakes(
        rules.target - np.take(view.scores, seats)[:, None],
        np.array([[bids.get(seat, SILENT)] for seat in seats.tolist()]),
        np.array([(view.dealer - view.seat) % 4]),
    )
    if view.trump is None:
        decision, network = in_auction(rules, stakes, cards), "auction"
    else:
        table = tables_so_far(view, view.seat)[-1]
        habits = knowledge_for(rules)[0].scores(table, cards, mask_of(cards))
        decision, network = in_play(table, stakes, cards, habits), "play"
    scores = np.where(decision.legal, merits(fitted_networks()[network], decision), -np.inf)[:, 0]
    return np.asarray((scores.max() - (scores[6:] if view.legal_bids else scores[:6])) * UNIT)


@cache
def fitted_networks() -> dict[str, dict[str, Array]]:
    networks: dict[str, dict[str, Array]] = {}
    with np.load(NETWORKS) as fitted:
        for key, values in fitted.items():
            network, part = key.split("/")
            networks.setdefault(network, {})[part] = values.astype(np.float32)
    return networks
