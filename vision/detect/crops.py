"""The pictures that the networks see, cut the same way in training and at the table."""

import cv2
import numpy as np

from vision.geometry import Floats, Image, Quad, length, mapping, point, rectangle
from vision.picture import Size

CROP_WIDTH = 96
"""In pixels: the least at which a court's letter can still be read."""
CROP_HEIGHT = 128
"""In pixels, for a crop of about a card's shape."""
MARGIN = 0.1
"""Of the card's size, on each side: room for a loose box, and to see what lies on the card."""
CARD_IN_CROP = rectangle(
    point(CROP_WIDTH - 1, CROP_HEIGHT - 1) / 2, CROP_WIDTH / (1 + 2 * MARGIN), CROP_HEIGHT / (1 + 2 * MARGIN)
)
"""Where a card lies in its crop when the box fits it exactly."""
CORNER_UNIT_PX = 10.0
"""The reader gives each corner as an offset from CARD_IN_CROP in these units."""
FLAT_CROP = 4.0
"""Grey levels added to a crop's deviation, so that scaling does not turn a blank crop into noise."""
_CARD_IN_CROP_PX = length(CARD_IN_CROP)
"""The length of such a card."""
_SHARP_UP_TO = 1.8
"""Shrinking by more than this with a bilinear warp would drop the thin strokes of an index."""
_DIMMEST_WHITE = 48
"""In grey levels. A darker picture is brightened no more than one with this white, or it would be all noise."""


def upright(image: Image, quad: Quad) -> tuple[Image, Floats]:
    """The reader's crop of the card in `quad`, and the homography from the crop's pixels to the image's."""
    to_image = mapping(CARD_IN_CROP, quad)
    factor = int(length(quad) / _CARD_IN_CROP_PX / _SHARP_UP_TO) + 1
    if factor == 1:
        return warped(image, to_image, (CROP_WIDTH, CROP_HEIGHT)), to_image
    finer = np.array([[1, 0, (1 - factor) / 2], [0, 1, (1 - factor) / 2], [0, 0, factor]])
    large = warped(image, to_image @ finer, (CROP_WIDTH * factor, CROP_HEIGHT * factor))
    return cv2.resize(large, (CROP_WIDTH, CROP_HEIGHT), interpolation=cv2.INTER_AREA), to_image


def warped(image: Image, to_image: Floats, size: Size) -> Image:
    """A picture of that size whose pixels the homography takes into the image. Beyond its edge, the edge repeats."""
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(image, to_image, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def exposure_gain(levels: Image, earlier: Image | Floats) -> float:
    """The one factor by which flicker or automatic exposure has changed these samples of a picture's brightness."""
    gains = ((levels + 1.0) / (earlier + 1.0)).ravel()
    middle = len(gains) // 2
    gains.partition(middle)
    return float(gains[middle])


def brightened(image: Image) -> Image:
    """The image with its brightest value raised to white, so that to the finder a dim room looks like a bright one."""
    return cv2.convertScaleAbs(image, alpha=255 / max(cv2.norm(image, cv2.NORM_INF), _DIMMEST_WHITE))


def standardised(crop: Image) -> Floats:
    """The reader's (1, 3, height, width) input, with mean 0 and deviation 1."""
    means, deviations = cv2.meanStdDev(crop.reshape(CROP_HEIGHT, -1))
    planes: Floats = np.array([cv2.split(crop)], np.float32)
    planes -= np.float32(means[0, 0])
    planes *= np.float32(1 / (deviations[0, 0] + FLAT_CROP))
    return planes
