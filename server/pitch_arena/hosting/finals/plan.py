"""The round robin that decides a competition."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

from sqlalchemy import Connection

from pitch_arena.hosting import events
from pitch_arena.hosting.accounts.people import all_people
from pitch_arena.hosting.competitions.house_bots import final_fillers
from pitch_arena.hosting.competitions.terms import MOST_GAMES, Terms
from pitch_arena.hosting.entries.queries import (
    by_priority,
    erased_bot_ids,
    finalist_ids,
    set_finalists,
    submissions_in,
)
from pitch_arena.hosting.entries.selection import Entry, entries
from pitch_arena.hosting.log import log_action
from pitch_arena.pairings.round_robin import planned_games, round_robin, topped_up
from pitch_arena.pairings.seating import Seating
from pitch_arena.pairings.table_picker import TablePicker
from pitch_arena.referee.mean_limit import MOVES_A_GAME
from pitch_arena.store.bots import StoredBot, add_bot, list_bots
from pitch_arena.store.competitions import Competition, Phase, change_competition, competition_named
from pitch_arena.store.games import FinalGame, final_games
from pitch_arena.store.recounting import set_counted
from pitch_arena.store.signals import SERVER
from pitch_arena.store.standings import publish_result, remember_kept_games, remembered_kept_games
from pitch_arena.store.states import State
from pitch_arena.store.totals import bot_ids, mean_move_times
from pitch_arena.text import counted, rough_duration
from pitch_sdk import Rules

_WHY_SHORTER = f"as a final has at most about {MOST_GAMES:,} games"
_REFEREE_SECONDS_A_MOVE = 30e-6
_FILLER_SECONDS_A_MOVE = 30e-6


class Forecast(NamedTuple):
    entries: list[Entry]
    field: list[str]
    games: int
    seconds: float
    margin: float
    """Half the width of a 95% interval for a win rate near par."""
    is_shortened: bool = False
    being_checked: int = 0
    """How many of the field have yet to pass their check."""

    @property
    def warning(self) -> str:
        if _entrants(self.entries):
            return ""
        return (
            f"No entrant has a bot in play, so the final's {self.games:,} games are among house bots alone."
        )

    def in_words(self) -> str:
        checked = counted(self.being_checked, "bot")
        return "".join(
            [
                f"The final: {counted(len(self.field), 'bot')}, {counted(self.games, 'game')}, about ",
                f"{rough_duration(self.seconds)} on this machine. ",
                f"Win rates will be known to ± {self.margin * 100:.1f} points (95%).",
                f" It is shorter than was asked for, {_WHY_SHORTER}." * self.is_shortened,
                f" That counts {checked} still being checked, which it waits for." * bool(self.being_checked),
            ]
        )


def forecast(db: Connection, competition: Competition, cores: int) -> Forecast:
    found, rules = _if_checks_pass(db, competition, entries(db, competition)), competition.rules
    field = current_field(db, competition) or _filled(db, competition, _entrants(found))
    games_each = _games_each(competition, field)
    games = _length(field, rules, games_each)
    fillers = {bot.name: _FILLER_SECONDS_A_MOVE for bot in final_fillers()}
    measured = fillers | mean_move_times(db, competition, "ladder")
    limit = Terms.of(competition).mean_move_time
    move = sum(min(measured.get(bot, limit), limit) for bot in field) / len(field)
    moves = games * rules.players * MOVES_A_GAME
    seconds = moves * (_REFEREE_SECONDS_A_MOVE + move / min(cores, len(field)))
    par, each = 1 / rules.sides, games * rules.players / len(field)
    margin = 1.96 * math.sqrt(par * (1 - par) / each)
    is_shortened = games_each < Terms.of(competition).final_games
    checked = sum(
        bool(each.submission and each.submission.awaits_check and not each.left_out) for each in found
    )
    return Forecast(_noting_revoked(db, found), field, games, seconds, margin, is_shortened, checked)


def _if_checks_pass(db: Connection, competition: Competition, found: list[Entry]) -> list[Entry]:
    """The finalists are chosen only once every check is done."""
    if finalist_ids(db, competition):
        return found
    checking = [each for each in by_priority(submissions_in(db, competition)) if each.state is State.CHECKING]

    def hoped_for(entry: Entry) -> Entry:
        now = None if entry.left_out else entry.submission
        new = next((each for each in checking if each.account_id == entry.account.id), None)
        if not new or (now and by_priority([now, new])[0] is now):
            return entry
        otherwise = f"{now.label} plays" if now else "they are left out"
        return Entry(entry.account, new, "", f"{new.label} is still being checked: if it fails, {otherwise}")

    return list(map(hoped_for, found))


def choose_finalists(db: Connection, competition: Competition) -> None:
    """They are chosen once for each close."""
    competition = competition_named(db, competition.name)
    if competition.state is not Phase.FINAL:
        return
    if not finalist_ids(db, competition):
        field = _filled(db, competition, _entrants(entries(db, competition)))
        ids = bot_ids(db, competition)
        set_finalists(
            db, competition, [ids.get(label) or add_bot(db, competition, label).id for label in field]
        )
    _shorten_if_too_long(db, competition)


def current_field(db: Connection, competition: Competition) -> list[str]:
    """The finalists who are not struck out, and house bots in any seats that they cannot fill."""
    if not (finalists := _finalists(db, competition)):
        return []
    erased = erased_finalists(db, competition)
    playing = [bot.label for bot in finalists if bot.state is not State.STRUCK and bot.label not in erased]
    return _filled(db, competition, playing) + erased


def erased_finalists(db: Connection, competition: Competition) -> list[str]:
    """Those who stay in the result with the games that they have, and can play no more."""
    erased = erased_bot_ids(db, competition)
    return [
        bot.label for bot in _finalists(db, competition) if bot.id in erased and bot.state is not State.STRUCK
    ]


def publish_final(db: Connection, competition: Competition) -> None:
    """With the games that count, so that an amendment can be undone exactly, even after an erasure."""
    games = final_games(db, competition)
    struck = _struck_ids(db, competition, games)
    remember_kept_games(db, competition, struck, [game.counts for game in games])
    publish_result(db, competition, struck)


def planned_tables(db: Connection, competition: Competition) -> list[Seating]:
    """A large field's take long to work out, so call this before `recount`, which finds them cached."""
    competition = competition_named(db, competition.name)
    if not (finalists := tuple([bot.label for bot in _finalists(db, competition)])):
        return []
    if _has_lost_its_plan(db, competition):
        games = final_games(db, competition)
        kept = [game.seating for game in compress(games, _kept_games(db, competition, games))]
        return kept + _make_up_tables(db, competition, kept)
    field = tuple(current_field(db, competition))
    return _plan(finalists, field, competition.rules, Terms.of(competition).final_games)


