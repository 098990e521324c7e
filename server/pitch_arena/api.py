"""The author's commands as functions, and the decisions in records.

A bot is a `BOT` string or path, as on the command line, or a `Bot` class, which plays in this process.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from pitch_arena.authoring.compare import Comparison, ComparisonRun
from pitch_arena.authoring.review import HOSTED_GAMES, USUAL_ADVISOR, Review, ReviewRun
from pitch_arena.authoring.tune import SEARCH_GAMES, Tuning, TuningRun
from pitch_arena.authoring.tune_parameters import ParametersArgument
from pitch_arena.errors import UsageError
from pitch_arena.folders import data_folder
from pitch_arena.launch.spec import BotArgument
from pitch_arena.play.match import FILLER, USUAL_GAMES, Match
from pitch_arena.play.prints import local_prints
from pitch_arena.play.replay import find_record
from pitch_arena.play.run import Results, RulesArgument, run_to_the_end
from pitch_arena.ratings.standings import standings as rated
from pitch_arena.ratings.tally import Tally
from pitch_arena.records.codec import from_json
from pitch_arena.records.decisions import Decision, read_decisions
from pitch_arena.records.reading import are_record_files, read_records, read_results
from pitch_arena.records.record import GameRecord
from pitch_arena.records.writing import check_record_path
from pitch_arena.referee.clock import Clock

if TYPE_CHECKING:
    from pitch_arena.web.offline import Replay

Bots = BotArgument | list[BotArgument] | tuple[BotArgument, ...]


def match(
    *bots: Bots,
    games: int = USUAL_GAMES,
    rules: RulesArgument = None,
    players: int | None = None,
    seed: str | int | None = None,
    duplicate: bool = False,
    workers: int | None = None,
    in_process: bool = False,
    move_time: float | None = None,
    bank: float | None = None,
    start_time: float | None = None,
    record: Path | str | None = None,
    data: Path | None = None,
) -> Results:
    """Play games at one table, with seats rotating. Empty seats get `steady`."""
    run = Match(
        _flat(bots),
        games=games,
        rules=rules,
        players=players,
        seed=_text(seed),
        clock=Clock().changed(move_time, bank, start_time),
        duplicate=duplicate,
        data=data,
    )
    run_to_the_end(run.play(in_process, record, workers=workers))
    return run.results()


def tournament(
    *bots: Bots,
    games: int | None = None,
    rounds: int | None = None,
    rules: RulesArgument = None,
    players: int | None = None,
    seed: str | int | None = None,
    name: str | None = None,
    resume: bool = False,
    allow_changed: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    insecure: bool = False,
    in_process: bool = False,
    move_time: float | None = None,
    bank: float | None = None,
    start_time: float | None = None,
    record: Path | str | None = None,
    data: Path | None = None,
    db: str | None = None,
) -> Results:
    """Play and store a round robin. With no bots named, the house bots play."""
    from pitch_arena.engine.worker_pool import WorkerOptions
    from pitch_arena.play.tournament import Plan, Tournament
    from pitch_arena.store.database import Store

    plan = Plan(_flat(bots), rules, players, rounds, games, _text(seed), move_time, bank, start_time)
    folder, wanted = data_folder(data), WorkerOptions(workers, scheduler, insecure).checked()
    with Store.open(folder, db or os.environ.get("PITCH_DB")) as store:
        run = Tournament(store, folder, plan, name, resume, allow_changed)
        run_to_the_end(run.play(in_process, record, workers=wanted))
        return run.results()


def compare(
    new: BotArgument,
    old: BotArgument,
    *,
    against: Bots = FILLER,
    games: int | None = None,
    bounds: tuple[float, float] | str | None = None,
    resume: Path | str | None = None,
    allow_changed: bool = False,
    rules: RulesArgument = None,
    players: int | None = None,
    seed: str | int | None = None,
    workers: int | None = None,
    in_process: bool = False,
    move_time: float | None = None,
    bank: float | None = None,
    start_time: float | None = None,
    record: Path | str | None = None,
    data: Path | None = None,
) -> Comparison:
    """Play both bots on the same deals until it is clear which wins more, or for `games` each."""
    run = ComparisonRun(
        new,
        old,
        against=_flat([against]),
        games=games,
        rules=rules,
        players=players,
        seed=_text(seed),
        clock=Clock().changed(move_time, bank, start_time),
        data=data,
        bounds=bounds,
        resume=resume,
        allow_changed=allow_changed,
    )
    run_to_the_end(run.play(in_process, record, workers=workers))
    return run.results()


def tune(
    bot: BotArgument,
    params: ParametersArgument,
    *,
    against: Bots = FILLER,
    games: int = SEARCH_GAMES,
    rules: RulesArgument = None,
    players: int | None = None,
    seed: str | int | None = None,
    workers: int | None = None,
    in_process: bool = False,
    move_time: float | None = None,
    bank: float | None = None,
    start_time: float | None = None,
    record: Path | str | None = None,
    data: Path | None = None,
) -> Tuning:
    """Search for the best `params`, as in `{"nerve": (0.0, 1.0), "style": ["a", "b"]}`, then compare them."""
    check_record_path(record)
    run = TuningRun(
        bot,
        params,
        against=_flat([against]),
        games=games,
        rules=rules,
        players=players,
        seed=_text(seed),
        clock=Clock().changed(move_time, bank, start_time),
        in_process=in_process,
        workers=workers,
        data=data,
    )
    run_to_the_end(run.search())
    run_to_the_end(run.confirm(record))
    return run.results()


def standings(
    *sources: Path | str,
    server: str | None = None,
    competition: str | None = None,
    data: Path | None = None,
    db: str | None = None,
) -> Results:
    """The table of some files of records, or of a competition (the latest), stored here or on a `server`."""
    name = str(sources[0]) if sources else competition
    if sources and are_record_files(sources):
        return Results(rated(Tally.of(chain.from_iterable(map(read_results, sources)))), seed="")
    if server:
        from pitch_arena.client.arena import calling
        from pitch_arena.client.login import find_login

        with calling(find_login(server), name) as arena:
            return Results(arena.standings()[0], seed="", name=arena.name)
    from pitch_arena.store.as_found import open_as_found
    from pitch_arena.store.competitions import competition_named
    from pitch_arena.store.standings import current_standings

    with open_as_found(data_folder(data), db or os.environ.get("PITCH_DB")) as store:
        with store.reading() as connection:
            stored = competition_named(connection, name)
        return Results(current_standings(store, stored), seed="", name=stored.name)


def review(
    file: Path | str | None = None,
    name: str = "",
    *,
    opponent: str = "",
    advisor: BotArgument = USUAL_ADVISOR,
    games: int | None = None,
    seed: str | int | None = None,
    workers: int | None = None,
    server: str | None = None,
    competition: str | None = None,
) -> Review:
    """Find the costliest habits of the bot called `name`. With no file, games come from the server."""
    records: Iterable[GameRecord]
    if file is not None:
        records = read_records(file)
    else:
        from pitch_arena.client.arena import calling
        from pitch_arena.client.login import find_login

        with calling(find_login(server), competition) as arena:
            records = arena.latest_games(name, games or HOSTED_GAMES, opponent)
    run = ReviewRun(
        records, name, opponent=opponent, advisor=advisor, games=games, seed=_text(seed), workers=workers
    )
    run_to_the_end(run.judge())
    return run.results()


def replay(
    file: Path | str | None = None,
    game: str | None = None,
    *,
    server: str | None = None,
    competition: str | None = None,
    data: Path | None = None,
) -> Replay:
    """A file's first game, or the one with the id `game`. With no file, it comes from the server."""
    from pitch_arena.web.offline import Replay

    if file is not None:
        record = find_record(Path(file), game)
        return Replay(record, local_prints(record, Path(file), data_folder(data)))
    if not game:
        raise UsageError("name a file of records, or a game on a server")
    from pitch_arena.client.arena import calling
    from pitch_arena.client.login import find_login

    with calling(find_login(server), competition) as arena:
        return Replay(from_json(arena.game(game)), arena.prints(game))


def decisions(file: Path | str) -> Iterator[Decision]:
    """Each move that a bot made in a file of records, with its `bot`, `view`, `move` and `won`."""
    return read_decisions(file)


def _flat(bots: Sequence[Bots]) -> list[BotArgument]:
    """Bots may be given one by one, or as a list."""
    return [bot for given in bots for bot in (given if isinstance(given, list | tuple) else [given])]


def _text(seed: str | int | None) -> str | None:
    return None if seed is None else str(seed)
