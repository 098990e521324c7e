"""A final ends in an even, lasting result, and a slip can be undone."""

import json
import shutil
from collections import Counter
from types import SimpleNamespace
from urllib.request import urlopen

import pytest

from pitch_arena.hosting.finals import plan as final
from pitch_arena.hosting.finals.closing import begin_closing
from pitch_arena.hosting.finals.id_secrets import published_id_secrets
from pitch_arena.hosting.finals.plan import _plan
from pitch_arena.pairings.keys import key_hash
from pitch_arena.records.reading import read_records
from pitch_arena.store.competitions import competition_named
from pitch_arena.store.database import Store
from pitch_sdk import Rules
from support.bots import write_bot
from support.classes import Class
from support.commands import pitch, pitch_json, wait_until
from support.servers import Server, needs_sandbox

pytestmark = pytest.mark.shared_server(quick_only=True)


def enter(server, cup, names, **script):
    for name in names:
        account = server.entrant(cup).name
        server.organise(
            "competition", "submit", cup, account, write_bot(server.folder / f"{name}.py", **script)
        )


def games_by_bot(server, cup):
    return {name: row["games"] for name, row in server.rows(cup).items()}


def exported(server, cup):
    server.organise("export", cup, "--record", server.folder / "games")
    return list(read_records(server.folder / "games"))


def first_hands(records):
    return {record.hands[0].cards for record in records}


def log_of(server, cup):
    return server.ask("competition", "log", cup)["actions"]


@pytest.mark.parametrize("rules", [Rules(), Rules(players=2), Rules(players=7), Rules(teams=True)], ids=str)
@pytest.mark.parametrize(("size", "struck"), [(8, 1), (9, 2), (13, 3), (30, 1)])
def test_after_any_strike_every_finalist_has_as_many_games_in_each_seat(rules, size, struck):
    finalists = tuple(f"bot{number}" for number in range(size))
    whole, field = _plan(finalists, finalists, rules, 100), finalists[struck:]
    plan = _plan(finalists, field, rules, 100)
    by_seat = Counter(place for table in plan for place in enumerate(table))
    assert {bot for _, bot in by_seat} == set(field)
    assert len(set(by_seat.values())) == 1
    assert 100 <= len(plan) * rules.players / len(field) <= 200
    assert Counter(filter(set(field).issuperset, whole)) <= Counter(plan)


@pytest.mark.slow
def test_with_no_server_a_strike_after_the_close_plays_what_is_missing_and_can_be_undone(tmp_path):
    needs_sandbox()
    server = Server(tmp_path)
    enter(server, cup := server.first, "abcde")
    server.organise("competition", "edit", cup, "--final-games", 16)
    server.organise("competition", "close", cup)
    result, kept = (
        server.ask("ratings", cup),
        [each for each in exported(server, cup) if "e@1" not in each.bots],
    )
    assert games_by_bot(server, cup) == dict.fromkeys("abcde", 16)

    preview = server.organise("competition", "strike", cup, "e", "--dry-run").stdout
    assert all(part in preview for part in ("Would strike out e, and its 16 games", "12 more games", "d@1"))
    assert (server.ask("ratings", cup), log_of(server, cup)[-1]["action"]) == (result, "close")

    server.organise("competition", "strike", cup, "e", "--reason", "copied code")
    assert games_by_bot(server, cup) == dict.fromkeys("abcd", 16)
    assert exported(server, cup)[: len(kept)] == kept
    assert server.ask("ratings", cup) == pitch_json("ratings", tmp_path / "games")
    assert "UTC: e@1 was struck out (copied code)" in server.organise("ratings", cup).stderr
    assert log_of(server, cup)[-1]["replaced_result"] == result

    server.organise("competition", "reinstate", cup, "e")
    assert server.ask("ratings", cup) == result


@pytest.mark.slow
def test_a_final_goes_on_without_struck_house_bots_and_stops_playing_a_struck_finalist(server):
    cup = server.competition("--final-games", 40, "--games", 1)
    enter(server, cup, ["stays"])
    enter(server, cup, ["goes"], bid="time.sleep(0.01)")
    server.organise("competition", "strike", cup, "steady")
    server.organise("competition", "edit", cup, "--final-games", 100_000)
    server.organise("competition", "close", cup, "--no-wait")
    wait_until(lambda: f"{cup}: the final is on" in server.log() and server.games_of(cup, "goes"))
    server.organise("competition", "strike", cup, "goes")
    server.await_games(cup, "random")
    assert set(server.rows(cup)) == {"stays", "bold", "timid", "random"}

    server.organise("competition", "reopen", cup)
    server.organise("competition", "edit", cup, "--final-games", 8)
    server.organise("competition", "close", cup)
    assert games_by_bot(server, cup) == dict.fromkeys(["stays", "bold", "timid", "random"], 8)