def recount(db: Connection, competition: Competition) -> list[Seating]:
    """Count just the games that the plan has a place for, and return the tables that it still lacks.

    The plan depends only on who is struck out, so undoing a strike brings back the result as it was. It goes
    by seats, since a game that was cut off gets a new id.
    """
    if not (plan := planned_tables(db, competition)):
        return []
    lacking, games = Counter(plan), final_games(db, competition)
    to_add: list[int] = []
    to_remove: list[int] = []
    for game in games:
        has_a_place = lacking[game.seating] > 0
        lacking[game.seating] -= has_a_place
        if has_a_place != game.counts:
            (to_add if has_a_place else to_remove).append(game.number)
    set_counted(db, competition, to_add, True)
    set_counted(db, competition, to_remove, False)
    if _has_lost_its_plan(db, competition):
        struck = _struck_ids(db, competition, games)
        # Otherwise each game that is made up would change the plan.
        remember_kept_games(db, competition, struck, _kept_games(db, competition, games))
    change_competition(db, competition, planned_games=len(plan))
    return list(lacking.elements())


@lru_cache(maxsize=4)
def _plan(finalists: tuple[str, ...], field: tuple[str, ...], rules: Rules, games_each: int) -> list[Seating]:
    """The finalists' round robin, with other games in place of those that a strike took away."""
    tables = round_robin(finalists, rules, games=_length(finalists, rules, games_each))
    return topped_up(list(filter(set(field).issuperset, tables)), field, rules, games_each)


def _has_lost_its_plan(db: Connection, competition: Competition) -> bool:
    """The round robin depends on the finalists' names, and erasing changes one for good."""
    return not erased_bot_ids(db, competition).isdisjoint(finalist_ids(db, competition))


