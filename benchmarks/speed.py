"""The arena's speed, as ratios in one run. `make bench` installs the peers and runs it.

Each figure is the best of a few rounds, as other work on the machine can only slow one down.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from common import PITCH, decisions_in, seconds, trivial_bots
from support.commands import wait_until
from support.servers import Server

GAMES = 3000


def baseline(python: str, name: str) -> float:
    command = [python, str(Path(__file__).with_name("baselines.py")), name]
    return float(subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()[-1])


def match_rate(folder: Path, *options: str) -> float:
    """Decisions a second, start-up included."""
    record = folder / "games.jsonl"
    took = seconds(*PITCH, "match", *trivial_bots(folder), "--games", GAMES, "--record", record, *options)
    return decisions_in(record) / took


def hosted_rate(folder: Path) -> float:
    """Decisions a second in the final of four sandboxed bots, from `close` until every game is stored."""
    with Server(folder) as server:
        server.organise("competition", "create", "bench", "--games", 1, "--final-games", GAMES)
        for bot in trivial_bots(folder):
            server.entrant("bench").run("submit", bot)
        wait_until(lambda: not any(each["games_waiting"] for each in server.ask("status")["competitions"]))
        helpers = 3  # the pages, the reaper and the nursery: with only these, the bots are at rest
        wait_until(lambda: len(psutil.Process(server.process.pid).children(recursive=True)) <= helpers)
        began = time.perf_counter()
        server.organise("competition", "close", "bench")
        took = time.perf_counter() - began
        server.organise("export", "bench", "--record", folder / "all.jsonl")
    (folder / "final.jsonl").write_text("\n".join((folder / "all.jsonl").read_text().splitlines()[-GAMES:]))
    return decisions_in(folder / "final.jsonl") / took


def time_and_memory(folder: Path, games: int) -> tuple[float, int]:
    """Seconds, and the referee's peak in bytes."""
    command = [*PITCH, "match", *trivial_bots(folder), "--games", games, "--record", folder / "games.jsonl"]
    began, peak = time.perf_counter(), 0
    with psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as match:
        while match.poll() is None:
            peak = max(peak, match.memory_info().rss)
            time.sleep(0.1)
    return time.perf_counter() - began, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", help="a Python that has kaggle-environments and open_spiel")
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()

    def best(measure, *arguments):
        return max(measure(*arguments) for _ in range(options.rounds))

    def row(what: str, ours: float, beside: str, theirs: float, target: float) -> None:
        print(
            f"{what}: {ours:,.0f}/s. {beside}: {theirs:,.0f}/s. {ours / theirs:.2f} times (target {target})",
            flush=True,
        )

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        wire = best(match_rate, folder)
        row("pitch match", wire, "bare stream", best(baseline, sys.executable, "bare_stream"), 15)
        if options.peers:
            row("pitch match", wire, "kaggle-environments", best(baseline, options.peers, "kaggle"), 40)
            here = best(match_rate, folder, "--in-process")
            row("in process", here, "OpenSpiel", best(baseline, options.peers, "open_spiel"), 0.7)
        row("hosted", hosted_rate(folder), "pitch match", wire, 0.6)
        one_game = min(seconds(*PITCH, "match", "steady", "--games", 1) for _ in range(7))
        bare = min(seconds(sys.executable, "-c", "import grpc") for _ in range(7))
        print(
            f"one game: {one_game:.2f} s. import grpc: {bare:.3f} s. "
            f"{one_game / bare:.1f} times (target 8 or less)"
        )
        (short, small), (long, large) = time_and_memory(folder, GAMES), time_and_memory(folder, 10 * GAMES)
        print(f"ten times the games: {long / short:.1f} times the time, {large / small:.2f} times the memory")


if __name__ == "__main__":
    main()
