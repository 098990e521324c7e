"""Uses the whole surface that a bot of 0.1.0 could."""

from pitch_sdk import ACE, PASS, Bot, Card, sample_game


class Veteran(Bot):
    def bid(self, view):
        assert view.high_bid == max([PASS, *[amount for _, amount in view.bids]])
        assert len(view.scores) == view.rules.players > max(view.seat, view.dealer)
        return 1 if 1 in view.legal_bids and view.hand[-1].rank == ACE else view.legal_bids[0]

    def play(self, view):
        assert all(trick.winner in dict(trick.plays) for trick in view.tricks)
        assert (view.trump is None) == (view.pitcher == view.seat and not view.trick and not view.tricks)
        game = sample_game(view, self.rng).copy()
        game.play(card := Card.parse(str(view.legal_cards[-1])))
        return card

    def hand_over(self, result):
        assert len(result.points) == len(result.scores) == len(result.bids)

    def game_over(self, result):
        assert len(result.scores) == len(result.ranks)
