"""A review that the server makes, of a try's games or of a version's games on the ladder."""

from __future__ import annotations

import msgspec
from sqlalchemy import Connection

from pitch_arena.authoring.review import USUAL_ADVISOR, Review
from pitch_arena.hosting.accounts.accounts import Account
from pitch_arena.hosting.entries.submissions import own_version
from pitch_arena.hosting.jobs import StoredJob, finish_job
from pitch_arena.hosting.refusals import NotNow
from pitch_arena.hosting.tries import tries
from pitch_arena.hosting.tries.tries import ReviewRequest, Try
from pitch_arena.play.judge import JudgedGame, Kind, Mistake
from pitch_arena.records.decisions import decisions_in
from pitch_arena.records.record import GameRecord
from pitch_arena.store.competitions import Competition
from pitch_arena.store.games import find_game
from pitch_arena.store.private_games import job_file, set_job_file
from pitch_arena.store.search import search_games

_GAMES = 10
_GAMES_SEARCHED = 200


class _StoredMistake(msgspec.Struct):
    hand: int
    number: int
    better: str
    chances: dict[str, float]


class _StoredGame(msgspec.Struct):
    """It has no record, since that names other entrants' bots, which may yet be erased."""

    id: str
    decisions: int
    costs: dict[Kind, float]
    mistakes: list[_StoredMistake]
    unclear: list[_StoredMistake] = []


def ask_to_review_try(
    db: Connection, competition: Competition, account: Account, number: int
) -> StoredJob[ReviewRequest]:
    tried = tries.own_job(db, competition, account, Try, number)
    games = _to_review(tries.games_of(db, competition, tried))
    return _ask(db, competition, account, ReviewRequest(tried.details.label, games, tried.id))


def ask_to_review_version(
    db: Connection, competition: Competition, account: Account, name: str
) -> StoredJob[ReviewRequest]:
    version = own_version(db, competition, account, name)
    records = []
    if version.bot_id:
        latest = search_games(db, competition, version.label, stage="ladder", limit=_GAMES_SEARCHED)
        records = [each.record for each in latest.games if not each.struck]
    return _ask(db, competition, account, ReviewRequest(version.label, _to_review(records)))


def _to_review(records: list[GameRecord]) -> tuple[str, ...]:
    """After a forfeit, the moves are no longer the bot's own."""
    return tuple(record.id for record in records if not record.faults)[:_GAMES]


def _ask(
    db: Connection, competition: Competition, account: Account, asked: ReviewRequest
) -> StoredJob[ReviewRequest]:
    """The same games are judged once. An entrant has one place in the queue."""
    tries.admit_entrant(db, competition, account)
    if not asked.games:
        raise NotNow(
            f"{asked.label} has no game to review: one with a fault, or that was struck, is left out"
        )
    theirs = tries.kept_jobs(db, competition, account, ReviewRequest)
    for each in theirs:
        if (each.details == asked and not each.failure) or (
            each.is_waiting and _subject(each.details) == _subject(asked)
        ):
            return each
    for each in theirs:
        if each.is_waiting:
            raise NotNow(f"your review of {each.details.label} is still being made: ask again after it")
    return tries.add_within_limit(db, competition, account, asked)


def _subject(asked: ReviewRequest) -> tuple[str, int | None]:
    return asked.label, asked.try_id


def reviewed_games(
    db: Connection, competition: Competition, account: Account, asked: ReviewRequest
) -> list[GameRecord]:
    if asked.try_id is None:
        found = [find_game(db, competition, game_id) for game_id in asked.games]
        return list(filter(None, found))
    tried = tries.own_job(db, competition, account, Try, asked.try_id)
    return [record for record in tries.games_of(db, competition, tried) if record.id in asked.games]


def finish_review(
    db: Connection, competition: Competition, job: StoredJob[ReviewRequest], judged: list[JudgedGame]
) -> None:
    if finish_job(db, job):
        stored = [
            _StoredGame(
                game.record.id,
                game.decisions,
                {kind: float(cost) for kind, cost in game.costs.items()},
                list(map(_stored, game.mistakes)),
                list(map(_stored, game.unclear)),
            )
            for game in judged
        ]
        set_job_file(db, competition, job.id, "result", msgspec.json.encode(stored))


def review_of(
    db: Connection, competition: Competition, account: Account, job: StoredJob[ReviewRequest]
) -> Review | None:
    if not (stored := job_file(db, competition, job.id, "result")):
        return None
    records = {record.id: record for record in reviewed_games(db, competition, account, job.details)}
    games = msgspec.json.decode(stored, type=list[_StoredGame])
    judged = [_judged(game, records[game.id]) for game in games if game.id in records]
    return Review(job.details.label, USUAL_ADVISOR, judged)


def _stored(mistake: Mistake) -> _StoredMistake:
    chances = {str(move): chance for move, chance in mistake.chances.items()}
    return _StoredMistake(mistake.decision.hand, mistake.decision.number, str(mistake.better), chances)


def _judged(game: _StoredGame, record: GameRecord) -> JudgedGame:
    decisions = {(each.hand, each.number): each for each in decisions_in(record)}

    def restored(stored: _StoredMistake) -> Mistake:
        decision = decisions[stored.hand, stored.number]
        moves = {str(move): move for move in decision.view.legal_bids or decision.view.legal_cards}
        chances = {moves[move]: chance for move, chance in stored.chances.items()}
        return Mistake(decision, moves[stored.better], chances)

    mistakes, unclear = list(map(restored, game.mistakes)), list(map(restored, game.unclear))
    return JudgedGame(record, game.decisions, game.costs, mistakes, unclear)
