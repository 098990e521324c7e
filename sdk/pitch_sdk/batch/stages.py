"""How far a hand has come, as one number, and tables of what follows from that.

A stage holds the number of moves made and one more fact: the high bid until the opening lead, and then the
trump suit and the suit led. It is a multiple of 64, so that a stage plus an action is a place in a table too.
"""

from functools import lru_cache
from typing import Final, NamedTuple

import numpy as np

from pitch_sdk.batch.actions import CARDS, FIRST_CARD, NONE, RANKS, SUIT_SETS, SUITS, Array
from pitch_sdk.batch.auction import legal_bids
from pitch_sdk.batch.tricks import PASSES, RAISES, WAITS
from pitch_sdk.encoding import ACTIONS
from pitch_sdk.rules import HAND_SIZE, PASS, Rules

NO_ACTION: Final = ACTIONS
"""For a game that does not move."""


class Stages(NamedTuple):
    after: Array
    """By stage plus action, as are the next two."""
    number: Array
    """The action, as `Tricks` numbers it."""
    row: Array
    """Its row in a hand's log. `NO_ACTION` has a spare one, the last."""
    trump: Array
    """By stage, as are the rest."""
    led: Array
    """The set of the suit led, which is empty for the leader."""
    bids: Array
    """The set of the legal bids."""
    cards: Array
    """The set of all cards, if one is to be played."""


def moves_made(stage: Array) -> Array:
    return stage >> 10


def log_rows(rules: Rules) -> int:
    return rules.players * (1 + HAND_SIZE) + 1


@lru_cache(maxsize=8)
def stages_of(rules: Rules) -> Stages:
    players, rows = rules.players, log_rows(rules)
    moves, fact, action = np.ogrid[:rows, :16, :64]
    suit, rank = SUITS.take(action, mode="clip"), RANKS.take(action, mode="clip")
    is_bid, waits = action < FIRST_CARD, action >= NO_ACTION
    is_bidding, has_trump = moves < players, moves > players

    trump = np.where(has_trump, fact & 3, suit)
    is_lead = moves % players == 0
    next_fact = np.where(is_bid, np.maximum(fact, action), np.where(is_lead, suit * 4 + trump, fact))
    number = np.where(is_bid, np.where(action == PASS, PASSES, RAISES), (suit ^ trump) * 16 + rank - 2)
    tables = Stages(
        after=np.where(waits, moves << 10 | fact << 6, moves + 1 << 10 | next_fact << 6),
        number=np.where(waits, WAITS, number),
        row=np.where(waits, rows - 1, moves),
        trump=np.where(has_trump, fact & 3, NONE),
        led=SUIT_SETS[fact >> 2] * (has_trump & ~is_lead),
        bids=legal_bids(rules, fact, moves == players - 1) * is_bidding,
        cards=CARDS * (has_trump | (~is_bidding & (fact != PASS))),
    )
    return Stages(*(np.broadcast_to(table, (rows, 16, 64)).ravel() for table in tables))
