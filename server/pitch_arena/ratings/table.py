"""Standings as text."""

from pitch_arena.ratings.standings import Standings
from pitch_arena.text import counted, table_text

CLOSE = "~"
MEANING = (
    "Rating is μ - 3σ: the skill that the games all but prove. A bot with no games has μ 25 and rating 0."
)


def standings_table(standings: Standings, notes: dict[str, str] | None = None) -> str:
    """`notes` gives some bots a last column."""
    if not standings.rows:
        return "No games yet."
    headers = [
        "Place",
        "Bot",
        "Rating",
        "μ ± σ",
        "Games",
        "Win rate",
        "Faults",
        "",
        *(["Note"] if notes else []),
    ]
    rows = [
        [
            row.place,
            row.name,
            f"{row.rating:.2f}",
            f"{row.mu:.2f} ± {row.sigma:.2f}",
            f"{row.games:,}",
            f"{row.win_rate:.1%}",
            f"{row.faults:,}",
            CLOSE if row.close_to_next else "",
            *([notes.get(row.name)] if notes else []),
        ]
        for row in standings.rows
    ]
    lines = [table_text(headers, rows), "", f"{counted(standings.games, 'game')}. {MEANING}"]
    if any(row.close_to_next for row in standings.rows):
        lines.append(f"{CLOSE} The games cannot yet tell this bot apart from the one below it.")
    return "\n".join(lines)


def groups_warning(standings: Standings) -> str:
    """Empty unless some bots are not linked to the others by any chain of games."""
    if len(standings.groups) < 2:
        return ""
    groups = "; ".join(", ".join(group) for group in standings.groups)
    return f"Warning: these groups of bots never met, so their joint order means nothing: {groups}"


def csv_columns(standings: Standings) -> list[str]:
    version = ["version"] if any("version" in row.as_json() for row in standings.rows) else []
    return ["place", "name", *version, "rating", "mu", "sigma", "games", "wins", "faults"]
