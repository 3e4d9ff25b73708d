"""The ways of holding a card while it is played."""

from dataclasses import dataclass, field
from enum import Enum, auto
from random import Random

from speedref.simulator.players.stage import RELAXED, Arm
from vision.geometry import CARD_WIDTH, Point, point
from vision.seating import TOWARDS

FLAT, PINCHED = 0.0, 1.0
"""Curls of the fingers."""
SNAP_TILT_RAD = (0.9, 1.25)


class Grip(Enum):
    FINGERTIPS = auto()
    """By the near end, with most of the face in view."""
    PALM = auto()
    """Under the hand, which hides most or all of it."""
    PINCH = auto()
    """At the side or the near corner, with the hand beside the card."""
    SNAP = auto()
    """Tilted, until it is snapped flat on the pile."""


@dataclass(frozen=True)
class Hold:
    """One use of a grip."""

    grip: Grip
    depth: float
    """As for `Arm.grip`: the fingertips are beyond the card's middle when it is negative."""
    curl: float = RELAXED
    offset: Point = field(default_factory=lambda: point(0, 0))
    """In card lengths."""
    tilt: float = 0.0

    def tip(self, arm: Arm, place: Point) -> Point:
        """Where the fingertips are when the card is at `place`."""
        return arm.grip(place, self.depth) + self.offset


def hold_for(grip: Grip, arm: Arm, rng: Random) -> Hold:
    if grip is Grip.PALM:
        return Hold(grip, -rng.uniform(0.55, 1.1) / arm.room, 0.15, arm.outwards * rng.gauss(0, 0.07))
    if grip is Grip.PINCH:
        across = CARD_WIDTH / arm.room
        side = arm.outwards * across * rng.uniform(0.28, 0.42)
        return Hold(grip, 0, PINCHED, side + TOWARDS[arm.seat] * arm.room * rng.uniform(-0.1, 0.4))
    if grip is Grip.SNAP:
        return Hold(grip, rng.uniform(0.05, 0.2), 0.75, tilt=rng.uniform(*SNAP_TILT_RAD))
    return Hold(grip, rng.uniform(0.08, 0.38))
