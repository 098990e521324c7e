"""The environment that `pitch_sdk.env.env()` makes."""

import random
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from pitch_sdk.encoding import ACTIONS, action_mask, encode, observation_size, to_move
from pitch_sdk.game import Game
from pitch_sdk.rewards import checked_hand_reward, leads
from pitch_sdk.rules import Rules


class PitchEnv(AECEnv[str, dict[str, Any], int]):  # type: ignore[misc]
    metadata: ClassVar[dict[str, Any]] = {
        "name": "auction_pitch_v0",
        "render_modes": ["ansi"],
        "is_parallelizable": False,
    }

    def __init__(self, rules: Rules, render_mode: str | None, hand_reward: float, skip_forced: bool) -> None:
        super().__init__()
        self.rules, self.render_mode = rules, render_mode
        self._hand_reward, self._skip_forced = checked_hand_reward(hand_reward), skip_forced
        self.possible_agents = [f"player_{seat}" for seat in range(rules.players)]
        self.action_spaces = {agent: spaces.Discrete(ACTIONS) for agent in self.possible_agents}
        self.observation_spaces = {agent: _observation_space(rules) for agent in self.possible_agents}
        self._rng = random.Random()

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Without a seed the cards are new, and follow from the last seed if there was one."""
        if seed is not None:
            self._rng = random.Random(int(seed))
        self.game = Game.shuffled(self.rules, self._rng)
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection = self.agents[self.game.turn]

    def observe(self, agent: str) -> dict[str, Any]:
        view = self.game.view(self.possible_agents.index(agent))
        return {"observation": encode(view), "action_mask": action_mask(view)}

    def step(self, action: int | None) -> None:
        if self.game.is_over:
            self._was_dead_step(action)
            return
        if action is None:
            raise ValueError(f"{self.agent_selection} is still playing, and needs an action")
        game, move, scores_before = self.game, to_move(action), self.game.scores
        if isinstance(move, int):
            game.bid(move)
        else:
            game.play(move)
        while self._skip_forced and len(game.hand.legal) == 1:
            game.move(game.hand.legal[0])

        rewards = [0.0] * self.rules.players
        if self._hand_reward:
            gains = leads(np.subtract(game.scores, scores_before), self.rules)
            rewards = [self._hand_reward * float(gain) for gain in gains]
        self._cumulative_rewards[self.agent_selection] = 0.0  # `last()` gives what came since its move
        if game.is_over:
            ranks = game.ranks()
            rewards = [each + (rank == 0 and any(ranks)) for each, rank in zip(rewards, ranks, strict=True)]
            self.terminations = dict.fromkeys(self.agents, True)
        else:
            self.agent_selection = self.agents[game.turn]
        self.rewards = dict(zip(self.agents, rewards, strict=True))
        self._accumulate_rewards()

    def render(self) -> str:
        return repr(self.game.view(self.possible_agents.index(self.agent_selection)))

    def close(self) -> None:
        """There is nothing to release."""


def _observation_space(rules: Rules) -> spaces.Dict:
    observation = spaces.Box(-1, 1, (observation_size(rules),), np.float32)
    return spaces.Dict({"observation": observation, "action_mask": spaces.Box(0, 1, (ACTIONS,), np.int8)})
