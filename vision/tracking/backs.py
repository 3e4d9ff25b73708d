"""Watches the face-down cards. One on the move is about to be flipped, and a new spare pile means a reshuffle."""

from collections import deque
from collections.abc import Sequence

from vision import geometry
from vision.finder import Box
from vision.geometry import Point, Quad, norm

SURE_BACK = 0.5
"""The finder's score from which a box is a face-down card, and not a sleeve or a blur."""
MOVED = 0.16
"""Further than a hand over a spare pile can pull the finder's box."""
SAME_SPARE = 0.8
"""A spare pile that is made again is put down within this distance of the old one."""
EMPTY_SURVEYS = 2
"""A spare pile is used up when it is missing from this many surveys of a calm table."""
SAME_BACK = 0.3
"""Two boxes that overlap by this much are of one face-down pile."""
MOST_MOVING, MOST_RESTING = 60, 16
"""Boxes that are remembered: more than a flip's worth, and twice a four-player table's spare piles and stocks."""


class Backs:
    def __init__(self) -> None:
        self.moving: deque[tuple[float, Point]] = deque(maxlen=MOST_MOVING)
        self._resting: list[Quad] = []
        self._missing: dict[int, int] = {}

    def glimpsed(self, box: Box, t: float, card_px: float) -> None:
        if box.score > SURE_BACK and all(geometry.apart(box.quad, quad) > MOVED * card_px for quad in self._resting):
            self.moving.append((t, geometry.centre(box.quad) / card_px))

    def at_rest(self, boxes: Sequence[Box]) -> None:
        """Those that an arm hides just now are remembered from before."""
        kept = [quad for quad in self._resting if all(geometry.overlap(quad, box.quad) < SAME_BACK for box in boxes)]
        self._resting = [*(box.quad for box in boxes), *kept][:MOST_RESTING]

    def refilled(self, spares: Sequence[Point | None], backs: Sequence[Point]) -> bool:
        """Whether this survey of a calm table shows a spare pile where one had been used up."""
        refilled = False
        for number, spare in enumerate(spares):
            if spare is not None and any(norm(back - spare) < SAME_SPARE for back in backs):
                refilled |= self._missing.pop(number, 0) >= EMPTY_SURVEYS
            elif spare is not None:
                self._missing[number] = self._missing.get(number, 0) + 1
        if refilled:
            self._missing.clear()
        return refilled
