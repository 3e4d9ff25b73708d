"""One pile as the camera knows it: where it is, which cards lie on it, and when it was last in plain sight.

A card joins the pile in two steps. When it stops there it is reported at once, so that a good play gets its light
with no wait. Only when the hand has left it is it `let_go`, which is what a buzz or a win needs.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

from referee.flips import LULL_S
from referee.inputs import Landing, Origin
from vision.geometry import Image, Point, norm, unit
from vision.tracking import arrival
from vision.tracking.arrival import TURN_OVER_S, Surroundings
from vision.tracking.matching import SAME_NAME
from vision.tracking.motion import Imprint
from vision.tracking.reports import Landed, Reports
from vision.tracking.track import Track

ON_PILE = 0.85
"""A card that is left within this distance of the pile's middle is on the pile."""
SQUARELY_ON = 0.42
"""One that is still in the hand counts as down only this close in, and no larger than RAISED."""
RAISED = 1.08
CARRIED_OFF = 0.7
TURNED_BACK = 0.25
NEARLY_STOPPED = 3.0
"""In card lengths a second: this slow, a hand is within a frame or two of the pile."""
INTACT = 0.02
"""The share of a top card that may look different while it still counts as untouched."""
LET_GO_S, DOUBTFUL_LET_GO_S = 0.03, 0.13
APPEARED_S = 0.25
"""A card that nobody was seen to bring must lie in plain sight this long."""
STACKING_S = 0.005
"""The least by which a card is timed after the one under it."""
DEAD_HEAT_S = 0.08
"""Landing times this close could be the wrong way round."""
RACE_LEAD_S = 0.15
"""The usual lead of the first card in a race, for one that was seen only after the second was taken back."""


