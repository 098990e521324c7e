"""The results of tries and reviews, which are their entrant's alone."""

from collections.abc import Iterable, Sequence

from fastapi import Response

from pitch_arena.hosting.entries.logs import own_prints
from pitch_arena.hosting.refusals import NotFound
from pitch_arena.hosting.results.games import is_counted
from pitch_arena.hosting.tries import reviews, tries
from pitch_arena.hosting.tries.tries import ReviewRequest, Try
from pitch_arena.names import quoted
from pitch_arena.play.judge import Mistake
from pitch_arena.records.prints import Print
from pitch_arena.records.record import GameRecord
from pitch_arena.web.downloads import records_file
from pitch_arena.web.offline import mistake_row
from pitch_arena.web.viewer_steps import game_steps
from pitch_arena.web.visits import Entrant, Router, Visit

router = Router()
_OUTPUT_SHOWN = 4000


@router.page("/me/{name}/tries/{try_id}")
def try_result(visit: Entrant, name: str, try_id: int) -> Response:
    with visit.reading(name) as (db, competition):
        job = tries.own_job(db, competition, visit.account, Try, try_id)
        result, records = tries.result_of(db, competition, job), tries.games_of(db, competition, job)
        ahead, left = tries.jobs_ahead(db, job), tries.tries_left(db, competition, visit.account)
        output = tries.output_of(db, competition, job)
    fault_step = 0
    if result and result.fault:
        steps = game_steps(_among(records, result.fault.game))["steps"]
        fault_step = next((at for at, step in enumerate(steps) if step["faults"]), 0)
    return visit.page(
        "try.html",
        name=name,
        job=job,
        result=result,
        records=records,
        ahead=ahead,
        left=left,
        fault_step=fault_step,
        output=output[:_OUTPUT_SHOWN],
        has_more_output=len(output) > _OUTPUT_SHOWN,
    )


@router.page("/me/{name}/tries/{try_id}/games/{own_id}")
def try_game(visit: Entrant, name: str, try_id: int, own_id: str) -> Response:
    with visit.reading(name) as (db, competition):
        job = tries.own_job(db, competition, visit.account, Try, try_id)
        record = _among(tries.games_of(db, competition, job), own_id)
        prints = tries.prints_of(db, competition, job, record)
    return _viewer(visit, "own_game.html", name, own_id, record, prints)


@router.post("/me/{name}/tries/{try_id}/review")
def review_try(visit: Entrant, name: str, try_id: int) -> Response:
    with visit.writing(name) as (db, competition):
        job = reviews.ask_to_review_try(db, competition, visit.account, try_id)
    return visit.redirect(visit.url("/me", name, "reviews", job.id))


@router.post("/me/{name}/bots/{bot_name}/review")
def review_version(visit: Entrant, name: str, bot_name: str) -> Response:
    with visit.writing(name) as (db, competition):
        job = reviews.ask_to_review_version(db, competition, visit.account, bot_name)
    return visit.redirect(visit.url("/me", name, "reviews", job.id))


@router.page("/me/{name}/reviews/{review_id}")
def review_result(visit: Entrant, name: str, review_id: int) -> Response:
    with visit.reading(name) as (db, competition):
        job = tries.own_job(db, competition, visit.account, ReviewRequest, review_id)
        review, ahead = reviews.review_of(db, competition, visit.account, job), tries.jobs_ahead(db, job)
    games = visit.url("/me", name, "reviews", job.id, "games")
    cases = review.cases() if review else []
    rows = [mistake_row(record, mistake, f"{games}/{record.id}#") for record, mistake in cases]
    return visit.page("own_review.html", name=name, job=job, review=review, mistakes=rows, ahead=ahead)


@router.page("/me/{name}/reviews/{review_id}/games/{own_id}")
def reviewed_game(visit: Entrant, name: str, review_id: int, own_id: str) -> Response:
    with visit.reading(name) as (db, competition):
        job = tries.own_job(db, competition, visit.account, ReviewRequest, review_id)
        record = _among(reviews.reviewed_games(db, competition, visit.account, job.details), own_id)
        review = reviews.review_of(db, competition, visit.account, job)
        counts = job.details.try_id is None and is_counted(db, competition, record)
        if job.details.try_id is None:
            template, prints = (
                "game.html",
                own_prints(db, visit.site.data, competition, visit.account, record),
            )
        else:
            tried = tries.own_job(db, competition, visit.account, Try, job.details.try_id)
            template, prints = "own_game.html", tries.prints_of(db, competition, tried, record)
    found = review.costliest() if review else []
    mistakes = [mistake for game, mistake in found if game.id == record.id]
    return _viewer(visit, template, name, own_id, record, prints, mistakes, counts)


def _among(records: Sequence[GameRecord], own_id: str) -> GameRecord:
    for record in records:
        if record.id == own_id.removesuffix(".jsonl"):
            return record
    raise NotFound(f"no game {quoted(own_id)} was kept here: go back, and choose one that is listed")


def _viewer(
    visit: Visit,
    template: str,
    name: str,
    own_id: str,
    record: GameRecord,
    prints: Iterable[Print],
    mistakes: Iterable[Mistake] = (),
    counts: bool = False,
) -> Response:
    """With `.jsonl` after its id, the game comes as a file."""
    if own_id != record.id:
        return records_file(f"{name}-{record.id}", [record])
    steps = game_steps(record, mistakes, prints)
    return visit.page(
        template,
        name=name,
        record=record,
        game=steps,
        download=f"{record.id}.jsonl",
        is_graded=False,
        is_private=True,
        counts=counts,
    )
