"""A picture of the table around the piles, against which later frames are checked and aligned."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from vision.detect.crops import warped
from vision.geometry import Floats, Image, Point, mapped
from vision.observing.table_view import TableView, scaling
from vision.picture import Picture, Window, shrunk

SMALL_CARD_PX = 48
"""The length of a card in the pictures that are aligned. An error of a pixel in those is too small to matter."""
MOST_LANDMARKS = 48
"""Room for the corners of every card that lies around two piles, and some of the cloth's."""
LEAST_LANDMARKS = 8
"""Fewer than this in place say nothing about the camera."""
LEAST_MATCHES = 5
"""So many points must agree on an alignment before it is worth checking."""
LEAST_CORNER = 0.04
"""A landmark has at least this share of the sharpest corner's strength, so that none is made of noise."""
LANDMARK_SIDE = 0.3
"""In card lengths. A shift of about a quarter of this takes a landmark out of place."""
LANDMARK_CELLS = 6
"""A landmark is compared as so many cells each way, each the mean of four samples."""
IN_PLACE = 0.65
"""A landmark that correlates this well with what lies there now is in place, whatever the light."""
FEATURES = 600
"""How many ORB features are matched. A plain cloth with a few cards on it has about a third as many."""
ROUGH_PX = 3.0
"""How far out a matched feature can be, in the small pictures."""
EXACT_PX = 1.0
"""The same for a landmark that has been followed by optical flow."""


class SmallPicture(NamedTuple):
    """Part of a frame in grey, with the homography from its pixels to the frame's."""

    grey: Image
    to_frame: Floats

    @classmethod
    def of(cls, picture: Picture, window: Window, card_px: float) -> "SmallPicture":
        """What the window holds, shrunk until a card is `SMALL_CARD_PX` long."""
        width, height = (max(round(side * SMALL_CARD_PX / card_px), 1) for side in window.size)
        grey = picture.grey(lambda pixels: shrunk(window.of(pixels), (width, height)))
        factor = window.size[0] / width
        return cls(grey, scaling(factor, window.corner + (factor - 1) / 2))

    def features(self) -> tuple[list[cv2.KeyPoint], Image | None]:
        """ORB's key points and their descriptors, over enough scales for a zoom to twice or half the size."""
        orb = cv2.ORB.create(FEATURES, scaleFactor=1.25, nlevels=4, edgeThreshold=16, fastThreshold=12)
        points, descriptors = orb.detectAndCompute(
            cv2.normalize(self.grey, self.grey * 0, 0, 255, cv2.NORM_MINMAX), None
        )
        return list(points), descriptors


