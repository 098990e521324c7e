"""The game viewer as one file that needs no server: for one game, or for the mistakes of a review."""

from __future__ import annotations

import base64
import hashlib
import html
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

from pitch_arena.authoring.review import Review
from pitch_arena.play.judge import Mistake, place_in_words
from pitch_arena.play.narration import describe_game
from pitch_arena.records.codec import to_json
from pitch_arena.records.prints import Print
from pitch_arena.records.record import GameRecord
from pitch_arena.web.rendering import render
from pitch_arena.web.viewer_steps import game_steps, spelled_move, step_after


@dataclass(frozen=True, repr=False)
class Replay:
    """A game. It prints trick by trick, and a notebook shows it in the viewer."""

    record: GameRecord
    prints: Sequence[Print]

    def __repr__(self) -> str:
        return "\n".join(describe_game(self.record, self.prints))

    def _repr_html_(self) -> str:
        """A frame keeps the viewer's styles, ids and keys apart from the notebook's."""
        page = html.escape(offline_viewer(self.record, self.prints))
        return (
            '<iframe title="Game viewer" sandbox="allow-scripts allow-downloads" '
            f'width="100%" height="900" style="border: 0" srcdoc="{page}"></iframe>'
        )


def offline_viewer(record: GameRecord, prints: Sequence[Print] = (), seat: int | None = None) -> str:
    """With a `seat`, it opens on that seat's view."""
    steps = game_steps(record, prints=prints) | {"seat": seat}
    return _page("offline.html", record=record, game=steps, download=_download(record))


def offline_review(review: Review, top: int) -> str:
    """Cases of the costliest habits, and the games that they are in, with every mistake of those marked."""
    cases = review.cases(top)
    records = list(dict.fromkeys(record for record, _ in cases))
    marks = {game.record: game.mistakes for game in review.judged}
    games = [(record, game_steps(record, marks[record]), _download(record)) for record in records]
    rows = [mistake_row(record, mistake, f"#game={records.index(record)}&") for record, mistake in cases]
    return _page("review.html", review=review, mistakes=rows, games=games)


def mistake_row(record: GameRecord, mistake: Mistake, game: str) -> dict[str, Any]:
    """`game` is the link to its game, up to where the step goes."""
    decision = mistake.decision
    return {
        "link": f"{game}step={step_after(record, decision)}&seat={decision.view.seat}",
        "habit": mistake.habit,
        "reason": mistake.reason(spelled_move),
        "cost": mistake.cost,
        "made": spelled_move(decision.move),
        "better": spelled_move(mistake.better),
        "place": place_in_words(decision),
    }


def _page(template: str, **values: Any) -> str:
    style, script = _joined("theme.css", "site.css", "viewer.css"), _joined("site.js", "felt.js", "viewer.js")
    policy = (
        f"default-src 'none'; style-src {_allowed(style)}; "
        f"script-src {_allowed(script)}; img-src data:; base-uri 'none'"
    )
    return render(template, style=style, script=script, policy=policy, **values)


def _download(record: GameRecord) -> str:
    return "data:application/json;base64," + base64.b64encode(to_json(record) + b"\n").decode()


def _joined(*names: str) -> str:
    return "\n".join((files(__package__) / "static" / name).read_text("utf-8") for name in names)


def _allowed(inline: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(inline.encode()).digest()).decode()}'"
