"""Names one card from its upright crop, and tightens its outline."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vision.crops import CARD_IN_CROP, CORNER_UNIT_PX, standardised, upright
from vision.geometry import Floats, Image, Point, Quad, mapped
from vision.runtime import session


@dataclass(frozen=True)
class Reading:
    """Everything but `quad` and `arm` is a probability."""

    quad: Quad
    face: float
    back: float
    indices: Floats
    """One for each of `vision.lettering.INDICES`."""
    suits: Floats
    covered: float
    """That another card lies on this one."""
    held: float
    """That a hand is over it."""
    arm: Point
    """Points along that hand towards its elbow, in the image. Its length, up to 1, is how clear that is."""


class Reader:
    def __init__(self, model: Path) -> None:
        self._session = session(model)

    def read(self, image: Image, quad: Quad) -> Reading:
        crop, to_image = upright(image, quad)
        outputs = self._session.run(None, {"crops": standardised(crop)})
        kind, indices, suits, covered, held, arm, offsets = (output[0].astype(float) for output in outputs)
        corners = mapped(CARD_IN_CROP + offsets.reshape(4, 2) * CORNER_UNIT_PX, to_image)
        right, down = quad[1] - quad[0], quad[3] - quad[0]
        along = arm[0] * right / math.hypot(*right) + arm[1] * down / math.hypot(*down)
        return Reading(corners, kind[0], kind[1], indices, suits, covered[0], held[0], np.asarray(along))
