"""Lights a scene and blurs it as a lens does."""

import math

from speedref.simulator.filming import optics
from speedref.simulator.filming.windows import changed, widened, within
from vision.geometry import Image

BLUR_REACH = 4
"""A blur spreads a pixel no farther than this many of its standard deviations."""


class Lens:
    """Lights and blurs one scene after another. While the light stays the same, it redoes only what has changed."""

    def __init__(self, blur_px: float) -> None:
        self._blur_px, self._reach_px = blur_px, math.ceil(BLUR_REACH * blur_px)
        self._last: tuple[Image, Image, float, Image] | None = None
        """The last scene, its light map, its gain, and its picture."""

    def picture(self, scene: Image, light: Image, gain: float) -> Image:
        """The scene under the light map. Neither the scene nor the picture may be changed afterwards."""
        if self._last and self._last[1] is light and self._last[2] == gain:
            picture = self._touched_up(self._last[3], self._last[0], scene, light, gain)
        else:
            picture = self._whole(scene, light, gain)
        self._last = scene, light, gain, picture
        return picture

    def _whole(self, scene: Image, light: Image, gain: float) -> Image:
        return optics.softened(optics.lit(scene, light, gain), self._blur_px)

    def _touched_up(self, picture: Image, before: Image, scene: Image, light: Image, gain: float) -> Image:
        if (window := changed(before, scene)) is None:
            return picture
        affected = widened(window, self._reach_px)
        needed = widened(affected, self._reach_px)
        touched_up = picture.copy()
        touched_up[affected] = self._whole(scene[needed], light[needed], gain)[within(affected, needed)]
        return touched_up
