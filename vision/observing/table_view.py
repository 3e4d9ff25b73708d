"""The one transform between the table and the picture. When the camera moves, this changes and no place does."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from statistics import fmean
from typing import Self

import cv2
import numpy as np

from vision.detect.crops import warped
from vision.geometry import Floats, Image, Point, Quad, area, length, mapped, rectangle, rotation, width
from vision.observing.tilt import Tilt
from vision.picture import Picture, Size, Window

QUARTER_TURN = math.pi / 2


@dataclass(frozen=True, eq=False)
class TableView:
    """How the table lies in the picture. Places on the table are in card lengths, with south towards greater y."""

    to_picture: Floats
    """The homography from places to pixels."""
    extent: Point
    """The width and height of what the picture showed when the piles were placed. Its edges name the seats."""
    tilt: Tilt = field(default_factory=Tilt)

    @classmethod
    def from_above(cls, card_px: float, size: Point) -> Self:
        """The view of a camera that looks straight down."""
        return cls(np.diag([card_px, card_px, 1.0]), size / card_px)

    @classmethod
    def of_cards(cls, outlines: Sequence[Quad], size: Point, tilt: Tilt, quarter_turns: int) -> Self:
        """The view in which these outlines are a card long. South lies so many quarter turns from the bottom edge."""
        turning = np.eye(3)
        turning[:2, :2] = rotation(quarter_turns * QUARTER_TURN).round()
        flattening = turning @ tilt.flattening(size)
        # A foreshortened card can look wider than it is long, and then has its corners in the wrong order.
        flat = [mapped(outline - size / 2, flattening) for outline in outlines]
        card_px = fmean(max(length(outline), width(outline)) for outline in flat)
        if not (tilt.degrees or quarter_turns):
            return cls.from_above(card_px, size)
        extent = np.abs(flattening[:2, :2] * size).max(axis=1) / card_px
        from_table = scaling(card_px, -extent / 2 * card_px)
        return cls(scaling(1, size / 2) @ np.linalg.inv(flattening) @ from_table, extent, tilt)

    @cached_property
    def card_px(self) -> float:
        """The length of a card in the middle of the table."""
        return math.sqrt(area(self.pixels(rectangle(self.extent / 2, 1, 1))))

    @property
    def quarter_turns(self) -> int:
        """How far the table has turned in the picture, clockwise."""
        middle, south = self.pixels(self.extent / 2 + np.array([[0, 0], [0, 1]]))
        across, down = south - middle
        return round(math.atan2(-across, down) / QUARTER_TURN) % 4

    def pixels(self, places: Floats) -> Floats:
        """Where those places are in the picture."""
        return places * self._scale if self._scale else mapped(places, self.to_picture)

    def places(self, pixels: Floats) -> Floats:
        """Where those pixels are on the table."""
        return pixels / self._scale if self._scale else mapped(pixels, self._to_table)

    def window(self, low: Point, high: Point, size: Size) -> Window:
        """The part of a picture of that size which holds the table between those places."""
        if self._scale:
            return Window.around(np.array([low, high]) * self._scale, size)
        return Window.around(self.pixels(rectangle((low + high) / 2, *(high - low))), size)

    def flat(self, picture: Picture, low: Point, high: Point, size: Size) -> Image:
        """The table between those places, seen from above, at that size."""
        window = self.window(low, high, picture.size)
        if self._scale and self._is_within(low, high, picture.size):
            return picture.part(window, size)
        # It is sampled at twice the size and then halved, so that fine patterns average out.
        doubled = 2 * size[0], 2 * size[1]
        (across, down), (left, top) = ((high - low) / doubled).tolist(), low.tolist()
        to_table = np.array([[across, 0, left + across / 2], [0, down, top + down / 2], [0, 0, 1]])
        to_part = scaling(1, -window.corner) @ self.to_picture @ to_table
        return cv2.resize(warped(picture.part(window), to_part, doubled), size)

    def moved(self, homography: Floats) -> Self:
        """The view after a move of the camera that takes each pixel there."""
        return replace(self, to_picture=homography @ self.to_picture)

    def _is_within(self, low: Point, high: Point, size: Size) -> bool:
        """Whether a picture of that size, which only scales the table, shows all of it between those places."""
        right, bottom = self.pixels(high).tolist()
        return bool(min(low.tolist()) >= 0 and round(right) <= size[0] and round(bottom) <= size[1])

    @cached_property
    def _scale(self) -> float:
        """Pixels to a card length if the transform only scales, which is far cheaper to apply, or else 0."""
        scale = float(self.to_picture[0, 0])
        return scale if np.array_equal(self.to_picture, np.diag([scale, scale, 1])) else 0.0

    @cached_property
    def _to_table(self) -> Floats:
        return np.linalg.inv(self.to_picture)


def scaling(factor: float, shift: Point) -> Floats:
    """The homography that multiplies by `factor` and then adds `shift`."""
    return np.array([[factor, 0, shift[0]], [0, factor, shift[1]], [0, 0, 1]])
