"""The house bots' part in a hosted competition."""

from pitch_arena.launch.spec import BotSpec, find_bots, house_names
from pitch_sdk import Rules

_FILLERS = ("steady", "bold", "timid", "random")


def is_filler(bot: BotSpec) -> bool:
    """Whether it is one of the quick house bots, or a copy of one."""
    return bot.kind == "house" and bot.name.partition("-")[0] in _FILLERS


def house_field(rules: Rules) -> list[BotSpec]:
    """Every house bot, and enough copies of `steady` that quick ones alone can fill a table."""
    others = [name for name in house_names() if name not in _FILLERS]
    return find_bots([*_FILLERS, *["steady"] * (rules.players - len(_FILLERS)), *others])
