"""Notices when the frames do not follow on from each other: a picture that freezes, or a recording with a cut in it.

A picture that repeats is no freeze by itself, since a compressed or noiseless camera repeats a still table. It is one
if a hand stops dead in mid-air, if the sensor's noise stops, or if it ends in a jump. A jump is a change that no hand
could make between two frames. With no repeats before it, it is a cut.
"""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from vision.detect.hand_finder import Hand
from vision.geometry import Image, norm
from vision.observing.motion import Motion
from vision.observing.observation import ON_PILE, Face, Gap, Mishap, Observation

REPEAT_LEVELS = 4
"""Thumbnails that differ by no more grey levels anywhere are one picture. Compression changes it by that much."""
FROZEN_S = 0.25
"""A picture that repeats for less is only a slow camera's."""
NOISY_SHARE = 0.25
"""A sensor's noise changes this share of a still thumbnail in each frame. Compression leaves most of it alone."""
NOISY_S = 1.0
"""A camera that has been noisy in every frame for this long never gives the same picture twice."""
MOVING_HAND = (0.2, 1.0)
"""A hand whose fingers go this far between two looks, in card lengths, cannot stop at once. Further, it is another."""
MOVING_AREA = 0.25
"""In square card lengths. A look that changes less has no quick hand in it, however its fingertips seem to wander."""
NEXT_LOOK_S = 0.07
"""Looks that are further apart leave time for a hand to stop, or for a card to fly in."""
MISSING_S = 1.0
"""With no frame for this long, the referee's clocks must not have run."""
NEAR_PILE = 1.5
"""In card lengths. A hand within this distance of a pile cannot have come from out of sight since the last look."""
HIDDEN_AT_ONCE = 0.4
"""The share of a pile that only a hand at full speed covers between two looks."""
SAME_SPOT = 0.4
"""In card lengths. A card that takes another's place lies this close to where that did."""
PLAIN_WORTH = 0.85
"""A reading that is worth this much is hardly ever of the wrong rank."""
SUDDEN = 2.0
"""Movement never changes so many times as much of the picture in one look as in any look around it."""
NEAR_MOVEMENT = 0.35
"""In card lengths. A change this close to one in the looks around it may be the same hand's."""
UNEXPLAINED = 1.0
"""In square card lengths. A quick arm, even one that comes into the sun, leaves less change that is near no other."""
AROUND_LOOKS = 3
"""How many looks on each side a jump is held against. Some cameras send each picture twice or three times."""


class _Look(NamedTuple):
    """What one look changed."""

    before: Observation
    seen: Observation
    since: float
    """When the picture before it was first shown."""
    changed: Image
    """A mask of where."""
    area: int
    """Of that mask, in its pixels."""
    card_px: float
    """The length of a card in that mask."""
    swapped: int
    """How many piles plainly show another rank."""
    hands_follow_on: bool
    """The hands of `before` were found in its own picture, and not only repeated from an earlier one."""

    @property
    def follows_on(self) -> bool:
        """Whether it came too soon after the last for anything to have happened unseen."""
        return self.seen.t - self.before.t <= NEXT_LOOK_S

    @property
    def hand_is_moving(self) -> bool:
        """Whether a hand is going too fast to stop before the next look."""
        if self.area < MOVING_AREA * self.card_px**2:
            return False
        steps = _steps(self.before.hands, self.seen.hands)
        is_quick = any(MOVING_HAND[0] < step < MOVING_HAND[1] for step in steps)
        return self.follows_on and self.hands_follow_on and is_quick

    @property
    def jumped(self) -> bool:
        """Whether a card or a hand seemed to come or go at once, as it also does when a network misses it."""
        return self.follows_on and bool(self.swapped or _hands_jumped(self.before, self.seen))


