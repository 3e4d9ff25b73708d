"""Remembers where each seat's hands have lately been, to tell when a reach began and whether it was a slap."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from referee.cards import Seat
from vision.geometry import along, as_complex
from vision.observing.observation import ON_PILE, Observation
from vision.seating import TOWARDS
from vision.tracking.play.features import NEAR

KEPT_S = 3.0
"""How long hands are remembered: the longest reach, and the time that it can take to be sure of its card."""
UNSEEN_REACH_S = 0.15
"""A hand has been on its way for this long when it is first seen to move."""
STILL = 0.1
"""A hand that has come no nearer than this, in card lengths, has stood still."""
STILL_S = 0.1
"""A hand that has stood still for this long is not on its way."""
SLAP_S = 0.18
"""An empty hand that stays on the middle for this long has slapped it."""
HOLDS_A_CARD = 0.5
"""A hand that is likelier than this to hold a face-up card, over its stay, has come to play and not to slap."""


class _Tip(NamedTuple):
    """The fingertips of one hand."""

    seat: Seat
    place: complex
    holding: float
    """The probability that they hold a face-up card."""


class _Moment(NamedTuple):
    """The hands of one observation."""

    t: float
    tips: list[_Tip]


class Reaches:
    """A hand belongs to the seat that its arm leads to."""

    def __init__(self, seats: Sequence[Seat]) -> None:
        self._seats, self._towards = seats, [as_complex(TOWARDS[seat]) for seat in seats]
        self._moments: deque[_Moment] = deque()
        self._places: list[complex] = []

    def see(self, seen: Observation) -> None:
        """Takes the hands of the next observation."""
        self._places = [as_complex(pile.place) for pile in seen.piles]
        middle, tips = sum(self._places) / len(self._places), []
        for hand in seen.hands:
            tip = as_complex(hand.tip)
            shoulder = tip + NEAR * as_complex(hand.arm) - middle
            leans = [along(shoulder, way) for way in self._towards]
            tips.append(_Tip(self._seats[leans.index(max(leans))], tip, hand.face))
        self._moments.append(_Moment(seen.t, tips))
        while seen.t - self._moments[0].t > KEPT_S:
            self._moments.popleft()

    def set_off(self, seat: Seat, pile: int, landed: float) -> float:
        """Returns when that seat's hand began its last unbroken move towards the pile."""
        began, furthest = landed, 0.0
        backwards = (moment for moment in reversed(self._moments) if moment.t <= landed)
        for t, away, _ in _nearest(backwards, seat, [self._places[pile]]):
            if away < NEAR and (away > furthest + STILL or away < ON_PILE / 2):
                began, furthest = t, away
            elif began - t > STILL_S:
                break
        return began - UNSEEN_REACH_S

    def slap(self, seat: Seat, after: float) -> float | None:
        """Returns when that seat's hand, having drawn back after that time, came to the middle empty and stayed."""
        middle = sum(self._places) / len(self._places)
        drawn_back, came, holdings = False, 0.0, list[float]()
        since = (moment for moment in self._moments if moment.t >= after)
        for t, away, holding in _nearest(since, seat, [*self._places, middle]):
            if away > ON_PILE:
                drawn_back, holdings = True, []
            elif drawn_back:
                came = came if holdings else t
                holdings.append(holding)
                if t - came >= SLAP_S:
                    return came if fmean(holdings) <= HOLDS_A_CARD else None
        return None


def _nearest(moments: Iterable[_Moment], seat: Seat, places: Sequence[complex]) -> Iterator[tuple[float, float, float]]:
    """Yields each moment's time, how near that seat's hand then was to any of those places, and its `holding`."""
    for t, tips in moments:
        own = [(abs(tip.place - place), tip.holding) for tip in tips if tip.seat is seat for place in places]
        away, holding = min(own) if own else (NEAR, 0.0)
        yield t, away, holding
