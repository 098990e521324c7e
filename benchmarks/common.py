"""What the benchmarks share. They borrow the tests' helpers for servers and clusters."""

import subprocess
import sys
import time
from pathlib import Path

from pitch_arena.records.reading import read_records

ROOT = Path(__file__).parent.parent
PITCH = [str(Path(sys.executable).with_name("pitch"))]
sys.path.insert(0, str(ROOT / "tests"))

TRIVIAL = """\
from pitch_sdk import Bot


class Trivial(Bot):
    def bid(self, view):
        return 1 if 1 in view.legal_bids else 0

    def play(self, view):
        return view.legal_cards[0]
"""


def trivial_bots(folder: Path, count: int = 4, source: str = TRIVIAL) -> list[Path]:
    files = [folder / f"bot{number}.py" for number in range(count)]
    for file in files:
        file.write_text(f"{source}# {file.stem}\n")
    return files


def seconds(*command: object) -> float:
    """From start to finish."""
    began = time.perf_counter()
    subprocess.run(list(map(str, command)), check=True, capture_output=True)
    return time.perf_counter() - began


def decisions_in(records: Path) -> int:
    return sum(len(hand.bids) + len(hand.plays) for record in read_records(records) for hand in record.hands)
