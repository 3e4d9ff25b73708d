"""The JSON form of headers, inputs and calls, in the log and in exported files.

It is spelt out here, defaults and all, so that no change to the referee's classes can alter what an old file means.
A later release may add kinds, and fields with defaults. It may not rename or remove any.
"""

import math
from dataclasses import fields
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    PlainSerializer,
    PlainValidator,
    Tag,
    model_validator,
)

from referee.cards import Card, Seat
from referee.deal import inputs
from referee.deal.calls import Call, Event, Finding, Reason, Ruling
from referee.rules import BestOf, Finish, Jokers, Rules, ToPoints
from speedref.matchlog.records import Entry, Header, Kind

LARGEST_ID = 2**53
"""JavaScript holds no larger whole number exactly."""
LONGEST_TIME_S = 1e9
"""Thirty years: far beyond any match, and small enough for sums of milliseconds to fit SQLite's integers."""

KINDS: dict[str, type[inputs.Input]] = {
    "landing": inputs.Landing,
    "lift": inputs.Lift,
    "reshuffle": inputs.Reshuffle,
    "cleared": inputs.Cleared,
    "abandoned": inputs.Abandoned,
    "pause": inputs.Pause,
    "resume": inputs.Resume,
    "stuck": inputs.Stuck,
    "slap": inputs.Slap,
    "award": inputs.Award,
    "correction": inputs.Correction,
}
_KIND_OF = {cls: kind for kind, cls in KINDS.items()}


def plain(value: object) -> object:
    """A word as it may have been typed, in the form in which it is written."""
    return value.strip().lower() if isinstance(value, str) else value


def _card(value: object) -> Card:
    return value if isinstance(value, Card) else Card.parse(str(value))


def _a_number(value: float) -> float:
    if math.isnan(value):
        raise ValueError("NaN is not a time")
    return value


def in_utc(moment: datetime) -> datetime:
    try:
        return moment.astimezone(UTC)
    except OverflowError:
        raise ValueError(f"{moment} is off the calendar") from None


def _whole_characters(text: str) -> str:
    return text.encode(errors="replace").decode()


Made = TypeVar("Made", bound=inputs.Input | Call | Finding | Rules | Header)
Word = BeforeValidator(plain)
Id = Annotated[int, Field(ge=-LARGEST_ID, le=LARGEST_ID)]
Small = Annotated[int, Field(ge=0, le=1_000_000)]
Time = Annotated[float, Field(ge=-LONGEST_TIME_S, le=LONGEST_TIME_S)]
Endless = Annotated[float, AfterValidator(_a_number)]
Text = Annotated[str, AfterValidator(_whole_characters)]
SeatName = Annotated[Seat, Word]
CardName = Annotated[Card, PlainValidator(_card), PlainSerializer(str)]
Date = Annotated[
    AwareDatetime, BeforeValidator(lambda text: text.strip() if isinstance(text, str) else text), AfterValidator(in_utc)
]


class Form(BaseModel):
    model_config = ConfigDict(extra="forbid", from_attributes=True, ser_json_inf_nan="strings")

    @model_validator(mode="before")
    @classmethod
    def _as_fields(cls, given: Any) -> Any:
        if isinstance(given, dict):
            return {plain(name): value for name, value in given.items()}
        return {"kind": _KIND_OF[type(given)], **vars(given)} if isinstance(given, inputs.Input) else given

    def _make(self, cls: type[Made], **converted: object) -> Made:
        values: dict[str, Any] = vars(self) | converted
        return cls(**{field.name: values[field.name] for field in fields(cls)})

    def text(self) -> str:
        return self.model_dump_json(exclude_defaults=True)


class _InputForm(Form):
    """Also the whole form of the kinds that have only a time."""

    kind: Annotated[str, Word]
    id: Id
    t: Time

    def value(self) -> inputs.Input:
        return self._make(KINDS[self.kind])


class _LandingForm(_InputForm):
    pile: Small
    card: CardName | None = None
    seat: SeatName | None = None
    origin: Annotated[inputs.Origin, Word] = inputs.Origin.HAND
    sure: bool = True
    let_go: bool = True
    set_off: Endless | None = None
    hidden_s: Endless = 0.0
    tied: bool = False
    overruled: Annotated[Ruling, Word] | None = None
    virtual: bool = False


