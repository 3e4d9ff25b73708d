"""Weighs the spotter's word on who acted by whose hands were at the pile.

Where arms cross, the spotter can give a card to a seat that has no hand anywhere near.
"""

from collections import deque
from collections.abc import Sequence

import numpy as np

from referee.cards import Seat
from vision.geometry import Floats, along
from vision.tracking.play.features import HandRow, Tick
from vision.tracking.play.spots import REACH
from vision.tracking.play.spotter import WINDOW, Spotted, directions_of

WITHIN_REACH = 1.5
"""In card lengths. Fingertips that stay further from a pile lay no card on it."""
LEAST_LEAN = 0.3
"""The cosine of the widest angle between an arm and its seat. An arm from a corner may be either neighbour's."""
ABSENT = 0.2
"""What a seat's odds are multiplied by if no hand of its own was seen. The hand finder does miss some."""
_SAME_ACT = (abs(np.arange(WINDOW)[:, None] - np.arange(WINDOW)) <= REACH).astype(np.float32)
"""(ticks, ticks): 1 where a hand in one tick may have acted in the other."""


class Presence:
    """Which seats have had a hand at each pile, in the spotter's window."""

    def __init__(self, seats: Sequence[Seat], piles: int) -> None:
        self._towards: list[complex] = directions_of(seats).tolist()
        self._present = deque([[[False] * len(seats)] * piles] * WINDOW, maxlen=WINDOW)

    def weighed(self, ticks: Sequence[Tick], spotted: Spotted) -> Spotted:
        """Takes the next ticks, and returns what was spotted in them with the absent seats less likely."""
        self._present.extend([self._seats_of(hands) for hands in tick.hands] for tick in ticks)
        present = np.array(self._present, np.float32)
        around = _SAME_ACT.dot(present.reshape(WINDOW, -1)).reshape(present.shape)
        seats: Floats = np.where(around > 0, spotted.seats, ABSENT * spotted.seats)
        return spotted._replace(seats=seats / seats.sum(axis=-1, keepdims=True))

    def _seats_of(self, rows: Sequence[object]) -> list[bool]:
        """Returns whether each seat may own one of the hands that are within reach of a pile."""
        arms = [row.arm for row in rows if isinstance(row, HandRow) and abs(row.offset) < WITHIN_REACH]
        return [any(along(arm, way) > LEAST_LEAN for arm in arms) for way in self._towards]
