"""References for tests that are not about their games, of which the command plays thousands."""

from pitch_arena.hosting.competitions.lookup import find_hosted
from pitch_arena.hosting.competitions.staff_bots import Reference
from pitch_arena.hosting.grading.playing import remember_plan
from pitch_arena.hosting.grading.references import add_reference
from pitch_arena.hosting.grading.results import GradingPlan
from pitch_arena.launch.packaging.archive import content_hash, pack
from pitch_arena.store.database import Store


def add_unplayed_reference(data, competition, bot, points=10, name=None):
    """`bot` is a house bot's name or a path. It is neither checked nor measured."""
    if isinstance(bot, str):
        code, reference = bot, Reference(name or bot, points, None, bot)
    else:
        code = pack(bot)
        reference = Reference(name or bot.stem, points, content_hash(code), None)
    with Store.open(data) as store, store.writing() as db:
        add_reference(db, find_hosted(db, competition), reference, code, lambda _: None)


def cap_games(data, competition, games=1):
    """As `competition report --games` does. It holds for measuring references and for practice too."""
    with Store.open(data) as store, store.writing() as db:
        remember_plan(db, find_hosted(db, competition), GradingPlan(games=games))
