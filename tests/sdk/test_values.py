"""Cards, rules and views as values, and what importing the SDK costs."""

import doctest
import pickle
import subprocess
import sys
from importlib import import_module

import pytest

from pitch_sdk import DECK, Card, Rules, RulesError, Suit
from pitch_sdk.testing import cards, playing_view


@pytest.mark.parametrize("module", ["pitch_sdk", "pitch_sdk.testing", "pitch_bots.steady"])
def test_importing_loads_no_grpc_protobuf_or_numpy(module):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert module in loaded.stdout.split()
    assert not {"grpc", "google.protobuf", "numpy"} & set(loaded.stdout.split())


@pytest.mark.parametrize("module", ["cards", "game", "testing"])
def test_the_examples_in_docstrings_run(module):
    failed, attempted = doctest.testmod(import_module(f"pitch_sdk.{module}"))
    assert attempted
    assert not failed


@pytest.mark.parametrize("text", ["TH", "th", "10H", "10♥", "T♡", " 10♥\ufe0f "])
def test_a_card_is_read_as_people_write_it(text):
    assert Card.parse(text) is Card(10, Suit.HEARTS)


@pytest.mark.parametrize("text", ["", "1H", "HT", "ASS", "11S"])
def test_what_is_no_card_is_refused_with_examples(text):
    with pytest.raises(ValueError, match="as in AS, TH, 2C"):
        Card.parse(text)


def test_cards_sort_by_rank_and_then_by_suit():
    assert sorted(cards("AC 2S 2C KS 2H 2D")) == list(cards("2C 2D 2H 2S KS AC"))
    assert list(DECK) == sorted(set(DECK))


def test_a_suit_prints_as_its_letter_and_is_never_false():
    assert [str(suit) for suit in Suit if suit] == ["C", "D", "H", "S"]


def test_cards_and_views_cannot_be_changed_and_survive_pickling():
    view = playing_view("JS 4S 2H 3D 4C 9C", trick="AS")
    with pytest.raises(AttributeError):
        view.hand = ()
    with pytest.raises(AttributeError):
        view.hand[0].rank = 14
    assert pickle.loads(pickle.dumps((view, view.hand))) == (view, view.hand)


def test_the_presets_differ_from_the_default_as_documented():
    def differences(name):
        return dict(Rules.preset(name).as_dict().items() - Rules().as_dict().items())

    assert differences("auction") == {}
    assert differences("bicycle") == {
        "min_bid": 2, "dealer_match": "below_four", "trump_any_time": True, "low": "holder",
        "going_out": "pitcher_first",
    }  # fmt: skip
    assert differences("Partnership") == {
        "teams": True, "target": 21, "min_bid": 2, "dealer_match": "always", "all_pass": "stick",
        "trump_any_time": True, "going_out": "bid_out", "smudge": True,
    }  # fmt: skip


def test_a_rules_value_may_be_in_any_letter_case():
    assert Rules().changed({"low": "Holder", "smudge": "TRUE"}) == Rules(low="holder", smudge=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"players": 8}, "players cannot be 8: it must be a whole number from 2 to 7"),
        ({"players": 5, "teams": True}, "teams need 4 or 6 players, not 5"),
        ({"target": 0}, "target cannot be 0"),
        ({"target": True}, "target cannot be True"),
        ({"min_bid": 5}, "from 1 to 4"),
        ({"smudge": 1}, "true or false"),
        ({"low": ["holder"]}, "one of captured, holder"),
        ({"jokers": 2}, "unknown rule 'jokers': choose from players, teams"),
    ],
)
def test_impossible_rules_are_refused_with_the_choices(options, message):
    with pytest.raises(RulesError, match=message):
        Rules().changed(options)
