"""Sees a slap: soon after a seat's card, its empty hand covers the middle, stays a moment, and takes nothing."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from referee.inputs import Slap
from vision.geometry import Point, norm, point
from vision.tracking.arrival import Surroundings, seat_along
from vision.tracking.pile import PileWatch
from vision.tracking.reports import Landed, Reports

COVERING = 0.07
"""The shares of the top cards that a flat hand hides, added together."""
STAYS_S = 0.18
"""A hand that is gone sooner was only passing over."""
HELD_DOWN_S = 1.2
"""Nobody takes this long over a take-back, so the slap is reported without waiting for the hand to go."""
AFTER_CARD_S = 3.0
"""A hand that comes later than this after its seat's last card is tidying up."""
APPROACH_S = 0.25
"""Movement this long before the piles were covered is that hand on its way."""
CLEAR_ARM = 0.25
"""An arm this clear names the seat without help from that movement."""
KEPT_MOVEMENTS = 30
"""More than APPROACH_S holds at the fastest rate that frames are taken."""


@dataclass
class _Visit:
    """Something has come over these piles."""

    since: float
    tops: dict[PileWatch, Landed]
    approach: Point
    """From the middle towards where things were moving just before."""
    may_be_slap: bool


class SlapWatch:
    def __init__(self, reports: Reports) -> None:
        self._reports = reports
        self._movements: deque[tuple[float, Point]] = deque(maxlen=KEPT_MOVEMENTS)
        self._visit: _Visit | None = None

    def moved(self, t: float, place: Point) -> None:
        self._movements.append((t, place))

    def watch(self, t: float, piles: Sequence[PileWatch], around: Surroundings, *, card_in_hand: bool) -> None:
        hidden = {pile: pile.top for pile in piles if pile.top and pile.top.track.imprint and not pile.intact}
        visit = self._visit
        if visit is None:
            if sum(pile.hidden for pile in hidden) >= COVERING:
                recent = [place - _middle(piles) for at, place in self._movements if t - at <= APPROACH_S]
                self._visit = _Visit(t, hidden, sum(recent, point(0, 0)) / max(len(recent), 1), not card_in_hand)
            return
        if t - visit.since < STAYS_S:  # It is still arriving. A hand that comes later is somebody else's.
            visit.tops |= hidden
        covered = sum(pile.hidden for pile in hidden if pile in visit.tops) >= COVERING
        visit.may_be_slap &= not card_in_hand and all(
            p.top is top or top not in p.cards for p, top in visit.tops.items()
        )
        if visit.may_be_slap and t - visit.since >= (HELD_DOWN_S if covered else STAYS_S):
            visit.may_be_slap = False
            self._report(visit, piles, around)
        if not covered:
            self._visit = None

    def _report(self, visit: _Visit, piles: Sequence[PileWatch], around: Surroundings) -> None:
        looks = [
            look for top in visit.tops.values() for look in top.track.looks if 0 <= look.t - visit.since < 2 * STAYS_S
        ]
        arm = sum((look.reading.arm for look in looks), point(0, 0)) / max(len(looks), 2)
        seat = seat_along(_middle(piles), arm if norm(arm) > CLEAR_ARM else arm + visit.approach, around)
        played = [card.landing.t for pile in piles for card in pile.cards if card.landing.seat in (seat, None)]
        took_back = any(top not in pile.cards and top.landing.seat in (seat, None) for pile, top in visit.tops.items())
        if seat and played and not took_back and visit.since - max(played) <= AFTER_CARD_S:
            self._reports.send(Slap(id=self._reports.next_id(), t=visit.since, seat=seat, by_camera=True))


def _middle(piles: Sequence[PileWatch]) -> Point:
    return sum((pile.place for pile in piles), point(0, 0)) / len(piles)
