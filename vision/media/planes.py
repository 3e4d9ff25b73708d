"""A decoded picture that stays in its planes of brightness and colour, and converts only the parts that are read."""

from collections.abc import Callable
from functools import cache, cached_property

import av
import cv2
import numpy as np
from av.video.plane import VideoPlane
from av.video.reformatter import ColorRange

from vision.geometry import Floats, Image, to_bytes
from vision.picture import Picture, Size, Window, shrunk

FORMATS = ("yuv420p", "yuvj420p")
"""Eight bits, and one colour for each square of four pixels: what nearly all video is."""
_BT601 = (0.299, 0.114)
"""The shares of red and of blue in brightness, in standard definition and in JPEG."""
_BT709 = (0.2126, 0.0722)
"""The same in high definition."""
_MATRICES = {1: _BT709, 2: _BT601, 5: _BT601, 6: _BT601}
"""By their numbers in ITU-T H.273. A file that names none has 2, which FFmpeg takes for BT.601."""
_NO_COLOUR = 128
"""The level of both colour planes where the picture is grey."""
_LIMITED_BLACK = 16
"""The level of black in the limited range that most video has."""
_LIMITED_BRIGHTNESS_LEVELS = 219
"""From there to white."""
_LIMITED_COLOUR_LEVELS = 224
"""From one end of a colour plane's limited range to the other."""


class PlanarPicture(Picture):
    """A picture that `suits`. `develop` converts all of it, and is called only if somebody asks for `image`."""

    def __init__(self, decoded: av.VideoFrame, develop: Callable[[av.VideoFrame], Image]) -> None:
        self._decoded = decoded
        self._develop = develop
        self._size = decoded.width, decoded.height
        self._brightness = _levels(decoded.planes[0])
        self._full_range = decoded.color_range == ColorRange.JPEG or decoded.format.name == "yuvj420p"

    @staticmethod
    def suits(decoded: av.VideoFrame) -> bool:
        """Whether its planes are laid out and coded in a way that this class knows."""
        is_even = decoded.width % 2 == decoded.height % 2 == 0
        return is_even and decoded.format.name in FORMATS and decoded.colorspace in _MATRICES

    @cached_property
    def image(self) -> Image:
        return self._develop(self._decoded)

    @property
    def size(self) -> Size:
        return self._size

    def part(self, window: Window, size: Size | None = None) -> Image:
        brightness = window.of(self._brightness)
        left, top, right, bottom = window
        halved = Window(left // 2, top // 2, (right + 1) // 2, (bottom + 1) // 2)
        blue, red = (cv2.resize(halved.of(plane), size or window.size) for plane in self._colours)
        merged = cv2.merge([shrunk(brightness, size) if size else brightness, blue, red])
        return cv2.transform(merged, _to_bgr(self._decoded.colorspace, self._full_range))

    def grey(self, sample: Callable[[Image], Image]) -> Image:
        levels = sample(self._brightness)
        return levels if self._full_range else cv2.LUT(levels, _limited_to_full())

    def __reduce__(self) -> tuple[type[Picture], tuple[Image]]:
        """Another process gets a plain picture, since FFmpeg's buffers cannot be sent."""
        return Picture, (self.image,)

    @cached_property
    def _colours(self) -> list[Image]:
        """The planes of blue and of red, each half as wide and half as high as the picture."""
        return [_levels(plane) for plane in self._decoded.planes[1:]]


def _levels(plane: VideoPlane) -> Image:
    """The plane as a (height, width) array, without a copy."""
    return np.ndarray((plane.height, plane.width), np.uint8, memoryview(plane), strides=(plane.line_size, 1))


@cache
def _limited_to_full() -> Image:
    """The grey level for each level of brightness in the limited range."""
    return to_bytes((np.arange(256) - _LIMITED_BLACK) * 255 / _LIMITED_BRIGHTNESS_LEVELS + 0.5)


@cache
def _to_bgr(matrix: int, full_range: bool) -> Floats:
    """The (3, 4) affine transform from the three planes' levels to blue, green and red."""
    red_share, blue_share = _MATRICES[matrix]
    green_share = 1 - red_share - blue_share
    brightness = np.array([1.0, 0.0, 0.0])
    blue = np.array([1, 2 * (1 - blue_share), 0])
    red = np.array([1, 0, 2 * (1 - red_share)])
    green = (brightness - blue_share * blue - red_share * red) / green_share
    spans = [255] * 3 if full_range else [_LIMITED_BRIGHTNESS_LEVELS, _LIMITED_COLOUR_LEVELS, _LIMITED_COLOUR_LEVELS]
    weights = np.array([blue, green, red]) * 255 / spans
    black = np.array([0 if full_range else _LIMITED_BLACK, _NO_COLOUR, _NO_COLOUR])
    return np.column_stack([weights, -weights @ black]).astype(np.float32)
