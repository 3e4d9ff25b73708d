"""Searches the whole picture for cards that lie still, a piece at a time, so that no one frame pays for it."""

import math
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice, product
from statistics import median

import numpy as np

from vision.detect.finder import STRIDE_PX, Box, Finder
from vision.detect.lettering import JOKER_INDEX
from vision.detect.photo import FINDER_RANGE_PX
from vision.detect.reader import Reader, Reading
from vision.frame import Frame
from vision.geometry import Point, Quad, centre, length, norm, overlap, point
from vision.observing.memory import DeckMemory

FINDER_CARD_PX = 52
"""The size at which the finder is shown cards. Its cost goes with the square of this."""
TILE_PX = (352, 352 * 2 / 3)
"""The longer and the shorter side of the most that the finder is shown at once."""
TILE_OVERLAP_PX = 64
"""Room for a card on the join of two tiles."""
ON_THE_JOIN_PX = 4
"""A card whose middle is this little beyond a tile's own part counts for it too, so that none falls between two."""
VIEWS_PX = (350, 620, 190)
"""Cards of an unknown size are looked for with the picture's longer side at each."""
SIZED_SWEEPS = 8
"""After so many sweeps at one size the size is measured again, in case the camera has been moved."""
SIZED_BY = 4
"""The size is that of so many of the best boxes: two piles and their spare piles."""
LEAST_SCORE = 0.45
"""A box with a lower score is seldom a whole card that lies on the table."""
ONE_CARD = 0.3
"""Boxes that overlap by this share are of one card."""
SURE_FACE = 0.9
"""The probability of a face, or of a back, from which a pile can be started on a card."""
LEAST_NAME = 0.5
"""The probability that such a face's likeliest rank must have."""
MOST_COVERED = 0.6
"""A card that is likelier than this to lie under another is no pile's top."""
MOST_HELD = 0.5
"""A card that is likelier than this to be under fingers is in a hand."""
PLAIN_RANK = 0.9
"""A face that is read less surely than this may be a back with a picture on it."""
READS_A_FRAME = 4
"""They cost about as much as one tile."""
MOST_CARDS = 16
"""The most that are read in a sweep: the piles, spare piles, stocks and hands of four players."""
UNMOVED = 0.1
"""A card that is found within this many card lengths of where one lay is that card."""
SAME_SPOT = 0.5
"""A card that is found within this many card lengths of where another lay has taken its place."""
REMEMBERED_S = 4.0
"""A card that is not found again is taken to be under a hand for this long."""


@dataclass(frozen=True, eq=False)
class Found:
    """A card that nothing lies on. Its outlines are in pixels."""

    quad: Quad
    face_up: bool
    since: float
    """When it was first found there."""
    t: float
    """When it was last found there."""
    outline: Quad | None = None
    """The reader's, if that is sure what it saw. The finder's box of a back is a rectangle at any tilt."""
    index: int | None = None
    """Of a face that was read plainly."""
    lay_face_down: bool = False
    """A back lies here, or did before the faces."""
    in_use: bool = False
    """A card has been turned up or left here."""

    @property
    def lies(self) -> bool:
        """Whether it is known to lie on the table, and not to be passing over it."""
        return self.since < self.t or self.in_use