class PileWatch:
    def __init__(self, number: int, place: Point, reports: Reports) -> None:
        self.number, self.place, self._reports = number, place, reports
        self.spare: Point | None = None
        self.spare_stirred_at = -math.inf
        self.size = 1.0
        """Of a card lying here: a tilted camera sees one pile larger than the other."""
        self.cards: list[Landed] = []
        """Bottom first."""
        self.hidden = 1.0
        """The share of the top card that looks different from when it was last seen clearly."""
        self.seen_at = 0.0
        self._lifted: tuple[Landing, float] | None = None
        """The last card to be taken back, and when."""

    @property
    def top(self) -> Landed | None:
        return self.cards[-1] if self.cards else None

    @property
    def intact(self) -> bool:
        return self.hidden <= INTACT

    @property
    def settled(self) -> bool:
        """Nothing more is to be learnt from looking at it as it is."""
        return self.top is None or (self.intact and self.top.track.well_known)

    def glance(self, image: Image, t: float) -> None:
        imprint = self.top.track.imprint if self.top else None
        self.hidden = imprint.changed(image) if imprint else 1.0
        if self.intact:
            self.seen_at = t

    def shift(self, by: Point) -> None:
        """The pile has been pushed, or the camera knocked."""
        self.place = self.place + by
        self.spare = None if self.spare is None else self.spare + by
        for landed in self.cards:
            landed.place = landed.place + by

    def offer(self, track: Track, around: Surroundings) -> bool:
        """Takes a loose card that has just been seen, if it has come down here."""
        look, distance = track.last, norm(track.last.place - self.place)
        if distance > ON_PILE or track.evidence < 0.5:
            return False
        way = norm(arrival.travelled(track))
        if way >= arrival.SEEN_TRAVELLING and arrival.was_brought(track):
            placed = track.stopped and distance <= SQUARELY_ON and look.size <= RAISED * self.size
            placed &= look.reading.covered < 0.5
            sliding = distance <= SQUARELY_ON < way and arrival.released_at(track) is not None
            down = placed or sliding or self._is_let_go(track)
        else:
            lying = self._is_let_go(track) and look.t - track.near_since(0.06) >= APPEARED_S
            down = lying and look.reading.covered < 0.5 and track.evidence > 1.5
        if down and (known := self._known_as(track)):
            known.track, known.place = track, look.place
        elif down:
            self._land(track, arrival.touched_at(track), around)
        return down

    def _known_as(self, appeared: Track) -> Landed | None:
        """What seems new may be a card that was lost for a moment, nudged, or only glimpsed on its way in."""
        top, first = self.top, appeared.first
        if top and not top.landing.let_go and 0 < first.t - top.track.last.t < 0.3:
            alike = top.track.likeness(appeared.last.reading) >= SAME_NAME or float(top.track.arm @ appeared.arm) > 0.3
            if alike and norm(first.place - top.track.last.place) < 0.35:
                return top
        if arrival.was_brought(appeared):
            return None
        near_top = reversed(self.cards[-3:])
        same = next((c for c in near_top if c.track.likeness(appeared.last.reading) >= SAME_NAME), None)
        # It may also be the card under a top that a hand has just taken away unseen.
        handled = top is not None and top.track.last.reading.held > 0.5 and first.t - top.track.last.t < 0.4
        glimpsed = (c for c in reversed(self.cards[-2 if handled else -1 :]) if c.track.imprint is None)
        return same or next(glimpsed, None)

    def adopt(self, track: Track, around: Surroundings) -> bool:
        """Takes a card that vanished on its way in, if the pile has not been seen without it since."""
        taken = self._vanished_here(track) and self.seen_at <= track.last.t and not self.intact
        if taken := taken and not (self.top and self.top.landing.t > track.last.t):
            self._land_unseen(track, around, by=track.last.t + 0.2)
        return taken

    def slip_under(self, track: Track, around: Surroundings) -> bool:
        """Takes a card that vanished on its way in, ahead of the card that has just landed over it."""
        top, lost = self.cards[-1], track.last
        took_over = 0 < top.track.first.t - lost.t < 0.08 and norm(top.track.first.place - lost.place) < 0.7
        arms = float(track.arm @ top.track.arm)
        another = arms < -0.1 or (not took_over and (arms < 0.4 or lost.t < top.track.first.t - 0.15))
        if not (self._vanished_here(track) and another and self.seen_at <= lost.t):
            return False
        if track.reached_at(0.3) > top.landing.t:
            # It came later, so it should be on top. Whatever became of it, the pile may not be as it seems.
            top.landing = replace(top.landing, hidden_s=math.inf)
            return False
        self.cards.pop()
        self._land_unseen(track, around, by=top.landing.t - STACKING_S)
        under = self.cards[-1].landing
        top.landing = replace(top.landing, t=max(top.landing.t, under.t + STACKING_S), hidden_s=0.0)
        self.cards.append(top)
        return True

    def _vanished_here(self, track: Track) -> bool:
        looks = track.journey()
        progress = [float(look.place @ unit(self.place - track.first.place)) for look in looks]
        if track.evidence < 0.6 or not arrival.was_brought(track) or progress[-1] < max(progress) - TURNED_BACK:
            return False
        may_be_hovering = track.stopped and track.free_since() is None
        closest = min(norm(self.place - place) for place in (track.destination, *(look.place for look in looks[-2:])))
        return closest <= (SQUARELY_ON if may_be_hovering else ON_PILE)

    def _land_unseen(self, track: Track, around: Surroundings, *, by: float) -> None:
        """Nobody saw it let go. Unless it had all but stopped right on the pile, it could be a feint and is no foul."""
        velocity, t = track.velocity, track.reached_at(0.13)
        still_coming = velocity is not None and norm(velocity) > NEARLY_STOPPED and track.last.t - t < 0.05
        t += 0.04 + 0.1 * norm(self.place - track.last.place) if still_coming else arrival.LAST_CRAWL_S
        self._land(track, min(t, by, arrival.released_at(track) or t), around)
        squarely = norm(self.place - track.last.place) < 0.75 * SQUARELY_ON and track.last.size <= RAISED * self.size
        if self.cards[-1].landing.origin is Origin.HAND and (still_coming or not squarely):
            self.cards[-1].landing = replace(self.cards[-1].landing, origin=Origin.UNSEEN)

    def review(self, image: Image, t: float, *, busy: bool) -> list[Track]:
        """Draws the conclusions from this frame's looks at the pile's own cards. Returns those that have left it.

        `busy` says that some other card may be over the top one.
        """
        gone = [landed for landed in self.cards[-3:] if landed.track.last.t == t and self._carried_off(landed)]
        under = [landed for landed in reversed(self.cards[-3:-1]) if landed.track.last.t == t]
        shown = next((landed for landed in under if self._uncovered(landed, image)), None)
        if shown and not self.intact:
            above = self.cards[self.cards.index(shown) + 1 :]
            unseen = [c for c in above if t - c.track.last.t > 0.1 and c not in gone]
            if len(unseen) + len(gone) >= len(above) and (
                norm(above[-1].place - shown.place) < 0.6 or t - above[-1].track.last.t > 0.25
            ):
                if not gone and self._was_under(above[-1], shown):
                    self._swap_top_two()
                else:
                    gone += unseen
        for landed in sorted(gone, key=self.cards.index, reverse=True):
            self._take_off(landed, t)
        if self.top and self.top.track.last.t == t:
            self._top_seen(self.top, image, t, busy=busy)
        for landed in self.cards:
            if landed.track.last.t == t or landed.has_news:
                self._reports.tell(landed, t)
        return [landed.track for landed in gone]

    def _land(self, track: Track, t: float, around: Surroundings) -> None:
        under, hidden_s = self.top, max(t - self.seen_at, 0.0)
        lull = under is not None and t - under.landing.t >= LULL_S
        reached_for = lull and t - self.spare_stirred_at < TURN_OVER_S
        origin = arrival.origin_of(track, self.spare, around, spare_reached_for=reached_for)
        seat = arrival.seat_of(track, around) if arrival.was_brought(track) or track.from_pile else None
        if not arrival.was_brought(track) and self._lifted and track.first.t - self._lifted[1] < 0.6:
            # It came to light as the card above was taken back, so it was there before that one.
            lifted, others = self._lifted[0], [other for other in around.seats if other is not self._lifted[0].seat]
            t, seat, hidden_s = lifted.t - RACE_LEAD_S, others[0] if len(others) == 1 else None, lifted.hidden_s
        if under:
            t = max(t, under.landing.t + STACKING_S)
        landing = Landing(
            id=self._reports.next_id(),
            t=t,
            pile=self.number,
            card=None,
            seat=seat,
            origin=origin,
            let_go=False,
            set_off=arrival.set_off_at(track),
            hidden_s=hidden_s,
        )
        self.cards.append(Landed(track, track.last.place, landing))
        self.hidden, self._lifted = 1.0, None

    def _is_let_go(self, track: Track) -> bool:
        """Fingertips on the very edge are easy to miss, so a card that looks raised or lies wide must wait longer."""
        since, look = track.free_since(), track.last
        plainly = look.size <= 1.05 * self.size and look.reading.held < 0.1 and norm(look.place - self.place) < 0.55
        return since is not None and look.t - since >= (LET_GO_S if plainly else DOUBTFUL_LET_GO_S) and track.stopped

    def _carried_off(self, landed: Landed) -> bool:
        looks = list(landed.track.looks)[-2:]
        reach = CARRIED_OFF if landed.landing.let_go else SQUARELY_ON
        away = all(
            norm(look.place - landed.place) > reach * share for look, share in zip(looks, (0.3, 1), strict=False)
        )
        return away and looks[-1].reading.held > 0.5 and norm(looks[-1].place - self.place) > reach

    @staticmethod
    def _uncovered(landed: Landed, image: Image) -> bool:
        """A few clear looks will do if it also looks as it did before it was covered. If not, it takes more."""
        track = landed.track
        needed = 6 if track.imprint and track.imprint.changed(image) > 3 * INTACT else 3
        looks = [look for look in list(track.looks)[-needed:] if track.last.t - look.t < 0.08 * needed]
        clear = [look for look in looks if look.reading.covered < 0.4 and look.reading.held < 0.5 and look.worth > 0.3]
        return len(clear) == needed

    def _was_under(self, top: Landed, shown: Landed) -> bool:
        """Two cards arrived together, the one that we timed first lies on top, and the other was not seen to leave."""
        close = shown is self.cards[-2] and top.landing.t - shown.landing.t < DEAD_HEAT_S
        return close and not top.landing.let_go and norm(top.track.last.place - top.place) < 0.1

    def _swap_top_two(self) -> None:
        """The clock and the stacking disagree, so neither is trusted with a buzz."""
        first, second = self.cards[-2:]
        earlier, later = first.landing.t, second.landing.t
        first.landing, second.landing = replace(first.landing, t=later, tied=True), replace(second.landing, t=earlier)
        self.cards[-2:] = second, first

    def _take_off(self, landed: Landed, t: float) -> None:
        track = landed.track
        in_place = [look for look in track.looks if norm(look.place - landed.place) < 0.08]
        left_at = in_place[-1].t if in_place and track.last.t == t else t - 0.2
        self._reports.remove(landed, max(left_at, t - 0.4))
        self.cards.remove(landed)
        self.hidden = 1.0
        if landed.landing.let_go:
            self._lifted = (landed.landing, t)
            track.leave_pile()

    def _top_seen(self, top: Landed, image: Image, t: float, *, busy: bool) -> None:
        track, look = top.track, top.track.last
        if track.imprint and track.likeness(look.reading) < SAME_NAME:
            return  # Known by its place alone, which is no proof that it is still on top.
        if look.reading.covered < 0.5 and not busy:
            self.seen_at = t
        if not top.landing.let_go and self._is_let_go(track):
            if (touched := arrival.touched_at(track)) > top.landing.t + 0.1:  # It had only paused on its way in.
                top.landing = replace(top.landing, t=touched)
            for landed in self.cards[-3:]:  # A card cannot be hovering under one that lies still.
                landed.landing = replace(landed.landing, let_go=True)
            top.place = look.place
            self.place = self.place + 0.2 * (look.place - self.place)
            self.size += 0.3 * (min(max(look.size, 0.8), 1.2) - self.size)
        if top.landing.let_go and track.stopped and look.reading.held < 0.35 and look.worth > 0.3:
            if track.imprint is None:
                top.place = look.place
            elif norm(look.place - top.place) > 0.15:
                self.shift(look.place - top.place)
            if not (busy or self.intact) and (look.reading.covered < 0.5 or track.imprint is None):
                track.imprint, self.hidden = Imprint(image, track.quad), 0.0


def nearest(piles: Sequence[PileWatch], place: Point) -> PileWatch:
    return min(piles, key=lambda pile: norm(pile.place - place))
