"""Makes the move that its network likes best. Run train.py first."""

from pathlib import Path

import numpy as np
from network import judge, run, simplify

from pitch_sdk import BatchBot
from pitch_sdk.env import action_mask, encode, to_move

WEIGHTS = Path(__file__).with_name("weights.npz")
if not WEIGHTS.exists():
    raise FileNotFoundError("there is no weights.npz yet: run train.py to make it")
ARRAYS = list(np.load(WEIGHTS).values())
LAYERS = list(zip(ARRAYS[::2], ARRAYS[1::2], strict=True))


class Learner(BatchBot):
    def moves(self, views):
        inputs, actions, is_legal = simplify(encode(views), action_mask(views))
        if inputs.shape[1] != len(ARRAYS[0]):
            players = views[0].rules.players
            raise ValueError(f"the weights do not fit {players} players: set RULES in train.py, and run it")
        chances, _ = judge(run(LAYERS, inputs)[-1], is_legal)
        return [to_move(action) for action in actions[range(len(views)), chances.argmax(axis=1)]]
