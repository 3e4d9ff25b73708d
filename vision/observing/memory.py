"""What this deck's back and picture cards look like, so that one which was read plainly is not misread later."""

import math
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from vision.detect.crops import warped
from vision.detect.lettering import LETTERS
from vision.detect.reader import Reading
from vision.geometry import Floats, Image, Quad, length, mapping, point, rectangle

PLAIN = 0.93
"""To be remembered, a card's rank must be read with this probability."""
HIDDEN = 0.3
"""It must also be less likely than this to be under a card or a hand."""
ALIKE = 0.85
"""Pictures of one card correlate this well."""
BY_FAR = 0.06
"""They also correlate this much better than with another card's."""
MUCH_THE_SAME = 0.7
"""Backs under different lights correlate this well, and a back and a face by under 0.5. So can two courts."""
RECOGNISED = 6.0
"""What a likeness multiplies a court's odds by. It is no proof, since some decks give two courts one picture."""
COPIES = 3
"""A picture that lies on the table so many times is the back: no face is there more than twice."""
_PORTRAIT = (18, 26)
"""The width and height of a remembered picture, in pixels."""
_CARD_IN_PORTRAIT = (20, 26.7)
"""The same of the whole card. Its rim is left out, where an error in the outline would let in the table."""
_SAMPLE_PX = 2.5
"""The most pixels of the frame from one sample to the next, so that a back's fine pattern averages out."""


class DeckMemory:
    """Small pictures of the back, as it looks in each part of the table, and of the courts."""

    def __init__(self) -> None:
        self._courts: dict[tuple[int, int], Floats] = {}
        """By index and suit."""
        self._backs: list[Floats] = []

    @property
    def knows_the_back(self) -> bool:
        """Whether one picture has been seen in enough places at once."""
        return bool(self._backs)

    def see_unnamed(self, image: Image, quads: Sequence[Quad], backs: Sequence[Quad] = ()) -> None:
        """Takes the cards of one picture that show no plain rank, and those that a network has taken for backs."""
        portraits = [_portrait(image, quad) for quad in (*backs, *quads)]
        for number, portrait in enumerate(portraits):
            least = MUCH_THE_SAME if number < len(backs) else ALIKE
            copies = [other for other in portraits if _likeness(portrait, other) > least]
            if len(copies) >= COPIES:
                self._backs = copies
                return

    def recalled(self, image: Image, reading: Reading) -> Reading:
        """The reading, weighed with what has been seen before. A plain one of a court or a joker is remembered."""
        indices, best = reading.indices, int(reading.indices.argmax())
        plain, court = indices[best] > PLAIN, best >= LETTERS.start
        if (plain and not court) or reading.face + reading.back < HIDDEN or reading.back > PLAIN:
            return reading
        if not (indices[LETTERS.start :].sum() > HIDDEN or self.knows_the_back):
            return reading
        card = best, int(reading.suits.argmax())
        if plain and card in self._courts and max(reading.covered, reading.held) >= HIDDEN:
            return reading
        portrait = _portrait(image, reading.quad)
        if any(_likeness(portrait, back) > (ALIKE if plain else MUCH_THE_SAME) for back in self._backs):
            return replace(reading, face=0.0, back=1.0)
        if reading.face < HIDDEN:
            return reading
        if not plain:
            return self._weighed(reading, portrait)
        if max(reading.covered, reading.held) < HIDDEN:
            self._courts[card] = portrait
        return reading

    def _weighed(self, reading: Reading, portrait: Floats) -> Reading:
        """The reading, with more weight on the one court that it looks like, if there is one."""
        known = sorted(((_likeness(portrait, one), card[0]) for card, one in self._courts.items()), reverse=True)
        if not known or known[0][0] < ALIKE:
            return reading
        likeness, index = known[0]
        if any(other != index and likeness - less < BY_FAR for less, other in known):
            return reading
        weighed = reading.indices.copy()
        weighed[index] *= RECOGNISED
        return replace(reading, indices=weighed / (1 + (RECOGNISED - 1) * reading.indices[index]))


def _portrait(image: Image, quad: Quad) -> Floats:
    """A small picture of the card alone, of mean 0 and length 1."""
    fineness = math.ceil(length(quad) / _PORTRAIT[1] / _SAMPLE_PX)
    width, height = (fineness * side for side in _PORTRAIT)
    card = rectangle(point(width - 1, height - 1) / 2, *(fineness * side for side in _CARD_IN_PORTRAIT))
    samples = warped(image, mapping(card, quad), (width, height))
    small = cv2.resize(samples, _PORTRAIT, interpolation=cv2.INTER_AREA).astype(np.float32)
    small -= small.mean()
    return np.asarray(small / (np.linalg.norm(small) + 1e-6))


def _likeness(portrait: Floats, other: Floats) -> float:
    """How alike two pictures are, either way up."""
    return float(max(np.vdot(portrait, other), np.vdot(portrait[::-1, ::-1], other)))
