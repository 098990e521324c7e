"""A review's mistakes, written as a file of tests for the bot that made them."""

from __future__ import annotations

import json
import keyword
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from pitch_arena.authoring.review import verdict_in_words
from pitch_arena.errors import UsageError
from pitch_arena.launch.spec import BotSpec
from pitch_arena.play.judge import Mistake, place_in_words
from pitch_arena.play.loading import loaded_here
from pitch_sdk import Card, Rules, View
from pitch_sdk.rules import FIELDS, PRESETS


class BotImport(NamedTuple):
    """How a test that is saved beside a bot gets its class."""

    module: str
    class_name: str

    def statement(self) -> str:
        if all(part.isidentifier() and not keyword.iskeyword(part) for part in self.module.split(".")):
            return f"from {self.module} import {self.class_name}"
        module = f"import_module({self.module!r})"
        return f"from importlib import import_module\n\n{self.class_name} = {module}.{self.class_name}"


def import_of(spec: BotSpec) -> BotImport:
    if spec.kind == "house":
        return BotImport(*spec.target.split(":"))
    if spec.kind not in ("file", "folder"):
        raise UsageError(f"a test cannot import {spec.name}: name a Python bot's file or folder")
    with loaded_here(spec) as bot_class:
        module = "bot" if spec.kind == "folder" else Path(spec.target).stem
        return BotImport(module, spec.class_name or bot_class.__name__)


def pytest_file(mistakes: Iterable[Mistake], bot: BotImport) -> str:
    tests = [_test(place, mistake, bot.class_name) for place, mistake in enumerate(mistakes, 1)]
    imports = f"from pitch_sdk import Rules, testing\n{bot.statement()}"
    return "\n\n\n".join([imports, *tests])


def _test(place: int, mistake: Mistake, class_name: str) -> str:
    """It rules out the move that was made and any that are worse, as several others may be good."""
    decision, chances = mistake.decision, mistake.chances
    as_bad = [move for move, chance in chances.items() if chance <= chances[decision.move]]
    if decision.view.legal_bids:
        builder, check = "bidding_view", f"{class_name}().bid(view) not in {as_bad}"
    else:
        ruled_out = " ".join(map(str, as_bad))
        builder, check = "playing_view", f'{class_name}().play(view) not in testing.cards("{ruled_out}")'
    lines = [
        f"def test_mistake_{place}_{mistake.habit.lower().replace(' ', '_')}():",
        f"# From {place_in_words(decision)}.",
        f"# {verdict_in_words(mistake)}",
        f"# {mistake.reason()}",
        f"view = testing.{builder}(",
        *[f"    {argument}," for argument in _arguments(decision.view)],
        ")",
        f"assert {check}",
    ]
    return "\n    ".join(lines)


def _arguments(view: View) -> list[str]:
    given = {
        "bids": " ".join(str(amount or "pass") for _, amount in view.bids),
        "tricks": [_played(trick.plays) for trick in view.tricks],
        "trick": _played(view.trick),
        "seat": view.seat,
        "scores": view.scores,
    }
    hand = json.dumps(" ".join(map(str, view.hand)))
    named = [f"{name}={json.dumps(value)}" for name, value in given.items() if value]
    return [hand, *named, f"rules={_rules(view.rules)}"]


def _played(plays: Iterable[tuple[int, Card]]) -> str:
    return " ".join(str(card) for _, card in plays)


def _rules(rules: Rules) -> str:
    changed = [name for name in FIELDS if getattr(rules, name) != getattr(PRESETS["auction"], name)]
    return "Rules(" + ", ".join(f"{name}={getattr(rules, name)!r}" for name in changed) + ")"
