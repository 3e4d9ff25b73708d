"""Everything that the referee can be told. Times are seconds on one clock, by when the thing happened."""

import json
import math
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field, PlainSerializer

from referee.cards import Card, Seat, Word
from referee.deal.calls import Finding, Id, Probability, Ruling, Small, Time
from referee.rules import HAND_SIZE


def finite_or_text(value: object) -> object:
    """Returns the value, but an infinity or a NaN as text, since JSON has no such numbers."""
    return json.dumps(value) if isinstance(value, float) and not math.isfinite(value) else value


Endless = Annotated[float, Field(ge=-math.inf), PlainSerializer(finite_or_text)]
"""Any number but NaN."""


class Origin(Word):
    """Where a card was seen to come from."""

    HAND = "hand"
    SPARE = "spare"
    UNSEEN = "unseen"


class Doubt(Word):
    """Why a card must not be rejected, even if it does not fit."""

    NOT_CERTAIN = "not-certain"
    """The tracker cannot rule out another account of what happened at the pile."""
    NOT_WATCHED = "not-watched"
    """It landed in or close to a stretch in which the table was not watched."""


@dataclass(frozen=True, kw_only=True)
class Input:
    """Something that the referee is told, with the time at which it happened."""

    id: Id
    """Chosen by the sender, unique, and never changed: corrections point at it."""
    t: Time


@dataclass(frozen=True, kw_only=True)
class Landing(Input):
    """A card touched a pile. Of two on one pile, the one underneath has the earlier `t`."""

    pile: Small
    card: Card | None = None
    seat: Seat | None = None
    """Who played it, if one seat is likely enough to be named."""
    seat_probabilities: dict[Seat, Probability] | None = None
    """The camera's probability for each seat. With None, a named seat is as sure as a camera gets."""
    seat_named: bool = False
    """The players named the seat, so nothing that the referee works out changes it."""
    origin: Origin = Origin.HAND
    sure: bool = True
    """Whether the rank was read well enough to buzz on."""
    let_go: bool = True
    """False while it could still be a hover. Such a card can be called legal, but cannot be a foul or win."""
    set_off: Endless | None = None
    """When it began its final move towards the pile."""
    hidden_s: Endless = 0.0
    """For how long before `t` the pile's top card had been out of sight."""
    doubt: Doubt | None = None
    """With a doubt, the card is legal or unsure."""
    tied: bool = False
    """Neither the time nor the stacking told it from the card before."""
    overruled: Ruling | None = None
    """The players' own ruling, which stands whatever the ranks say."""
    virtual: bool = False
    """A projected card, from the computer's own deck, so a real twin of it is no misreading."""
    known: bool = False
    """No camera came between, as in the on-screen game: this card, its seat and its pile are beyond doubt."""
    found: bool = False
    """It was already lying there when the camera began to follow its pile."""


@dataclass(frozen=True, kw_only=True)
class Lift(Input):
    """The card of that landing was taken off its pile."""

    landing: Id


@dataclass(frozen=True, kw_only=True)
class Reshuffle(Input):
    """New spare piles were made from the cards under the tops."""


@dataclass(frozen=True, kw_only=True)
class Cleared(Input):
    """The piles were gathered up, so the next card starts a new deal."""


@dataclass(frozen=True, kw_only=True)
class Abandoned(Cleared):
    """The players gave the deal up, so nobody wins it."""


@dataclass(frozen=True, kw_only=True)
class Pause(Input):
    """Nobody is watching the table, so from now on its stillness means neither a stall nor a win."""


@dataclass(frozen=True, kw_only=True)
class Resume(Input):
    """The table is being watched again."""


@dataclass(frozen=True, kw_only=True)
class Stuck(Input):
    """A player pressed their stall button."""

    seat: Seat | None = None
    """None for a button that speaks for everybody."""


@dataclass(frozen=True, kw_only=True)
class Slap(Input):
    """A player slapped a pad or the table, to say that they are out."""

    seat: Seat | None = None
    """None for a shared pad."""
    by_camera: bool = False
    """The camera can mistake a reach for a slap, so its slaps are never false calls."""


@dataclass(frozen=True, kw_only=True)
class Award(Input):
    """The players say who won the deal."""

    seat: Seat
    left: dict[Seat, Small] | None = None
    """The cards that they say the others had left. A seat that is left out keeps its count."""


@dataclass(frozen=True, kw_only=True)
class Recount(Input):
    """The players say how many cards a seat holds at this moment."""

    seat: Seat
    left: Small


@dataclass(frozen=True, kw_only=True)
class GivenUp(Input):
    """The players will not carry this match on. It changes no call."""


@dataclass(frozen=True, kw_only=True)
class Holding(Input):
    """The hand that a person holds from now on, which only the on-screen game knows. It changes no call."""

    cards: Annotated[tuple[Card, ...], Field(max_length=HAND_SIZE)]


@dataclass(frozen=True, kw_only=True)
class Tried(Input):
    """A person went for a card on screen while the game was taking none, as in a countdown. It changes no call."""

    card: Card


@dataclass(frozen=True, kw_only=True)
class Rescore(Input):
    """The players have edited finished deals in the log. It takes the place of any earlier `Rescore`."""

    wins: dict[Small, Finding | None]
    """By deal, the win that counts for the score in place of the referee's own."""


@dataclass(frozen=True, kw_only=True)
class Correction(Input):
    """Puts `to` in place of the input whose id is `of`, or withdraws that input if `to` is None.

    The latest correction of an input stands. Withdrawing a correction undoes it.
    """

    of: Id
    to: Input | None = None
    by_players: bool = False
    """It is the players' word, and no second thought of the camera's. The referee treats both alike."""
