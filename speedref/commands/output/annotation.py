"""Draws what the referee saw on photographs and on video frames."""

from collections.abc import Iterable

import cv2
import numpy as np

from referee.deal.calls import Call, Ruling, win_among
from referee.deal.ledger import Ledger
from speedref.commands.output.workings import spots_at, stories_of
from speedref.films.overlay import LINE_PITCH, RULING_COLOURS, Overlay
from speedref.refereeing.recording import RecordingPipeline
from vision.detect.photo import SeenCard
from vision.frame import Frame
from vision.geometry import Colour, Image, Quad, centre, length, point
from vision.media.labels import DARK, Part, draw_label
from vision.observing.layout import NEW_ROW

ARM_COLOUR = (0, 215, 255)
"""In OpenCV's order of blue, green and red."""
PILE_COLOUR = (170, 105, 30)
"""Likewise."""
WORKINGS_IN_PICTURE = 30
"""A line of the workings is this many times lower than the picture's shorter side."""


def _mark(image: Image, quad: Quad, text: str, colour: Colour, *, below: bool = False) -> None:
    """Outlines a card, with a label above or below it."""
    size = length(quad)
    cv2.polylines(image, [quad.round().astype(np.int32)], True, colour, max(round(size / 45), 2), cv2.LINE_AA)
    height = min(max(size * 0.16, 16), image.shape[0] / 12)
    y = quad[:, 1].max() + 0.7 * height if below else quad[:, 1].min() - 0.7 * height
    draw_label(image, (Part(text, colour),), point(centre(quad)[0], y), height)


def annotated_photo(image: Image, cards: Iterable[SeenCard]) -> Image:
    """Returns a copy of the photograph with each card outlined and named."""
    drawn = image.copy()
    for seen in cards:
        text = f"{seen.card} {seen.confidence:.0%}" if seen.card else "?"
        _mark(drawn, seen.corners, text, RULING_COLOURS[Ruling.LEGAL if seen.card else Ruling.UNSURE])
    return drawn


class Annotator:
    """Draws the counts and the calls as Save this deal does. `explain` adds the tracker's workings."""

    def __init__(self, pipeline: RecordingPipeline, *, explain: bool = False) -> None:
        self._pipeline = pipeline
        self._explain = explain
        self._overlay = Overlay({})
        self._ledger = Ledger()
        self._deal = 1

    def drawn_on(self, frame: Frame, calls: Iterable[Call]) -> Frame:
        """Takes the calls that this frame brought, and returns a copy of it with everything drawn on."""
        for call in calls:
            self._ledger.add(call)
            self._deal = max(self._deal, call.deal)
        image = frame.image.copy()
        if self._explain:
            self._draw_piles(image)
            self._draw_workings(image)
        referee = self._pipeline.referee
        if referee.deal_has_begun:
            standing = self._ledger.standing(self._deal)
            win = win_among(standing)
            counts = {seat: count.best for seat, count in referee.counts.items()} | ((win and win.left) or {})
            self._overlay.draw(image, frame.t, standing, counts, self._pipeline.tracker.pile_places)
        return Frame(image, frame.t)

    def _draw_piles(self, image: Image) -> None:
        """Outlines each pile's top card, with the pile's number and the card's name."""
        piles = self._pipeline.tracker.piles
        for pile in piles:
            if pile.landing and pile.outline is not None:
                lower_row = pile.place[1] - min(other.place[1] for other in piles) > NEW_ROW * length(pile.outline)
                _mark(image, pile.outline, f"{pile.number}: {pile.landing.card or '?'}", PILE_COLOUR, below=lower_row)

    def _draw_workings(self, image: Image) -> None:
        """Draws the arms, what was lately spotted at each pile, and its leading stories."""
        tracker = self._pipeline.tracker
        thickness = max(round((tracker.card_px or 0) / 30), 2)
        for hand in tracker.seen.hands if tracker.seen else ():
            tip, elbow = tracker.in_picture(np.array([hand.tip, hand.tip + 2 * hand.arm])).astype(int).tolist()
            cv2.arrowedLine(image, elbow, tip, ARM_COLOUR, thickness, cv2.LINE_AA)
        rows = []
        for pile in tracker.piles:
            rows += [Part(f"{pile.number}: {text}", PILE_COLOUR) for text in spots_at(tracker.follower, pile.number)]
            rows += [Part(f"{pile.number}: {text}", DARK) for text in stories_of(tracker.follower, pile.number)]
        line = min(image.shape[:2]) / WORKINGS_IN_PICTURE
        for number, row in enumerate(rows):
            draw_label(
                image, (row,), point(image.shape[1] - line / 2, line * (1 + LINE_PITCH * number)), line, (1, 0.5)
            )
