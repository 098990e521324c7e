"""The name that a review gives to a mistake."""

import pytest

from pitch_arena.play.habits import habit_of
from pitch_sdk import Card, Rules
from pitch_sdk.testing import bidding_view, playing_view

PITCHED = {"tricks": "AS KS 8S 7S"}  # spades are trump, and the bot leads
SECOND = {"tricks": "9S 8S 7S KS", "trick": "8H"}  # it plays second, with no hearts unless it is dealt some
TEAMS = {"rules": Rules(teams=True)}


@pytest.mark.parametrize(
    ("hand", "scores", "made", "better", "habit"),
    [
        ("2C 5C JC 4D 9H AS", (), 2, 0, "bid on a weak suit"),
        ("2C 5C KC 4D 9H AS", (), 4, 2, "bid too much"),
        ("2C 5C KC 4D 9H AS", (6, 4, 0, 0), 0, 2, "bid too little"),
        ("2C 5C KC 4D 9H AS", (0, 5, 0, 0), 0, 2, "bid too little with a rival about to win"),
    ],
)
def test_a_wrong_bid_is_named(hand, scores, made, better, habit):
    assert habit_of(bidding_view(hand, scores=scores), made, better) == habit


@pytest.mark.parametrize(
    ("hand", "position", "made", "better", "habit"),
    [
        ("2S JS AS 4D 9H KH", {}, "KH", "AS", "named the wrong trump"),
        ("2S JS AS 4D 9H KH", {}, "JS", "AS", "risked the jack"),
        ("2S 9S QS 4D KH", PITCHED, "KH", "QS", "did not draw trumps"),
        ("2S 9S QS 4D KH", PITCHED, "9S", "KH", "led a trump too soon"),
        ("2S 9S QS 4D KH", PITCHED, "9S", "QS", "led too low"),
        ("2S 9S QS 4D KH", PITCHED, "QS", "9S", "led too high"),
        ("2S 9S QS 4D KH", PITCHED, "4D", "KH", "led the wrong side card"),
        ("2S JS QS 4D KH", PITCHED, "JS", "QS", "led too low"),  # no trump is left that could take it
        ("2S 9S JS 4D 9H KH", {"trick": "AS"}, "JS", "9S", "lost the jack"),
        ("2S 9S JS 4D 9H KH", {"trick": "AS"}, "2S", "9S", "gave away Low"),
        ("3S 9S JS 4D 9H KH", {"trick": "AS 2S"}, "3S", "9S", "threw away the wrong card"),
        (
            "2S 9S 4C 4D 9H KH",
            {"trick": "AS", "rules": Rules(low="holder")},
            "2S",
            "9S",
            "threw away the wrong card",
        ),
        ("2C 9C JC 4D TH KH", {"trick": "AS"}, "TH", "2C", "fed a ten to an opponent"),
        ("2C 9C JC 4D TH KH", {"trick": "AS 2S", **TEAMS}, "TH", "2C", "threw away the wrong card"),
        (
            "2S 9S JS 4D 9H KH",
            {"trick": "AS 3S", **TEAMS},
            "9S",
            "JS",
            "missed a chance to save a scoring card",
        ),
        ("2C 9C 4D 5D QS", SECOND, "QS", "2C", "trumped for nothing"),
        ("2C 9C 4D 5D QS", SECOND, "2C", "QS", "let a trick go"),
        ("2C 9C 4D 9H AH", SECOND, "AH", "9H", "spent a high card too soon"),
        ("2C 9C 4D 9H AH", SECOND, "9H", "AH", "played too low to hold a trick"),
    ],
)
def test_a_wrong_card_is_named(hand, position, made, better, habit):
    view, cards = playing_view(hand, **position), [Card.parse(made), Card.parse(better)]
    assert set(cards) <= set(view.legal_cards)
    assert habit_of(view, *cards) == habit
