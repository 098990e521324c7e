"""Filling a store with real games."""

from pitch_arena.records.record import Played
from pitch_arena.referee.clock import Clock
from pitch_arena.store.competitions import create_competition
from pitch_arena.store.recording import add_games
from pitch_sdk import Rules
from support.records import KEY


def new_competition(store, name="league", kind="local", rules=None, **options):
    with store.writing() as db:
        return create_competition(db, name, kind, rules=rules or Rules(), clock=Clock(), key=KEY, **options)


def as_played(records):
    """Seat 0 takes 1 ms a move, seat 1 takes 2 ms, and so on."""
    return [
        Played(record, tuple(0.001 * (seat + 1) for seat in range(len(record.bots)))) for record in records
    ]


def store_records(store, competition, records, stage="ladder"):
    return add_games(store, competition, as_played(records), stage)
