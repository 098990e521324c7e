"""Many games at once, in numpy: `Games`.

A move is an action, as in `pitch_sdk.env`: a bid (0 to 5, where 0 passes) or a card (6 to 57, in the order
of `DECK`). `to_move` and `to_action` convert. `RANKS`, `SUITS` and `GAME_VALUES` describe each action, so
`RANKS[actions]` gives the ranks of a whole array of them.

The rules are in the modules `auction`, `tricks` and `scoring`, and the sampling in `dealing` and
`weighted_dealing`. The house bot `master` calls those directly, but only the names in `__all__` are public.
"""

from pitch_sdk.batch.actions import GAME_VALUES, NONE, RANKS, SUITS
from pitch_sdk.batch.games import Games
from pitch_sdk.encoding import ACTIONS, to_action, to_move

__all__ = ["ACTIONS", "GAME_VALUES", "NONE", "RANKS", "SUITS", "Games", "to_action", "to_move"]
