"""Turns as they go on the wire. Nothing reaches a bot but through this file.

Building a protobuf object for each turn would be the referee's largest cost. Encoded messages merge when
they are joined, so protobuf encodes what lasts a whole hand, and the fields that change with each move,
which are all short `bytes`, are appended to that.
"""

from __future__ import annotations

from functools import lru_cache

from pitch_arena.referee.table import Seat, Terms
from pitch_sdk.game import ScoredHand
from pitch_sdk.v1.referee_pb2 import GameOver, HandOver, RefereeMessage, Rules, Turn, Turns


def _tag(field: int, wire_type: int = 2) -> bytes:
    return bytes([field << 3 | wire_type])


def _length(size: int) -> bytes:
    return bytes([size]) if size < 128 else bytes([size & 127 | 128]) + _length(size >> 7)


def _layout(legal_field: int) -> bytes:
    """A format that takes the header, the id, and then each field's length and contents."""
    fields = (
        Turn.HAND_FIELD_NUMBER,
        Turn.BIDS_FIELD_NUMBER,
        Turn.PLAYED_FIELD_NUMBER,
        Turn.PLAYED_BY_FIELD_NUMBER,
        Turn.TRICK_WINNERS_FIELD_NUMBER,
        legal_field,
    )
    return b"%b" + _tag(Turn.ID_FIELD_NUMBER, 1) + b"%b" + b"".join(_tag(field) + b"%c%b" for field in fields)


_TO_BID = _layout(Turn.LEGAL_BIDS_FIELD_NUMBER)
_TO_PLAY = _layout(Turn.LEGAL_CARDS_FIELD_NUMBER)
_TURN_OF_SIZE = [_tag(Turns.TURNS_FIELD_NUMBER) + _length(size) for size in range(400)]


def encode_turns(seats: dict[int, Seat], terms: Terms, with_results: bool) -> bytes:
    """A `RefereeMessage` with a turn for each seat, under its id."""
    parts = [_encode_terms(terms)]
    for turn_id, seat in seats.items():
        table = seat.table
        if table.closed:
            turn = _farewell(turn_id, seat, with_results)
        else:
            hand = table.game.hand
            if hand.bidding:  # each seat's first turn of a hand
                layout, header = _TO_BID, _begin_hand(seat, with_results)
            else:
                layout, header = _TO_PLAY, seat.header
            held, bids, played, winners, legal = (
                hand.held[seat.number], hand.bids, hand.played, hand.winners, hand.legal,
            )  # fmt: skip
            turn = layout % (
                header, turn_id.to_bytes(8, "little"),
                len(held), held, len(bids), bids, len(played), played, len(played), hand.played_by,
                len(winners), winners, len(legal), legal,
            )  # fmt: skip
        parts += (_TURN_OF_SIZE[len(turn)], turn)
    body = b"".join(parts)
    return _tag(RefereeMessage.TURNS_FIELD_NUMBER) + _length(len(body)) + body


@lru_cache(maxsize=64)
def _encode_terms(terms: Terms) -> bytes:
    rules, clock = terms
    return Turns(rules=Rules(**rules.as_dict()), move_time=clock.move, bank=clock.bank).SerializeToString()


def _begin_hand(seat: Seat, with_results: bool) -> bytes:
    game = seat.table.game
    seat.header = Turn(
        handle=seat.handle, seed=seat.seed, seat=seat.number, dealer=game.hand.dealer, scores=game.scores
    ).SerializeToString()
    if with_results and game.history:
        return seat.header + Turn(hand_over=_hand_over(game.history[-1])).SerializeToString()
    return seat.header


def _farewell(turn_id: int, seat: Seat, with_results: bool) -> bytes:
    game, ranks = seat.table.game, seat.table.ranks
    last_hand = _hand_over(game.history[-1]) if with_results and ranks and not seat.forfeited else None
    over = GameOver(scores=game.scores if ranks else (), ranks=ranks)
    return Turn(id=turn_id, handle=seat.handle, game_over=over, hand_over=last_hand).SerializeToString()


def _hand_over(scored: ScoredHand) -> HandOver:
    hand = scored.hand
    return HandOver(
        dealer=hand.dealer,
        bids=hand.bids,
        played=hand.played,
        played_by=hand.played_by,
        trick_winners=hand.winners,
        points=bytes(scored.points_by_seat()),
        scores=scored.scores,
    )
