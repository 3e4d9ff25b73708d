"""Looks over the whole table, to find the piles when a deal starts or after they have been lost."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from vision import geometry
from vision.finder import Box, Finder
from vision.geometry import Image, Point, centre, length, norm, point
from vision.photo import boxes_at_every_scale
from vision.reader import Reader, Reading
from vision.tracking.track import HELD

FINDER_CARD_PX = 52
"""The size at which the finder is shown cards. Its cost goes with the square of this."""
SEARCH_VIEW_PX = 620
"""With no idea of their size, cards are looked for down to a seventeenth of the picture's longer side."""
LEAST_SCORE, ONE_CARD = 0.45, 0.3
"""A box needs this score from the finder, and less than this overlap with a better one."""
SURE_FACE, MOST_COVERED, LEAST_NAME = 0.9, 0.6, 0.5
"""What the reader must make of a card before a pile is started on it."""
IN_PICTURE = 0.45
"""A card whose middle is nearer than this to the edge is cut off, and likely in a hand."""
SAME_SIZE = 0.75
"""The least that one top card can be of another's length, even with the camera tilted."""
NEIGHBOURS = (0.7, 3.0)
"""The least and the most distance from a pile to the next."""
NEW_ROW = 0.7
"""A pile this much lower in the picture than the last starts another row."""
SPARE_REACH = (0.6, 2.4)
"""The least and the most distance from a pile to its spare pile."""
IN_LINE = 0.55
"""The cosine of the most that a spare pile lies off the line from the middle through its pile."""
MOST_CARDS = 8
"""Every group of so many faces is tried as the piles, so the cost climbs steeply with it."""


@dataclass(frozen=True)
class Survey:
    faces: list[Reading]
    """Face-up cards that lie on the table with no card and no hand on them."""
    backs: list[Box]

    @property
    def card_px(self) -> float | None:
        lengths = [length(card.quad) for card in self.faces] or [length(back.quad) for back in self.backs]
        return float(np.median(lengths)) if lengths else None


def whole_table(image: Image, finder: Finder, card_px: float) -> list[Box]:
    scale = FINDER_CARD_PX / card_px
    return finder.find_in(image, point(0, 0), (int(image.shape[1] * scale) + 1, int(image.shape[0] * scale) + 1), scale)


def surveyed(image: Image, finder: Finder, reader: Reader, card_px: float | None) -> Survey:
    boxes = whole_table(image, finder, card_px) if card_px else boxes_at_every_scale(image, finder, SEARCH_VIEW_PX)
    distinct: list[Box] = []
    for box in boxes:
        if box.score > LEAST_SCORE and all(geometry.overlap(box.quad, other.quad) < ONE_CARD for other in distinct):
            distinct.append(box)
    readings = [reader.read(image, box.quad) for box in distinct[: 2 * MOST_CARDS] if box.face_up]
    faces = [reading for reading in readings if _lies_open(reading)]
    return Survey(faces[:MOST_CARDS], [box for box in distinct if not box.face_up])


def _lies_open(reading: Reading) -> bool:
    clear = reading.covered < MOST_COVERED and reading.held < HELD
    return clear and reading.face > SURE_FACE and bool(reading.indices.max() > LEAST_NAME)


def middle_cards(faces: list[Reading], piles: int, picture: Point) -> list[Reading]:
    """The group that looks most like the tops of the piles, in reading order. Empty if there is no such group."""

    def plausible(group: tuple[Reading, ...]) -> bool:
        sizes = [length(card.quad) for card in group]
        places = [centre(card.quad) for card in group]
        gaps = [sorted(norm(place - other) for other in places)[1] / max(sizes) for place in places]
        inside = all(min(*place, *(picture - place)) > IN_PICTURE * max(sizes) for place in places)
        alike = min(sizes) > SAME_SIZE * max(sizes)
        return inside and alike and NEIGHBOURS[0] <= min(gaps) and max(gaps) <= NEIGHBOURS[1]

    groups = [group for group in combinations(faces, piles) if plausible(group)]
    if not groups:
        return []
    best = min(groups, key=lambda group: sum(norm(centre(card.quad) - picture / 2) for card in group))
    ordered = sorted(best, key=lambda card: centre(card.quad)[1])
    steps = np.diff([centre(card.quad)[1] for card in ordered], prepend=0) > NEW_ROW * length(best[0].quad)
    rows = zip(np.cumsum(steps), ordered, strict=True)
    return [card for _, card in sorted(rows, key=lambda pair: (pair[0], centre(pair[1].quad)[0]))]


def card_at(faces: list[Reading], place: Point, within: float) -> Reading | None:
    """The nearest to `place`, which is in pixels, if it is within so many card lengths."""
    near = [face for face in faces if norm(centre(face.quad) - place) < within * length(face.quad)]
    return min(near, key=lambda face: norm(centre(face.quad) - place), default=None)


def spare_beside(pile: Point, middle: Point, backs: list[Point]) -> Point | None:
    """The face-down pile on its outer side. The players' stocks are further off, and not in line."""
    outward = geometry.unit(pile - middle)
    beside = [back for back in backs if SPARE_REACH[0] < norm(back - pile) < SPARE_REACH[1]]
    beside = [back for back in beside if float(geometry.unit(back - pile) @ outward) > IN_LINE]
    return min(beside, key=lambda back: norm(back - pile), default=None)
