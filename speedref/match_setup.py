"""A match as the players choose it, on the New match page or in the settings file."""

import unicodedata
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from referee.cards import Seat
from referee.rules import USUAL_SEATS, BestOf, Finish, Jokers, Rules, ToPoints
from speedref.matchlog.records import LONGEST_NAME
from speedref.matchlog.spelling import shares_a_name, tidy


def _tidied(name: str) -> str:
    if any(unicodedata.category(letter) == "Cc" and not letter.isspace() for letter in name):
        raise ValueError("a name cannot hold control characters")
    return tidy(name)


Name = Annotated[str, Field(max_length=LONGEST_NAME), AfterValidator(_tidied)]


class Setup(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True, allow_inf_nan=False)

    players: int = Field(2, ge=2, le=4)
    """How many play: 2, 3 or 4."""
    seats: list[Seat] = []
    """The players' edges of the picture, as in ["south", "east"]. With none, two players face across the piles."""
    names: dict[Seat, Name] = {}
    """Who sits where, as in { south = "Grandma" }."""
    cards_each: int = 20
    """The cards dealt to each player."""
    handicap: dict[Seat, int] = {}
    """Seats that start with fewer cards, as in { south = 15 }."""
    finish: Finish = Finish.LAST_CARD
    """What wins a deal: "last-card", or "slap"."""
    best_of: int = Field(3, ge=1, le=99)
    """The deals in a match."""
    points: int = Field(0, ge=0, le=999)
    """Above 0, a match is played to this many points instead."""
    doubles: bool = False
    """Whether equal ranks may be played."""
    ace_low: bool = False
    """Whether the ace is kept apart from the king."""
    jokers: Jokers = Jokers.NONE
    """With "wild", a joker goes on any card and any card on a joker. With "none", a joker is never ruled on."""
    stall_after_s: float = Field(8.0, ge=2, le=3600)
    """With no play for this many seconds, the table counts down to a flip."""
    family: bool = False
    """Softer sounds."""

    @model_validator(mode="after")
    def _playable(self) -> Self:
        if self.seats and "players" in self.model_fields_set and len(self.seats) != self.players:
            raise ValueError(f"seats names {len(self.seats)} but players is {self.players}: make them agree")
        if unseated := set(self.names) - set(self.rules.seats):
            raise ValueError(f"names has {', '.join(sorted(unseated))}, where nobody sits: add it to seats")
        if shares_a_name(self.names.values()):
            raise ValueError("two seats have the same name: give each player one of their own")
        return self

    @property
    def rules(self) -> Rules:
        return Rules(
            seats=tuple(self.seats) or USUAL_SEATS[: self.players],
            cards_each=self.cards_each,
            fewer_cards=self.handicap,
            finish=self.finish,
            match=ToPoints(self.points) if self.points else BestOf(self.best_of),
            doubles=self.doubles,
            ace_joins=not self.ace_low,
            jokers=self.jokers,
            stall_after_s=self.stall_after_s,
        )

    @classmethod
    def of(cls, rules: Rules, names: dict[Seat, str], *, family: bool) -> "Setup":
        return cls.model_construct(
            players=len(rules.seats),
            seats=list(rules.seats),
            names=names,
            cards_each=rules.cards_each,
            handicap=dict(rules.fewer_cards),
            finish=rules.finish,
            best_of=rules.match.deals if isinstance(rules.match, BestOf) else BestOf().deals,
            points=rules.match.points if isinstance(rules.match, ToPoints) else 0,
            doubles=rules.doubles,
            ace_low=not rules.ace_joins,
            jokers=rules.jokers,
            stall_after_s=rules.stall_after_s,
            family=family,
        )
