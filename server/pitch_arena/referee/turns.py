"""Turns as they go on the wire. Nothing reaches a bot but through this file.

Building a protobuf object for each turn would be the referee's largest cost. Encoded messages merge when
they are joined, so protobuf encodes what lasts a whole hand, and the fields that change with each move,
which are all short `bytes`, are appended to that.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, lru_cache
from itertools import chain, repeat
from struct import Struct

from pitch_arena.referee.table import Seat, TableSettings
from pitch_sdk.game import ScoredHand
from pitch_sdk.rules import HAND_SIZE
from pitch_sdk.v1.referee_pb2 import GameOver, HandOver, RefereeMessage, Rules, Turn, Turns


def _tag(field: int, wire_type: int = 2) -> int:
    return field << 3 | wire_type


def _field_prefix(field: int, size: int) -> bytes:
    """What stands before a message of that size, as a field of another."""
    prefix = [_tag(field)]
    while size >= 128:
        prefix.append(size & 127 | 128)
        size >>= 7
    return bytes([*prefix, size])


_ID, _HAND, _BIDS = _tag(Turn.ID_FIELD_NUMBER, 1), _tag(Turn.HAND_FIELD_NUMBER), _tag(Turn.BIDS_FIELD_NUMBER)
_PLAYED, _PLAYED_BY = _tag(Turn.PLAYED_FIELD_NUMBER), _tag(Turn.PLAYED_BY_FIELD_NUMBER)
_WINNERS = _tag(Turn.TRICK_WINNERS_FIELD_NUMBER)
_LEGAL_BIDS, _LEGAL_CARDS = _tag(Turn.LEGAL_BIDS_FIELD_NUMBER), _tag(Turn.LEGAL_CARDS_FIELD_NUMBER)
_OVER_BIDS, _OVER_PLAYED = _tag(HandOver.BIDS_FIELD_NUMBER), _tag(HandOver.PLAYED_FIELD_NUMBER)
_OVER_PLAYED_BY, _OVER_POINTS = _tag(HandOver.PLAYED_BY_FIELD_NUMBER), _tag(HandOver.POINTS_FIELD_NUMBER)
_OVER_WINNERS = _tag(HandOver.TRICK_WINNERS_FIELD_NUMBER)
_pack_id = Struct("<BQ").pack
_ID_SIZE = len(_pack_id(_ID, 0))
_TURN_OF_SIZE = [_field_prefix(Turns.TURNS_FIELD_NUMBER, size + _ID_SIZE) for size in range(400)]


def encode_turn(seat: Seat, with_results: bool) -> bytes:
    """All of the seat's turn but its id. It is quickest just after a move, while the game is in the cache."""
    hand = seat.table.game.hand
    if hand.bidding:  # each seat's first turn of a hand
        return _begin_hand(seat, with_results) + _packer(HAND_SIZE, len(hand.bids), len(hand.legal))(
            _HAND, hand.held[seat.number], _BIDS, hand.bids, _LEGAL_BIDS, hand.legal
        )
    played, legal = hand.played, hand.legal
    return seat.header + _CARD_PACKERS[len(hand.bids)][len(played)][len(legal)](
        _HAND, hand.held[seat.number], _BIDS, hand.bids, _PLAYED, played,
        _PLAYED_BY, hand.played_by, _WINNERS, hand.winners, _LEGAL_CARDS, legal,
    )  # fmt: skip


def encode_game_over(seat: Seat, with_results: bool) -> bytes:
    game, ranks = seat.table.game, seat.table.ranks
    turn = Turn(handle=seat.handle).SerializeToString() + _encode_result(game.scores if ranks else (), ranks)
    if with_results and ranks and not seat.forfeited:
        turn += _encode_hand_over(game.history[-1])
    return turn


def encode_turns(seats: dict[int, Seat], settings: TableSettings) -> bytes:
    """A `RefereeMessage` with each seat's encoded `turn`, under its id."""
    turns = [seat.turn for seat in seats.values()]
    prefixes = [_TURN_OF_SIZE[len(turn)] for turn in turns]
    parts = zip(prefixes, turns, map(_pack_id, repeat(_ID), seats), strict=True)
    body = _encode_settings(settings) + b"".join(chain.from_iterable(parts))
    return _field_prefix(RefereeMessage.TURNS_FIELD_NUMBER, len(body)) + body


@cache
def _packer(*sizes: int) -> Callable[..., bytes]:
    """Packs fields of these sizes, each after its tag. Short `bytes` are Pascal strings."""
    return Struct("".join(f"B{size + 1}p" for size in sizes)).pack


def _card_packers(players: int) -> list[list[Callable[..., bytes]]]:
    """By the number of cards played, and then of legal cards."""
    return [
        [
            _packer(HAND_SIZE - tricks, players, played, played, tricks, legal)
            for legal in range(HAND_SIZE + 1)
        ]
        for tricks in range(HAND_SIZE)
        for played in range(tricks * players, (tricks + 1) * players)
    ]


_CARD_PACKERS = [_card_packers(players) for players in range(8)]


@lru_cache(maxsize=64)
def _encode_settings(settings: TableSettings) -> bytes:
    rules, clock = settings
    return Turns(rules=Rules(**rules.as_dict()), move_time=clock.move, bank=clock.bank).SerializeToString()


def _begin_hand(seat: Seat, with_results: bool) -> bytes:
    game = seat.table.game
    if not seat.identity:
        seat.identity = Turn(handle=seat.handle, seed=seat.seed, seat=seat.number).SerializeToString()
    seat.header = seat.identity + _encode_dealer_and_scores(game.hand.dealer, game.scores)
    if with_results and game.history:
        return seat.header + _encode_hand_over(game.history[-1])
    return seat.header


@lru_cache(maxsize=1 << 13)
def _encode_dealer_and_scores(dealer: int, scores: tuple[int, ...]) -> bytes:
    return Turn(dealer=dealer, scores=scores).SerializeToString()


@lru_cache(maxsize=8)
def _encode_result(scores: tuple[int, ...], ranks: tuple[int, ...]) -> bytes:
    return Turn(game_over=GameOver(scores=scores, ranks=ranks)).SerializeToString()


def _encode_hand_over(scored: ScoredHand) -> bytes:
    hand = scored.hand
    pack = _packer(len(hand.bids), len(hand.played), len(hand.played), len(hand.winners), len(scored.scores))
    over = _encode_scores_after(hand.dealer, scored.scores) + pack(
        _OVER_BIDS, hand.bids, _OVER_PLAYED, hand.played, _OVER_PLAYED_BY, hand.played_by,
        _OVER_WINNERS, hand.winners, _OVER_POINTS, bytes(scored.points_by_seat()),
    )  # fmt: skip
    return _field_prefix(Turn.HAND_OVER_FIELD_NUMBER, len(over)) + over


@lru_cache(maxsize=1 << 13)
def _encode_scores_after(dealer: int, scores: tuple[int, ...]) -> bytes:
    return HandOver(dealer=dealer, scores=scores).SerializeToString()