class _LiftForm(_InputForm):
    landing: Id


class _StuckForm(_InputForm):
    seat: SeatName | None = None


class _SlapForm(_StuckForm):
    by_camera: bool = False


class _AwardForm(_InputForm):
    seat: SeatName


class _CorrectionForm(_InputForm):
    of: Id
    to: "InputForm | None" = None

    def value(self) -> inputs.Input:
        return self._make(inputs.Correction, to=self.to and self.to.value())


def _tag(given: object) -> str | None:
    if isinstance(given, dict):
        kind = next((plain(value) for name, value in given.items() if plain(name) == "kind"), None)
    else:
        kind = given.kind if isinstance(given, _InputForm) else _KIND_OF.get(type(given))  # type: ignore[arg-type]
    if not isinstance(kind, str) or kind not in KINDS:
        return None
    return kind if kind in ("landing", "lift", "stuck", "slap", "award", "correction") else "input"


InputForm = Annotated[
    Annotated[_LandingForm, Tag("landing")]
    | Annotated[_LiftForm, Tag("lift")]
    | Annotated[_StuckForm, Tag("stuck")]
    | Annotated[_SlapForm, Tag("slap")]
    | Annotated[_AwardForm, Tag("award")]
    | Annotated[_CorrectionForm, Tag("correction")]
    | Annotated[_InputForm, Tag("input")],
    Discriminator(_tag, custom_error_type="kind", custom_error_message=f"its kind must be one of {', '.join(KINDS)}"),
]
_CorrectionForm.model_rebuild()


class _FindingForm(Form):
    event: Annotated[Event, Word]
    t: Time
    pile: Small | None = None
    seat: SeatName | None = None
    card: CardName | None = None
    on: CardName | None = None
    ruling: Annotated[Ruling, Word] | None = None
    reason: Annotated[Reason, Word] | None = None
    left: dict[SeatName, Small] | None = None
    score: dict[SeatName, Small] | None = None


class CallForm(Form):
    id: Id
    deal: Small
    decided: Time
    finding: _FindingForm
    replaces: Id | None = None
    buzz: bool = False
    input: Id | None = None

    def value(self) -> Call:
        return self._make(Call, finding=self.finding._make(Finding))


class EntryForm(Form):
    number: Annotated[Id, Field(ge=0)]
    now: Time
    inputs: tuple[InputForm, ...] = ()
    calls: tuple[CallForm, ...] = ()

    def value(self) -> Entry:
        told, said = tuple(item.value() for item in self.inputs), tuple(call.value() for call in self.calls)
        return Entry(self.number, self.now, told, said)


class MatchFormat(Form):
    kind: Annotated[Literal["best-of", "to-points"], Word]
    target: Small

    @model_validator(mode="before")
    @classmethod
    def _from_rules(cls, given: Any) -> Any:
        if isinstance(given, BestOf):
            return {"kind": "best-of", "target": given.deals}
        return {"kind": "to-points", "target": given.points} if isinstance(given, ToPoints) else given


class RulesForm(Form):
    seats: tuple[SeatName, ...]
    cards_each: Small
    fewer_cards: dict[SeatName, Small]
    finish: Annotated[Finish, Word]
    match: MatchFormat
    doubles: bool
    ace_joins: bool
    jokers: Annotated[Jokers, Word] = Jokers.NONE
    stall_after_s: Endless

    def value(self) -> Rules:
        match = BestOf(self.match.target) if self.match.kind == "best-of" else ToPoints(self.match.target)
        return self._make(Rules, match=match)


class HeaderForm(Form):
    id: Text
    started: Date
    kind: Annotated[Kind, Word]
    rules: RulesForm
    rules_version: Small
    names: dict[SeatName, Text] = {}
    computer: SeatName | None = None
    level: Text | None = None
    settings: dict[Text, bool | Id | float | Text] = {}

    def value(self) -> Header:
        return self._make(Header, rules=self.rules.value())
