"""Which calls get a replay, and what it shows."""

from collections import deque

import numpy as np

from referee.deal.calls import Call, Event, Ruling
from referee.deal.races import is_race
from speedref.matchlog.records import Moment
from vision.geometry import Point

BEFORE_S, AFTER_S = 1.0, 0.6
REPLAY_SIDE_PX = 1280
AROUND_A_PILE = 1.35
"""How far a replay looks to each side of the pile, in card lengths."""
Focus = tuple[float, float, float, float]
WHOLE_PICTURE: Focus = (0.0, 0.0, 1.0, 1.0)
_MOMENTS = {Ruling.ILLEGAL: Moment.FOUL, Ruling.UNSURE: Moment.DOUBT, Event.WIN: Moment.FINISH}


class MomentPicker:
    def __init__(self) -> None:
        self._covered: deque[tuple[str, int, Moment]] = deque(maxlen=64)

    def new_moment(self, match: str, call: Call) -> Moment | None:
        """Takes each call in turn. A correction shares the replay of the call that it replaces."""
        if moment := Moment.RACE if is_race(call) else _MOMENTS.get(call.ruling or call.event):
            self._covered.append((match, call.id, moment))
        return None if (match, call.replaces, moment) in self._covered else moment


def focus_on(place: Point, card_px: float, size: tuple[int, ...]) -> Focus:
    """`place` is the pile's, as shares of a picture of that size."""
    sides = np.minimum(2 * AROUND_A_PILE * card_px / np.array(size), 1)
    left, top = np.clip(place - sides / 2, 0, 1 - sides)
    return float(left), float(top), float(sides[0]), float(sides[1])
