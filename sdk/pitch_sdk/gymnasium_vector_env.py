"""The environments that `pitch_sdk.env.vector_env()` makes."""

from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, SyncVectorEnv, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from pitch_sdk.batch import Games
from pitch_sdk.encoding import ACTIONS, observation_size, to_move
from pitch_sdk.rewards import checked_hand_reward, leads
from pitch_sdk.rules import Rules

Array = NDArray[Any]


class BotsVectorEnv(SyncVectorEnv):
    """Against bots, which move one at a time."""

    def action_masks(self) -> NDArray[np.bool_]:
        return np.array(self.call("action_masks"))

    def step(self, actions: Any) -> Any:
        return super().step(_checked(actions, self.num_envs, "the agent"))  # before any game moves


class PitchVectorEnv(VectorEnv[Array, ArrayLike, Array]):
    """Against a function, on the simulator."""

    def __init__(
        self,
        opponents: Callable[[Array, Array], ArrayLike],
        count: int,
        rules: Rules,
        hand_reward: float,
        skip_forced: bool,
    ) -> None:
        self.rules, self.num_envs = rules, count
        self.metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}
        self.single_action_space = spaces.Discrete(ACTIONS)
        self.single_observation_space = spaces.Box(-1, 1, (observation_size(rules),), np.float32)
        self.action_space = batch_space(self.single_action_space, count)
        self.observation_space = batch_space(self.single_observation_space, count)
        self._opponents = opponents
        self._hand_reward, self._skip_forced = checked_hand_reward(hand_reward), skip_forced
        self._games: Games | None = None
        self._seats = np.zeros(count, np.intp)

    def action_masks(self) -> NDArray[np.bool_]:
        return self._started().legal.astype(bool)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        if options and "reset_mask" in options:  # Gymnasium's way to reset only some games
            self._restart(is_new := options["reset_mask"])
        else:
            is_new = np.ones(self.num_envs, bool)
            self._games = Games.shuffled(self.rules, self.num_envs, self.np_random)
            self._seats = self.np_random.integers(self.rules.players, size=self.num_envs)
        self._play_to_agents_turn(is_new)
        return self._started().observations(self._seats), self._info(np.zeros(self.num_envs, bool))

    def step(self, actions: ArrayLike) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        games, actions = self._started(), _checked(actions, self.num_envs, "the agent")
        was_over, scores_before, legal = games.is_over, games.scores, games.legal
        every = np.arange(len(games))
        # As in `gym_env`, an action outside the mask cannot be an error.
        is_illegal = (legal[every, actions] == 0) & ~was_over
        games.step(np.where(is_illegal, legal.argmax(axis=1), actions))
        self._restart(was_over)
        self._play_to_agents_turn(is_new=was_over)

        by_seat = games.winners + self._hand_reward * leads(games.scores - scores_before, self.rules)
        rewards = np.where(was_over, 0.0, by_seat[every, self._seats])
        is_cut_short = np.zeros(len(games), bool)
        return games.observations(self._seats), rewards, games.is_over, is_cut_short, self._info(is_illegal)

    def _started(self) -> Games:
        if self._games is None:
            raise ResetNeeded("there are no games yet: call reset() first")
        return self._games

    def _restart(self, where: Array) -> None:
        self._started().restart(self.np_random, where)
        self._seats[where] = self.np_random.integers(self.rules.players, size=np.count_nonzero(where))

    def _play_to_agents_turn(self, is_new: Array) -> None:
        games = self._started()
        while True:
            # A very short game can end before the agent has any choice.
            if (is_wasted := is_new & games.is_over).any():
                self._restart(is_wasted)
            is_theirs, is_forced = (games.turn != self._seats) & ~games.is_over, games.is_forced
            is_moving = is_theirs | (is_forced & self._skip_forced)
            if not is_moving.any():
                return
            actions = games.choices[:, 0]
            if (is_asked := is_theirs & ~is_forced).any():
                asked = games.take(is_asked)
                chosen = self._opponents(asked.observations(), asked.legal)
                actions[is_asked] = _checked(chosen, len(asked), "the opponents")
            games.step(actions, is_moving)

    def _info(self, is_illegal: Array) -> dict[str, Any]:
        info = {"action_mask": self._started().legal, "illegal": is_illegal}
        # Gymnasium's wrappers look under "_key" for which games have a "key".
        return info | {f"_{key}": np.ones(self.num_envs, bool) for key in info}


def _checked(given: ArrayLike, count: int, who: str) -> Array:
    actions = np.asarray(given)
    if actions.shape != (count,) or actions.dtype.kind not in "iu":
        found = f"{actions.dtype} of shape {actions.shape}"
        raise ValueError(f"{who} gave {found}: give a whole number for each of the {count} games")
    to_move(actions.min())
    to_move(actions.max())
    return actions.astype(np.intp)
