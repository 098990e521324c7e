"""A launched bot's end of the stream."""

from __future__ import annotations

from collections.abc import Iterator
from queue import Queue
from typing import Any, Protocol

import grpc

from pitch_sdk.client.channel import LOCAL_OPTIONS, PLAY_METHOD
from pitch_sdk.v1.referee_pb2 import Answers, BotMessage, Hello, RefereeMessage, Turns


class Answerer(Protocol):
    def answer(self, turns: Turns) -> Iterator[Answers]: ...


def play(address: str, hello: Hello, bots: Answerer) -> None:
    """Play until the referee ends the stream, reconnecting if it breaks."""
    while True:
        with grpc.insecure_channel(address, LOCAL_OPTIONS) as channel:
            if not _play_until_closed(channel, hello, bots):
                return


def _play_until_closed(channel: grpc.Channel, hello: Hello, bots: Answerer) -> bool:
    """Returns whether the connection broke, so that it is worth opening again."""
    outbox: Queue[BotMessage | None] = Queue()
    outbox.put(BotMessage(hello=hello))
    call = channel.stream_stream(PLAY_METHOD, BotMessage.SerializeToString, RefereeMessage.FromString)
    stream: Any = call(_outgoing(outbox))  # an iterator and a future at once
    stream.add_done_callback(lambda _: _close(outbox))
    connected = False
    try:
        for message in stream:
            connected = True
            unanswered = len(message.turns.turns)
            for answers in bots.answer(message.turns) if unanswered else ():
                outbox.put(BotMessage(answers=answers))
                unanswered -= len(answers.turn_ids)
                if unanswered:
                    # A thread sends it, and the next move might hold the GIL.
                    _wait_until_sent(outbox, stream)
    except grpc.RpcError as error:
        if connected and error.code() is grpc.StatusCode.UNAVAILABLE:
            return True
        raise ConnectionError(f"lost the referee: {error.details()}") from None
    return False


def _outgoing(outbox: Queue[BotMessage | None]) -> Iterator[BotMessage]:
    while (message := outbox.get()) is not None:
        yield message
        outbox.task_done()


def _wait_until_sent(outbox: Queue[BotMessage | None], stream: grpc.Future[RefereeMessage]) -> None:
    with outbox.all_tasks_done:
        outbox.all_tasks_done.wait_for(lambda: not outbox.unfinished_tasks or stream.done())


def _close(outbox: Queue[BotMessage | None]) -> None:
    outbox.put(None)
    with outbox.all_tasks_done:
        outbox.all_tasks_done.notify_all()
