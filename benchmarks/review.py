"""Whether a review can be trusted: it names planted flaws, ranks bots as their wins do, and is quick.

Each bot plays three `steady` under the default rules, and then its games are reviewed.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import common  # noqa: F401 (it puts the tests' helpers on the path)
import pitch_arena
from pitch_arena.authoring.review import Review
from pitch_arena.play.habits import Habit
from pitch_arena.text import percent, table_text
from pitch_bots.master import Master
from pitch_sdk.bot import seat_bot
from support import flawed_bots
from support.flawed_bots import flaws_among, is_a_flaw

HOUSE_BOTS = "random", "timid", "bold", "steady", "master"
MILD_FLAWS = {
    flawed_bots.JackLover: Habit.OVERBID,
    flawed_bots.LowGiver: Habit.GAVE_LOW,
    flawed_bots.EagerTrumper: Habit.WASTED_TRUMP,
    flawed_bots.TenThrower: Habit.FED_TEN,
}
GROSS_FLAWS = {flawed_bots.Overbidder: Habit.WEAK_SUIT, flawed_bots.LowPitcher: Habit.WRONG_TRUMP}
TOP = 10


class Thorough(Master):
    samples = 10 * Master.samples


def cpu_seconds() -> float:
    """Of this process and its finished workers."""
    return sum(os.times()[:4])


def upheld(review: Review) -> str:
    """How many of the top mistakes a judge with ten times the deals finds to cost at least half as much."""
    mistakes = [mistake for _, mistake in review.costliest(TOP)]
    looks = [(mistake, seat_bot(Thorough, b"").chances(mistake.decision.view)) for mistake in mistakes]
    count = sum(look[each.better] - look[each.decision.move] >= each.cost / 2 for each, look in looks)
    return f"{count} of {len(mistakes)}"


def measure(bot: str | type, folder: Path, asked: argparse.Namespace) -> tuple[Review, list[object]]:
    name, file = getattr(bot, "__name__", bot), folder / "games.jsonl"
    options = {"players": 4, "games": asked.games, "seed": asked.seed, "in_process": True, "data": folder}
    rows = pitch_arena.match(bot, record=file, **options).rows()
    win_rate = next(row["wins"] / row["games"] for row in rows if row["name"] == name)
    began, cpu_before = time.perf_counter(), cpu_seconds()
    review = pitch_arena.review(file, name, workers=asked.workers)
    times = f"{time.perf_counter() - began:.0f}", f"{cpu_seconds() - cpu_before:.0f}"
    first = review.habits[0].habit if review.habits else ""
    return review, [name, percent(win_rate), f"{review.loss:.2%}", first, upheld(review), *times]


def standing(review: Review, habit: Habit) -> str:
    """A habit's rank, and its loss in a game."""
    for rank, each in enumerate(review.habits, 1):
        if each.habit is habit:
            return f"{rank}: {each.cost:.1%} ({each.low:.1%} to {each.high:.1%})"
    return "not listed"


def flaw_row(review: Review, habit: Habit, steady: Review) -> list[object]:
    moves = [move for game in review.judged for move in (*game.mistakes, *game.unclear)]
    cost = sum(move.cost for move in moves if is_a_flaw(move.decision)) / review.games
    in_top = f"{flaws_among(review.costliest(TOP))} of {TOP}"
    return [review.name, percent(cost), in_top, habit, standing(review, habit), standing(steady, habit)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--seed", default="1")
    parser.add_argument("--workers", type=int)
    parser.add_argument("--all", action="store_true", help="also the other house bots, and gross flaws")
    asked = parser.parse_args()
    flaws = MILD_FLAWS | (GROSS_FLAWS if asked.all else {})
    bots = [*(HOUSE_BOTS if asked.all else ["steady"]), *flaws]
    with tempfile.TemporaryDirectory() as folder:
        measured = {bot: measure(bot, Path(folder), asked) for bot in bots}
    headers = "Bot", "Wins", "Loss", "First habit", "Upheld", "Seconds", "CPU seconds"
    print(table_text(headers, [row for _, row in measured.values()]), end="\n\n")
    rows = [flaw_row(measured[bot][0], habit, measured["steady"][0]) for bot, habit in flaws.items()]
    print(table_text(["Bot", "Flaw's cost", "Top mistakes", "Habit", "Rank and cost", "In steady"], rows))


if __name__ == "__main__":
    main()
