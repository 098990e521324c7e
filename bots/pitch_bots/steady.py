"""A sound club player, and two who play the cards as well but misjudge the bidding."""

from pitch_bots.bidding import Style, choose_bid
from pitch_bots.card_play import choose_card
from pitch_sdk import Bot, Card, View


class Steady(Bot):
    """Bids what its best suit is worth, pitches high, and looks after the cards that score."""

    style = Style()

    def bid(self, view: View) -> int:
        return choose_bid(view, self.style)

    def play(self, view: View) -> Card:
        return choose_card(view)


class Timid(Steady):
    """Bids too little, and so lets the others name trump."""

    style = Style(nerve=-1.2)


class Bold(Steady):
    """Bids too much, and so is often set back."""

    style = Style(nerve=0.6)
