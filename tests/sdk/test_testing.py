import pytest
from hypothesis import given, settings

from pitch_sdk import Rules, Suit
from pitch_sdk.testing import bidding_view, cards, playing_view
from support.games import any_rules, positions, seeds

SIX = "AS KS JS 2H 3D 4C"
FIVE = "AS KS JS 2H 3D"


def written(plays):
    return " ".join(str(card) for _, card in plays)


@settings(max_examples=30)
@given(any_rules(max_hands=2), seeds)
def test_every_view_of_a_real_game_can_be_written_as_strings(rules, seed):
    for game in positions(rules, seed):
        view = game.view()
        hand, bids = " ".join(map(str, view.hand)), [amount for _, amount in view.bids]
        table = {"bids": bids, "seat": view.seat, "scores": view.scores, "rules": rules}
        if view.legal_bids:
            assert bidding_view(hand, **table) == view
        else:
            tricks = [written(trick.plays) for trick in view.tricks]
            assert playing_view(hand, tricks=tricks, trick=written(view.trick), **table) == view


def test_cards_keep_their_order_and_may_have_commas():
    assert [str(card) for card in cards("as, 10♥ 2c")] == ["AS", "TH", "2C"]


def test_the_last_to_bid_is_the_dealer():
    view = bidding_view(SIX, bids="Pass, 2, pass", rules="partnership")
    assert (view.seat, view.dealer, view.legal_bids) == (0, 0, (0, 2, 3, 4, 5))


def test_with_no_card_played_the_bot_is_to_pitch():
    view = playing_view(SIX)
    assert (view.pitcher, view.high_bid, view.trump) == (0, 2, None)


def test_one_finished_trick_needs_no_list():
    view = playing_view(FIVE, tricks="4H 5H 6H 7H", trick="2D")
    assert (view.trump, view.trick, view.legal_cards) == (Suit.HEARTS, ((3, *cards("2D")),), cards("3D"))


@pytest.mark.parametrize(
    ("build", "hand", "position", "message"),
    [
        (bidding_view, FIVE, {}, "the hand has 5 cards, but with 0 finished tricks it needs 6"),
        (bidding_view, FIVE + " AS", {}, "AS cannot appear twice"),
        (bidding_view, FIVE + " 1S", {}, "'1S' is not a card"),
        (bidding_view, SIX, {"bids": "2 2"}, r"2 is out of place in \[2, 2\]: legal bids are"),
        (bidding_view, SIX, {"bids": "two"}, "'two' is not a bid"),
        (bidding_view, SIX, {"bids": [0, 0, 0, 0]}, "give at most 3"),
        (bidding_view, SIX, {"seat": 4}, "choose 0 to 3"),
        (bidding_view, SIX, {"scores": [1, 2]}, "one for each of the 4 seats"),
        (bidding_view, SIX, {"scores": [7, 0, 0, 0]}, "the game is over"),
        (bidding_view, SIX, {"scores": [1, 2, 3, 4], "rules": Rules(teams=True)}, "partners have the same"),
        (bidding_view, SIX, {"rules": "bridge"}, "unknown preset"),
        (playing_view, SIX, {"trick": "KS"}, "KS cannot appear twice"),
        (playing_view, SIX, {"bids": "0 0 0 0"}, "not all passes"),
        (playing_view, SIX, {"trick": "4H 5H 6H 7H"}, "move it to `tricks`"),
        (playing_view, FIVE, {"tricks": ["4H 5H"]}, "it needs 4 cards"),
        (
            playing_view,
            FIVE,
            {"tricks": ["4H AH 6H 7C"], "trick": "2D 4D"},
            "played 7C but must follow hearts",
        ),
    ],
)
def test_an_impossible_position_is_refused_with_the_reason(build, hand, position, message):
    with pytest.raises(ValueError, match=message):
        build(hand, **position)
