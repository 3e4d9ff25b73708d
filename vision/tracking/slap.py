"""Sees a slap: soon after a seat's card, its empty hand covers the middle, stays a moment, and changes nothing."""

from collections import deque
from collections.abc import Sequence

from referee.inputs import Slap
from vision.geometry import Point, point
from vision.tracking.arrival import Surroundings, seat_along
from vision.tracking.pile import PileWatch
from vision.tracking.reports import Landed, Reports

COVERING = 0.07
"""The shares of the top cards that a flat hand hides, added together."""
STAYS_S = 0.18
HELD_DOWN_S = 1.2
"""Nobody takes this long over a take-back, so the slap is reported without waiting for the hand to go."""
AFTER_CARD_S = 3.0
APPROACH_S = 0.25


class SlapWatch:
    def __init__(self, reports: Reports) -> None:
        self._reports = reports
        self._movements: deque[tuple[float, Point]] = deque(maxlen=30)
        self._since: float | None = None
        self._from = point(0, 0)
        self._tops: list[Landed | None] = []
        self._empty_handed = False

    def moved(self, t: float, place: Point) -> None:
        self._movements.append((t, place))

    def watch(self, t: float, piles: Sequence[PileWatch], around: Surroundings, *, card_in_hand: bool) -> None:
        tops = [pile.top for pile in piles]
        covered = sum(pile.hidden for pile in piles if pile.top and pile.top.track.imprint) >= COVERING
        middle = sum((pile.place for pile in piles), point(0, 0)) / len(piles)
        if self._since is None:
            if covered:
                approach = [place - middle for at, place in self._movements if t - at <= APPROACH_S]
                self._from = sum(approach, point(0, 0)) / max(len(approach), 1)
                self._since, self._tops, self._empty_handed = t, tops, not card_in_hand
            return
        self._empty_handed &= not card_in_hand and tops == self._tops
        if self._empty_handed and t - self._since >= (HELD_DOWN_S if covered else STAYS_S):
            self._empty_handed = False
            looks = [look for top in tops if top for look in top.track.looks if look.t >= self._since]
            arms = sum((look.reading.arm for look in looks), point(0, 0)) / max(len(looks), 2)
            seat = seat_along(middle, self._from + 1.5 * arms, around)
            played = [c.landing.t for pile in piles for c in pile.cards[-3:] if c.landing.seat in (seat, None)]
            if seat and played and self._since - max(played) <= AFTER_CARD_S:
                self._reports.send(Slap(id=self._reports.next_id(), t=self._since, seat=seat, by_camera=True))
        if not covered:
            self._since = None
