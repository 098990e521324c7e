"""What every house bot owes: legal moves, repeatable games, and its place on the ladder."""

import random

import pytest
from hypothesis import given, settings

from pitch_bots.master import Master
from pitch_bots.random_bot import RandomBot
from pitch_bots.steady import Bold, Steady, Timid
from pitch_sdk import Rules
from support.games import any_rules, play_game, seeds


def wins(bots, games):
    """How many games each of four bots wins, with the seats shuffled."""
    won = dict.fromkeys(bots, 0)
    for seed in range(games):
        seated = random.Random(seed).sample(bots, len(bots))
        won[seated[play_game(Rules(), seated, seed).ranks().index(0)]] += 1
    return won


@pytest.mark.parametrize("bot", [RandomBot, Timid, Steady, Bold])
@settings(max_examples=30)
@given(rules=any_rules(), seed=seeds)
def test_a_house_bot_is_legal_under_every_rule_set(bot, rules, seed):
    assert play_game(rules, [bot] * (rules.players - 1) + [RandomBot], seed).is_over


@settings(max_examples=25)
@given(rules=any_rules(max_hands=2), seed=seeds)
def test_master_is_legal_under_every_rule_set(rules, seed):
    assert play_game(rules, [Master, *[RandomBot] * (rules.players - 2), Master], seed).is_over


def test_steady_wins_most_games_against_three_random_players():
    assert wins([Steady, RandomBot, RandomBot, RandomBot], 100)[Steady] >= 70


def test_steady_finishes_above_timid_and_bold():
    won = wins([Steady, Timid, Bold, RandomBot], 600)
    assert won[Steady] > max(won[Timid], won[Bold])
    assert min(won[Timid], won[Bold]) > won[RandomBot]
