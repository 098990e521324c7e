"""How fast the pages answer with many games stored, and how fast the store takes and rates games."""

import argparse
import random
import statistics
import tempfile
import time
import timeit
from dataclasses import replace
from pathlib import Path
from urllib.request import urlopen

from common import PITCH, seconds, trivial_bots
from pitch_arena.pairings.fixtures import game_id
from pitch_arena.records.reading import read_records
from pitch_arena.records.record import Played
from pitch_arena.records.writing import RecordFile
from pitch_arena.referee.clock import Clock
from pitch_arena.serving.pages_process import serving_pages
from pitch_arena.store.competitions import create_competition
from pitch_arena.store.database import Store
from pitch_arena.store.recording import add_games
from pitch_arena.store.standings import current_standings
from pitch_sdk import Rules

NAMES = [f"bot{number}" for number in range(100)]
AT_ONCE = 2000


def fill(store: Store, samples: list, games: int) -> None:
    """Real games, under new ids and names."""
    with store.writing() as db:
        competition = create_competition(db, "big", "local", rules=Rules(), clock=Clock(), key=bytes(32))
    rng, storing, rating = random.Random(1), 0.0, 0.0
    for first in range(0, games, AT_ONCE):
        records = [
            replace(rng.choice(samples), id=game_id(first + number + 1), bots=tuple(rng.sample(NAMES, 4)))
            for number in range(AT_ONCE)
        ]
        began = time.perf_counter()
        add_games(store, competition, [Played(record, (0.001,) * 4) for record in records])
        storing += time.perf_counter() - began
        if (first + AT_ONCE) % (games // 10) < AT_ONCE:
            began = time.perf_counter()
            current_standings(store, competition)
            rating = time.perf_counter() - began
    print(
        f"stored {games / storing:,.0f} games a second; rating all {games:,} takes {rating:.2f} s", flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1_000_000)
    parser.add_argument("--db", help="an empty PostgreSQL database, in place of SQLite")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        file = folder / "games.jsonl"
        seconds(*PITCH, "match", *trivial_bots(folder), "--games", 500, "--in-process", "--record", file)
        samples = list(read_records(file))
        with Store.open(folder, options.db) as store:
            fill(store, samples, options.games)
        if not options.db:
            size = sum(path.stat().st_size for path in folder.glob("pitch.db*") if path.is_file())
            hands = statistics.mean(len(record.hands) for record in samples)
            print(f"{size / options.games:.0f} bytes a game of {hands:.1f} hands")

        bot = "/c/big/bots/bot7"
        paths = ["/", "/c/big", bot, f"{bot}?opponent=bot8&result=won", f"{bot}?faults=1", "/c/big/games"]
        with serving_pages(folder, options.db, "127.0.0.1", 0) as pages:
            pages.open("127.0.0.1:1").result()
            site = pages.address
            urlopen(site).read()
            for path in [*paths, f"/c/big/games/{game_id(options.games // 2)}", "/c/big/standings.csv"]:
                times = [
                    timeit.timeit(lambda path=path: urlopen(site + path).read(), number=1) for _ in range(9)
                ]
                print(
                    f"{path}: median {statistics.median(times) * 1000:.0f} ms, "
                    f"worst {max(times) * 1000:.0f} ms"
                )

        with RecordFile(file) as records:
            for number in range(100_000):
                records.write(replace(samples[number % 500], bots=tuple(random.sample(NAMES, 4))))
        print(f"pitch ratings, on 100,000 records of 100 bots: {seconds(*PITCH, 'ratings', file):.1f} s")


if __name__ == "__main__":
    main()
