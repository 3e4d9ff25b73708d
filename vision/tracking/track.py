"""One physical card, from its first appearance in a hand until it is buried or carried away."""

import math
from collections import deque
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from referee.cards import JACK, SUITS
from vision import geometry
from vision.geometry import Floats, Point, Quad, norm, point
from vision.lettering import INDICES
from vision.reader import Reading
from vision.tracking.motion import Imprint

HELD, TOUCHED = 0.5, 0.35
"""A reading's `held` above which a hand is likely over the card, and below which it surely is not."""
BARE, COVERED, BURIED = 0.4, 0.5, 0.7
"""A reading's `covered` below which no card lies on it, from which one likely does, and above which one surely does."""
WELL_READ = 0.3
"""The `worth` of a look that is sharp and nearly whole."""
SAME_NAME = 0.5
"""The `likeness` from which two readings are taken to name one card."""
SAME_ARM = 0.35
"""The product of two arm directions from which they are taken for one arm."""
JUST_SEEN_S = 0.1
"""A card seen this recently is still being followed, though a frame or two may have missed it."""
STILL_SPEED = 1.2
"""In card lengths a second. Slower than this, a card has stopped: the reader's outline wobbles by nearly as much."""
SPEED_OVER_S = 0.03
"""Over any less time, the outline's wobble would pass for speed."""
WOBBLE = 0.08
"""How far the outline of a still card can wander when it lies white on white."""
SETTLING_S = 0.35
"""A card that was in the same place longer ago than this was only passing over it."""
BRAKING_S, LONGEST_BRAKING = 0.05, 0.9
"""A reaching hand stops within this much time at its present speed, and this distance."""
COAST_S = 0.05
"""How far ahead a card's last speed is trusted."""
OUTLINE_SIZE, OUTLINE_SPREAD = 1.03, 0.07
"""A good outline is this much larger than its card, give or take the second."""
SIZE_SLACK = 0.13
"""An outline that is further than this from a card's size has taken in part of another card, or lost part of one."""
UNMOVED, REPEAT_WEIGHT = 0.015, 0.4
"""Looks at a card that has moved less than this repeat each other, right or wrong, and so count for less."""
HELD_WEIGHT, HELD_AT_REST_WEIGHT = 0.3, 0.04
"""Fingers hide the same pips in every frame, so many such looks must not outvote a few in the open."""
PLAIN_NAME, PLAIN_LOOKS, DOUBTFUL_LOOKS = 0.93, 4, 14
"""A name with this share of the votes is settled after a few looks in the open. Any other takes more."""
KEPT_LOOKS = 90
"""A second and a half at 60 frames a second, which is longer than any journey."""
SETTING_OUT_LOOKS = 6
"""So early in a journey, no other hand has come near the card."""
OTHER_HAND = -0.4
"""The product with its own arm below which a hand comes from across the table."""


_SAME_RANK = np.eye(len(INDICES))
_SAME_RANK[JACK - 1 :, JACK - 1 :] = np.maximum(_SAME_RANK[JACK - 1 :, JACK - 1 :], 0.25)
_SAME_SUIT = np.array([[1 if a == b else 0.35 if (a in "DH") == (b in "DH") else 0.03 for b in SUITS] for a in SUITS])


def likeness(indices: Floats, suits: Floats, reading: Reading) -> float:
    """From 0 to 1: whether this could be the same card. In a blur, courts look alike, and so do suits of one colour."""
    return float(indices @ _SAME_RANK @ reading.indices) * float(suits @ _SAME_SUIT @ reading.suits)


@dataclass(frozen=True)
class Look:
    """A reading of one face in one frame."""

    t: float
    reading: Reading
    place: Point
    size: float
    usual_size: float
    """Of a card that lies on the nearest pile."""

    @classmethod
    def of(cls, reading: Reading, t: float, card_px: float, usual_size: float = 1.0) -> "Look":
        return cls(
            t, reading, geometry.centre(reading.quad) / card_px, geometry.length(reading.quad) / card_px, usual_size
        )

    @property
    def in_the_open(self) -> bool:
        """Well read, with no hand on it."""
        return self.reading.held < TOUCHED and self.worth > WELL_READ

    @cached_property
    def worth(self) -> float:
        """From 0 to 1: how much this look should count towards the card's name."""
        reading = self.reading
        misfit = max(abs(self.size / self.usual_size - OUTLINE_SIZE) - OUTLINE_SPREAD, 0) / SIZE_SLACK
        clarity = float(reading.indices.max()) ** 2
        return (
            reading.face * (1 - 0.8 * reading.covered) * (1 - 0.3 * reading.held) * clarity * math.exp(-2 * misfit**2)
        )


