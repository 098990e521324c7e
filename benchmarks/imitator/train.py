"""Record games of `steady`, and teach a small network to copy it. It writes weights.npz for bot.py."""

import sys
import tempfile
from pathlib import Path

import numpy as np

import pitch_arena
from pitch_sdk.env import ACTIONS, action_mask, encode, to_action

GAMES = int(sys.argv[1]) if sys.argv[1:] else 6000
EPOCHS, HIDDEN, BATCH, DECAY = 4, 128, 256, 0.05

with tempfile.TemporaryDirectory() as folder:
    records = Path(folder, "games.jsonl")
    pitch_arena.match("steady", games=GAMES, seed=1, in_process=True, record=records)
    decisions = pitch_arena.decisions(records)
    choices = [each for each in decisions if len(each.view.legal_bids or each.view.legal_cards) > 1]

rng = np.random.default_rng(1)
inputs = len(encode(choices[0].view))
weights = [rng.normal(0, 0.05, shape).astype(np.float32) for shape in [(inputs, HIDDEN), (HIDDEN, ACTIONS)]]
squares = [np.zeros_like(w) for w in weights]

for epoch in range(EPOCHS):
    rate, agreed = 0.003 * (1 - epoch / EPOCHS) ** 2, 0
    for rows in np.array_split(rng.permutation(len(choices)), len(choices) // BATCH):
        views = [choices[row].view for row in rows]
        actions = [to_action(choices[row].move) for row in rows]
        seen = encode(views)
        hidden = np.maximum(seen @ weights[0], 0)
        scores = np.where(action_mask(views), hidden @ weights[1], -np.inf)
        agreed += (scores.argmax(axis=1) == actions).sum()

        # The gradient of the cross-entropy, and a step of RMSProp with weight decay.
        error = np.exp(scores - scores.max(axis=1, keepdims=True))
        error /= error.sum(axis=1, keepdims=True)
        error[range(len(rows)), actions] -= 1
        gradients = [seen.T @ (error @ weights[1].T * (hidden > 0)), hidden.T @ error]
        for w, square, gradient in zip(weights, squares, gradients, strict=True):
            square += 0.01 * (gradient**2 - square)
            w -= rate * (gradient / np.sqrt(square + 1e-6) + DECAY * w)
    print(f"Epoch {epoch + 1}: agrees with the teacher on {agreed / len(choices):.0%} of moves")

np.savez(Path(__file__).with_name("weights.npz"), *weights)
