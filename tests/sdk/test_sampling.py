import random
from collections import Counter
from math import comb

import pytest
from hypothesis import given, settings

from pitch_sdk import Rules, Suit, sample_game
from pitch_sdk.testing import bidding_view, playing_view
from support.games import any_rules, move_at_random, played, positions, seeds


def samples(view, count):
    rng = random.Random(1)
    return [sample_game(view, rng) for _ in range(count)]


def length(game, seat, suit):
    return sum(card.suit == suit for card in game.view(seat).hand)


@settings(max_examples=50)
@given(any_rules(max_hands=2), seeds)
def test_a_sample_never_contradicts_its_view(rules, seed):
    """A sample is built by checked moves, so a card dealt to a seat that showed a void would raise."""
    rng = random.Random(seed)
    for game in positions(rules, seed):
        view = game.view(rng.randrange(rules.players))
        sample = sample_game(view, rng)
        assert sample.view(view.seat) == view
        hands = [sample.view(seat).hand for seat in range(rules.players)]
        assert list(map(len, hands)) == [len(game.view(seat).hand) for seat in range(rules.players)]
        assert len(set(b"".join(sample.hand.dealt))) == 6 * rules.players


@settings(max_examples=15)
@given(any_rules(), seeds)
def test_a_sample_can_be_played_to_the_end_of_the_game(rules, seed):
    rng = random.Random(seed)
    sample = sample_game(bidding_view("AS KS JS 2H 3D 4C", rules=rules), rng)
    while not sample.is_over:
        move_at_random(sample, rng)
    assert 0 in sample.ranks()
    assert len({scored.hand.dealt for scored in sample.history}) == sample.hands_played


@pytest.mark.parametrize("trump_any_time", [False, True])
def test_trumping_shows_a_void_only_where_one_must_follow_suit(trump_any_time):
    rules = Rules(players=2, trump_any_time=trump_any_time)
    view = playing_view("2C 3C 4C 5C", tricks=["AS 2S", "AH 3S"], trick="2D", rules=rules)
    assert any(length(game, 1, Suit.HEARTS) for game in samples(view, 30)) == trump_any_time


def test_every_possible_deal_is_equally_likely():
    # Seat 1 has no spades and seat 2 no hearts. Unseen are 11 spades, 10 hearts and 21 other cards.
    view = playing_view("2C 3C 2D 3D", tricks=["AS 2H 2S", "AH 3H 4C"], rules=Rules(players=3))
    # Each heart that seat 1 takes leaves one more card that seat 2 could hold.
    deals = [comb(10, hearts) * comb(21, 4 - hearts) * comb(28 + hearts, 4) for hearts in range(5)]
    drawn = Counter(length(game, 1, Suit.HEARTS) for game in samples(view, 2000))
    assert [drawn[hearts] / 2000 for hearts in range(5)] == pytest.approx(
        [count / sum(deals) for count in deals], abs=0.025
    )


def test_the_same_seed_gives_the_same_sample():
    view = playing_view("2C 3C 2D 3D 9H", tricks=["AS 2H 2S 3S"])
    assert samples(view, 1)[0].hand.dealt == samples(view, 1)[0].hand.dealt


def test_a_view_that_no_deal_fits_is_refused():
    # Six seats with no spade or heart need 24 cards, and 14 clubs and diamonds are left.
    tricks = ["AS 2C 3C 4C 5C 6C 7C", "AH 2D 3D 4D 5D 6D 7D"]
    with pytest.raises(ValueError, match="no deal fits"):
        samples(playing_view("2S 3S 4S 5S", tricks=tricks, rules=Rules(players=7)), 1)


def test_a_finished_hand_cannot_be_sampled():
    game = played("AS 2S", "AH 2H", "KH 3H", "QH 4H", "AD 2D", "KD 3D", max_hands=1)
    with pytest.raises(ValueError, match="is over"):
        samples(game.view(), 1)
