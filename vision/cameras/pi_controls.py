"""Steers a Pi camera's exposure, colour and focus from what each frame's metadata says.

The exposure is held short and the gain is left automatic, so a lamp can go on or off in mid-deal. Colour and focus are
locked once they have settled, or every passing hand would move them.
"""

import math
from collections.abc import Collection, Mapping
from typing import Any

from vision.cameras.camera_settings import CameraSettings

SHORT_S = 0.004
"""A card at two metres a second smears by about the height of its index in this time."""
SHORTEST_S = 0.0001
GAINS = (1.5, 8.0)
"""Below the first the automatic gain has no room to fall. Above the second, noise costs more than blur."""
NO_GAIN = 1.15
"""Sensors stop at a gain a little above 1, however overexposed the picture is."""
SETTLE_S = 1.0
WORTH_CHANGING = 1.25
OTHER_LAMP = 3.0
"""When the light has changed by this factor, it has probably changed colour too."""
_MANUAL_FOCUS, _CONTINUOUS_FOCUS, _FOCUSED = 0, 2, 2
"""libcamera's AfModeManual, AfModeContinuous and AfStateFocused."""


class PiControls:
    """Offers only the controls in `available`, since picamera2 raises on any other."""

    def __init__(self, settings: CameraSettings, fps: float, available: Collection[str]) -> None:
        self._settings, self._available = settings, available
        self._exposure_s = settings.steadied(settings.exposure_ms / 1000 or SHORT_S)
        self._frame_s = max(1 / fps, self._exposure_s)
        self._focusing = not settings.height_cm
        self._colour_locked_in: float | None = None
        self._due: float | None = None

    def at_start(self) -> dict[str, Any]:
        frame_us = math.ceil(self._frame_s * 1e6)
        controls = {"FrameDurationLimits": (frame_us, frame_us), "ExposureTime": round(self._exposure_s * 1e6)}
        if self._focusing:
            return self._offered(controls | {"AfMode": _CONTINUOUS_FOCUS})
        return self._offered(controls | {"AfMode": _MANUAL_FOCUS, "LensPosition": 100 / self._settings.height_cm})

    def after(self, metadata: Mapping[str, Any], t: float) -> dict[str, Any]:
        """What to change now, which is nearly always nothing."""
        self._due = t + SETTLE_S if self._due is None else self._due
        if t < self._due:
            return {}
        self._due = t + SETTLE_S
        changes: dict[str, Any] = {}
        if self._focusing and metadata.get("AfState") == _FOCUSED and "LensPosition" in metadata:
            changes, self._focusing = {"AfMode": _MANUAL_FOCUS, "LensPosition": metadata["LensPosition"]}, False
        if metadata.get("ExposureTime") and metadata.get("AnalogueGain"):
            needed_s = metadata["ExposureTime"] / 1e6 * metadata["AnalogueGain"] * metadata.get("DigitalGain", 1)
            changes |= self._exposure(needed_s) | self._colour(needed_s, metadata)
        return self._offered(changes)

    def _exposure(self, needed_s: float) -> dict[str, Any]:
        """`needed_s` is the exposure that this light would need with no gain."""
        if self._settings.exposure_ms:
            return {}
        wanted_s = min(max(SHORT_S, needed_s / GAINS[1]), needed_s / GAINS[0], self._frame_s)
        steady_s = self._settings.steadied(wanted_s)
        if steady_s > self._frame_s:
            steady_s = self._settings.steadied(steady_s - 0.5 / self._settings.mains_hz)
        # In light too bright for one whole flicker, the lamp is not what lights the table.
        least_gain = NO_GAIN if self._exposure_s == steady_s else GAINS[0]
        wanted_s = max(steady_s if needed_s > least_gain * steady_s else wanted_s, SHORTEST_S)
        if 1 / WORTH_CHANGING < wanted_s / self._exposure_s < WORTH_CHANGING:
            return {}
        self._exposure_s = wanted_s
        return {"ExposureTime": round(wanted_s * 1e6)}

    def _colour(self, needed_s: float, metadata: Mapping[str, Any]) -> dict[str, Any]:
        if self._colour_locked_in is None and "ColourGains" in metadata:
            self._colour_locked_in = needed_s
            return {"AwbEnable": False, "ColourGains": metadata["ColourGains"]}
        if self._colour_locked_in and not 1 / OTHER_LAMP < needed_s / self._colour_locked_in < OTHER_LAMP:
            self._colour_locked_in = None
            return {"AwbEnable": True}
        return {}

    def _offered(self, controls: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in controls.items() if name in self._available}
