"""Creating a competition and changing its settings, with all that follows for its bots."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import asdict, replace
from typing import Any, NamedTuple

from sqlalchemy import Connection

from pitch_arena.hosting import events
from pitch_arena.hosting.competitions.announcements import describe
from pitch_arena.hosting.competitions.house_bots import house_field
from pitch_arena.hosting.competitions.lookup import FIRST_NAME, require_open
from pitch_arena.hosting.competitions.membership import people_in
from pitch_arena.hosting.competitions.terms import MOST_GAMES, TERMS, Terms
from pitch_arena.hosting.competitions.times import parse_deadline
from pitch_arena.hosting.entries.queries import submissions_in
from pitch_arena.hosting.entries.rechecks import check_again, check_conditions
from pitch_arena.hosting.entries.withdrawing import settle_guests
from pitch_arena.hosting.log import COMMAND_LINE, log_action
from pitch_arena.hosting.organising.course import STRICT, strictness_in_words, unchosen_gaps
from pitch_arena.hosting.organising.settings import Takes, differences
from pitch_arena.hosting.refusals import NotNow, Taken
from pitch_arena.names import checked_name, folded
from pitch_arena.pairings.keys import draw_key
from pitch_arena.play.run import table_rules
from pitch_arena.referee.clock import Clock
from pitch_arena.store.bots import add_bot, delete_bot, list_bots
from pitch_arena.store.competitions import (
    Competition,
    Phase,
    change_competition,
    create_competition,
    find_competition,
    games_counted,
    list_competitions,
)
from pitch_arena.store.recounting import delete_games
from pitch_arena.store.states import State
from pitch_arena.text import counted
from pitch_sdk import Rules


class Edit(NamedTuple):
    """What a change of settings did or, in a preview, would do."""

    competition: Competition
    warnings: list[str]
    effects: list[str]
    """All of it in sentences, with the warnings."""
    is_risky: bool
    """Whether games, entrants or bots may be lost by it."""


def open_competition(db: Connection, name: str, by: str = COMMAND_LINE) -> Competition:
    """With the usual rules and terms, for `configure` to change."""
    name = checked_name(name, "a competition")
    if any(folded(other.name) == folded(name) for other in list_competitions(db)):
        raise Taken(f"there is a competition called {name} already: choose another name")
    usual: dict[str, Any] = {"rules": Rules(), "clock": Clock(), "settings": asdict(Terms())}
    competition = create_competition(db, name, "hosted", key=draw_key(), **usual)
    log_action(db, competition, by, events.Created(name))
    _enter_house_bots(db, competition)
    return change_competition(db, competition, house_key=draw_key())


def create_first_competition(db: Connection) -> None:
    if not list_competitions(db, "hosted") and not find_competition(db, FIRST_NAME):
        open_competition(db, FIRST_NAME)


def change_settings(
    db: Connection, before: Competition, wanted: Mapping[str, Any], by: str = COMMAND_LINE
) -> Edit:
    """As `configure`, with an account of what that did."""
    games, warnings, losses = games_counted(db, before), list[str](), []
    after = configure(db, before, wanted, warnings.append, by)
    if after.rules != before.rules:
        losses.append(f"The ladder starts afresh, and loses the house bots' {counted(games, 'game')} so far.")
    if Terms.of(after).members_only and not Terms.of(before).members_only:
        losses.append(f"Only the {counted(len(people_in(db, after)), 'member')} that it has may enter.")
    changed = differences(before, after) + ["the description"] * (after.description != before.description)
    bots_may_fail = bool(warnings) and check_conditions(before) != check_conditions(after)
    effects = [*(f"This changes {each}." for each in changed), *losses, *warnings]
    return Edit(after, warnings, effects, bool(losses) or bots_may_fail)


def configure(
    db: Connection,
    competition: Competition,
    wanted: Mapping[str, Any],
    warn: Callable[[str], None],
    by: str = COMMAND_LINE,
) -> Competition:
    """`warn` is told what may not be meant. Once a competition is closed, only its description can change.

    `wanted` is by the names of `SETTINGS`, with `rules` and `players`. What is missing or None stays.
    As text, `rules` may name a file on this machine, so a page passes only `Rules`.
    """
    takes, deadline, description = wanted.get("takes"), wanted.get("deadline"), wanted.get("description")
    given = {
        "takes_uploads": takes and takes is not Takes.REMOTE,
        "takes_remote": takes and takes is not Takes.UPLOADS,
        **{name: wanted.get(name) for name in TERMS},
    }
    terms = Terms.of(competition).changed(**given)
    chosen = {*competition.chosen_terms, *(name for name in STRICT if given[name] is not None)}
    is_choosing = chosen != set(competition.chosen_terms)
    competition = change_competition(db, competition, chosen_terms=sorted(chosen))
    players = competition.rules.players
    changes: dict[str, Any] = {
        "rules": table_rules(
            wanted.get("rules") or competition.rules, wanted.get("players"), lambda _: players
        ),
        "clock": competition.clock.changed(*map(wanted.get, ("move_time", "bank", "start_time"))),
        "settings": asdict(terms),
        "deadline": parse_deadline(deadline, warn) if deadline else competition.deadline,
    }
    if terms.final_games > MOST_GAMES:  # even one table would be too many
        warn(f"A final has at most about {MOST_GAMES:,} games in all, so this one will be shortened.")
    if differences(competition, replace(competition, **changes)) or (description is None and not is_choosing):
        competition = edit(db, competition, warn, by, **changes)
    return competition if description is None else describe(db, competition, description, by)


def make_strict(
    db: Connection,
    competition: Competition,
    warn: Callable[[str], None],
    by: str,
    only: Collection[str] = STRICT,
) -> Competition:
    """When it becomes a course, or a course gets its class."""
    gaps = {name: value for name, value in unchosen_gaps(db, competition).items() if name in only}
    if not gaps:
        return competition
    warn(f"As a course, {competition.name} now {strictness_in_words(gaps)}. Its settings can undo that.")
    settings = asdict(Terms.of(competition).changed(**gaps))
    if competition.state is not Phase.OPEN:  # its final stands as it was played
        return change_competition(db, competition, settings=settings)
    return edit(db, competition, warn, by, settings=settings)


def edit(
    db: Connection, competition: Competition, warn: Callable[[str], None], by: str, **changes: Any
) -> Competition:
    """Set any of `Competition`'s fields. `warn` is told whose bots that touches."""
    require_open(competition)
    if changes.get("rules", competition.rules) != competition.rules:
        _drop_house_games(db, competition, changes["rules"])
    edited = change_competition(db, competition, **changes)
    if changed := differences(competition, edited):
        log_action(db, competition, by, events.Edited(tuple(changed)))
    _enter_house_bots(db, edited)
    is_for_others = Terms.of(edited).members_only != Terms.of(competition).members_only
    for effect in (
        *(settle_guests(db, edited) if is_for_others else ()),
        *check_again(db, competition, edited),
    ):
        warn(effect)
    return edited


def _enter_house_bots(db: Connection, competition: Competition) -> None:
    for bot in house_field(competition.rules):
        add_bot(db, competition, bot.name)


def _drop_house_games(db: Connection, competition: Competition, new_rules: Rules) -> None:
    """New rules start the ladder afresh."""
    if entered := [
        each for each in submissions_in(db, competition) if each.bot_id or each.state is not State.REJECTED
    ]:
        raise NotNow(
            f"{entered[0].owner} has entered {competition.name}, so its rules are fixed: "
            "create a new competition"
        )
    delete_games(db, competition)
    needed = {bot.name for bot in house_field(new_rules)}
    for bot in list_bots(db, competition):
        if bot.label not in needed:
            delete_bot(db, bot)
