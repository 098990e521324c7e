"""Templates, and the words and addresses that they use."""

from __future__ import annotations

from typing import Any
from urllib.parse import quote, urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined

from pitch_arena.text import counted, one_line, percent
from pitch_sdk import Rules
from pitch_sdk.rules import PRESETS


def address(competition: str, *parts: str, **query: object) -> str:
    path = "/c/" + "/".join(quote(part, safe="@") for part in (competition, *parts))
    given = urlencode({name: value for name, value in query.items() if value})
    return f"{path}?{given}" if given else path


def rules_in_words(rules: Rules) -> str:
    """The nearest preset, and how these differ from it."""

    def differences(preset: str) -> list[str]:
        usual = Rules.preset(preset).as_dict() | {"players": rules.players}
        return [
            f"{name} = {value}".lower() for name, value in rules.as_dict().items() if value != usual[name]
        ]

    preset = min(PRESETS, key=lambda name: len(differences(name)))
    return ", ".join([f"{preset.capitalize()} rules", f"{rules.players} players", *differences(preset)])


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)


_TEMPLATES = Environment(
    loader=PackageLoader("pitch_arena.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.globals.update(address=address, counted=counted)
_TEMPLATES.filters.update(percent=percent, rules=rules_in_words, name=one_line, thousands="{:,}".format)
