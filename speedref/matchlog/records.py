"""What the log is handed. Times are seconds from the match's first flip, so they outlive the clock that took them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum
from uuid import uuid4

from referee.cards import Seat
from referee.deal.calls import Call
from referee.deal.inputs import Input
from referee.deal.referee import RULES_VERSION
from referee.rules import Rules

LONGEST_NAME = 40
"""In characters."""


class Kind(StrEnum):
    TABLE = "table"
    RECORDING = "recording"
    PROJECTED = "projected"
    SCREEN = "screen"

    @property
    def is_practice(self) -> bool:
        return self in (Kind.PROJECTED, Kind.SCREEN)


@dataclass(frozen=True, kw_only=True)
class Header:
    """What is known of a match when it starts."""

    id: str = field(default_factory=lambda: uuid4().hex)
    started: datetime = field(default_factory=lambda: datetime.now(UTC))
    """By the wall clock, which on a Pi may be wrong."""
    kind: Kind = Kind.TABLE
    rules: Rules
    rules_version: int = RULES_VERSION
    names: Mapping[Seat, str] = field(default_factory=dict)
    """Of the people. A seat may have none."""
    computer: Seat | None = None
    level: str | None = None
    settings: Mapping[str, str | float | bool] = field(default_factory=dict)
    """Whatever else shaped the calls, such as the deck's lettering and the frame rate."""


@dataclass(frozen=True)
class Entry:
    """One telling of the referee, and what it said in answer. With no inputs, only time has passed."""

    number: int
    """From 0, with no gaps."""
    now: float
    inputs: tuple[Input, ...]
    calls: tuple[Call, ...]


@dataclass(frozen=True)
class RecordPart:
    """Consecutive entries of a match. Storing one twice does no harm."""

    header: Header
    entries: tuple[Entry, ...]


@dataclass(frozen=True)
class Dropped:
    """That match turned out to be the start of another, which now holds its only deal."""

    match: str


class Moment(StrEnum):
    RACE = "race"
    FOUL = "foul"
    DOUBT = "doubt"
    FINISH = "finish"


@dataclass(frozen=True, kw_only=True)
class Replay:
    """A short film of one call."""

    match: str
    call: int
    """The id of the call that prompted it. A correction may have replaced that call since."""
    moment: Moment
    times: tuple[float, ...]
    """Of each frame."""
    focus: tuple[float, float, float, float]
    """The left, top, width and height of the part that matters, as shares of the picture."""
    video: bytes
    """H.264 in MP4."""
