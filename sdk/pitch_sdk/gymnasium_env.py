"""The environment that `pitch_sdk.env.gym_env()` makes."""

import random
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from pitch_sdk.batch_bot import BatchBot
from pitch_sdk.bot import Bot, ask_move, seat_bot
from pitch_sdk.encoding import ACTIONS, action_mask, encode, observation_size, to_move
from pitch_sdk.game import Game
from pitch_sdk.results import GameResult
from pitch_sdk.rewards import checked_hand_reward, leads
from pitch_sdk.rules import Rules
from pitch_sdk.view import View

Observation = NDArray[np.float32]


class PitchGymEnv(gymnasium.Env[Observation, np.int64]):
    def __init__(
        self,
        opponents: type[Bot] | Sequence[type[Bot]],
        rules: Rules,
        hand_reward: float = 0.0,
        skip_forced: bool = False,
    ) -> None:
        self.rules = rules
        self._hand_reward, self._skip_forced = checked_hand_reward(hand_reward), skip_forced
        self.action_space = spaces.Discrete(ACTIONS)
        self.observation_space = spaces.Box(-1, 1, (observation_size(rules),), np.float32)
        self._opponents = _checked(opponents)
        self._batch_bots: dict[type[Bot], Bot] = {
            each: seat_bot(each, b"") for each in self._opponents if issubclass(each, BatchBot)
        }
        self._bots: dict[int, Bot] = {}
        self._game: Game | None = None
        self._seat = 0

    @property
    def view(self) -> View:
        """What the agent's seat knows now."""
        return self._started().view(self._seat)

    def action_masks(self) -> NDArray[np.bool_]:
        return action_mask(self.view).astype(bool)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self._start_game()
        while self._started().is_over:  # a very short game can end before the agent has any choice
            self._start_game()
        return encode(self.view), self._info()

    def step(self, action: np.int64 | int) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        game, move, view = self._started(), to_move(int(action)), self.view
        if game.is_over:
            raise gymnasium.error.ResetNeeded("the game is over: call reset() for another")
        # Gymnasium's checker and most learners try actions outside the mask, so that cannot be an error.
        is_illegal = move not in (view.legal_bids or view.legal_cards)
        code = move if isinstance(move, int) else move.code
        self._move(game.hand.legal[0] if is_illegal else code)
        self._play_to_agents_turn()
        has_won = game.is_over and any(ranks := game.ranks()) and ranks[self._seat] == 0
        reward = float(has_won)
        if self._hand_reward:
            gains = leads(np.subtract(game.scores, view.scores), self.rules)
            reward += self._hand_reward * float(gains[self._seat])
        return encode(self.view), reward, game.is_over, False, self._info(is_illegal)

    def _start_game(self) -> None:
        rng, players = random.Random(self.np_random.bytes(16)), self.rules.players
        self._game, self._seat = Game.shuffled(self.rules, rng), rng.randrange(players)
        self._bots = {
            (self._seat + place) % players: self._seated(opponent, rng)
            for place, opponent in enumerate(self._line_up(rng), 1)
        }
        self._play_to_agents_turn()

    def _started(self) -> Game:
        if self._game is None:
            raise gymnasium.error.ResetNeeded("there is no game yet: call reset() first")
        return self._game

    def _line_up(self, rng: random.Random) -> list[type[Bot]]:
        """The other seats, from the agent's left."""
        seats = self.rules.players - 1
        return self._opponents if len(self._opponents) == seats else rng.choices(self._opponents, k=seats)

    def _seated(self, opponent: type[Bot], rng: random.Random) -> Bot:
        seed = rng.randbytes(16)
        if (bot := self._batch_bots.get(opponent)) is not None:
            bot.rng = random.Random(seed)
            return bot
        return seat_bot(opponent, seed)

    def _play_to_agents_turn(self) -> None:
        game = self._started()
        while not game.is_over:
            if game.turn != self._seat:
                self._move(ask_move(self._bots[game.turn], game.view()))
            elif self._skip_forced and len(game.hand.legal) == 1:
                self._move(game.hand.legal[0])
            else:
                return

    def _move(self, move: int) -> None:
        game = self._started()
        hands_before = game.hands_played
        game.move(move)
        if game.hands_played > hands_before:
            result = game.history[-1].result()
            for bot in self._bots.values():
                bot.hand_over(result)
                if game.is_over:
                    bot.game_over(GameResult(game.scores, game.ranks()))

    def _info(self, is_illegal: bool = False) -> dict[str, Any]:
        return {"action_mask": action_mask(self.view), "illegal": is_illegal}


def _checked(opponents: type[Bot] | Sequence[type[Bot]]) -> list[type[Bot]]:
    classes: list[Any] = list(opponents) if isinstance(opponents, list | tuple) else [opponents]
    if not classes or not all(isinstance(each, type) and issubclass(each, Bot) for each in classes):
        raise TypeError(
            f"the opponents cannot be {opponents!r}: give a Bot class, such as pitch_bots.steady.Steady, "
            "or a list of them"
        )
    return classes
