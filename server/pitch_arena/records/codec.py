"""A record as one line of JSON, and back. Reading checks its form; `verifying` checks its play."""

from functools import lru_cache
from typing import Any, get_args

import orjson

from pitch_arena.records import fields
from pitch_arena.records.record import Fault, FaultKind, GameRecord, HandRecord, RecordError, Result
from pitch_sdk import Rules, RulesError
from pitch_sdk.cards import NAMES

FORMAT = 1


def to_json(record: GameRecord) -> bytes:
    """One line, without its line break."""
    game = {
        "format": FORMAT,
        "id": record.id,
        "rules": _written_rules(record.rules),
        "bots": record.bots,
        "seeds": [seed.hex() for seed in record.seeds],
        "hands": [
            {
                "dealer": dealer,
                "cards": [[NAMES[card] for card in held] for held in cards],
                "bids": list(bids),
                "plays": [NAMES[card] for card in plays],
                "scores": scores,
            }
            for dealer, cards, bids, plays, scores in record.hands
        ],
        "scores": record.scores,
        "ranks": record.ranks,
        "faults": [fault._asdict() for fault in record.faults],
    }
    if not record.seeds:
        del game["seeds"]
    return orjson.dumps(game)


def from_json(line: bytes | str) -> GameRecord:
    game = _parse(line)
    rules = _rules(game)
    seats = rules.players
    bots = _bots(game)
    if len(bots) != seats:
        raise RecordError(
            f"there are {len(bots)} bots but the rules seat {seats}: set rules.players to match"
        )
    hands = fields.listed("hands", game.get("hands"))
    return GameRecord(
        id=fields.text("id", game.get("id")),
        rules=rules,
        bots=bots,
        hands=tuple([_hand(number, hand, seats) for number, hand in enumerate(hands)]),
        scores=fields.numbers("scores", game.get("scores"), seats),
        ranks=fields.numbers("ranks", game.get("ranks"), seats, 0),
        faults=tuple([_fault(fault, seats) for fault in _faults(game)]),
        seeds=_seeds(game.get("seeds"), seats),
    )


def result_from_json(line: bytes | str) -> Result:
    """As much of a line as rating takes, so that a result from elsewhere needs no hands."""
    game = _parse(line)
    teams = _rules(game).teams
    bots = _bots(game)
    seats = len(bots)
    ranks = fields.numbers("ranks", game.get("ranks"), seats, 0, seats)
    if teams and seats not in (4, 6):
        raise RecordError(f"teams need 4 or 6 bots, not {seats}")
    if teams and ranks != ranks[:2] * (seats // 2):
        raise fields.refusal(
            "ranks", list(ranks), "the same for partners, who are the even and the odd seats"
        )
    return Result(bots, ranks, teams, frozenset([_faulted_seat(fault, seats) for fault in _faults(game)]))


def _parse(line: bytes | str) -> dict[str, Any]:
    try:
        game = fields.mapping("a record", orjson.loads(line))
    except orjson.JSONDecodeError as error:
        raise RecordError(
            f"not valid JSON ({error.msg}, at column {error.colno}): each line must hold one whole record"
        ) from None
    version = fields.number("format", game.get("format", FORMAT), 1)
    if version > FORMAT:
        raise RecordError(
            f"the record has format {version}, and this version reads {FORMAT}: upgrade pitch-arena"
        )
    return game


@lru_cache(maxsize=64)
def _written_rules(rules: Rules) -> orjson.Fragment:
    return orjson.Fragment(orjson.dumps(rules))


def _rules(game: dict[str, Any]) -> Rules:
    options = game.get("rules")
    try:
        return _read_rules(orjson.dumps({} if options is None else fields.mapping("rules", options)))
    except orjson.JSONEncodeError:
        raise RecordError("rules is nested too deeply: a rule is a number, a word, true or false") from None
    except RulesError as error:
        raise RecordError(f"in rules, {error}") from None


@lru_cache(maxsize=16)
def _read_rules(options: bytes) -> Rules:
    """A file repeats its rules on every line, and checking them takes longer than the rest of a result."""
    return Rules().changed(orjson.loads(options))


def _bots(game: dict[str, Any]) -> tuple[str, ...]:
    bots = fields.listed("bots", game.get("bots"))
    if not 2 <= len(bots) <= 7:
        raise fields.refusal("bots", bots, "a list of 2 to 7 names, one a seat")
    return tuple([fields.text("a bot's name", name) for name in bots])


def _hand(number: int, value: object, seats: int) -> HandRecord:
    try:
        hand = fields.mapping("a hand", value)
        dealt = fields.listed("cards", hand.get("cards"), seats)
        return HandRecord(
            dealer=fields.number("dealer", hand.get("dealer"), 0, seats - 1),
            cards=tuple([bytes(sorted(fields.cards("a seat's cards", held))) for held in dealt]),
            bids=bytes(fields.numbers("bids", hand.get("bids"), None, 0, 255)),
            plays=fields.cards("plays", hand.get("plays", [])),
            scores=fields.numbers("scores", hand.get("scores"), seats),
        )
    except RecordError as error:
        raise RecordError(f"hand {number}: {error}") from None


def _faults(game: dict[str, Any]) -> list[dict[str, Any]]:
    if game.get("faults") is None:
        return []
    return [fields.mapping("a fault", fault) for fault in fields.listed("faults", game["faults"])]


def _faulted_seat(fault: dict[str, Any], seats: int) -> int:
    return fields.number("a fault's seat", fault.get("seat"), 0, seats - 1)


def _fault(fault: dict[str, Any], seats: int) -> Fault:
    kind: Any = fields.text("a fault's kind", fault.get("kind")).strip().lower()
    if kind not in get_args(FaultKind):
        raise fields.refusal("a fault's kind", kind, "one of " + ", ".join(get_args(FaultKind)))
    message = fault.get("message", "")
    if not isinstance(message, str):
        raise fields.refusal("a fault's message", message, "text")
    hand = fields.number("a fault's hand", fault.get("hand"), 0)
    move = fields.number("a fault's move", fault.get("move"), 0)
    return Fault(_faulted_seat(fault, seats), hand, move, kind, message)


def _seeds(value: object, seats: int) -> tuple[bytes, ...]:
    if value is None or value == []:
        return ()
    try:
        return tuple([bytes.fromhex(seed) for seed in fields.listed("seeds", value, seats)])
    except (TypeError, ValueError):
        raise fields.refusal("seeds", value, "a list of bytes in hexadecimal") from None
