"""Write a bot for Auction Pitch: extend `Bot`, read the `View`, return a move.

The names in `__all__`, `pitch_sdk.testing`, `pitch_sdk.env` and `pitch_sdk.batch` are public
and are kept working.
"""

from pitch_sdk.advisor import Advisor
from pitch_sdk.batch_bot import BatchBot
from pitch_sdk.bot import Bot
from pitch_sdk.cards import ACE, DECK, JACK, KING, QUEEN, TEN, Card, Suit
from pitch_sdk.game import Game
from pitch_sdk.hand import IllegalMove
from pitch_sdk.results import GameResult, HandResult
from pitch_sdk.rules import PASS, Rules, RulesError
from pitch_sdk.sampling import sample_game
from pitch_sdk.view import Trick, View

__all__ = [
    "ACE",
    "DECK",
    "JACK",
    "KING",
    "PASS",
    "QUEEN",
    "TEN",
    "Advisor",
    "BatchBot",
    "Bot",
    "Card",
    "Game",
    "GameResult",
    "HandResult",
    "IllegalMove",
    "Rules",
    "RulesError",
    "Suit",
    "Trick",
    "View",
    "sample_game",
]
