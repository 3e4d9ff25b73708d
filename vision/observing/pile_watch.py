"""Watches piles whose places are known: the hands around them, the cards on them, and their spare piles."""

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import count

from vision.detect.finder import Box, Finder
from vision.detect.hand_finder import HandFinder
from vision.detect.mirror import MirrorReader
from vision.frame import Frame
from vision.geometry import Point, centre, norm, point, rectangle
from vision.observing.arms import Arms
from vision.observing.faces import READS_AFTER_MOVEMENT, FaceReader, WatchedPile
from vision.observing.memory import DeckMemory
from vision.observing.motion import Motion
from vision.observing.observation import IN_THE_OPEN, ON_PILE, Observation, PileSight
from vision.observing.table_view import TableView

NEAR = 1.0
"""Movement within this many card lengths of a pile has it read."""
AT_PILE = 1.5
"""Two hands within this many card lengths of one pile may be racing."""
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
    """A second core, which finds the hands while this one finds the cards."""


class PileWatch:
    """Runs the networks only where something has moved. `extent` is that of the view in which the piles are placed."""

    def __init__(self, networks: Networks, memory: DeckMemory, piles: list[WatchedPile], extent: Point) -> None:
        self.piles = piles
        self.arms = Arms(networks.hands, [pile.place for pile in piles], extent)
        self._faces = FaceReader(networks.finder, networks.reader, memory)
        self._helper = networks.helper
        self._rechecked_at = -math.inf
        self._rechecks = count()

    @property
    def has_race(self) -> bool:
        """Whether two hands are at one pile."""
        return len(self.arms.hands) > 1 and any(
            sum(norm(pile.place - hand.tip) < AT_PILE for hand in self.arms.hands) > 1 for pile in self.piles
        )

    def look(self, frame: Frame, view: TableView, motion: Motion) -> Observation:
        """What this frame shows of the piles. `motion` must have seen it."""
        t, piles, arms = frame.t, self.piles, self.arms
        stirred = motion.within(view.window(arms.low, arms.high, frame.size)) or any(pile.reads_due for pile in piles)
        for pile in piles:
            if not motion.still and motion.within(view.window(pile.place - NEAR, pile.place + NEAR, frame.size)):
                pile.reads_due = READS_AFTER_MOVEMENT
        due = [pile for pile in piles if pile.reads_due]
        boxes = self._find(frame, view, due) if stirred else []
        spare_left: dict[int, bool | None] = {}
        if not due and t - self._rechecked_at >= RECHECK_S:
            self._rechecked_at = t
            of_spare, number = divmod(next(self._rechecks) % (2 * len(piles)), len(piles))
            if of_spare:
                spare_left[number] = self._spare_left(frame, view, piles[number])
            else:
                due = [piles[number]]
                boxes = self._faces.find(frame, view, due)
        faces = self._faces.read(frame, view, piles, due, boxes, arms) if due else []
        sights = []
        for number, pile in enumerate(piles):
            pile.reads_due = max(pile.reads_due - 1, 0)
            pile.face_at = t if pile.shows else pile.face_at
            pile.hidden = arms.over(pile.place + PILE_SQUARE) if arms.hands else 0.0
            if pile.shows is not None or motion.blank:
                pile.empty_since = math.inf
            elif pile.hidden <= IN_THE_OPEN:
                pile.empty_since = min(pile.empty_since, t)
            read, left = pile in due, spare_left.get(number)
            sights.append(PileSight(place=pile.place, hidden=pile.hidden, read=read, spare=pile.spare, spare_left=left))
        return Observation(t, view.extent, tuple(sights), tuple(faces), arms.hands)

    def _find(self, frame: Frame, view: TableView, due: Sequence[WatchedPile]) -> list[Box]:
        """Finds the cards and the hands. Neither search needs the other's answer, so they can run side by side."""
        if not (self._helper and due):
            self.arms.look(frame, view)
            return self._faces.find(frame, view, due)
        looking = self._helper.submit(self.arms.look, frame, view)
        try:
            return self._faces.find(frame, view, due)
        finally:
            looking.result()

    def _spare_left(self, frame: Frame, view: TableView, pile: WatchedPile) -> bool | None:
        """Whether a back lies on its spare pile's place, or None if that cannot be seen."""
        if pile.spare is None or self.arms.over(rectangle(pile.spare, 1, 1)) > IN_THE_OPEN:
            return None
        boxes = self._faces.boxes(frame, view, [pile.spare], NEAR)
        backs = [box for box in boxes if not box.face_up and box.score > SURE_BACK]
        return any(norm(centre(box.quad) - pile.spare) < ON_PILE for box in backs)
