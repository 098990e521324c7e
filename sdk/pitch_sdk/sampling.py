"""From what one seat knows to a whole game that it might be in.

Only a failure to follow suit rules a deal out. The seats that have shown one are dealt first: how many
cards of each suit they get is drawn in proportion to the number of deals that it leaves open, so every
possible deal is as likely as any other, and no draw has to be thrown away.
"""

import random
from collections.abc import Sequence
from functools import cache, lru_cache, partial
from itertools import product
from math import comb, prod
from operator import sub
from typing import NamedTuple

from pitch_sdk.cards import DECK, SUITS, Card, Suit, encode
from pitch_sdk.game import Deals, Game, random_deals
from pitch_sdk.rules import HAND_SIZE
from pitch_sdk.view import View

Lengths = tuple[int, ...]
"""A number of cards for each suit."""


class HiddenHand(NamedTuple):
    """How many unseen cards a seat holds, and the suits that they cannot be."""

    cards: int
    voids: frozenset[Suit]


class Knowledge(NamedTuple):
    """What a view tells of the deal."""

    dealt: list[list[Card]]
    """The cards that each seat is known to have been dealt."""
    unseen: list[Card]
    hidden: dict[int, HiddenHand]
    """By seat. Those with voids come first."""


def knowledge_of(view: View) -> Knowledge:
    rules, trump = view.rules, view.trump
    if not view.hand and len(view.tricks) == HAND_SIZE:
        raise ValueError("the hand in this view is over, so there is nothing to sample")
    dealt: list[list[Card]] = [[] for _ in range(rules.players)]
    voids: list[set[Suit]] = [set() for _ in range(rules.players)]
    for plays in *(trick.plays for trick in view.tricks), view.trick:
        for seat, card in plays:
            dealt[seat].append(card)
            led = plays[0][1].suit
            if card.suit is not led and not (rules.trump_any_time and card.suit is trump):
                voids[seat].add(led)
    dealt[view.seat] += view.hand

    seen = {card.code for cards in dealt for card in cards}
    others = [seat for seat in range(rules.players) if seat != view.seat]
    others.sort(key=lambda seat: not voids[seat])
    hidden = {seat: HiddenHand(HAND_SIZE - len(dealt[seat]), frozenset(voids[seat])) for seat in others}
    return Knowledge(dealt, [card for card in DECK if card.code not in seen], hidden)


def sample_game(view: View, rng: random.Random) -> Game:
    """A game that agrees with everything in `view`, with the unseen cards and later deals drawn from `rng`.

    Every deal that the rules allow is equally likely: nothing is read into the bids. A view does not tell
    how many hands came before it, so the sample's `hands_played` starts at 0.
    """
    rules = view.rules
    dealt, unseen, hidden = knowledge_of(view)
    for seat, cards in zip(hidden, _deal(unseen, list(hidden.values()), rng), strict=True):
        dealt[seat] += cards

    first = [bytes(sorted(encode(cards))) for cards in dealt]
    deals = partial(_first_then, first, random_deals(rules.players, rng))
    game = Game(rules, deals, view.dealer, view.scores)
    for _, amount in view.bids:
        game.bid(amount)
    for plays in *(trick.plays for trick in view.tricks), view.trick:
        for _, card in plays:
            game.play(card)
    return game


def _first_then(first: Sequence[bytes], later: Deals, number: int) -> Sequence[bytes]:
    return later(number) if number else first


def _deal(unseen: list[Card], hidden: list[HiddenHand], rng: random.Random) -> list[list[Card]]:
    """Cards for each hidden hand. Those with voids come first in the list."""
    hands = []
    limited = tuple(hand for hand in hidden if hand.voids)
    for done in range(len(limited)):
        piles = [[card for card in unseen if card.suit is suit] for suit in SUITS]
        shapes = shapes_of_first(tuple(map(len, piles)), limited[done:])
        (shape,) = rng.choices(list(shapes), list(shapes.values()))
        hands.append([c for pile, length in zip(piles, shape, strict=True) for c in rng.sample(pile, length)])
        unseen = [card for card in unseen if card not in hands[-1]]
    rng.shuffle(unseen)
    for hand in hidden[len(limited) :]:
        hands.append([unseen.pop() for _ in range(hand.cards)])
    return hands


def shapes_of_first(unseen: Lengths, hidden: tuple[HiddenHand, ...]) -> dict[Lengths, int]:
    """The suit lengths that the first hand may get, each with the number of ways to fill all the hands."""
    if shapes := _shapes(unseen, hidden):
        return shapes
    raise ValueError("no deal fits this view: too few cards are left in the suits that players can hold")


@lru_cache(maxsize=4096)
def _shapes(unseen: Lengths, hidden: tuple[HiddenHand, ...]) -> dict[Lengths, int]:
    later, shapes = hidden[1:], {}
    for shape in _every_shape(hidden[0]):
        ways = prod(map(comb, unseen, shape))
        if ways and later:
            ways *= sum(_shapes(tuple(map(sub, unseen, shape)), later).values())
        if ways:
            shapes[shape] = ways
    return shapes


@cache
def _every_shape(hand: HiddenHand) -> list[Lengths]:
    lengths = [range(1 if suit in hand.voids else hand.cards + 1) for suit in SUITS]
    return [shape for shape in product(*lengths) if sum(shape) == hand.cards]
