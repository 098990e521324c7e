"""What each page shows. They read running totals and cached standings, and never all the games."""

from __future__ import annotations

from typing import Any, NamedTuple

from sqlalchemy import Connection

from pitch_arena.hosting.competitions.announcements import list_announcements
from pitch_arena.hosting.competitions.languages import allowed_languages
from pitch_arena.hosting.competitions.lookup import offered_competitions, without_unused_first
from pitch_arena.hosting.finals.id_secrets import published_id_secrets
from pitch_arena.hosting.results import games
from pitch_arena.hosting.results.assignment import assignment_of
from pitch_arena.hosting.results.bots import bot_results, versions_called
from pitch_arena.hosting.results.standings import board_of, leaders, missed_final, overview
from pitch_arena.hosting.results.visibility import list_visible
from pitch_arena.store.competitions import Competition, Phase, Stage
from pitch_arena.web.public import charts

COMPETITIONS_A_PAGE = 12
BOTS_A_PAGE = 100
GAMES_A_PAGE = 25
_IN_HEAT_MAP = 12
_IN_CHART = 6


class Filters(NamedTuple):
    opponent: str = ""
    result: str = ""
    """The bot's own, `won` or `lost`, or `beaten`: it lost, and the opponent won."""
    faulted: bool = False
    stage: Stage | None = None
    """With none, a finalist's games are the final's, as its figures are."""


def competitions_page(db: Connection, page: int, *, sees_tournaments: bool) -> dict[str, Any]:
    found = list_visible(
        db,
        sees_tournaments=sees_tournaments,
        limit=COMPETITIONS_A_PAGE + 1,
        offset=(page - 1) * COMPETITIONS_A_PAGE,
    )
    found = without_unused_first(db, found)
    if page == 1:  # an open competition is listed first, however many newer tournaments there are
        running = [each for each in offered_competitions(db) if each.state is not Phase.CLOSED]
        listed = [*running, *[each for each in found[:COMPETITIONS_A_PAGE] if each not in running]]
    else:
        listed = found[:COMPETITIONS_A_PAGE]
    overviews = [overview(db, each) for each in listed]
    return {
        "overviews": overviews,
        "leaders": {each.competition.id: leaders(db, each) for each in overviews},
        "page": page,
        "more": len(found) > COMPETITIONS_A_PAGE,
    }


def standings_page(db: Connection, competition: Competition, page: int) -> dict[str, Any]:
    summary = overview(db, competition)
    board = board_of(db, competition, summary.standings)
    rows = summary.standings.rows[(page - 1) * BOTS_A_PAGE : page * BOTS_A_PAGE]
    best = [row.name for row in rows[:_IN_HEAT_MAP]]
    return {
        "overview": summary,
        "rows": rows,
        "announcements": list_announcements(db, competition),
        "assignment": assignment_of(db, competition) if summary.terms else None,
        "amendments": board.amendments,
        "languages": allowed_languages(db, competition) if summary.terms else [],
        "id_secrets": published_id_secrets(db, competition),
        "bots": board.bots,
        "gold": leaders(db, summary),
        "missed_final": missed_final(db, competition),
        "scale": charts.interval_scale(rows),
        "leaders": rows[:_IN_HEAT_MAP],
        "heat": charts.heat_cells(summary.meetings(db, best)),
        "chart": charts.history_chart(summary.history(db), best[:_IN_CHART]),
        "page": page,
        "more": len(summary.standings.rows) > page * BOTS_A_PAGE,
    }


def bot_page(
    db: Connection, competition: Competition, name: str, filters: Filters, before: int | None
) -> dict[str, Any]:
    results = bot_results(db, competition, name)
    bot, summary = results.bot, results.overview
    opponents = versions_called(db, competition, filters.opponent) if filters.opponent else []
    is_beaten = filters.result == "beaten"
    result = "lost" if is_beaten else filters.result
    if summary.stage == "final":
        filters = filters._replace(stage=filters.stage or "final")
    wanted = games.Filters(bot.label, filters.opponent, result, is_beaten, filters.faulted, filters.stage)
    charted = [version.label for version in results.versions if version.id <= bot.id][:_IN_CHART]
    history = summary.history(db)
    ladder = history if summary.stage == "ladder" else overview(db, competition, "ladder").history(db)
    return results._asdict() | {
        "stage": summary.stage,
        "ladder_ratings": {each.label: charts.last_rating(ladder, each.label) for each in results.versions},
        "chart": charts.history_chart(history, charted),
        "filters": filters,
        "opponents": [each.label for each in opponents],
        "games": games.newest_games(db, competition, wanted, before, GAMES_A_PAGE),
    }
