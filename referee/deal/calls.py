"""What the referee says."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum

from referee.cards import Card, Seat


class Event(StrEnum):
    DEAL = "deal"
    FLIP = "flip"
    PLAY = "play"
    TAKEBACK = "takeback"
    STALL = "stall"
    RESHUFFLE = "reshuffle"
    SLAP = "slap"
    WIN = "win"
    MATCH = "match"
    VOID = "void"


class Ruling(StrEnum):
    LEGAL = "legal"
    ILLEGAL = "illegal"
    TOO_LATE = "too-late"
    UNSURE = "unsure"

    @property
    def rejects(self) -> bool:
        """The card must go back, and the buzzer says so."""
        return self in (Ruling.ILLEGAL, Ruling.TOO_LATE)


class Reason(StrEnum):
    """Explains what the ranks alone do not."""

    TWO_CARDS = "two-cards"
    DEAD_HEAT = "dead-heat"
    UNREAD = "unread"
    PILE_UNREAD = "pile-unread"
    PILE_CHANGED = "pile-changed"
    PLAY_MAY_BE_OVER = "play-may-be-over"
    PILE_HIDDEN = "pile-hidden"
    ARRIVAL_UNSEEN = "arrival-unseen"
    SEAT_UNCLEAR = "seat-unclear"
    JOKER = "joker"
    SEEN_BEFORE = "seen-before"
    OVERRULED = "overruled"
    READY = "ready"
    FALSE_CALL = "false-call"
    SLAP = "slap"
    PLAY_STOPPED = "play-stopped"
    ASK_PLAYERS = "ask-players"
    ALL_STUCK = "all-stuck"


@dataclass(frozen=True)
class Finding:
    """One thing that happened, as the inputs so far have it."""

    event: Event
    t: float
    pile: int | None = None
    seat: Seat | None = None
    card: Card | None = None
    on: Card | None = None
    ruling: Ruling | None = None
    reason: Reason | None = None
    left: Mapping[Seat, int] | None = None
    score: Mapping[Seat, int] | None = None


Key = tuple[Event, int]
"""Names a finding from one fold to the next: its kind, and the id of the input behind it."""


@dataclass(frozen=True, kw_only=True)
class Call:
    """A finding as it was announced."""

    id: int
    deal: int
    decided: float
    finding: Finding
    replaces: int | None = None
    buzz: bool = False
    """Whether to sound the buzzer now. A correction never repeats a buzz."""
    input: int | None = None
    """The id to correct, if this call is wrong."""


def win_among(calls: Iterable[Call]) -> Finding | None:
    return next((call.finding for call in calls if call.finding.event is Event.WIN), None)