def test_reopening_keeps_the_old_result_and_deals_new_cards_in_the_grading_games_too(server, tmp_path):
    cup = server.competition("--games", 1, "--final-games", 8)
    (ann := server.entrant(cup)).run("submit", write_bot(tmp_path / "mine.py"))

    def house_key():
        with Store.open(server.data) as store, store.reading() as db:
            return competition_named(db, cup).house_key

    key = server.organise("competition", "close", cup).stderr.split()[-1]
    result, old_games, old_house_key = server.ask("ratings", cup), exported(server, cup), house_key()
    server.organise("competition", "reopen", cup, "--reason", "<b>a day early</b>")
    assert log_of(server, cup)[-1]["replaced_result"] == result
    assert "The result that was replaced" in server.organise("competition", "log", cup).stdout
    assert "was reopened (<b>a day early</b>)" in ann.run("ratings").stderr
    assert "(&lt;b&gt;a day early&lt;/b&gt;)" in urlopen(f"{server.pages}/c/{cup}").read().decode()
    assert old_games[-1].id in ann.run("replay", "--game", old_games[-1].id[:8]).stdout
    assert "open already" in server.organise("competition", "reopen", cup, status=1).stderr

    ann.run("submit", write_bot(tmp_path / "mine.py", top="# mended"))
    assert server.organise("competition", "close", cup).stderr.split()[-1] == key
    assert server.rows(cup)["mine"]["version"] == 2
    assert first_hands(exported(server, cup)[-8:]).isdisjoint(first_hands(old_games))
    assert len({house_key(), old_house_key, bytes.fromhex(key), None}) == 4

    with Store.open(server.data) as store, store.reading() as db:
        first, second = published_id_secrets(db, competition_named(db, cup))
    assert key_hash(bytes.fromhex(second.secret)) == second.hash
    verify = "verify", server.folder / "games", "--key", key, "--id-secret", first.secret
    assert "none of the secrets" in pitch(*verify, status=1).stdout
    pitch(*verify, "--id-secret", second.secret)


def test_a_restored_backup_deals_no_card_again(tmp_path):
    server = Server(tmp_path)
    server.organise("competition", "edit", server.first, "--final-games", 8)
    pitch("db", "copy", server.data, tmp_path / "backup.db")
    finals = []
    for _ in range(2):
        key = server.organise("competition", "close", server.first, "--no-sandbox").stderr.split()[-1]
        finals.append(exported(server, server.first))
        pitch("verify", tmp_path / "games", "--key", key)
        shutil.rmtree(server.data)
        server.data.mkdir()
        shutil.copy(tmp_path / "backup.db", server.data / "pitch.db")
    assert [len(final) for final in finals] == [8, 8]
    assert first_hands(finals[0]).isdisjoint(first_hands(finals[1]))


def test_a_bot_in_its_first_check_can_be_struck_and_a_revoked_entrant_is_pointed_out(tmp_path):
    needs_sandbox()
    server = Server(tmp_path)
    ann, cup = server.entrant(server.first), server.first
    submit = "competition", "submit", cup, ann.name, write_bot(tmp_path / "early.py")
    server.organise(*submit)
    server.organise("competition", "strike", cup, "Early", "--reason", "copied")
    assert "early@1 is struck: copied" in server.organise("competition", "close", cup, "--dry-run").stdout
    assert "has struck early out" in server.organise(*submit, status=1).stderr
    assert (
        "valid text"
        in server.organise("competition", "strike", cup, "bold", "--reason", "\udcff", status=2).stderr
    )
    server.organise("competition", "reinstate", cup, "early")
    with server:
        server.await_games(cup, "early", 1)
    server.organise("user", "revoke", ann.name)
    (entry,) = server.ask("competition", "close", cup, "--dry-run")["entries"]
    assert (entry["bot"], "token is revoked" in entry["note"]) == ("early@1", True)
    assert [each["action"] for each in server.ask("competition", "log")["actions"]] == [
        *("create", "edit", "strike"),  # the first competition, without master
        *("add user", "submit", "strike", "reinstate", "revoke"),
    ]
    assert ann.token not in json.dumps(server.ask("competition", "log"))


def test_the_rules_can_change_until_someone_has_entered_and_the_ladder_starts_afresh(server, tmp_path):
    cup = server.competition("--players", 6)
    server.await_games(cup, "steady-3")
    server.organise("competition", "edit", cup, "--players", 3)
    server.await_games(cup, "steady")
    assert {record.rules.players for record in exported(server, cup)} == {3}
    assert "steady-3" not in server.rows(cup)
    server.entrant(cup).run("submit", write_bot(tmp_path / "first.py"))
    assert "rules are fixed" in server.organise("competition", "edit", cup, "--players", 4, status=1).stderr


def test_a_final_that_is_too_long_to_plan_is_shortened_and_says_so(data, monkeypatch):
    monkeypatch.setattr(final, "MOST_GAMES", 600)
    course = Class(data)
    assert "will be shortened" in pitch("competition", "edit", "spring", "--final-games", 10**7).stderr
    for name in "abcdefgh":
        pitch("user", "add", name)
        course.enter(name, name)
    foreseen = pitch("competition", "close", "spring", "--dry-run").stdout
    assert "8 bots, 600 games" in foreseen and "shorter than was asked" in foreseen

    with course.writing() as (db, competition):
        final.choose_finalists(db, begin_closing(db, competition))
        assert len(final.recount(db, competition)) == 600
        monkeypatch.setattr(final, "MOST_GAMES", 100)  # as for a long final that an older version planned
        final.choose_finalists(db, competition)
        assert len(final.recount(db, competition)) == 600
    assert "games in the final from 10,000,000 to 300" in pitch("competition", "log", "spring").stdout


def test_agreeing_to_close_early_ends_extensions_but_does_not_give_up_on_remote_bots(data, monkeypatch):
    course = Class(data, "--deadline", "2999-01-01 UTC")
    pitch("user", "add", "ann")
    pitch("competition", "extend", "spring", "ann", "2999-02-01 UTC")
    terminal = SimpleNamespace(stdin=SimpleNamespace(isatty=lambda: True))
    monkeypatch.setattr("pitch_arena.cli.asking.sys", terminal)
    pitch("competition", "close", "spring", "--no-wait", input="y\n")
    with course.writing() as (_, competition):
        assert (competition.state, competition.is_forced) == ("final", False)
