"""The layouts, the settings that players may choose, and which card goes on which."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from referee.cards import ACE, DECK, JOKER, KING, Card, Seat

HAND_SIZE = 5
JOKERS_A_DECK = 2
USUAL_SEATS = (Seat.SOUTH, Seat.NORTH, Seat.WEST, Seat.EAST)
"""The first two, three or four of these are taken, unless others are named."""


class RulesError(ValueError):
    """Settings that no game can be played with."""


class Finish(StrEnum):
    LAST_CARD = "last-card"
    SLAP = "slap"


class Jokers(StrEnum):
    NONE = "none"
    WILD = "wild"


@dataclass(frozen=True)
class BestOf:
    deals: int = 3

    def __post_init__(self) -> None:
        if self.deals < 1:
            raise RulesError(f"a match of {self.deals} deals cannot be won: choose 1 or more")


@dataclass(frozen=True)
class ToPoints:
    points: int = 25

    def __post_init__(self) -> None:
        if self.points < 1:
            raise RulesError(f"a match to {self.points} points cannot be won: choose 1 or more")


@dataclass(frozen=True, kw_only=True)
class Rules:
    """The seats and `cards_each` fix the layout: what is left of the decks makes the spare piles.

    >>> Rules(cards_each=15).spare_cards
    20
    """

    seats: tuple[Seat, ...] = USUAL_SEATS[:2]
    cards_each: int = 20
    fewer_cards: Mapping[Seat, int] = field(default_factory=dict)
    """What a seat starts with in place of `cards_each`. The difference stays in the box."""
    finish: Finish = Finish.LAST_CARD
    match: BestOf | ToPoints = BestOf()
    doubles: bool = False
    ace_joins: bool = True
    """Whether the ace is next to the king as well as the 2."""
    jokers: Jokers = Jokers.NONE
    stall_after_s: float = 4.0

    def __post_init__(self) -> None:
        if len(set(self.seats)) != len(self.seats) or len(self.seats) < 2:
            named = ", ".join(self.seats) or "nobody"
            raise RulesError(f"cannot seat {named}: name two to four seats, one to an edge")
        most = (len(self.cards) - self.piles) // len(self.seats)
        if not 1 <= self.cards_each <= most:
            raise RulesError(f"{len(self.seats)} players cannot have {self.cards_each} cards each: choose 1 to {most}")
        for seat, cards in self.fewer_cards.items():
            if seat not in self.seats or not 1 <= cards <= self.cards_each:
                raise RulesError(f"{seat} cannot start with {cards} cards: give a seat in play 1 to {self.cards_each}")
        if not self.stall_after_s > 0:
            raise RulesError(f"a stall cannot be called after {self.stall_after_s} s: choose a time above 0")

    @property
    def decks(self) -> int:
        return 1 if len(self.seats) == 2 else 2

    @property
    def cards(self) -> tuple[Card, ...]:
        """All that are dealt."""
        return (DECK + (JOKER,) * JOKERS_A_DECK * (self.jokers is Jokers.WILD)) * self.decks

    @property
    def piles(self) -> int:
        return 2 * self.decks

    @property
    def spare_cards(self) -> int:
        return len(self.cards) - self.piles - self.cards_each * len(self.seats)

    def dealt_to(self, seat: Seat) -> int:
        return self.fewer_cards.get(seat, self.cards_each)

    def fits(self, card: Card, on: Card) -> bool:
        if not (card.rank and on.rank):
            return self.jokers is Jokers.WILD
        step = abs(card.rank - on.rank)
        return step == 1 or (self.doubles and step == 0) or (self.ace_joins and step == KING - ACE)
