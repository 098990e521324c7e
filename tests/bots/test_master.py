import random

import numpy as np
import pytest
from hypothesis import given, settings

from pitch_bots.master import Master
from pitch_bots.master.deal_sampler import DealSampler
from pitch_bots.master.opponent_model import OpponentModel
from pitch_bots.master.play_state import Holdings, PlayState, states_after
from pitch_bots.master.policy_network import regrets
from pitch_bots.master.weights import rollout_policy_for
from pitch_bots.random_bot import RandomBot
from pitch_bots.steady import Bold, Steady, Timid
from pitch_sdk import DECK, Game, Rules
from pitch_sdk.batch import NONE
from pitch_sdk.batch.scoring import settle
from pitch_sdk.batch.tricks import mask_of, numbers
from pitch_sdk.bot import seat_bot
from pitch_sdk.client.settings import apply_settings
from pitch_sdk.game import random_deals
from pitch_sdk.testing import bidding_view, cards, playing_view
from support.games import any_rules, play_game, positions, seeds


def sampler_at(view):
    return DealSampler(view, OpponentModel(view.rules, view.seat))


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
    holdings = Holdings(np.array([numbers(hand, pitch.suit) for hand in held]).T[:, :, None])
    state = holdings.play(
        PlayState.opening(rules, np.array([game.turn])), np.array([held[game.turn].index(pitch)])
    )
    state = rollout_policy_for(rules).finish(state, holdings)

    card_of = dict(zip(numbers(DECK, pitch.suit), DECK, strict=True))
    for seat, card in zip(state.seats, state.cards, strict=True):
        assert game.turn == seat[0]
        game.play(card_of[card[0]])
    scores, out = settle(rules, state.points(), bid, np.array(before)[:, None])
    outcome = game.history[0].outcome
    assert (tuple(scores[:, 0]), out[0]) == (outcome.scores, NONE if outcome.out is None else outcome.out)


@settings(max_examples=15)
@given(any_rules(max_hands=1), seeds)
def test_sampled_deals_use_each_unseen_card_at_most_once(rules, seed):
    for game in positions(rules, seed):
        sampler = sampler_at(game.view())
        deals, seen = sampler.deal(8, np.random.default_rng(seed)), sampler.state.gone
        for seat in range(rules.players):
            held = mask_of(deals[: len(game.view(seat).hand), seat])
            assert (np.bitwise_count(held) == len(game.view(seat).hand)).all()
            assert not (held & seen).any()
            seen = seen | held


def test_sampled_deals_respect_a_void_and_give_a_high_bidder_more_trumps():
    view = playing_view("9S 4H 3D 2C 8C", tricks="AS 2S 5H 3S", trick="7D", seat=1, bids="3 pass pass pass")
    trumps = (sampler_at(view).deal(300, np.random.default_rng(1)) < 16).sum(axis=0)
    assert trumps[2].max() == 0
    assert trumps[0].mean() > trumps[3].mean()


def model_after_a_long_game(*bots):
    opponents = OpponentModel(Rules(), 0)
    for hand in play_game(Rules(target=99, max_hands=25), [Steady, *bots], 1).history:
        opponents.learn(hand.result())
    return opponents


def test_it_learns_who_bids_on_little_and_who_needs_much():
    opponents, middling = model_after_a_long_game(Timid, Steady, Bold), np.array([1.2])

    def likeliest_bid(seat):
        return max(range(5), key=lambda bid: opponents.bid_likelihood(middling, [(seat, bid)], 0)[0])

    assert [likeliest_bid(seat) for seat in (1, 2, 3)] == [0, 1, 2]


def test_it_learns_whose_cards_mean_something():
    opponents = model_after_a_long_game(RandomBot, Steady, Steady)
    hand = numbers(cards("JC 4C"))[:, None]

    def chance_of_throwing_the_jack_under_the_ace(seat):
        state = states_after(Rules(), seat - 1, numbers(cards("AC"))[:, None])[-1]
        return opponents.card_likelihood(state, hand, mask_of(hand))[0]

    assert chance_of_throwing_the_jack_under_the_ace(1) > 0.2
    assert chance_of_throwing_the_jack_under_the_ace(2) < 0.02


