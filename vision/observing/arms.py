"""Finds the hands around the piles, and keeps the picture of the bare table that they are found against."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from vision.detect.crops import exposure_gain
from vision.detect.hand_finder import COVER_CELL_PX, HANDS_CARD_PX, HANDS_STRIDE_PX, NEIGHBOURS, Hand, HandFinder
from vision.frame import Frame
from vision.geometry import Floats, Image, Point, Quad, norm
from vision.observing.table_view import TableView

AROUND_PILES = 2.4
"""How many card lengths from the piles arms are watched: enough to see one coming, and which way it points."""
BARE_MEMORY_S = 0.25
"""How soon a change in the open, such as a new top card, joins the bare table."""
COVERED_MEMORY_S = 20.0
"""The same under an arm, so that a resting arm stays one and a thing that was taken for one fades."""
AT_PILE = 1.6
"""In card lengths. A hand whose fingertips are this close to a pile may have a card within reach of it."""
MAY_HOLD = 0.3
"""The probability of a face-up card in a hand from which it is worth looking for."""
LEAST_STEP = 0.1
"""In card lengths. The fingertips of a resting hand seem to move by less from look to look."""
SAME_HAND = 0.6
"""In card lengths. The fingertips of a hand that has not moved are never found further from where they were."""
SAME_ARM = 0.5
"""The cosine of the most that an arm turns between two looks."""
_GAIN_SAMPLES = np.s_[::4, ::4, 1]
"""The green of the pixels by which the exposure is measured."""
_ACROSS, _DOWN = np.mgrid[0.15:0.86:0.35, 0.1:0.91:0.2].reshape(2, -1)
_ON_A_CARD = np.c_[(1 - _ACROSS) * (1 - _DOWN), _ACROSS * (1 - _DOWN), _ACROSS * _DOWN, (1 - _ACROSS) * _DOWN]
"""Fifteen places, each as a blend of the corners."""
_ON_A_CARD_IN_CELLS = _ON_A_CARD.T * HANDS_CARD_PX / COVER_CELL_PX
"""The same blends, as columns that also turn card lengths into cells."""


class _Look(NamedTuple):
    """What the hand finder was last shown."""

    t: float
    picture: Image
    bare: Floats


class Arms:
    """Watches the table around `places`, as far as the view's extent goes."""

    def __init__(self, finder: HandFinder, places: Sequence[Point], extent: Point) -> None:
        self.low = np.maximum(np.clip(np.min(places, axis=0) - AROUND_PILES, 0, extent - 1), 0)
        """The place at which the watched part of the table begins."""
        self.high = np.clip(np.max(places, axis=0) + AROUND_PILES, self.low + 1, extent)
        """The place at which it ends."""
        self.hands: tuple[Hand, ...] = ()
        self._finder = finder
        self._hands_before: tuple[Hand, ...] = ()
        self._width, self._height = np.maximum(np.rint((self.high - self.low) * HANDS_CARD_PX), 1).astype(int).tolist()
        self._last: _Look | None = None
        self._cover: Floats = np.zeros((1, 1), np.float32)
        """For each cell, the probability that a hand or an arm is over it."""
        self._hidden = self._cover
        """How much of each cell is hidden. Faint cover does not count."""

    def look(self, frame: Frame, view: TableView) -> None:
        """Finds the hands in this frame, and what they cover."""
        small = view.flat(frame.picture, self.low, self.high, (self._width, self._height))
        below, beside = -self._height % HANDS_STRIDE_PX, -self._width % HANDS_STRIDE_PX
        picture = cv2.copyMakeBorder(small, 0, below, 0, beside, cv2.BORDER_REPLICATE)
        bare = self._bare(frame.t, picture)
        hands, self._cover = self._finder.find(picture, bare, self.low)
        self._hidden = np.minimum(np.maximum(2 * self._cover - 0.5, 0), 1)
        self._hands_before, self.hands = self.hands, tuple(hands)
        self._last = _Look(frame.t, picture, bare)

    def drop_ghosts(self, places: Sequence[Point]) -> None:
        """Forgets the hands that have just turned up at these piles. Call it when nothing has moved there."""

        def is_ghost(hand: Hand) -> bool:
            is_new = all(norm(hand.tip - one.tip) > SAME_HAND for one in self._hands_before)
            return is_new and any(norm(hand.tip - place) < AT_PILE for place in places)

        self.hands = tuple(hand for hand in self.hands if not is_ghost(hand))

    def hands_at(self, place: Point) -> list[Hand]:
        """The hands that are at the pile in that place."""
        return [hand for hand in self.hands if norm(hand.tip - place) < AT_PILE]

    def may_bring_a_card(self, place: Point) -> bool:
        """Whether a hand at the pile in that place holds a face-up card, or is coming nearer."""
        for hand in self.hands_at(place):
            same_arm = (one for one in self._hands_before if one.arm @ hand.arm > SAME_ARM)
            was_away = min((norm(one.tip - place) for one in same_arm), default=math.inf)
            if hand.face > MAY_HOLD or was_away - norm(hand.tip - place) > LEAST_STEP:
                return True
        return False

    def over(self, quad: Quad) -> float:
        """The share of that outline which is under a hand or an arm."""
        columns, rows = ((quad - self.low).T @ _ON_A_CARD_IN_CELLS).astype(int)
        cells = np.ravel_multi_index((rows, columns), self._hidden.shape, mode="clip")
        return math.fsum(self._hidden.take(cells).tolist()) / len(cells)

    def _bare(self, t: float, picture: Image) -> Floats:
        """The bare table, with the last picture taken in, at this picture's exposure."""
        if (last := self._last) is None:
            return picture.astype(np.float32)
        quick, slow = (1 - math.exp((last.t - t) / memory_s) for memory_s in (BARE_MEMORY_S, COVERED_MEMORY_S))
        clear = cv2.resize(1 - cv2.dilate(self._cover, NEIGHBOURS), picture.shape[1::-1]) ** 2
        share = slow + (quick - slow) * clear
        bare: Floats = cv2.blendLinear(last.picture.astype(np.float32), last.bare, share, 1 - share)
        bare *= exposure_gain(picture[_GAIN_SAMPLES], bare[_GAIN_SAMPLES])
        return cv2.threshold(bare, 255, 255, cv2.THRESH_TRUNC, dst=bare)[1]
