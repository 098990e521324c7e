"""Turning a hand's worth into a bid."""

from dataclasses import dataclass

from pitch_bots.valuation import best_suit
from pitch_sdk import PASS, View


@dataclass(frozen=True)
class Style:
    needs: tuple[float, ...] = (0.9, 1.8, 2.8, 3.8)
    nerve: float = 0.0


def choose_bid(view: View, style: Style) -> int:
    worth = best_suit(view.hand, view.rules)[0] + style.nerve
    legal = view.legal_bids
    sound = [bid for bid, need in enumerate(style.needs, 1) if worth >= need and bid in legal]
    if not sound:
        return PASS if PASS in legal else legal[0]
    return sound[0] if view.seat == view.dealer else sound[-1]
