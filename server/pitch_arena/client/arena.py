"""Calling a server's Arena service."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from urllib.parse import urlsplit

import grpc

from pitch_arena.addresses import SiteUrl
from pitch_arena.client.login import Login
from pitch_arena.client.trust import trusted_roots
from pitch_arena.errors import ArenaError, UsageError
from pitch_arena.names import CHECK_GAME_PREFIX, GRADE_GAME_PREFIX
from pitch_arena.ratings.standings import Row, Standings
from pitch_arena.records.codec import from_json
from pitch_arena.records.prints import Print
from pitch_arena.records.record import GameRecord
from pitch_arena.referee.clock import Clock
from pitch_sdk import Rules
from pitch_sdk.client.channel import CHANNEL_OPTIONS, SLOW_LINK_MS
from pitch_sdk.rules import FIELDS
from pitch_sdk.v1 import arena_pb2 as wire
from pitch_sdk.v1.arena_pb2_grpc import ArenaStub

_CHUNK = 512 * 1024
_SECONDS = 60
_GAMES_A_PAGE = 100
_NO_PRINTS = grpc.StatusCode.UNAUTHENTICATED, grpc.StatusCode.NOT_FOUND
"""For a token that has lapsed, and for a local tournament's game."""
_WRONG_HOST = "its certificate is for another host name, so use the one that you were given"
_HINTS = {
    "refused": "check the address, and that pitch serve is running",
    "Hostname Verification": _WRONG_HOST,
    "not in peer certificate": _WRONG_HOST,
    "CERTIFICATE_VERIFY_FAILED": "its certificate is not trusted, so give the organiser's with --tls-ca",
    "WRONG_VERSION_NUMBER": "it has no TLS. If the organiser says that is right, add --insecure",
}
"""By what gRPC says of a failure to connect."""
_HTTP_STATUS = re.compile(r"Received http2 header with status: (\d+)")
"""What gRPC says when a web server answers in the arena's place."""


