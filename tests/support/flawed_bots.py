"""`steady` with one known flaw each, which a review should find."""

from pitch_bots.bidding import choose_bid
from pitch_bots.steady import Steady
from pitch_sdk import JACK, TEN


class Overbidder(Steady):
    """Bids 4 on any hand with a jack."""

    def bid(self, view):
        if 4 in view.legal_bids and any(card.rank == JACK for card in view.hand):
            return 4
        return super().bid(view)


class LowPitcher(Steady):
    """Pitches its lowest card, whatever suit it bid on."""

    def play(self, view):
        return view.legal_cards[0] if view.trump is None else super().play(view)


class Spendthrift(Steady):
    """Follows with the card that scores most, whoever is taking the trick."""

    def play(self, view):
        if not view.trick:
            return super().play(view)
        return max(view.legal_cards, key=lambda card: (_is_the_jack(card, view), card.game_value))


class JackLover(Steady):
    """Values any hand with a jack at 0.6 of a point more."""

    def bid(self, view):
        return choose_bid(view, 0.6 * any(card.rank == JACK for card in view.hand))


class TenThrower(Steady):
    """Plays a side ten, if it may, in place of any side card that does not beat the table."""

    def play(self, view):
        card, table = super().play(view), [each for _, each in view.trick]
        tens = [each for each in view.legal_cards if each.rank == TEN and each.suit is not view.trump]
        if not table or not tens or card.suit is view.trump:
            return card
        is_beaten = any(each.suit is view.trump or (each.suit is card.suit and each > card) for each in table)
        return tens[0] if is_beaten or card.suit is not table[0].suit else card


class LowGiver(Steady):
    """Plays its lowest trump under a higher one, even if that may be Low."""

    def play(self, view):
        card = super().play(view)
        if card.suit is view.trump and any(
            other.suit is card.suit and other > card for _, other in view.trick
        ):
            return min(each for each in view.legal_cards if each.suit is view.trump)
        return card


class EagerTrumper(Steady):
    """Trumps with its highest trump whenever it cannot follow suit."""

    def play(self, view):
        trumps = [card for card in view.legal_cards if card.suit is view.trump]
        is_ruff = trumps and view.trick and all(card.suit is not view.trump for _, card in view.trick)
        return trumps[-1] if is_ruff else super().play(view)


def _is_the_jack(card, view):
    return card.rank == JACK and card.suit is view.trump


def flaws_among(mistakes):
    """How many of a review's mistakes are moves that `steady` itself would not have made."""
    return sum(is_a_flaw(mistake.decision) for _, mistake in mistakes)


def is_a_flaw(decision):
    return decision.move != (Steady().bid if decision.view.legal_bids else Steady().play)(decision.view)
