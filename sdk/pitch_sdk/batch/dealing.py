"""Many deals at once: new ones, and ones that fit a view. A hand is a set of actions."""

import numpy as np

from pitch_sdk.batch.actions import FIRST_CARD, ONE, SUITS, Array, set_of
from pitch_sdk.cards import DECK
from pitch_sdk.encoding import ACTIONS
from pitch_sdk.rules import HAND_SIZE
from pitch_sdk.sampling import HiddenHand, Knowledge, shapes_of_first

_CARDS = np.arange(FIRST_CARD, ACTIONS, dtype=np.uint32)
_GAMMA = 0x9E3779B97F4A7C15
_DRAWS = np.arange(len(DECK) // 2, dtype=np.uint64) * np.uint64(_GAMMA)
_NEXT_DEAL = np.uint64(len(_DRAWS) * _GAMMA % 2**64)
_ROUNDS = [
    (np.array(shift, np.uint64), np.array(factor, np.uint64))
    for shift, factor in [(30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)]
]
_LAST_SHIFT = np.array(31, np.uint64)
_CARD_BITS = np.array(63, np.uint32)


def new_seeds(count: int, rng: np.random.Generator) -> Array:
    return rng.integers(2**64, size=count, dtype=np.uint64)


def numbered_deals(players: int, seeds: Array, numbers: Array) -> Array:
    """Hands by seat and deal. A seed and a hand's number always give the same cards.

    Each game needs a stream of its own, which numpy's generators cannot give in one call. This is SplitMix64.
    """
    bits = (seeds + numbers.astype(np.uint64) * _NEXT_DEAL)[:, None] + _DRAWS
    spare = np.empty_like(bits)  # fresh memory for each large array costs more than the sums do
    for shift, factor in _ROUNDS:
        bits ^= np.right_shift(bits, shift, spare)
        bits *= factor
    bits ^= np.right_shift(bits, _LAST_SHIFT, spare)
    del spare
    cards = _in_order_of(bits.view(np.uint32), _CARDS, players * HAND_SIZE)
    return np.asarray(cards.reshape(players, HAND_SIZE, len(seeds)).sum(axis=1))


def fitting_deals(known: Knowledge, count: int, rng: np.random.Generator) -> Array:
    """Hands as they were dealt, by seat and deal. Every deal that fits is as likely as any other."""
    hands = np.array([set_of(cards) for cards in known.dealt])[:, None].repeat(count, axis=1)
    unseen = _CARDS[[card.code for card in known.unseen]]
    limited = {seat: hand for seat, hand in known.hidden.items() if hand.voids and hand.cards}
    free = {seat: hand.cards for seat, hand in known.hidden.items() if not hand.voids}

    def random_keys() -> Array:
        return rng.integers(1 << 30, size=(count, len(unseen)), dtype=np.uint32)

    if limited:
        suits, deals = SUITS[unseen].astype(np.uint32), np.arange(count)
        piles = np.zeros((len(unseen) + 1, count), np.int64)  # the first so many cards, shuffled suit by suit
        _in_order_of(random_keys() | suits << 30, unseen, len(unseen)).cumsum(axis=0, out=piles[1:])
        lengths = np.bincount(suits, minlength=4)
        tops = (lengths.cumsum() - lengths)[:, None]
        for seat, shape in zip(limited, _draw_shapes(lengths, (*limited.values(),), count, rng), strict=True):
            hands[seat] |= (piles[tops + shape, deals] - piles[tops, deals]).sum(axis=0)
            tops = tops + shape
    keys = random_keys()
    if limited:
        keys |= (hands.sum(axis=0)[:, None] >> unseen).astype(np.uint32) << 31  # dealt cards go last
    rest = _in_order_of(keys, unseen, sum(free.values()))
    for seat, size in free.items():
        hands[seat] |= rest[:size].sum(axis=0)
        rest = rest[size:]
    return hands


def _draw_shapes(
    unseen: Array, hidden: tuple[HiddenHand, ...], count: int, rng: np.random.Generator
) -> list[Array]:
    """How many cards of each suit each hand gets, by suit and deal."""
    drawn, left = [], np.tile(unseen, (count, 1))
    for done in range(len(hidden)):
        _, firsts, groups = np.unique(left @ 16 ** np.arange(4), return_index=True, return_inverse=True)
        shapes, bounds = [], []
        for group, lengths in enumerate(left[firsts].tolist()):
            ways = shapes_of_first(tuple(lengths), hidden[done:])
            running = np.array([*ways.values()], float).cumsum()
            shapes += [*ways]
            bounds.append(group + running / running[-1])
        draws = np.minimum(groups + rng.random(count), np.nextafter(groups + 1, 0))
        chosen = np.array(shapes)[np.concatenate(bounds).searchsorted(draws, "right")]
        drawn.append(chosen.T)
        left = left - chosen
    return drawn


def _in_order_of(keys: Array, cards: Array, count: int) -> Array:
    """The `count` cards with the lowest keys, each as a set, by place and deal. It uses up the keys.

    A card rides in its key's low bits, since sorting is much quicker than `argsort`.
    """
    keys &= ~_CARD_BITS
    keys |= cards
    keys.sort(axis=1)
    first = keys[:, :count].T.astype(np.int64, order="C")
    first &= _CARD_BITS
    return np.asarray(np.left_shift(ONE, first, first))
