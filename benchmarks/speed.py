"""The arena's speed, as ratios in one run. `make bench` installs the peers and runs it.

A shared machine's speed drifts, so each ratio is taken within a round, and the median round is given.
Figures are decisions a second, or seconds.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import psutil

from common import PITCH, ROOT, decisions_in, seconds, trivial_bots
from pitch_arena.launch.packaging.starters import write_starter
from support.commands import wait_until
from support.servers import Server

GAMES = 3000
RATIOS = [
    ("match", "bare stream", "15 or more"),
    ("match", "kaggle-environments", "40 or more"),
    ("in process", "OpenSpiel", "0.7 or more"),
    ("match", "in process", "none"),
    ("C++ match", "match", "0.9 or more"),
    ("hosted", "match", "0.6 or more"),
    ("one game", "import grpc", "5 or less"),
]
TRIVIAL_CPP = """\
#include "pitch.hpp"

struct Trivial : pitch::Bot {
    int bid(const pitch::View& view) override {
        return std::count(view.legal_bids.begin(), view.legal_bids.end(), 1) ? 1 : 0;
    }
    pitch::Card play(const pitch::View& view) override { return view.legal_cards[0]; }
};

int main() { pitch::run<Trivial>(); }
"""
# Each checkout runs these with its own copy of this file, so they use only what the release's copy has.
BESIDE_RELEASE = {
    "match, decisions a second": "match_rate(Path(sys.argv[1]))",
    "hosted final, decisions a second": "hosted_rate(Path(sys.argv[1]))",
    "one game, seconds": "min(seconds(*PITCH, 'match', 'steady', '--games', 1) for _ in range(5))",
}


def baseline(python: str, name: str) -> float:
    command = [python, str(Path(__file__).with_name("baselines.py")), name]
    return float(subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()[-1])


def match_rate(folder: Path, *options: str) -> float:
    return rate_of(folder, *trivial_bots(folder), *options)


def cpp_match_rate(folder: Path) -> float:
    """The same bots in C++, on the starter's helper. Their build is not counted."""
    bot = Path(tempfile.mkdtemp(dir=folder))
    write_starter(bot, "cpp")
    (bot / "bot.cpp").write_text(TRIVIAL_CPP)
    seconds(*PITCH, "match", bot, "--games", 1)
    return rate_of(folder, *[f"bot{number}={bot}" for number in range(4)])


def rate_of(folder: Path, *arguments: object) -> float:
    """A match's decisions a second, start-up included."""
    record = folder / "games.jsonl"
    took = seconds(*PITCH, "match", *arguments, "--games", GAMES, "--record", record)
    return decisions_in(record) / took


def hosted_rate(folder: Path) -> float:
    """Decisions a second in the final of four sandboxed bots, from `close` until every game is stored."""
    with Server(folder) as server:
        server.organise("competition", "create", "bench", "--games", 1, "--final-games", GAMES)
        for bot in trivial_bots(folder):
            server.entrant("bench").run("submit", bot)
        wait_until(lambda: not any(each["games_waiting"] for each in server.ask("status")["competitions"]))
        helpers = 3  # the pages, the reaper and the fork server: with only these, no bot is running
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


def measure_all(folder: Path, peers: str | None) -> dict[str, float]:
    """One round. Each figure is taken straight after the one that it is compared with."""
    figures = {"bare stream": baseline(sys.executable, "bare_stream"), "match": match_rate(folder)}
    figures["C++ match"] = cpp_match_rate(folder)
    if peers:
        figures["kaggle-environments"] = baseline(peers, "kaggle")
        figures["OpenSpiel"] = baseline(peers, "open_spiel")
    figures["in process"] = match_rate(folder, "--in-process")
    figures["import grpc"] = min(seconds(sys.executable, "-c", "import grpc") for _ in range(5))
    figures["one game"] = min(seconds(*PITCH, "match", "steady", "--games", 1) for _ in range(5))
    figures["hosted"] = hosted_rate(Path(tempfile.mkdtemp(dir=folder)))
    return figures


def measure_in(checkout: Path, expression: str, scratch: Path) -> float:
    """One figure, from a checkout's own Python and its own benchmarks."""
    program = f"from speed import *; print({expression})"
    command = [checkout / ".venv/bin/python", "-c", program, tempfile.mkdtemp(dir=scratch)]
    # Both get cached bytecode, as an installed copy has, and neither checkout is written to.
    caching = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(scratch / "bytecode")}
    output = subprocess.check_output(command, cwd=checkout / "benchmarks", env=os.environ | caching)
    return float(output.split()[-1])


def compare_with_release(release: Path, rounds: int, scratch: Path) -> None:
    here = ROOT.resolve()
    for name, expression in BESIDE_RELEASE.items():
        ours, theirs = [], []
        order = [(here, ours), (release, theirs)]
        for checkout, _ in order:
            measure_in(checkout, expression, scratch)  # fills the caches
        for _ in range(rounds):
            for checkout, figures in order:
                figures.append(measure_in(checkout, expression, scratch))
            order.reverse()
        print(f"{name}: {describe('here', ours, 'release', theirs)}", flush=True)


def describe(our_name: str, ours: list[float], their_name: str, theirs: list[float]) -> str:
    ratios = [first / second for first, second in zip(ours, theirs, strict=True)]
    return (
        f"{our_name}: {median(ours):,.6g}. {their_name}: {median(theirs):,.6g}. "
        f"{median(ratios):.2f} times ({min(ratios):.2f} to {max(ratios):.2f})"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", help="a Python that has kaggle-environments and open_spiel")
    parser.add_argument("--release", type=Path, help="compare only with this checkout, which has a .venv")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if options.release:
            compare_with_release(options.release.resolve(), options.rounds, folder)
            return
        rounds = [measure_all(folder, options.peers) for _ in range(options.rounds)]
        for ours, theirs, target in RATIOS:
            if theirs in rounds[0]:
                first, second = ([each[name] for each in rounds] for name in (ours, theirs))
                print(f"{describe(ours, first, theirs, second)}. Target: {target}", flush=True)
        (short, small), (long, large) = time_and_memory(folder, GAMES), time_and_memory(folder, 10 * GAMES)
        print(f"ten times the games: {long / short:.1f} times the time, {large / small:.2f} times the memory")


if __name__ == "__main__":
    main()
