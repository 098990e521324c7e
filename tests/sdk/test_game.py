"""Bidding, following suit, dealing on, and what a refused move says."""

import pickle
import random

import pytest

from pitch_sdk import PASS, Card, Game, IllegalMove, Rules, Suit
from pitch_sdk.testing import cards
from support.games import dealt, move_at_random

HANDS = ("AS AH 2D 3D 4D 5D", "2S 3S 2H 3H 2C 3C", "4S 5S 6S 4C 5C 6C")


def after(moves, **options):
    game = dealt(*HANDS, **options)
    for move in moves.split():
        game.bid(int(move)) if move.isdigit() else game.play(Card.parse(move))
    return game


def test_seat_zero_deals_first_and_its_left_bids_first():
    view = Game.shuffled(Rules(), random.Random(1)).view()
    assert (view.dealer, view.seat, view.legal_bids) == (0, 1, (PASS, 1, 2, 3, 4))


def test_everyone_has_a_turn_even_after_a_bid_of_four():
    assert after("4").legal_bids == after("4 0").legal_bids == (PASS,)


@pytest.mark.parametrize(
    ("dealer_match", "over_three", "over_four"),
    [
        ("never", (0, 4), (0,)),
        ("always", (0, 3, 4), (0, 4)),
        ("below_four", (0, 3, 4), (0,)),
        ("four_only", (0, 4), (0, 4)),
    ],
)
def test_the_dealer_may_match_a_bid_as_the_rules_say(dealer_match, over_three, over_four):
    assert after("3 0", dealer_match=dealer_match).legal_bids == over_three
    assert after("4 0", dealer_match=dealer_match).legal_bids == over_four
    assert after("3", dealer_match=dealer_match).legal_bids == (0, 4)


def test_a_dealer_who_matches_is_the_pitcher():
    game = after("2 0 2", dealer_match="always")
    assert game.turn == game.view().pitcher == 2


@pytest.mark.parametrize(("all_pass", "dealer"), [("redeal", 2), ("next_dealer", 0)])
def test_when_all_pass_the_hand_is_thrown_in(all_pass, dealer):
    game = after("0 0 0", all_pass=all_pass)
    assert (game.view().dealer, game.scores, game.hands_played) == (dealer, (0, 0, 0), 1)
    assert game.last_hand.tricks == ()


def test_a_redeal_brings_new_cards():
    game = Game.shuffled(Rules(players=2), random.Random(1))
    before = game.view()
    game.bid(PASS)
    game.bid(PASS)
    assert game.view().seat == before.seat
    assert game.view().hand != before.hand


def test_thrown_in_hands_count_towards_max_hands():
    game = after("0 0 0 0 0 0", max_hands=2)
    assert game.is_over
    assert game.ranks() == (0, 0, 0)


def test_the_pitchers_first_card_names_trump():
    assert after("1 0 0").view().trump is None
    assert after("1 0 0 AH").view().trump is Suit.HEARTS


def test_a_player_who_can_follow_a_side_suit_may_not_trump():
    game = after("1 0 0 AS 2S 4S AH")
    with pytest.raises(IllegalMove, match="seat 1 played 3S but must follow hearts: legal cards are 2H, 3H"):
        game.play(Card.parse("3S"))
    assert game.legal_cards == cards("2H 3H")


def test_trump_any_time_allows_a_trump_but_no_other_suit():
    assert after("1 0 0 AS 2S 4S AH", trump_any_time=True).legal_cards == cards("2H 3H 3S")


def test_a_player_who_cannot_follow_may_play_anything_and_a_trump_takes_the_trick():
    game = after("1 0 0 AS 2S 4S AH 2H")
    assert game.legal_cards == game.view().hand
    game.play(Card.parse("5S"))
    assert game.turn == game.view().tricks[-1].winner == 2


@pytest.mark.parametrize(
    ("moves", "options", "message"),
    [
        ("2 2", {}, r"seat 1 bid 2: legal bids are 0 \(pass\), 3, 4"),
        ("5", {}, "seat 0 bid 5"),
        ("1", {"min_bid": 2}, r"legal bids are 0 \(pass\), 2, 3, 4"),
        ("0 0 0", {"all_pass": "stick"}, "seat 2 passed but the dealer is stuck: legal bids are 1, 2, 3, 4"),
        ("AS", {}, "the bidding is not over"),
        ("1 0 0 2", {}, "the bidding is over"),
        ("1 0 0 KS", {}, "seat 0 played KS but does not hold it"),
        ("0 0 0 1", {"max_hands": 1}, "the game is over"),
    ],
)
def test_an_illegal_move_is_refused_with_the_reason(moves, options, message):
    with pytest.raises(IllegalMove, match=message):
        after(moves, **options)


def test_a_cards_name_and_a_missing_seat_are_refused_with_the_way_out():
    with pytest.raises(TypeError, match=r"use Card\.parse"):
        after("1 0 0").play("AS")
    with pytest.raises(ValueError, match="no seat -1: choose 0 to 2"):
        after("").view(-1)


@pytest.mark.parametrize("duplicate", [Game.copy, lambda game: pickle.loads(pickle.dumps(game))])
def test_a_copy_is_independent_and_gets_the_same_deals(duplicate):
    game = Game.shuffled(Rules(max_hands=3), random.Random(1))
    twin, start = duplicate(game), game.view()
    for each in (twin, game):
        assert each.view() == start
        rng = random.Random(2)
        while not each.is_over:
            move_at_random(each, rng)
    assert twin.last_hand == game.last_hand
