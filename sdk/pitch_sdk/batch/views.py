"""What a seat knows, from the arrays behind `Games`: as a `View`, and as `encode` gives it."""

import numpy as np
from numpy.typing import NDArray

from pitch_sdk.batch.actions import FIRST_CARD, NONE, Array
from pitch_sdk.batch.state import State
from pitch_sdk.batch.tricks import NO_SUIT
from pitch_sdk.encoding import ACTIONS, observation_size
from pitch_sdk.rules import PASS
from pitch_sdk.view import Snapshot, View

_CARDS = ACTIONS - FIRST_CARD


def view_of(state: State, game: int, seat: int) -> View:
    rules, players = state.rules, state.rules.players
    log, dealt = state.log[: state.moves[game], game].tolist(), state.dealt[:, game].tolist()
    turn, played = int(state.tricks.turn[game]), log[players:]
    played_by = [next(seat for seat in range(players) if dealt[seat] >> card & 1) for card in played]
    held, legal = dealt[seat] & ~int(state.gone[game]), int(state.legal[game]) if seat == turn else 0

    def codes(cards: int) -> bytes:
        return bytes([code for code in range(_CARDS) if cards >> FIRST_CARD + code & 1])

    seen = Snapshot(
        seat=seat,
        dealer=int(state.dealer[game]),
        scores=tuple(state.scores[:, game].tolist()) * (players // rules.sides),
        hand=codes(held),
        bids=bytes(log[:players]),
        played=bytes([card - FIRST_CARD for card in played]),
        played_by=bytes(played_by),
        trick_winners=bytes([*played_by, turn][players::players]),
        legal_bids=bytes([amount for amount in range(FIRST_CARD) if legal >> amount & 1]),
        legal_cards=codes(legal),
    )
    return View(rules, seen)


def bids_of(state: State, seats: Array) -> Array:
    """The bid of each of these seats, or `NONE`. The last axis is the game."""
    place = (seats - state.dealer - 1) % state.rules.players
    return np.where(place < state.moves, state.log.take(state.columns(place)), np.intp(NONE))


def pitcher_of(state: State) -> Array:
    return np.where((state.moves >= state.rules.players) & (state.high_bid != PASS), state.high_bidder, NONE)


def observations_of(state: State, own: Array) -> NDArray[np.float32]:
    """Each game as its seat in `own` sees it. `encode` gives the layout."""
    rules, count, tricks, players = state.rules, len(own), state.tricks, state.rules.players
    seats = (own + np.arange(players)[:, None]) % players
    columns, pitcher = state.columns(seats), pitcher_of(state)
    dealt = state.dealt.take(columns)
    leader = np.where(pitcher == NONE, NONE, (tricks.turn - tricks.place) % players)
    roles = (seats == state.dealer) | (seats == pitcher) << 1 | (seats == leader) << 2
    bids = 1 << bids_of(state, seats) + 1 >> 1

    # The layout is packed as bits, so that one call spreads it all out.
    words = np.zeros((observation_size(rules) // 64 + 2, count), np.uint64)
    start = 0

    def append(sets: Array, width: int) -> None:
        nonlocal start
        word, shift = divmod(start, 64)
        words[word] |= sets.view(np.uint64) << shift
        if shift + width > 64:
            words[word + 1] |= sets.view(np.uint64) >> 64 - shift
        start += width

    append(
        (dealt[0] & ~state.gone) >> FIRST_CARD | (state.trump != NO_SUIT) << _CARDS + state.trump, _CARDS + 4
    )
    first_score = start + 3 * _CARDS + FIRST_CARD + 3
    in_trick = (dealt & state.in_trick) >> FIRST_CARD
    finished = (dealt & (state.gone ^ state.in_trick)) >> FIRST_CARD
    rest = state.taken.take(columns) >> FIRST_CARD | (bids | roles << FIRST_CARD) << _CARDS
    for place in range(players):
        append(in_trick[place], _CARDS)
        append(finished[place], _CARDS)
        append(rest[place], _CARDS + FIRST_CARD + 4)
    octets = np.ascontiguousarray(words.T, "<u8").view(np.uint8)
    numbers = np.unpackbits(octets, axis=1, count=start, bitorder="little").astype(np.float32)
    scores = state.scores.take(state.columns(seats % rules.sides)) / (2 * rules.target)
    numbers[:, first_score :: 3 * _CARDS + FIRST_CARD + 4] = scores.clip(-1, 1).T
    return numbers