class Arena:
    """One competition on one server."""

    def __init__(self, login: Login, channel: grpc.Channel, competition: str) -> None:
        self.login, self.name = login, competition
        self._stub = ArenaStub(channel)

    def account(self) -> str:
        return self._stub.GetAccount(wire.GetAccountRequest(), _SECONDS, self.login.metadata()).name

    def sign_up(self, invite: str, name: str) -> wire.SignUpReply:
        return self._stub.SignUp(wire.SignUpRequest(invite=invite, name=name), _SECONDS)

    def competition(self) -> wire.Competition:
        found = self._stub.GetCompetition(wire.GetCompetitionRequest(competition=self.name), _SECONDS)
        self.name = found.name  # another may open meanwhile
        return found

    def standings(self) -> tuple[Standings, dict[str, str]]:
        """The table, and a note for some of its bots."""
        rules = self._rules()
        request, bots = wire.GetStandingsRequest(competition=self.name), list[wire.Standing]()
        while True:
            page = self._stub.GetStandings(request, _SECONDS, self._any_token())
            bots += page.bots
            if not page.next_page_token:
                notes = {_label(bot): bot.note for bot in bots if bot.note}
                return Standings(page.games, tuple(map(_row, bots)), (), rules), notes
            request.competition, request.page_token = page.competition, page.next_page_token

    def hosted_competition(self) -> wire.Competition | None:
        """None for a local tournament, of which a server gives only the standings and the games."""
        try:
            return self.competition()
        except grpc.RpcError as error:
            if error.code() != grpc.StatusCode.NOT_FOUND:
                raise
            return None

    def _rules(self) -> Rules | None:
        if competition := self.hosted_competition():
            return rules_and_clock(competition)[0]
        request = wire.ListGamesRequest(competition=self.name, page_size=1)
        first = self._stub.ListGames(request, _SECONDS, self._any_token())
        return from_json(first.records[0]).rules if first.records else None

    def amendments(self) -> list[str]:
        request = wire.GetStandingsRequest(competition=self.name, page_size=1)
        return list(self._stub.GetStandings(request, _SECONDS, self._any_token()).amendments)

    def games(self) -> Iterator[bytes]:
        request = wire.ListGamesRequest(competition=self.name)
        while True:
            page = self._stub.ListGames(request, _SECONDS, self._any_token())
            yield from page.records
            if not page.next_page_token:
                return
            request.competition, request.page_token = page.competition, page.next_page_token

    def find_games(self, request: wire.FindGamesRequest) -> wire.GamesPage:
        return self._stub.FindGames(request, _SECONDS, self._any_token())

    def latest_games(self, bot: str, count: int, opponent: str = "") -> list[GameRecord]:
        """Newest first. A name stands for all its versions, and `name@version` for one."""
        request = wire.FindGamesRequest(competition=self.name, bot=bot, opponent=opponent)
        found: list[GameRecord] = []
        while len(found) < count:
            request.page_size = min(count - len(found), _GAMES_A_PAGE)
            page = self.find_games(request)
            found += map(from_json, page.records)
            if not page.next_page_token:
                break
            request.competition, request.page_token = page.competition, page.next_page_token
        return found

    def game(self, game_id: str) -> bytes:
        request = wire.GetGameRequest(competition=self.name, id=game_id)
        is_private = game_id.startswith((CHECK_GAME_PREFIX, GRADE_GAME_PREFIX))
        metadata = self.login.metadata() if is_private else self._any_token()
        return self._stub.GetGame(request, _SECONDS, metadata).records[0]

    def prints(self, game_id: str) -> list[Print]:
        """What the caller's own bots printed in a game. Anyone may see the game, so no login is no error."""
        if not self.login.token:
            return []
        request = wire.GetGameRequest(competition=self.name, id=game_id)
        try:
            found = self._stub.GetPrints(request, _SECONDS, self.login.metadata())
        except grpc.RpcError as error:
            if error.code() in _NO_PRINTS:
                return []
            raise
        return [Print(each.seat, each.hand, each.move, each.text) for each in found.prints]

    def submit(self, name: str, archive: bytes, *, named_after_file: bool = False) -> wire.Submission:
        upload = wire.Upload(
            competition=self.name, name=name, size=len(archive), named_after_file=named_after_file
        )
        header = wire.SubmitRequest(upload=upload)
        chunks = (
            wire.SubmitRequest(chunk=archive[at : at + _CHUNK]) for at in range(0, len(archive), _CHUNK)
        )
        return self._stub.Submit(chain([header], chunks), metadata=self.login.metadata())

    def await_check(self, submission: wire.Submission) -> wire.Submission:
        return self._stub.AwaitCheck(
            self._bot(submission.name, submission.version), metadata=self.login.metadata()
        )

    def withdraw(self, name: str) -> wire.Submission:
        return self._stub.Withdraw(self._bot(name), _SECONDS, self.login.metadata())

    def select(self, name: str) -> wire.Submission:
        return self._stub.Select(self._bot(name), _SECONDS, self.login.metadata())

    def download(self, name: str) -> tuple[wire.Submission, bytes]:
        parts = list(self._stub.Download(self._bot(name), metadata=self.login.metadata()))
        return parts[0].submission, b"".join(part.chunk for part in parts)

    def logs(self, name: str, version: int) -> wire.Logs:
        return self._stub.GetLogs(self._bot(name, version), _SECONDS, self.login.metadata())

    def submissions(self, seconds: float = _SECONDS, file_name: str = "") -> wire.Submissions:
        request = wire.GetCompetitionRequest(competition=self.name, file_name=file_name)
        return self._stub.ListSubmissions(request, seconds, self.login.metadata())

    def challenge(self, bots: list[str], games: int) -> Iterator[bytes]:
        request = wire.ChallengeRequest(competition=self.name, bots=bots, games=games)
        for page in self._stub.Challenge(request, metadata=self.login.metadata()):
            yield from page.records

    def reachable(self, page: str) -> str:
        """A server that knows only one of its IP addresses is given the name by which it was reached."""
        if not page:
            return page
        site = SiteUrl.root_of(page)
        if site.address.is_numeric:
            site = site._replace(address=site.address._replace(host=self.login.server.host))
        return site.origin + urlsplit(page)._replace(scheme="", netloc="").geturl()

    def _any_token(self) -> tuple[tuple[str, str], ...]:
        """For a call that needs none. An organiser's also opens the server's local tournaments."""
        try:
            return self.login.metadata()
        except ArenaError:
            return ()

    def _bot(self, name: str, version: int = 0) -> wire.BotRequest:
        return wire.BotRequest(competition=self.name, name=name, version=version)


