"""Lays cards and hands on a picture, with their shadows and motion blur."""

from dataclasses import dataclass

import cv2
import numpy as np

from vision.geometry import Image, Point, Quad, length, mapping, norm, point, rectangle

_CLEAR_BORDER_PX = 1


class Sprite:
    """A cut-out picture. Alpha is premultiplied before any scaling, or bright specks would mark its corners."""

    def __init__(self, colours: Image, alpha: Image) -> None:
        first = np.dstack([cv2.multiply(colours, cv2.merge([alpha] * 3), scale=1 / 255), alpha])
        self._levels: list[Image] = [first]

    def near(self, height: float) -> Image:
        """The smallest copy that is at least this tall, as BGRA."""
        index = 0
        while self._levels[index].shape[0] > max(1.45 * height, 24):
            index += 1
            if index == len(self._levels):
                self._levels.append(cv2.resize(self._levels[-1], None, fx=0.7, fy=0.7, interpolation=cv2.INTER_AREA))
        return self._levels[index]


@dataclass(frozen=True)
class Shadow:
    offset: Point
    softness_px: float
    darkness: float


@dataclass(frozen=True)
class Patch:
    """Where a sprite fell, and its (height, width) alpha there."""

    rows: slice
    columns: slice
    alpha: Image


def lay(
    canvas: Image, sprite: Sprite, quad: Quad, *, shadow: Shadow, smear: Point | None = None, shade: float = 1.0
) -> Patch | None:
    """Draw the sprite with its corners on `quad`. `smear` is how far it moved while the shutter was open."""
    blur = 0.0 if smear is None else norm(smear)
    pad = _CLEAR_BORDER_PX + 2 * shadow.softness_px + norm(shadow.offset) + blur / 2
    left, top = np.maximum(quad.min(0) - pad, 0).astype(int)
    right, bottom = np.minimum(quad.max(0) + pad + 2, canvas.shape[1::-1]).astype(int)
    if right - left < 2 or bottom - top < 2:
        return None
    source = sprite.near(length(quad))
    height, width = source.shape[:2]
    corners = rectangle(point(width - 1, height - 1) / 2, width, height)
    size = (right - left, bottom - top)
    layer = cv2.warpPerspective(source, mapping(corners, quad - (left, top)), size)
    if smear is not None and blur > 1.5:
        layer = smeared(layer, smear)
    alpha = cv2.extractChannel(layer, 3)
    shift = np.array([[1, 0, shadow.offset[0]], [0, 1, shadow.offset[1]]])
    spread = 2 * round(shadow.softness_px) + 1
    cast = cv2.blur(cv2.warpAffine(alpha, shift, size), (spread, spread))
    lit = cv2.bitwise_not(cv2.convertScaleAbs(cast, alpha=shadow.darkness))
    showing = cv2.cvtColor(cv2.multiply(cv2.bitwise_not(alpha), lit, scale=1 / 255), cv2.COLOR_GRAY2BGR)
    region = canvas[top:bottom, left:right]
    under = cv2.multiply(region, showing, scale=1 / 255)
    region[:] = cv2.addWeighted(under, 1, cv2.cvtColor(layer, cv2.COLOR_BGRA2BGR), shade, 0)
    return Patch(slice(top, bottom), slice(left, right), alpha)


def smeared(image: Image, travel: Point) -> Image:
    """The image averaged along a straight movement."""
    reach = int(np.abs(travel).max() / 2) + 1
    kernel = np.zeros((2 * reach + 1, 2 * reach + 1), np.float32)
    for step in np.linspace(-0.5, 0.5, min(2 * reach + 1, 9)):
        x, y = np.rint(reach + step * travel).astype(int)
        kernel[y, x] += 1
    rows, columns = np.nonzero(kernel)
    if kernel.size <= 49:
        return cv2.filter2D(image, -1, kernel / kernel.sum())
    # A long line is mostly zeros, so adding shifted copies is far cheaper than filtering.
    padded: Image = cv2.copyMakeBorder(image, reach, reach, reach, reach, cv2.BORDER_REPLICATE)
    height, width = image.shape[:2]
    total = np.zeros(image.shape, np.uint16)
    for y, x in zip(rows, columns, strict=True):
        total += padded[y : y + height, x : x + width]
    return cv2.convertScaleAbs(total, alpha=1 / len(rows))
