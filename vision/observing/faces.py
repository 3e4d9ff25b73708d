"""Spends a frame's budget of readings on the face-up cards that lie on the piles or are on their way there."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from vision.detect.crops import MARGIN, brightened
from vision.detect.finder import STRIDE_PX, Box, Finder
from vision.detect.reader import Reader
from vision.frame import Frame
from vision.geometry import Floats, Point, Quad, apart, centre, length, norm, overlap, point
from vision.observing.arms import Arms
from vision.observing.memory import DeckMemory
from vision.observing.motion import Motion, Patch
from vision.observing.observation import ON_PILE, Face
from vision.observing.savings import savings_for
from vision.observing.search import FINDER_CARD_PX, SURE_FACE
from vision.observing.table_view import TableView
from vision.observing.watched_pile import WatchedPile, is_sure, nearest
from vision.picture import Window

IN_THE_AIR = 1.55
"""Cards are read this many card lengths from a pile. In a race, that may be the only view of the lower one."""
ROUNDING_UP = 0.2
"""The share of a stride that is added before the finder's window is rounded, since too small a one loses cards."""
AROUND_CARD = 1.5 * MARGIN
"""How much of the picture around an outline is converted for a reading, in card lengths: a crop's margin, turned."""
MOST_READS = 4
"""In one frame: two top cards and two that are racing to them."""
SAME_SUIT = 0.8
"""Two readings that are less likely than this to give one suit call for more, since each end of a card has its say."""
LEAST_WORTH = 0.03
"""A reading that is worth less is of a hand, a back or the cloth."""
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
_FROM_THE_OTHER_END = np.array([2, 3, 0, 1])
"""The order of an outline's corners after half a turn."""


class Look(NamedTuple):
    """A frame, with how the table lies in it and what has moved."""

    frame: Frame
    view: TableView
    motion: Motion


class _Kept(NamedTuple):
    """A top card that has been read alike twice running, and how it looked then."""

    face: Face
    until: float
    view: TableView
    patch: Patch

    def holds(self, look: Look) -> bool:
        """Whether reading the card again would tell nothing new."""
        return look.frame.t < self.until and look.view is self.view and look.motion.still_shows(self.patch)


