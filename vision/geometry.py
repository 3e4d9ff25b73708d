"""Card outlines.

A quad is a (4, 2) array of corners, clockwise in the picture, with the first two along a short edge.
"""

import math
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Colour = tuple[int, int, int]
Image = NDArray[Any]
"""(height, width, 3) uint8 in OpenCV's BGR order, unless a docstring says otherwise."""
Quad = NDArray[Any]
Point = NDArray[Any]
Floats = NDArray[Any]

CARD_WIDTH = 0.7
"""In card lengths: between a bridge card's 0.64 and a poker card's 0.72."""

_UNIT = np.array([[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]])


def to_bytes(values: Floats) -> Image:
    image: Image = np.clip(values, 0, 255).astype(np.uint8)
    return image


def point(x: float, y: float) -> Point:
    return np.array([x, y], dtype=float)


def heading(angle: float) -> Point:
    return point(math.cos(angle), math.sin(angle))


def norm(vector: Point) -> float:
    return math.hypot(*vector.tolist())


def unit(vector: Point) -> Point:
    return vector / max(norm(vector), 1e-9)


def rotation(angle: float) -> Floats:
    """Multiply row vectors by this to turn them clockwise in the picture."""
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[cos, sin], [-sin, cos]])


def rectangle(middle: Point, width: float, height: float, angle: float = 0.0) -> Quad:
    quad: Quad = (_UNIT * (width, height)) @ rotation(angle) + middle
    return quad


def centre(quad: Quad) -> Point:
    # These run many times a frame, and on eight numbers plain Python is several times quicker than NumPy.
    (ax, ay), (bx, by), (cx, cy), (dx, dy) = quad.tolist()
    return point((ax + bx + cx + dx) / 4, (ay + by + cy + dy) / 4)


def length(quad: Quad) -> float:
    a, b, c, d = quad.tolist()
    return (math.dist(a, d) + math.dist(b, c)) / 2


def width(quad: Quad) -> float:
    a, b, c, d = quad.tolist()
    return (math.dist(a, b) + math.dist(c, d)) / 2


def angle_of(quad: Quad) -> float:
    """The turn that `rectangle` would need to lie along this quad."""
    down = quad[3] - quad[0] + quad[2] - quad[1]
    return math.atan2(-down[0], down[1])


def area(quad: Quad) -> float:
    return float(cv2.contourArea(quad.astype(np.float32)))


def overlap(quad: Quad, other: Quad) -> float:
    """The shared area, as a share of the smaller quad."""
    shared, _ = cv2.intersectConvexConvex(quad.astype(np.float32), other.astype(np.float32))
    return max(0.0, float(shared)) / max(min(area(quad), area(other)), 1e-9)


def as_complex(place: Point) -> complex:
    """Plain Python handles one place far more quickly like this than as an array."""
    return complex(*place.tolist())


def along(one: complex, other: complex) -> float:
    """The dot product."""
    return one.real * other.real + one.imag * other.imag


def apart(quad: Quad, other: Quad) -> float:
    """The mean distance between matching corners. A card is the same after half a turn."""
    mine, theirs = quad.tolist(), other.tolist()
    return min(sum(map(math.dist, mine, corners)) for corners in (theirs, theirs[2:] + theirs[:2])) / 4


def mapping(source: Quad, target: Quad) -> Floats:
    """The 3 x 3 homography that takes one quad to the other."""
    return cv2.getPerspectiveTransform(source.astype(np.float32), target.astype(np.float32))


def mapped(points: Floats, homography: Floats) -> Floats:
    lifted = points @ homography[:, :2].T + homography[:, 2]
    flat: Floats = lifted[..., :2] / lifted[..., 2:]
    return flat
