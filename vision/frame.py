"""One picture from a camera, a file or the synthetic table."""

import math
from collections.abc import Generator
from dataclasses import dataclass

import cv2

from vision.geometry import Image
from vision.picture import Picture, Size

SAME_SHAPE = 0.2
"""A picture whose proportions change by more is another view, as from a phone that has been turned."""
SMALLER_BY = 4
"""How much a phone shrinks the copy of its whole picture that goes with a sharp part. Arms need no more."""


class Frame:
    """A picture and its time. It is made from a `Picture`, or straight from an image."""

    def __init__(self, image: Image | Picture, t: float) -> None:
        self.picture = image if isinstance(image, Picture) else Picture(image)
        self.t = t
        """When it was captured, in seconds."""

    @property
    def image(self) -> Image:
        """All of the picture, in colour. That can cost a conversion, which asking `picture` for a part saves."""
        return self.picture.image

    @property
    def size(self) -> Size:
        """Its width and height."""
        return self.picture.size

    def at(self, t: float) -> "Frame":
        """Returns the same picture at another time."""
        return Frame(self.picture, t)

    def within(self, side_px: int) -> "Frame":
        """Returns the frame, shrunk if either side is longer than that."""
        scale = side_px / max(self.size)
        return self if scale >= 1 else Frame(cv2.resize(self.image, None, fx=scale, fy=scale), self.t)

    def has_shape_of(self, size: tuple[int, ...]) -> bool:
        """Whether it can be brought to that width and height without much stretching."""
        width, height = self.size
        stretch = width * size[1] / (height * size[0])
        return abs(stretch - 1) <= SAME_SHAPE


Frames = Generator[Frame, None, None]


@dataclass(frozen=True)
class SharpPart:
    """The part of its picture that a phone has sent at full size, in pixels.

    The JPEG has that part in its top left corner, and directly below it a small copy of the whole picture.
    """

    left: int
    top: int
    width: int
    height: int
    whole_width: int
    whole_height: int

    @property
    def whole_size(self) -> tuple[int, int]:
        return self.whole_width, self.whole_height

    @property
    def small_size(self) -> tuple[int, int]:
        """The width and height of the small copy."""
        return math.ceil(self.whole_width / SMALLER_BY), math.ceil(self.whole_height / SMALLER_BY)

    @property
    def jpeg_size(self) -> tuple[int, int]:
        """The width and height of the JPEG that holds both."""
        small_width, small_height = self.small_size
        return max(self.width, small_width), self.height + small_height

    @property
    def is_inside(self) -> bool:
        """Whether it has pixels, and all of them are in the picture."""
        fits_across = 0 <= self.left < self.left + self.width <= self.whole_width
        fits_down = 0 <= self.top < self.top + self.height <= self.whole_height
        return fits_across and fits_down


@dataclass(frozen=True)
class SentFrame:
    """A frame as a phone sends it."""

    sender: str
    """The phone's id, which is new each time it starts its camera."""
    number: int
    stamp: float
    """When it was captured, in seconds on the phone's clock."""
    arrived: float
    """When it arrived, in seconds on our clock."""
    jpeg: bytes
    part: SharpPart | None = None
    """None if the JPEG is the whole picture."""
    left_out: int = 0
    """How many frames the phone did not send just before this one, because the network could not carry them."""
