"""Running the suite of `pitch check` on each new submission."""

from __future__ import annotations

from functools import partial

from pitch_arena.authoring.check import check
from pitch_arena.competition.scheduling.stage import Stage
from pitch_arena.competition.submissions.intake import settle_check
from pitch_arena.store.competitions import Competition
from pitch_arena.store.submissions import Submission
from pitch_arena.venue import BotWillNotStart


async def check_submission(stage: Stage, competition: Competition, submission: Submission) -> None:
    spec = await stage.desk.patiently(partial(stage.shelf.spec_of, competition, submission))
    stage.venue.log_of(spec).note(f"Checking version {submission.version}.")
    try:
        report = await check(spec, [competition.rules], competition.clock, "check", stage.venue)
        passed, text = not report.failure, report.text()
    except BotWillNotStart as failure:
        passed, text = False, str(failure)
    settled = await stage.desk.write(settle_check, competition, submission, passed, text)
    stage.tell(f"{competition.name}: {submission.label} by {submission.owner} is {settled.state}")
