"""Makes the move that its network expects of `steady`. Run train.py first."""

from pathlib import Path

import numpy as np

from pitch_sdk import BatchBot
from pitch_sdk.env import action_mask, encode, to_move

WEIGHTS = Path(__file__).with_name("weights.npz")
if not WEIGHTS.exists():
    raise FileNotFoundError("there is no weights.npz yet: run train.py to make it")
FIRST, SECOND = np.load(WEIGHTS).values()


class Imitator(BatchBot):
    def moves(self, views):
        scores = np.maximum(encode(views) @ FIRST, 0) @ SECOND
        return [to_move(action) for action in np.where(action_mask(views), scores, -np.inf).argmax(axis=1)]
