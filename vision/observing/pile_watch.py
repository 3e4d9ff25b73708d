"""Watches piles whose places are known: the hands around them, the cards on them, and their spare piles."""

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from vision.detect.finder import Finder
from vision.detect.hand_finder import HandFinder
from vision.detect.mirror import MirrorReader
from vision.frame import Frame
from vision.geometry import Floats, Point, centre, norm, point, rectangle
from vision.observing.arms import Arms
from vision.observing.faces import FaceReader, Look
from vision.observing.memory import DeckMemory
from vision.observing.motion import Motion
from vision.observing.observation import IN_THE_OPEN, ON_PILE, Face, Observation, PileSight
from vision.observing.savings import savings_for
from vision.observing.table_view import TableView
from vision.observing.watched_pile import READS_AFTER_MOVEMENT, WatchedPile, is_sure
from vision.picture import Window

NEAR = 1.0
"""Movement within this many card lengths of a pile has it read."""
CLOSE = 1.5
"""Movement within this many card lengths of the piles has the hands found in every look."""
AROUND_PILE = 1.5
"""How far the finder's window reaches from a pile, in card lengths, on a side where something moves."""
ON_THE_HEAP = 1.0
"""How far it reaches on the other sides: enough for a card that lies half a length off the pile's middle."""
GHOST_S = 0.5
"""A hand at a pile is looked at for this long after all has come to rest. A card that has gone can pass for one."""
PILE_SQUARE = rectangle(point(0, 0), 0.8, 0.8)
"""In card lengths: the square in which a hand hides a pile, whichever way its top card lies."""
RECHECK_S = 0.5
"""While no pile is being read, one pile or one spare pile is looked at again this often."""
SURE_BACK = 0.5
"""The finder's score from which a spare pile is taken to be there."""


@dataclass(frozen=True)
class Networks:
    """The three networks, for one camera or recording."""

    finder: Finder
    reader: MirrorReader
    hands: HandFinder
    helper: Executor | None = None
    """A second core, which finds the hands while this one reads the top cards."""


class _Zones(NamedTuple):
    """The parts of the picture in which movement matters, as one view has them."""

    view: TableView
    piles: list[Window]
    """Near each pile."""
    close: Window
    """Close to any of them."""
    arms: Window
    """Wherever arms are watched."""


