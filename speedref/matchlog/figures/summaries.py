"""Matches and players as the API shows them."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

from pydantic import BaseModel, ConfigDict

from referee.cards import Seat
from referee.deal.calls import Call
from speedref.matchlog.calls_to_check import CallToCheck
from speedref.matchlog.edits.forms import EditChange
from speedref.matchlog.records import Kind, Moment
from speedref.matchlog.store.forms import MatchFormat, RulesForm


class LogModel(BaseModel):
    """An answer of the API. The docstring of each field is its description there."""

    model_config = ConfigDict(use_attribute_docstrings=True)


class Performance(LogModel):
    """A player's figures over a deal, a match or a career."""

    deals: int
    deals_won: int
    cards: int
    cards_a_minute: float | None
    reaction_s: float | None
    """The mean time from a flip or another seat's card to the legal card on it."""
    longest_run: int
    races_won: int
    races_lost: int
    fouls: int

    @classmethod
    def of(cls, sums: Mapping[Any, Any]) -> Self:
        """The figures of a row with `schema.SUMS` and a longest run."""
        pace = round(sums["cards"] * 60_000 / sums["playing_ms"], 1) if sums["playing_ms"] else None
        reaction = round(sums["reaction_ms"] / sums["reactions"] / 1000, 3) if sums["reactions"] else None
        return cls.model_validate({**sums, "cards_a_minute": pace, "reaction_s": reaction})


class SeatSummary(LogModel):
    """One seat's part in a match."""

    seat: Seat
    player: int | None
    name: str | None
    computer: bool
    score: int
    """Deals won, or points."""
    figures: Performance


class MatchSummary(LogModel):
    """A match as History lists it."""

    id: str
    title: str | None
    started: datetime
    kind: Kind
    practice: bool
    level: str | None
    format: MatchFormat
    winner: Seat | None
    """Null while the match is unfinished."""
    handicap: bool
    deals: int
    seconds: float
    """Of play, without the time between deals."""
    seats: list[SeatSummary]
    damaged: bool = False
    """Some of it cannot be read, so it cannot be opened. Its other fields are a best guess, and it may lack seats."""


@dataclass(frozen=True, kw_only=True)
class LoggedCall(Call):
    """A call that stands, with what the play by play shows beside it."""

    cards_left: dict[Seat, int]
    """After this call."""
    replay: Moment | None
    filmed: bool
    """Whether it has a picture."""


class FilmSummary(LogModel):
    """A deal's film."""

    starts_at: float
    """The time of its first frame, on the calls' clock."""
    seconds: float
    starred: bool
    filming: bool
    """Whether more is being filmed. It can be fetched once the deal is over."""


class Change(LogModel):
    """A call that was corrected, by the players or by the camera's own later evidence."""

    was: Call
    now: Call
    """Its event is `void` if the call was withdrawn."""
    by_players: bool
    """False for the camera's own."""


class DealDetail(LogModel):
    """One deal, call by call."""

    number: int
    match: str
    """The id under which this deal was played, and its replays are kept. After a merge, it may not be the match's."""
    winner: Seat | None
    dealt: dict[Seat, int]
    calls: list[LoggedCall]
    """Those that stand, as edited, in the order in which things happened."""
    corrections: list[Change]
    film: FilmSummary | None
    """Null if none is kept."""
    to_check: list[CallToCheck]
    """The few plays that the referee was least sure of, until the players settle them."""


class LoggedEdit(LogModel):
    """An edit as a match's page lists it."""

    id: int
    made: datetime
    deal: int | None
    """As `DealDetail` numbers them. Null for a date."""
    change: EditChange
    was: Call | None
    """The call or the win that it is about, as that was first made. Null if there was none."""
    undone: bool


class RatingStep(LogModel):
    """A player's rating before and after a match."""

    before: int
    after: int


class MatchDetail(LogModel):
    """All that a match's page shows."""

    match: MatchSummary
    rules: RulesForm
    house_rules: list[str]
    """Those that were on, in words."""
    piles: int
    deals: list[DealDetail]
    version: str
    """To be sent with an edit, which is refused if the match has been changed since."""
    edits: list[LoggedEdit]
    """In the order in which they were made."""
    first_dated: datetime
    """The date that it had before any edit."""
    ratings: dict[Seat, RatingStep]
    """Empty if it moves no rating."""


class PlayerSummary(LogModel):
    """A player's career. Practice is left out of every figure."""

    id: int
    name: str
    matches: int
    """Unfinished ones too."""
    won: int
    lost: int
    rating: int | None
    """Null until they have finished a rated match."""
    figures: Performance


class Rival(LogModel):
    """A player's record against one other."""

    id: int
    name: str
    matches: int
    won: int
    """By the player whose rival this is."""
    lost: int
    """Won by this rival."""


class Outing(LogModel):
    """One player's part in one match."""

    match: str
    started: datetime
    won: bool
    lost: bool
    rating: int | None
    """After it. Null if it was not rated."""
    figures: Performance


class PlayerDetail(PlayerSummary):
    """A player's career, rivals and latest matches."""

    rivals: list[Rival]
    """The most often met first."""
    trend: list[Outing]
    """The latest matches, oldest first."""
    trend_from: int | None
    """The rating before the first of those that was rated. Null if none was."""