class Continuity:
    """Ask `is_stuck` about each frame, and give `gap_before` the observations of those that are not."""

    def __init__(self) -> None:
        self._thumbnail: Image | None = None
        self._shown_at = -math.inf
        """When the latest picture was first shown."""
        self._before_shown_at = -math.inf
        self._noisy_since = math.inf
        self._is_stuck = False
        self._ended_freeze: Gap | None = None
        self._latest: _Look | None = None
        self._tops: dict[int, Face] = {}
        self._looks: deque[_Look] = deque(maxlen=2 * AROUND_LOOKS + 1)

    def is_stuck(self, t: float, motion: Motion) -> bool:
        """Whether this frame repeats a picture that a working camera could not have repeated."""
        before, self._thumbnail = self._thumbnail, motion.thumbnail
        comparable = before is not None and before.shape == motion.thumbnail.shape and not motion.blank
        difference = cv2.absdiff(before, motion.thumbnail) if comparable and before is not None else None
        differing = 1.0 if difference is None else cv2.countNonZero(difference) / difference.size
        repeats = difference is not None and motion.still and cv2.norm(difference, cv2.NORM_INF) <= REPEAT_LEVELS
        noise_stopped = differing == 0 and t - self._noisy_since >= NOISY_S
        is_noisy = comparable and differing >= NOISY_SHARE
        self._noisy_since = min(self._noisy_since, t) if is_noisy else math.inf
        if self._is_stuck and motion.still and not is_noisy:
            return True
        self._ended_freeze = self.freeze(t)
        hand_stopped = repeats and not is_noisy and self._latest is not None and self._latest.hand_is_moving
        self._is_stuck = noise_stopped or hand_stopped
        if is_noisy or not repeats:
            self._before_shown_at, self._shown_at = self._shown_at, t
        return self._is_stuck

    def freeze(self, t: float) -> Gap | None:
        """The freeze that is going on, once it has lasted long enough to be one."""
        return Gap(Mishap.FROZEN, self._shown_at, t) if self._is_stuck and t - self._shown_at >= FROZEN_S else None

    def forget_movement(self) -> None:
        """The camera has moved, so the next look is no jump however much it changes."""
        self._looks.clear()

    def gap_before(self, seen: Observation, changed: Image, card_px: float) -> Gap | None:
        """The gap that this observation ends or reveals. `changed` is a mask of its movement, with cards that long."""
        before = self._latest.seen if self._latest else seen
        area, swapped = cv2.countNonZero(changed), self._cards_swapped(seen)
        hands_follow_on = self._latest is None or before.hands is not self._latest.before.hands
        look = _Look(before, seen, self._before_shown_at, changed, area, card_px, swapped, hands_follow_on)
        self._latest = look
        if self._ended_freeze or seen.t - before.t >= MISSING_S:
            self._looks.clear()
            return self._ended_freeze or Gap(Mishap.MISSING, before.t, seen.t)
        self._looks.append(look)
        # A thrown card can swap one pile's card, but it would have ended the repeats first.
        ends_repeats = self._shown_at == seen.t >= self._before_shown_at + FROZEN_S
        is_swap = look.follows_on and swapped >= (1 if ends_repeats else 2)
        if (jump := look if is_swap else self._sudden_look(card_px)) is None:
            return None
        self._looks.clear()
        return Gap(Mishap.FROZEN if jump.seen.t - jump.since >= FROZEN_S else Mishap.CUT, jump.since, jump.seen.t)

    def _cards_swapped(self, seen: Observation) -> int:
        """How many piles plainly show another rank than at the last look."""
        swapped = 0
        for number, pile in ((number, pile) for number, pile in enumerate(seen.piles) if pile.read):
            old = self._tops.pop(number, None)
            faces = [face for face in seen.faces if norm(face.place - pile.place) < ON_PILE]
            if len(faces) == 1 and (new := faces[0]).in_the_open and new.worth > PLAIN_WORTH:
                self._tops[number] = new
                if old and norm(old.place - new.place) < SAME_SPOT and old.indices.argmax() != new.indices.argmax():
                    swapped += 1
        return swapped

    def _sudden_look(self, card_px: float) -> _Look | None:
        """The middle one of the latest looks, if something jumped in it and the movement around it explains little."""
        if len(self._looks) != self._looks.maxlen:
            return None
        look = self._looks[AROUND_LOOKS]
        others = [other for other in self._looks if other is not look]
        most_around = max(other.area for other in others)
        if look.area <= max(most_around, card_px**2) or not look.jumped:
            return None
        if look.area > SUDDEN * most_around:
            return look
        reach = np.ones((2 * round(NEAR_MOVEMENT * card_px) + 1,) * 2)
        near_movement = cv2.dilate(np.max([other.changed for other in others], axis=0), reach)
        return look if np.count_nonzero(look.changed > near_movement) > UNEXPLAINED * card_px**2 else None


def _steps(before: Sequence[Hand], after: Sequence[Hand]) -> list[float]:
    """How far each hand of `after` is from the nearest of `before`."""
    return [min((norm(hand.tip - old.tip) for old in before), default=math.inf) for hand in after]


def _hands_jumped(before: Observation, after: Observation) -> bool:
    """Whether a pile was covered or uncovered at once, or a hand near one is nowhere near there in the other look."""
    if any(abs(old.hidden - new.hidden) > HIDDEN_AT_ONCE for old, new in zip(before.piles, after.piles, strict=True)):
        return True
    for one, other in ((before, after), (after, before)):
        near = [hand for hand in one.hands if any(norm(hand.tip - pile.place) < NEAR_PILE for pile in one.piles)]
        if any(step > MOVING_HAND[1] for step in _steps(other.hands, near)):
            return True
    return False
