"""The Arena service: the public calls, and those that need an entrant's token."""

from __future__ import annotations

import asyncio
import tempfile
from collections.abc import AsyncIterator
from datetime import UTC, datetime
from functools import partial
from typing import IO

from sqlalchemy import Connection

from pitch_arena.hosting.accounts.accounts import Account
from pitch_arena.hosting.challenges import challenges
from pitch_arena.hosting.competitions.lookup import find_hosted
from pitch_arena.hosting.entries import submissions
from pitch_arena.hosting.entries.logs import latest_faults, own_prints, printed_output
from pitch_arena.hosting.entries.queries import Submission
from pitch_arena.hosting.refusals import Invalid, OverLimit
from pitch_arena.launch.packaging.members import check_upload_size
from pitch_arena.records.codec import from_json
from pitch_arena.records.record import GameRecord
from pitch_arena.referee.service import Context
from pitch_arena.rpc import messages
from pitch_arena.rpc.authenticator import Authenticator
from pitch_arena.rpc.public_service import PublicCalls
from pitch_arena.scheduler.runner import Runner
from pitch_arena.store.competitions import Competition
from pitch_arena.store.states import State
from pitch_sdk.v1 import arena_pb2 as wire

_SECONDS_TO_UPLOAD = 600
_CHUNK = 512 * 1024


