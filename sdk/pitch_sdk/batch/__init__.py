"""Many games at once, in numpy: `Games`.

A move is an action, as in `pitch_sdk.env`: a bid (0 to 5, where 0 passes) or a card (6 to 57, in the order
of `DECK`). `to_move` and `to_action` convert. `RANKS`, `SUITS` and `GAME_VALUES` describe each action, so
`RANKS[actions]` gives the ranks of a whole array of them.

`Games` is made of `auction`, `tricks`, `scoring` and `dealing`. A search that keeps its own arrays, as the
house bot `master` does, can call those directly.
"""

from pitch_sdk.batch.actions import GAME_VALUES, NONE, RANKS, SUITS
from pitch_sdk.batch.games import Games
from pitch_sdk.encoding import ACTIONS, to_action, to_move

__all__ = ["ACTIONS", "GAME_VALUES", "NONE", "RANKS", "SUITS", "Games", "to_action", "to_move"]
