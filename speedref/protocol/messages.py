"""What the table tells the pages. The table process builds these, so nothing here may need the server."""

from typing import ClassVar, Literal

from pydantic import BaseModel, ConfigDict

from referee.cards import Seat
from referee.deal.calls import Call
from speedref.matchlog.calls_to_check import CallToCheck
from speedref.protocol.match_setup import Setup

DealPhase = Literal["waiting", "playing", "won", "asking", "abandoned"]


class Data(BaseModel):
    """The base of what pages are sent. It is frozen, and its fields' docstrings describe them in the API."""

    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)


class Message(Data):
    """One line of the live stream."""

    type: str
    lasts: ClassVar[bool] = True
    """True for a state, of which only the latest matters and a new page is sent it. False for an event."""


class CallLine(Data):
    """A call, with its words."""

    call: Call
    text: str


class SeatState(Data):
    """One seat on the scoreboard."""

    seat: Seat
    name: str | None
    cards: int
    """The best count of the cards left."""
    low: int
    """The fewest cards that it may have left."""
    high: int
    """The most cards that it may have left."""
    dealt: int
    score: int
    stuck: bool
    """Their stall button has been pressed."""


class ScoreChange(Data):
    """The players have changed how a finished deal ended."""

    deal: int
    winner: Seat | None
    was_winner: Seat | None
    was_score: dict[Seat, int]
    """The match's score before the change."""


class Scoreboard(Message):
    """The match at the table: its seats, its score and the latest deal."""

    type: Literal["scoreboard"] = "scoreboard"
    match: str | None
    """The match's id. Null until the first flip."""
    deal: int
    phase: DealPhase
    winner: Seat | None
    """Who won the deal."""
    champion: Seat | None
    """Who won the match."""
    seats: list[SeatState]
    lines: list[CallLine]
    """On the stream, this deal's calls since the last scoreboard. From `/api/table`, all that stand, oldest first."""
    setup: Setup
    practice: bool
    paused: bool
    muted: bool
    deck: str
    can_undo: bool
    question: Seat | None = None
    """The seat that may be out, while the referee asks whether it is. The phase is still `playing`."""
    change: ScoreChange | None = None
    """The latest change to a finished deal, until the next deal begins."""
    edited: bool = False
    """This deal has been edited in the log. The counts and the score follow the edits, but `lines` do not."""
    to_check: list[CallToCheck] = []
    """Once the deal is over, the few plays that the referee was least sure of, until the players settle them."""


class PileMark(Data):
    """Where a pile is, in shares of the picture's width and height."""

    pile: int
    place: tuple[float, float]
    corners: list[tuple[float, float]] | None
    """The corners of its top card. Null while the pile has not been found."""


class Sight(Message):
    """What the camera is doing, and what the table makes of its picture."""

    type: Literal["sight"] = "sight"
    camera: str
    state: str
    """`opening`, `watching`, `lost` or `ended`."""
    fps: float
    frames: int
    dropped: int
    piles: list[PileMark]
    advice: list[str]
    """What is wrong with the picture or the devices, and what to do."""
    card_length: float | None = None
    """As a share of the picture's width. Null until the piles have been found."""
    slow: bool = False
    """Too few of a phone's frames get through. `advice` says why."""
    sharp_part: tuple[float, float, float, float] | None = None
    """What a phone need send sharply: left, top, right and bottom, as shares of its own picture. Null for all of it."""


class RemarkLine(Data):
    """One thing that Check my table found."""

    subject: str
    fine: bool | None
    """Null where it could not be told."""
    text: str


class CheckReport(Message):
    """How far Check my table has got."""

    type: Literal["check"] = "check"
    step: Literal["lay", "turn", "play", "done"]
    plays: dict[Seat, int]
    """The cards that each seat has been seen to play."""
    remarks: list[RemarkLine]
    """Empty until it is done."""
    unread: list[str]
    """Pictures of the cards that could not be read, in data URIs."""


class CallMade(Message):
    """A call, as the referee makes it."""

    type: Literal["call"] = "call"
    lasts: ClassVar[bool] = False
    match: str
    call: Call
    text: str


class Flash(Data):
    """One pulse of a light or of the buzzer."""

    part: str
    """`south-green`, `south-red` and so on, `stall` or `buzzer`."""
    start_s: float
    length_s: float
    hz: float | None


class Signalled(Message):
    """What the lights and the buzzer are doing. With no pulses, that signal has been called off."""

    type: Literal["signal"] = "signal"
    lasts: ClassVar[bool] = False
    signal: str
    seat: Seat | None = None
    pulses: list[Flash] = []


class Status(Message):
    """What the server itself can do, and any trouble that it has."""

    type: Literal["status"] = "status"
    table: bool
    """False under `speedref serve`, which has no camera."""
    warning: str | None
    """Trouble with the match log."""
    can_shut_down: bool
    takes_phone: bool = False
    """Whether a phone can be this table's camera."""
