"""What the on-screen game's page and the server say to each other."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, TypeAdapter

from referee.cards import Card
from referee.deal.calls import Event, Ruling
from referee.opponent.computer import Level
from referee.opponent.screen_deal import RULES
from speedref.protocol.match_setup import Name
from speedref.protocol.messages import Data
from speedref.protocol.orders import Order

Side = Literal["you", "computer"]
CardName = Annotated[str, Field(max_length=3), AfterValidator(lambda name: str(Card.parse(name)))]


class NewDeal(Order):
    """Starts a deal, and gives up any that is being played."""

    type: Literal["deal"]
    level: Level
    name: Name = ""


class PlayCard(Order):
    """Plays a card from the player's hand."""

    type: Literal["play"]
    card: CardName
    pile: int = Field(ge=0, lt=RULES.piles)


class TryCard(Order):
    """Tells of a card that the player went for while the page was taking none. It is never played, however late."""

    type: Literal["try"]
    card: CardName


class Bare(Order):
    """An order that has nothing but its type."""

    type: Literal["pause", "resume", "ping"]


ScreenOrder = NewDeal | PlayCard | TryCard | Bare
SCREEN_ORDERS: TypeAdapter[ScreenOrder] = TypeAdapter(Annotated[ScreenOrder, Field(discriminator="type")])


class Heard(Data):
    """A call of the referee. It names no card: those that the player may know are in their hand or on the piles."""

    event: Event
    by: Side | None
    pile: int | None
    ruling: Ruling | None


class Flight(Data):
    """The computer's card, face down on its way."""

    pile: int
    set_off: float
    lands: float


class Result(Data):
    """Who won a deal."""

    winner: Side


class ScreenState(Data):
    """All that the player can see. Times are seconds from the first flip."""

    type: Literal["state"] = "state"
    game: str
    """The game's id. Connect with `?game=` and this to carry on."""
    match: str
    level: Level
    name: str
    now: float
    paused: bool
    hand: tuple[Card, ...]
    piles: list[list[Card]]
    """The last few cards of each pile, bottom first."""
    spares: list[int]
    left: dict[Side, int]
    score: dict[Side, int]
    """Deals won in this game."""
    flips_at: float | None
    dead_ends: int
    flight: Flight | None
    answered: int
    """How many plays have come over this connection. The state shows the outcome of them all."""
    heard: list[Heard]
    """The calls since the last state."""
    result: Result | None


class ScreenProblem(Data):
    """Why a message could not be obeyed, or a game cannot go on."""

    type: Literal["problem"] = "problem"
    code: Literal["invalid", "full", "gone", "moved", "failed"]
    detail: str
