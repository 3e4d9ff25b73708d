"""A story is one hypothesis about a pile: which cards lie on it, and which spot brought or took each.

Its weight is the probability that the spotter gives its acts, times how well its cards explain the names that were
read. What fits weighs on which story is likely, since players mostly play good cards and take back bad ones. It never
weighs on a card's name, which comes from its readings alone.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from referee.cards import SUITS
from vision.geometry import Floats
from vision.tracking.play.card_tracks import CardTrack
from vision.tracking.play.card_views import CardViews, with_view
from vision.tracking.play.evidence import Turn, View
from vision.tracking.play.name_votes import RANKS
from vision.tracking.play.shares import Shares
from vision.tracking.play.spots import NEVER_SURE

DEPTH = 5
"""Cards deeper than this are forgotten."""
ONE_LANDING_S = 1.0
"""One track is one landing within this time. Any later, it may have been taken back and played again."""
RANK_OF_NAME = np.repeat(np.eye(RANKS), len(SUITS), axis=0)
"""(names, ranks): 1 where the name has that rank."""


class Kind(IntEnum):
    """How a card stood with the pile that it landed on."""

    GOOD = 0
    LATE = 1
    FOUL = 2


class Arrival(NamedTuple):
    """A card that is about to be laid in a story, as yet with nothing expected of it. Its fields are `Laid`'s."""

    turn: Turn
    t: float
    flip: bool
    seats: Shares
    views: CardViews
    denied: Mapping[CardTrack, float]

    def laid(self, expected: Floats, on: Turn | None) -> "Laid":
        """Returns the card as it lies on the one that came in that turn."""
        return Laid(self.turn, self.t, self.flip, self.seats, expected, self.views, on, denied=self.denied)


@dataclass(eq=False)
class Laid:
    """A card in a story. Many stories share it, so it is never changed: `but` gives another version."""

    turn: Turn
    """The one that brought it."""
    t: float
    flip: bool
    seats: Shares
    expected: Floats
    """(kinds, names): the probability of each before any reading, by the rules and by what was done with it later."""
    views: CardViews
    on: Turn | None
    """The turn that brought the card under it."""
    lifted_by: Turn | None = None
    denied: Mapping[CardTrack, float] = field(default_factory=dict)
    """The tracks of the card next to it that were taken for this one, each with the probability of that mistake."""

    def __post_init__(self) -> None:
        by_kind = self.expected.dot(self.views.names).tolist()
        self._explained: float = sum(by_kind)
        self.kinds: list[float] = [share / self._explained for share in by_kind]
        """The probability of each `Kind`."""
        self.likelihood = math.prod(self.denied.values()) * self.views.agreement * self._explained / self.views.if_good
        """How well it explains its views: 1 for a good card, whether or not it has been read.

        The spotter has already counted a new card's coming into sight, so that must not count for it again here.
        """

    @cached_property
    def belief(self) -> Floats:
        """Returns the probability of each name, by the views and the rules together."""
        return np.asarray(self.expected.sum(axis=0) * self.views.names / self._explained)

    @cached_property
    def ranks(self) -> Floats:
        """Returns the same for each rank."""
        return np.asarray(self.belief.dot(RANK_OF_NAME))

    def but(
        self,
        *,
        seats: Shares | None = None,
        expected: Floats | None = None,
        views: CardViews | None = None,
        lifted_by: Turn | None = None,
        denied: Mapping[CardTrack, float] | None = None,
    ) -> "Laid":
        """Returns a version of the card with these changes."""
        return Laid(
            self.turn,
            self.t,
            self.flip,
            seats or self.seats,
            self.expected if expected is None else expected,
            views or self.views,
            self.on,
            lifted_by or self.lifted_by,
            denied or self.denied,
        )

    def arriving_at(self, t: float) -> Arrival:
        """Returns the card as it would come at that time, to be laid again in another order."""
        return Arrival(self.turn, t, self.flip, self.seats, self.views, self.denied)

    def with_view(self, view: View) -> "Laid":
        """Returns the card after that view."""
        return self.but(views=with_view(self.views, view))

    def in_spite_of(self, view: View) -> "Laid":
        """Returns the card after a view that takes the one next to it in the pile for this one."""
        mistake = min(1 - view.trust + NEVER_SURE, self.denied.get(view.track, 1))
        return self.but(denied={**self.denied, view.track: mistake})

    def is_same_as(self, other: "Laid") -> bool:
        """Returns whether a card of another story is this one: the same track, or unread and of the same turn."""
        tracks, others = self.views.tracks, other.views.tracks
        if tracks and others:
            return tracks[0] in others and abs(self.t - other.t) < ONE_LANDING_S
        return self.turn is other.turn and not (tracks or others)


class Story(NamedTuple):
    """The cards on a pile, the top one last, and the latest that were taken off it."""

    stack: tuple[Laid, ...] = ()
    lifted: tuple[Laid, ...] = ()
    weight: float = 1.0

    @property
    def plot(self) -> tuple[object, ...]:
        """Returns what matters for its future. Stories with the same plot are joined."""
        return *[(card.turn, card.flip) for card in self.stack[-3:]], *[card.lifted_by for card in self.lifted[-1:]]

    def times(self, factor: float) -> "Story":
        """Returns the story with its weight multiplied."""
        return Story(self.stack, self.lifted, self.weight * factor)

    def with_card(self, depth: int, card: Laid) -> "Story":
        """Returns the story with a new version of the card that has so many on top of it."""
        height = len(self.stack) - 1 - depth
        stack = (*self.stack[:height], card, *self.stack[height + 1 :])
        return Story(stack, self.lifted, self.weight * card.likelihood / self.stack[height].likelihood)

    def version_of(self, card: Laid) -> Laid | None:
        """Returns that card of another story as this one has it."""
        if card in self.stack or card in self.lifted:
            return card
        return next(filter(card.is_same_as, reversed(self.lifted + self.stack)), None)
