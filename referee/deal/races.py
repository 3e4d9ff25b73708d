"""Which two cards raced, and how well their margin is known."""

from collections.abc import Iterable

from referee.deal.calls import Call, Event, Finding, Reason, Ruling
from referee.deal.pile import LONGEST_FLIGHT_S

TOUCH_ERROR_S = 0.05
"""A hand slows so much that the moment of touching is hard to see, most of all under a rival's hand."""


def is_race(finding: Finding) -> bool:
    """Whether that play lost a race, or tied one."""
    return finding.ruling is Ruling.TOO_LATE or finding.reason is Reason.DEAD_HEAT


def rival_of(call: Call, standing: Iterable[Call]) -> Call | None:
    """Somebody else's card on the same pile, close enough in time to have raced this one."""

    cards = [
        other
        for other in standing
        if other.event in (Event.PLAY, Event.FLIP)
        and (other.deal, other.pile) == (call.deal, call.pile)
        and other.input != call.input
        and (call.seat is None or other.seat is not call.seat)
        and abs(other.t - call.t) <= LONGEST_FLIGHT_S
        and (other.t <= call.t or call.ruling is not Ruling.TOO_LATE)
    ]
    return min(cards, key=lambda other: (is_race(other) == is_race(call), abs(other.t - call.t)), default=None)


def margin_error_s(frame_s: float) -> float:
    """Returns how far out a race's margin may be, with that time between frames."""
    return TOUCH_ERROR_S + frame_s