def _struck_ids(db: Connection, competition: Competition, games: list[FinalGame]) -> list[int]:
    """Of the bots that have a part in the final."""
    chosen, seated = finalist_ids(db, competition), {label for game in games for label in game.seating}
    struck = [bot for bot in list_bots(db, competition) if bot.state is State.STRUCK]
    return [bot.id for bot in struck if bot.id in chosen or bot.label in seated]


def _kept_games(db: Connection, competition: Competition, games: list[FinalGame]) -> list[bool]:
    """Those that counted when the same bots were out, or else the field's own, up to an even result."""
    if (kept := remembered_kept_games(db, competition, _struck_ids(db, competition, games))) is not None:
        return kept
    field, kept = set(current_field(db, competition)), []
    games_each = Terms.of(competition).final_games
    played = Counter({bot.label: 0 for bot in _finalists(db, competition) if bot.label in field})
    for game in games:
        kept.append(field.issuperset(game.seating))
        played.update(played.keys() & game.seating if kept[-1] else ())
        if games_each <= min(played.values(), default=0) == max(played.values(), default=0):
            break
    return kept


def _make_up_tables(db: Connection, competition: Competition, kept: list[Seating]) -> list[Seating]:
    """Among those who can still play, until each finalist of them has at least its games."""
    played, erased = Counter(label for table in kept for label in table), erased_finalists(db, competition)
    picker, tables = TablePicker((), competition.rules), list[Seating]()
    for label in current_field(db, competition):
        if label not in erased:
            picker.add(label, games=played[label])
    finalists = [bot.label for bot in _finalists(db, competition) if bot.label in picker.games]
    games_each = Terms.of(competition).final_games
    while any(picker.games[label] < games_each for label in finalists) and (more := picker.pick()):
        tables += more
    return tables


def _games_each(competition: Competition, field: Sequence[str]) -> int:
    """A final that has been planned keeps its length, or its stored games would stop counting."""
    asked = Terms.of(competition).final_games
    if competition.planned_games or competition.closed_at:
        return asked
    return min(asked, MOST_GAMES * competition.rules.players // len(field))


def _shorten_if_too_long(db: Connection, competition: Competition) -> None:
    terms = Terms.of(competition)
    games_each = _games_each(competition, [bot.label for bot in _finalists(db, competition)])
    if games_each < terms.final_games:
        change_competition(db, competition, settings=asdict(replace(terms, final_games=games_each)))
        log_action(db, competition, SERVER, events.FinalShortened(terms.final_games, games_each, MOST_GAMES))


def _finalists(db: Connection, competition: Competition) -> list[StoredBot]:
    chosen = finalist_ids(db, competition)
    return [bot for bot in list_bots(db, competition) if bot.id in chosen]


def _entrants(found: list[Entry]) -> list[str]:
    return [entry.submission.label for entry in found if entry.submission and not entry.left_out]


def _filled(db: Connection, competition: Competition, field: list[str]) -> list[str]:
    """House bots only fill the seats that the entrants cannot."""
    struck = {bot.label for bot in list_bots(db, competition) if bot.state is State.STRUCK}
    fillers = [bot.name for bot in final_fillers() if bot.name not in struck and bot.name not in field]
    return field + fillers[: max(0, competition.rules.players - len(field))]


def _length(field: Sequence[str], rules: Rules, games_each: int) -> int:
    """Long enough that every finalist has its games, and each as many as the others."""
    step = rules.players // math.gcd(rules.players, len(field))
    tables_each = math.ceil(games_each / rules.players / step) * step
    return planned_games(field, rules, games=tables_each * len(field))


def _noting_revoked(db: Connection, found: list[Entry]) -> list[Entry]:
    """Revoking a token does not take a bot out of play, which an organiser may not expect."""
    with_tokens = {person.account_id for person in all_people(db) if person.token_hash}

    def noted(entry: Entry) -> Entry:
        if entry.left_out or entry.account.token_hash or entry.account.id in with_tokens:
            return entry
        warning = "its owner's token is revoked, but it plays unless you strike it out"
        return entry._replace(note="; ".join(filter(None, [entry.note, warning])))

    return list(map(noted, found))
