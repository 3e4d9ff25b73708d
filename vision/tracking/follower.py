"""Follows one deal's piles: looks where something moves, and hands each look to its card and each card to its pile."""

import math
from collections.abc import Sequence

import numpy as np

from referee.cards import Seat
from referee.inputs import Reshuffle
from vision import geometry
from vision.finder import STRIDE_PX, Box, Finder
from vision.frame import Frame
from vision.geometry import Point, Quad, centre, norm, overlap, point
from vision.reader import Reader
from vision.tracking.arrival import Surroundings
from vision.tracking.backs import Backs
from vision.tracking.matching import matched
from vision.tracking.motion import Motion
from vision.tracking.pile import ON_PILE, PileWatch
from vision.tracking.reports import Reports
from vision.tracking.slap import SlapWatch
from vision.tracking.survey import FINDER_CARD_PX, spare_beside, whole_table
from vision.tracking.track import Look, Track

WATCHED = 1.75
"""How far around the piles movement matters: enough to see a card coming, and a hand on a spare pile."""
NEAR = 1.0
"""Movement this close to a pile gets every frame. Further out, FAR_LOOK_S will do."""
FAR_LOOK_S = 0.03
LINGER_S = 0.4
"""For how long an unsettled pile is still watched after the last movement."""
CALM_SURVEY_S = 0.7
FORGET_S = 0.8
MOST_READS = 3
"""Each frame's budget."""
LEAST_FACE = 0.5


