"""Random games under every option and table size, checked against a plain second statement of the rules."""

import re
from collections import Counter
from dataclasses import fields

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pitch_sdk import JACK, PASS, Rules
from support.games import OPTIONS, TABLES, any_rules, positions, seeds

VALUES = {10: 10, 14: 4, 13: 3, 12: 2, 11: 1}
EACH_SETTING = [{"players": players, "teams": teams} for players, teams in TABLES] + [
    {name: value} for name, values in OPTIONS.items() for value in values
]


def allowed_bids(view):
    rules, high, dealing = view.rules, view.high_bid, view.seat == view.dealer
    matchable = {"never": [], "always": [1, 2, 3, 4, 5], "below_four": [1, 2, 3], "four_only": [4]}
    bids = [
        bid
        for bid in range(rules.min_bid, 6 if rules.smudge else 5)
        if bid > high or (dealing and bid == high and bid in matchable[rules.dealer_match])
    ]
    stuck = dealing and high == PASS and rules.all_pass == "stick"
    return bids if stuck else [PASS, *bids]


def allowed_cards(view):
    led = view.trick[0][1].suit if view.trick else None
    if all(card.suit != led for card in view.hand):
        return list(view.hand)
    suits = {led, view.trump} if view.rules.trump_any_time else {led}
    return [card for card in view.hand if card.suit in suits]


def alone_highest(amounts):
    best = [side for side in amounts if amounts[side] == max(amounts.values())]
    return best[0] if len(best) == 1 else None


def point_winners(rules, tricks, bid):
    """The side that earns each point, in counting order."""
    pitcher, trump = rules.side_of(tricks[0].plays[0][0]), tricks[0].plays[0][1].suit
    taker = {card: rules.side_of(trick.winner) for trick in tricks for _, card in trick.plays}
    holder = {card: rules.side_of(seat) for trick in tricks for seat, card in trick.plays}
    trumps = sorted(card for card in taker if card.suit == trump)
    value = dict.fromkeys(range(rules.sides), 0)
    for card, side in taker.items():
        value[side] += VALUES.get(card.rank, 0)
    points = [taker[trumps[-1]], (holder if rules.low == "holder" else taker)[trumps[0]]]
    points += [taker[card] for card in trumps if card.rank == JACK]
    points += [side for side in [alone_highest(value)] if side is not None]
    if bid == 5 and points == [pitcher] * 4 and set(taker.values()) == {pitcher}:
        points.append(pitcher)
    return points


def score_hand(rules, result, before):
    """Each side's new score, and the side that goes out."""
    scores = dict(enumerate(before[: rules.sides]))
    if not result.tricks:
        return scores, None
    seat, bid = max(reversed(result.bids), key=lambda entry: entry[1])
    assert result.tricks[0].plays[0][0] == seat
    pitcher, points = rules.side_of(seat), point_winners(rules, result.tricks, bid)
    assert result.points == tuple(points.count(rules.side_of(seat)) for seat in range(rules.players))
    made = points.count(pitcher) >= bid
    if not made:
        scores[pitcher] -= bid
        points = [side for side in points if side != pitcher]
    arrivals = []
    for side in points:
        scores[side] += 1
        arrivals += [side] * (scores[side] >= rules.target)
    pitcher_out = [pitcher] * (made and scores[pitcher] >= rules.target)
    order = {
        "point_order": arrivals,
        "pitcher_first": pitcher_out + arrivals,
        "bid_out": pitcher_out,
        "high_score": [alone_highest(scores)] * (max(scores.values()) >= rules.target),
    }
    return scores, next(iter(order[rules.going_out]), None)


def check_tricks(rules, tricks):
    assert len(tricks) == 6
    assert len({card for trick in tricks for _, card in trick.plays}) == 6 * rules.players
    leader, trump = tricks[0].plays[0][0], tricks[0].plays[0][1].suit
    for plays, winner in tricks:
        assert [seat for seat, _ in plays] == [(leader + n) % rules.players for n in range(rules.players)]
        contenders = [play for play in plays if play[1].suit == trump]
        contenders = contenders or [play for play in plays if play[1].suit == plays[0][1].suit]
        assert winner == max(contenders, key=lambda play: play[1].rank)[0]
        leader = winner


def check_game(rules, seed):
    starts = []
    for game in positions(rules, seed):
        view = game.view()
        if not view.bids:
            starts.append(view)
        bidding = len(view.bids) < rules.players
        assert list(view.legal_bids) == (allowed_bids(view) if bidding else [])
        assert list(view.legal_cards) == ([] if bidding else allowed_cards(view))
        assert list(view.hand) == sorted(view.hand)

    dealer = 0
    for number, (start, scored) in enumerate(zip(starts, game.history, strict=True), 1):
        result = scored.result()
        assert start.dealer == dealer == result.bids[-1][0]
        if result.tricks:
            check_tricks(rules, result.tricks)
        scores, out = score_hand(rules, result, start.scores)
        assert result.scores == tuple(scores[rules.side_of(seat)] for seat in range(rules.players))
        assert (number == len(starts)) == (out is not None or number == rules.max_hands)
        if result.tricks or rules.all_pass != "redeal":
            dealer = (dealer + 1) % rules.players

    ahead = Counter(
        side
        for side in scores
        for other in scores
        if side != out and (other == out or scores[other] > scores[side])
    )
    assert game.ranks() == tuple(ahead[rules.side_of(seat)] for seat in range(rules.players))


def test_every_rule_has_its_settings_tried():
    assert {field.name for field in fields(Rules)} == {name for setting in EACH_SETTING for name in setting}


@pytest.mark.parametrize("setting", EACH_SETTING, ids=lambda setting: str(list(setting.items())))
@settings(max_examples=10)
@given(data=st.data(), seed=seeds)
def test_random_games_keep_to_the_rules(setting, data, seed):
    check_game(data.draw(any_rules(**setting)), seed)


@pytest.mark.parametrize("preset", ["auction", "bicycle", "partnership"])
def test_whole_games_under_a_preset_keep_to_the_rules(preset):
    for seed in range(3):
        check_game(Rules.preset(preset), seed)


@settings(max_examples=20)
@given(any_rules(max_hands=1), seeds)
def test_a_view_shows_no_card_that_another_seat_holds(rules, seed):
    for game in positions(rules, seed):
        other = game.view((game.turn + 1) % rules.players)
        assert not other.legal_bids + other.legal_cards
        assert not set(map(str, game.view().hand)) & set(re.findall(r"\w+", repr(other)))
