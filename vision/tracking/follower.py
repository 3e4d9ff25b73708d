"""Follows one deal's piles: looks where something moves, and hands each look to its card and each card to its pile."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np

from referee.cards import Seat
from referee.inputs import Reshuffle
from vision.finder import Box, Finder
from vision.frame import Frame
from vision.geometry import Point, centre, norm, overlap, point
from vision.reader import Reader
from vision.tracking import landings, lifts
from vision.tracking.arrival import Surroundings, travelled, was_brought
from vision.tracking.backs import SAME_SPARE, SURE_BACK, Backs
from vision.tracking.eyes import GRAZING, Eyes
from vision.tracking.matching import matched
from vision.tracking.motion import Motion
from vision.tracking.pile import ON_PILE, SQUARELY_ON, PileWatch, nearest
from vision.tracking.reports import Reports
from vision.tracking.slap import SlapWatch
from vision.tracking.survey import spare_beside
from vision.tracking.track import BURIED, HELD, JUST_SEEN_S, TOUCHED, Track

LINGER_S = 0.4
"""For how long an unsettled pile is still watched after the last movement."""
CALM_SURVEY_S = 0.7
"""Between looks at a calm table, for its spare piles and for whatever came unseen."""
FORGET_S, GONE_S = 0.8, 0.2
"""For how long a card that vanished over a pile is remembered. One that was seen leaving is forgotten sooner."""
SPARE_MIDDLE = 0.2
"""Movement this close to the middle of a spare pile is a hand on it."""
PEEPING = 6
"""Cards deeper than this are too well hidden to be read."""
VANISHED_S = 0.3
"""A card that vanished over a pile this long ago, and has not been seen leaving, is lying there."""
NEW_CARD = 0.1
"""The `worth` of a look that can start a track with no hand on it."""
PASSING = 1.5 * landings.GLIMPSED
"""The evidence for a loose card that is more than a stray look, and so may be hiding a top card."""
KNOCKED_S, KNOCKED_NAME = 0.05, 0.8
"""After a knock, no pile has been seen for this long, and a card elsewhere has this `likeness` to a top card."""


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
        self.piles = [PileWatch(number, place / card_px) for number, place in enumerate(places)]
        self._eyes = Eyes(*networks, self.piles, card_px)
        self.backs = Backs()
        self.moved_at = -math.inf
        self._loose: list[Track] = []
        self._slaps = SlapWatch(reports)
        self._surveyed_at = -math.inf

    def step(self, frame: Frame, motion: Motion) -> None:
        t = frame.t
        self._loose = [k for k in self._loose if t - k.last.t < (FORGET_S if self._over_pile(k) else GONE_S)]
        moving = self._eyes.movement(motion)
        if moving:
            self.moved_at = t
            if (middle := motion.middle()) is not None:
                self._slaps.moved(t, middle / self.card_px)
            self._note_stirred_spares(motion, t)
        lingering = t - self.moved_at <= LINGER_S
        for pile in self.piles:
            if lingering:
                pile.glance(frame.image, t)
            elif pile.intact:
                pile.seen_at = t
        if (boxes := self._eyes.find(frame, motion, moving, self._loose, lingering=lingering)) is not None:
            self._look(frame, boxes)
            motion.looked()
        elif not lingering and t - self._surveyed_at >= CALM_SURVEY_S:
            self._survey(frame)
            motion.looked()
        recent = [track for track in self._loose if t - track.last.t < JUST_SEEN_S and self._over_pile(track)]
        in_hand = any(track.evidence > landings.GLIMPSED and norm(travelled(track)) > SQUARELY_ON for track in recent)
        self._slaps.watch(t, self.piles, self._around(frame), card_in_hand=in_hand)

    def note_backs(self, boxes: Sequence[Box]) -> None:
        """Learns from a view of the whole table where the spare piles are."""
        self.backs.at_rest(boxes)
        middle = np.mean([pile.place for pile in self.piles], axis=0)
        for pile in self.piles:
            spare = spare_beside(pile.place, middle, [centre(box.quad) / self.card_px for box in boxes])
            if spare is not None and (pile.spare is None or norm(spare - pile.spare) < SAME_SPARE):
                pile.spare = spare

    def _note_stirred_spares(self, motion: Motion, t: float) -> None:
        for pile in self.piles:
            if pile.spare is not None:
                low, high = ((pile.spare + side * SPARE_MIDDLE) * self.card_px for side in (-1, 1))
                pile.spare_stirred_at = t if motion.within(low, high) else pile.spare_stirred_at

    def _around(self, frame: Frame) -> Surroundings:
        return Surroundings(self._seats, point(*frame.image.shape[1::-1]) / self.card_px / 2, self.backs.moving)

    def _over_pile(self, track: Track) -> bool:
        return norm(nearest(self.piles, track.destination).place - track.destination) < ON_PILE and not track.from_pile

    def _survey(self, frame: Frame) -> None:
        self._surveyed_at = frame.t
        boxes = self._eyes.find_at_rest(frame)
        backs = [box for box in boxes if not box.face_up and box.score > SURE_BACK]
        self.note_backs(backs)
        for pile in self.piles:
            pile.glance(frame.image, frame.t)
        self._look(frame, [box for box in boxes if box.face_up])
        places = [centre(box.quad) / self.card_px for box in backs]
        if all(p.intact for p in self.piles) and self.backs.refilled([pile.spare for pile in self.piles], places):
            self._reports.send(Reshuffle(id=self._reports.next_id(), t=frame.t))
            for pile in self.piles:
                del pile.cards[:-2]  # The top one may yet be taken back.

    def _look(self, frame: Frame, boxes: list[Box]) -> None:
        for box in boxes:
            if not box.face_up:
                self.backs.glimpsed(box, frame.t, self.card_px)
        stacks = [[landed.track for landed in pile.cards[-PEEPING:]] for pile in self.piles]
        looks = self._eyes.read(frame, [box.quad for box in boxes if box.face_up], self._loose)
        for look, track in list(matched(looks, self._loose, stacks, frame.image, self.card_px)):
            if track:
                track.add(look)
            elif look.worth > NEW_CARD or look.reading.held > HELD:
                self._loose.append(Track(look))
        self._follow_knock(frame.t)
        self._land(frame)
        for pile in self.piles:
            self._review(pile, frame)

    def _land(self, frame: Frame) -> None:
        around, t = self._around(frame), frame.t
        for track in list(self._loose):
            pile = nearest(self.piles, track.destination)
            if track not in self._loose or 0 < t - track.last.t < VANISHED_S:
                continue
            joins = landings.offer if track.last.t == t else landings.adopt
            if joins(pile, track, around, self._reports):
                self._loose.remove(track)
                for other in [k for k in self._loose if _under(k, t) and nearest(self.piles, k.destination) is pile]:
                    if landings.slip_under(pile, other, around, self._reports):
                        self._loose.remove(other)

    def _review(self, pile: PileWatch, frame: Frame) -> None:
        """Draws the conclusions from this frame's looks at the pile's own cards."""
        passing = [track.quad for track in self._loose if track.evidence > PASSING]
        self._loose += lifts.take_off(pile, frame.image, frame.t, self._reports)
        if (top := pile.top) and top.track.last.t == frame.t:
            landings.confirm(pile, top)
            pile.top_seen(top, frame.image, busy=any(overlap(quad, top.track.quad) > GRAZING for quad in passing))
        for landed in pile.cards:
            if landed.track.last.t == frame.t or landed.has_news:
                self._reports.tell(landed, frame.t)

    def _follow_knock(self, t: float) -> None:
        """Every top card has gone from its place, and one has turned up elsewhere unbrought: the camera has moved."""
        if any(pile.intact or t - pile.seen_at < KNOCKED_S for pile in self.piles):
            return
        lying = [k for k in self._loose if k.last.t == t and k.stopped and k.last.reading.held < TOUCHED]
        for track, top in product(lying, [pile.top for pile in self.piles]):
            if (
                top
                and not (was_brought(track) or track.from_pile)
                and top.track.likeness(track.last.reading) > KNOCKED_NAME
            ):
                by = track.last.place - top.place
                for pile in self.piles:
                    pile.shift(by)
                top.track = track
                self._loose.remove(track)
                return


def _under(track: Track, t: float) -> bool:
    """Whether another card could be lying on it."""
    return track.last.t < t or track.last.reading.covered > BURIED
