"""Guesses the hidden cards, tries every move on every guess, and plays each hand out by rules of thumb."""

import numpy as np

from pitch_sdk import ACE, JACK, TEN, Bot
from pitch_sdk.batch import GAME_VALUES, NONE, RANKS, SUITS, Games, to_action

IN_SUIT = np.arange(4)[:, None] == SUITS  # these tables have a row for each trump, and a column a card
# About how many points a card lets its holder bid. The list goes by rank.
WORTH = (
    IN_SUIT * np.float32([0, 0, 0.6, 0.5, 0.45, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 1.15, 0.85, 0.9, 1.2])[RANKS]
)
# About how many points it brings whoever takes it: towards Game, as Jack, and as Low.
PRIZE = GAME_VALUES / 30 + IN_SUIT * ((RANKS == JACK) + 0.3 ** (RANKS - 2.0))
# About how many points it costs to throw it away.
COST = 0.6 * PRIZE + RANKS / 250 + IN_SUIT * 0.2
FIRST_LEAD = np.where((RANKS == JACK) | (RANKS == TEN), 1, RANKS)  # high, but not a card that could be lost
NERVE = 0.8  # what a player adds to a suit's worth before rounding it down to a bid

# The chance that one player beats a card: less for a trump, and least where a plain suit was led.
HIGHER = (ACE - RANKS) / 18
RISK = np.where(IN_SUIT[:, None], [HIGHER, 0.3 * HIGHER], 0.375 + 0.6 * HIGHER)
SURVIVES = (1 - RISK[:, :, None]) ** np.arange(7)[:, None]  # by trump, plain lead, players to come and card


def rule_of_thumb(games):
    """A quick move for each game, from only what the seat to move can see."""
    cards, trick, trump, led = games.choices, games.trick, games.trump[:, None], games.led[:, None]
    later = (trick == 0).sum(axis=1, keepdims=True) - 1
    is_plain_lead = ((led != NONE) & (led != trump)).astype(int)
    takes = games.would_win(cards) * SURVIVES[trump, is_plain_lead, later, cards]
    own, others = PRIZE[trump, cards], PRIZE[trump, trick].sum(axis=1, keepdims=True) + 0.1 * later
    merit = takes * (1.6 * own + others) - COST[trump, cards]
    moves = cards[np.arange(len(games)), merit.argmax(axis=1)]

    if (has_no_trump := (trump[:, 0] == NONE) & ~games.is_over).any():
        held = games.held()
        worth = held @ WORTH.T
        pitch = (held * IN_SUIT[worth.argmax(axis=1)] * FIRST_LEAD).argmax(axis=1)
        bid = np.minimum(worth.max(axis=1) + NERVE, 4).astype(int)
        bid = np.where((cards == bid[:, None]).any(axis=1), bid, cards[:, 0])
        moves = np.where(games.is_bidding, bid, np.where(has_no_trump, pitch, moves))
    return moves


def likely_deals(view, count, rng):
    """Guess many deals, and keep mostly those in which the others would have bid and pitched as they did."""
    games = Games.sampled(view, 6 * count, rng, one_hand=True)
    plays = [play for trick in view.tricks for play in trick.plays] + list(view.trick)
    misfit, high_bid = np.zeros(len(games)), 0
    for seat, bid in view.bids:
        if seat != view.seat:
            dealt = games.held(seat)
            dealt[:, [to_action(card) for player, card in plays if player == seat]] = True
            worth = dealt @ WORTH.T + NERVE
            best = worth.max(axis=1)
            most = np.inf if bid and seat == view.dealer else max(bid, high_bid) + 1  # a dealer bids low
            misfit += (best - best.clip(bid, most)) ** 2
            if seat == view.pitcher and plays:
                misfit += 4 * (best - worth[:, games.trump[0]]) ** 2
        high_bid = max(high_bid, bid)
    return games.take(np.argsort(6 * misfit - rng.gumbel(size=len(games)))[:count])


class Search(Bot):
    samples = 128
    """How many deals each move is tried on. More are stronger, and slower."""

    def bid(self, view):
        return self.best(view, view.legal_bids)

    def play(self, view):
        return self.best(view, view.legal_cards)

    def best(self, view, moves):
        if len(moves) == 1:
            return moves[0]
        rng = np.random.default_rng(self.rng.getrandbits(64))
        games = likely_deals(view, self.samples, rng).repeat(len(moves))
        games.step(np.repeat([to_action(move) for move in moves], self.samples))
        while not games.is_over.all():
            games.step(games.choices[:, 0] if games.is_forced.all() else rule_of_thumb(games))
        # A rough chance of winning the game, from the scores after this hand.
        scores = games.scores
        odds = np.exp((scores - scores.max(axis=1, keepdims=True)) / 2 + 10 * games.winners)
        chances = odds[:, view.seat] / odds.sum(axis=1)
        return moves[chances.reshape(len(moves), -1).mean(axis=1).argmax()]
