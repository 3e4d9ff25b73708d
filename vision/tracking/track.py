"""One physical card, from its first appearance in a hand until it is buried or carried away."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from referee.cards import SUITS
from vision import geometry
from vision.geometry import Floats, Point, Quad, norm, point
from vision.lettering import INDICES
from vision.reader import Reading
from vision.tracking.motion import Imprint

STILL_SPEED = 1.2
"""In card lengths a second. Slower than this, a card has stopped: the reader's outline wobbles by nearly as much."""
SPEED_OVER_S = 0.03
COAST_S = 0.05
"""How far ahead a card's last speed is trusted."""
SIZE_SLACK = 0.13
"""An outline that is further than this from a card's size has taken in part of another card, or lost part of one."""


@dataclass(frozen=True)
class Look:
    """A reading of one face in one frame."""

    t: float
    reading: Reading
    place: Point
    size: float

    @classmethod
    def of(cls, reading: Reading, t: float, card_px: float) -> "Look":
        return cls(t, reading, geometry.centre(reading.quad) / card_px, geometry.length(reading.quad) / card_px)

    @property
    def worth(self) -> float:
        """From 0 to 1: how much this look should count towards the card's name."""
        reading = self.reading
        misfit = max(abs(self.size - 1.03) - 0.07, 0) / SIZE_SLACK
        clarity = float(reading.indices.max()) ** 2
        return (
            reading.face * (1 - 0.8 * reading.covered) * (1 - 0.3 * reading.held) * clarity * math.exp(-2 * misfit**2)
        )


class Track:
    def __init__(self, look: Look) -> None:
        self.looks: deque[Look] = deque(maxlen=90)
        self.first = look
        """The start of its latest journey."""
        self.from_pile = False
        """Whether that journey began on a pile."""
        self.imprint: Imprint | None = None
        self.evidence = 0.0
        """The number of perfect looks that all its looks add up to."""
        self._indices, self._suits = np.zeros(len(INDICES)), np.zeros(len(SUITS))
        self.add(look)

    def add(self, look: Look) -> None:
        # Looks at a card that has not moved repeat each other, right or wrong.
        repeated = bool(self.looks) and norm(look.place - self.last.place) < 0.015
        weight = max(look.worth, 1e-3) * (0.4 if repeated else 1)
        self.looks.append(look)
        self.evidence += weight
        self._indices += weight * look.reading.indices
        self._suits += weight * look.reading.suits

    @property
    def last(self) -> Look:
        return self.looks[-1]

    @property
    def quad(self) -> Quad:
        return self.last.reading.quad

    @property
    def indices(self) -> Floats:
        return self._indices / self.evidence

    @property
    def suits(self) -> Floats:
        return self._suits / self.evidence

    def likeness(self, reading: Reading) -> float:
        """The probability that this reading names the same card."""
        return float(self.indices @ reading.indices) * float(self.suits @ reading.suits)

    @property
    def velocity(self) -> Point | None:
        """None until it has been watched for long enough to tell."""
        last = self.last
        earlier = next((look for look in reversed(self.looks) if last.t - look.t >= SPEED_OVER_S), None)
        if earlier is None and len(self.looks) > 1 and norm(last.place - self.looks[0].place) > 0.08:
            earlier = self.looks[0]
        return (last.place - earlier.place) / max(last.t - earlier.t, 1e-3) if earlier else None

    @property
    def stopped(self) -> bool:
        velocity = self.velocity
        return velocity is not None and norm(velocity) < STILL_SPEED

    def drift(self, t: float) -> Point:
        """How far it has probably moved since its last look."""
        velocity = self.velocity
        return point(0, 0) if velocity is None or self.stopped else velocity * min(t - self.last.t, COAST_S)

    def journey(self) -> list[Look]:
        return [look for look in self.looks if look.t >= self.first.t]

    def near_since(self, distance: float) -> float:
        """Since when it has been within this distance of where it is now."""
        since = self.last.t
        for look in reversed(self.journey()):
            if norm(look.place - self.last.place) > distance:
                break
            since = look.t
        return since

    def free_since(self) -> float | None:
        """Since when its own hand has been off it. A hand that comes from across the table is somebody else's."""
        journey = self.journey()
        own = geometry.unit(sum((look.reading.arm for look in journey[:6]), point(0, 0)))
        since = None
        for look in reversed(journey):
            if look.reading.held > 0.35 and float(look.reading.arm @ own) > -0.4:
                break
            since = look.t
        return since
