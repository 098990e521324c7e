"""Steady on set positions. Spades are trump unless a test says otherwise."""

import pytest

from pitch_bots.steady import Bold, Steady, Timid
from pitch_sdk import PASS, Rules
from pitch_sdk.testing import bidding_view, playing_view

TEAMS = Rules(teams=True)
STRONG = "AS KS JS 2S AH 4C"
RUBBISH = "2S 3H 5H 4D 6C 7D"


def bid(hand, bot=Steady, **position):
    return bot().bid(bidding_view(hand, **position))


def card(hand, **position):
    return str(Steady().play(playing_view(hand, **position)))


def test_it_passes_with_rubbish():
    assert bid(RUBBISH, bids="1") == PASS


def test_it_bids_two_on_a_guarded_ace_and_three_on_an_ace_and_king():
    assert (bid("AS 9S 3H 5D 6C 7C"), bid("AS KS 3H 5D 6C 7C")) == (2, 3)


def test_it_bids_four_with_the_top_trumps_and_the_jack():
    assert bid(STRONG) == 4


@pytest.mark.parametrize(("bids", "enough"), [("0 0 0", 1), ("0 1 0", 2), ("2 0 0", 3)])
def test_as_dealer_it_bids_no_higher_than_it_needs_to(bids, enough):
    assert bid(STRONG, bids=bids) == enough


def test_as_dealer_it_matches_where_that_is_allowed():
    assert bid(STRONG, bids="2 0 0", rules="bicycle") == 2


def test_as_dealer_it_leaves_the_bid_with_its_partner():
    assert bid(STRONG, bids="0 2 0", rules=TEAMS) == PASS


def test_a_stuck_dealer_bids_the_least():
    assert bid(RUBBISH, bids="0 0 0", rules="partnership") == 2


def test_timid_bids_less_and_bold_bids_more():
    hand = "AS 9S 3H 5D 6C 7C"
    assert bid(hand, Timid) < bid(hand) < bid(hand, Bold)


def test_it_pitches_the_top_of_its_best_suit():
    assert card("KS QS 5S 3S AH 4C") == "KS"


def test_it_does_not_pitch_an_exposed_jack():
    assert card("JS 9S 5S 3S 4H 4C") == "9S"


def test_it_draws_trumps_with_the_best_one_left():
    assert card("KS 4S AH 3D 4C", tricks="AS 5S 6S 7S") == "KS"


def test_it_does_not_lead_a_ten_or_an_exposed_jack():
    assert card("JS TH 7D 3D 4C", tricks="AS 5S 6S 7S") == "7D"


@pytest.mark.parametrize("precious", ["JS", "2S", "TS"])
def test_it_keeps_a_scoring_trump_from_under_the_ace(precious):
    assert card(f"{precious} 8S 3H 5D 6C 7C", trick="AS 4S") == "8S"


def test_it_lets_the_two_go_when_low_is_the_holders():
    assert card("2S 8S 3H 5D 6C 7C", trick="AS", rules=Rules(low="holder")) == "2S"


def test_it_keeps_a_ten_from_an_opponents_trick():
    assert card("TH KH TD QD TC JC", trick="AS") == "JC"


def test_last_to_play_it_takes_the_trick_with_the_jack():
    assert card("AS JS 3H 5D 6C 7C", trick="9S 5S 6S") == "JS"


def test_it_catches_the_jack():
    assert card("KS 7S 3H 5D 6C 7C", trick="9S JS") == "KS"


def test_it_brings_low_home_by_trumping():
    assert card("2S 9S 5D 6C 7C", tricks="AS 5S 6S 7S", trick="KH") == "2S"


@pytest.mark.parametrize(("hand", "gift"), [("JS 8S 3H 5D 6C 7C", "JS"), ("TH 3H 4H 5D 6C 7C", "TH")])
def test_it_gives_what_scores_to_a_partners_ace(hand, gift):
    assert card(hand, trick="AS 4S", rules=TEAMS) == gift


def test_it_does_not_overtake_its_partner():
    assert card("AS 8S 3H 5D 6C 7C", trick="4S KS 5S", rules=TEAMS) == "8S"
