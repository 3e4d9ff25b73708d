"""What the referee says."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from typing import Annotated, Self

from pydantic import ConfigDict, Field, with_config

from referee.cards import Card, Seat, Word

LARGEST_ID = 2**53
"""JavaScript holds no larger whole number exactly."""
LONGEST_TIME_S = 1e9
"""Thirty years: far beyond any match, and small enough for sums of milliseconds to fit SQLite's integers."""
# These limits are checked wherever JSON is read or written.
Id = Annotated[int, Field(ge=-LARGEST_ID, le=LARGEST_ID)]
Small = Annotated[int, Field(ge=0, le=1_000_000)]
Time = Annotated[float, Field(ge=-LONGEST_TIME_S, le=LONGEST_TIME_S)]
Probability = Annotated[float, Field(ge=0, le=1)]


class Event(Word):
    """The kinds of call."""

    DEAL = "deal"
    FLIP = "flip"
    PLAY = "play"
    TAKEBACK = "takeback"
    STALL = "stall"
    RESHUFFLE = "reshuffle"
    SLAP = "slap"
    QUESTION = "question"
    WIN = "win"
    MATCH = "match"
    VOID = "void"


class Ruling(Word):
    """What the referee makes of a play."""

    LEGAL = "legal"
    ILLEGAL = "illegal"
    TOO_LATE = "too-late"
    UNSURE = "unsure"

    @property
    def rejects(self) -> bool:
        """Whether the card must go back, which the buzzer says."""
        return self in (Ruling.ILLEGAL, Ruling.TOO_LATE)


class Reason(Word):
    """Explains what the ranks alone do not."""

    TWO_CARDS = "two-cards"
    DEAD_HEAT = "dead-heat"
    UNREAD = "unread"
    PILE_UNREAD = "pile-unread"
    PILE_CHANGED = "pile-changed"
    PLAY_MAY_BE_OVER = "play-may-be-over"
    PILE_HIDDEN = "pile-hidden"
    NOT_CERTAIN = "not-certain"
    NOT_WATCHED = "not-watched"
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
    """One thing that happened, as the inputs so far have it. What its event does not have is None."""

    event: Event
    t: Time
    pile: Small | None = None
    seat: Seat | None = None
    card: Card | None = None
    on: Card | None = None
    ruling: Ruling | None = None
    reason: Reason | None = None
    left: dict[Seat, Small] | None = None
    score: dict[Seat, Small] | None = None


FINDING_FIELDS = tuple(field.name for field in fields(Finding))


@with_config(ConfigDict(revalidate_instances="always", json_schema_serialization_defaults_required=True))
@dataclass(frozen=True, kw_only=True)
class Call(Finding):
    """A finding as it was announced. The commands, the log, the API and the pages all have these fields."""

    id: Id
    deal: Small
    decided: Time
    replaces: Id | None = None
    buzz: bool = False
    """Whether to sound the buzzer now. A correction never repeats a buzz."""
    input: Id | None = None
    """The id to correct, if this call is wrong."""
    seat_probability: Probability | None = None
    """For a play, how likely the camera found its seat when the call was made."""

    @property
    def finding(self) -> Finding:
        """What the call says, without when and how it was said."""
        return Finding(*(getattr(self, name) for name in FINDING_FIELDS))

    def rounded(self) -> Self:
        """This call with its times to the millisecond, as it is shown."""
        return replace(self, t=round(self.t, 3), decided=round(self.decided, 3))


def win_among(calls: Iterable[Call]) -> Call | None:
    """Returns the first of these calls that is a win."""
    return next((call for call in calls if call.event is Event.WIN), None)
