"""Notices a second card fanned under the one that a hand is bringing.

The finder passes over covered cards, so the reader is tried at each side. A card that shows there could be lying on
the table; one that is still there, with the same name, after the hand has moved on is being carried.
"""

from collections.abc import Callable
from dataclasses import dataclass

from vision.geometry import Point, Quad, centre, length, norm, unit
from vision.reader import Reading

FAN = 0.32
"""How far to the side to try."""
MOVED_ON = 0.2
SIGHTINGS = 3
MOST_TRIES = 2


@dataclass
class Companion:
    _sightings: int = 0
    _tries: int = 0
    _suspect: tuple[Reading, Point] | None = None
    """The card that showed, and the middle of the upper card then."""
    _tried_at: Point | None = None

    @property
    def confirmed(self) -> bool:
        return self._sightings >= SIGHTINGS

    def look_for(self, upper: Reading, read: Callable[[Quad], Reading]) -> None:
        middle, size = centre(upper.quad), length(upper.quad)
        if self.confirmed or (self._tried_at is not None and norm(middle - self._tried_at) < MOVED_ON * size):
            return
        self._tried_at = middle
        if self._suspect:
            (before, then), self._suspect = self._suspect, None
            again = read(before.quad + middle - then)
            kept_pace = norm(centre(again.quad) - centre(before.quad) - (middle - then)) < 0.1 * size
            if _peeps_out(again, upper) and kept_pace and float(again.indices @ before.indices) > 0.6:
                self._suspect, self._sightings = (again, middle), self._sightings + 1
        elif self._tries < MOST_TRIES:
            self._tries, self._sightings = self._tries + 1, 1
            side = unit(upper.quad[1] - upper.quad[0]) * FAN * size
            readings = (read(upper.quad + way * side) for way in (-1, 1))
            self._suspect = next(((under, middle) for under in readings if _peeps_out(under, upper)), None)


def _peeps_out(under: Reading, upper: Reading) -> bool:
    offset = norm(centre(under.quad) - centre(upper.quad)) / length(upper.quad)
    another = float(under.indices @ upper.indices) * float(under.suits @ upper.suits) < 0.2
    return under.face > 0.8 and under.covered > 0.7 and under.indices.max() > 0.7 and another and 0.12 < offset < 0.55
