"""Finds the cards that no other card lies on, with the YOLO oriented-box model."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from vision.detect.crops import brightened
from vision.detect.runtime import Network
from vision.geometry import Floats, Image, Point, Quad, overlap, point, rectangle
from vision.picture import Picture, Size, Window

STRIDE_PX = 32
"""The network takes pictures whose sides are multiples of this."""
SAME_CARD = 0.55
"""Two boxes that overlap by more than this are one card."""
LEAST_SCORE = 0.2
"""A box with a lower score is dropped. It is low because the reader checks every box."""


@dataclass(frozen=True)
class Box:
    """A card that the finder saw, with its outline in pixels and a score from 0 to 1."""

    quad: Quad
    face_up: bool
    score: float


class _Disc(NamedTuple):
    """A box's middle and two radii, by which most cells are settled without comparing outlines."""

    middle: complex
    inner: float
    """A cell whose box has its middle this close is of the same card."""
    outer: float
    """No part of the box is further away."""


class Finder(Network):
    """The network that finds cards."""

    def find(self, picture: Image, least: float = LEAST_SCORE) -> list[Box]:
        """The cards in a picture, best first. It must be sized for the network, with cards about 40 to 90 px long."""
        return _decoded(self._session.run(None, {"images": planes_of(picture)})[0][0], least)

    def find_in(
        self, image: Image | Picture, middle: Point, size: Size, scale: float, least: float = LEAST_SCORE
    ) -> list[Box]:
        """The cards around `middle`, in a window of that size on the image shrunk by `scale`."""
        picture = image if isinstance(image, Picture) else Picture(image)
        window = Window.centred(middle, size[0] / scale, size[1] / scale, picture.size)
        width, height = (min(max(round(side * scale), 1), most) for side, most in zip(window.size, size, strict=True))
        small = brightened(picture.part(window, (width, height)))
        if width % STRIDE_PX or height % STRIDE_PX:
            small = cv2.copyMakeBorder(small, 0, -height % STRIDE_PX, 0, -width % STRIDE_PX, cv2.BORDER_CONSTANT)
        to_image, corner = point(*window.size) / (width, height), window.corner - 0.5
        return [Box(box.quad * to_image + corner, box.face_up, box.score) for box in self.find(small, least)]


def planes_of(picture: Image) -> Floats:
    """The network's (1, 3, height, width) input: RGB from 0 to 1."""
    blue, green, red = cv2.split(picture)
    planes: Floats = np.multiply([[red, green, blue]], np.float32(1 / 255), dtype=np.float32)
    return planes


def _decoded(output: Floats, least: float) -> list[Box]:
    """One box for each card, best first.

    `output` is (7, cells): x, y, width, height, the face's and the back's score, and the angle.
    """
    scores = np.maximum(output[4], output[5])
    likely = np.flatnonzero(scores >= least)
    best_first = likely[np.argsort(-scores[likely], kind="stable")]
    kept: dict[_Disc, Box] = {}
    for x, y, width, length, face, back, angle in output[:, best_first].T.tolist():
        middle = complex(x, y)
        if any(abs(middle - disc.middle) < disc.inner for disc in kept):
            continue
        if width > length:
            width, length, angle = length, width, angle - math.pi / 2
        quad = rectangle(point(x, y), width, length, angle)
        outer = math.hypot(width, length) / 2
        # Two boxes share over half of the smaller only if its middle is inside the other.
        near = (box for disc, box in kept.items() if abs(middle - disc.middle) < max(outer, disc.outer))
        if width > 1 and all(overlap(quad, box.quad) <= SAME_CARD for box in near):
            kept[_Disc(middle, width / 4, outer)] = Box(quad, face > back, max(face, back))
    return list(kept.values())
