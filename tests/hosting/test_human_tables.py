"""How many games people may have, and for how long."""

import asyncio

import psutil
import pytest

from pitch_arena.engine.worker_pool import WorkerOptions
from pitch_arena.hosting.host import Host
from pitch_arena.hosting.human_games.lobby import Booking, Capacity, Human, Lobby, require_room
from pitch_arena.hosting.refusals import NotFound, OverLimit
from pitch_arena.launch.spec import find_bot
from pitch_arena.store.database import Store
from pitch_sdk import Rules
from support.stores import new_competition


def guest(number, address="here"):
    return Booking(Human(None, f"browser {number}", address), 0)


def entrant(number, uploads=0):
    return Booking(Human(number, f"browser {number}", "here"), uploads)


@pytest.mark.parametrize(
    ("new", "in_play", "reason"),
    [
        (guest(0), [guest(0), guest(0, "elsewhere")], "you have 2 games in play"),
        (guest(99), [guest(number) for number in range(20)], "guests at your address"),
        (guest(99), [guest(number, f"at {number}") for number in range(40)], "every table for guests"),
        (entrant(99), [entrant(number) for number in range(60)], "all 60 tables"),
        (entrant(1, uploads=1), [entrant(1, uploads=1)], "against uploaded bots in play"),
        (entrant(99, uploads=3), [entrant(1, uploads=6), entrant(2, uploads=4)], "too many uploaded bots"),
    ],
)
def test_a_game_is_refused_at_each_limit_and_not_below_it(new, in_play, reason):
    require_room(new, in_play[1:], [], Capacity())
    with pytest.raises(OverLimit, match=reason):
        require_room(new, in_play, [], Capacity())


def test_starts_are_limited_by_the_hour_and_guests_never_use_up_an_entrants_room():
    guests = [guest(number) for number in range(200)]
    for new, last_hour in (entrant(1), [entrant(1)] * 30), (guest(999), guests):
        with pytest.raises(OverLimit, match="try again later"):
            require_room(new, [], [each.person for each in last_hour], Capacity())
    require_room(entrant(1), guests[:40], [each.person for each in guests], Capacity())


def test_a_game_that_is_left_expires_and_its_bots_end(tmp_path):
    store = Store.open(tmp_path, None)
    cup = new_competition(store, "cup", "hosted", Rules(players=2))

    async def until(condition):
        async with asyncio.timeout(60):
            while not condition():
                await asyncio.sleep(0.05)

    async def leave_a_game():
        others = psutil.Process().children()
        tables = Lobby(Host(store, tmp_path, True, WorkerOptions(), print))
        table = tables.open(cup, guest(0).person, [find_bot("bold")])
        await until(lambda: table.game.turn is not None)
        [bot] = [
            bot for child in psutil.Process().children() if child not in others for bot in child.children()
        ]
        assert tables.find("cup", table.id, None) is table
        table.game.moved_at -= tables.limits.idle_seconds
        await until(lambda: not bot.is_running())
        with pytest.raises(NotFound, match="after 15 minutes without a move"):
            tables.find("cup", table.id, None)

    asyncio.run(leave_a_game())