@settings(max_examples=5)
@given(seeds)
def test_the_networks_rate_the_legal_moves_and_no_others(seed):
    for game in positions(Rules(max_hands=2), seed):
        if len((view := game.view()).hand) > 1:
            moves = range(5) if view.legal_bids else view.hand
            rated = [move for move, regret in zip(moves, regrets(view), strict=True) if regret < np.inf]
            assert tuple(rated) == (view.legal_bids or view.legal_cards)


def test_the_networks_rate_a_position_the_same_in_every_seat():
    def ratings(turned):
        hands = [deal[seat - turned] for seat in range(4)]
        game = Game(Rules(), lambda _: hands, turned, [scores[seat - turned] for seat in range(4)])
        for move in range(4 + 9):
            yield regrets(game.view()).tolist()
            game.move(game.legal_bids[move == 1] if move < 4 else game.legal_cards[-1].code)

    deal, scores = random_deals(4, random.Random(1))(0), [5, -1, 2, 3]
    assert list(ratings(0)) == list(ratings(1)) == list(ratings(3))


def test_it_bids_a_great_hand_and_passes_a_poor_one():
    master = seat_bot(Master, b"")
    assert master.bid(bidding_view("AS KS QS JS 2S AH", bids="2")) >= 3
    assert master.bid(bidding_view("9S 4S 7H 5H 3D 8C", bids="2")) == 0


def test_a_seeded_game_repeats():
    first, second = (play_game(Rules(max_hands=2), [Master, Steady, Master, Steady], 1) for _ in range(2))
    assert [each.hand.played for each in first.history] == [each.hand.played for each in second.history]


class Hasty(Master):
    samples = 4


@pytest.mark.slow
@settings(max_examples=25)
@given(any_rules(max_hands=2), seeds)
def test_every_legal_move_gets_a_chance_under_any_rules(rules, seed):
    for game in positions(rules, seed):
        view = game.view()
        chances = seat_bot(Hasty, b"").chances(view)
        assert tuple(chances) == (view.legal_bids or view.legal_cards)
        assert all(type(chance) is float and 0 <= chance <= 1 for chance in chances.values())


def test_a_seat_that_is_not_to_move_has_no_chances():
    game = Game.shuffled(Rules(), random.Random(1))
    assert Master().chances(game.view(game.turn + 1)) == {}


@pytest.mark.parametrize("rules", ["auction", "bicycle", "partnership"])
def test_a_wild_bid_and_a_thrown_jack_lower_the_chance(rules):
    master, (jack, spare) = seat_bot(Master, b""), cards("JS 8S")
    bids = master.chances(bidding_view("9S 4S 7H 5H 3D 8C", rules=rules))
    assert bids[4] < bids[0] - 0.05
    plays = master.chances(playing_view("JS 8S 9H 4D 2C 5C", trick="AS", rules=rules))
    assert plays[jack] < plays[spare] - 0.01


def test_the_last_card_of_a_game_that_is_decided_is_certain():
    tricks = ["AS 2S", "KS 3S", "QS 4S", "JS 5S", "TS 6S"]
    table = {"tricks": tricks, "rules": Rules(players=2), "scores": [6, 6]}
    assert [*Master().chances(playing_view("9S", **table)).values()] == [1]
    assert [*Master().chances(playing_view("2H", trick="9S", **table)).values()] == [0]


def test_a_subclass_may_use_the_name_chances_for_something_else():
    class Counting(Master):
        chances = 3

    first, second = (play_game(Rules(max_hands=2), [bot, *[Steady] * 3], 1) for bot in (Master, Counting))
    assert [each.hand.played for each in first.history] == [each.hand.played for each in second.history]


class Odds:
    chances = 0.25


class Counting:
    def chances(self):
        return 3


def test_a_mixins_own_chances_is_not_hidden_by_masters():
    class WithSetting(Master, Odds):
        pass

    class WithMethod(Master, Counting):
        pass

    assert (WithSetting().chances, WithMethod().chances()) == (0.25, 3)
    apply_settings(WithSetting, ["chances=0.5"])
    assert (WithSetting().chances, Odds.chances) == (0.5, 0.25)


def test_a_subclass_plays_as_master_does_whatever_its_own_attributes_are_called():
    class Mine(Master):
        chances = _opponent_model = "mine"

        def __init__(self):
            super().__init__()
            self._opponents = self._search_rng = ["mine"]

    view = bidding_view("2H 3D 4C JS KS AS", rules=Rules(players=3))  # under which it searches
    assert seat_bot(Mine, b"1").bid(view) == seat_bot(Master, b"1").bid(view)
