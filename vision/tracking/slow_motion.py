"""Turns a recording's own seconds into those of the table and back, since races and stalls are ruled by the clock.

Slow players cannot be told from a film at half speed, and a wrong guess would turn a foul into a lost race. So a
recording is taken for slow motion only when its hands are slower than anybody's, and it has the frames to show it.
"""

import math
from bisect import bisect_right
from collections import deque
from statistics import median_low
from typing import NamedTuple

from vision.geometry import as_complex
from vision.observing.observation import ON_PILE, Observation

SLOWEST_HAND = 5.0
"""A top speed in card lengths a second, about half a metre. Players reach at 7 to 17, and slow ones at over 5."""
FASTEST_HAND = 17.0
"""Hands that all seem faster than this are in a part of the film that has been slowed less than was thought."""
REACHES = 4
"""So many reaches in a row must be outside those speeds."""
TIMED_OVER_S = 0.15
"""A speed is measured over this long, so that the jitter of the fingertips adds little."""
STEADY_LOOKS = 3
"""A speed counts if most of so many looks give it, since the fingertips are now and then misplaced."""
LONGEST_LOOK_S = 1 / 20
"""Slow motion plays at 24 frames a second or more. With fewer, it is a dim webcam, which smears a quick hand away."""
SAME_HAND = 1.2
"""A hand is within this many card lengths of where it was at the last look."""
LEAST_REACH = 1.5
"""A hand that was followed over fewer card lengths may have been missed while it was quickest."""
MOST_SLOWDOWN = 8
"""That of a phone which films at 240 frames a second."""


class _Stretch(NamedTuple):
    """A part of the recording that runs at one speed, by when it begins."""

    in_film: float
    in_life: float
    slowdown: float


class _Trail:
    """One hand, from look to look."""

    def __init__(self, t: float, tip: complex) -> None:
        self.top_speed = 0.0
        self.tip = tip
        """Where its fingers were last seen."""
        self._steps = deque([(t, tip)])
        self.has_arrived = False
        """It has come to a pile from afar."""
        self._speeds: deque[float] = deque(maxlen=STEADY_LOOKS)
        self._furthest = 0.0

    def ends_a_reach(self, t: float, tip: complex, from_pile: float) -> bool:
        """Takes its next place, and tells whether it has now come to a pile from afar and drawn back."""
        self.tip = tip
        self._steps.append((t, tip))
        while t - self._steps[1][0] >= TIMED_OVER_S:
            self._steps.popleft()
        then, before = self._steps[0]
        if t - then >= TIMED_OVER_S:
            self._speeds.append(abs(tip - before) / (t - then))
            self.top_speed = max(self.top_speed, median_low(self._speeds))
        self._furthest = max(self._furthest, from_pile)
        self.has_arrived |= from_pile < ON_PILE and self._furthest > LEAST_REACH
        return self.has_arrived and from_pile > LEAST_REACH


class FilmClock:
    """Keeps a recording's time. `slowdown` is how many times slower than life it runs.

    Where that is not given it is 1, until the hands move more slowly than any player's. It is then doubled until they
    do not, and halved again if they become too quick, as when a phone slows only the middle of a clip.
    """

    def __init__(self, slowdown: float | None = None) -> None:
        self._given = slowdown is not None
        self._stretches = [_Stretch(0.0, 0.0, slowdown or 1.0)]
        self._speeds: deque[float] = deque(maxlen=REACHES)
        self._trails: list[_Trail] = []
        self._seen_at = -math.inf

    @property
    def found_slow(self) -> bool:
        """Whether any of the recording has been taken for slow motion."""
        return len(self._stretches) > 1

    def in_life(self, t: float) -> float:
        """The time at the table, for that time in the film."""
        stretch = self._stretches[bisect_right(self._stretches, t, lo=1, key=lambda one: one.in_film) - 1]
        return stretch.in_life + (t - stretch.in_film) / stretch.slowdown

    def in_film(self, t: float) -> float:
        """The time in the film, for that time at the table."""
        stretch = self._stretches[bisect_right(self._stretches, t, lo=1, key=lambda one: one.in_life) - 1]
        return stretch.in_film + (t - stretch.in_life) * stretch.slowdown

    def see(self, seen: Observation | None) -> None:
        """Takes the latest observation, whose time is the table's."""
        if self._given or seen is None or seen.t <= self._seen_at or not seen.piles:
            return
        if seen.t - self._seen_at > LONGEST_LOOK_S:
            self._trails = []
        self._seen_at = seen.t
        self._follow_hands(seen)
        if len(self._speeds) < REACHES:
            return
        slowdown = self._stretches[-1].slowdown
        too_slow = max(self._speeds) < SLOWEST_HAND and slowdown < MOST_SLOWDOWN
        too_quick = min(self._speeds) > FASTEST_HAND and slowdown > 1
        if too_slow or too_quick:
            self._stretches.append(_Stretch(self.in_film(seen.t), seen.t, slowdown * (2 if too_slow else 0.5)))
            self._speeds.clear()
            self._trails = []

    def _follow_hands(self, seen: Observation) -> None:
        """Notes the top speed of each reach that ends."""
        unmatched, self._trails = self._trails, []
        piles = [as_complex(pile.place) for pile in seen.piles]
        for hand in seen.hands:
            tip = as_complex(hand.tip)
            distances = [abs(trail.tip - tip) for trail in unmatched]
            if not distances or min(distances) > SAME_HAND:
                self._trails.append(_Trail(seen.t, tip))
                continue
            trail = unmatched.pop(distances.index(min(distances)))
            if trail.ends_a_reach(seen.t, tip, min([abs(tip - pile) for pile in piles])):
                self._speeds.append(trail.top_speed)
            else:
                self._trails.append(trail)
        self._speeds.extend([trail.top_speed for trail in unmatched if trail.has_arrived])
