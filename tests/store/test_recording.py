import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache

import pytest

from pitch_arena.pairings.fixtures import match_fixtures
from pitch_arena.ratings.details import Details
from pitch_arena.ratings.standings import standings
from pitch_arena.ratings.tally import Tally
from pitch_arena.store import games, totals
from pitch_arena.store.bots import list_bots, set_state, versions_named
from pitch_arena.store.competitions import games_counted
from pitch_arena.store.games import all_games, find_game, unplayed
from pitch_arena.store.recording import add_games
from pitch_arena.store.recounting import strike_out
from pitch_arena.store.standings import current_standings
from pitch_arena.store.states import ByOrganiser, State
from pitch_sdk import Rules
from support.records import KEY, NAMES, random_record, random_records
from support.stores import as_played, new_competition, store_records

TABLES = [Rules(), Rules(players=2, max_hands=1), Rules.preset("partnership"), Rules(players=7, low="holder")]


@cache
def mixed_games(count, rules):
    """Changing tables, with faults, a game that nobody wins, and a bot that partners itself."""
    rng = random.Random(count)
    records = []
    for number in range(count):
        bots = rng.sample([*NAMES, "héloïse", "名人"], rules.players)
        if rules.teams and number % 3 == 0:
            bots[2] = bots[0]
        faulted = range(rules.players) if number == 4 else [1] * (number % 7 == 0)
        records.append(random_record(f"g-{number:06}", bots, rules, faulted))
    return records


def all_totals(store, competition):
    with store.reading() as db:
        return (
            totals.stored_tally(db, competition, "ladder"),
            totals.stored_details(db, competition, "ladder").counts,
            totals.mean_move_times(db, competition, "ladder"),
            totals.head_to_head(db, competition, "ladder", NAMES),
        )


def test_games_come_back_as_they_went_in_and_their_totals_are_a_fresh_count(store):
    for number, rules in enumerate(TABLES):
        competition, records = new_competition(store, f"c{number}", rules=rules), mixed_games(20, rules)
        store_records(store, competition, records[9:])
        store_records(store, competition, records[:9])

        assert list(all_games(store, competition)) == records
        tally, details, _, _ = all_totals(store, competition)
        assert tally == Tally.of(record.result() for record in records)
        assert details == Details(records).counts


def test_a_game_that_arrives_twice_is_counted_once(store):
    competition, records = new_competition(store), random_records(6)
    assert store_records(store, competition, records[:4] + records[:1]) == 4
    assert store_records(store, competition, records) == 2
    assert store_records(store, competition, records, "final") == 0
    assert all_totals(store, competition)[0] == Tally.of(record.result() for record in records)


def test_writers_at_once_lose_nothing_and_count_nothing_twice(store):
    competition, records = new_competition(store), random_records(24)
    overlapping = [records[first : first + 6] for first in range(0, 24, 2)]
    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(lambda some: store_records(store, competition, some), overlapping)) == 24
    assert all_totals(store, competition)[0] == Tally.of(record.result() for record in records)


def test_a_call_that_fails_stores_none_of_its_games(store, monkeypatch):
    competition = new_competition(store)
    monkeypatch.setattr(totals.Sums, "_meetings", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        add_games(store, competition, as_played(random_records(3)))
    with store.reading() as db:
        assert (find_game(db, competition, "g-000001"), games_counted(db, competition)) == (None, 0)
        assert list_bots(db, competition) == []


def test_head_to_head_counts_opponents_only_and_move_times_are_means(store):
    rules = Rules(teams=True)
    competition = new_competition(store, rules=rules)
    game = random_record(rules=rules)
    outcomes = [(0, 1, 0, 1), (0, 1, 0, 1), (1, 0, 1, 0), (0, 0, 0, 0)]
    records = [replace(game, id=f"g-{n}", ranks=ranks) for n, ranks in enumerate(outcomes)]
    store_records(store, competition, records)

    _, _, move_times, meetings = all_totals(store, competition)
    assert (meetings["ann", "bob"], meetings["dan", "cat"]) == ((4, 2, 1), (4, 1, 2))
    assert ("ann", "cat") not in meetings
    assert move_times == pytest.approx({"ann": 0.001, "bob": 0.002, "cat": 0.003, "dan": 0.004})


def test_export_is_in_the_order_of_ids_across_pages_and_past_a_million(store, monkeypatch):
    monkeypatch.setattr(games, "PAGE", 2)
    competition, ids = new_competition(store), ["g-000002", "g-000010", "g-999999", "g-1000000", "g-1000001"]
    store_records(store, competition, [random_record(game_id) for game_id in reversed(ids)])
    assert [record.id for record in all_games(store, competition)] == ids


def test_a_resumed_run_is_given_only_the_missing_fixtures(store, monkeypatch):
    monkeypatch.setattr(games, "PAGE", 4)
    competition, records = new_competition(store), random_records(10)
    store_records(store, new_competition(store, "another"), records)
    store_records(store, competition, records[::2])
    missing = unplayed(store, competition, match_fixtures(NAMES[:4], 10, KEY))
    assert [fixture.id for fixture in missing] == [record.id for record in records[1::2]]


def test_striking_bots_out_is_as_if_their_games_had_not_been_played(store):
    records = mixed_games(40, Rules())
    competition, without = new_competition(store), new_competition(store, "without")
    kept = [record for record in records if not {"ann", "bob"} & set(record.bots)]
    store_records(store, without, kept)

    store_records(store, competition, records[:30])
    assert "ann" in [row.name for row in current_standings(store, competition).rows]
    with store.writing() as db:
        ann, bob = (versions_named(db, competition, name)[0] for name in ("ann", "bob"))
        assert strike_out(db, competition, ann, ByOrganiser("shared cards")) == sum(
            "ann" in r.bots for r in records[:30]
        )
        strike_out(db, competition, bob, ByOrganiser())
        assert strike_out(db, competition, bob, ByOrganiser()) == 0
        set_state(db, bob, State.ACTIVE)
    store_records(store, competition, records[30:])

    assert all_totals(store, competition) == all_totals(store, without)
    assert list(all_games(store, competition)) == kept
    assert current_standings(store, competition) == standings(Tally.of(record.result() for record in kept))
