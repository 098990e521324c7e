"""How many points a hand can expect to take as pitcher."""

from collections.abc import Sequence

from pitch_sdk import ACE, JACK, TEN, Card, Rules, Suit


def best_suit(hand: Sequence[Card], rules: Rules) -> tuple[float, Suit]:
    """The points to expect with the best trump suit, and that suit."""
    return max([(expected_points(hand, suit, rules), suit) for suit in {card.suit for card in hand}])


def expected_points(hand: Sequence[Card], trump: Suit, rules: Rules) -> float:
    ranks = [card.rank for card in hand if card.suit is trump]
    opponents = rules.players // 2 if rules.teams else rules.players - 1
    harmless = 1 - 6 * opponents / 46
    high = harmless ** (ACE - ranks[-1])
    jack = (JACK in ranks) * min(0.9, 0.3 * len(ranks))
    side = sum([max(0, card.rank - JACK) for card in hand if card.suit is not trump])
    return 1.2 * high + jack + 0.3 * len(ranks) + 0.2 * (TEN in ranks) + 0.03 * side + harmless - 0.6