class Follower:
    def __init__(
        self,
        places: Sequence[Point],
        card_px: float,
        seats: Sequence[Seat],
        networks: tuple[Finder, Reader],
        reports: Reports,
    ) -> None:
        """`places` are the middles of the piles, in pixels."""
        self.card_px, self._seats, self._reports = card_px, seats, reports
        self._finder, self._reader = networks
        self.piles = [PileWatch(number, place / card_px, reports) for number, place in enumerate(places)]
        self.backs = Backs()
        self.moved_at = -math.inf
        self._loose: list[Track] = []
        self._slaps = SlapWatch(reports)
        self._looked_at = self._surveyed_at = -math.inf

    def step(self, frame: Frame, motion: Motion) -> None:
        t, places = frame.t, np.array([pile.place for pile in self.piles])
        self._loose = [track for track in self._loose if t - track.last.t < FORGET_S]
        moving = motion.within((places.min(0) - WATCHED) * self.card_px, (places.max(0) + WATCHED) * self.card_px)
        if moving:
            self.moved_at = t
            if (middle := motion.middle()) is not None:
                self._slaps.moved(t, middle / self.card_px)
        for pile in self.piles:
            if t - self.moved_at <= LINGER_S:
                pile.glance(frame.image, t)
            elif pile.intact:
                pile.seen_at = t
        if window := self._window(t, motion, moving):
            self._look(frame, self._find(frame, *window))
            motion.looked()
        elif t - self.moved_at > LINGER_S and t - self._surveyed_at >= CALM_SURVEY_S:
            self._survey(frame)
            motion.looked()
        in_hand = any(
            t - track.last.t < 0.1 and track.evidence > 0.6 and self._over_pile(track) for track in self._loose
        )
        self._slaps.watch(t, self.piles, self._around(frame), card_in_hand=in_hand)

    def note_backs(self, boxes: Sequence[Box]) -> None:
        """Learns from a view of the whole table where the spare piles are."""
        self.backs.at_rest(boxes)
        middle = np.mean([pile.place for pile in self.piles], axis=0)
        for pile in self.piles:
            spare = spare_beside(pile.place, middle, [centre(box.quad) / self.card_px for box in boxes])
            if spare is not None and (pile.spare is None or norm(spare - pile.spare) < 0.8):
                pile.spare = spare

    def _around(self, frame: Frame) -> Surroundings:
        return Surroundings(self._seats, point(*frame.image.shape[1::-1]) / self.card_px / 2, self.backs.moving)

    def _nearest(self, place: Point) -> PileWatch:
        return min(self.piles, key=lambda pile: norm(pile.place - place))

    def _over_pile(self, track: Track) -> bool:
        return norm(self._nearest(track.last.place).place - track.last.place) < 1.3 * ON_PILE

    def _window(self, t: float, motion: Motion, moving: tuple[Point, Point] | None) -> tuple[Point, Point] | None:
        """The corners of the part of the frame that is worth the finder's time, if any is."""
        px = self.card_px
        stirred = [p for p in self.piles if moving and motion.within((p.place - NEAR) * px, (p.place + NEAR) * px)]
        unsettled = [pile for pile in self.piles if not pile.settled and t - self.moved_at <= LINGER_S]
        pending = any(t - track.last.t < 0.1 for track in self._loose)
        if not (stirred or (pending and moving)) and t - self._looked_at < FAR_LOOK_S:
            return None
        corners = [(pile.place + side) * px for pile in unsettled for side in (-0.9, 0.9)]
        if moving:
            corners += [moving[0] - 0.2 * px, moving[1] + 0.2 * px]
        return (np.min(corners, axis=0), np.max(corners, axis=0)) if corners else None

    def _find(self, frame: Frame, low: Point, high: Point) -> list[Box]:
        scale = FINDER_CARD_PX / self.card_px
        low, high = np.maximum(low, 0), np.minimum(high, frame.image.shape[1::-1])
        width, height = (max(math.ceil(side * scale / STRIDE_PX - 0.25), 3) * STRIDE_PX for side in high - low)
        return self._finder.find_in(frame.image, (low + high) / 2, (width, height), scale)

    def _survey(self, frame: Frame) -> None:
        self._surveyed_at = frame.t
        boxes = whole_table(frame.image, self._finder, self.card_px)
        backs = [box for box in boxes if not box.face_up and box.score > 0.5]
        self.note_backs(backs)
        for pile in self.piles:
            pile.glance(frame.image, frame.t)
        self._look(frame, [box for box in boxes if box.face_up])
        places = [centre(box.quad) / self.card_px for box in backs]
        if all(p.intact for p in self.piles) and self.backs.refilled([pile.spare for pile in self.piles], places):
            self._reports.send(Reshuffle(id=self._reports.next_id(), t=frame.t))
            for pile in self.piles:
                del pile.cards[:-1]

    def _look(self, frame: Frame, boxes: list[Box]) -> None:
        self._looked_at = frame.t
        for box in boxes:
            if not box.face_up:
                self.backs.glimpsed(box, frame.t, self.card_px)
        stacks = [[landed.track for landed in pile.cards] for pile in self.piles]
        looks = self._read(frame, [box.quad for box in boxes if box.face_up])
        for look, track in list(matched(looks, self._loose, stacks, frame.image, self.card_px)):
            if track:
                track.add(look)
            elif look.worth > 0.1:
                self._loose.append(Track(look))
        around = self._around(frame)
        for track in [track for track in self._loose if track.last.t == frame.t]:
            pile = self._nearest(track.last.place)
            if pile.offer(track, around):
                self._loose.remove(track)
                self._loose = [lost for lost in self._loose if not self._slips_under(lost, pile, around, frame.t)]
        for pile in self.piles:
            self._loose += pile.review(frame.image, frame.t)

    def _slips_under(self, track: Track, pile: PileWatch, around: Surroundings, t: float) -> bool:
        return (
            track.last.t < t
            and self._nearest(track.last.place + track.drift(t)) is pile
            and pile.slip_under(track, around)
        )

    def _read(self, frame: Frame, quads: list[Quad]) -> list[Look]:
        """Reads the boxes that could be news, then the places of any cards in play that the finder has dropped."""
        t, px = frame.t, self.card_px
        tops = [(pile, pile.top.track) for pile in self.piles if pile.top]
        quads = [
            quad
            for quad in quads
            if norm(self._nearest(centre(quad) / px).place - centre(quad) / px) < WATCHED
            and 0.7 < geometry.length(quad) / px < 1.5
            # Nothing can lie on an intact card, so a box across it is that card, or a mistake.
            and not any(pile.settled and overlap(quad, top.quad) > 0.3 for pile, top in tops)
        ]
        followed = [track for track in self._loose if t - track.last.t < 0.07 and self._over_pile(track)]
        followed += [top for pile, top in tops if not pile.settled and (top.imprint is None or pile.hidden < 0.5)]
        expected = [track.quad + track.drift(t) * px for track in followed]
        quads += [place for place in expected if all(geometry.apart(place, quad) > 0.2 * px for quad in quads)]
        readings = [self._reader.read(frame.image, quad) for quad in quads[:MOST_READS]]
        looks = [Look.of(reading, t, px) for reading in readings if reading.face >= LEAST_FACE]
        return [
            look
            for look in looks
            if not any(
                pile.intact
                and overlap(look.reading.quad, top.quad) > 0.3
                and top.likeness(look.reading) < 0.2
                and geometry.apart(look.reading.quad, top.quad) > 0.1 * px
                for pile, top in tops
            )
        ]
