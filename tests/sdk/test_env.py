import random
import subprocess
import sys
import warnings
from functools import partial

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AsyncVectorEnv, SyncVectorEnv
from gymnasium.wrappers.vector import DictInfoToList, RecordEpisodeStatistics

from pitch_bots.random_bot import RandomBot
from pitch_bots.steady import Steady
from pitch_sdk import BatchBot, Game, IllegalMove, Rules
from pitch_sdk.env import ACTIONS, action_mask, encode, env, gym_env, to_action, to_move, vector_env
from pitch_sdk.testing import playing_view

with warnings.catch_warnings(action="ignore"):
    from pettingzoo.test import api_test, seed_test


@pytest.mark.filterwarnings("ignore::UserWarning")  # advice for environments without masks
@pytest.mark.parametrize("rules", ["auction", "partnership", Rules(players=2, max_hands=3), Rules(players=7)])
def test_it_passes_pettingzoos_own_tests(rules):
    api_test(env(rules), num_cycles=300)
    seed_test(lambda: env(rules), num_cycles=100)


def test_a_reset_without_a_seed_deals_new_cards():
    table, first_sights = env(), []
    for seed in 1, None, None, 1:
        table.reset(seed)
        first_sights.append(table.last()[0]["observation"].tobytes())
    assert (len(set(first_sights)), first_sights[3]) == (3, first_sights[0])


def test_the_winning_side_alone_is_rewarded_and_an_illegal_action_raises():
    table, rewards = env("partnership"), {}
    table.reset(3)
    with pytest.raises(IllegalMove):
        table.step(57)
    for agent in table.agent_iter():
        seen, rewards[agent], is_over, *_ = table.last()
        table.step(None if is_over else int(seen["action_mask"].argmax()))
    assert [rewards[f"player_{seat}"] for seat in range(4)] == [
        1 - rank for rank in table.unwrapped.game.ranks()
    ]


def test_the_encoding_imports_without_pettingzoo():
    without = "import sys; sys.modules['pettingzoo'] = sys.modules['gymnasium'] = None"
    subprocess.run([sys.executable, "-c", f"{without}; from pitch_sdk.env import encode"], check=True)


def test_the_encoding_is_the_same_from_every_seat_and_the_mask_is_the_legal_moves():
    views = [playing_view("AS 9S 4H 3D 2C", tricks="KS 2S 3S 5H", trick="QS", seat=seat) for seat in (0, 3)]
    assert np.array_equal(*map(encode, views))
    assert tuple(map(to_move, np.flatnonzero(action_mask(views[0])))) == views[0].legal_cards


def views_of_a_game(rules, rng):
    game = Game.shuffled(rules, rng)
    while not game.is_over:
        yield from map(game.view, range(rules.players))
        game.move(rng.choice(game.hand.legal[:2]))
    yield game.view()


@pytest.mark.parametrize("players", range(2, 8))
def test_views_encoded_together_are_as_each_alone(players):
    rng = random.Random(players)
    rule_sets = Rules(players=players, max_hands=4), Rules(players=players, max_hands=4, target=2)
    views = [view for rules in rule_sets for view in views_of_a_game(rules, rng)]
    for convert in encode, action_mask:
        assert np.array_equal(convert(views), [convert(view) for view in views])
        assert np.array_equal(convert(views[:1]), [convert(views[0])])
        assert (convert(views).dtype, len(convert([]))) == (convert(views[0]).dtype, 0)


def test_views_of_tables_of_two_sizes_cannot_share_an_array():
    views = [Game.shuffled(Rules(players=players), random.Random(1)).view() for players in (4, 2)]
    with pytest.raises(ValueError, match="tables of 4 and 2"):
        encode(views)


def test_to_action_undoes_to_move_and_refuses_what_is_no_move():
    assert [to_action(to_move(action)) for action in range(ACTIONS)] == list(range(ACTIONS))
    for wrong in 6, -1, True, "AS", None:
        with pytest.raises(ValueError, match="is not a move"):
            to_action(wrong)


