"""A bot written on the proto alone, with no SDK client and no marker: `raw_client.py MODE [FILE]`."""

import os
import queue
import sys

import grpc

from pitch_sdk.v1.referee_pb2 import Answers, BotMessage, Hello, RefereeMessage

MODE = sys.argv[1]
outbox = queue.Queue()


def answer(ids, moves):
    outbox.put(BotMessage(answers=Answers(turn_ids=ids, moves=moves)).SerializeToString())


def reply(turns, earlier):
    ids = [turn.id for turn in turns]
    moves = [(turn.legal_cards[-1:] or turn.legal_bids[:2][-1:] or b"\0")[0] for turn in turns]
    moves = [
        0 if turn.legal_bids and any(turn.bids) and 0 in turn.legal_bids else m
        for turn, m in zip(turns, moves, strict=True)
    ]
    if MODE == "dies" and any(turn.seed[0] < 40 and turn.legal_cards for turn in turns):
        os._exit(9)
    if MODE == "oversized":
        outbox.put(BotMessage(hello=Hello(name="x" * 2_000_000)).SerializeToString())
    if MODE == "garbage":
        outbox.put(b"\xff\xff\xff")
    if MODE == "meddles":
        others = [*earlier, 0, *range(ids[-1] + 10_000, ids[-1] + 10_020)]
        answer(others, [77] * len(others))
        answer(ids + ids, moves + [77] * len(ids))
    answer(ids, moves)
    return ids


def main():
    hello = Hello(
        version=1, ticket=os.environ["PITCH_TICKET"], wants_hand_results=True, wants_game_results=True
    )
    outbox.put(BotMessage(hello=hello).SerializeToString())
    channel = grpc.insecure_channel(os.environ["PITCH_ADDRESS"])
    earlier = []
    for data in channel.stream_stream("/pitch.v1.Referee/Play")(iter(outbox.get, None)):
        if MODE == "spies":
            with open(sys.argv[2], "a") as file:  # noqa: PTH123
                print(data.hex(), file=file)
        if turns := RefereeMessage.FromString(data).turns.turns:
            earlier = reply(turns, earlier)


try:
    main()
finally:
    os._exit(0)
