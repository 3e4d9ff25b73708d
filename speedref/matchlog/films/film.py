"""The film of one deal. Its times are the match's, as the calls' are."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from vision.media.h264 import EncodedFrame
from vision.places import PilePlaces

FILM_SIZE = (720, 540)
"""The width and height of every film: a card is about 110 pixels long, in under half the pixels of 720p."""
GAP_S = 2.0
"""Frames that are further apart than this have a gap between them, as at a pause."""
NEAR_ENOUGH_S = 0.25
"""A moment this close to either end of a stretch of film still counts as filmed."""

DealKey = tuple[str, int]
"""The id of a record, and the number of a deal in it."""


@dataclass(frozen=True)
class FilmFrame(EncodedFrame):
    """One frame of a film."""

    piles: PilePlaces | None
    """None until they have been found."""


@dataclass(frozen=True)
class Extent:
    """The times that a film covers."""

    starts_at: float
    ends_at: float
    gaps: tuple[tuple[float, float], ...]
    """The times of the frames on either side of each gap."""

    @property
    def seconds(self) -> float:
        """From its first frame to its last."""
        return round(self.ends_at - self.starts_at, 3)

    def shows(self, t: float) -> bool:
        """Says whether that moment was filmed."""
        in_gap = any(start + NEAR_ENOUGH_S < t < end - NEAR_ENOUGH_S for start, end in self.gaps)
        return self.starts_at - NEAR_ENOUGH_S <= t <= self.ends_at + NEAR_ENOUGH_S and not in_gap


@dataclass(frozen=True, eq=False, kw_only=True)
class Film:
    """A deal's film as far as it has got. It never changes, so any thread may read it."""

    match: str
    deal: int
    origin: float
    """The match's start on the camera's clock. A match that is carried on another day has another."""
    frames: tuple[FilmFrame, ...]
    """At least one. The first is a key frame."""
    until: float | None = None
    """When filming is due to stop, unless more is played. None once it has stopped."""

    @property
    def key(self) -> DealKey:
        """Which deal it shows."""
        return self.match, self.deal

    @cached_property
    def extent(self) -> Extent:
        """The times that it covers."""
        gaps = tuple((one.t, next.t) for one, next in pairwise(self.frames) if next.t - one.t > GAP_S)
        return Extent(self.frames[0].t, self.frames[-1].t, gaps)

    @cached_property
    def size(self) -> int:
        """The bytes of its frames."""
        return sum(len(frame.data) for frame in self.frames)

    def nearest(self, t: float) -> FilmFrame:
        """Returns the frame that was taken closest to that time."""
        after = bisect_left(self.frames, t, key=lambda frame: frame.t)
        return min(self.frames[max(after - 1, 0) : after + 1], key=lambda frame: abs(frame.t - t))
