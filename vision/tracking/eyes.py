"""Spends each frame's budget: one finder window where things move, and a few readings of what could be news."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vision import geometry
from vision.finder import STRIDE_PX, Box, Finder
from vision.frame import Frame
from vision.geometry import CARD_WIDTH, Point, Quad, apart, centre, length, norm, overlap, point
from vision.reader import Reader
from vision.tracking.motion import Motion
from vision.tracking.pile import ON_PILE, PileWatch, nearest
from vision.tracking.survey import FINDER_CARD_PX, whole_table
from vision.tracking.track import JUST_SEEN_S, OUTLINE_SIZE, Look, Track, likeness

WATCHED = 1.75
"""How far around the piles movement matters: enough to see a card coming, and a hand on a spare pile."""
NEAR = 1.0
"""Movement this close to a pile gets every frame. Further out, FAR_LOOK_S will do."""
FAR_LOOK_S = 0.03
AROUND_A_CARD = (-0.9, 0.9)
"""From its middle to the sides of a window that holds it at any angle, with a margin."""
AROUND_MOVEMENT = 0.2
"""The edge of a moving card can be too faint to count as movement."""
WINDOW_SLACK, LEAST_WINDOW = 0.25, 3
"""In the finder's strides: a sliver that is not worth another stride, and the least side that holds a whole card."""
IN_VIEW_S = 0.07
"""A loose card seen this recently is read where it should be, even if the finder has dropped it."""
CARD_SIZES = (0.7, 1.6)
"""A box outside these lengths is no card, however high it is held."""
IN_PLACE, UNSHIFTED, ACROSS = 0.15, 0.07, 0.12
"""How far from a top card's outline another is still on it, shows nothing new, and cannot be the same card."""
GRAZING, LYING_OVER, MOSTLY_OVER, FOUND = 0.1, 0.3, 0.5, 0.6
"""Overlaps: of an edge, of one card on another, of one that hides another, and of a box that has found its card."""
ECHO = 0.3
"""The `likeness` of a card to a reading of its own edge."""
RECHECK_S = 0.09
"""How often a well-known top card is read again while it stays where it was."""
MOST_READS = 4
"""In one frame: a card landing on each of two piles, and the two under them."""
LEAST_FACE, LEAST_WORTH = 0.5, 0.04
"""A look with less of either is of a hand, a back or the cloth."""
OVERSIZE = 1.14
"""White on white, a box can take in part of the card underneath. One this much too large is tried from both ends."""
STRAYED = 0.45
"""The least `covered` of a reading that has taken in the card underneath: it counts for less, but can still land."""
ONE_CARD = 0.72
"""Two looks that overlap by more than this are of the same card."""


