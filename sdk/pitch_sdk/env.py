"""Auction Pitch for learning. The environments need the extra `rl`; the encoding needs only numpy.

An episode is a whole game. The reward is 1 for each seat of the winning side at the end, and otherwise 0.
An action is a bid (0 to 5, where 0 passes) or a card (6 to 57, in the order of `DECK`).

Every environment has two options that make learning easier. With `hand_reward`, each hand also pays that
much for each point by which a seat outscored the mean of the other sides, and charges as much for each
point that it fell behind. With `skip_forced`, a move is made for an agent that has no choice.
"""

from collections.abc import Callable, Sequence
from functools import partial
from numbers import Integral
from typing import Any

from numpy.typing import ArrayLike, NDArray

from pitch_sdk.bot import Bot
from pitch_sdk.encoding import ACTIONS, action_mask, encode, observation_size, to_action, to_move
from pitch_sdk.rules import Rules

__all__ = [
    "ACTIONS",
    "action_mask",
    "encode",
    "env",
    "gym_env",
    "observation_size",
    "to_action",
    "to_move",
    "vector_env",
]

_NEEDS_GYMNASIUM = 'the environment needs Gymnasium 1.1 or later: pip install "pitch-arena[rl]"'


def env(
    rules: Rules | str = "auction",
    render_mode: str | None = None,
    *,
    hand_reward: float = 0.0,
    skip_forced: bool = False,
) -> Any:
    """A turn-based PettingZoo environment, in which an action outside the mask raises `IllegalMove`.

    `rules` may be a preset's name.
    """
    try:
        from pettingzoo.utils.wrappers import OrderEnforcingWrapper
    except ImportError as error:
        raise ImportError('the environment needs PettingZoo: pip install "pitch-arena[rl]"') from error
    from pitch_sdk.pettingzoo_env import PitchEnv

    rules = _checked_rules(rules)
    return OrderEnforcingWrapper(PitchEnv(rules, render_mode, hand_reward, skip_forced))


def gym_env(
    opponents: type[Bot] | Sequence[type[Bot]],
    rules: Rules | str = "auction",
    *,
    hand_reward: float = 0.0,
    skip_forced: bool = False,
) -> Any:
    """A Gymnasium environment, in which one agent takes a random seat among bots.

    A list with a class for each other seat fills them in order, from the agent's left. From any other list,
    each seat is drawn anew for each game. `action_masks()` and `info["action_mask"]` give the legal actions.
    Any other action is replaced by the lowest legal one, and sets `info["illegal"]`.
    """
    try:
        from gymnasium.envs.registration import EnvSpec
    except ImportError as error:
        raise ImportError(_NEEDS_GYMNASIUM) from error
    from pitch_sdk.gymnasium_env import PitchGymEnv

    rules = _checked_rules(rules)
    table = PitchGymEnv(opponents, rules, hand_reward, skip_forced)
    arguments = {
        "opponents": opponents,
        "rules": rules,
        "hand_reward": hand_reward,
        "skip_forced": skip_forced,
    }
    table.spec = EnvSpec("AuctionPitch-v0", "pitch_sdk.gymnasium_env:PitchGymEnv", kwargs=arguments)
    return table


def vector_env(
    opponents: Callable[[NDArray[Any], NDArray[Any]], ArrayLike] | type[Bot] | Sequence[type[Bot]],
    count: int,
    rules: Rules | str = "auction",
    *,
    hand_reward: float = 0.0,
    skip_forced: bool = False,
) -> Any:
    """A Gymnasium vector environment: `count` games at once, each as in `gym_env`.

    `opponents` is a function from rows of observations and of masks to a legal action for each row. Then
    the games run on `pitch_sdk.batch.Games`, and the agent's own policy gives self-play. It may also be
    bots, as in `gym_env`, which are slower as they move one at a time.

    A game that has ended has no legal action. The next `step` ignores its action, and starts a new game.
    """
    try:
        from pitch_sdk.gymnasium_vector_env import BotsVectorEnv, PitchVectorEnv
    except ImportError as error:
        raise ImportError(_NEEDS_GYMNASIUM) from error

    if not isinstance(count, Integral) or count < 1:
        raise ValueError(f"the count cannot be {count!r}: it must be a whole number from 1")
    rules = _checked_rules(rules)
    if isinstance(opponents, type) or not callable(opponents):
        one_game = partial(gym_env, opponents, rules, hand_reward=hand_reward, skip_forced=skip_forced)
        return BotsVectorEnv([one_game] * count)
    return PitchVectorEnv(opponents, count, rules, hand_reward, skip_forced)


def _checked_rules(rules: Rules | str) -> Rules:
    if not isinstance(rules, Rules | str):
        raise TypeError(f'the rules cannot be {rules!r}: give a Rules, or a preset such as "auction"')
    return Rules.preset(rules) if isinstance(rules, str) else rules
