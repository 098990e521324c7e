"""The Arena service: the public calls, and those that need an entrant's token."""

from __future__ import annotations

import asyncio
import tempfile
from collections.abc import AsyncIterator
from datetime import UTC, datetime
from typing import IO

from sqlalchemy import Connection

from pitch_arena.competition.challenge import Challenges
from pitch_arena.competition.organising import hosted_named
from pitch_arena.competition.refusals import Invalid, NotFound, NotNow, OverLimit
from pitch_arena.competition.scheduling.stage import Stage
from pitch_arena.competition.service import messages
from pitch_arena.competition.service.door import Door
from pitch_arena.competition.service.public import PublicCalls
from pitch_arena.competition.submissions import intake
from pitch_arena.competition.submissions.shelf import hosted_logs, log_name
from pitch_arena.launch.archive import inspect
from pitch_arena.launch.archive_layout import check_upload_size
from pitch_arena.launch.log import log_end
from pitch_arena.referee.service import Context
from pitch_arena.store.accounts import Account
from pitch_arena.store.competitions import Competition
from pitch_arena.store.submissions import Submission
from pitch_arena.venue import log_path
from pitch_sdk.v1 import arena_pb2 as wire

_SECONDS_TO_UPLOAD = 600
_LOG_SENT = 200_000


class ArenaService(PublicCalls):
    def __init__(self, stage: Stage, door: Door) -> None:
        super().__init__(stage, door)
        self._challenges = Challenges(stage)
        self._unpacking = asyncio.Lock()  # so that only one upload is ever in memory
        self._news = asyncio.Event()

    def announce(self) -> None:
        """The store has changed, so a check may have ended."""
        self._news.set()
        self._news = asyncio.Event()

    async def GetAccount(self, request: wire.GetAccountRequest, context: Context) -> wire.Account:
        async with self._door.entrant(context) as account:
            return wire.Account(name=account.name)

    async def Submit(
        self, request_iterator: AsyncIterator[wire.SubmitRequest], context: Context
    ) -> wire.Submission:
        async with self._door.entrant(context) as account:
            if self._stage.uploads_refused:
                raise NotNow("this server takes no uploads, as its sandbox does not work: use pitch connect")
            with tempfile.TemporaryFile(dir=self._stage.venue.scratch) as file:
                try:
                    async with asyncio.timeout(_SECONDS_TO_UPLOAD):
                        upload = await self._receive(request_iterator, account, file)
                except TimeoutError:
                    raise OverLimit(f"the upload took over {_SECONDS_TO_UPLOAD} s: try again") from None
                arrived = datetime.now(UTC)
                async with self._unpacking:
                    archive = await asyncio.to_thread(_sound_archive, file)
                    message = await self._desk.write(_accept, account, upload, archive, arrived)
            self._stage.stirred.set()
            return message

    async def AwaitCheck(self, request: wire.BotRequest, context: Context) -> wire.Submission:
        async with self._door.entrant(context) as account:
            while True:
                news = self._news
                competition, submission = await self._desk.read(_own_version, account, request)
                if submission.state != "checking":
                    return await self._desk.read(messages.submission_message, competition, submission)
                await news.wait()

    async def Withdraw(self, request: wire.BotRequest, context: Context) -> wire.Submission:
        async with self._door.entrant(context) as account:
            competition = await self._desk.read(hosted_named, request.competition)
            submission = await self._desk.write(intake.withdraw, competition, account, request.name)
            self._stage.stirred.set()
            return await self._desk.read(messages.submission_message, competition, submission)

    async def GetLogs(self, request: wire.BotRequest, context: Context) -> wire.Logs:
        async with self._door.entrant(context) as account:
            competition, submission = await self._desk.read(_own_version, account, request)
            log = log_path(hosted_logs(self._stage.data), log_name(competition, submission.name))
            return wire.Logs(
                submission=await self._desk.read(messages.submission_message, competition, submission),
                output=log_end(log, _LOG_SENT),
                faults=await self._desk.read(messages.logged_faults, competition, submission),
            )

    async def ListSubmissions(
        self, request: wire.GetCompetitionRequest, context: Context
    ) -> wire.Submissions:
        async with self._door.entrant(context) as account:
            competition = await self._desk.read(hosted_named, request.competition)
            return await self._desk.read(messages.submissions_message, competition, account)

    async def Challenge(
        self, request: wire.ChallengeRequest, context: Context
    ) -> AsyncIterator[wire.GamesPage]:
        async with self._door.entrant(context) as account:
            competition = await self._desk.read(hosted_named, request.competition)
            records = await self._challenges.play(competition, account, list(request.bots), request.games)
            while records:
                page = messages.games_page(competition, records)
                records = records[len(page.records) :]
                yield page

    async def _receive(
        self, parts: AsyncIterator[wire.SubmitRequest], account: Account, file: IO[bytes]
    ) -> wire.Upload:
        first = await anext(aiter(parts), wire.SubmitRequest())
        if not first.HasField("upload"):
            raise Invalid("the first message of a submission must be an Upload")
        upload = first.upload
        check_upload_size(upload.size)
        competition = await self._desk.read(hosted_named, upload.competition)
        await self._desk.read(intake.admit_upload, competition, account, upload.name, datetime.now(UTC))
        async for part in parts:
            check_upload_size(file.tell() + len(part.chunk))
            file.write(part.chunk)
        if file.tell() != upload.size:
            raise Invalid(f"{file.tell():,} bytes arrived, of the {upload.size:,} announced: submit again")
        upload.competition = competition.name
        return upload


def _sound_archive(file: IO[bytes]) -> bytes:
    file.seek(0)
    archive = file.read()
    inspect(archive)
    return archive


def _accept(
    db: Connection, account: Account, upload: wire.Upload, archive: bytes, arrived: datetime
) -> wire.Submission:
    competition = hosted_named(db, upload.competition)
    # Again, now that no one else can write.
    intake.admit_upload(db, competition, account, upload.name, arrived)
    submission = intake.accept_upload(db, competition, account, upload.name, archive, arrived)
    return messages.submission_message(db, competition, submission)


def _own_version(
    db: Connection, account: Account, request: wire.BotRequest
) -> tuple[Competition, Submission]:
    competition = hosted_named(db, request.competition)
    versions = intake.own_versions(db, competition, account, request.name)
    if request.version > len(versions):
        raise NotFound(f"{versions[0].name} has no version {request.version}: its latest is {len(versions)}")
    return competition, versions[request.version - 1]
