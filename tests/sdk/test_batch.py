"""`Games` is held to `Game`, move for move."""

import pickle
import random
from collections import Counter
from itertools import combinations
from math import comb

import numpy as np
import pytest

from pitch_sdk import Card, Game, IllegalMove, Rules
from pitch_sdk.batch import GAME_VALUES, NONE, RANKS, SUITS, Games, to_action, to_move
from pitch_sdk.batch.weighted_dealing import _combinations
from pitch_sdk.cards import encode as codes
from pitch_sdk.env import action_mask, encode
from pitch_sdk.hand import trick_winner
from pitch_sdk.testing import bidding_view, playing_view
from support.games import OPTIONS, TABLES, dealt, played


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def varied_rules(seed):
    """Eight seeds in a row have every table and every value of every option, and each eight mix them anew."""
    rng, options = random.Random(seed // 8), {}
    for name, values in {**OPTIONS, "target": [1, 2, 3, 5], "max_hands": [2, 3]}.items():
        mixed = (values * 8)[:8]
        options[name] = rng.sample(mixed, 8)[seed % 8]
    players, teams = TABLES[seed % 8]
    return Rules(players=players, teams=teams, **options)


def seeds(quick, count):
    return [seed if seed in quick else pytest.param(seed, marks=pytest.mark.slow) for seed in range(count)]


def twins_of(games):
    """A `Game` in the position of each, which takes every new deal from `games`."""
    seats, latest = range(games.rules.players), {}

    def twin(index):
        view = games.view(index)
        plays = [*(play for trick in view.tricks for play in trick.plays), *view.trick]

        def deals(number):
            if latest.get("number") != (now := games.hands_played.tobytes()):
                latest.update(number=now, held=[games.held(seat)[:, 6:] for seat in seats])
            gone = [codes(card for by, card in plays if by == seat and not number) for seat in seats]
            hands = [
                bytes(sorted([*latest["held"][s][index].nonzero()[0].tolist(), *gone[s]])) for s in seats
            ]
            assert [*map(len, hands)] == [6] * len(seats)
            assert len(set(b"".join(hands))) == 6 * len(seats)
            return hands

        game = Game(games.rules, deals, view.dealer, view.scores)
        for _, amount in view.bids:
            game.bid(amount)
        for _, card in plays:
            game.play(card)
        return game

    return [twin(index) for index in range(len(games))]


def step_both(games, twins, rng):
    """Bids lean low, or nearly every pitcher would be set back. Some games wait, so that they drift apart."""
    is_low = games.is_bidding & (rng.random(len(games)) < 0.7)
    actions = np.where(is_low, games.choices[:, 0], games.random_actions(rng))
    moves, before = rng.random(len(games)) < 0.9, [(game.hands_played, game.scores) for game in twins]
    games.step(actions, moves)
    for game, action, does_move in zip(twins, actions.tolist(), moves.tolist(), strict=True):
        if does_move and not game.is_over:
            game.move(action if action < 6 else action - 6)
    ended = [index for index, game in enumerate(twins) if game.hands_played > before[index][0]]
    assert games.hand_ended.nonzero()[0].tolist() == ended
    for index in ended:
        assert (games.hand_scores[index] + before[index][1]).tolist() == [*twins[index].scores]


def play_out_both(games, rng):
    twins = twins_of(games)
    while not games.is_over.all():
        step_both(games, twins, rng)
        legal = [game.hand.legal for game in twins]
        assert games.turn.tolist() == [game.turn for game in twins]
        assert games.scores.tolist() == [[*game.scores] for game in twins]
        bids = games.is_bidding[:, None]
        assert bytes(
            np.where(bids, games.legal[:, :52], games.legal[:, 6:]).nonzero()[1].tolist()
        ) == b"".join(legal)
    assert all(game.is_over for game in twins)
    assert games.ranks.tolist() == [[*game.ranks()] for game in twins]
    return twins


def assert_same(games, twins, seat):
    views, seats = [game.view() for game in twins], range(games.rules.players)
    assert [games.view(index) for index in range(len(games))] == views
    assert games.view(0, seat) == twins[0].view(seat)
    assert np.array_equal(games.legal, action_mask(views))
    assert np.array_equal(games.observations(), encode(views))
    assert np.array_equal(games.observations(seat)[0], encode(twins[0].view(seat)))
    found = {name: getattr(games, name).tolist() for name in FACTS}
    for index, (game, view) in enumerate(zip(twins, views, strict=True)):
        assert {name: values[index] for name, values in found.items()} == {
            name: fact(game, view, seats) for name, fact in FACTS.items()
        }
    assert np.flatnonzero(games.held(seat)[0]).tolist() == [*map(to_action, twins[0].view(seat).hand)]
    assert np.flatnonzero(games.played[0]).tolist() == sorted(6 + code for code in twins[0].hand.played)
    wins = [winner_with(views[0], to_move(action)) == views[0].seat for action in games.choices[0]]
    assert games.would_win(games.choices)[0].tolist() == wins


def winner_with(view, *more):
    cards = [*(card for _, card in view.trick), *more]
    if not cards or isinstance(cards[-1], int):
        return NONE
    trump = "CDHS".index(view.trump or cards[0].suit)
    leader = view.trick[0][0] if view.trick else view.seat
    return (leader + trick_winner(codes(cards), 0, trump)) % view.rules.players


def padded(actions):
    return (actions + actions[:1] * 6)[:6] or [0] * 6


FACTS = {
    "turn": lambda game, view, seats: game.turn,
    "scores": lambda game, view, seats: [*game.scores],
    "is_over": lambda game, view, seats: game.is_over,
    "hands_played": lambda game, view, seats: game.hands_played,
    "ranks": lambda game, view, seats: [*game.ranks()],
    "winners": lambda game, view, seats: [game.is_over and any(game.ranks()) and not r for r in game.ranks()],
    "dealer": lambda game, view, seats: view.dealer,
    "is_bidding": lambda game, view, seats: bool(view.legal_bids),
    "bids": lambda game, view, seats: [dict(view.bids).get(seat, NONE) for seat in seats],
    "high_bid": lambda game, view, seats: view.high_bid,
    "pitcher": lambda game, view, seats: NONE if view.pitcher is None else view.pitcher,
    "trump": lambda game, view, seats: game.hand.trump,
    "trick": lambda game, view, seats: [to_action(dict(view.trick).get(seat, 0)) for seat in seats],
    "led": lambda game, view, seats: SUITS[to_action(view.trick[0][1])] if view.trick else NONE,
    "winning_seat": lambda game, view, seats: winner_with(view),
    "choices": lambda game, view, seats: padded([*map(to_action, view.legal_bids or view.legal_cards)]),
    "is_forced": lambda game, view, seats: len(view.legal_bids or view.legal_cards) == 1,
}


@pytest.mark.parametrize("seed", seeds([1, 2, 6], 16))
def test_all_that_games_shows_is_what_game_shows_move_for_move(seed):
    rng = np.random.default_rng(seed)
    games = Games.shuffled(varied_rules(seed).changed({"max_hands": 2}), 3, rng)
    twins = twins_of(games)
    while not games.is_over.all():
        step_both(games, twins, rng)
        assert_same(games, twins, int(rng.integers(games.rules.players)))


@pytest.mark.parametrize("seed", seeds(range(8), 64))
def test_games_move_score_and_end_as_game_does_under_any_rules(seed):
    rng = np.random.default_rng(seed)
    play_out_both(Games.shuffled(varied_rules(seed), 24, rng), rng)


@pytest.mark.parametrize(
    ("going_out", "scores"),
    [
        *((each, [6, 6, 5]) for each in OPTIONS["going_out"]),
        ("bid_out", [9, 5, 8]),
        ("high_score", [9, 5, 9]),
    ],
)
def test_a_close_finish_goes_to_the_same_side_as_in_game(going_out, scores, rng):
    rules = Rules(players=3, going_out=going_out, max_hands=1)
    view = bidding_view("AS 9S 3S KH 7D 4C", rules=rules, scores=scores)
    play_out_both(Games.sampled(view, 60, rng), rng)


@pytest.mark.parametrize(("bid", "outcomes"), [("5", {5, -5}), ("4", {4, -4})])
def test_only_a_bid_of_five_that_takes_everything_earns_a_smudge(bid, outcomes, rng):
    rules = Rules(players=2, smudge=True, max_hands=1)
    view = playing_view("KS QS JS 2S 9H", tricks=["AS 3D"], bids=f"{bid} pass", rules=rules)
    twins = play_out_both(Games.sampled(view, 60, rng), rng)
    assert max(outcomes) in {game.scores[view.seat] for game in twins} <= outcomes


@pytest.mark.parametrize("seed", range(8))
def test_sampled_games_fit_the_view_in_the_auction_and_in_play(seed):
    """A twin is built by checked moves, so a card dealt to a seat that showed a void would raise."""
    rng = np.random.default_rng(seed)
    source = Games.shuffled(varied_rules(seed), 1, rng, one_hand=True)
    while not source.is_over[0]:
        view = source.view(0, int(rng.integers(source.rules.players)))
        games = Games.sampled(view, 3, rng)
        twins = twins_of(games)
        assert [game.view(view.seat) for game in twins] == [view] * 3
        assert [games.view(index) for index in range(3)] == [game.view() for game in twins]
        source.step(source.random_actions(rng))


def test_every_deal_that_fits_is_equally_likely(rng):
    # Seat 1 has no spades and seat 2 no hearts. Unseen are 11 spades, 10 hearts and 21 other cards.
    view = playing_view("2C 3C 2D 3D", tricks=["AS 2H 2S", "AH 3H 4C"], rules=Rules(players=3))
    # Each heart that seat 1 takes leaves one more card that seat 2 could hold.
    deals = np.array([comb(10, hearts) * comb(21, 4 - hearts) * comb(28 + hearts, 4) for hearts in range(5)])
    hearts = Games.sampled(view, 40_000, rng).held(1)[:, SUITS == 2]
    assert np.bincount(hearts.sum(axis=1)) / 40_000 == pytest.approx(deals / deals.sum(), abs=0.008)
    shares = hearts.mean(axis=0)
    assert shares[shares > 0] == pytest.approx([shares.sum() / 10] * 10, abs=0.008)


def test_new_deals_favour_no_card_and_owe_nothing_to_the_hand_before(rng):
    games = Games.shuffled(Rules(players=2), 20_000, rng)
    first = games.held(0)[:, 6:]
    for _ in range(2):
        games.step(np.zeros(len(games), int))
    for seat in range(2):
        held = games.held(seat)[:, 6:]
        assert held.mean(axis=0) == pytest.approx([6 / 52] * 52, abs=0.01)
        assert (held & first).sum(axis=1).mean() == pytest.approx(6 * 6 / 52, abs=0.02)


def test_where_a_seat_can_hold_few_hands_each_is_weighed_once(rng):
    every = _combinations(9, 3, 100, rng)
    assert sorted(map(tuple, every.T)) == list(combinations(range(9), 3))
    some = _combinations(30, 4, 100, rng)
    assert len({*map(tuple, some.T)} & {*combinations(range(30), 4)}) == 100


def test_random_actions_are_even_among_the_legal_ones(rng):
    view = playing_view("2C 9D JH QH 3S AS")
    drawn = Counter(Games.sampled(view, 12_000, rng).random_actions(rng).tolist())
    assert drawn == pytest.approx({to_action(card): 2000 for card in view.hand}, abs=150)


def play_out(games):
    while not games.is_over.all():
        games.step(games.choices[:, 1])
    return games


def test_copies_are_independent_and_have_the_same_deals_to_come(rng):
    games = Games.shuffled(Rules(max_hands=3), 4, rng)
    games.step(games.random_actions(rng))
    before = games.observations()
    ending = play_out(games.copy()).observations()
    assert np.array_equal(play_out(games.take([3, 0, 3])).observations(), ending[[3, 0, 3]])
    assert np.array_equal(play_out(games.take(np.arange(4) > 1)).observations(), ending[2:])
    assert np.array_equal(play_out(games.repeat(2)).observations(), np.vstack([ending, ending]))
    assert np.array_equal(play_out(pickle.loads(pickle.dumps(games))).observations(), ending)
    for name in FACTS:
        getattr(games, name)[...] = 1
    assert np.array_equal(games.observations(), before)
    assert np.array_equal(play_out(games).observations(), ending)


def test_taking_no_games_gives_empty_arrays(rng):
    games = Games.shuffled(Rules(), 2, rng).take([])
    games.step(games.random_actions(rng))
    assert {len(getattr(games, name)) for name in FACTS} == {len(games.observations())} == {0}


def test_one_hand_stops_the_games_and_only_going_out_then_wins(rng):
    view = bidding_view("AS KS 3S KH 7D 4C", scores=[5, 5, 5, 5])
    games = play_out(Games.sampled(view, 50, rng, one_hand=True))
    assert games.hands_played.tolist() == [1] * 50
    assert np.array_equal(games.hand_scores, games.scores - 5)
    assert np.array_equal(games.winners.sum(axis=1), games.scores.max(axis=1) >= 7)
    assert 0 < games.winners.sum() < 50


def test_restart_replaces_only_the_games_that_are_over(rng):
    games = Games.shuffled(Rules(max_hands=1), 3, rng)
    first_hand = games.view(1).hand
    games.step([1, 1, 1])
    while not games.is_over[1]:
        games.step(games.choices[:, 0], where=[False, True, False])
    others = games.view(0), games.view(2)
    games.restart(rng)
    assert (games.view(0), games.view(2)) == others
    assert (games.view(1).bids, games.view(1).scores, games.hands_played[1]) == ((), (0, 0, 0, 0), 0)
    assert games.view(1).hand != first_hand
    play_out_both(games, rng)


def test_the_tables_describe_each_action():
    ten = to_action(Card.parse("TH"))
    assert [(RANKS[each], SUITS[each], GAME_VALUES[each]) for each in (ten, 3)] == [(10, 2, 10), (0, NONE, 0)]


@pytest.mark.parametrize("wrong", [5, 6, 58, 64, 65, -1, -63, 2**40])
def test_an_illegal_action_names_its_game_and_moves_none(wrong, rng):
    games = Games.shuffled(Rules(min_bid=4), 3, rng)
    before = games.observations()
    with pytest.raises(IllegalMove, match=rf"game 2, seat 1 .* {wrong}\b.*are 0 \(pass\), 4 \(bid 4\)$"):
        games.step([0, 4, wrong])
    assert np.array_equal(games.observations(), before)


def thrown_in():
    game = dealt("2C 3C 4C 5C 6C 7C", "2D 3D 4D 5D 6D 7D", max_hands=1)
    game.bid(0)
    game.bid(0)
    return game


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda games, rng: games.step(0), r"shape \(\): give one for each of the 3 games"),
        (lambda games, rng: games.step([[0], [0], [0]]), r"shape \(3, 1\)"),
        (lambda games, rng: games.step([0.0, 0.0, 0.0]), "whole numbers, not float64"),
        (lambda games, rng: games.step([Card.parse("AS")] * 3), "to_action converts a Card"),
        (lambda games, rng: games.step([0, 0, 0], where=[0, 1, 2]), "True or False for each of the 3 games"),
        (lambda games, rng: games.would_win([6, 7, 58]), "no action 58"),
        (lambda games, rng: games.view(3), "no game 3: choose 0 to 2"),
        (lambda games, rng: games.take([-1]), "no game -1"),
        (lambda games, rng: games.observations([0, 4, 0]), "no seat 4: choose 0 to 3"),
        (lambda games, rng: games.random_actions(random.Random(1)), "numpy generator, not Random"),
        (lambda games, rng: Games.shuffled("auction", 3, rng), "not a Rules"),
        (lambda games, rng: Games.shuffled(Rules(), 0, rng), "count cannot be 0"),
        (lambda games, rng: Games(Rules(), 3, rng), "start with Games.shuffled"),
        (lambda games, rng: Games.sampled(thrown_in(), 3, rng), "not a View"),
        (lambda games, rng: Games.sampled(thrown_in().view(), 3, rng), "thrown in"),
        (lambda games, rng: Games.sampled(finished().view(), 3, rng), "is over"),
    ],
)
def test_bad_input_gets_a_clear_error(call, message, rng):
    with pytest.raises((TypeError, ValueError, IndexError), match=message):
        call(Games.shuffled(Rules(), 3, rng), rng)


def finished():
    return played(*(f"{rank}S {rank}H" for rank in "234567"), max_hands=1)