class Track:
    def __init__(self, look: Look) -> None:
        self.looks: deque[Look] = deque(maxlen=KEPT_LOOKS)
        self.first = look
        """The start of its latest journey."""
        self.from_pile = False
        """Whether that journey began on a pile."""
        self.imprint: Imprint | None = None
        self.evidence = 0.0
        """The number of perfect looks that all its looks add up to."""
        self._indices, self._suits = np.zeros(len(INDICES)), np.zeros(len(SUITS))
        self._open_looks = 0
        self.add(look)

    def add(self, look: Look) -> None:
        repeated = bool(self.looks) and norm(look.place - self.last.place) < UNMOVED
        weight = max(look.worth, 1e-3) * (REPEAT_WEIGHT if repeated else 1)
        self.looks.append(look)
        self.evidence += weight
        if look.reading.held > HELD:
            weight *= HELD_AT_REST_WEIGHT if self.imprint else HELD_WEIGHT
        else:
            self._open_looks += 1
        self._indices += weight * look.reading.indices
        self._suits += weight * look.reading.suits
        for stale in ("indices", "suits", "arm", "velocity", "stopped"):
            vars(self).pop(stale, None)

    def leave_pile(self) -> None:
        self.first, self.from_pile, self.imprint = self.last, True, None
        vars(self).pop("arm", None)

    @property
    def well_known(self) -> bool:
        """More looks would not change its name."""
        return self._open_looks >= (PLAIN_LOOKS if self.indices.max() > PLAIN_NAME else DOUBTFUL_LOOKS)

    @property
    def last(self) -> Look:
        return self.looks[-1]

    @property
    def quad(self) -> Quad:
        return self.last.reading.quad

    @cached_property
    def indices(self) -> Floats:
        shares: Floats = self._indices / self._indices.sum()
        return shares

    @cached_property
    def suits(self) -> Floats:
        shares: Floats = self._suits / self._suits.sum()
        return shares

    def likeness(self, reading: Reading) -> float:
        return likeness(self.indices, self.suits, reading)

    @cached_property
    def arm(self) -> Point:
        """Towards the elbow of the hand that it set out in. Short if that was not clear."""
        looks = self.journey()[:SETTING_OUT_LOOKS]
        return sum((look.reading.arm for look in looks), point(0, 0)) / len(looks)

    @cached_property
    def velocity(self) -> Point | None:
        """None until it has been watched for long enough to tell."""
        last = self.last
        earlier = next((look for look in reversed(self.looks) if last.t - look.t >= SPEED_OVER_S), None)
        if earlier is None and len(self.looks) > 1 and norm(last.place - self.looks[0].place) > WOBBLE:
            earlier = self.looks[0]
        return (last.place - earlier.place) / max(last.t - earlier.t, 1e-3) if earlier else None

    @cached_property
    def stopped(self) -> bool:
        velocity = self.velocity
        if velocity is None:
            return False
        return norm(velocity) < STILL_SPEED or self.last.t - self.near_since(WOBBLE) >= 2 * SPEED_OVER_S

    def drift(self, t: float) -> Point:
        """How far it has probably moved since its last look."""
        velocity = self.velocity
        return point(0, 0) if velocity is None or self.stopped else velocity * min(t - self.last.t, COAST_S)

    @property
    def destination(self) -> Point:
        """Where it would come to rest."""
        velocity = self.velocity
        onward = point(0, 0) if velocity is None or self.stopped else velocity * BRAKING_S
        place: Point = self.last.place + geometry.unit(onward) * min(norm(onward), LONGEST_BRAKING)
        return place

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

    def reached_at(self, distance: float) -> float:
        """When it first came within this distance of where it is now. Later looks may have wandered off and back."""
        last = self.last
        here = (look.t for look in self.journey() if norm(look.place - last.place) <= distance)
        return min(self.near_since(distance), next(t for t in here if last.t - t <= SETTLING_S))

    def free_since(self) -> float | None:
        """Since when its own hand has been off it. A hand that comes from across the table is somebody else's."""
        journey = self.journey()
        own = geometry.unit(self.arm)
        since = None
        for look in reversed(journey):
            if look.reading.held > TOUCHED and float(look.reading.arm @ own) > OTHER_HAND:
                break
            since = look.t
        return since