class ArenaService(PublicCalls):
    def __init__(self, runner: Runner, auth: Authenticator) -> None:
        super().__init__(runner, auth)
        self._unpacking = asyncio.Lock()  # so that only one upload is ever in memory
        self._changed = asyncio.Event()

    def announce(self) -> None:
        """The store has changed, so a check or a challenge may have ended."""
        self._changed.set()
        self._changed = asyncio.Event()

    async def GetAccount(self, request: wire.GetAccountRequest, context: Context) -> wire.Account:
        async with self._auth.entrant(context) as account:
            return wire.Account(name=account.name)

    async def Submit(
        self, request_iterator: AsyncIterator[wire.SubmitRequest], context: Context
    ) -> wire.Submission:
        async with self._auth.entrant(context) as account:
            with tempfile.TemporaryFile(dir=self._runner.pool.scratch) as file:
                try:
                    async with asyncio.timeout(_SECONDS_TO_UPLOAD):
                        competition, upload = await self._receive(request_iterator, account, file)
                except TimeoutError:
                    raise OverLimit(f"the upload took over {_SECONDS_TO_UPLOAD} s: try again") from None
                upload = upload._replace(arrived=datetime.now(UTC))
                submit = partial(submissions.submit_upload, self._store.sync, competition, account, upload)
                async with self._unpacking:
                    submission = await self._store.retrying(partial(submit, file))
            self._runner.wakeup.set()
            return await self._message(competition, account, submission)

    async def AwaitCheck(self, request: wire.BotRequest, context: Context) -> wire.Submission:
        async with self._auth.entrant(context) as account:
            while True:
                changed = self._changed
                competition, submission = await self._store.read(_own_version, account, request)
                if submission.state is not State.CHECKING:
                    return await self._message(competition, account, submission)
                await changed.wait()

    async def Withdraw(self, request: wire.BotRequest, context: Context) -> wire.Submission:
        async with self._auth.entrant(context) as account:
            competition = await self._store.read(find_hosted, request.competition)
            submission = await self._store.write(submissions.withdraw, competition, account, request.name)
            self._runner.wakeup.set()
            return await self._message(competition, account, submission)

    async def Select(self, request: wire.BotRequest, context: Context) -> wire.Submission:
        async with self._auth.entrant(context) as account:
            competition = await self._store.read(find_hosted, request.competition)
            submission = await self._store.write(
                submissions.select, competition, account, request.name, request.version
            )
            self._runner.wakeup.set()
            return await self._message(competition, account, submission)

    async def Download(self, request: wire.BotRequest, context: Context) -> AsyncIterator[wire.DownloadReply]:
        async with self._auth.entrant(context) as account:
            competition = await self._store.read(find_hosted, request.competition)
            # A slow link must not keep the zip in memory.
            with tempfile.TemporaryFile(dir=self._runner.pool.scratch) as file:
                async with self._unpacking:
                    submission = await self._store.read(_copy_code, competition, account, request, file)
                yield wire.DownloadReply(submission=await self._message(competition, account, submission))
                while chunk := await asyncio.to_thread(file.read, _CHUNK):
                    yield wire.DownloadReply(chunk=chunk)

    async def GetLogs(self, request: wire.BotRequest, context: Context) -> wire.Logs:
        async with self._auth.entrant(context) as account:
            competition, submission = await self._store.read(_own_version, account, request)
            faults = await self._store.read(latest_faults, competition, submission)
            return wire.Logs(
                submission=await self._message(competition, account, submission),
                output=await asyncio.to_thread(printed_output, self._runner.data, competition, submission),
                faults=[
                    wire.LoggedFault(game=game, kind=each.kind, message=each.message) for game, each in faults
                ],
            )

    async def GetPrints(self, request: wire.GetGameRequest, context: Context) -> wire.Prints:
        record = from_json((await self.GetGame(request, context)).records[0])
        async with self._auth.entrant(context) as account:
            competition = await self._store.read(find_hosted, request.competition)
            prints = await self._store.read(own_prints, self._runner.data, competition, account, record)
            return wire.Prints(prints=[wire.Print(**each._asdict()) for each in prints])

    async def ListSubmissions(
        self, request: wire.GetCompetitionRequest, context: Context
    ) -> wire.Submissions:
        async with self._auth.entrant(context) as account:
            competition = await self._store.read(find_hosted, request.competition)
            return await self._store.read(
                messages.submissions_message, competition, account, request.file_name
            )

    async def Challenge(
        self, request: wire.ChallengeRequest, context: Context
    ) -> AsyncIterator[wire.GamesPage]:
        async with self._auth.entrant(context) as account:
            competition = await self._store.read(find_hosted, request.competition)
            records = await self._challenge(competition, account, list(request.bots), request.games)
            while records:
                page = await asyncio.to_thread(messages.games_page, competition, records)
                records = records[len(page.records) :]
                yield page

    async def _challenge(
        self, competition: Competition, account: Account, names: list[str], games: int
    ) -> list[GameRecord]:
        asked = await self._store.write(
            challenges.ask_for_challenge, competition, account, names, games, has_caller=True
        )
        self._runner.wakeup.set()
        try:
            while True:
                changed = self._changed
                challenge = await self._store.read(challenges.own_challenge, competition, account, asked.id)
                if challenge.state == "failed":
                    raise challenge.refusal()
                if challenge.state == "done":
                    return await self._store.read(challenges.games_of, competition, challenge)
                await changed.wait()
        except asyncio.CancelledError:
            await self._store.write(challenges.call_off, asked)
            self._runner.wakeup.set()
            raise

    async def _message(
        self, competition: Competition, account: Account, submission: Submission
    ) -> wire.Submission:
        return await self._store.read(messages.submission_message, competition, account, submission)

    async def _receive(
        self, parts: AsyncIterator[wire.SubmitRequest], account: Account, file: IO[bytes]
    ) -> tuple[Competition, submissions.Upload]:
        first = await anext(aiter(parts), wire.SubmitRequest())
        if not first.HasField("upload"):
            raise Invalid("the first message of a submission must be an Upload")
        sent = first.upload
        upload = submissions.Upload(sent.name, datetime.now(UTC), named_after_file=sent.named_after_file)
        competition = await self._store.read(find_hosted, sent.competition)
        check_upload_size(sent.size)
        await self._store.read(submissions.admit_upload, competition, account, upload)
        async for part in parts:
            check_upload_size(file.tell() + len(part.chunk))
            await asyncio.to_thread(file.write, part.chunk)
        if file.tell() != sent.size:
            raise Invalid(f"{file.tell():,} bytes arrived, of the {sent.size:,} announced: submit again")
        return competition, upload


def _copy_code(
    db: Connection, competition: Competition, account: Account, request: wire.BotRequest, file: IO[bytes]
) -> Submission:
    submission, archive = submissions.own_code(db, competition, account, request.name, request.version)
    file.write(archive)
    file.seek(0)
    return submission


def _own_version(
    db: Connection, account: Account, request: wire.BotRequest
) -> tuple[Competition, Submission]:
    competition = find_hosted(db, request.competition)
    return competition, submissions.own_version(db, competition, account, request.name, request.version)
