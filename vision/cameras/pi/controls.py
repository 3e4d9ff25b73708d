"""Steers a Pi camera's exposure, colour and focus from what each frame's metadata says.

The exposure is held short and the gain is left automatic, so a lamp can go on or off in mid-deal. Colour is locked
once it has settled, or every passing hand would move it.
"""

import math
from collections.abc import Collection, Mapping
from typing import Any

from vision.cameras.camera_settings import CameraSettings
from vision.cameras.pi.focus import PiFocus
from vision.geometry import Image

SHORT_S = 0.004
"""A card at two metres a second smears by about the height of its index in this time."""
SHORTEST_S = 0.0001
"""The shortest exposure that is asked for, which is enough for sunlight."""
LOW_GAIN = 1.5
"""The least gain to aim for, which leaves the automatic gain room to fall."""
HIGH_GAIN = 4.5
"""The most gain to aim for, which leaves it room to rise."""
MOST_GAIN = 5.7
"""Tuning files stop the gain as low as 6, and then a darker room shows in no number. So this means too dark."""
NO_GAIN = 1.15
"""Sensors stop at a gain a little above 1, however overexposed the picture is."""
SETTLE_S = 1.0
"""The controls are looked at this often, so that the automatic gain can follow each change."""
WORTH_CHANGING = 1.25
"""The exposure is left alone unless it is out by this factor."""
OTHER_LAMP = 3.0
"""When the light has changed by this factor, it has probably changed colour too."""


class PiControls:
    """The controls to set. It offers only those in `available`, since picamera2 raises on any other."""

    def __init__(self, settings: CameraSettings, fps: float, available: Collection[str]) -> None:
        self._settings = settings
        self._available = available
        self._exposure_s = settings.steadied(settings.exposure_ms / 1000 or SHORT_S)
        self._frame_s = max(1 / fps, self._exposure_s)
        self._focus = PiFocus(settings.height_cm)
        self._colour_locked_in: float | None = None
        self._due: float | None = None

    def at_start(self) -> dict[str, Any]:
        """What to set before the first frame."""
        frame_us = math.ceil(self._frame_s * 1e6)
        controls = {"FrameDurationLimits": (frame_us, frame_us), "ExposureTime": round(self._exposure_s * 1e6)}
        return self._offered(controls | self._focus.at_start())

    def after(self, metadata: Mapping[str, Any], image: Image, t: float) -> dict[str, Any]:
        """What to change now, which is nearly always nothing."""
        self._due = t + SETTLE_S if self._due is None else self._due
        if t < self._due:
            return {}
        self._due = t + SETTLE_S
        changes = self._focus.after(metadata, image)
        if metadata.get("ExposureTime") and metadata.get("AnalogueGain"):
            needed_s = metadata["ExposureTime"] / 1e6 * metadata["AnalogueGain"] * metadata.get("DigitalGain", 1)
            changes |= self._exposure(needed_s) | self._colour(needed_s, metadata)
        return self._offered(changes)

    def _exposure(self, needed_s: float) -> dict[str, Any]:
        """A new exposure, if one is due. `needed_s` is the exposure that this light would need with no gain."""
        if self._settings.exposure_ms:
            return {}
        least_s = needed_s / HIGH_GAIN
        if needed_s < MOST_GAIN * self._exposure_s:
            least_s = min(least_s, self._exposure_s)
        steady_s = wanted_s = min(max(SHORT_S, least_s), needed_s / LOW_GAIN, self._frame_s)
        if flickers_hz := 2 * self._settings.mains_hz:
            flickers_wanted = math.ceil(round(wanted_s * flickers_hz, 2))
            flickers_in_a_frame = int(round(self._frame_s * flickers_hz, 2))
            steady_s = max(min(flickers_wanted, flickers_in_a_frame), 1) / flickers_hz
        # In light too bright for one whole flicker, the lamp is not what lights the table.
        least_gain = NO_GAIN if self._exposure_s == steady_s else LOW_GAIN
        wanted_s = max(steady_s if needed_s > least_gain * steady_s else wanted_s, SHORTEST_S)
        if 1 / WORTH_CHANGING < wanted_s / self._exposure_s < WORTH_CHANGING:
            return {}
        self._exposure_s = wanted_s
        return {"ExposureTime": round(wanted_s * 1e6)}

    def _colour(self, needed_s: float, metadata: Mapping[str, Any]) -> dict[str, Any]:
        """Locks the white balance once it is known, and frees it when the light has changed greatly."""
        if self._colour_locked_in is None and "ColourGains" in metadata:
            self._colour_locked_in = needed_s
            return {"AwbEnable": False, "ColourGains": metadata["ColourGains"]}
        if self._colour_locked_in and not 1 / OTHER_LAMP < needed_s / self._colour_locked_in < OTHER_LAMP:
            self._colour_locked_in = None
            return {"AwbEnable": True}
        return {}

    def _offered(self, controls: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in controls.items() if name in self._available}
