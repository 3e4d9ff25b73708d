"""Spends a frame's budget of readings on the face-up cards that lie on the piles or are on their way there."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vision.detect.crops import MARGIN, brightened
from vision.detect.finder import STRIDE_PX, Box, Finder
from vision.detect.reader import Reader
from vision.frame import Frame
from vision.geometry import Point, Quad, apart, centre, length, norm, overlap, point
from vision.observing.arms import Arms
from vision.observing.memory import DeckMemory
from vision.observing.observation import ON_PILE, Face
from vision.observing.search import FINDER_CARD_PX, SURE_FACE
from vision.observing.table_view import TableView
from vision.picture import Window

IN_THE_AIR = 1.55
"""Cards are read this many card lengths from a pile. In a race, that may be the only view of the lower one."""
AROUND_PILE = 1.5
"""How far the finder's window reaches from a pile, in card lengths, before it is rounded to the finder's stride."""
ROUNDING_UP = 0.2
"""The share of a stride that is added before that rounding, since a window that is too small loses cards."""
AROUND_CARD = 2 * MARGIN
"""How much of the picture around an outline is converted for a reading, in card lengths: a crop's margin, turned."""
MOST_READS = 4
"""In one frame: two top cards and two that are racing to them."""
READS_AFTER_MOVEMENT = 5
"""A pile is read in so many looks after the last movement near it."""
LEAST_WORTH = 0.03
"""A reading that is worth less is of a hand, a back or the cloth."""
PLAIN = 0.85
"""A reading that is worth more leaves no doubt."""
COVERED_COST = 0.7
"""The share of its worth that a reading loses if another card surely lies on it."""
HELD_HIDES = 0.1
"""The share of a card that counts as hidden when only the reader sees a hand on it."""
SIZE_SLACK = 0.1
"""The share by which an outline's length can be out at no cost."""
SIZE_SPREAD = 0.13
"""An outline that is out by this share more has taken in another card, or lost a part."""
FOUND = 0.6
"""The share of a card that a box must take in to be of that card."""
UNREADABLE = 0.65
"""The share of a card that a hand must hide to spoil its reading."""
SAME_BOX = 0.12
"""Outlines that are no more card lengths apart are of one card."""
CREEP = 0.3
"""How far a pile's place and size move towards those of each new top card, as a share of the way."""
SIZES = (0.75, 1.3)
"""The least and the most that a pile's cards can measure under a camera whose tilt is not allowed for."""


@dataclass(eq=False)
class WatchedPile:
    """Where a pile is and what it last showed, which is all that the observer knows of it."""

    place: Point
    spare: Point | None = None
    size: float = 1.0
    """Of a card that lies here, which differs from pile to pile under a tilted camera."""
    top: Quad | None = None
    """Where a card was last read on it."""
    plain: bool = False
    """That card was easy to read, so it needs no finding until something moves."""
    reads_due: int = READS_AFTER_MOVEMENT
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

    def note(self, faces: Sequence[Face], *, face_down: bool) -> None:
        """Takes the readings of the cards on it, and whether a back lies there."""
        self.shows = True if faces else False if face_down else None
        tops = [face for face in faces if face.covered < 0.5]
        self.plain = any(face.in_the_open and face.worth > PLAIN for face in tops)
        if not tops:
            return
        top = max(tops, key=lambda face: face.worth)
        self.top = top.quad
        if self.plain:
            before, self.index = self.index, int(top.indices.argmax())
            self.in_use |= self.lay_face_down or before not in (None, self.index)
        if self.reads_due == 1 and top.in_the_open:
            self.place = self.place + CREEP * (top.place - self.place)
            self.size += CREEP * (min(max(length(top.quad), SIZES[0]), SIZES[1]) - self.size)


def nearest(piles: Sequence[WatchedPile], place: Point) -> WatchedPile:
    """The pile that is nearest to that place."""
    return min(piles, key=lambda pile: norm(pile.place - place))


