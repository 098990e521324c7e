"""The Play service: it joins each stream to its player, and knows nothing of the game."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from typing import Any

import grpc
from google.protobuf.message import DecodeError

from pitch_arena.referee.wire_player import Listener
from pitch_sdk.client.channel import LARGEST_BOT_MESSAGE, PLAY_METHOD, PROTOCOL_VERSION
from pitch_sdk.v1.referee_pb2 import Answers, BotMessage, Hello

Context = grpc.aio.ServicerContext[Any, Any]
Authenticate = Callable[[Hello, Context], AbstractAsyncContextManager[Listener]]
"""Gives a stream its player for as long as the stream lasts, or aborts the call."""

SERVER_OPTIONS = [
    ("grpc.so_reuseport", 0),  # or two servers silently share a port
    ("grpc.max_receive_message_length", LARGEST_BOT_MESSAGE),
]
_HELLO_SECONDS = 30
_MANY_ANSWERS = 256  # pausing makes for more messages, which pays only if they are long
_MOST_UNASKED = 10_000  # answers and empty messages in a row; a late batch is far smaller


def play_service(authenticate: Authenticate) -> grpc.GenericRpcHandler:
    receiving = asyncio.Lock()

    async def play(_: object, context: Context) -> None:
        hello = await _hello(context)
        async with authenticate(hello, context) as player:
            await _Stream(context, receiving).run(player, hello)

    service, method = PLAY_METHOD.strip("/").split("/")
    # With no serializers, since turns arrive here encoded.
    return grpc.method_handlers_generic_handler(
        service, {method: grpc.stream_stream_rpc_method_handler(play)}
    )


async def _hello(context: Context) -> Hello:
    try:
        async with asyncio.timeout(_HELLO_SECONDS):
            first = await context.read()
        message = BotMessage.FromString(first) if isinstance(first, bytes) else BotMessage()
    except (TimeoutError, DecodeError):
        message = BotMessage()
    if not message.HasField("hello"):
        await context.abort(grpc.StatusCode.INVALID_ARGUMENT, "the first message must be a Hello")
    if message.hello.version != PROTOCOL_VERSION:
        reason = f"the bot speaks protocol {message.hello.version}, and this referee {PROTOCOL_VERSION}"
        await context.abort(grpc.StatusCode.FAILED_PRECONDITION, reason)
    return message.hello


class _Stream:
    def __init__(self, context: Context, receiving: asyncio.Lock) -> None:
        self._context, self._receiving = context, receiving
        self._outbox: asyncio.Queue[bytes | None] = asyncio.Queue()
        self._close_status: tuple[str, str] | None = None

    def send(self, message: bytes) -> None:
        self._outbox.put_nowait(message)

    def close(self, status: str = "OK", reason: str = "") -> None:
        self._close_status = self._close_status or (status, reason)
        self._outbox.put_nowait(None)

    async def run(self, player: Listener, hello: Hello) -> None:
        reader = asyncio.create_task(self._read(player))
        reader.add_done_callback(_raise_if_failed)
        try:
            player.attach(self, hello)
            while (message := await self._outbox.get()) is not None:
                await self._context.write(message)
        except (grpc.aio.InternalError, grpc.aio.UsageError):
            return  # the bot has gone
        finally:
            reader.cancel()
            player.detach(self)
        if self._close_status and self._close_status[0] != "OK":
            self._context.set_code(grpc.StatusCode[self._close_status[0]])
            self._context.set_details(self._close_status[1])

    async def _read(self, player: Listener) -> None:
        unasked = 0
        while isinstance(data := await self._context.read(), bytes) and not self._close_status:
            try:
                message = BotMessage.FromString(data)
            except DecodeError:
                return self.close("INVALID_ARGUMENT", "a message was not a BotMessage")
            if message.HasField("leave"):
                player.leave()
            answers = message.answers
            size = len(answers.turn_ids) + len(answers.failures)
            was_asked = size <= _MOST_UNASKED and await self._pass_on(answers, player)
            unasked = 0 if was_asked else unasked + max(size, 1)
            if unasked > _MOST_UNASKED:
                return self.close("RESOURCE_EXHAUSTED", "too many answers that nobody asked for")
        return self.close()

    async def _pass_on(self, answers: Answers, player: Listener) -> bool:
        """Long messages go one at a time, each with a pause in which its bot's next turns are sent.

        That bot then thinks while the referee is busy with the others. Without the pause, all would get
        their turns at the same moment, and the referee would sit idle until one had answered.
        """
        if len(answers.turn_ids) < _MANY_ANSWERS:
            return player.receive(answers)
        async with self._receiving:
            was_asked = not self._close_status and player.receive(answers)
            await asyncio.sleep(0)
        return was_asked


def _raise_if_failed(task: asyncio.Task[None]) -> None:
    """A failure of the referee's own must stop the run, and not pass for a silent bot."""
    if not task.cancelled() and not isinstance(task.exception(), grpc.aio.BaseError):
        task.result()