class Lowest(BatchBot):
    def moves(self, views):
        return [(view.legal_bids or view.legal_cards)[0] for view in views]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "arguments", [(Steady,), ([RandomBot, Lowest], "partnership"), ([RandomBot], Rules(players=2))]
)
def test_gym_env_passes_gymnasiums_checker(arguments):
    check_env(gym_env(*arguments))


@pytest.mark.parametrize("vector", [SyncVectorEnv, partial(AsyncVectorEnv, context="spawn")])
def test_gym_env_runs_in_the_vector_wrappers(vector):
    tables, ended = vector([partial(gym_env, Steady, Rules(max_hands=2))] * 2), 0
    _, info = tables.reset(seed=1)
    for _ in range(40):
        assert np.array_equal(tables.call("action_masks"), info["action_mask"])
        _, _, is_over, _, info = tables.step(info["action_mask"].argmax(axis=1))
        assert not info["illegal"].any()
        ended += is_over.sum()
    tables.close()
    assert ended >= 4


def test_gym_env_rewards_a_win_from_any_seat_and_tells_opponents_the_results():
    heard = []

    class Listener(RandomBot):
        def game_over(self, result):
            heard.append(result)

    table, teacher, outcomes = gym_env(Listener, Rules(max_hands=2)), Steady(), set()
    for seed in range(40):
        table.reset(seed=seed)
        is_over = False
        while not is_over:
            view = table.view
            move = teacher.bid(view) if view.legal_bids else teacher.play(view)
            _, reward, is_over, _, _ = table.step(to_action(move))
            assert reward == (is_over and heard[-1].ranks[view.seat] == 0 and any(heard[-1].ranks))
        outcomes.add((view.seat, reward))
    assert ({seat for seat, _ in outcomes}, {reward for _, reward in outcomes}) == ({0, 1, 2, 3}, {0, 1})
    assert len(heard) == 40 * 3


def test_gym_env_makes_the_lowest_legal_move_for_an_illegal_action_and_says_so():
    table, steps = gym_env(Steady), []
    for action in 57, 0:
        table.reset(seed=1)
        seen, *_, info = table.step(action)
        steps.append((seen.tobytes(), info["illegal"]))
    assert steps == [(steps[1][0], True), (steps[1][0], False)]


@pytest.mark.parametrize("opponents", ["steady", [], Steady(), [Steady, 3]])
def test_gym_env_says_what_an_opponent_must_be(opponents):
    with pytest.raises(TypeError, match="give a Bot class"):
        gym_env(opponents)


def highest(seen, masks):
    return ACTIONS - 1 - masks[:, ::-1].argmax(axis=1)


class Highest(BatchBot):
    def moves(self, views):
        return map(to_move, highest(None, action_mask(views)))


@pytest.mark.parametrize("opponents", [highest, Highest])
@pytest.mark.parametrize(
    "rules", [Rules(max_hands=3), Rules(teams=True, max_hands=2), Rules(players=2, max_hands=1)]
)
def test_a_vector_envs_episode_pays_for_the_win_and_the_lead_and_has_no_forced_move(opponents, rules):
    bare = vector_env(opponents, 8, rules, hand_reward=0.01, skip_forced=True)
    tables, paid = RecordEpisodeStatistics(bare), set()
    seen, info = tables.reset(seed=1)
    was_over = np.zeros(8, bool)
    for _ in range(40):
        assert (info["action_mask"].sum(axis=1)[~was_over] > 1).all()
        seen, rewards, is_over, _, info = tables.step(info["action_mask"].argmax(axis=1))
        assert seen in tables.observation_space
        assert not (info["illegal"].any() or rewards[was_over].any() or is_over[was_over].any())
        for game in np.flatnonzero(was_over := is_over):
            own, *others = np.rint(seen[game, 56:].reshape(rules.players, -1)[: rules.sides, -1] * 14)
            has_won = own >= max(others) and own > min(others)
            paid.add(has_won)
            if max(own, *others) < rules.target:  # or the order of the points decides
                assert info["episode"]["r"][game] == pytest.approx(has_won + 0.01 * (own - np.mean(others)))
    assert paid == {False, True}


