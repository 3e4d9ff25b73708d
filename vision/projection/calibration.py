"""Where the projected picture falls in the camera's, and the file that remembers it."""

import json
import logging
import math
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np

from vision.geometry import Floats, Point, Quad, area, mapped, mapping, norm, point, rectangle

FORMAT = 1
LEAST_AREA = 0.03
"""Of the camera's picture. A smaller projection would leave too few pixels to read a card by."""

_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Calibration:
    corners: Quad
    """Of the projection, clockwise from its top left, as shares of the camera's picture."""
    card: float | None = None
    """A real card's length, in the projection's own units, once one has been measured."""
    by_hand: bool = False

    def __post_init__(self) -> None:
        if self.corners.shape != (4, 2) or not (np.abs(self.corners - 0.5) < 10).all():
            raise ValueError("it needs four corners in or near the camera's picture")
        sides = np.roll(self.corners, -1, axis=0) - self.corners
        onward = np.roll(sides, -1, axis=0)
        turns = sides[:, 0] * onward[:, 1] - sides[:, 1] * onward[:, 0]
        if abs(np.sign(turns).sum()) != 4 or area(self.corners) < LEAST_AREA:
            raise ValueError("its corners cross, or enclose too little of the camera's picture")
        if self.card is not None and not 0 < self.card < math.inf:
            raise ValueError("a card must have a length")


class ProjectionMap:
    """A calibration applied to a projection of (width, height) `size` and a camera's picture of `picture` pixels."""

    def __init__(self, calibration: Calibration, size: Point, picture: Point) -> None:
        self.picture = picture
        self.to_camera = mapping(rectangle(size / 2, *size), calibration.corners * picture)

    def pixels(self, places: Floats) -> Floats:
        return mapped(places, self.to_camera)

    def places(self, pixels: Floats) -> Floats:
        return mapped(pixels, np.linalg.inv(self.to_camera))

    def pixels_long(self, place: Point, length: float) -> float:
        """Of something that lies upright at that place."""
        top, bottom = self.pixels(np.array([place - point(0, length / 2), place + point(0, length / 2)]))
        return norm(bottom - top)


class CalibrationFile:
    """A file that cannot be read is a warning, and is moved aside before a new one is written.

    With no path, nothing is kept.
    """

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._unreadable = False

    def load(self) -> Calibration | None:
        if self._path is None:
            return None
        try:
            stored = json.loads(self._path.read_bytes())
            if stored["format"] != FORMAT:
                raise ValueError(f"this speedref reads only format {FORMAT}")
            card = None if stored["card"] is None else float(stored["card"])
            return Calibration(np.array(stored["corners"], float), card, bool(stored["by_hand"]))
        except FileNotFoundError:
            return None
        except (OSError, ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
            self._unreadable = True
            cause = f"it has no {error}" if isinstance(error, KeyError) else error
            _log.warning("%s cannot be read (%s): calibrating again, and keeping it as a .bak", self._path, cause)
            return None

    def save(self, calibration: Calibration) -> None:
        if self._path is None:
            return
        corners = calibration.corners.round(5).tolist()
        stored = {"format": FORMAT, "corners": corners, "card": calibration.card, "by_hand": calibration.by_hand}
        draft = self._path.with_suffix(".draft")
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_text(json.dumps(stored), encoding="utf-8")
            if self._unreadable and self._path.exists():
                names = (self._path.with_suffix(f".{number}.bak") for number in count(1))
                self._path.rename(next(name for name in names if not name.exists()))
            self._unreadable = False
            draft.replace(self._path)
        except OSError as error:
            _log.warning("%s cannot be written (%s): this calibration lasts until you stop", self._path, error.strerror)
