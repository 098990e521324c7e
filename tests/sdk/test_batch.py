"""`Games` is held to `Game`, move for move."""

import random

import numpy as np
import pytest

from pitch_sdk import Game, Rules
from pitch_sdk.batch import NONE, SUITS, Games, to_action, to_move
from pitch_sdk.cards import encode as codes
from pitch_sdk.env import action_mask, encode
from pitch_sdk.hand import trick_winner
from support.games import OPTIONS, TABLES


def varied_rules(seed):
    """Eight seeds in a row have every table and every value of every option, and each eight mix them anew."""
    rng, options = random.Random(seed // 8), {}
    for name, values in {**OPTIONS, "target": [1, 2, 3, 5], "max_hands": [2, 3]}.items():
        options[name] = rng.sample(values * (8 // len(values) + 1), 8, counts=None)[seed % 8]
    players, teams = TABLES[seed % 8]
    return Rules(players=players, teams=teams, **options)


def twin(games, index):
    """A `Game` in the same position, which takes each new deal from `games`."""
    first = games.view(index)
    plays = [*(play for trick in first.tricks for play in trick.plays), *first.trick]

    def deals(number):
        seats = range(games.rules.players)
        played = [[card for by, card in plays if by == seat and not number] for seat in seats]
        return [bytes(sorted(codes([*games.view(index, seat).hand, *played[seat]]))) for seat in seats]

    game = Game(games.rules, deals, first.dealer, first.scores)
    assert len(set(b"".join(game.hand.dealt))) == 6 * games.rules.players
    for _, amount in first.bids:
        game.bid(amount)
    for _, card in plays:
        game.play(card)
    return game


def assert_same(games, twins, seat):
    views, seats = [game.view() for game in twins], range(games.rules.players)
    assert [games.view(index) for index in range(len(games))] == views
    assert games.view(0, seat) == twins[0].view(seat)
    assert np.array_equal(games.legal, action_mask(views))
    assert np.array_equal(games.observations(), encode(views))
    assert np.array_equal(games.observations(seat)[0], encode(twins[0].view(seat)))
    found = {name: getattr(games, name).tolist() for name in FACTS}
    for index, (game, view) in enumerate(zip(twins, views, strict=True)):
        assert {name: values[index] for name, values in found.items()} == {
            name: fact(game, view, seats) for name, fact in FACTS.items()
        }
    assert np.flatnonzero(games.held(seat)[0]).tolist() == [*map(to_action, twins[0].view(seat).hand)]
    assert np.flatnonzero(games.played[0]).tolist() == sorted(6 + code for code in twins[0].hand.played)
    wins = [winner_with(views[0], to_move(action)) == views[0].seat for action in games.choices[0]]
    assert games.would_win(games.choices)[0].tolist() == wins


def winner_with(view, *more):
    cards = [*(card for _, card in view.trick), *more]
    if not cards or isinstance(cards[-1], int):
        return NONE
    trump = "CDHS".index(view.trump or cards[0].suit)
    leader = view.trick[0][0] if view.trick else view.seat
    return (leader + trick_winner(codes(cards), 0, trump)) % view.rules.players


def padded(actions):
    return (actions + actions[:1] * 6)[:6] or [0] * 6


FACTS = {
    "turn": lambda game, view, seats: game.turn,
    "scores": lambda game, view, seats: [*game.scores],
    "is_over": lambda game, view, seats: game.is_over,
    "hands_played": lambda game, view, seats: game.hands_played,
    "ranks": lambda game, view, seats: [*game.ranks()],
    "winners": lambda game, view, seats: [game.is_over and any(game.ranks()) and not r for r in game.ranks()],
    "dealer": lambda game, view, seats: view.dealer,
    "is_bidding": lambda game, view, seats: bool(view.legal_bids),
    "bids": lambda game, view, seats: [dict(view.bids).get(seat, NONE) for seat in seats],
    "high_bid": lambda game, view, seats: view.high_bid,
    "pitcher": lambda game, view, seats: NONE if view.pitcher is None else view.pitcher,
    "trump": lambda game, view, seats: game.hand.trump,
    "trick": lambda game, view, seats: [to_action(dict(view.trick).get(seat, 0)) for seat in seats],
    "led": lambda game, view, seats: SUITS[to_action(view.trick[0][1])] if view.trick else NONE,
    "winning_seat": lambda game, view, seats: winner_with(view),
    "choices": lambda game, view, seats: padded([*map(to_action, view.legal_bids or view.legal_cards)]),
    "is_forced": lambda game, view, seats: len(view.legal_bids or view.legal_cards) == 1,
}


@pytest.mark.parametrize("seed", range(32))
def test_games_agree_with_game_move_for_move(seed):
    rng = np.random.default_rng(seed)
    games = Games.shuffled(varied_rules(seed), 6, rng)
    twins = [twin(games, index) for index in range(len(games))]
    while not games.is_over.all():
        is_low = games.is_bidding & (rng.random(len(games)) < 0.7)
        actions = np.where(is_low, games.choices[:, 0], games.random_actions(rng))
        moves = rng.random(len(games)) < 0.9
        games.step(actions, moves)
        for game, action, does_move in zip(twins, actions.tolist(), moves, strict=True):
            if does_move and not game.is_over:
                game.move(action if action < 6 else action - 6)
        assert_same(games, twins, int(rng.integers(games.rules.players)))
        view = twins[0].view(int(rng.integers(games.rules.players)))
        if not twins[0].is_over:
            sampled = Games.sampled(view, 2, rng)
            assert sampled.view(1, view.seat) == view
            assert_same(sampled, [twin(sampled, 0), twin(sampled, 1)], 0)