class Keyframe:
    """The table between the places `low` and `high`, and its landmarks: small patches around its sharpest corners."""

    def __init__(self, picture: Picture, view: TableView, low: Point, high: Point) -> None:
        self._view = view
        self._picture = SmallPicture.of(picture, view.window(low, high, picture.size), view.card_px)
        apart_px = LANDMARK_SIDE * SMALL_CARD_PX
        corners = cv2.goodFeaturesToTrack(self._picture.grey, MOST_LANDMARKS, LEAST_CORNER, apart_px)
        self._corners = np.zeros((0, 2), np.float32) if corners is None else corners.reshape(-1, 2)
        steps = np.linspace(-LANDMARK_SIDE / 2, LANDMARK_SIDE / 2, 2 * LANDMARK_CELLS)
        middles = view.places(mapped(self._corners, self._picture.to_frame))
        self._samples = middles[:, None, None] + np.stack(np.meshgrid(steps, steps), axis=2)
        """(landmarks, rows, columns, 2): the places on the table at which each is sampled."""
        self._sampled: tuple[TableView | None, Floats] = None, self._samples
        self._looks = self._patches(picture, view) if self.is_of_use else np.zeros(0)
        self.steady = len(self._corners)
        """How many of its landmarks have stayed in place for a while, as those on hands do not."""

    @property
    def is_of_use(self) -> bool:
        """Whether it has enough landmarks to tell a move by."""
        return len(self._corners) >= LEAST_LANDMARKS

    def count_in_place(self, picture: Picture, view: TableView) -> int:
        """How many of the landmarks lie in this picture where that view puts them."""
        if not self.is_of_use:
            return 0
        likeness = np.einsum("ij,ij->i", self._patches(picture, view), self._looks)
        return int(np.count_nonzero(likeness > IN_PLACE))

    def count_stirred(self, changed: Image, scale: float) -> int:
        """How many of the landmarks, where they were last looked for, are on a mask of that scale to the frame."""
        columns, rows = (self._sampled[1][:, LANDMARK_CELLS, LANDMARK_CELLS] * scale).astype(int).T
        return int(np.count_nonzero(changed.take(rows * changed.shape[1] + columns, mode="clip")))

    def alignments(self, picture: Picture, card_px: float) -> Iterator[tuple[TableView, TableView | None]]:
        """Views that may be this picture's: each as a turn, zoom and shift, and with a change of perspective too.

        Cards and their layout look much the same after half a turn, so each quarter turn gets an alignment of its own.
        """
        now = SmallPicture.of(picture, Window(0, 0, *picture.size), card_px)
        (old_points, old_descriptors), (new_points, new_descriptors) = self._features, now.features()
        if old_descriptors is None or new_descriptors is None:
            return
        matches = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(old_descriptors, new_descriptors)
        by_quarter: list[list[tuple[Sequence[float], Sequence[float]]]] = [[], [], [], []]
        for match in matches:
            old, new = old_points[match.queryIdx], new_points[match.trainIdx]
            by_quarter[round((new.angle - old.angle) / 90) % 4].append((old.pt, new.pt))
        for turned in by_quarter:
            rough = _similarity(np.array(turned, np.float32).reshape(-1, 2, 2), ROUGH_PX)
            if rough is not None and (views := self._refined(now, rough)):
                yield views

    @cached_property
    def _features(self) -> tuple[list[cv2.KeyPoint], Image | None]:
        return self._picture.features()

    def _refined(self, now: SmallPicture, rough: Floats) -> tuple[TableView, TableView | None] | None:
        """Follows the landmarks by optical flow from where a rough alignment of the small pictures puts them."""
        grey = self._picture.grey
        aligned = warped(now.grey, rough, (grey.shape[1], grey.shape[0]))
        there, found, _ = cv2.calcOpticalFlowPyrLK(grey, aligned, self._corners, self._corners.copy(), maxLevel=1)
        pairs = np.stack([self._corners, there.reshape(-1, 2)], axis=1)[found.ravel() > 0]
        if (similarity := _similarity(pairs, EXACT_PX)) is None:
            return None
        perspective, _ = cv2.findHomography(pairs[:, 0], pairs[:, 1], cv2.RANSAC, EXACT_PX, maxIters=200)

        def view_by(rest: Floats) -> TableView:
            return self._view.moved(now.to_frame @ rough @ rest @ np.linalg.inv(self._picture.to_frame))

        return view_by(similarity), None if perspective is None else view_by(perspective)

    def _patches(self, picture: Picture, view: TableView) -> Floats:
        """(landmarks, cells): what lies at each landmark's place, with mean 0 and length 1."""
        if self._sampled[0] is not view:
            self._sampled = view, view.pixels(self._samples).astype(np.float32)
        places = self._sampled[1].reshape(-1, 2 * LANDMARK_CELLS, 2)
        samples = picture.grey(lambda pixels: cv2.remap(pixels, places, None, cv2.INTER_NEAREST))
        grey = cv2.resize(samples, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        patches = grey.reshape(len(self._samples), -1).astype(np.float32)
        patches -= patches.mean(axis=1, keepdims=True)
        return np.asarray(patches / (np.linalg.norm(patches, axis=1, keepdims=True) + 1e-3))


def _similarity(pairs: Floats, error_px: float) -> Floats | None:
    """The turn, zoom and shift that most of these (pairs, 2, 2) points agree on, if enough of them do."""
    if len(pairs) < LEAST_MATCHES:
        return None
    old, new = np.ascontiguousarray(pairs.transpose(1, 0, 2))
    affine, agree = cv2.estimateAffinePartial2D(old, new, ransacReprojThreshold=error_px, maxIters=500)
    return None if affine is None or agree.sum() < LEAST_MATCHES else np.vstack([affine, [0, 0, 1]])
