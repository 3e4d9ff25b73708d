"""Cheap measures of a picture's light, flicker and sharpness."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from vision.geometry import Floats, Image, Quad, mapping, point, rectangle
from vision.picture import Picture, Window

_BANDS = 12
"""The strips of a thumbnail. A rolling shutter draws up to four bands of flicker, and twelve tell them apart."""
_ROWS_A_BAND = 3
"""The rows that are sampled in each strip."""
_COLUMNS = 32
"""The pixels that are sampled in each row: enough for a median to leave out a hand."""
_CARD_PX = 128
"""The length to which a card is brought before its print is measured, whatever its size in the picture."""
_PATCH = (78, 116)
"""The card less its rim, where an error in the outline would let in the table."""
_PATCH_CORNERS = rectangle(point(*_PATCH) / 2, 0.7 * _CARD_PX, _CARD_PX)
_INK_SHARE = 0.01
"""The quantile of a card's grey levels that is print. Even an ace has more print than this."""
_PAPER_SHARE = 0.8
"""The quantile that is paper, even on a court."""
_EDGE_SHARE = 0.995
"""The quantile of its slopes that stands for its sharpest edges."""
_BRIGHTEST_SHARE = 0.95
"""The quantile that is paper even in a quarter of a court."""
_MOSTLY_PAPER = 0.6
"""A part of a card whose median has this share of its brightest is mostly paper."""
_DARKEST_PAPER = 60
"""In grey levels. What is darker is a black card's ground."""


def thumbnail(picture: Picture) -> Image:
    """Returns a tiny grey copy. It is sampled, not averaged, so that its cost does not grow with the picture."""
    return picture.grey(lambda pixels: cv2.resize(pixels, (_COLUMNS, _BANDS * _ROWS_A_BAND)))


def flicker_and_hunting(burst: Sequence[Image], earlier: Sequence[Image]) -> tuple[float, float]:
    """The shares by which the light swings, from the thumbnails of successive frames and of successive looks.

    Medians leave out hands, and a lamp that goes off once. When the mains and the camera are nearly in step, flicker's
    bands only creep, and show from look to look, as strips that brighten while others darken. In hunting, the whole
    picture swings far more from look to look than from frame to frame.
    """
    quick, slow = _swings(burst), _swings(earlier)
    flicker = max(_usual_size(quick), _usual_size(slow - slow.mean(axis=1, keepdims=True)))
    hunting = _usual_size(slow.mean(axis=1))
    return flicker, hunting if hunting > 2.5 * _usual_size(quick.mean(axis=1)) else 0.0


def _swings(thumbnails: Sequence[Image]) -> Floats:
    """(steps, strips): each strip's change of brightness from one thumbnail to the next."""
    if len(thumbnails) < 3:
        return np.zeros((1, _BANDS))
    light = np.log(np.array(thumbnails, np.float32) + 4).reshape(len(thumbnails), _BANDS, -1)
    steps: Floats = np.sort(light[1:] - light[:-1])[..., light.shape[2] // 2]
    return steps


def _usual_size(swings: Floats) -> float:
    return quantiles(np.abs(swings), 0.5)[0]


def quantiles(values: Floats, *shares: float) -> list[float]:
    """Returns the value at each of those shares of the way from the least to the greatest."""
    # NumPy's own takes ten times as long on arrays this small.
    ordered = np.sort(values.astype(np.float32), axis=None)
    return [float(ordered[int(share * ordered.size)]) for share in shares]


def _patch(picture: Picture, quad: Quad, interpolation: int) -> Image:
    """The card in that outline, upright and less its rim."""
    window = Window.around(quad, picture.size)
    to_part = mapping(_PATCH_CORNERS, quad - window.corner)
    return cv2.warpPerspective(picture.part(window), to_part, _PATCH, flags=interpolation | cv2.WARP_INVERSE_MAP)


def paper_levels(picture: Picture, quad: Quad) -> list[float]:
    """The grey level of the paper in each quarter of a card, but for those that are mostly print."""
    green = _patch(picture, quad, cv2.INTER_NEAREST)[::3, ::3, 1]
    quarters = (quarter for half in np.array_split(green, 2) for quarter in np.array_split(half, 2, axis=1))
    levels = (quantiles(quarter, 0.5, _BRIGHTEST_SHARE) for quarter in quarters)
    return [paper for usual, paper in levels if usual >= _MOSTLY_PAPER * paper >= _MOSTLY_PAPER * _DARKEST_PAPER]


@dataclass(frozen=True, order=True)
class End:
    """Half of a card."""

    ink: float
    """How much darker than the paper its print is, as a share."""
    paper: float
    """In grey levels."""

    @classmethod
    def of(cls, grey: Image) -> Self:
        ink, paper = quantiles(grey, _INK_SHARE, _PAPER_SHARE)
        return cls(1 - ink / max(paper, 1), paper)


@dataclass(frozen=True)
class Print:
    """How well the print on one card shows."""

    clearer: End
    fainter: End
    """Both ends are printed alike, so a difference between them is glare, or a hand."""
    blur: float
    """The width of its sharpest edges, in card lengths."""
    pink: float
    """The lesser of its paper's red and blue, over its green."""

    @classmethod
    def of(cls, picture: Picture, quad: Quad) -> Self | None:
        """Measures the print on a card, or returns None for one that is not wholly in the picture."""
        if quad.min() < 0 or (quad.max(0) > picture.size).any():
            return None
        patch = _patch(picture, quad, cv2.INTER_LINEAR)
        green = cv2.extractChannel(patch, 1)  # Red ink is dark in it.
        slopes = cv2.magnitude(*(cv2.Sobel(green, cv2.CV_32F, *axis, scale=1 / 8) for axis in ((1, 0), (0, 1))))
        fainter, clearer = sorted(map(End.of, np.split(green[::2], 2)))
        [steepest] = quantiles(slopes[::2, ::2], _EDGE_SHARE)
        blur = clearer.paper * clearer.ink / max(steepest, 1) / _CARD_PX
        [blues], [greens], [reds] = (quantiles(patch[::4, ::4, channel], _PAPER_SHARE) for channel in range(3))
        return cls(clearer, fainter, blur, min(blues, reds) / max(greens, 1))
