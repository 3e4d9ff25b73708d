"""Finds and names the uncovered cards in a still picture, whatever their size."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from referee.cards import Card
from vision.detect.finder import Box, Finder
from vision.detect.lettering import JOKER_INDEX, Lettering, Namer
from vision.detect.mirror import OTHER_WAY_ROUND, SURELY_MIRRORED, WORTH_TURNING, mirror_odds
from vision.detect.reader import Reader, Reading
from vision.geometry import Image, Quad, apart, area, centre, length, overlap, point, rotation, unit

FINDER_RANGE_PX = (36, 100)
"""Boxes of other lengths are left to another scale."""
SCALE_STEP = 1.45
"""The ratio of one view's size to the next. It puts most cards within the finder's range twice."""
SMALLEST_VIEW_PX = 80
"""The picture's longer side in the smallest view, which one card could fill."""
LARGEST_VIEW_PX = 1200
"""The same in the largest view, in which thirty would fit across."""
LEAST_CONFIDENCE = 0.6
"""Below this a face has no name. It does best on drawn novelty decks, counting a wrong name as twice as bad as none."""
SMALLEST_SHARE = 0.55
"""Of the clearest card's length. Cards on one table are of one size, so anything smaller must be plainly readable."""
PLAINLY_A_CARD = 0.9
"""The probability, of a face or of an index, from which a reading is plain."""
LEAST_ON_TOP = 0.3
"""The least `_on_top` of a card that is reported."""
LEAST_JOKER_ON_TOP = 0.7
"""The same for a joker. It has no index to vouch for it, so any figure in a mat's ornament could pass for one."""
NO_DOUBT = 0.97
"""Two readings that are this sure of everything are enough. Most cards need no more."""
LIKELY_A_FACE = 0.5
"""A box must be likelier than this to be a face to get a closer look, and still be so after it."""
_WIDER_LOOK = 1.05
"""The size of the outline for a doubtful card's further readings, which takes in an index that was cut off."""
_SAME_BOX = 0.12
"""In card lengths. A box whose corners are this near to those of a face already read is not read again."""
_SAME_MIDDLE = 0.15
"""In card lengths. An outline whose corners are this near to a larger one's is a part of it."""
_OTHER_TURNS = (-0.7, 0.7, math.pi / 2)
"""In radians: the turns that are tried of a box which fits no card."""
_OUTLINE_ERROR = 0.03
"""In card lengths. Cards that overlap by more than this on each side cannot both be on top."""
_MAYBE_COVERED = 0.1
"""A card that is this likely to be under another gets no such allowance."""


@dataclass(frozen=True)
class SeenCard:
    """A face in a photograph. Its `card` is None when it could not be named."""

    card: Card | None
    confidence: float
    """The probability that the rank is right."""
    corners: Quad
    mirrored: bool = False
    """The picture was seen in a mirror, and was turned back to read this."""


class _Candidate(NamedTuple):
    """A face that may be on top, with the finder's score for the box that led to it."""

    reading: Reading
    score: float


def read_photo(
    image: Image, finder: Finder, reader: Reader, lettering: Lettering = Lettering.AUTO, *, mirrored: bool | None = None
) -> list[SeenCard]:
    """The faces that no card lies on, from the top of the picture down.

    Unless told, it works out from the cards whether the picture is mirrored.
    """
    tops = [] if mirrored else _top_cards(image, finder, reader)
    if mirrored is None and any(top.mirrored > WORTH_TURNING for top in tops):
        turned = cv2.flip(image, 1)
        others = (_closer_look(turned, _fitted(turned, _reflected(top.quad, turned), reader), reader) for top in tops)
        mirrored = sum(map(mirror_odds, tops, others)) > SURELY_MIRRORED
    if mirrored:
        turned = cv2.flip(image, 1)
        tops = [replace(top, quad=_reflected(top.quad, image)) for top in _top_cards(turned, finder, reader)]
    namer = Namer(lettering)
    for top in tops:
        namer.learn(top.indices)
    seen = []
    for top in sorted(tops, key=lambda top: centre(top.quad)[1]):
        card, confidence = namer.name(namer.weighed(top.indices), top.suits)
        seen.append(SeenCard(card if confidence >= LEAST_CONFIDENCE else None, confidence, top.quad, bool(mirrored)))
    return seen


def _reflected(quad: Quad, image: Image) -> Quad:
    """The outline in the image's mirror image."""
    reflected: Quad = quad[OTHER_WAY_ROUND] * (-1, 1) + (image.shape[1] - 1, 0)
    return reflected


def _top_cards(image: Image, finder: Finder, reader: Reader) -> list[Reading]:
    """Returns readings of the faces that no card lies on, clearest first.

    The largest view costs as much as all the others together, so it is searched only if the cards may be small.
    """
    largest_scale, *other_scales = _scales(image)
    candidates = _with_faces([], _boxes(image, other_scales, finder), image, reader)
    tops = _uncovered(candidates)
    shortest_looked_for = FINDER_RANGE_PX[0] * SCALE_STEP / largest_scale
    if tops and _is_plain(tops[0]) and SMALLEST_SHARE * length(tops[0].quad) >= shortest_looked_for:
        return tops
    return _uncovered(_with_faces(candidates, _boxes(image, [largest_scale], finder), image, reader))


def _with_faces(known: list[_Candidate], boxes: Iterable[Box], image: Image, reader: Reader) -> list[_Candidate]:
    """Returns the faces that are known, and those that the reader finds in these boxes."""
    candidates = list(known)
    for box in boxes:
        is_known = any(apart(box.quad, face.quad) <= _SAME_BOX * length(face.quad) for face, _ in candidates)
        if is_known or not box.face_up:
            continue
        fitted = _fitted(image, box.quad, reader)
        if fitted.face > LIKELY_A_FACE and (reading := _closer_look(image, fitted, reader)).face > LIKELY_A_FACE:
            candidates.append(_Candidate(reading, box.score))
    return candidates


