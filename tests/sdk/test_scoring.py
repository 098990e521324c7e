"""Scoring that is easy to get wrong. Seat 0 pitches spades, and each trick is listed by seat."""

import pytest

from support.games import played

# Seat 0 takes every trick, and with it the only trump.
SWEEP = ("AH 2H", "KH 3H", "QH 4H", "AD 2D", "KD 3D")
# Seat 0 takes High and nothing else; seat 1 takes Low, Jack and Game.
HIGH_ONLY = ("AS 5S", "2S JS", "2H TH", "3H 9H", "2D TD", "3D 9D")
# Seat 0 takes High; seat 1 takes Low and Game.
ONE_TO_TWO = ("AS 5S", "2S 9S", "2H TH", "3H 9H", "2D TD", "3D 9D")


def test_a_lone_trump_is_both_high_and_low():
    game = played("5S 2C", "2H TH", "3H 9H", "4H 8H", "2D 9D", "3D 8D")
    assert game.scores == (2, 1)


def test_a_lone_jack_of_trumps_scores_three():
    game = played("JS 2C", "2H TH", "3H 9H", "4H 8H", "2D 9D", "3D 8D")
    assert game.scores == (3, 1)


def test_a_jack_that_was_not_dealt_scores_for_nobody():
    assert played("AS 2C", *SWEEP).scores == (3, 0)


def test_the_jack_goes_to_its_taker_and_not_its_holder():
    assert played("AS JS", *SWEEP).scores == (4, 0)


def test_a_tie_for_game_scores_for_nobody():
    game = played("AS 2S", "2H AH", "3H 9H", "4H 8H", "2D 9D", "3D 8D")
    assert game.scores == (2, 0)


def test_game_needs_the_most_value_and_not_half_of_it():
    game = played("KS 2S 3S", "2H AH 3H", "2D 3D QD", "4H 5H 9H", "4D 5D 9D", "2C 3C 9C")
    assert game.scores == (2, 1, 0)  # values of 3, 4 and 2


def test_a_tie_for_second_does_not_spoil_game():
    game = played("QS 2S 3S", "2H AH 3H", "2D 3D QD", "4H 5H 9H", "4D 5D 9D", "2C 3C 9C")
    assert game.scores == (2, 1, 0)


@pytest.mark.parametrize(("low", "scores"), [("captured", (3, 0)), ("holder", (2, 1))])
def test_low_goes_to_its_taker_or_its_holder_as_the_rules_say(low, scores):
    assert played("AS 2S", *SWEEP, low=low).scores == scores


def test_a_pitcher_who_makes_the_bid_scores_every_point_taken():
    assert played("AS JS", *SWEEP, bid=2).scores == (4, 0)


def test_a_set_back_pitchers_points_go_to_nobody():
    game = played(*HIGH_ONLY, bid=2)
    assert game.last_hand.points == (1, 3)
    assert game.scores == (-2, 3)


def test_of_two_players_reaching_seven_the_first_wins_even_with_the_lower_score():
    game = played(*HIGH_ONLY, scores=(6, 6))
    assert game.is_over
    assert (game.scores, game.ranks()) == ((7, 9), (0, 1))


def test_a_pitcher_at_six_who_takes_high_and_is_set_back_does_not_win():
    game = played(*HIGH_ONLY, bid=2, scores=(6, 0))
    assert game.scores == (4, 3)
    assert not game.is_over


@pytest.mark.parametrize(("going_out", "ranks"), [("point_order", (1, 0)), ("pitcher_first", (0, 1))])
def test_a_pitcher_goes_out_ahead_of_high_only_under_pitcher_first(going_out, ranks):
    game = played("2S AS", "9H 2H", "TH 3H", "AH 4H", "AD 2D", "KD 3D", scores=(6, 6), going_out=going_out)
    assert (game.scores, game.ranks()) == ((7, 8), ranks)


def test_under_bid_out_only_a_pitcher_can_go_out():
    assert not played(*HIGH_ONLY, scores=(0, 6), going_out="bid_out").is_over
    game = played(*HIGH_ONLY, scores=(6, 20), going_out="bid_out")
    assert game.is_over
    assert game.ranks() == (0, 1)


def test_under_high_score_a_tie_at_the_target_plays_on():
    assert not played(*ONE_TO_TWO, scores=(6, 5), going_out="high_score").is_over
    game = played(*ONE_TO_TWO, scores=(6, 6), going_out="high_score")
    assert game.is_over
    assert game.ranks() == (1, 0)


def test_a_smudge_earns_five():
    assert played("AS JS", *SWEEP, bid=5, smudge=True).scores == (5, 0)


def test_a_smudge_with_no_jack_in_play_is_set_back():
    assert played("AS 2S", *SWEEP, bid=5, smudge=True).scores == (-5, 0)


def test_a_smudge_that_loses_a_trick_is_set_back():
    game = played("AS JS", *SWEEP[:-1], "2C 3C", bid=5, smudge=True)
    assert game.last_hand.points == (4, 0)
    assert game.scores == (-5, 0)


def test_only_a_bid_of_five_earns_the_fifth_point():
    assert played("AS JS", *SWEEP, bid=4, smudge=True).scores == (4, 0)


def test_partners_pool_their_tricks_and_their_score():
    tricks = ("AS 3S 4S 5S", "2S 6S JS 7S", "2H TH 3H 4H", "5H 6H AH 7H", "2D 3D QD 4D", "5D 6D KD 7D")
    game = played(*tricks, bid=4, teams=True)
    assert game.scores == (4, 0, 4, 0)  # Game by 4 + 1 + 4 + 2 + 3 against a ten


def test_equal_scores_share_a_rank():
    game = played("AS 2S 3S", "AH 2H 3H", "KH 4H 5H", "AD 2D 3D", "KD 4D 5D", "AC 2C 3C", scores=(6, 1, 1))
    assert game.ranks() == (0, 1, 1)


def test_sides_that_forfeited_share_last_place_even_if_one_went_out():
    game = played("AS 2S 3S", "AH 2H 3H", "KH 4H 5H", "AD 2D 3D", "KD 4D 5D", "AC 2C 3C", scores=(6, 1, 2))
    assert game.ranks(forfeited=[0]) == (2, 1, 0)
    assert game.ranks(forfeited=[0, 2]) == (1, 0, 1)
    assert game.ranks(forfeited=[0, 1, 2]) == (0, 0, 0)