class FaceReader:
    """Finds and reads the cards near these piles. All its outlines are on the table, in card lengths."""

    def __init__(
        self, finder: Finder, reader: Reader, memory: DeckMemory, piles: Sequence[WatchedPile], arms: Arms
    ) -> None:
        self._finder = finder
        self._reader = reader
        self._memory = memory
        self._piles = piles
        self._arms = arms
        self._kept_s = savings_for(len(piles)).kept_s
        self._turned = False
        """Cards are read from each end in turn, for a second opinion."""
        self._places: list[Point] = []
        """Of the cards that the finder last gave."""
        self._kept: dict[WatchedPile, _Kept] = {}

    def boxes(self, look: Look, places: Floats) -> list[Box]:
        """The cards in one window that takes in these (n, 2) places."""
        (left, width), (top, height) = map(_window_side, places.T.tolist(), look.view.extent.tolist())
        low = point(left, top)
        high = point(left + width / FINDER_CARD_PX, top + height / FINDER_CARD_PX)
        found = self._finder.find(brightened(look.view.flat(look.frame.picture, low, high, (width, height))))
        return [Box(box.quad / FINDER_CARD_PX + low, box.face_up, box.score) for box in found]

    def follow(self, look: Look, due: Sequence[WatchedPile]) -> dict[WatchedPile, Face]:
        """What now lies where those piles' sure top cards did. It needs neither the finder nor the hands."""
        tops = {}
        for pile in due:
            kept = self._kept.pop(pile, None)
            if (before := pile.sure_top) is None:
                continue
            if kept and kept.holds(look):
                tops[pile], self._kept[pile] = kept.face, kept
                continue
            tops[pile] = face = self._face(look, before.quad)[0]
            if is_sure(face) and _name_alike(face, before):
                window = Window.around(look.view.pixels(face.quad), look.frame.size)
                self._kept[pile] = _Kept(face, look.frame.t + self._kept_s, look.view, look.motion.patch(window))
        return tops

    def read(
        self, look: Look, due: Sequence[WatchedPile], boxes: Sequence[Box], followed: Mapping[WatchedPile, Face]
    ) -> list[Face]:
        """All the readings of this look, the `followed` ones among them. It notes what each `due` pile shows."""
        faces: list[Face] = []
        backs = [centre(box.quad) for box in boxes if not box.face_up]
        for wanted in self._worth_reading(due, boxes, followed):
            face, back = (wanted, 0.0) if isinstance(wanted, Face) else self._face(look, wanted)
            if back > SURE_FACE:  # The finder takes a washed-out back for a face.
                backs.append(face.place)
            if face.worth > LEAST_WORTH and all(apart(face.quad, other.quad) > SAME_BOX for other in faces):
                faces.append(self._under_arms(face))
        homes = [nearest(self._piles, face.place) for face in faces]
        for pile in due:
            own = [face for face, home in zip(faces, homes, strict=True) if home is pile]
            pile.note(own, face_down=any(norm(place - pile.place) < ON_PILE / 2 for place in backs))
        self._turned = not self._turned
        return faces

    def _worth_reading(
        self, due: Sequence[WatchedPile], boxes: Sequence[Box], followed: Mapping[WatchedPile, Face]
    ) -> list[Quad | Face]:
        """The outlines that this look's readings go to, or the reading where there is one, nearest and surest first."""
        sure = {pile: top for pile, top in followed.items() if is_sure(top)}
        found = self._new_faces(due, boxes, [top.quad for top in sure.values()])
        wanted: list[tuple[float, Quad | Face]] = [*((-math.inf, top) for top in sure.values()), *found]
        for pile in due:
            # The finder drops a card that is half under a hand long before the reader does.
            if pile.top is None or pile in sure or any(overlap(pile.top, quad) >= FOUND for _, quad in found):
                continue
            if self._arms.over(pile.top) < UNREADABLE:
                wanted.append((0.0, followed.get(pile, pile.top)))
        return [one for _, one in sorted(wanted, key=lambda pair: pair[0])[:MOST_READS]]

    def _new_faces(
        self, due: Sequence[WatchedPile], boxes: Sequence[Box], read: Sequence[Quad]
    ) -> list[tuple[float, Quad]]:
        """The boxes of faces that are not `read`, on a pile that is not due, or held still. Each has its rank."""
        found = []
        places = [centre(box.quad) for box in boxes]
        for box, place in zip(boxes, places, strict=True):
            if not box.face_up:
                continue
            pile = nearest(self._piles, place)
            away = norm(place - pile.place)
            resting = away < ON_PILE and pile not in due
            held_still = away > ON_PILE and any(norm(place - before) < SAME_BOX for before in self._places)
            if away < IN_THE_AIR and not (resting or held_still or any(self._is_box_of(box, quad) for quad in read)):
                found.append((away - box.score, box.quad))
        self._places = places or self._places
        return found

    def _is_box_of(self, box: Box, outline: Quad) -> bool:
        """Whether the box is of the card that has been read in that outline, and found to have no other on it.

        Under a hand the reader can overlook a new card, so there a box must fit closely to be passed over.
        """
        if apart(box.quad, outline) < SAME_BOX:
            return True
        return overlap(box.quad, outline) >= FOUND and not self._arms.hands_at(centre(outline))

    def _under_arms(self, face: Face) -> Face:
        """The reading, with the share of its card that the arms hide."""
        hidden = self._arms.over(face.quad)
        return replace(face, hidden=hidden) if hidden > face.hidden else face

    def _face(self, look: Look, quad: Quad) -> tuple[Face, float]:
        """One reading of what lies in or near that outline, and the probability that it is a back."""
        frame, view, _ = look
        corners = view.pixels(quad[_FROM_THE_OTHER_END] if self._turned else quad)
        window = Window.around(corners, frame.size, AROUND_CARD * length(corners))
        part, corner = frame.picture.part(window), window.corner
        reading = self._memory.recalled(part, self._reader.read(part, corners - corner))
        outline = view.places(reading.quad + corner)
        size = length(outline) / nearest(self._piles, centre(quad)).size
        misfit = max(abs(size - 1) - SIZE_SLACK, 0) / SIZE_SPREAD
        whole = reading.face * (1 - COVERED_COST * reading.covered) * math.exp(-(misfit**2))
        worth = float(whole * max(reading.indices.tolist()))
        hidden = HELD_HIDES * float(reading.held) ** 4
        return Face(outline, reading.indices, reading.suits, worth, float(reading.covered), hidden), reading.back


def _name_alike(face: Face, other: Face) -> bool:
    """Whether two readings give one index, and leave no doubt that they give one suit."""
    return bool(face.indices.argmax() == other.indices.argmax() and face.suits @ other.suits > SAME_SUIT)


def _window_side(places: Sequence[float], extent: float) -> tuple[float, int]:
    """Along one side of the table: where the finder's window begins, in card lengths, and its length in pixels."""
    wanted = max(places) - min(places)
    side_px = round(wanted * FINDER_CARD_PX / STRIDE_PX + ROUNDING_UP) * STRIDE_PX
    side = side_px / FINDER_CARD_PX
    start = (min(places) + max(places) - side) / 2
    return max(min(start, extent - side), 0), side_px
