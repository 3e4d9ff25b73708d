"""Finds hands and arms in a small picture of the table, by holding it against a picture of the table without them."""

from dataclasses import dataclass

import cv2
import numpy as np

from vision.detect.runtime import Network
from vision.geometry import Floats, Image, Point, point, unit

HANDS_CARD_PX = 16
"""The length of a card in the pictures that the network takes."""
HANDS_STRIDE_PX = 16
"""Their sides are multiples of this."""
CELL_PX = 8
"""The network tells of hands once for each cell of this size."""
COVER_CELL_PX = 4
"""It tells what they cover for smaller cells, since a finger is narrow."""
LEAST_HAND = 0.25
"""A peak with a lower score is no hand."""
NEIGHBOURS = np.ones((3, 3), np.uint8)
"""A cell and those around it."""

KNUCKLES = 0
"""The network's channel for the probability that a hand's knuckles are in the cell."""
TIP = slice(1, 3)
"""The channels for the way from the cell's middle to the fingertips, in card lengths."""
ARM = slice(3, 5)
"""The channels for the direction of the elbow."""
FACE = 5
"""The channel for the probability that the hand holds a face-up card."""
BACK = 6
"""The same for a face-down card."""
COVER = slice(7, 11)
"""The channels for the probability that each quarter of the cell is covered."""


@dataclass(frozen=True)
class Hand:
    """A hand that the network saw in one picture."""

    tip: Point
    """The fingertips, in card lengths."""
    arm: Point
    """The unit vector from there to the elbow."""
    score: float
    face: float
    """The probability that it holds a face-up card."""
    back: float
    """The same for a face-down card."""


class HandFinder(Network):
    """The network that finds hands."""

    def find(self, picture: Image, bare: Image, corner: Point) -> tuple[list[Hand], Floats]:
        """The hands, and for each cell of COVER_CELL_PX the probability that a hand or an arm is over it.

        `corner` is the place of the pictures' top left corner, in card lengths.
        """
        planes = np.array([[*cv2.split(picture), *cv2.split(bare)]], np.float32)
        cells = self._session.run(None, {"pictures": planes})[0][0]
        scores = cells[KNUCKLES]
        is_peak = scores >= np.maximum(cv2.dilate(scores, NEIGHBOURS), LEAST_HAND)
        hands = [_hand(cells, row, column, corner) for row, column in zip(*is_peak.nonzero(), strict=True)]
        rows, columns = scores.shape
        return hands, cells[COVER].reshape(2, 2, rows, columns).transpose(2, 0, 3, 1).reshape(2 * rows, 2 * columns)


def _hand(cells: Floats, row: int, column: int, corner: Point) -> Hand:
    """The hand whose knuckles are in that cell."""
    cell = cells[:, row, column].astype(float)
    cell_length = CELL_PX / HANDS_CARD_PX
    middle = corner + point((column + 0.5) * cell_length, (row + 0.5) * cell_length)
    return Hand(middle + cell[TIP], unit(cell[ARM]), float(cell[KNUCKLES]), float(cell[FACE]), float(cell[BACK]))
