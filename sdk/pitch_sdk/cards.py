"""Cards and suits.

Bots see `Card` objects. The game and the wire hold a card as its `code`, and several cards as `bytes`
of codes, which Python slices, filters and copies without a loop.
"""

from __future__ import annotations

from collections.abc import Iterable
from enum import StrEnum
from typing import Final, NoReturn

TEN: Final = 10
JACK: Final = 11
QUEEN: Final = 12
KING: Final = 13
ACE: Final = 14

_RANK_LETTERS = "23456789TJQKA"
_GAME_VALUES = {TEN: 10, ACE: 4, KING: 3, QUEEN: 2, JACK: 1}
# Some keyboards follow a suit symbol with a selector that asks for its emoji form.
_SYMBOLS_TO_LETTERS = str.maketrans("♣♦♥♠♧♢♡♤", "CDHSCDHS", "\ufe0e\ufe0f")


class Suit(StrEnum):
    """A suit. It prints as its letter, and equals it: `Suit.SPADES == "S"`."""

    CLUBS = "C"
    DIAMONDS = "D"
    HEARTS = "H"
    SPADES = "S"

    def __repr__(self) -> str:
        return f"Suit.{self.name}"


SUITS: Final = tuple(Suit)


class Card:
    """One of the 52 cards. Cards sort by rank, then clubs, diamonds, hearts, spades.

    >>> Card.parse("10♥") == Card(10, Suit.HEARTS)
    True
    """

    __slots__ = ("code", "game_value", "rank", "suit")

    rank: int
    """2 to 14: the jack is 11 and the ace 14."""
    suit: Suit
    game_value: int
    """What the card counts towards Game: ten 10, ace 4, king 3, queen 2, jack 1."""
    code: int
    """Its place in the sorted deck, 0 (2C) to 51 (AS)."""

    def __new__(cls, rank: int, suit: Suit | str) -> Card:
        # Each card exists once, so equality is that of identity, the quickest there is.
        if rank not in range(2, ACE + 1) or suit not in SUITS:
            raise ValueError(f"no card has rank {rank!r} and suit {suit!r}: ranks are 2 to 14, suits CDHS")
        return DECK[(rank - 2) * 4 + SUITS.index(Suit(suit))]

    @staticmethod
    def parse(text: str) -> Card:
        """Read a card written as `AS`, `as`, `10H` or `10♥`."""
        name = text.strip().upper().translate(_SYMBOLS_TO_LETTERS).replace("10", "T")
        if name not in CODES:
            raise ValueError(
                f"{text[:20]!r} is not a card: write the rank and then the suit, as in AS, TH, 2C"
            )
        return DECK[CODES[name]]

    def __str__(self) -> str:
        return NAMES[self.code]

    __repr__ = __str__

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)

    def __hash__(self) -> int:
        return self.code  # not its address, or a set of cards would have another order in each run

    def __lt__(self, other: Card) -> bool:
        return self.code < other.code if isinstance(other, Card) else NotImplemented

    def __le__(self, other: Card) -> bool:
        return self.code <= other.code if isinstance(other, Card) else NotImplemented

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a card cannot be changed")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError("a card cannot be changed")

    def __reduce__(self) -> tuple[type[Card], tuple[int, Suit]]:
        return Card, (self.rank, self.suit)


def _make_card(code: int) -> Card:
    card = object.__new__(Card)
    rank = code // 4 + 2
    fields = {"code": code, "rank": rank, "suit": SUITS[code % 4], "game_value": _GAME_VALUES.get(rank, 0)}
    for name, value in fields.items():
        object.__setattr__(card, name, value)
    return card


DECK: Final = tuple(_make_card(code) for code in range(52))
"""All the cards, lowest first, so that `DECK[card.code] is card`."""
NAMES: Final = tuple(rank + suit for rank in _RANK_LETTERS for suit in SUITS)
CODES: Final = {name: code for code, name in enumerate(NAMES)}


def decode(codes: bytes) -> tuple[Card, ...]:
    return tuple([DECK[code] for code in codes])


def encode(cards: Iterable[Card]) -> bytes:
    return bytes([card.code for card in cards])


def spell(codes: bytes) -> str:
    """Cards as a message lists them: `4S, JS`."""
    return ", ".join([NAMES[code] for code in codes])
