"""The person's real cards in one deal: the tracker's sightings, put right by what is known of a game for one."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from referee.cards import Seat
from referee.deal import Deal
from referee.inputs import Correction, Input, Landing, Lift, Origin, Slap
from referee.rules import Rules
from vision.finder import Finder
from vision.frame import Frame
from vision.geometry import Point, point
from vision.lettering import Lettering
from vision.reader import Reader
from vision.seating import TOWARDS
from vision.tracking.tracker import Tracker

UNSEEN_REACH_S = 0.3
"""A card has been on its way for about this long when the camera first makes it out."""


@dataclass(frozen=True, eq=False)
class Piles:
    """In the camera's pixels. The first place is on the person's left."""

    places: tuple[Point, Point]
    card_px: float

    @property
    def seats(self) -> tuple[Seat, Seat]:
        """The edge of the picture at which the person sits, and the one opposite."""
        across, down = self.places[1] - self.places[0]
        by_nearness = sorted(TOWARDS, key=lambda seat: float(TOWARDS[seat] @ point(-down, across)))
        return by_nearness[-1], by_nearness[0]


class RealCards:
    def __init__(
        self, networks: tuple[Finder, Reader], piles: Piles, person: Seat, *, lettering: Lettering, ids: Iterator[int]
    ) -> None:
        self.piles, self._person = piles, person
        self.tracker = Tracker(
            *networks,
            Rules(seats=piles.seats),
            lettering=lettering,
            places=piles.places,
            card_px=piles.card_px,
            ids=ids,
        )
        self.since = math.inf
        """Whatever landed before this is no play: it was lying there, or came before the first flip."""
        self._passed: set[int] = set()
        self._known_as: dict[int, int] = {}
        """For each card that was played before this tracker began, the id that the referee has for it."""

    def step(self, frame: Frame, deal: Deal) -> list[Input]:
        for pile in self.tracker.piles:
            if not pile.cards:  # The tracker would take an empty place for a hidden pile, and search the table for it.
                pile.seen_at = frame.t
        sightings = self.tracker.step(frame, deal_is_won=deal.win is not None)
        return [item for sighting in sightings if (item := self._put_right(sighting, deal))]

    def _put_right(self, item: Input, deal: Deal) -> Input | None:
        """The tracker's flips, reshuffles and clearings are all mistakes here: the computer does those."""
        match item:
            case Landing():
                if self._lay_there(item, deal) or item.t < self.since:
                    return None
                self._passed.add(item.id)
                return self._played(item)
            case Correction(to=Landing() as landing) if item.of in self._passed:
                return replace(item, to=None if self._lay_there(landing, deal) else self._played(landing))
            case Correction(to=Landing() as landing):
                return self._put_right(landing, deal)
            case Correction() if item.of in self._passed:
                return item
            case Lift() if item.landing in self._passed:
                return item
            case Lift() if item.landing in self._known_as and item.t >= self.since:
                return replace(item, landing=self._known_as[item.landing])
            case Slap():
                return replace(item, seat=self._person)
        return None

    def _lay_there(self, landing: Landing, deal: Deal) -> bool:
        """It was played before this tracker began, and has been slid into a moved frame or uncovered since."""
        earlier = (lying.landing for lying in deal.piles[landing.pile].cards if not lying.landing.virtual)
        same = [one.id for one in earlier if one.id not in self._passed and one.card and one.card == landing.card]
        if same:
            self._known_as[landing.id] = same[-1]
        return bool(same)

    def _played(self, landing: Landing) -> Landing:
        return replace(
            landing,
            seat=self._person,
            origin=Origin.UNSEEN if landing.origin is Origin.SPARE else landing.origin,
            set_off=(landing.t if landing.set_off is None else landing.set_off) - UNSEEN_REACH_S,
        )
