"""A game as a page shows it, one step at a time. The pages' scripts know no rules."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from pitch_arena.play import narration
from pitch_arena.play.judge import Mistake, move_in_words
from pitch_arena.play.narration import spelled
from pitch_arena.records.decisions import Decision
from pitch_arena.records.prints import Print
from pitch_arena.records.record import Fault, GameRecord
from pitch_arena.records.replaying import finished_game
from pitch_arena.text import percent, printable
from pitch_sdk import Card, Game, Rules
from pitch_sdk.advisor import Move
from pitch_sdk.cards import NAMES, decode
from pitch_sdk.game import ScoredHand
from pitch_sdk.hand import Hand
from pitch_sdk.view import bids_by_seat

Step = dict[str, Any]


def game_steps(
    record: GameRecord, mistakes: Iterable[Mistake] = (), prints: Iterable[Print] = ()
) -> dict[str, Any]:
    names = narration.seat_names(record.bots)
    steps = _steps(finished_game(record), names, record.faults)
    steps.append(_ending(steps[-1], record))
    for mistake in mistakes:
        steps[step_after(record, mistake.decision)]["mistake"] = _mark(mistake)
    for printed in prints:
        step = steps[min(_step_of(record, printed.hand, printed.move), len(steps) - 1)]
        step.setdefault("printed", []).append([printed.seat, printable(printed.text)])
    return {**seating(names, record.rules), "steps": steps}


def steps_seen_from(
    seat: int, game: Game, names: list[str], faults: Sequence[Fault], record: GameRecord | None
) -> list[Step]:
    """A game so far, with nothing that this seat may not know. It has a `record` once it is over."""
    steps = _steps(game, names, faults)
    if record:
        steps.append(_ending(steps[-1], record))
    for step in steps:
        step["held"] = [cards if at == seat else [None] * len(cards) for at, cards in enumerate(step["held"])]
        step["faults"] = []
    return steps


def seating(names: list[str], rules: Rules) -> dict[str, Any]:
    sides = [rules.side_of(seat) for seat in range(rules.players)]
    return {"names": names, "sides": sides if rules.teams else None}


def step_after(record: GameRecord, decision: Decision) -> int:
    return _step_of(record, decision.hand, decision.number)


def step_of_fault(record: GameRecord, fault: Fault) -> int:
    return _step_of(record, fault.hand, fault.move)


def spelled_move(move: Move) -> str:
    return spelled(move) if isinstance(move, Card) else move_in_words(move)


def _step_of(record: GameRecord, hand: int, move: int) -> int:
    """The step that shows this move. Each hand has one for its deal, each of its moves and its score."""
    earlier = sum(1 + len(each.bids) + len(each.plays) + 1 for each in record.hands[:hand])
    return earlier + 1 + move


def _steps(game: Game, names: list[str], faults: Sequence[Fault]) -> list[Step]:
    hands = [[*_moves(scored.hand, names), _score(scored, names)] for scored in game.history]
    if not game.is_over:
        hands.append(list(_moves(game.hand, names)))
    steps = []
    state: Step = {"scores": [0] * len(names), "forfeited": []}
    for number, changes in enumerate(hands):
        for move, change in enumerate(changes, -1):
            here = [fault for fault in faults if (fault.hand, fault.move) == (number, move)]
            state = {**state, "hand": number, "explanation": [], **change}
            state["caption"] = " ".join(
                [*(narration.describe_forfeit(fault, names) for fault in here), state["caption"]]
            )
            state["forfeited"] = [*state["forfeited"], *(fault.seat for fault in here)]
            state["faults"] = [(fault.seat, fault.message) for fault in here]  # these name the seat's cards
            steps.append(state)
    return steps


def _moves(hand: Hand, names: list[str]) -> Iterator[Step]:
    """What changes with the deal, and with each bid and card so far."""
    players = len(names)
    held = [
        [NAMES[code] for code in sorted(cards, key=lambda code: (code % 4, code))] for cards in hand.dealt
    ]
    bids: list[int | None] = [None] * players
    won = [0] * players
    table: Step = {"trick": [], "taker": None, "pitcher": None, "trump": None, "points": None, "actor": None}
    caption = f"{names[hand.dealer]} deals."
    yield {**table, "dealer": hand.dealer, "held": held, "bids": bids, "won": won, "caption": caption}

    for made, (seat, amount) in enumerate(bids_by_seat(hand.bids, hand.dealer, players), 1):
        bids = _with(bids, seat, amount)
        caption = f"{names[seat]} bids {amount}." if amount else f"{names[seat]} passes."
        pitcher = hand.pitcher if made == players and not hand.thrown_in else None
        caption += "" if pitcher is None else f" {names[pitcher]} will pitch for {hand.high_bid}."
        yield {"bids": bids, "actor": seat, "pitcher": pitcher, "caption": caption}

    plays = list(zip(hand.played_by, decode(hand.played), strict=True))
    for place, (seat, card) in enumerate(plays):
        tricks, earlier = divmod(place, players)
        trump = plays[0][1].suit
        held = _with(held, seat, [each for each in held[seat] if each != str(card)])
        caption = f"{names[seat]} plays {spelled(card)}."
        if place == 0:
            caption += f" Trump is {trump.name.lower()}."
        taker = hand.winners[tricks] if earlier == players - 1 else None
        if taker is not None:
            won = _with(won, taker, won[taker] + 1)
            caption += f" {names[taker]} takes the trick."
        yield {
            "held": held,
            "trick": [(player, str(played)) for player, played in plays[place - earlier : place + 1]],
            "taker": taker,
            "won": won,
            "actor": seat,
            "trump": str(trump),
            "caption": caption,
        }


def _score(scored: ScoredHand, names: list[str]) -> Step:
    cleared: Step = {"trick": [], "taker": None, "actor": None, "scores": scored.scores}
    if scored.hand.thrown_in:
        return {**cleared, "caption": "Everyone passed, so the hand is thrown in."}
    return {
        **cleared,
        "points": narration.point_takers(scored, names),
        "setBack": scored.outcome.set_back,
        "caption": f"{narration.describe_outcome(scored, names)}.",
        "explanation": list(narration.explain_points(scored, names)),
    }


def _ending(last: Step, record: GameRecord) -> Step:
    return {
        **last,
        "caption": " ".join([narration.describe_winners(record), *narration.explain_result(record)]),
        "winners": [seat for seat, won in enumerate(record.won) if won],
        "forfeited": [fault.seat for fault in record.faults],
        "faults": [],
        "explanation": [],
    }


def _mark(mistake: Mistake) -> Step:
    return {
        "caption": f"Mistake: {mistake.kind} cost {percent(mistake.cost)} of a win.",
        "advice": f"Better was {spelled_move(mistake.better)}. {mistake.reason(spelled_move)}",
        "better": mistake.as_json()["better"],
    }


def _with(values: list[Any], seat: int, value: object) -> list[Any]:
    return [*values[:seat], value, *values[seat + 1 :]]
