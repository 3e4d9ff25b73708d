"""Chooses the part of the camera's picture that is filmed: the piles, and the arms that reach for them."""

from dataclasses import dataclass

import cv2
import numpy as np

from speedref.matchlog.films.film import FILM_SIZE
from vision.frame import Frame
from vision.geometry import Image, Point, norm, point, unit
from vision.picture import Picture, Window
from vision.places import PilePlaces

AROUND_THE_PILES = 2.4
"""How far the film reaches from the middle of each pile, in card lengths: past the wrist of a hand that is on it."""
LEAST_AROUND = 0.8
"""It reaches this far even where it must then show black beyond the camera's picture, so that no pile is cut."""
STEADY_WITHIN = 0.4
"""The film stays as it is until the right crop is this many card lengths off, since piles creep as cards land."""
TURNED_OVER = -0.7
"""The cosine of the angle through which the row of piles has swung, below which the camera has been turned over."""
MARK_MOVES = 0.1
"""A pile's place in the film is noted afresh when it has moved by this many card lengths."""

_FILM = point(*FILM_SIZE)


@dataclass(frozen=True)
class _Crop:
    """A part of the camera's picture that has the film's shape, in pixels. It may reach past the picture's edge."""

    corner: Point
    """Its top left."""
    size: Point


class Framing:
    """Crops frames to the table. It follows a camera that is moved, and keeps each seat on its own side."""

    def __init__(self) -> None:
        self.in_film: PilePlaces | None = None
        """Where the piles are in the latest picture that was cropped."""
        self._piles: PilePlaces | None = None
        self._picture = (0, 0)
        self._crop = _Crop(point(0, 0), _FILM)
        self._first_row: Point | None = None
        """The direction from the first pile to the second when this deal's were found."""
        self._turned = False
        self._is_stale = True

    def follow(self, piles: PilePlaces | None) -> None:
        """Takes where the piles are in the camera's picture. With None, the next that are found are another deal's."""
        if piles is None:
            self._first_row = None
            self._turned = False
        self._is_stale |= piles != self._piles
        self._piles = piles

    def cropped(self, frame: Frame) -> Frame:
        """Returns the frame as it is filmed."""
        if frame.size != self._picture:
            self._picture = frame.size
            self._crop = _crop_round(point(*frame.size) / 2, point(*frame.size), point(0, 0), frame.size)
            self._is_stale = True
        if self._is_stale:
            self._is_stale = False
            self._aim()
        image = _cut(frame.picture, self._crop)
        return Frame(cv2.rotate(image, cv2.ROTATE_180) if self._turned else image, frame.t)

    def _aim(self) -> None:
        if self._piles is None:
            self.in_film = None
            return
        middles = np.array(self._piles.middles) * self._picture
        card_px = self._piles.card * self._picture[0]
        low, high = middles.min(axis=0), middles.max(axis=0)
        wanted, least = (high - low + 2 * around * card_px for around in (AROUND_THE_PILES, LEAST_AROUND))
        right = _crop_round((low + high) / 2, wanted, least, self._picture)
        off_by = max(norm(right.corner - self._crop.corner), norm(right.size - self._crop.size) / 2)
        if off_by > STEADY_WITHIN * card_px:
            self._crop = right
        row = unit(middles[min(1, len(middles) - 1)] - middles[0])
        self._first_row = row if self._first_row is None else self._first_row
        self._turned = float(row @ self._first_row) < TURNED_OVER
        self._mark((middles - self._crop.corner) / self._crop.size, card_px / self._crop.size[0])

    def _mark(self, middles: Point, card: float) -> None:
        """Notes where the piles are in the film, unless that is about where they were."""
        middles = 1 - middles if self._turned else middles
        if (was := self.in_film) and len(was.middles) == len(middles):
            moved = max(float(np.abs(middles - was.middles).max()), abs(card - was.card))
            if moved < MARK_MOVES * card:
                return
        self.in_film = PilePlaces(tuple((x, y) for x, y in middles.round(3).tolist()), round(float(card), 4))


def _crop_round(middle: Point, wanted: Point, least: Point, picture: tuple[int, int]) -> _Crop:
    """Returns the crop that holds as much of the `wanted` size as the picture has, and always the `least`."""
    to_hold_all = (wanted / _FILM).max()
    to_fit_picture = (picture / _FILM).min()
    to_hold_least = (least / _FILM).max()
    size = _FILM * max(min(to_hold_all, to_fit_picture), to_hold_least)
    spare = picture - size
    corner = np.where(spare >= 0, np.clip(middle - size / 2, 0, np.maximum(spare, 0)), spare / 2)
    return _Crop(corner.round(), size.round())


def _cut(picture: Picture, crop: _Crop) -> Image:
    """Returns that part of the picture at the film's size, with black where the picture has nothing."""
    inside = Window.around(np.array([crop.corner, crop.corner + crop.size]), picture.size)
    image = picture.part(inside)
    if (crop.size > picture.size).any():
        left, top = np.maximum(inside.corner - crop.corner, 0).astype(int).tolist()
        right, bottom = np.maximum(crop.size - inside.size - (left, top), 0).astype(int).tolist()
        image = cv2.copyMakeBorder(image, top, bottom, left, right, cv2.BORDER_CONSTANT)
    return cv2.resize(image, FILM_SIZE)
