"""Works out how far the camera leans from the outlines of the cards, which on the table are all one rectangle."""

import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from itertools import product

import numpy as np

from vision.geometry import Floats, Point, Quad

LEAST_TILT_DEG = 40
"""A camera that leans less is taken to look straight down: the networks read its cards as they are."""
MOST_TILT_DEG = 65
"""At more, a card is too thin to be found."""
TILT_STEP_DEG = 5
"""The outlines tell a tilt no more exactly."""
BEARING_STEP_DEG = 15
"""The same for the direction in which the table recedes."""
FOCAL_LENGTHS = (0.6, 0.9, 1.4)
"""As shares of the picture's longer side: a wide webcam, a phone, and a camera that has zoomed in."""
LEAST_OUTLINES = 3
"""Fewer can be squared up by chance."""
CARD_SHAPE = 0.68
"""Width over length, midway between a bridge card and a poker card."""
MISFIT = 0.25
"""An outline whose sides, diagonals, shape and size are out by this share in all is a bad one, and has no more say."""
CLEARLY = 0.5
"""A tilt must leave no more than this share of the misfit that looking straight down does."""
_DEGREES = range(LEAST_TILT_DEG // 2, MOST_TILT_DEG + 1, TILT_STEP_DEG)
"""The tilts that are tried. The small ones are there so that they are not taken for the least that matters."""
_CANDIDATES = np.array(list(product(_DEGREES, range(0, 360, BEARING_STEP_DEG), FOCAL_LENGTHS)))
"""Each of them with every bearing and focal length."""


@dataclass(frozen=True)
class Tilt:
    """How a camera leans. The default looks straight down."""

    degrees: float = 0.0
    bearing_deg: float = 0.0
    """The direction in the picture in which the table recedes."""
    focal_length: float = 1.0
    """As a share of the picture's longer side."""

    def flattening(self, size: Point) -> Floats:
        """The homography that shows the table from above. It takes and gives pixels from the picture's middle."""
        [homography] = _flattenings(np.array([astuple(self)]), size)
        return np.asarray(homography)


def tilt_of(outlines: Sequence[Quad], size: Point) -> Tilt:
    """The tilt that best turns these outlines, in a picture of that size, into cards of one size."""
    if len(outlines) < LEAST_OUTLINES:
        return Tilt()
    corners = np.array(outlines) - size / 2
    [as_seen] = _misfits(corners[None])
    if as_seen < CLEARLY * MISFIT**2:
        return Tilt()
    lifted = np.concatenate([corners, np.ones((len(corners), 4, 1))], axis=2).reshape(-1, 3)
    flattened = lifted @ _flattenings(_CANDIDATES, size).mT
    misfits = _misfits((flattened[..., :2] / flattened[..., 2:]).reshape(len(_CANDIDATES), -1, 4, 2))
    best = Tilt(*_CANDIDATES[misfits.argmin()].tolist())
    return best if misfits.min() < CLEARLY * as_seen and best.degrees >= LEAST_TILT_DEG else Tilt()


def _flattenings(tilts: Floats, size: Point) -> Floats:
    """The (n, 3, 3) homographies for (n, 3) tilts, each given by the fields of a `Tilt`."""
    angles, bearings = np.radians(tilts[:, :2]).T
    focal_px = tilts[:, 2] * max(size)
    away = np.column_stack([np.cos(bearings), np.sin(bearings)])
    stretch = 1 / np.cos(angles) - 1
    homographies = np.tile(np.eye(3), (len(tilts), 1, 1))
    homographies[:, :2, :2] += stretch[:, None, None] * away[:, :, None] * away[:, None, :]
    homographies[:, 2, :2] = -away * (np.tan(angles) / focal_px)[:, None]
    return homographies


def _misfits(corners: Floats) -> Floats:
    """For each set of outlines in (sets, outlines, 4, 2), the mean squared error against equal card-shaped rectangles.

    Either pair of sides may be the long one: a foreshortened card can look wider than it is long.
    """
    a, b, c, d = np.moveaxis(corners[..., 0] + 1j * corners[..., 1], 2, 0)
    top, right, bottom, left, rising, falling = np.log(np.abs([a - b, b - c, c - d, d - a, a - c, b - d]) + 1e-9)
    across, down = (top + bottom) / 2, (left + right) / 2
    taper = (top - bottom) ** 2 + (left - right) ** 2
    skew = (rising - falling) ** 2
    shape = (abs(across - down) + math.log(CARD_SHAPE)) ** 2
    sizes = (across + down) / 2
    ordered, count = np.sort(sizes), sizes.shape[1]
    median = (ordered[:, (count - 1) // 2] + ordered[:, count // 2]) / 2  # NumPy's own imports for 10 ms at first.
    size = (sizes - median[:, None]) ** 2
    return np.asarray(np.minimum(taper + skew + shape + size, MISFIT**2).mean(axis=1))
