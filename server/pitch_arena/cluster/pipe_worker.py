"""A local worker: parcels come on standard input, and deliveries leave on standard output."""

import os
import pickle
import sys
import threading

from pitch_arena.cluster.station import Parcel, play_parcel


def _answer(parcel: Parcel) -> None:
    try:
        outcome = pickle.dumps(play_parcel(parcel))
    except Exception as error:
        outcome = pickle.dumps(error)
    sys.stdout.buffer.write(len(outcome).to_bytes(8) + outcome)
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    try:
        while True:  # reading all the while, to end as soon as the coordinator does
            threading.Thread(target=_answer, args=[pickle.load(sys.stdin.buffer)]).start()
    finally:
        os._exit(0)
