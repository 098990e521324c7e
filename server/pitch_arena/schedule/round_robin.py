"""A round robin: whole rounds as far as they go, then a balanced part of one."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, combinations

from pitch_arena.errors import UsageError
from pitch_arena.schedule.balancer import Balancer
from pitch_arena.schedule.evening import MOST_TABLES, evened
from pitch_arena.schedule.seating import Table, orders_by_round, rotations, seated
from pitch_sdk import Rules

Owners = Mapping[str, str] | None


def round_size(bots: Sequence[str], rules: Rules, apart: Owners = None) -> int:
    """The games in a round: each combination of bots, with each choice of partners, in each rotation."""
    ways = [1] + [0] * rules.players  # to seat so many bots, all of different owners
    for owned in Counter(_owners(bots, apart).values()).values():
        for seats in range(rules.players, 0, -1):
            ways[seats] += ways[seats - 1] * owned
    return ways[-1] * len(orders_by_round(rules.players, rules.teams)[0]) * rules.players


def planned_games(
    bots: Sequence[str],
    rules: Rules,
    rounds: int | None = None,
    games: int | None = None,
    apart: Owners = None,
) -> int:
    """How many games `round_robin` yields: by default one round, and `games` rounded up to a rotation."""
    if rounds is not None and games is not None:
        raise UsageError("give a number of rounds or a number of games, not both")
    if len(set(bots)) < len(bots):
        raise UsageError(f"{max(bots, key=bots.count)} is entered twice: give each bot its own name")
    size = round_size(bots, rules, apart)
    if not size:
        kind = "bots of different owners" if len(bots) >= rules.players else "bots"
        raise UsageError(
            f"a table of {rules.players} needs {rules.players} {kind}, and there are "
            f"{len(set(_owners(bots, apart).values()))}: add bots or seat fewer players"
        )
    if games is None:
        return size * (1 if rounds is None else rounds)
    return games + -games % rules.players


def round_robin(
    bots: Sequence[str],
    rules: Rules,
    rounds: int | None = None,
    games: int | None = None,
    apart: Owners = None,
) -> Iterator[Table]:
    """One table a game, made as they are needed and always the same for the same arguments.

    `apart` gives bots their owners, and bots of one owner never share a table.
    """
    planned = planned_games(bots, rules, rounds, games, apart)
    owners = _owners(bots, apart)
    # Whole rounds give fewer games to bots that must be kept apart, so a number of games is met without them.
    uneven = games is not None and len(set(owners.values())) < len(bots)
    whole, rest = (0, planned) if uneven else divmod(planned, round_size(bots, rules, apart))
    return chain(
        chain.from_iterable(_round(number, owners, rules) for number in range(whole)),
        _part_of_a_round(rest // rules.players, bots, rules, apart if uneven else None),
    )


def _round(number: int, owners: Mapping[str, object], rules: Rules) -> Iterator[Table]:
    orders = orders_by_round(rules.players, rules.teams)
    for place, bots in enumerate(combinations(owners, rules.players)):
        if len({owners[bot] for bot in bots}) == rules.players:
            # Tables start at different orders, or a single round would keep one bot on another's right.
            for order in orders[(number + place) % len(orders)]:
                yield from rotations(seated(bots, order))


def _part_of_a_round(tables: int, bots: Sequence[str], rules: Rules, apart: Owners) -> Iterator[Table]:
    balancer = Balancer(bots, rules, apart)
    picks = (balancer.pick() for _ in range(tables))
    if 1 < tables <= MOST_TABLES and not apart:
        seat = Balancer(bots, rules).seat
        picks = (seat(table) for table in evened([pick[0] for pick in picks], len(bots)))
    for pick in picks:
        yield from pick


def _owners(bots: Sequence[str], apart: Owners) -> dict[str, object]:
    """A bot with no owner is its own."""
    return {bot: (apart or {}).get(bot) or (bot,) for bot in bots}
