"""Games on the SDK's engine: any rules, random play, and hands written out card by card."""

import random

from hypothesis import strategies as st

from pitch_sdk import Game, Rules
from pitch_sdk.bot import ask_bid, ask_card, seat_bot
from pitch_sdk.cards import encode
from pitch_sdk.testing import cards

TABLES = [(players, False) for players in range(2, 8)] + [(4, True), (6, True)]
OPTIONS = {
    "target": [1, 3, 7, 11],
    "min_bid": [1, 2, 3, 4],
    "dealer_match": ["never", "always", "below_four", "four_only"],
    "all_pass": ["redeal", "next_dealer", "stick"],
    "trump_any_time": [False, True],
    "low": ["captured", "holder"],
    "going_out": ["point_order", "pitcher_first", "bid_out", "high_score"],
    "smudge": [False, True],
    "max_hands": [1, 4, 8],
}

seeds = st.integers(0, 2**32)


@st.composite
def any_rules(draw, **fixed):
    players, teams = draw(st.sampled_from(TABLES))
    options = {name: draw(st.sampled_from(values)) for name, values in OPTIONS.items()}
    return Rules(**{"players": players, "teams": teams, **options, **fixed})


def move_at_random(game, rng):
    """Bids lean low, or nearly every pitcher would be set back."""
    if game.legal_bids:
        game.bid(game.legal_bids[0] if rng.random() < 0.7 else rng.choice(game.legal_bids))
    else:
        game.play(rng.choice(game.legal_cards))


def positions(rules, seed):
    """One game of random moves, yielded before each of them."""
    rng = random.Random(seed)
    game = Game.shuffled(rules, rng)
    while not game.is_over:
        yield game
        move_at_random(game, rng)


def dealt(*hands, scores=(), **options):
    """A game in which these are the seats' cards in every hand, and seat 0 bids first."""
    deal = [bytes(sorted(encode(cards(hand)))) for hand in hands]
    return Game(Rules(players=len(hands), **options), lambda _: deal, len(hands) - 1, scores)


def played(*tricks, bid=1, **options):
    """The game after one hand that seat 0 pitched. Each trick lists its cards by seat, not as played."""
    rows = [cards(trick) for trick in tricks]
    game = dealt(*(" ".join(map(str, hand)) for hand in zip(*rows, strict=True)), **options)
    game.bid(bid)
    while game.legal_bids:
        game.bid(0)
    for row in rows:
        for _ in row:
            game.play(row[game.turn])
    return game


def play_game(rules, bot_classes, seed):
    """A finished game among these bots, one a seat. An illegal move raises."""
    rng = random.Random(seed)
    game = Game.shuffled(rules, rng)
    bots = [seat_bot(bot_class, rng.randbytes(8)) for bot_class in bot_classes]
    while not game.is_over:
        bot, view, hands = bots[game.turn], game.view(), game.hands_played
        game.move(ask_bid(bot, view) if view.legal_bids else ask_card(bot, view))
        if game.hands_played > hands:
            result = game.last_hand
            for bot in bots:
                bot.hand_over(result)
    return game
