"""The fault campaign at full size. docs/reliability.md says what it does and checks."""

import argparse
import tempfile
import time
from pathlib import Path

import common  # noqa: F401  (puts the tests' helpers on the path)
from support.campaign import Campaign

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--bots", type=int, default=50)
parser.add_argument("--seconds", type=float, default=300, help="after the bots are entered")
parser.add_argument("--seed", type=int, default=1)
options = parser.parse_args()

with tempfile.TemporaryDirectory() as folder:
    campaign = Campaign(
        Path(folder), options.bots, options.seed, lambda news: print(time.strftime("%X"), news, flush=True)
    )
    games, (memory, files) = campaign.run(options.seconds)
print(
    f"{games:,} games, all accounted for. In the quiet spell, "
    f"memory grew {memory:.2f} times and open files {files:.2f}."
)
if memory > 1.15 or files > 1.3:
    raise SystemExit("That is not flat.")
