"""What a move did wrong, in a player's words, from the view and the better move alone."""

from __future__ import annotations

from enum import StrEnum

from pitch_sdk import ACE, JACK, KING, TEN, Card, Suit, View
from pitch_sdk.advisor import Move
from pitch_sdk.cards import SUITS
from pitch_sdk.hand import trick_winner

_CLOSE_TO_WINNING = 2  # points
_HIGHEST_LIKELY_LOW = 6


class Habit(StrEnum):
    """Each has a name, and says why `{better}` was better than `{made}`."""

    reason: str

    def __new__(cls, name: str, reason: str) -> Habit:
        habit = str.__new__(cls, name)
        habit._value_, habit.reason = name, reason
        return habit

    WEAK_SUIT = (
        "bid on a weak suit",
        "No suit here has an ace or a king with a card to back it, so {made} is too often set back.",
    )
    OVERBID = "bid too much", "This hand falls short of {made} too often, and is then set back."
    UNDERBID = (
        "bid too little",
        "This hand is worth {better}, and {made} lets the others name trump too easily.",
    )
    NO_BLOCK = (
        "bid too little with a rival about to win",
        "A rival is within two points of the target, so naming trump is worth the risk of {better}.",
    )
    WRONG_TRUMP = "named the wrong trump", "The suit of {better} does more as trump than that of {made}."
    LOST_JACK = "lost the jack", "{made} is worth a point, and an opponent already had it beaten."
    RISKED_JACK = "risked the jack", "{made} is worth a point, and a higher trump could still take it."
    GAVE_LOW = "gave away Low", "{made} may be Low, which is worth a point to whoever takes this trick."
    FED_TEN = "fed a ten to an opponent", "{made} counts ten towards Game for whoever takes this trick."
    NOT_SAVED = (
        "missed a chance to save a scoring card",
        "Its own side was likely to take this trick, and {better} may be lost in a later one.",
    )
    HELD_TRUMPS = "did not draw trumps", "Leading {better} makes the others play trumps, and {made} does not."
    LED_TRUMP = "led a trump too soon", "Leading {better} keeps {made} for a trick that is worth more."
    LOW_LEAD = "led too low", "{better} is more likely to take the trick than {made}."
    HIGH_LEAD = "led too high", "Leading {better} keeps the stronger {made} for later."
    SIDE_LEAD = "led the wrong side card", "Neither is a trump, and {made} is better kept for later."
    WASTED_TRUMP = "trumped for nothing", "This trick is not worth {made}, which can take a better one later."
    LET_GO = "let a trick go", "{better} beats the cards on the table, and {made} does not."
    WASTED_HIGH = "spent a high card too soon", "Playing {better} keeps the stronger {made} for later."
    TOO_LOW = "played too low to hold a trick", "{made} is easier for a later player to beat than {better}."
    DISCARD = (
        "threw away the wrong card",
        "Neither card takes the trick, and {made} is the better one to keep.",
    )


def habit_of(view: View, made: Move, better: Move) -> Habit:
    if not isinstance(made, Card) or not isinstance(better, Card):
        assert isinstance(made, int) and isinstance(better, int)
        return _in_bidding(view, made, better)
    if view.trump is None and made.suit is not better.suit:
        return Habit.WRONG_TRUMP
    table = _Table(view, view.trump or made.suit)
    if habit := _with_scoring_cards(table, made, better):
        return habit
    return _in_following(table, made, better) if view.trick else _in_leading(table.trump, made, better)


def _in_bidding(view: View, made: int, better: int) -> Habit:
    rules, suits = view.rules, [card.suit for card in view.hand]
    if made > better:
        is_strong = any(card.rank >= KING and suits.count(card.suit) > 1 for card in view.hand)
        return Habit.OVERBID if is_strong else Habit.WEAK_SUIT
    rivals = [score for seat, score in enumerate(view.scores) if not _are_partners(view, seat)]
    if max(rivals) >= rules.target - _CLOSE_TO_WINNING:
        return Habit.NO_BLOCK
    return Habit.UNDERBID


def _with_scoring_cards(table: _Table, made: Card, better: Card) -> Habit | None:
    if not table.is_safe(made):
        is_ahead = table.is_ahead_after(made)
        if table.is_the_jack(made):
            return Habit.RISKED_JACK if is_ahead else Habit.LOST_JACK
        if table.may_be_low(made) and not (is_ahead and table.is_a_ruff(made)):
            return Habit.GAVE_LOW
        if made.rank == TEN and better.rank != TEN and not is_ahead:
            return Habit.FED_TEN
    scores = table.is_the_jack(better) or table.may_be_low(better) or better.rank == TEN
    if scores and table.cards and table.is_ahead_after(better) and table.is_ahead_after(made):
        return Habit.NOT_SAVED
    return None


def _in_leading(trump: Suit, made: Card, better: Card) -> Habit:
    if made.suit is better.suit:
        return Habit.LOW_LEAD if made < better else Habit.HIGH_LEAD
    if better.suit is trump:
        return Habit.HELD_TRUMPS
    return Habit.LED_TRUMP if made.suit is trump else Habit.SIDE_LEAD


def _in_following(table: _Table, made: Card, better: Card) -> Habit:
    if not table.beats(made):
        return Habit.LET_GO if table.beats(better) else Habit.DISCARD
    if table.is_a_ruff(made) and better.suit is not table.trump:
        return Habit.WASTED_TRUMP
    is_weaker = (made.suit is table.trump, made) < (better.suit is table.trump, better)
    return Habit.TOO_LOW if table.beats(better) and is_weaker else Habit.WASTED_HIGH


def _are_partners(view: View, seat: int) -> bool:
    return view.rules.side_of(seat) == view.rules.side_of(view.seat)


class _Table:
    """The trick in play, as a player who counts trumps sees it."""

    def __init__(self, view: View, trump: Suit) -> None:
        self._view, self.trump = view, trump
        self.cards = [card for _, card in view.trick]
        seen = [*(card for trick in view.tricks for _, card in trick.plays), *self.cards, *view.hand]
        self._trumps_seen = {card.rank for card in seen if card.suit is trump}

    def is_the_jack(self, card: Card) -> bool:
        return card.suit is self.trump and card.rank == JACK

    def may_be_low(self, card: Card) -> bool:
        is_lowest = card.suit is self.trump and card.rank == min(self._trumps_seen)
        return is_lowest and card.rank <= _HIGHEST_LIKELY_LOW and self._view.rules.low == "captured"

    def is_a_ruff(self, card: Card) -> bool:
        return card.suit is self.trump and bool(self.cards) and self.cards[0].suit is not self.trump

    def beats(self, card: Card) -> bool:
        return self._best(card) is card

    def is_ahead_after(self, card: Card) -> bool:
        """Whether the seat or a partner then has the best card so far."""
        owners = {played: seat for seat, played in self._view.trick}
        return _are_partners(self._view, owners.get(self._best(card), self._view.seat))

    def is_safe(self, card: Card) -> bool:
        """Whether the seat or a partner is then sure of the trick."""
        best = self._best(card)
        is_top = best.suit is self.trump and self._trumps_seen >= set(range(best.rank, ACE + 1))
        return self.is_ahead_after(card) and (is_top or len(self.cards) == self._view.rules.players - 1)

    def _best(self, card: Card) -> Card:
        cards = [*self.cards, card]
        return cards[trick_winner(bytes(each.code for each in cards), 0, SUITS.index(self.trump))]