def _is_plain(reading: Reading) -> bool:
    """Whether it is plainly a face, with an index that is plain too."""
    return bool(min(reading.face, reading.indices.max()) >= PLAINLY_A_CARD)


def _uncovered(candidates: list[_Candidate]) -> list[Reading]:
    """Returns those of the faces that no card lies on, clearest first."""
    tops: list[Reading] = []
    for reading, score in sorted(candidates, key=lambda pair: -_on_top(*pair)):
        wholes = [other for other, _ in candidates if _is_all_of(other.quad, reading.quad)]
        outlines = [whole.quad if whole.covered > _MAYBE_COVERED else _inner(whole.quad) for whole in wholes]
        clear = not any(overlap(one, _inner(top.quad)) for one in outlines for top in tops)
        least_on_top = LEAST_JOKER_ON_TOP if reading.indices.argmax() == JOKER_INDEX else LEAST_ON_TOP
        if clear and _on_top(reading, score) > least_on_top:
            tops.append(reading)
    if tops:
        least = SMALLEST_SHARE * length(tops[0].quad)
        tops = [top for top in tops if length(top.quad) >= least or top.indices.max() >= PLAINLY_A_CARD]
    return tops


def _is_all_of(outline: Quad, part: Quad) -> bool:
    """Whether `part` is the outline itself or a court's frame, which may be clear of a card that lies on a corner."""
    return area(outline) >= area(part) and apart(outline, part) < _SAME_MIDDLE * length(outline)


def _inner(quad: Quad) -> Quad:
    """The outline, drawn in on each side by its likely error."""
    across, down = unit(quad[1] - quad[0]), unit(quad[3] - quad[0])
    inward = np.array([across + down, down - across, -across - down, across - down])
    inner: Quad = quad + inward * _OUTLINE_ERROR * length(quad)
    return inner


def _on_top(reading: Reading, score: float) -> float:
    """How surely, from 0 to 1, this is a face with no card on it. `score` is the finder's."""
    return reading.face * (1 - reading.covered) * math.sqrt(score)


def _scales(image: Image) -> list[float]:
    """Returns the size of each view as a share of the picture's, the largest first."""
    longer_side = max(image.shape[:2])
    largest_side = min(max(longer_side, SMALLEST_VIEW_PX), LARGEST_VIEW_PX)
    steps = int(math.log(largest_side / SMALLEST_VIEW_PX, SCALE_STEP))
    return [largest_side / SCALE_STEP**step / longer_side for step in range(steps + 1)]


def _boxes(image: Image, scales: Iterable[float], finder: Finder) -> list[Box]:
    """Returns the finder's boxes in the views at these falling scales, best first. Most cards appear in two."""
    whole = point(*image.shape[1::-1])
    boxes = []
    view = image
    for scale in scales:
        width, height = (max(round(side * scale), 1) for side in whole.tolist())
        view = cv2.resize(view, (width, height), interpolation=cv2.INTER_AREA)
        for box in finder.find_in(view, point(0, 0), (width, height), 1.0):
            if FINDER_RANGE_PX[0] <= length(box.quad) <= FINDER_RANGE_PX[1]:
                boxes.append(replace(box, quad=(box.quad + 0.5) * (whole / (width, height)) - 0.5))
    return sorted(boxes, key=lambda box: -box.score)


def _fitted(image: Image, quad: Quad, reader: Reader) -> Reading:
    """Returns a first reading of a box, whose outline is the card's.

    Seen at a slant a card can be wider than it is long, so a box that fits no face is also tried turned.
    """
    best = reader.read(image, quad)
    middle = centre(quad)
    turned = [np.roll(quad, 1, axis=0), *((quad - middle) @ rotation(turn) + middle for turn in _OTHER_TURNS)]
    for other in turned:
        if best.face >= PLAINLY_A_CARD:
            break
        best = max(best, reader.read(image, other), key=lambda reading: reading.face)
    return best


def _closer_look(image: Image, fitted: Reading, reader: Reader) -> Reading:
    """Returns the mean of readings from both ends of the card: two if they leave no doubt, and otherwise four."""
    tightened = reader.read(image, fitted.quad)
    outline = tightened.quad
    from_other_end = reader.read(image, _half_turned(outline))
    if _leave_no_doubt(tightened, from_other_end):
        return _mean([replace(from_other_end, quad=_half_turned(from_other_end.quad)), tightened])
    middle = centre(outline)
    wider = (outline - middle) * _WIDER_LOOK + middle
    looks = [reader.read(image, one) for one in (outline, wider, _half_turned(wider))]
    return _mean([*looks, from_other_end])


def _half_turned(quad: Quad) -> Quad:
    """Returns the same outline, beginning at its other end."""
    return np.roll(quad, 2, axis=0)


def _leave_no_doubt(one: Reading, other: Reading) -> bool:
    """Whether both readings are sure of the same uncovered card."""
    both = _mean([one, other])
    return min(both.face, 1 - both.covered, both.indices.max(), both.suits.max()) >= NO_DOUBT


def _mean(readings: Sequence[Reading]) -> Reading:
    """Returns the first reading, with the mean of all their probabilities."""
    averaged = ("face", "covered", "mirrored", "indices", "suits")
    means = {name: np.mean([getattr(reading, name) for reading in readings], axis=0) for name in averaged}
    return replace(readings[0], **means)