class Search:
    """Sweeps the picture again and again. With `card_px`, it need not first measure the cards."""

    def __init__(self, finder: Finder, reader: Reader, memory: DeckMemory | None = None, card_px: float = 0.0) -> None:
        self._finder, self._reader, self._memory = finder, reader, memory or DeckMemory()
        self._card_px = card_px
        self.known: list[Found] = []
        """The cards of the latest sweep, and those of earlier ones that may only be hidden."""
        self._sweeps = self._sweep_after_sweep()

    def step(self, frame: Frame, shares: int = 1) -> list[Found] | None:
        """Does so many frames' shares of the work. When that ends a sweep, gives the cards that nothing lies on."""
        self._frame = frame
        return next((cards for cards in islice(self._sweeps, shares) if cards is not None), None)

    def at_once(self, frame: Frame, card_px: float) -> list[Found]:
        """A whole sweep of one frame, for cards of a known size."""
        self._frame = frame
        return next(cards for cards in self._sweep(card_px) if cards is not None)

    def _sweep_after_sweep(self) -> Iterator[list[Found] | None]:
        while True:
            for _ in range(SIZED_SWEEPS):
                if self._card_px:
                    yield from self._sweep(self._card_px)
            boxes: list[Box] = []
            for side in VIEWS_PX:
                scale = min(side / max(self._frame.size), 1)
                found = yield from self._boxes(scale)
                boxes += [box for box in found if FINDER_RANGE_PX[0] <= length(box.quad) * scale <= FINDER_RANGE_PX[1]]
            if best := _distinct(boxes)[:SIZED_BY]:
                self._card_px = median(length(box.quad) for box in best)
            elif not self._card_px:
                yield []

    def _sweep(self, card_px: float) -> Iterator[list[Found] | None]:
        boxes = _distinct((yield from self._boxes(FINDER_CARD_PX / card_px)))[:MOST_CARDS]
        known = [card for card in self.known if self._frame.t - card.t < REMEMBERED_S]
        old_backs = [card for card in known if not card.face_up and card.outline is not None]
        cards: list[Found] = []
        read: list[tuple[Box, Reading]] = []
        for box in boxes:
            if not box.face_up and (same := card_at(old_backs, centre(box.quad), UNMOVED)):
                cards.append(replace(same, quad=box.quad))
                continue
            if read and len(read) % READS_A_FRAME == 0:
                yield None
            read.append((box, self._reader.read(self._frame.image, box.quad)))
        self._learn_the_back(read, cards)
        cards += [card for box, reading in read if (card := self._card(box, reading))]
        found = [_with_its_past(card, known, self._frame.t) for card in cards]
        self.known = found + [card for card in known if all(overlap(card.quad, new.quad) < ONE_CARD for new in found)]
        yield found

    def _learn_the_back(self, read: list[tuple[Box, Reading]], old_backs: list[Found]) -> None:
        """Shows the memory the cards that may be backs, unless all of them are known already."""
        unnamed = [(box, one) for box, one in read if one.held < MOST_HELD and _rank_share(one) < PLAIN_RANK]
        if unnamed:
            backs = [one.quad for box, one in unnamed if not box.face_up or one.back > one.face]
            others = [one.quad for box, one in unnamed if box.face_up and one.back <= one.face]
            backs += [card.outline for card in old_backs if card.outline is not None]
            self._memory.see_unnamed(self._frame.image, others, backs)

    def _card(self, box: Box, reading: Reading) -> Found | None:
        """What that box holds, or None for a card that is held, covered or in doubt."""
        t, reading = self._frame.t, self._memory.recalled(self._frame.image, reading)
        is_back, is_held = reading.back > SURE_FACE, reading.held >= MOST_HELD
        if is_back or not box.face_up:
            outline = self._reader.read(self._frame.image, reading.quad).quad if is_back and not is_held else None
            return Found(reading.quad if box.face_up else box.quad, False, t, t, outline, lay_face_down=True)
        # A back can pass for a joker.
        joker = reading.indices[JOKER_INDEX] > PLAIN_RANK and self._memory.knows_the_back
        named = reading.face > SURE_FACE and (_rank_share(reading) > LEAST_NAME or joker)
        if is_held or not named or reading.covered >= MOST_COVERED:
            return None
        index = int(reading.indices.argmax()) if reading.indices.max() > PLAIN_RANK else None
        return Found(reading.quad, True, t, t, reading.quad, index)

    def _boxes(self, scale: float) -> Generator[None, None, list[Box]]:
        picture = point(*self._frame.size)
        longest = point(*TILE_PX) if picture[0] >= picture[1] else point(*TILE_PX[::-1])
        tiles = np.maximum(np.ceil((picture * scale - TILE_OVERLAP_PX) / (longest - TILE_OVERLAP_PX)), 1)
        sides = (picture * scale + (tiles - 1) * TILE_OVERLAP_PX) / tiles
        width, height = (math.ceil(side / STRIDE_PX) * STRIDE_PX for side in sides)
        reach = picture / tiles / 2 + ON_THE_JOIN_PX / scale
        boxes = []
        for tile in product(*(range(int(count)) for count in tiles)):
            middle = (point(*tile) + 0.5) * picture / tiles
            found = self._finder.find_in(self._frame.picture, middle, (width, height), scale, LEAST_SCORE)
            boxes += [box for box in found if all(abs(centre(box.quad) - middle) <= reach)]
            yield None
        return boxes


def card_at(cards: Iterable[Found], place: Point, within: float) -> Found | None:
    """The nearest to `place`, which is in pixels, if it is within so many card lengths."""
    near = [card for card in cards if norm(centre(card.quad) - place) < within * length(card.quad)]
    return min(near, key=lambda card: norm(centre(card.quad) - place), default=None)


def _with_its_past(card: Found, known: list[Found], t: float) -> Found:
    """The card as it is at `t`, with what is known of its place."""
    place = centre(card.quad)
    if (before := card_at(known, place, SAME_SPOT)) is None:
        return replace(card, since=t, t=t)
    renamed = None not in (before.index, card.index) and before.index != card.index
    same = before.face_up == card.face_up and not renamed and card_at([before], place, UNMOVED) is not None
    turned = card.index is not None and not before.face_up
    return replace(
        card,
        since=before.since if same else t,
        t=t,
        index=before.index if same and card.index is None else card.index,
        lay_face_down=card.lay_face_down or (before.lay_face_down and (before.lies or before.face_up)),
        in_use=card.face_up and (before.in_use or (before.lies and (turned or renamed))),
    )


def _rank_share(reading: Reading) -> float:
    """The probability of its likeliest rank, a joker aside."""
    return float(reading.indices[:JOKER_INDEX].max())


def _distinct(boxes: list[Box]) -> list[Box]:
    """The best box of each card, best first."""
    kept: list[Box] = []
    for box in sorted(boxes, key=lambda box: -box.score):
        if all(overlap(box.quad, other.quad) < ONE_CARD for other in kept):
            kept.append(box)
    return kept
