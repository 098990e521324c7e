"""Choosing a card."""

from pitch_bots.valuation import best_suit
from pitch_sdk import JACK, Card, View


def choose_card(view: View) -> Card:
    legal, trump, trick = view.legal_cards, view.trump, view.trick
    if trump is None:
        suit = best_suit(legal, view.rules)[1]
        return max(card for card in legal if card.suit is suit)
    if not trick:
        return legal[-1]
    led = trick[0][1].suit

    def strength(card: Card) -> tuple[bool, bool, int]:
        return card.suit is trump, card.suit is led, card.rank

    best = max(strength(card) for _, card in trick)
    winners = [card for card in legal if strength(card) > best]
    if winners:
        return winners[-1]
    return min(legal, key=lambda card: (card.suit is trump, card.rank == JACK, card.game_value))