class FaceReader:
    """Finds and reads the cards near the piles. All its outlines are on the table, in card lengths."""

    def __init__(self, finder: Finder, reader: Reader, memory: DeckMemory) -> None:
        self._finder, self._reader, self._memory = finder, reader, memory
        self._looks = 0
        self._places: list[Point] = []
        """Of the cards that were found at the last look."""

    def boxes(self, frame: Frame, view: TableView, places: Sequence[Point], around: float) -> list[Box]:
        """The cards in one window that takes in these places, and so many card lengths around them."""
        low, high = np.min(places, axis=0) - around, np.max(places, axis=0) + around
        width, height = (round(side * FINDER_CARD_PX / STRIDE_PX + ROUNDING_UP) * STRIDE_PX for side in high - low)
        sides = point(width, height) / FINDER_CARD_PX
        corner = np.maximum(np.minimum((low + high - sides) / 2, view.extent - sides), 0)
        found = self._finder.find(brightened(view.flat(frame.picture, corner, corner + sides, (width, height))))
        return [Box(box.quad / FINDER_CARD_PX + corner, box.face_up, box.score) for box in found]

    def find(self, frame: Frame, view: TableView, due: Sequence[WatchedPile]) -> list[Box]:
        """The cards on and near those piles, except piles whose top card is plain and has come to rest."""
        stirred = [pile.place for pile in due if not (pile.plain and 0 < pile.reads_due < READS_AFTER_MOVEMENT)]
        return self.boxes(frame, view, stirred, AROUND_PILE) if stirred else []

    def read(
        self,
        frame: Frame,
        view: TableView,
        piles: Sequence[WatchedPile],
        due: Sequence[WatchedPile],
        boxes: list[Box],
        arms: Arms,
    ) -> list[Face]:
        """Reads what `find` gave for the piles that are `due`, and notes what each of those shows."""
        self._looks += 1
        faces: list[Face] = []
        backs = [centre(box.quad) for box in boxes if not box.face_up]
        for quad in self._worth_reading(piles, due, boxes, arms):
            face, back = self._face(frame, view, quad, nearest(piles, centre(quad)), arms)
            if back > SURE_FACE:  # The finder takes a washed-out back for a face.
                backs.append(face.place)
            if face.worth > LEAST_WORTH and all(apart(face.quad, other.quad) > SAME_BOX for other in faces):
                faces.append(face)
        homes = [nearest(piles, face.place) for face in faces]
        for pile in due:
            own = [face for face, home in zip(faces, homes, strict=True) if home is pile]
            face_down = any(norm(place - pile.place) < ON_PILE / 2 for place in backs)
            pile.note([face for face in own if norm(face.place - pile.place) < ON_PILE], face_down=face_down)
        return faces

    def _worth_reading(
        self, piles: Sequence[WatchedPile], due: Sequence[WatchedPile], boxes: list[Box], arms: Arms
    ) -> list[Quad]:
        """The outlines that this look's readings go to, the nearest and surest first."""
        quads = []
        for box in boxes:
            pile = nearest(piles, place := centre(box.quad))
            away = norm(place - pile.place)
            resting = away < ON_PILE and pile not in due
            held_still = away > ON_PILE and any(norm(place - before) < SAME_BOX for before in self._places)
            if box.face_up and away < IN_THE_AIR and not (resting or held_still):
                quads.append((away - box.score, box.quad))
        self._places = [centre(box.quad) for box in boxes]
        for top in (pile.top for pile in due if pile.top is not None):
            # The finder drops a card that is half under a hand long before the reader does.
            if all(overlap(top, quad) < FOUND for _, quad in quads) and arms.over(top) < UNREADABLE:
                quads.append((0.0, top))
        return [quad for _, quad in sorted(quads, key=lambda pair: pair[0])[:MOST_READS]]

    def _face(self, frame: Frame, view: TableView, quad: Quad, pile: WatchedPile, arms: Arms) -> tuple[Face, float]:
        """One reading, and the probability of a back. Cards are read from each end in turn, for a second opinion."""
        corners = view.pixels(quad[[2, 3, 0, 1]] if self._looks % 2 else quad)
        window = Window.around(corners, frame.size, AROUND_CARD * length(corners))
        part = frame.picture.part(window)
        reading = self._memory.recalled(part, self._reader.read(part, corners - window.corner))
        outline = view.places(reading.quad + window.corner)
        misfit = max(abs(length(outline) / pile.size - 1) - SIZE_SLACK, 0) / SIZE_SPREAD
        whole = reading.face * (1 - COVERED_COST * reading.covered) * math.exp(-(misfit**2))
        worth = float(whole * reading.indices.max())
        hidden = max(arms.over(outline), HELD_HIDES * float(reading.held) ** 4)
        return Face(outline, reading.indices, reading.suits, worth, float(reading.covered), hidden), reading.back
