"""Views and moves as numbers, for learning. `pitch_sdk.env` makes these names public."""

import operator
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pitch_sdk.cards import DECK, Card
from pitch_sdk.rules import Rules
from pitch_sdk.view import View

_BIDS, _CARDS = 6, len(DECK)
ACTIONS = _BIDS + _CARDS
OWN_SIZE = _CARDS + 4
SEAT_SIZE = 3 * _CARDS + _BIDS + 4
"""An observation has `OWN_SIZE` numbers for the hand and trump, and then this many for each seat."""


def observation_size(rules: Rules) -> int:
    return OWN_SIZE + rules.players * SEAT_SIZE


def encode(view: View | Iterable[View]) -> NDArray[np.float32]:
    """All of a view but its rules and the order of finished tricks, as numbers from -1 to 1.

    First come the hand (52) and trump (4). Then, for each seat from this one round to its right: its card
    in the trick (52), its cards in finished tricks (52), the cards that it took (52), its bid (6), whether
    it deals, pitches and leads this trick (3), and its score over twice the target (1).

    Several views give a row each, much sooner than one at a time.
    """
    return _encode_one(view) if isinstance(view, View) else _encode_many(list(view))


def _encode_one(view: View) -> NDArray[np.float32]:
    rules = view.rules
    numbers = np.zeros(observation_size(rules), np.float32)
    numbers[[card.code for card in view.hand]] = 1
    if view.trump is not None:
        numbers[_CARDS + "CDHS".index(str(view.trump))] = 1
    by_place = numbers[OWN_SIZE:].reshape(rules.players, SEAT_SIZE)
    seats = [by_place[seat - view.seat] for seat in range(rules.players)]
    for seat, card in view.trick:
        seats[seat][card.code] = 1
    for trick in view.tricks:
        for seat, card in trick.plays:
            seats[seat][_CARDS + card.code] = seats[trick.winner][2 * _CARDS + card.code] = 1
    for seat, amount in view.bids:
        seats[seat][3 * _CARDS + amount] = 1
    leader = view.tricks[-1].winner if view.tricks else view.pitcher
    for seat, score in enumerate(view.scores):
        share = max(-1, min(1, score / (2 * rules.target)))
        seats[seat][-4:] = seat == view.dealer, seat == view.pitcher, seat == leader, share
    return numbers


class _Items(NamedTuple):
    """The bytes of one field of many views, end to end."""

    values: NDArray[np.intp]
    rows: NDArray[np.intp]
    """Which view each is from."""
    places: NDArray[np.intp]
    """Its index in that view's field."""


def _items(fields: list[bytes]) -> _Items:
    lengths = np.fromiter(map(len, fields), np.intp, len(fields))
    rows = np.repeat(np.arange(len(fields)), lengths)
    starts = lengths.cumsum() - lengths
    values = np.frombuffer(b"".join(fields), np.uint8).astype(np.intp)
    return _Items(values, rows, np.arange(len(rows)) - starts[rows])


def _encode_many(views: list[View]) -> NDArray[np.float32]:
    rules = views[0].rules if views else Rules()
    players, data, every_row = rules.players, [view._data for view in views], np.arange(len(views))
    if sizes := {view.rules.players for view in views} - {players}:
        raise ValueError(f"these views are of tables of {players} and {min(sizes)}: encode each size apart")
    numbers = np.zeros((len(views), observation_size(rules)), np.float32)
    own_seats = np.array([each.seat for each in data], np.intp)
    dealers = np.array([each.dealer for each in data], np.intp)

    def columns(rows: NDArray[np.intp], seats: NDArray[np.intp]) -> NDArray[np.intp]:
        """Where each of these seats' numbers begin."""
        places: NDArray[np.intp] = (seats - own_seats[rows]) % players
        return OWN_SIZE + places * SEAT_SIZE

    cards, rows, _ = _items([each.hand for each in data])
    numbers[rows, cards] = 1

    cards, rows, places = _items([each.played for each in data])
    numbers[rows[places == 0], _CARDS + cards[places == 0] % 4] = 1
    winners = _items([each.trick_winners for each in data])
    is_taken = places < players * np.bincount(winners.rows, minlength=len(views))[rows]
    played_by = _items([each.played_by for each in data]).values
    numbers[rows, columns(rows, played_by) + is_taken * _CARDS + cards] = 1
    rows, takers = rows[is_taken], winners.values.repeat(players)
    numbers[rows, columns(rows, takers) + 2 * _CARDS + cards[is_taken]] = 1

    amounts, rows, places = _items([each.bids for each in data])
    numbers[rows, columns(rows, dealers[rows] + 1 + places) + 3 * _CARDS + amounts] = 1

    pitchers = [b"" if (pitcher := view.pitcher) is None else bytes([pitcher]) for view in views]
    leaders = [each.trick_winners[-1:] or pitcher for each, pitcher in zip(data, pitchers, strict=True)]
    numbers[every_row, columns(every_row, dealers) + SEAT_SIZE - 4] = 1
    for from_the_end, (seats, rows, _) in (3, _items(pitchers)), (2, _items(leaders)):
        numbers[rows, columns(rows, seats) + SEAT_SIZE - from_the_end] = 1

    rows, seats = every_row.repeat(players), np.tile(np.arange(players), len(views))
    scores = np.array([score for each in data for score in each.scores])
    targets = np.array([view.rules.target for view in views])
    numbers[rows, columns(rows, seats) + SEAT_SIZE - 1] = np.clip(scores / (2 * targets[rows]), -1, 1)
    return numbers


def action_mask(view: View | Iterable[View]) -> NDArray[np.int8]:
    """1 for each action that is legal now. Several views give a row each."""
    return _mask_one(view) if isinstance(view, View) else _mask_many(list(view))


def _mask_many(views: list[View]) -> NDArray[np.int8]:
    masks = np.zeros((len(views), ACTIONS), np.int8)
    bids = _items([view._data.legal_bids for view in views])
    cards = _items([view._data.legal_cards for view in views])
    masks[bids.rows, bids.values] = masks[cards.rows, _BIDS + cards.values] = 1
    return masks


def _mask_one(view: View) -> NDArray[np.int8]:
    mask = np.zeros(ACTIONS, np.int8)
    mask[[*view.legal_bids, *[_BIDS + card.code for card in view.legal_cards]]] = 1
    return mask


def to_move(action: int) -> int | Card:
    """What a bot returns for that action: a bid, or a card."""
    if not 0 <= (action := operator.index(action)) < ACTIONS:
        raise ValueError(f"there is no action {action}: they run from 0 to {ACTIONS - 1}")
    return action if action < _BIDS else DECK[action - _BIDS]


def to_action(move: int | Card) -> int:
    """The action for a bid or a card."""
    if isinstance(move, Card):
        return _BIDS + move.code
    if isinstance(move, bool) or not isinstance(move, int | np.integer) or not 0 <= move < _BIDS:
        raise ValueError(f"{move!r} is not a move: give a Card, or a bid from 0 to {_BIDS - 1}")
    return int(move)