def test_by_default_a_vector_env_asks_for_every_move_from_any_seat_and_pays_only_for_a_win():
    tables = vector_env(highest, 64, Rules(max_hands=1))
    seen, _ = tables.reset(seed=1)
    assert set(seen[:, 56:].reshape(64, 4, -1)[:, :, -4].argmax(axis=1)) == {0, 1, 2, 3}  # who deals
    for move in range(7):
        _, rewards, is_over, _, _ = tables.step(tables.action_masks().argmax(axis=1))
        assert (set(is_over), set(rewards)) == (({True}, {0, 1}) if move == 6 else ({False}, {0}))


@pytest.mark.parametrize("opponents", [highest, Highest])
def test_a_vector_env_gives_its_masks_and_can_reset_only_some_games(opponents):
    tables = vector_env(opponents, 3)
    before, info = tables.reset(seed=1)
    assert np.array_equal(tables.action_masks(), info["action_mask"])
    after, _ = tables.reset(options={"reset_mask": np.array([False, True, False])})
    assert (after == before).all(axis=1).tolist() == [True, False, True]
    assert not tables.step(tables.action_masks().argmax(axis=1))[4]["illegal"].any()


def test_a_vector_env_repeats_with_a_seed_and_makes_the_lowest_legal_move_for_an_illegal_action():
    tables, steps = DictInfoToList(vector_env(highest, 2)), []
    for seed, actions in (1, [57, 0]), (1, [0, 0]), (None, [0, 0]):
        tables.reset(seed=seed)
        seen, *_, infos = tables.step(actions)
        steps.append((seen.tobytes(), [info["illegal"] for info in infos]))
    assert steps[:2] == [(steps[1][0], [True, False]), (steps[1][0], [False, False])]
    assert steps[2][0] != steps[1][0]


@pytest.mark.parametrize(
    ("changes", "actions", "said"),
    [
        ({}, [0], "for each of the 8 games"),
        ({}, [0.5] * 8, "the agent gave float64"),
        ({}, [-1] * 8, "no action -1"),
        ({"count": 0}, [], "count cannot be 0"),
        ({"hand_reward": float("nan")}, [], "hand_reward cannot be nan"),
        ({"opponents": lambda seen, masks: None}, [], "the opponents gave object"),
        ({"opponents": lambda seen, masks: [57] * len(seen)}, [], "AS"),
        ({"opponents": "steady"}, [], "give a Bot class"),
        ({"opponents": Highest}, [0], "for each of the 8 games"),
        ({"opponents": Highest}, [0.5] * 8, "the agent gave float64"),
        ({"rules": 4}, [], "rules cannot be 4"),
    ],
)
def test_a_vector_env_names_what_is_wrong(changes, actions, said):
    with pytest.raises((ValueError, TypeError, IllegalMove), match=said):
        tables = vector_env(**{"opponents": highest, "count": 8} | changes)
        tables.reset(seed=1)
        tables.step(actions)


def test_in_pettingzoo_each_seat_is_paid_its_lead_once_and_has_no_forced_move():
    table, paid = env(hand_reward=0.01, skip_forced=True), {}
    table.reset(3)
    for agent in table.agent_iter():
        seen, reward, is_over, *_ = table.last()
        paid[agent] = paid.get(agent, 0) + reward
        assert is_over or seen["action_mask"].sum() > 1
        table.step(None if is_over else int(np.flatnonzero(seen["action_mask"])[:2][-1]))
    game = table.unwrapped.game
    assert game.hands_played > 1
    for seat, (score, rank) in enumerate(zip(game.scores, game.ranks(), strict=True)):
        lead = score - (sum(game.scores) - score) / 3
        assert paid[f"player_{seat}"] == pytest.approx((rank == 0) + 0.01 * lead)
