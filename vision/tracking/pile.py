"""One pile as the camera knows it: where it is, which cards lie on it, and when it was last in plain sight.

`landings.py` puts cards on it and `lifts.py` takes them off.
"""

import math
from collections.abc import Sequence

from referee.inputs import Landing
from vision.geometry import Image, Point, norm
from vision.tracking.motion import Imprint
from vision.tracking.reports import Landed
from vision.tracking.track import COVERED, SAME_NAME

ON_PILE = 0.85
"""A card that is left within this distance of the pile's middle is on the pile."""
SQUARELY_ON = 0.42
"""One that is still in the hand counts as down only this close in."""
INTACT = 0.02
"""The share of a top card that may look different while it still counts as untouched."""
PUSHED = 0.15
"""A top card found this far from where it lay has been pushed, and the pile with it."""
CREEP = 0.2
"""How far the pile's middle moves towards each new card, as a share of the way."""
SIZE_CREEP = 1.5 * CREEP
"""The same for the size of its cards."""
SIZE_RANGE = (0.8, 1.2)
"""A tilt of 25 degrees makes one pile this much smaller or larger than the average."""
DEAD_HEAT_S = 0.08
"""Landing times this close could be the wrong way round."""
IN_PLAY = 3
"""Only this many cards at the top can still be moved, or be corrected by what is seen."""


class PileWatch:
    def __init__(self, number: int, place: Point) -> None:
        self.number, self.place = number, place
        self.size = 1.0
        """Of a card lying here."""
        self.cards: list[Landed] = []
        """Bottom first."""
        self.hidden = 1.0
        """The share of the top card that looks different from when it was last seen clearly."""
        self.seen_at = 0.0
        self.lifted: tuple[Landing, float] | None = None
        """The last card to be taken back, and when, until another lands."""
        self.spare: Point | None = None
        self.spare_stirred_at = -math.inf

    @property
    def top(self) -> Landed | None:
        return self.cards[-1] if self.cards else None

    @property
    def intact(self) -> bool:
        return self.hidden <= INTACT

    @property
    def settled(self) -> bool:
        """Nothing more is to be learnt from looking at it as it is."""
        return self.top is None or (self.intact and self.top.track.well_known)

    def glance(self, image: Image, t: float) -> None:
        imprint = self.top.track.imprint if self.top else None
        self.hidden = imprint.changed(image) if imprint else 1.0
        if self.intact:
            self.seen_at = t

    def shift(self, by: Point) -> None:
        """The pile has been pushed, or the camera knocked."""
        self.place = self.place + by
        self.spare = None if self.spare is None else self.spare + by
        for landed in self.cards:
            landed.place = landed.place + by

    def start_over(self, place: Point) -> None:
        """It was following some other card. Nothing is known of what lies here, so the next card cannot be a foul."""
        self.place, self.cards = place, []
        self.hidden, self.seen_at, self.lifted, self.spare = 1.0, 0.0, None, None

    def creep(self, top: Landed) -> None:
        look = top.track.last
        top.place = look.place
        self.place = self.place + CREEP * (look.place - self.place)
        self.size += SIZE_CREEP * (min(max(look.size, SIZE_RANGE[0]), SIZE_RANGE[1]) - self.size)

    def top_seen(self, top: Landed, image: Image, *, busy: bool) -> None:
        """Learns from a fresh look at the top card. `busy` says that some other card may be over it."""
        track, look = top.track, top.track.last
        if track.imprint and track.likeness(look.reading) < SAME_NAME:
            return  # Known by its place alone, which is no proof that it is still on top.
        uncovered = look.reading.covered < COVERED
        if uncovered and not busy:
            self.seen_at = look.t
        if not (top.landing.let_go and track.stopped and look.in_the_open):
            return
        if track.imprint is None:
            top.place = look.place
        elif norm(look.place - top.place) > PUSHED:
            self.shift(look.place - top.place)
        if not (busy or self.intact) and (uncovered or track.imprint is None):
            track.imprint, self.hidden = Imprint(image, track.quad), 0.0


def nearest(piles: Sequence[PileWatch], place: Point) -> PileWatch:
    return min(piles, key=lambda pile: norm(pile.place - place))
