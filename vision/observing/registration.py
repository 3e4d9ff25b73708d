"""Keeps the table's coordinates on the table when the camera is knocked, zooms, or turns its picture over.

Frames are checked at a few dozen landmarks, which costs next to nothing. Arms hide only some of them, so the camera
is suspected only when most are out of place. The frame is then aligned with a recent keyframe, and the new view is
believed only if it puts far more of them in place than the old one does. A moving arm, cards that are pushed about or
a change of light gives no such view, and changes nothing.

A tidy table under a well-aimed camera looks much the same upside down, so half a turn is looked for by itself.
"""

import math
from collections import deque

from vision.frame import Frame
from vision.geometry import Point, point
from vision.observing.keyframe import LEAST_LANDMARKS, Keyframe
from vision.observing.motion import Motion
from vision.observing.table_view import TableView, scaling

FAR_MORE = 3
"""A new view must put so many times as many landmarks in place. Whatever moves on a table leaves more where it was."""
LEAST_SHARE = 0.4
"""It must also put this share of the steady ones in place, since any one card can be aligned with any other."""
BY_CHANCE = 5
"""So many landmarks can seem to be in place in any view."""
CLEARLY_MORE = 3
"""The further landmarks that a correction, or a change of perspective, must put in place to be worth its risk."""
SUDDEN_CHECKS = 2
"""A knock takes the landmarks out of place within so many checks. Arms take longer to cover them."""
DRIFT_S = 0.15
"""The landmarks are checked this often while anything moves, even if few of them have changed."""
KEYFRAME_S = 1.0
"""A keyframe is taken this often while anything changes. It is used a turn later, when its steady parts are known."""
BLURRED_S = 0.3
"""A knock can blur the picture for this long. Frames that no view fits are passed over meanwhile."""
RETRY_S = 0.3
"""Otherwise an alignment that has failed is tried again this often."""
GIVE_UP_S = 1.0
"""Landmarks that have been lost for this long are gone. Cards that are laid out later only resemble them."""


class Registration:
    """Follows the table between the places `low` and `high`, from the frame in which `view` was right."""

    def __init__(self, frame: Frame, view: TableView, low: Point, high: Point) -> None:
        self.view = view
        self._area = low, high
        self._keyframe = self._next = Keyframe(frame.picture, view, low, high)
        self._taken_at = frame.t
        self._in_place = deque([0], maxlen=SUDDEN_CHECKS)
        """How many landmarks were, at the latest looks."""
        self._lost_at = math.inf
        self._checked_at = self._jolted_at = self._tried_at = -math.inf
        self._is_moving = False
        self._is_stale = True

    def follow(self, frame: Frame, motion: Motion) -> bool:
        """Brings the view up to date. False for a frame that the view does not fit, and that is best passed over."""
        t, still = frame.t, motion.still
        self._is_stale |= not still
        if motion.turned_over:
            self._turn_over(frame)
        if self._keyframe.is_of_use and (self._is_moving or self._lost_at < t or self._may_have_moved(t, motion)):
            self._checked_at = t
            is_lost = self._in_place_after_aligning(frame) <= BY_CHANCE
            self._lost_at = min(self._lost_at, t) if is_lost else math.inf
            if is_lost and t - self._lost_at < GIVE_UP_S:
                return t - self._jolted_at >= BLURRED_S
        if self._is_stale and not self._is_moving and t - self._taken_at >= KEYFRAME_S:
            self._renew(frame)
            self._is_stale = not still
        return True

    def _may_have_moved(self, t: float, motion: Motion) -> bool:
        """Whether most of the steady landmarks have just changed, or it is time to look for a slow drift."""
        if motion.still:
            return False
        is_due = t - self._checked_at >= DRIFT_S
        return is_due or 2 * self._keyframe.count_stirred(motion.changed, motion.scale) > self._keyframe.steady

    def _turn_over(self, frame: Frame) -> None:
        """Takes the view that is half a turn about the picture's middle, unless the landmarks say otherwise."""
        turned = self.view.moved(scaling(-1, point(*frame.size) - 1))
        as_it_is, once_turned = (self._keyframe.count_in_place(frame.picture, view) for view in (self.view, turned))
        if once_turned >= max(as_it_is, LEAST_LANDMARKS):
            self.view = turned

    def _in_place_after_aligning(self, frame: Frame) -> int:
        """Takes a better view if there is one, and counts the landmarks that are then in place."""
        t, keyframe = frame.t, self._keyframe
        in_place = keyframe.count_in_place(frame.picture, self.view)
        is_jolted = FAR_MORE * in_place < max(self._in_place)
        if is_jolted and t - self._jolted_at >= BLURRED_S:
            self._jolted_at = t
        is_suspect = in_place <= BY_CHANCE or FAR_MORE * in_place <= keyframe.steady
        is_due = t - self._jolted_at < BLURRED_S or t - self._tried_at >= RETRY_S
        if self._is_moving or (is_suspect and is_due):
            self._tried_at = t
            to_begin = max(FAR_MORE * in_place, LEAST_SHARE * keyframe.steady)
            needed = max(in_place + CLEARLY_MORE if self._is_moving else to_begin, LEAST_LANDMARKS)
            most, view = self._best_alignment(frame)
            self._is_moving = most >= needed
            if self._is_moving:
                in_place, self.view = most, view
        self._in_place.append(in_place)
        if keyframe is self._next and in_place > BY_CHANCE:
            keyframe.steady = min(keyframe.steady, in_place)
        return in_place

    def _best_alignment(self, frame: Frame) -> tuple[int, TableView]:
        """The view that puts the most landmarks in place, and how many."""
        best = 0, self.view
        for plain, in_perspective in self._keyframe.alignments(frame.picture, self.view.card_px):
            for view, margin in ((plain, 1), (in_perspective, CLEARLY_MORE)):
                if view and (in_place := self._keyframe.count_in_place(frame.picture, view)) >= best[0] + margin:
                    best = in_place, view
        return best

    def _renew(self, frame: Frame) -> None:
        older, self._next = self._next, Keyframe(frame.picture, self.view, *self._area)
        older.steady = older.count_in_place(frame.picture, self.view)
        self._keyframe = older if older.steady >= LEAST_LANDMARKS else self._next
        self._taken_at, self._lost_at = frame.t, math.inf
        self._in_place = deque([0], maxlen=SUDDEN_CHECKS)
