"""What a seat knows, from the arrays behind `Games`: as a `View`, and as `encode` gives it."""

import numpy as np
from numpy.typing import NDArray

from pitch_sdk.batch.actions import FIRST_CARD, NONE, Array
from pitch_sdk.batch.state import State
from pitch_sdk.encoding import ACTIONS, OWN_SIZE, SEAT_SIZE
from pitch_sdk.rules import PASS
from pitch_sdk.view import Snapshot, View

_CARDS = ACTIONS - FIRST_CARD


def view_of(state: State, game: int, seat: int) -> View:
    rules, players, moves = state.rules, state.rules.players, state.moves[game]
    log, turns = state.log[:moves, game].tolist(), state.turns[:moves, game].tolist()
    legal = int(state.legal[game]) if seat == state.turn[game] else 0

    def codes(cards: int) -> bytes:
        return bytes([code for code in range(_CARDS) if cards >> FIRST_CARD + code & 1])

    seen = Snapshot(
        seat=seat,
        dealer=int(state.dealer[game]),
        scores=tuple(state.scores[:, game].tolist()) * (players // rules.sides),
        hand=codes(int(state.dealt[seat, game] & state.unplayed[game])),
        bids=bytes(log[:players]),
        played=bytes([card - FIRST_CARD for card in log[players:]]),
        played_by=bytes(turns[players - 1 : -1]),
        trick_winners=bytes(turns[2 * players - 1 :: players]),
        legal_bids=bytes([amount for amount in range(FIRST_CARD) if legal >> amount & 1]),
        legal_cards=codes(legal),
    )
    return View(rules, seen)


def bids_of(state: State, seats: Array) -> Array:
    """The bid of each of these seats, or `NONE`. The last axis is the game."""
    place = (seats - (state.dealer + 1)) % state.rules.players
    return np.where(place < state.moves, state.log.take(state.columns(place)), np.intp(NONE))


def trick_of(state: State) -> Array:
    """Each seat's card in the trick, or 0, by seat and game."""
    players, moves = state.rules.players, state.moves
    ago = (state.turn - 1 - np.arange(players)[:, None]) % players + 1
    is_in = (ago <= state.tricks.place) & (moves > players)
    return np.asarray(state.log.take(state.columns((moves - ago) * is_in)) * is_in, np.intp)


def pitcher_of(state: State) -> Array:
    bid, bidder = state.auction(state.every)
    return np.where((state.moves >= state.rules.players) & (bid != PASS), bidder, NONE)


def observations_of(state: State, own: Array) -> NDArray[np.float32]:
    """Each game as its seat in `own` sees it. `encode` gives the layout."""
    rules, count, players = state.rules, len(own), state.rules.players
    seats = (own + np.arange(players)[:, None]) % players
    dealt, pitcher = state.dealt.take(columns := state.columns(seats)), pitcher_of(state)
    leader = np.where(pitcher == NONE, NONE, (state.turn - state.tricks.place) % players)

    # A shift by `NONE` gives 0.
    extras = 1 << bids_of(state, seats)
    for bit, seat in enumerate((state.dealer, pitcher, leader), FIRST_CARD):
        extras |= (seats == seat) << bit
    taken = state.taken(state.every)
    finished = dealt & taken.sum(axis=0)
    in_trick, finished = (dealt & ~state.unplayed ^ finished) >> FIRST_CARD, finished >> FIRST_CARD
    rest = taken.take(columns) >> FIRST_CARD | extras << _CARDS
    fields = [((dealt[0] & state.unplayed) >> FIRST_CARD | 1 << state.trump << _CARDS, OWN_SIZE)]
    for place in range(players):
        fields += (in_trick[place], _CARDS), (finished[place], _CARDS), (rest[place], SEAT_SIZE - 2 * _CARDS)
    numbers = _spread(fields, count)
    shares = state.scores.take(state.columns(seats % rules.sides)) / (2 * rules.target)
    numbers[:, OWN_SIZE + SEAT_SIZE - 1 :: SEAT_SIZE] = np.minimum(np.maximum(shares, -1), 1).T
    return numbers


def _spread(fields: list[tuple[Array, int]], count: int) -> NDArray[np.float32]:
    """Sets, each of so many bits, side by side as ones and zeros. Packed first, they take one pass."""
    words, start = np.zeros((len(fields) + 1, count), np.int64), 0
    for sets, width in fields:
        word, shift = divmod(start, 64)
        words[word] |= sets << shift
        if shift + width > 64:
            words[word + 1] = sets >> 64 - shift
        start += width
    octets = np.ascontiguousarray(words.T, "<i8").view(np.uint8)
    return np.unpackbits(octets, axis=1, count=start, bitorder="little").astype(np.float32)
