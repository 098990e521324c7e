import signal
import sqlite3
import time
from contextlib import closing

import pytest
from prometheus_client.parser import text_string_to_metric_families

from support.bots import write_bot
from support.browser import http_client
from support.commands import wait_until

pytestmark = pytest.mark.shared_server(quick_only=True)


def figures(server, competition=None):
    """By name, added up over any other labels."""
    totals = {}
    for family in text_string_to_metric_families(http_client(server.pages).get("/metrics").text):
        for sample in family.samples:
            if sample.labels.get("competition") == competition:
                totals[sample.name] = totals.get(sample.name, 0) + sample.value
    return totals


def health(server):
    reply = http_client(server.pages).get("/healthz")
    return reply.status_code, reply.text.strip()


def test_probes_write_nothing_to_an_idle_store(server):
    wait_until(lambda: figures(server, server.first)["pitch_games_waiting"] == 0)
    with closing(sqlite3.connect(server.data / "pitch.db")) as db:

        def last_beat():
            assert health(server) == (200, "ok")
            return time.monotonic() - figures(server)["pitch_scheduler_heartbeat_age_seconds"]

        def nothing_is_written_over_two_seconds_of_beats():
            before, first_beat = db.execute("PRAGMA data_version").fetchone(), last_beat()
            wait_until(lambda: last_beat() > first_beat + 2)
            return db.execute("PRAGMA data_version").fetchone() == before

        wait_until(nothing_is_written_over_two_seconds_of_beats, 30)


@pytest.mark.slow
def test_metrics_count_games_faults_and_suspensions_and_name_nobody(server, tmp_path):
    cup = server.competition("--games", 40)
    entrant = server.entrant(cup, "Team Rocket")
    remote = entrant.connect(write_bot(tmp_path / "fickle.py", bid="return 99"), "fickle")
    try:
        wait_until(lambda: figures(server, cup)["pitch_suspensions_total"] == 1)
    finally:
        remote.kill()
        remote.communicate()
    now = figures(server, cup)
    assert (now["pitch_suspended_bots"], now["pitch_checks_waiting"]) == (1, 0)
    assert 10 < now["pitch_faults_total"] <= now["pitch_games"]
    text = http_client(server.pages).get("/metrics").text
    assert [word for word in ("Rocket", "fickle", str(server.data)) if word in text] == []


@pytest.mark.slow
def test_health_fails_while_the_store_or_the_scheduler_is_stuck_and_the_lag_shows_it(server):
    server.process.send_signal(signal.SIGSTOP)
    try:
        wait_until(lambda: "scheduler" in health(server)[1])
        assert health(server)[0] == 503
    finally:
        server.process.send_signal(signal.SIGCONT)
    wait_until(lambda: health(server) == (200, "ok"))
    wait_until(lambda: figures(server)["pitch_referee_lag_seconds"] > 10, 20)

    with closing(sqlite3.connect(server.data / "pitch.db", timeout=60)) as other_program:
        other_program.execute("BEGIN IMMEDIATE")
        assert health(server) == (503, "the store cannot be used")
    wait_until(lambda: health(server) == (200, "ok"))
