"""The stretches in which the table was not watched: pauses, outages, darkness, freezes, cuts and a starved camera.

The tracker reasons from what it saw. A card that landed in a gap may be covered before it is noticed, and the good
card on top of it would then be taken for a foul. Cards that have changed on every pile would be taken for a flip.
"""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from referee.deal.inputs import Correction, Doubt, Input, Landing, Origin, Pause, Resume
from vision.cameras.aiming import BLACK
from vision.frame import Frame

SHORTEST_S = 0.25
"""The shortest gap, whether it comes at once or as several holes. A card can be put down in this time."""
HOLE_S = 0.115
"""A longer step between frames is a hole. A steady 9 frames a second have none."""
HOLES_WITHIN_S = 2.0
"""Holes this close together are added up."""
CATCHING_UP_S = 1.0
"""After a gap, the tracker needs this long to notice what has changed."""
UNSETTLED_S = 0.5
"""A card that landed this shortly before a gap can be confused with the one that lies there after it."""
WHOLE_FLIP_S = 1.0
"""The shortest gap that can hide the whole of a flip, or a play on each pile. Any cut can too."""
FIRST_SEEN_S = 0.2
"""How far from such a gap the tracker may time a card that came during it."""
MOST_KEPT = 32
"""How many gaps are remembered. The tracker does not correct calls that are older than that."""
_SAMPLED_PX = (256, 32)
"""The distances between the pixels that are tried for light. The coarser settles nearly every frame."""

_Stretch = tuple[float, float]
"""A start and an end, in seconds."""


class Gaps:
    """Notices gaps in the frames, and casts doubt on the cards that land in or near one."""

    def __init__(self) -> None:
        self.watched_since = math.inf
        """The time of the first frame after the latest gap."""
        self._seen_at = -math.inf
        self._paused_at: float | None = None
        self._doubtful: deque[_Stretch] = deque(maxlen=MOST_KEPT)
        """The stretches in which a card that lands is doubted."""
        self._holes: list[_Stretch] = []
        """The latest holes."""
        self._unseen: deque[_Stretch] = deque(maxlen=MOST_KEPT)
        """The stretches in which what looks like a flip may have been plays."""

    def see(self, frame: Frame) -> None:
        """Takes every frame, to find the gaps between those that show anything."""
        if all(_is_black(frame, step) for step in _SAMPLED_PX):
            return
        if frame.t - self._seen_at >= SHORTEST_S:
            self.watched_since = frame.t
            if math.isfinite(self._seen_at):
                self.miss(self._seen_at, frame.t)
        if HOLE_S < frame.t - self._seen_at < math.inf:
            self._note_hole(self._seen_at, frame.t)
        self._seen_at = frame.t

    def hear(self, sightings: Sequence[Input]) -> None:
        """Takes each frame's sightings, in which a pause is a freeze or a cut that the tracker has noticed."""
        for item in sightings:
            if isinstance(item, Pause):
                self._paused_at = item.t
            elif isinstance(item, Resume) and self._paused_at is not None:
                self.miss(self._paused_at, item.t, is_cut=True)
                self._paused_at = None

    def miss(self, since: float, until: float, *, is_cut: bool = False) -> None:
        """Notes a stretch in which the tracker did not follow the table. In a cut, any time may have passed."""
        self.watched_since = until
        self._doubt(since, until)
        if is_cut or until - since >= WHOLE_FLIP_S:
            self._unseen.append((since - FIRST_SEEN_S, until + FIRST_SEEN_S))

    def _note_hole(self, since: float, until: float) -> None:
        """Notes a hole, and doubts the latest holes once they add up to a gap.

        Through a slow or stuttering camera the tracker misses whole plays, though no one step is a gap.
        """
        self._holes = [(start, end) for start, end in self._holes if since - end <= HOLES_WITHIN_S]
        self._holes.append((since, until))
        if sum(end - start for start, end in self._holes) >= SHORTEST_S:
            self._doubt(self._holes[0][0], until)

    def _doubt(self, since: float, until: float) -> None:
        """Doubts the cards that land in or near that stretch.

        Stretches that overlap are joined, so that the start of a long run of holes is not forgotten.
        """
        start, end = since - UNSETTLED_S, until + CATCHING_UP_S
        while self._doubtful and start <= self._doubtful[-1][1] and self._doubtful[-1][0] <= end:
            earlier_start, earlier_end = self._doubtful.pop()
            start, end = min(start, earlier_start), max(end, earlier_end)
        self._doubtful.append((start, end))

    def over(self, item: Input) -> Input:
        """Returns the input, marked as not watched if it landed near a gap, so that it cannot be ruled a foul.

        A card that seems to have been flipped during a long gap is marked as unseen, since it may have been played.
        """
        if isinstance(item, Correction) and item.to:
            return replace(item, to=self.over(item.to))
        if not isinstance(item, Landing) or item.virtual or not _is_within(item.t, self._doubtful):
            return item
        came_unseen = item.origin is Origin.SPARE and not item.found and _is_within(item.t, self._unseen)
        return replace(item, doubt=Doubt.NOT_WATCHED, origin=Origin.UNSEEN if came_unseen else item.origin)


def _is_black(frame: Frame, step_px: int) -> bool:
    """Whether it shows no light among the pixels that are so far apart."""
    return bool(frame.picture.grey(lambda pixels: pixels[::step_px, ::step_px]).max() <= BLACK)


def _is_within(t: float, stretches: Sequence[_Stretch]) -> bool:
    """Whether that time is inside any of the stretches."""
    return any(start < t < end for start, end in stretches)
