"""Finding out which settings a bot has, in any language."""

import sys
from collections.abc import Callable
from contextlib import closing, redirect_stdout
from typing import NamedTuple

from pitch_arena.engine.bot_pool import BotWillNotStart
from pitch_arena.errors import UsageError
from pitch_arena.launch.build.toolchain import BuildFailed
from pitch_arena.launch.launcher import Launcher
from pitch_arena.launch.process.environment import inherited_environment
from pitch_arena.launch.spec import BotSpec
from pitch_arena.play.loading import loaded_here
from pitch_sdk.bridge import settings as of_programs
from pitch_sdk.client.settings import HOW_TO_ADD, BadSetting, Value, default_of, defaults_of, typed


class Settings(NamedTuple):
    owner: str
    defaults: dict[str, Value]
    """As changed by any settings after the bot's name."""
    read: Callable[[str, str, Value], Value]
    """From a setting's name, a text and the default."""
    how_to_add: str

    def default_of(self, name: str) -> Value:
        return default_of(self.owner, self.defaults, name, self.how_to_add)


def settings_of(bot: BotSpec, start_time: float) -> Settings:
    if bot.is_python:
        with redirect_stdout(sys.stderr), loaded_here(bot) as bot_class:
            return Settings(bot_class.__name__, defaults_of(bot_class), typed, HOW_TO_ADD)
    if not bot.speaks_lines:
        raise UsageError(f"{bot.name} speaks gRPC, which has no settings: tune a Python bot or a stdio: one")
    with closing(Launcher()) as launcher:
        try:
            defaults = of_programs.ask_defaults(
                *launcher.bare_command(bot), inherited_environment(), start_time
            )
        except BuildFailed as failure:
            raise BotWillNotStart(bot, failure.action, failure.messages) from None
        except BadSetting as error:
            raise BotWillNotStart(bot, "cannot be tuned", str(error)) from None
    settings = Settings(bot.name, defaults, of_programs.value_for, of_programs.HOW_TO_ADD)
    for name, _, text in (setting.partition("=") for setting in bot.settings):
        try:
            defaults[name] = settings.read(name, text, settings.default_of(name))
        except BadSetting as error:
            raise UsageError(str(error)) from None
    return settings
