"""Which bots are held as copies of a house bot, each judged several times on fresh deals.

With --entries: how long `pitch competition similar` takes for a class, beside one match of as many hands.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

from common import PITCH, ROOT, seconds
from pitch_arena.hosting.accounts.accounts import add_user
from pitch_arena.hosting.entries.submissions import Code, Upload, accept_upload, settle_check
from pitch_arena.hosting.organising.changes import open_competition
from pitch_arena.hosting.similarity.copies import HELD_FROM, house_play_in, likeness_to
from pitch_arena.hosting.similarity.given import manuals_example
from pitch_arena.hosting.similarity.samples import GAMES
from pitch_arena.launch.packaging.archive import pack
from pitch_arena.launch.packaging.starters import write_starter
from pitch_arena.records.reading import read_records
from pitch_arena.store.database import Store
from support.copies import hidden_copy

GAMES_A_TRIAL = 20
SLIPS = """
    def play(self, view):
        card = super().play(view)
        return self.rng.choice(view.legal_cards) if self.rng.random() < 0.01 else card
"""

# Every entry has as much code as Steady, and bids in its own way.
PARTS = ("valuation.py", "bidding.py", "card_play.py")
CODE = "".join((ROOT / "bots" / "pitch_bots" / part).read_text("utf-8") for part in PARTS)
BOT = "from pitch_bots.steady import Steady\n\n\nclass Entry(Steady):\n    nerve = {}\n"


def enter_class(folder: Path, entries: int) -> None:
    (bot := folder / "bot").mkdir()
    (bot / "helpers.py").write_text(CODE, "utf-8")
    with Store.open(folder / "store", None) as store, store.writing() as db:
        competition = open_competition(db, "class")
        for number in range(entries):
            account, _ = add_user(db, f"student{number}")
            (bot / "bot.py").write_text(BOT.format(2 * number / entries - 1))
            upload = accept_upload(
                db, competition, account, Upload(f"bot{number}", datetime.now(UTC)), Code.of(pack(bot))
            )
            settle_check(db, competition, upload, passed=True, report="")


def copies(folder: Path) -> dict[str, Path]:
    changes = {name: (name, "") for name in ("master", "steady", "timid", "bold", "random")}
    changes["steady, with other bids"] = "steady", "    nerve = 0.3\n"
    changes["steady, 1 card in 100 at random"] = "steady", SLIPS
    return {
        f"hidden {title}": hidden_copy(folder / f"copy{number}", *change)
        for number, (title, change) in enumerate(changes.items())
    }


def honest_bots(folder: Path, learned: Path | None) -> dict[str, Path]:
    held_out = (ROOT / "benchmarks" / "held_out_bot.py").read_text("utf-8")
    tuned = held_out.replace("WORTH_TRUMPING = 3", "WORTH_TRUMPING = 4").replace(
        "{1: 0.9, 2: 1.7, 3: 2.7, 4: 3.7}", "{1: 0.65, 2: 1.5, 3: 2.6, 4: 3.8}"
    )
    sources = {
        "the tutorial's": manuals_example("tutorial.md", "mybot/bot.py"),
        "HeldOutBot": held_out,
        "HeldOutBot, with steady's constants": tuned,
    }
    bots = {"the starter": write_starter(folder / "starter")[0]}
    for number, (title, source) in enumerate(sources.items()):
        bots[title] = folder / f"honest{number}.py"
        bots[title].write_text(source, "utf-8")
    if not learned:
        learned = shutil.copytree(ROOT / "benchmarks" / "imitator", folder / "imitator")
        subprocess.run([sys.executable, learned / "train.py"], check=True, capture_output=True)
    return bots | {"a network that imitates steady": learned}


def judge(folder: Path, title: str, bot: Path, trials: int) -> None:
    file = Path(tempfile.mkdtemp(dir=folder), "games.jsonl")
    games = ["--games", trials * GAMES_A_TRIAL, "--record", file, "--in-process", "--data", folder]
    seconds(*PITCH, "match", f"entry={bot}", *games)
    records = list(read_records(file))
    each_trial = [records[trial::trials] for trial in range(trials)]
    began = time.process_time()
    holds = [hold for trial in each_trial if (hold := house_play_in(trial, "entry"))]
    cost = (time.process_time() - began) / trials
    nearest = "master" if "master" in title else "steady"
    shares = [likeness_to(nearest, trial, "entry", stops_early=False).share for trial in each_trial]
    named = ", ".join(sorted({hold.house_bot for hold in holds}))
    print(
        f"{title:<40} held {len(holds)} of {trials} times{named and f' as {named}'}; "
        f"{min(shares):.1%} to {max(shares):.1%} of {nearest}'s cards; {cost:.2f} s of CPU",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int)
    parser.add_argument("--trials", type=int, default=6)
    parser.add_argument("--learned", type=Path, help="benchmarks/imitator, if you have trained it")
    options = parser.parse_args()
    if options.entries:
        time_class(options.entries)
        return
    print(f"A bot is held from {HELD_FROM:.0%}.")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for title, bot in (copies(folder) | honest_bots(folder, options.learned)).items():
            judge(folder, title, bot, max(options.trials // 2, 1) if "master" in title else options.trials)


def time_class(entries: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        enter_class(folder, entries)
        similar = [*PITCH, "competition", "similar", "class", "--data", folder / "store"]
        first = seconds(*similar)
        print(f"{entries} entries: {first:.0f} s", flush=True)
        print(f"again, with the games stored: {seconds(*similar):.0f} s", flush=True)
        (rules := folder / "one-hand.toml").write_text("max_hands = 1")
        match = seconds(
            *PITCH, "match", "steady", "--rules", rules, "--games", entries * GAMES, "--data", folder
        )
        print(f"a match of as many hands: {match:.0f} s, so the first took {first / match:.1f} times as long")


if __name__ == "__main__":
    main()
