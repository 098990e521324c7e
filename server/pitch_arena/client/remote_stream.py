"""A remote bot's stream to the server, dialled again for as long as it takes."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Callable

import grpc

from pitch_arena.client.arena import channel_options, credentials, explained
from pitch_arena.client.login import Login
from pitch_arena.client.relay import Relay
from pitch_sdk.client.channel import PLAY_METHOD, PROTOCOL_VERSION
from pitch_sdk.v1.referee_pb2 import BotMessage, Hello, Leave, RefereeMessage

_SECONDS_BETWEEN_TRIES = 0.5
_SECONDS_TO_DIAL = 5
_RETRIED_CODES = (
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.CANCELLED,
    grpc.StatusCode.INTERNAL,
    grpc.StatusCode.UNKNOWN,
)


class RemoteStream:
    def __init__(
        self,
        login: Login,
        competition: str,
        name: str,
        relay: Relay,
        report: Callable[[str], None],
        on_welcome: Callable[[], None],
    ) -> None:
        """`on_welcome` is called in another thread, so that it holds up no turn."""
        self._on_welcome = on_welcome
        self._login, self._competition, self._name = login, competition, name
        self._relay, self._report = relay, report
        self._outbox: asyncio.Queue[BotMessage] = asyncio.Queue()
        self._session = ""
        self._is_connected = self._is_leaving = False

    async def play(self) -> None:
        """When it is cancelled, it finishes the games in play and then leaves."""
        bot, stream = asyncio.create_task(self._relay.run()), asyncio.create_task(self._stay_connected())
        try:
            try:
                done, _ = await asyncio.wait([bot, stream], return_when=asyncio.FIRST_COMPLETED)
            except asyncio.CancelledError:
                if not self._is_connected:
                    return
                self._report("Finishing the games in play. Press Ctrl-C again to forfeit them.")
                self._is_leaving = True
                self._outbox.put_nowait(BotMessage(leave=Leave()))
                done, _ = await asyncio.wait([bot, stream], return_when=asyncio.FIRST_COMPLETED)
            done.pop().result()
        finally:
            stream.cancel()
            bot.cancel()
            await asyncio.gather(stream, bot, return_exceptions=True)

    async def _stay_connected(self) -> None:
        await self._relay.is_ready.wait()
        target, tls = str(self._login.server), credentials(self._login)
        options = channel_options(self._login, carries_files=False)
        while True:
            # A new channel each time has no back-off to wait for.
            async with (
                grpc.aio.secure_channel(target, tls, options)
                if tls
                else grpc.aio.insecure_channel(target, options)
            ) as channel:
                try:
                    return await self._run_stream(channel)
                except grpc.aio.AioRpcError as error:
                    if error.code() not in _RETRIED_CODES:
                        raise explained(self._login, error.code(), error.details() or "") from None
                except TimeoutError:
                    pass
            if self._is_leaving:
                return None
            if self._is_connected:
                self._report("Lost the server. Trying again until it is back.")
            self._is_connected = False
            await asyncio.sleep(_SECONDS_BETWEEN_TRIES)

    async def _run_stream(self, channel: grpc.aio.Channel) -> None:
        async with asyncio.timeout(_SECONDS_TO_DIAL):
            await channel.channel_ready()
        outbox = self._outbox = asyncio.Queue()
        self._relay.forward = lambda answers: outbox.put_nowait(BotMessage(answers=answers))
        play = channel.stream_stream(PLAY_METHOD, BotMessage.SerializeToString, RefereeMessage.FromString)
        async for message in play(self._messages(outbox), metadata=self._login.metadata()):
            if message.HasField("turns"):
                self._relay.receive_turns(message.turns)
            elif message.HasField("welcome"):
                if self._session not in ("", message.welcome.session):
                    self._relay.restart()
                self._session, self._is_connected = message.welcome.session, True
                self._report(f"{self._name} is connected, and plays whenever it is scheduled. Ctrl-C leaves.")
                asyncio.get_running_loop().run_in_executor(None, self._on_welcome)

    async def _messages(self, outbox: asyncio.Queue[BotMessage]) -> AsyncIterator[BotMessage]:
        hello = self._relay.hello
        yield BotMessage(
            hello=Hello(
                version=PROTOCOL_VERSION,
                name=self._name,
                competition=self._competition,
                wants_hand_results=hello.wants_hand_results,
                wants_game_results=hello.wants_game_results,
                works_in_batches=hello.works_in_batches,
            )
        )
        while True:
            yield await outbox.get()
