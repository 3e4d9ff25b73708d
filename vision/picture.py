"""A frame's pixels, and the cheap ways to get at them.

The observer needs a grey thumbnail of every frame, and colour only in a few small windows of some. It asks for just
that, so a picture that a decoder has left in planes of brightness and colour need never be converted whole.
"""

import math
from collections.abc import Callable
from typing import NamedTuple, Self

import cv2
import numpy as np

from vision.geometry import Floats, Image, Point, Quad, point

Size = tuple[int, int]
"""A width and a height, in pixels."""

SPARSEST_SAMPLING = 5
"""`shrunk` takes no longer strides than so many pixels, or fine patterns would turn into coarse ones."""


class Window(NamedTuple):
    """A rectangle of a picture's pixels. The right and bottom edges are just outside it."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def around(cls, points: Floats, size: Size, margin_px: float = 0.0) -> Self:
        """The window that holds these (n, 2) points, as far as they are in a picture of that size. It is never empty.

        Its edges are even where they can be, because video has one colour for each square of four pixels.
        """
        across, down = points.T.tolist()
        left, right = _even_span(min(across) - margin_px, max(across) + margin_px, size[0])
        top, bottom = _even_span(min(down) - margin_px, max(down) + margin_px, size[1])
        return cls(left, top, right, bottom)

    @classmethod
    def centred(cls, middle: Point, width: float, height: float, size: Size) -> Self:
        """The window of about that width and height around `middle`, moved or cut to fit in a picture of that size."""
        edges = []
        for place, extent, side in zip(middle.tolist(), (width, height), size, strict=True):
            length = min(2 * math.ceil(extent / 2), side)
            start = 2 * min(max(round((place - length / 2) / 2), 0), (side - length) // 2)
            edges.append((start, start + length))
        (left, right), (top, bottom) = edges
        return cls(left, top, right, bottom)

    @property
    def corner(self) -> Point:
        """The top left one."""
        return point(self.left, self.top)

    @property
    def corners(self) -> Quad:
        """All four, clockwise from there."""
        left, top, right, bottom = self
        return np.array([[left, top], [right, top], [right, bottom], [left, bottom]], float)

    @property
    def size(self) -> Size:
        """Its width and height."""
        return self.right - self.left, self.bottom - self.top

    def of(self, pixels: Image) -> Image:
        """That part of an image or a plane, without a copy."""
        return pixels[self.top : self.bottom, self.left : self.right]


class Picture:
    """Pixels that are already in OpenCV's BGR order, as a camera gives them."""

    def __init__(self, image: Image) -> None:
        self._image = image

    @property
    def image(self) -> Image:
        """All of it, in colour."""
        return self._image

    @property
    def size(self) -> Size:
        """Its width and height."""
        return self._image.shape[1], self._image.shape[0]

    def part(self, window: Window, size: Size | None = None) -> Image:
        """What the window holds, in colour, and brought to `size` if that is given. Do not draw on it."""
        pixels = window.of(self._image)
        return shrunk(pixels, size) if size else pixels

    def grey(self, sample: Callable[[Image], Image]) -> Image:
        """The grey levels of what `sample` cuts, shrinks or warps out of it. That must take any number of channels."""
        return cv2.cvtColor(sample(self._image), cv2.COLOR_BGR2GRAY)


def shrunk(image: Image, size: Size) -> Image:
    """The image at that size.

    An exact halving is quick, so it is sampled at two or four times the size first. `INTER_AREA` is far dearer.
    """
    width, height = size
    if image.shape[1] > 2 * width * SPARSEST_SAMPLING:
        image = cv2.resize(image, (4 * width, 4 * height))
    if image.shape[1] > 2 * width:
        image = cv2.resize(image, (2 * width, 2 * height))
    return cv2.resize(image, size)


def _even_span(start: float, end: float, side: int) -> tuple[int, int]:
    """The nearest even edges that have a pixel between them, on a side of that length."""
    first = 2 * min(max(round(start / 2), 0), (side - 1) // 2)
    return first, min(max(2 * round(end / 2), first + 2), side)
