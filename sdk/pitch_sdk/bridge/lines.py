"""The line protocol's text: turns as lines, and lines as moves."""

import re
from functools import lru_cache

from pitch_sdk.bot import NotAMove
from pitch_sdk.cards import NAMES, Card
from pitch_sdk.rules import FIELDS, PASS
from pitch_sdk.v1.referee_pb2 import Turn, Turns

_ANSWER = re.compile(rb"(?:\xef\xbb\xbf)?\s*move\s+(\d{1,20})\s+(\S+)\s*", re.IGNORECASE)
_PLAIN_ANSWERS = re.compile(rb"(?:[\r\n]*+move [0-9]{1,20}+ (?:[2-9TJQKA][CDHS]|[0-9])\r?\n)++[\r\n]*+")
_MOVES = {name.encode(): code for code, name in enumerate(NAMES)} | {b"%d" % bid: bid for bid in range(10)}
_RANKS = "".join(name[0] for name in NAMES).encode().ljust(256, b"|")
_SUITS = "".join(name[1] for name in NAMES).encode().ljust(256, b"|")
_BID = re.compile(r"[+-]?[0-9]{1,9}")


def rules_line(turns: Turns) -> str:
    values = {name: getattr(turns.rules, name) for name in FIELDS}
    words = [f"{name}={int(value) if isinstance(value, bool) else value}" for name, value in values.items()]
    return f"rules {' '.join(words)} move_time={turns.move_time:g} bank={turns.bank:g}\n"


def turn_lines(turns: Turns, seats: dict[int, str]) -> tuple[str, list[int], list[bool], list[Turn]]:
    """The lines that ask for moves, the id of each and whether it is a bid, and the turns that end a game.

    `seats` keeps, for each game, the part of a line that stays the same for a whole hand.
    """
    text, ids, are_bids, endings = [], [], [], []
    every, trick_width = turns.turns[:], turns.rules.players * len("AS,")
    columns = zip(
        every,
        _card_lists([turn.hand for turn in every]),
        _card_lists([turn.played for turn in every]),
        _card_lists([turn.legal_cards for turn in every]),
        strict=True,
    )
    for turn, hand, played, legal in columns:
        turn_id, bids = turn.id, _numbers(turn.bids)
        if legal:
            # It has no seat if the program was started again in the middle of this hand.
            seat = seats.get(turn.handle) or seats.setdefault(turn.handle, _seat_words(turn))
            winners, played_by = turn.trick_winners, _numbers(turn.played_by)
            trick = played[len(winners) * trick_width :]
            text.append(
                f"play turn={turn_id} {seat} hand={hand} bids={bids} trump={played[1:2]} trick={trick} "
                f"played={played} played_by={played_by} trick_winners={_numbers(winners)} legal={legal}\n"
            )
        elif legal_bids := turn.legal_bids:
            if turn.HasField("hand_over"):
                text.append(hand_over_line(turn))
            seat = seats[turn.handle] = _seat_words(turn)
            text.append(f"bid turn={turn_id} {seat} hand={hand} bids={bids} legal={_numbers(legal_bids)}\n")
        else:
            endings.append(turn)
            continue
        ids.append(turn_id)
        are_bids.append(not legal)
    return "".join(text), ids, are_bids, endings


def hand_over_line(turn: Turn) -> str:
    over = turn.hand_over
    played = ",".join([NAMES[code] for code in over.played])
    return (
        f"hand_over game={turn.handle} dealer={over.dealer} bids={_numbers(over.bids)} "
        f"played={played} played_by={_numbers(over.played_by)} "
        f"trick_winners={_numbers(over.trick_winners)} points={_numbers(over.points)} "
        f"scores={_numbers(tuple(over.scores[:]))}\n"
    )


def game_over_line(turn: Turn) -> str:
    over = turn.game_over
    scores, ranks = _numbers(tuple(over.scores)), _numbers(tuple(over.ranks))
    return f"game_over game={turn.handle} scores={scores} ranks={ranks}\n"


def read_answer(line: bytes) -> tuple[int, bytes] | None:
    """The turn's id and the move's word, if the line is `move TURN MOVE`."""
    answer = _ANSWER.fullmatch(line)
    return (int(answer[1]), answer[2]) if answer else None


def read_plain_answers(printed: bytes, ids: list[int], are_bids: list[bool]) -> list[int] | None:
    """The moves, if these lines are just the answers to the first of those turns, spelt as starters do."""
    if not _PLAIN_ANSWERS.fullmatch(printed):
        return None
    words = printed.split()
    count = len(words) // 3
    if (
        list(map(int, words[1::3])) != ids[:count]
        or list(map(bytes.isdigit, words[2::3])) != are_bids[:count]
    ):
        return None
    return list(map(_MOVES.__getitem__, words[2::3]))


@lru_cache(maxsize=256)
def read_bid(word: bytes) -> int:
    text = word.decode(errors="replace")
    if text.lower() == "pass":
        return PASS
    if not _BID.fullmatch(text):
        raise NotAMove(f"{text[:20]!r} is not a bid: write a whole number, and 0 to pass")
    return int(text)


@lru_cache(maxsize=256)
def read_card(word: bytes) -> int:
    try:
        return Card.parse(word.decode(errors="replace")).code
    except ValueError as error:
        raise NotAMove(str(error)) from None


def _seat_words(turn: Turn) -> str:
    seed = int.from_bytes(turn.seed) % 2**31  # which fits any language's integer
    scores = _numbers(tuple(turn.scores[:]))
    return f"game={turn.handle} seed={seed} seat={turn.seat} dealer={turn.dealer} scores={scores}"


def _card_lists(lists: list[bytes]) -> list[str]:
    """Each list as in `AS,TD`. To spell them all at once is several times quicker."""
    codes = b"\xff".join([b"", *lists, b""])  # which is spelt as "||,"
    text = bytearray(b",") * (3 * len(codes))
    text[0::3], text[1::3] = codes.translate(_RANKS), codes.translate(_SUITS)
    return text.replace(b"||,", b"|").replace(b",|", b"|").decode().split("|")[1:-1]


@lru_cache(maxsize=1 << 14)
def _numbers(numbers: bytes | tuple[int, ...]) -> str:
    """Bids, seats and scores, of which the same lists come again and again."""
    return ",".join(map(str, numbers))