@contextmanager
def calling(login: Login, competition: str | None = None) -> Iterator[Arena]:
    """Within the block, a refusal is an `ArenaError` in the server's words."""
    target, secrets = str(login.server), credentials(login)
    options = channel_options(login, carries_files=True)
    channel = (
        grpc.secure_channel(target, secrets, options) if secrets else grpc.insecure_channel(target, options)
    )
    try:
        with channel:
            yield Arena(login, channel, competition or "")
    except grpc.RpcError as error:
        raise explained(login, error.code(), error.details() or "") from None
    except UnicodeEncodeError as error:
        raise UsageError(f"{error.object!r} is not valid text: type it again") from None


def channel_options(login: Login, *, carries_files: bool) -> list[tuple[str, int | str]]:
    """A channel that carries no files can give up a silent link much sooner."""
    options: dict[str, int | str] = dict(CHANNEL_OPTIONS)
    if carries_files:
        options |= {"grpc.keepalive_timeout_ms": SLOW_LINK_MS, "grpc.http2.ping_timeout_ms": SLOW_LINK_MS}
    if proxy := login.proxy():
        options |= {"grpc.enable_http_proxy": 1, "grpc.http_proxy": proxy}
    return list(options.items())


def credentials(login: Login) -> grpc.ChannelCredentials | None:
    if not login.uses_tls:
        return None
    return grpc.ssl_channel_credentials(trusted_roots(login.tls_ca).encode())


def explained(login: Login, status: grpc.StatusCode, details: str) -> ArenaError:
    if status is grpc.StatusCode.INVALID_ARGUMENT:
        return UsageError(details)
    if status is grpc.StatusCode.UNIMPLEMENTED and details.startswith("Method not found"):
        return ArenaError(
            f"the server at {login.server} runs an older version of Pitch Arena, which lacks this command: "
            "ask the organiser to upgrade it"
        )
    if answer := _HTTP_STATUS.search(details):
        return ArenaError(_proxy_refusal(login, int(answer[1])))
    is_silence = status in (
        grpc.StatusCode.UNAVAILABLE,
        grpc.StatusCode.DEADLINE_EXCEEDED,
        grpc.StatusCode.CANCELLED,
    )
    if not is_silence or details.startswith("the server"):
        return ArenaError(details)
    tls = "and --tls-ca" if login.uses_tls else "and that it is running. If it has TLS, give --tls-ca"
    hint = next((hint for sign, hint in _HINTS.items() if sign in details), f"check the address, {tls}")
    if proxy := login.proxy():
        place = proxy.removeprefix("http://").rpartition("@")[2].rstrip("/")  # without the password
        hint += f". It was tried through the proxy {place}: to go direct, set no_proxy={login.server.host}"
    return ArenaError(f"no answer from the server at {login.server}: {hint}")


def _proxy_refusal(login: Login, status: int) -> str:
    if status == 413:
        return (
            f"a proxy at {login.server} refused the upload as too large (HTTP 413): "
            "send a smaller one, or ask the organiser to raise the proxy's limit"
        )
    if status >= 500:
        return f"the arena behind {login.server} is not answering (HTTP {status}): try again soon"
    return (
        f"the web server at {login.server} does not pass gRPC on to the arena (HTTP {status}): "
        "check the address, or ask the organiser to set up the proxy for it"
    )


def rules_and_clock(competition: wire.Competition) -> tuple[Rules, Clock]:
    rules = Rules(**{name: getattr(competition.rules, name) for name in FIELDS})
    return rules, Clock(competition.move_time, competition.bank, competition.start_time)


def _label(bot: wire.Standing) -> str:
    return f"{bot.name}@{bot.version}" if bot.version else bot.name


def _row(bot: wire.Standing) -> Row:
    figures = bot.rating, bot.mu, bot.sigma, bot.games, bot.wins, bot.faults, bot.win_rate
    return Row(bot.place, _label(bot), *figures, bot.close_to_next)
