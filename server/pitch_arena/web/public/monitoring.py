"""`/healthz` and `/metrics`. They need no sign-in, so they name no person, bot or path."""

import asyncio
import shutil
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from fastapi import Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.exposition import choose_encoder
from prometheus_client.registry import Collector, CollectorRegistry

from pitch_arena.errors import ArenaError
from pitch_arena.hosting.competitions.lookup import hosted_competitions
from pitch_arena.hosting.log import list_actions
from pitch_arena.hosting.results.status import figures_of
from pitch_arena.launch.packaging.members import MAX_UPLOAD_BYTES
from pitch_arena.store.database import Store
from pitch_arena.web.site import Site
from pitch_arena.web.visits import Router

router = Router()
_SCHEDULER_SECONDS = 15  # it beats at least once a second
_STORE_SECONDS = 5
_LEAST_ROOM = 2 * MAX_UPLOAD_BYTES  # the store writes an upload to its log first
_prober = ThreadPoolExecutor(1)  # so that probes of a stuck store cannot use up the pages' threads
_GAUGES = {
    "games": "Games that count. A strike lowers it.",
    "games_waiting": "Games that the ladder or the final has yet to play, at least.",
    "checks_waiting": "Submissions that wait for their check, or are in it.",
    "suspended_bots": "Bots that are suspended now.",
    "remote_bots": "Remote bots that are connected.",
}


@router.page("/healthz")
async def health(request: Request) -> Response:
    site: Site = request.app.state.site
    problems = []
    if not await _store_works(site.store):
        problems.append("the store cannot be used")
    elif await asyncio.wrap_future(_prober.submit(_is_short_of_room, site)):
        problems.append("a disk is too full to take uploads")
    if not site.heartbeat or site.heartbeat.age > _SCHEDULER_SECONDS:
        problems.append(f"the scheduler has not run in the last {_SCHEDULER_SECONDS} s")
    return PlainTextResponse("\n".join(problems or ["ok"]) + "\n", 503 if problems else 200)


@router.page("/metrics")
def metrics(request: Request) -> Response:
    registry = CollectorRegistry()
    registry.register(_ArenaCollector(request.app.state.site))
    encode, media_type = choose_encoder(request.headers.get("accept", ""))
    return Response(encode(registry), media_type=media_type)


def _is_short_of_room(site: Site) -> bool:
    """A quota, or the disk of a PostgreSQL server, shows only when a write fails."""
    if site.heartbeat and site.heartbeat.disk_was_full:
        return True
    if site.store.file and shutil.disk_usage(site.store.file.parent).free < _LEAST_ROOM:
        return True
    return shutil.disk_usage(tempfile.gettempdir()).free < MAX_UPLOAD_BYTES


async def _store_works(store: Store) -> bool:
    def probe() -> bool:
        with store.writing():  # nothing is written, but this waits as a submission would
            pass
        return store.revision() is not None

    try:
        async with asyncio.timeout(_STORE_SECONDS):
            return await asyncio.wrap_future(_prober.submit(probe))
    except (ArenaError, TimeoutError):
        return False


class _ArenaCollector(Collector):
    """Reads the figures when they are asked for."""

    def __init__(self, site: Site) -> None:
        self._site = site

    def collect(self) -> Iterator[Metric]:
        yield from self._of_competitions()
        if heartbeat := self._site.heartbeat:
            lag = "The most that the referee's event loop was late in the last minute."
            yield GaugeMetricFamily("pitch_referee_lag_seconds", lag, heartbeat.lag)
            age = "Time since the scheduler last ran."
            yield GaugeMetricFamily("pitch_scheduler_heartbeat_age_seconds", age, heartbeat.age)

    def _of_competitions(self) -> list[Metric]:
        labels = ["competition"]
        gauges = {
            name: GaugeMetricFamily(f"pitch_{name}", text, labels=labels) for name, text in _GAUGES.items()
        }
        faults = CounterMetricFamily("pitch_faults", "Faults in stored games.", labels=[*labels, "kind"])
        suspensions = CounterMetricFamily("pitch_suspensions", "Times a bot was suspended.", labels=labels)
        with self._site.store.reading() as db:
            for competition in hosted_competitions(db):
                figures = figures_of(db, competition, is_serving=True)
                figures["suspended_bots"] = len(figures["suspended"])
                figures["remote_bots"] = len(figures["remote_bots"])
                for name, gauge in gauges.items():
                    gauge.add_metric([competition.name], figures[name])
                for kind, count in figures["faults"].items():
                    faults.add_metric([competition.name, kind], count)
                suspensions.add_metric([competition.name], len(list_actions(db, competition, "suspend")))
        return [*gauges.values(), faults, suspensions]
