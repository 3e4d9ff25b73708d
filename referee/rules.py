"""The options that players may choose, the layouts, and which card goes on which."""

from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from referee.cards import ACE, DECK, JOKER, KING, Card, Seat, Word
from referee.errors import UserError

HAND_SIZE = 5
"""The cards that a player holds. The rest of theirs are their stock."""
JOKERS_A_DECK = 2
"""The jokers that each deck adds when they are wild."""
USUAL_SEATS = (Seat.SOUTH, Seat.NORTH, Seat.WEST, Seat.EAST)
"""The first two, three or four of these are taken, unless others are named."""


class RulesError(UserError):
    """Options that no game can be played with."""


class Finish(Word):
    """What wins a deal."""

    LAST_CARD = "last-card"
    SLAP = "slap"


class Jokers(Word):
    """What a joker is worth."""

    NONE = "none"
    WILD = "wild"


class RuleOptions(BaseModel):
    """The options that players may choose.

    Each field here is also a flag, a setting, a field of the API and of the log, and a control on New match.

    A house rule has a title, which says on the pages what it does when it is on. Its default is off, which is how
    the matches that were stored before it are read.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    seats: tuple[Seat, ...] = USUAL_SEATS[:2]
    """The players' edges of the picture."""
    cards_each: int = 20
    """The cards dealt to each player."""
    handicap: dict[Seat, int] = {}
    """Seats that start with fewer cards, as in { south = 15 }."""
    best_of: int = 3
    """The deals in a match."""
    points: int = 0
    """Above 0, a match is played to this many points instead."""
    # With None, only the players call a stall. That is not for users, who read the docstring as the flag's help.
    stall_after_s: float | None = 4.0
    """With no play for this many seconds, a stall is called."""
    finish: Finish = Field(Finish.LAST_CARD, title="The winner must also slap")
    """What wins a deal: "last-card", or "slap"."""
    doubles: bool = Field(False, title="Equal ranks may be played")
    """Whether equal ranks may be played."""
    ace_low: bool = Field(False, title="An ace is not next to a king")
    """Whether the ace is kept apart from the king."""
    jokers: Jokers = Field(Jokers.NONE, title="Jokers are wild")
    """With "wild", a joker goes on any card and any card on a joker. With "none", a joker is never ruled on."""

    def changed(self, **options: object) -> Self:
        """Returns a copy with these options changed, checked afresh."""
        return self.model_validate(dict(self) | options)


HOUSE_RULES = {name: field for name, field in RuleOptions.model_fields.items() if field.title}
"""The options that the pages list as switches, by name."""


class Rules(RuleOptions):
    """Options that can be played. What the seats are not dealt makes the spare piles.

    >>> Rules(cards_each=15).spare_cards
    20
    """

    def fits(self, card: Card, on: Card) -> bool:
        """Whether that card may be played on the other."""
        if not (card.rank and on.rank):
            return self.jokers is Jokers.WILD
        step = abs(card.rank - on.rank)
        return step == 1 or (self.doubles and step == 0) or (not self.ace_low and step == KING - ACE)

    @property
    def decks(self) -> int:
        """How many decks are shuffled together."""
        return 1 if len(self.seats) == 2 else 2

    @property
    def cards(self) -> tuple[Card, ...]:
        """All the cards that are dealt."""
        jokers = (JOKER,) * JOKERS_A_DECK if self.jokers is Jokers.WILD else ()
        return (DECK + jokers) * self.decks

    @property
    def piles(self) -> int:
        """How many play piles there are."""
        return 2 * self.decks

    @property
    def spare_cards(self) -> int:
        """How many cards are in the spare piles after the first flip."""
        return len(self.cards) - self.piles - self.cards_each * len(self.seats)

    def dealt_to(self, seat: Seat) -> int:
        """Returns how many cards that seat starts with."""
        return self.handicap.get(seat, self.cards_each)

    @property
    def dealt(self) -> dict[Seat, int]:
        """How many cards each seat starts with."""
        return {seat: self.dealt_to(seat) for seat in self.seats}

    @model_validator(mode="after")
    def _playable(self) -> Self:
        if len(set(self.seats)) != len(self.seats) or len(self.seats) < 2:
            named = ", ".join(self.seats) or "nobody"
            raise RulesError(f"cannot seat {named}: name two to four seats, one to an edge")
        most = (len(self.cards) - self.piles) // len(self.seats)
        if not 1 <= self.cards_each <= most:
            raise RulesError(f"{len(self.seats)} players cannot have {self.cards_each} cards each: choose 1 to {most}")
        for seat, cards in self.handicap.items():
            # A seat may have more than `cards_each` by as many as the others have fewer.
            spared = sum(max(self.cards_each - other, 0) for one, other in self.handicap.items() if one is not seat)
            taken = sum(max(other - self.cards_each, 0) for one, other in self.handicap.items() if one is not seat)
            allowed = self.cards_each + max(spared - taken, 0)
            if seat not in self.seats or not 1 <= cards <= allowed:
                raise RulesError(f"{seat} cannot start with {cards} cards: give a seat in play 1 to {allowed}")
        if self.best_of < 1:
            raise RulesError(f"a match of {self.best_of} deals cannot be won: choose 1 or more")
        if self.points < 0:
            raise RulesError(f"a match to {self.points} points cannot be won: choose 1 or more")
        if self.stall_after_s is not None and not self.stall_after_s > 0:
            raise RulesError(f"a stall cannot be called after {self.stall_after_s} s: choose a time above 0")
        return self
