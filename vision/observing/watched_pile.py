"""What the observer knows of one pile: where it is, and what it last showed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from vision.geometry import Point, Quad, length, norm
from vision.observing.observation import IN_THE_OPEN, ON_PILE, Face

READS_AFTER_MOVEMENT = 5
"""A pile is read in so many looks after the last movement near it."""
PLAIN = 0.85
"""A reading that is worth more leaves no doubt."""
UNCOVERED = 0.5
"""A card that is less likely than this to lie under another may be the top one."""
RIVAL = 0.5
"""Its reading must also be this share as clear as any. On a heap, the reader can take the lower card for the upper."""
CREEP = 0.3
"""How far a pile's place and size move towards those of each new top card, as a share of the way."""
SIZES = (0.75, 1.3)
"""The least and the most that a pile's cards can measure under a camera whose tilt is not allowed for."""


@dataclass(eq=False)
class WatchedPile:
    """A pile in the table's coordinates."""

    place: Point
    spare: Point | None = None
    """The place of its spare pile, if one was found."""
    size: float = 1.0
    """Of a card that lies here, which differs from pile to pile under a tilted camera."""
    top: Quad | None = None
    """Where a card was last read on it."""
    near: Sequence[Face] = ()
    """The readings of the cards that were nearest to it, when it was last read."""
    sure_top: Face | None = None
    """Its last reading, if that left no doubt and no other card was near. The reader can follow such a card alone."""
    reads_due: int = READS_AFTER_MOVEMENT
    """In how many more looks it is to be read."""
    hidden: float = 0.0
    """The share of it that is under a hand or an arm."""
    face_at: float = -math.inf
    """When a face-up card was last known to lie on it."""
    shows: bool | None = None
    """At its last reading: True for a face, False for a back, and None for neither."""
    empty_since: float = math.inf
    """Since when its place has been in plain sight with no card on it."""
    lay_face_down: bool = False
    """It was face down when it was found."""
    index: int | None = None
    """Of the last card that was read plainly on it."""
    in_use: bool = False
    """A card has been turned up or left on it, which bears out that it is a pile."""

    @property
    def has_shown_a_face(self) -> bool:
        """Whether it has, at any time since it was placed."""
        return math.isfinite(self.face_at)

    @property
    def is_stirred(self) -> bool:
        """Whether something has moved near it in this very look."""
        return self.reads_due == READS_AFTER_MOVEMENT

    @property
    def is_settling(self) -> bool:
        """Whether this look is the last to read it. That is when its place and size creep towards its top card's."""
        return self.reads_due == 1

    def note(self, near: Sequence[Face], *, face_down: bool) -> None:
        """Takes the readings of the cards that are nearest to it, and whether a back lies on it."""
        faces = [face for face in near if norm(face.place - self.place) < ON_PILE]
        self.near = near
        self.shows = True if faces else False if face_down else None
        self.sure_top = faces[0] if len(near) == len(faces) == 1 and is_sure(faces[0]) else None
        clearest = max((face.clarity for face in faces), default=0)
        tops = [face for face in faces if face.covered < UNCOVERED and face.clarity >= RIVAL * clearest]
        if not tops:
            return
        top = max(tops, key=lambda face: face.clarity)
        self.top = top.quad
        if is_sure(top) and top.in_the_open:
            before, self.index = self.index, int(top.indices.argmax())
            self.in_use |= self.lay_face_down or before not in (None, self.index)
        if self.is_settling and top.in_the_open:
            self.place = self.place + CREEP * (top.place - self.place)
            self.size += CREEP * (min(max(length(top.quad), SIZES[0]), SIZES[1]) - self.size)

    def end_look(self, t: float, *, blank: bool) -> None:
        """Counts off one of the readings that were due, and times what it shows. A `blank` picture shows nothing."""
        self.reads_due = max(self.reads_due - 1, 0)
        if self.shows:
            self.face_at = t
        if self.shows is not None or blank:
            self.empty_since = math.inf
        elif self.hidden <= IN_THE_OPEN:
            self.empty_since = min(self.empty_since, t)


def is_sure(face: Face) -> bool:
    """Whether the reading leaves no doubt of its card, or that no other card lies on it."""
    return face.worth > PLAIN and face.covered < UNCOVERED


def nearest(piles: Sequence[WatchedPile], place: Point) -> WatchedPile:
    """The pile that is nearest to that place."""
    where = place.tolist()
    return min(piles, key=lambda pile: math.dist(pile.place.tolist(), where))
