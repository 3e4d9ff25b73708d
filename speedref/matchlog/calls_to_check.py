"""Picks the few plays of a deal that the referee was least sure of, for the players to settle.

An answer is an ordinary correction or edit, even one that only agrees with the call. It names the seat or gives the
ruling, which leaves no doubt, so nothing else has to be stored.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from referee.deal.calls import Call, Event, Id, Reason, Ruling
from referee.deal.inputs import Input, Landing
from referee.deal.races import rival_of

MOST_LISTED = 4
"""Calls at a time, in one deal: as many as players will look at before they deal again."""
CLEAR_SEAT = 0.9
"""The probability from which a seat is not asked about. It is also the least that a buzz needs."""
EVEN_ODDS = 0.5
"""The probability that stands for a doubt which has no figure of its own, such as an unsure ruling."""


@dataclass(frozen=True)
class CallToCheck:
    """A play, and what the players are asked about it."""

    call: Id
    """Its `id`."""
    asks: Literal["seat", "ruling", "race"]
    """Whose card it was, whether it was good, or which card of a dead heat was first."""
    rival: Id | None = None
    """For a race, the `id` of the other card's call."""


def calls_to_check(calls: Sequence[Call], standing_input: Callable[[int], Input | None]) -> list[CallToCheck]:
    """Returns the least certain of a deal's standing calls, in the order in which they happened.

    `standing_input` gives an input by its id, as corrections and edits have left it.
    """
    doubts: list[tuple[float, int, CallToCheck]] = []
    for place, call in enumerate(calls):
        landing = standing_input(call.input) if call.event is Event.PLAY and call.input is not None else None
        if isinstance(landing, Landing) and not (landing.known or landing.virtual):
            seat_probability = _seat_probability(call, landing)
            if seat_probability < CLEAR_SEAT:
                doubts.append((seat_probability, place, CallToCheck(call.id, "seat")))
            elif question := _question_of_ruling(call, calls):
                doubts.append((EVEN_ODDS, place, question))
    least_certain = sorted(doubts, key=lambda doubt: doubt[:2])[:MOST_LISTED]
    return [question for _, _, question in sorted(least_certain, key=lambda doubt: doubt[1])]


def _seat_probability(call: Call, landing: Landing) -> float:
    """Returns how likely the seat of a play is, which is low for one that was moved to make the figures add up."""
    if landing.seat_named:
        return 1.0
    if call.seat is None:
        return 0.0
    seen = landing.seat_probabilities
    probability = seen.get(call.seat, 0.0) if seen else float(call.seat is landing.seat)
    return min(probability, EVEN_ODDS) if call.reason is Reason.SEAT_UNCLEAR else probability


def _question_of_ruling(call: Call, calls: Sequence[Call]) -> CallToCheck | None:
    """Returns what would settle an unsure play. A dead heat is asked about once, at its later card."""
    if call.ruling is not Ruling.UNSURE or call.reason is Reason.JOKER:  # A joker was seen plainly, and has no ruling.
        return None
    rival = rival_of(call, (other for other in calls if other.reason is Reason.DEAD_HEAT))
    if call.reason is not Reason.DEAD_HEAT or rival is None:
        return CallToCheck(call.id, "ruling")
    return CallToCheck(call.id, "race", rival.id) if calls.index(rival) < calls.index(call) else None
