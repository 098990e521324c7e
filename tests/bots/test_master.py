import random
from itertools import combinations

import numpy as np
from hypothesis import given, settings

from pitch_bots.master import Master
from pitch_bots.master.beliefs import Beliefs, _choices
from pitch_bots.master.bits import mask_of, numbers
from pitch_bots.master.instinct import regrets
from pitch_bots.master.knowledge import knowledge_for
from pitch_bots.master.play import Hands, Table, tables_after
from pitch_bots.master.reckoning import NOBODY, points_of, settle
from pitch_bots.master.reputations import Reputations
from pitch_bots.random_bot import RandomBot
from pitch_bots.steady import Bold, Steady, Timid
from pitch_sdk import DECK, Game, Rules
from pitch_sdk.bot import seat_bot
from pitch_sdk.game import random_deals
from pitch_sdk.testing import bidding_view, cards, playing_view
from support.games import any_rules, play_game, positions, seeds


def beliefs_at(view):
    return Beliefs(view, Reputations(view.rules, view.seat))


@settings(max_examples=120)
@given(any_rules(), seeds)
def test_a_rollout_is_legal_and_scores_as_the_sdk_does(rules, seed):
    rng = random.Random(seed)
    before = [rng.randint(rules.target - 4, rules.target - 1) for _ in range(rules.sides)]
    game = Game(
        rules, random_deals(rules.players, rng), 0, [before[rules.side_of(s)] for s in range(rules.players)]
    )
    game.bid(bid := rng.choice(game.legal_bids[1:]))
    while game.legal_bids:
        game.bid(0)
    pitch, held = rng.choice(game.legal_cards), [game.view(seat).hand for seat in range(rules.players)]
    hands = Hands(np.array([numbers(hand, pitch.suit) for hand in held]).T[:, :, None])
    table = hands.play(Table.opening(rules, np.array([game.turn])), np.array([held[game.turn].index(pitch)]))
    table = knowledge_for(rules)[0].finish(table, hands)

    card_of = dict(zip(numbers(DECK, pitch.suit), DECK, strict=True))
    for seat, card in zip(table.seats, table.cards, strict=True):
        assert game.turn == seat[0]
        game.play(card_of[card[0]])
    scores, out = settle(rules, points_of(table), bid, np.array(before)[:, None])
    outcome = game.history[0].outcome
    assert (tuple(scores[:, 0]), out[0]) == (outcome.scores, NOBODY if outcome.out is None else outcome.out)


@settings(max_examples=15)
@given(any_rules(max_hands=1), seeds)
def test_sampled_deals_use_each_unseen_card_at_most_once(rules, seed):
    for game in positions(rules, seed):
        if len((view := game.view()).hand) == 1:
            break  # the last trick needs no search
        beliefs = beliefs_at(view)
        deals, seen = beliefs.deal(8, np.random.default_rng(seed)), beliefs.table.gone
        for seat in range(rules.players):
            held = mask_of(deals[: len(game.view(seat).hand), seat])
            assert (np.bitwise_count(held) == len(game.view(seat).hand)).all()
            assert not (held & seen).any()
            seen = seen | held


def test_it_believes_a_void_and_expects_a_bold_pitcher_to_hold_trumps():
    view = playing_view("9S 4H 3D 2C 8C", tricks="AS 2S 5H 3S", trick="7D", seat=1, bids="3 pass pass pass")
    trumps = (beliefs_at(view).deal(300, np.random.default_rng(1)) < 16).sum(axis=0)
    assert trumps[2].max() == 0
    assert trumps[0].mean() > trumps[3].mean()


def test_where_a_seat_can_hold_few_hands_each_is_weighed_once():
    every = _choices(9, 3, 100, np.random.default_rng(1))
    assert sorted(map(tuple, every.T)) == list(combinations(range(9), 3))
    some = _choices(30, 4, 100, np.random.default_rng(1))
    assert len({*map(tuple, some.T)} & {*combinations(range(30), 4)}) == 100


def reputations_after_a_long_game(*opponents):
    reputations = Reputations(Rules(), 0)
    for hand in play_game(Rules(target=99, max_hands=25), [Steady, *opponents], 1).history:
        reputations.learn(hand.result())
    return reputations


def test_it_learns_who_bids_on_little_and_who_needs_much():
    reputations, middling = reputations_after_a_long_game(Timid, Steady, Bold), np.array([1.2])

    def likeliest_bid(seat):
        return max(range(5), key=lambda bid: reputations.bid_likelihood(middling, [(seat, bid)], 0)[0])

    assert [likeliest_bid(seat) for seat in (1, 2, 3)] == [0, 1, 2]


def test_it_learns_whose_cards_mean_something():
    reputations, hand = (
        reputations_after_a_long_game(RandomBot, Steady, Steady),
        numbers(cards("JC 4C"))[:, None],
    )

    def chance_of_throwing_the_jack_under_the_ace(seat):
        table = tables_after(Rules(), seat - 1, numbers(cards("AC"))[:, None])[-1]
        return reputations.card_likelihood(table, hand, mask_of(hand))[0]

    assert chance_of_throwing_the_jack_under_the_ace(1) > 0.2
    assert chance_of_throwing_the_jack_under_the_ace(2) < 0.02


@settings(max_examples=5)
@given(seeds)
def test_its_instinct_rates_the_legal_moves_and_no_others(seed):
    for game in positions(Rules(max_hands=2), seed):
        if len((view := game.view()).hand) > 1:
            moves = range(5) if view.legal_bids else view.hand
            rated = [move for move, regret in zip(moves, regrets(view), strict=True) if regret < np.inf]
            assert tuple(rated) == (view.legal_bids or view.legal_cards)


def test_its_instinct_is_the_same_in_every_seat():
    def opinions(turned):
        hands = [deal[seat - turned] for seat in range(4)]
        game = Game(Rules(), lambda _: hands, turned, [scores[seat - turned] for seat in range(4)])
        for move in range(4 + 9):
            yield regrets(game.view()).tolist()
            game.move(game.legal_bids[move == 1] if move < 4 else game.legal_cards[-1].code)

    deal, scores = random_deals(4, random.Random(1))(0), [5, -1, 2, 3]
    assert list(opinions(0)) == list(opinions(1)) == list(opinions(3))


def test_it_bids_a_great_hand_and_passes_a_poor_one():
    master = seat_bot(Master, b"")
    assert master.bid(bidding_view("AS KS QS JS 2S AH", bids="2")) >= 3
    assert master.bid(bidding_view("9S 4S 7H 5H 3D 8C", bids="2")) == 0


def test_a_seeded_game_repeats():
    first, second = (play_game(Rules(max_hands=2), [Master, Steady, Master, Steady], 1) for _ in range(2))
    assert [each.hand.played for each in first.history] == [each.hand.played for each in second.history]
