"""A projector over the synthetic table."""

from collections import deque

import cv2
import numpy as np

from vision.geometry import Floats, Image, Quad, mapping, point, rectangle


class Beam:
    """`corners` are where its picture falls, in card lengths. `power` is its white, where the room's light is 1."""

    def __init__(self, corners: Quad, *, lag_s: float = 0.15, power: float = 0.9) -> None:
        self.corners, self.lag_s, self._power = corners, lag_s, power
        self._pictures: deque[tuple[float, Image]] = deque()
        self._showing: Image = np.zeros((9, 16, 3), np.uint8)
        self._made_from: tuple[Image, ...] = ()
        self._light: Image = self._showing

    def show(self, picture: Image, t: float) -> None:
        self._pictures.append((t + self.lag_s, picture))

    def added_to(self, room: Image, view: Floats, t: float) -> Image:
        """The room's light map with this light on top, for a camera whose homography from the table is `view`."""
        while self._pictures and self._pictures[0][0] <= t:
            self._showing = self._pictures.popleft()[1]
        sources = (self._showing, self.corners, view, room)
        if not self._made_from or any(new is not old for new, old in zip(sources, self._made_from, strict=True)):
            height, width = self._showing.shape[:2]
            to_table = mapping(rectangle(point(width - 1, height - 1) / 2, width, height), self.corners)
            thrown = cv2.warpPerspective(self._showing, view @ to_table, room.shape[1::-1])
            self._light, self._made_from = cv2.addWeighted(room, 1, thrown, self._power / 2, 0), sources
        return self._light
