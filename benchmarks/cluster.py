"""Games a second on one Dask worker and on two, each pinned to a core, and a large local field."""

import contextlib
import subprocess
import tempfile
import time
from pathlib import Path

import psutil

from common import PITCH, TRIVIAL, trivial_bots
from support.commands import pitch_json, wait_until
from support.dask import Cluster

THINKING = TRIVIAL.replace(
    "        return view.legal_cards", "        sum(range(100_000))\n        return view.legal_cards"
)
WARM_UP, SECONDS = 10, 25


def start(folder: Path, *arguments: object) -> psutil.Popen:
    command = [*PITCH, "tournament", *arguments, "--data", folder]
    return psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def stored(folder: Path) -> int:
    return sum(each["games"] for each in pitch_json("status", "--data", folder)["competitions"])


def games_a_second(workers: int) -> float:
    with tempfile.TemporaryDirectory() as scratch, Cluster(folder := Path(scratch)) as cluster:
        for core in psutil.Process().cpu_affinity()[:workers]:
            cluster.plain_worker(prefix=["taskset", "-c", core])
        bots = trivial_bots(folder, source=THINKING)
        with start(folder, *bots, "--games", 1_000_000, "--scheduler", cluster.address) as run:
            wait_until(lambda: stored(folder))
            time.sleep(WARM_UP)
            before = stored(folder)
            time.sleep(SECONDS)
            rate = (stored(folder) - before) / SECONDS
            print(
                f"{workers} worker(s): {rate:.1f} games a second; "
                f"the coordinator holds {run.memory_info().rss >> 20} MB"
            )
            run.terminate()
    return rate


def large_field() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder, first, peak = Path(scratch), 0.0, 0
        began = time.perf_counter()
        with start(folder, *trivial_bots(folder, 40), "--games", 2000) as run:
            while run.poll() is None:
                first = first or (time.perf_counter() - began) * bool(stored(folder))
                with contextlib.suppress(psutil.Error):
                    peak = max(
                        peak, sum(each.memory_info().rss for each in [run, *run.children(recursive=True)])
                    )
                time.sleep(0.5)
        print(
            f"40 bots: the first game is stored after {first:.1f} s, "
            f"all after {time.perf_counter() - began:.0f} s, in {peak >> 20} MB"
        )


if __name__ == "__main__":
    least, middle, most = sorted(games_a_second(2) / games_a_second(1) for _ in range(3))
    print(f"two workers play {middle:.2f} times as many ({least:.2f} to {most:.2f}; target 1.7)")
    large_field()