class Eyes:
    def __init__(self, finder: Finder, reader: Reader, piles: Sequence[PileWatch], card_px: float) -> None:
        self._finder, self._reader, self._piles, self._card_px = finder, reader, piles, card_px
        self._looked_at = -math.inf
        self._other_end = False
        """Cards are read from each end in turn: a second opinion that costs nothing."""

    def movement(self, motion: Motion) -> tuple[Point, Point] | None:
        """The corners of what has changed around the piles."""
        places = np.array([pile.place for pile in self._piles])
        return motion.within((places.min(0) - WATCHED) * self._card_px, (places.max(0) + WATCHED) * self._card_px)

    def find_at_rest(self, frame: Frame) -> list[Box]:
        """Over the piles and their spare piles, or over the whole table while a spare pile has yet to be found."""
        spares = [pile.spare for pile in self._piles if pile.spare is not None]
        if len(spares) < len(self._piles):
            return whole_table(frame.image, self._finder, self._card_px)
        places = [*spares, *(pile.place for pile in self._piles)]
        return self._find_over(frame, [(place + side) * self._card_px for place in places for side in AROUND_A_CARD])

    def find(
        self,
        frame: Frame,
        motion: Motion,
        moving: tuple[Point, Point] | None,
        loose: Sequence[Track],
        *,
        lingering: bool,
    ) -> list[Box] | None:
        """None if nothing in this frame is worth the finder's time."""
        px, t = self._card_px, frame.t
        urgent = moving is not None and (
            any(t - track.last.t < JUST_SEEN_S and not track.from_pile for track in loose)
            or any(motion.within((pile.place - NEAR) * px, (pile.place + NEAR) * px) for pile in self._piles)
        )
        corners = [(p.place + side) * px for p in self._piles if lingering and not p.settled for side in AROUND_A_CARD]
        corners += [moving[0] - AROUND_MOVEMENT * px, moving[1] + AROUND_MOVEMENT * px] if moving else []
        if not corners or (not urgent and t - self._looked_at < FAR_LOOK_S):
            return None
        self._looked_at = t
        return self._find_over(frame, corners)

    def _find_over(self, frame: Frame, corners: list[Point]) -> list[Box]:
        scale = FINDER_CARD_PX / self._card_px
        low, high = (np.clip(end(corners, axis=0), 0, frame.image.shape[1::-1]) for end in (np.min, np.max))
        width, height = (
            max(math.ceil(side * scale / STRIDE_PX - WINDOW_SLACK), LEAST_WINDOW) * STRIDE_PX for side in high - low
        )
        return self._finder.find_in(frame.image, (low + high) / 2, (width, height), scale)

    def read(self, frame: Frame, boxes: Sequence[Quad], loose: Sequence[Track]) -> list[Look]:
        """One look for each card: through the finder's boxes, then where it has dropped a card that is in play."""
        t, px = frame.t, self._card_px
        near = [track for track in loose if t - track.last.t < IN_VIEW_S and self._from_pile(track.quad) < ON_PILE]
        news = [quad for quad in boxes if self._is_news(quad, t, near)]
        choices = [self._outlines(quad) for quad in sorted(news, key=self._on_a_resting_card)]
        found = len(choices)
        unsettled = [p.top.track for p in self._piles if p.top and not p.settled and p.top.track.imprint is None]
        expected = [track.quad + track.drift(t) * px for track in near + unsettled]
        choices += [[place] for place in expected if all(overlap(place, quad) < FOUND for quad in boxes)]
        looks: list[Look] = []
        reads, self._other_end = 0, not self._other_end
        for number, outlines in enumerate(choices):
            if reads + len(outlines) <= MOST_READS:
                reads += len(outlines)
                look = max((self._look(frame, quad) for quad in outlines), key=lambda look: look.worth)
                if number < found or not any(_echoes(look, other) for other in looks):
                    looks.append(look)
        kept: list[Look] = []
        for look in sorted(looks, key=lambda look: -look.worth):
            distinct = all(overlap(look.reading.quad, other.reading.quad) < ONE_CARD for other in kept)
            if distinct and look.reading.face >= LEAST_FACE and look.worth >= LEAST_WORTH and self._possible(look):
                kept.append(look)
        return kept

    def _from_pile(self, quad: Quad) -> float:
        place = centre(quad) / self._card_px
        return norm(nearest(self._piles, place).place - place)

    def _on_a_resting_card(self, quad: Quad) -> bool:
        imprints = (pile.top.track.imprint for pile in self._piles if pile.top)
        return any(imprint and apart(quad, imprint.quad) < IN_PLACE * self._card_px for imprint in imprints)

    def _is_news(self, quad: Quad, t: float, near: Sequence[Track]) -> bool:
        if self._from_pile(quad) > WATCHED or not CARD_SIZES[0] < length(quad) / self._card_px < CARD_SIZES[1]:
            return False
        for pile in self._piles:
            if pile.top is None:
                continue
            top = pile.top.track
            if pile.settled and overlap(quad, top.quad) > LYING_OVER:
                return False
            known = top.imprint is not None and top.well_known and t - top.last.t < RECHECK_S
            if (
                known
                and apart(quad, top.quad) < UNSHIFTED * self._card_px
                and not any(overlap(k.quad, quad) > MOSTLY_OVER for k in near)
            ):
                return False
        return True

    def _possible(self, look: Look) -> bool:
        """Nothing lies on an intact card, so a look across it is of that card, or a mistake."""
        quad, tops = look.reading.quad, [pile.top.track.quad for pile in self._piles if pile.top and pile.intact]
        return not any(overlap(quad, top) > LYING_OVER and apart(quad, top) > ACROSS * self._card_px for top in tops)

    def _outlines(self, quad: Quad) -> list[Quad]:
        pile = nearest(self._piles, centre(quad) / self._card_px)
        size = point(geometry.width(quad), length(quad))
        proper = point(CARD_WIDTH, 1) * OUTLINE_SIZE * pile.size * self._card_px
        if self._from_pile(quad) > ON_PILE or (size / proper).max() < OVERSIZE / OUTLINE_SIZE:
            return [quad]
        axis, angle = int((size / proper).argmax()), geometry.angle_of(quad)
        slack = np.eye(2)[axis] * (size - proper) / 2 @ geometry.rotation(angle)
        width, height = np.minimum(size, proper)
        return [geometry.rectangle(centre(quad) + end * slack, width, height, angle) for end in (-1, 1)]

    def _look(self, frame: Frame, quad: Quad) -> Look:
        reading = self._reader.read(frame.image, np.roll(quad, 2, axis=0) if self._other_end else quad)
        usual = nearest(self._piles, centre(quad) / self._card_px).size
        if length(reading.quad) > OVERSIZE * usual * self._card_px > length(quad):
            # The reader has strayed onto the card underneath: keep the outline, and trust the name less.
            reading = replace(reading, quad=quad, covered=max(reading.covered, STRAYED))
        return Look.of(reading, frame.t, self._card_px, usual)


def _echoes(look: Look, other: Look) -> bool:
    """A look at where a card was expected has caught the edge of that same card, which is further on."""
    mine, theirs = look.reading, other.reading
    return overlap(mine.quad, theirs.quad) > GRAZING and likeness(mine.indices, mine.suits, theirs) > ECHO
