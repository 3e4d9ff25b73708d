"""A story is one hypothesis about a pile: which cards lie on it, and which spot brought or took each.

Its weight is the probability that the spotter gives its acts, times how well its cards explain the names that were
read. What fits weighs on which story is likely, since players mostly play good cards and take back bad ones. It never
weighs on a card's name, which comes from its readings alone.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property

import numpy as np

from referee.cards import SUITS
from vision.geometry import Floats, Quad
from vision.tracking.play.card_tracks import CardTrack
from vision.tracking.play.evidence import Turn, View
from vision.tracking.play.name_votes import NAMES, RANKS, UNREAD, NameVotes
from vision.tracking.play.spots import NEVER_SURE

DEPTH = 5
"""Cards deeper than this are forgotten."""
FITTING_NAMES = 2 * len(SUITS)
"""How many cards fit on a given one."""
ONE_LANDING_S = 1.0
"""One track is one landing within this time. Any later, it may have been taken back and played again."""
_ANY_NAME = np.full(NAMES, 1 / NAMES)


class Kind(IntEnum):
    """How a card stood with the pile that it landed on."""

    GOOD = 0
    LATE = 1
    FOUL = 2


@dataclass(frozen=True, eq=False)
class Laid:
    """A card in a story."""

    turn: Turn
    """The one that brought it."""
    t: float
    flip: bool
    seats: Floats
    expected: Floats
    """(kinds, names): the probability of each before any reading, by the rules and by what was done with it later."""
    views: Mapping[CardTrack, View]
    on: Turn | None
    """The turn that brought the card under it."""
    lifted_by: Turn | None = None
    denied: Mapping[CardTrack, float] = field(default_factory=dict)
    """The tracks of the card next to it that were taken for this one, each with the probability of that mistake."""

    @cached_property
    def _read(self) -> tuple[Floats, float]:
        """Returns the probability of each name by the views alone, and how well those agree, from 0 to 1."""
        names, agreement = _ANY_NAME, 1.0
        for view in self.views.values():
            odds = view.name.odds
            match = float(names @ odds) / min(NAMES * float(names.max()), float(odds.max()))
            agreement *= view.trust * min(match, 1) + 1 - view.trust
            names = names * view.odds
            names /= names.sum()
        return names, agreement

    @cached_property
    def _joint(self) -> Floats:
        return np.asarray(self.expected * self._read[0])

    @cached_property
    def likelihood(self) -> float:
        """Returns how well it explains its views: 1 for a good card, whether or not it has been read.

        The spotter has already counted a new card's coming into sight, so that must not count for it again here.
        """
        names, agreement = self._read
        how_well_read = (NAMES * float(names.max()) - 1) / (NAMES - 1)
        if_good = how_well_read / FITTING_NAMES + (1 - how_well_read) / NAMES
        return math.prod(self.denied.values()) * agreement * float(self._joint.sum()) / if_good

    @cached_property
    def belief(self) -> Floats:
        """Returns the probability of each name, by the views and the rules together."""
        return np.asarray(self._joint.sum(axis=0) / self._joint.sum())

    @cached_property
    def ranks(self) -> Floats:
        """Returns the same for each rank."""
        return np.asarray(self.belief.reshape(RANKS, -1).sum(axis=1))

    @cached_property
    def kinds(self) -> list[float]:
        """Returns the probability of each `Kind`."""
        return list((self._joint.sum(axis=1) / self._joint.sum()).tolist())

    @cached_property
    def own_views(self) -> list[View]:
        """Returns the views that are likely to be of this card by their names alone, the weightiest first."""
        names = self._read[0]
        shares = {view: 1 - (1 - view.trust) * float(names @ (1 / view.odds)) for view in self.views.values()}
        likely = [view for view, share in shares.items() if share > 1 / 2]
        return sorted(likely, key=lambda view: -shares[view] * view.name.weight)

    @cached_property
    def name(self) -> NameVotes:
        """Returns the votes for its name."""
        return sum((view.name * view.probability for view in self.own_views), UNREAD)

    @property
    def outline(self) -> Quad | None:
        """Returns where it lies, if it has been seen lying."""
        return next((view.outline for view in self.own_views if view.outline is not None), None)

    @property
    def free(self) -> int:
        """Returns in how many readings it lay with no hand on it."""
        return sum(view.free for view in self.own_views)

    def with_view(self, view: View) -> "Laid":
        """Returns the card after that view. A track that is seen again is no more evidence than its best view."""
        if before := self.views.get(view.track):
            outline = before.outline if view.outline is None else view.outline
            probability = max(before.probability, view.probability)
            view = View(view.track, view.name, probability, outline, before.free + view.free)
        return replace(self, views={**self.views, view.track: view})

    def in_spite_of(self, view: View) -> "Laid":
        """Returns the card after a view that takes the one next to it in the pile for this one."""
        mistake = min(1 - view.trust + NEVER_SURE, self.denied.get(view.track, 1))
        return replace(self, denied={**self.denied, view.track: mistake})

    def is_surely(self, track: CardTrack) -> bool:
        """Returns whether it has been seen lying free as that track."""
        return any(view.track is track and view.free for view in self.own_views)

    def is_same_as(self, other: "Laid") -> bool:
        """Returns whether a card of another story is this one: the same track, or unread and of the same turn."""
        if self.own_views and other.own_views:
            shared = self.own_views[0].track in (view.track for view in other.own_views)
            return shared and abs(self.t - other.t) < ONE_LANDING_S
        return self.turn is other.turn and not (self.own_views or other.own_views)


@dataclass(frozen=True, eq=False)
class Story:
    """The cards on a pile, the top one last, and the latest that were taken off it."""

    stack: tuple[Laid, ...] = ()
    lifted: tuple[Laid, ...] = ()
    weight: float = 1.0

    @property
    def plot(self) -> tuple[object, ...]:
        """Returns what matters for its future. Stories with the same plot are joined."""
        return *((card.turn, card.flip) for card in self.stack[-3:]), *(card.lifted_by for card in self.lifted[-1:])

    def with_card(self, depth: int, card: Laid) -> "Story":
        """Returns the story with a new version of the card that has so many on top of it."""
        height = len(self.stack) - 1 - depth
        stack = (*self.stack[:height], card, *self.stack[height + 1 :])
        return Story(stack, self.lifted, self.weight * card.likelihood / self.stack[height].likelihood)

    def version_of(self, card: Laid) -> Laid | None:
        """Returns that card of another story as this one has it."""
        if card in self.stack or card in self.lifted:
            return card
        return next((own for own in (*self.stack[::-1], *self.lifted[::-1]) if card.is_same_as(own)), None)
