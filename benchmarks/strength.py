"""How often one house bot wins against others, with a 95% interval, and its CPU time for a decision.

Games are played on the SDK's `Game` in this process. The bot takes each seat in turn (with teams, both
seats of its side), and the opponents fill the other seats in a random order. The same seed gives the same
games, whatever the machine's load.

    python benchmarks/strength.py                      # every figure in docs/house-bots.md
    python benchmarks/strength.py master timid,bold,steady --rules bicycle --games 500
"""

import argparse
import itertools
import random
import time
from dataclasses import replace
from pkgutil import resolve_name
from typing import NamedTuple

from pitch_arena.launch.spec import OWN_HOUSE
from pitch_arena.ratings.standings import wilson_interval
from pitch_sdk import Bot, Game, Rules
from pitch_sdk.bot import seat_bot


class Trial(NamedTuple):
    bot: str
    against: str
    preset: str = "auction"
    players: int = 4
    games: int = 2000


DOCUMENTED = [
    Trial("master", "steady"),
    *(Trial("master", against, games=500) for against in ("timid", "bold", "timid,bold,steady")),
    Trial("master", "held_out_bot:HeldOutBot", games=1000),
    Trial("master", "steady", "bicycle", games=500),
    Trial("master", "steady", "partnership", games=200),
    *(Trial("master", "steady", players=players, games=500) for players in (2, 3, 7)),
    *(Trial(bot, "steady") for bot in ("timid", "bold")),
    *(Trial("steady", against) for against in ("random", "timid", "bold", "timid,bold,steady")),
    Trial("steady", "held_out_bot:HeldOutBot"),
]


def load(name: str) -> type[Bot]:
    """A house bot by its name, or any importable bot as `module:Class`."""
    if name not in OWN_HOUSE and ":" not in name:
        raise SystemExit(f"unknown bot {name!r}: choose from {', '.join(OWN_HOUSE)}, or give module:Class")
    return resolve_name(OWN_HOUSE.get(name, name))


def measure(trial: Trial, seed: int) -> str:
    rules = replace(Rules.preset(trial.preset), players=trial.players)
    measured, opponents = load(trial.bot), [load(name) for name in trial.against.split(",")]
    wins = decisions = 0
    seconds = 0.0
    for number in range(trial.games):
        rng = random.Random(f"{seed}/{number}")
        game = Game.shuffled(rules, rng)
        side = number % rules.sides
        own = [rules.side_of(seat) == side for seat in range(rules.players)]
        rng.shuffle(opponents)
        others = itertools.cycle(opponents)
        bots = [seat_bot(measured if mine else next(others), rng.randbytes(8)) for mine in own]
        while not game.is_over:
            seat, view = game.turn, game.view()
            started = time.process_time()
            move = bots[seat].bid(view) if view.legal_bids else bots[seat].play(view).code
            if own[seat]:
                seconds += time.process_time() - started
                decisions += 1
            hands = game.hands_played
            game.move(move)
            if game.hands_played > hands:
                result, started = game.last_hand, time.process_time()
                for bot in bots:
                    bot.hand_over(result)
                seconds += time.process_time() - started
        wins += game.ranks()[side] == 0
    low, high = wilson_interval(wins, trial.games)
    return (
        f"{trial.bot} against {trial.against}, {trial.preset}, {trial.players} players: "
        f"{wins / trial.games:.1%} ({low:.1%} to {high:.1%}) of {trial.games} games, "
        f"par {1 / rules.sides:.1%}, {seconds / decisions * 1000:.3f} ms a decision"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "bot", nargs="?", help="a house bot or module:Class; by default, all documented trials"
    )
    parser.add_argument("against", nargs="?", default="steady", help="opponents, with commas between")
    parser.add_argument("--rules", default="auction", help="a preset")
    parser.add_argument("--players", type=int, default=4)
    parser.add_argument("--games", type=int)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    chosen = [Trial(options.bot, options.against, options.rules, options.players)]
    for trial in chosen if options.bot else DOCUMENTED:
        print(measure(trial._replace(games=options.games or trial.games), options.seed), flush=True)


if __name__ == "__main__":
    main()
