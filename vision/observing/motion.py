"""Cheap change detection, which decides where the networks are worth running."""

from typing import NamedTuple

import cv2
import numpy as np

from vision.detect.crops import exposure_gain
from vision.geometry import Image
from vision.picture import Picture, Window

ACROSS_PX = 96
"""The longer side of the thumbnail: about 12 px a card."""
CHANGE = 0.07
"""A thumbnail pixel has changed when it differs by this share of the picture's white."""
LEAST_CHANGE = 5
"""In grey levels: above a dim picture's noise."""
LEAST_PIXELS = 3
"""Fewer changed pixels than this are noise."""
BLANK_BELOW = 14
"""A picture with no more grey levels than this between its darkest and brightest shows nothing."""
TURNED_OVER = 0.6
"""A picture has turned over if, turned back, it differs from the last by less than this share of what it does now."""
_GAIN_SAMPLES = np.s_[::6, ::6]
"""The pixels of a thumbnail by which its exposure is measured. Over a hundred leave a median clear of the hands."""


class Patch(NamedTuple):
    """A part of one frame's thumbnail."""

    window: Window
    levels: Image


class Motion:
    """Compares each frame's brightness with that of the last one that had changed, so that a slow drift adds up."""

    def __init__(self) -> None:
        self.thumbnail: Image = np.zeros((1, 1), np.uint8)
        """The latest frame, small and grey."""
        self.still = False
        self.blank = False
        self.turned_over = False
        """The picture has just made half a turn, as a phone's does when it is tipped."""
        self.changed: Image = np.zeros((1, 1), np.uint8)
        """A mask of the thumbnail's pixels that have changed."""
        self.scale = 1.0
        """The thumbnail's size over the frame's."""
        self._reference: Image | None = None
        self._least_change: float = LEAST_CHANGE

    def update(self, picture: Picture) -> None:
        """Takes the next frame's picture."""
        self.scale = ACROSS_PX / max(picture.size)
        width, height = (max(round(side * self.scale), 1) for side in picture.size)
        self.thumbnail = picture.grey(lambda pixels: _sampled(pixels, width, height))
        darkest, white, _, _ = cv2.minMaxLoc(self.thumbnail)
        self.blank = white - darkest <= BLANK_BELOW
        self._least_change = max(CHANGE * white, LEAST_CHANGE)
        reference = self._reference
        if reference is not None and reference.shape == self.thumbnail.shape:
            self.changed = _changes(self.thumbnail, reference, self._least_change)
            self.still = cv2.countNonZero(self.changed) < LEAST_PIXELS
            self.turned_over = not self.still and _has_turned_over(self.thumbnail, reference)
        else:
            self.changed = np.ones_like(self.thumbnail)
            self.still = self.turned_over = False
        if not self.still:
            self._reference = self.thumbnail

    def within(self, window: Window) -> bool:
        """Whether anything has changed in that part of the frame."""
        return not self.still and int(np.count_nonzero(self._in_thumbnail(window).of(self.changed))) >= LEAST_PIXELS

    def bounds(self, window: Window) -> Window | None:
        """The smallest window that holds what has changed in that one, if anything has."""
        small = self._in_thumbnail(window)
        left, top, width, height = cv2.boundingRect(small.of(self.changed))
        edges = small.left + left, small.top + top, small.left + left + width, small.top + top + height
        return Window(*(round(edge / self.scale) for edge in edges)) if width else None

    def patch(self, window: Window) -> Patch:
        """How that part of the frame looks now."""
        small = self._in_thumbnail(window)
        return Patch(small, small.of(self.thumbnail))

    def still_shows(self, patch: Patch) -> bool:
        """Whether not one pixel has changed in a patch of an earlier frame of this size."""
        return cv2.norm(patch.window.of(self.thumbnail), patch.levels, cv2.NORM_INF) <= self._least_change

    def _in_thumbnail(self, window: Window) -> Window:
        """The thumbnail's pixels that a window of the frame touches."""
        left, top, right, bottom = window
        scale = self.scale
        return Window(int(left * scale), int(top * scale), int(right * scale) + 1, int(bottom * scale) + 1)


def _sampled(pixels: Image, width: int, height: int) -> Image:
    """A small copy in which each pixel is the mean of sixteen, however large the picture is."""
    return cv2.resize(cv2.resize(pixels, (2 * width, 2 * height)), (width, height))


def _changes(thumbnail: Image, reference: Image, least: float) -> Image:
    """A mask of the pixels that differ by more than `least`, once a change of exposure has been allowed for."""
    difference = cv2.absdiff(thumbnail, reference)
    if cv2.norm(difference, cv2.NORM_INF) > least:
        gain = exposure_gain(thumbnail[_GAIN_SAMPLES], reference[_GAIN_SAMPLES])
        difference = cv2.absdiff(thumbnail, cv2.convertScaleAbs(reference, alpha=gain))
    return cv2.threshold(difference, least, 1, cv2.THRESH_BINARY)[1]


def _has_turned_over(thumbnail: Image, reference: Image) -> bool:
    """Whether it is far more like the reference after half a turn."""
    as_it_is = cv2.norm(thumbnail, reference, cv2.NORM_L1)
    return cv2.norm(cv2.flip(thumbnail, -1), reference, cv2.NORM_L1) < TURNED_OVER * as_it_is
