"""Facts about cards, as `pitch_sdk.batch.tricks` numbers them: trump is suit 0, and so below 16.

In master, an array's last axis has an entry for each deal, or one entry for what all deals share.
"""

import numpy as np

from pitch_sdk import DECK
from pitch_sdk.batch.tricks import ALL_CARDS, BIT, SUIT_MASK

TRUMP_JACK = 9
WHOLE_DECK = int(BIT.sum())
HIGHER = np.array([int(SUIT_MASK[card >> 4]) >> card + 1 << card + 1 for card in range(64)], np.int64)
GAME_VALUE = np.zeros(64, np.intp)
GAME_VALUE[ALL_CARDS] = [card.game_value for card in DECK]
