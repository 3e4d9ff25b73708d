"""Searches the whole table while no pile is in sight: as seldom as will do, and until the same cards are seen twice."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from vision.finder import Finder
from vision.frame import Frame
from vision.geometry import Point, apart, point
from vision.reader import Reader, Reading
from vision.tracking.motion import Motion
from vision.tracking.pile import ON_PILE
from vision.tracking.survey import Survey, card_at, middle_cards, surveyed
from vision.tracking.track import Look

SEARCH_S = 0.12
"""Between searches while things move. A card that a search finds is taken to have come this long before."""
BLIND_SEARCH_S = 0.6
"""Searching at every scale is dear, so it is done only this often, and only until some card has shown its size."""
FORGET_SIZE_S = 3.0
"""With no card in sight for this long, the camera may have been moved nearer or further."""
CALM_S = 0.3
"""A picture that has not changed for this long has no hand at work in it."""
TURNING_S = 4.0
"""The longest that the players take to turn all the middle cards."""
UNMOVED = 0.1
"""A card that is found this close to where one lay is that card."""


@dataclass(frozen=True)
class Found:
    """A card that could be the top of a pile."""

    top: Reading
    first: Look
    """The first look at it where it now lies, in pixels."""


class Search:
    def __init__(self, networks: tuple[Finder, Reader], piles: int) -> None:
        self._networks, self._piles = networks, piles
        self._lying: list[Look] = []
        self._searched_at = self._changed_at = self._sized_at = -math.inf

    def forget(self) -> None:
        """The piles are in sight."""
        self._lying = []

    def calm(self, t: float) -> bool:
        return t - self._changed_at > CALM_S

    def survey(self, frame: Frame, motion: Motion, card_px: float | None, seen_at: Sequence[float]) -> Survey | None:
        """None when it is too soon for another. `seen_at` has the last sight of each pile, at the size `card_px`."""
        t = frame.t
        if motion.within(point(0, 0), point(*frame.image.shape[1::-1])):
            self._changed_at = t
        size = card_px if t - max([self._sized_at, *seen_at]) < FORGET_SIZE_S else None
        if t - self._searched_at < (SEARCH_S if size and not self.calm(t) else BLIND_SEARCH_S):
            return None
        self._searched_at = t
        survey = surveyed(frame.image, *self._networks, size)
        if survey.card_px:
            self._sized_at = t
        return survey

    def tops(self, frame: Frame, survey: Survey, hints: Mapping[int, Point]) -> list[Found]:
        """One for each pile, at the players' hints if a card lies at each. Empty until all have been seen before."""
        t, picture = frame.t, point(*frame.image.shape[1::-1])
        tops = self._hinted(survey, hints) or middle_cards(survey.faces, self._piles, picture)
        showing = [self._first_sight(face, t) for face in survey.faces]
        # An arm may be in the way of the others just now.
        hidden = [look for look in self._lying if t - look.t < TURNING_S and not any(look is s for s in showing)]
        self._lying = showing + hidden
        found = [Found(top, self._first_sight(top, t)) for top in tops]
        return found if all(one.first.t < t for one in found) else []

    def _hinted(self, survey: Survey, hints: Mapping[int, Point]) -> list[Reading]:
        tops = [top for _, place in sorted(hints.items()) if (top := card_at(survey.faces, place, ON_PILE))]
        return tops if len({id(top) for top in tops}) == self._piles else []

    def _first_sight(self, face: Reading, t: float) -> Look:
        same = (look for look in self._lying if apart(look.reading.quad, face.quad) < UNMOVED * look.size)
        return next(same, Look.of(face, t, 1))