class PileWatch:
    """Runs the networks only where something has moved. `extent` is that of the view in which the piles are placed."""

    def __init__(self, networks: Networks, memory: DeckMemory, piles: list[WatchedPile], extent: Point) -> None:
        self.piles = piles
        self.arms = Arms(networks.hands, [pile.place for pile in piles], extent)
        self._zones: _Zones | None = None
        self._faces = FaceReader(networks.finder, networks.reader, memory, piles, self.arms)
        self._helper = networks.helper
        self._savings = savings_for(len(piles))
        self._arms_seen_at = -math.inf
        self._stirred_at = -math.inf
        """When something last moved where arms are watched, or a pile was being read."""
        self._found_at = dict.fromkeys(piles, -math.inf)
        """When the finder last looked at each pile."""
        self._rechecked_at = -math.inf
        self._rechecks = count()

    @property
    def has_race(self) -> bool:
        """Whether two hands are at one pile."""
        return len(self.arms.hands) > 1 and any(len(self.arms.hands_at(pile.place)) > 1 for pile in self.piles)

    def look(self, frame: Frame, view: TableView, motion: Motion) -> Observation:
        """What this frame shows of the piles. `motion` must have seen it."""
        t, piles, look = frame.t, self.piles, Look(frame, view, motion)
        zones = self._zones_in(look)
        for pile, zone in zip(piles, zones.piles, strict=True):
            if motion.within(zone):
                pile.reads_due = READS_AFTER_MOVEMENT
        due = [pile for pile in piles if pile.reads_due]
        faces: list[Face] = []
        spare_left: dict[WatchedPile, bool | None] = {}
        if due:
            faces = self._read(look, due)
        else:
            self._follow_arms(look)
        if not due and t - self._rechecked_at >= RECHECK_S:
            self._rechecked_at = t
            of_spare, number = divmod(next(self._rechecks) % (2 * len(piles)), len(piles))
            if of_spare:
                spare_left[piles[number]] = self._spare_left(look, piles[number])
            else:
                due = [piles[number]]
                faces = self._read(look, due)
        sights = []
        for pile in piles:
            pile.end_look(t, blank=motion.blank)
            read, left = pile in due, spare_left.get(pile)
            sights.append(PileSight(place=pile.place, hidden=pile.hidden, read=read, spare=pile.spare, spare_left=left))
        return Observation(t, view.extent, tuple(sights), tuple(faces), self.arms.hands)

    def _zones_in(self, look: Look) -> _Zones:
        """The zones for this look. They are worked out again if the camera has moved or a pile has settled."""
        view, size = look.view, look.frame.size
        if self._zones is None or self._zones.view is not view:
            places = np.array([pile.place for pile in self.piles])
            near = [view.window(place - NEAR, place + NEAR, size) for place in places]
            close = view.window(places.min(axis=0) - CLOSE, places.max(axis=0) + CLOSE, size)
            self._zones = _Zones(view, near, close, view.window(self.arms.low, self.arms.high, size))
        return self._zones

    def _read(self, look: Look, due: Sequence[WatchedPile]) -> list[Face]:
        """Reads the cards at those piles, with the finder's help only where there may be a new one."""
        followed = self._follow_arms_and_tops(look, due)
        unknown = [pile for pile in due if self._may_have_news(look.frame.t, pile, followed.get(pile))]
        self._found_at |= dict.fromkeys(unknown, look.frame.t)
        boxes = self._faces.boxes(look, np.vstack([self._reach(look, pile) for pile in unknown])) if unknown else []
        if any(pile.is_settling for pile in due):
            self._zones = None
        return self._faces.read(look, due, boxes, followed)

    def _may_have_news(self, t: float, pile: WatchedPile, top: Face | None) -> bool:
        """Whether the finder may see a card at that pile, besides the `top` that the reader has followed."""
        is_accounted_for = (top is not None and is_sure(top)) or pile.hidden > self._savings.out_of_sight
        if not is_accounted_for:
            return True
        is_overdue = t - self._found_at[pile] >= self._savings.unseen_hand_s
        return pile.is_stirred and (is_overdue or self.arms.may_bring_a_card(pile.place))

    def _follow_arms_and_tops(self, look: Look, due: Sequence[WatchedPile]) -> dict[WatchedPile, Face]:
        """Finds the hands, and follows those piles' top cards. Neither needs the other, so two cores can share it."""
        if not (self._helper and any(pile.is_stirred and pile.sure_top for pile in due)):
            self._follow_arms(look)
            return self._faces.follow(look, due)
        following = self._helper.submit(self._follow_arms, look)
        try:
            return self._faces.follow(look, due)
        finally:
            following.result()

    def _follow_arms(self, look: Look) -> None:
        """Finds the hands, if that is due, and how much of each pile they hide."""
        t, arms = look.frame.t, self.arms
        if self._arms_are_due(look):
            arms.look(look.frame, look.view)
            if not look.motion.within(self._zones_in(look).close):
                arms.drop_ghosts([pile.place for pile in self.piles])
            self._arms_seen_at = t
            for pile in self.piles:
                pile.hidden = arms.over(pile.place + PILE_SQUARE) if arms.hands else 0.0

    def _arms_are_due(self, look: Look) -> bool:
        """Whether to find the hands: at once if something moves close to the piles, and soon after anything else."""
        t, motion, zones = look.frame.t, look.motion, self._zones_in(look)
        if any(pile.reads_due for pile in self.piles) or motion.within(zones.arms):
            self._stirred_at = t
        if t - self._arms_seen_at < self._savings.far_arms_s:
            return motion.within(zones.close)
        if self._stirred_at > self._arms_seen_at:
            return True
        may_be_a_ghost = t - self._stirred_at < GHOST_S
        return may_be_a_ghost and any(self.arms.hands_at(pile.place) for pile in self.piles)

    def _spare_left(self, look: Look, pile: WatchedPile) -> bool | None:
        """Whether a back lies on its spare pile's place, or None if that cannot be seen."""
        if pile.spare is None or self.arms.over(rectangle(pile.spare, 1, 1)) > IN_THE_OPEN:
            return None
        backs = [box for box in self._faces.boxes(look, rectangle(pile.spare, 2 * NEAR, 2 * NEAR)) if not box.face_up]
        return any(box.score > SURE_BACK and norm(centre(box.quad) - pile.spare) < ON_PILE for box in backs)

    def _reach(self, look: Look, pile: WatchedPile) -> Floats:
        """Places that the finder's window must hold to see that pile, the cards last read near it, and what moves.

        A tight window costs it half-hidden cards, so it gets all of the surroundings while one of those may be coming.
        """
        frame, view, motion = look
        low, high = pile.place - AROUND_PILE, pile.place + AROUND_PILE
        if pile.hidden >= self._savings.whole_window_from and self.arms.may_bring_a_card(pile.place):
            return np.array([low, high])
        places = [pile.place - ON_THE_HEAP, pile.place + ON_THE_HEAP, *(face.quad for face in pile.near)]
        if moving := motion.bounds(view.window(low, high, frame.size)):
            places.append(view.places(moving.corners))
        return np.asarray(np.vstack(places).clip(low, high))
