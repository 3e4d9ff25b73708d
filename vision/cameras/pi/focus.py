"""Holds a Pi camera's focus while anything moves, and finds it again when the view has changed and is still."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import cv2

from vision.cameras.quality import thumbnail
from vision.geometry import Image
from vision.picture import Picture

CHANGED_GREYS = 25
"""A spot has changed when it differs by this many grey levels, which noise does not."""
STILL = 0.03
"""Less than this share of the picture changes when nothing moves."""
OTHER_VIEW = 0.2
"""At least this share changes when a near hand goes, or the camera turns."""
OTHER_SHARPNESS = 2.0
"""The middle of the picture gains or loses this factor of contrast when the camera is raised over a plain cloth."""
_MANUAL = 0
"""libcamera's AfModeManual."""
_CONTINUOUS = 2
"""libcamera's AfModeContinuous."""
_FOCUSED = 2
"""libcamera's AfStateFocused."""


@dataclass(frozen=True)
class _Focused:
    """Where the lens was when it last found its focus, and what it saw."""

    dioptres: float
    view: Image
    sharpness: float


class PiFocus:
    """The focus controls to set. With a `height_cm` the lens never moves."""

    def __init__(self, height_cm: float) -> None:
        self._height_cm = height_cm
        self._seeking = True
        self._last_view: Image | None = None
        self._found: _Focused | None = None

    def at_start(self) -> dict[str, Any]:
        """What to set before the first frame."""
        return _held_at(100 / self._height_cm) if self._height_cm else {"AfMode": _CONTINUOUS}

    def after(self, metadata: Mapping[str, Any], image: Image) -> dict[str, Any]:
        """What to change now. It takes about a frame a second."""
        if self._height_cm or "LensPosition" not in metadata:
            return {}
        view = thumbnail(Picture(image))
        sharpness = metadata.get("FocusFoM", 0) + 1
        still = self._last_view is not None and _changed(view, self._last_view) < STILL
        self._last_view = view
        if self._seeking and still and metadata.get("AfState") == _FOCUSED:
            self._found = _Focused(metadata["LensPosition"], view, sharpness)
            self._seeking = False
            return _held_at(self._found.dioptres)
        if not self._found:
            return {}
        if self._seeking and not still:
            self._seeking = False
            return _held_at(self._found.dioptres)
        as_sharp = 1 / OTHER_SHARPNESS < sharpness / self._found.sharpness < OTHER_SHARPNESS
        if still and not self._seeking and (_changed(view, self._found.view) > OTHER_VIEW or not as_sharp):
            self._seeking = True
            return {"AfMode": _CONTINUOUS}
        return {}


def _held_at(dioptres: float) -> dict[str, Any]:
    return {"AfMode": _MANUAL, "LensPosition": dioptres}


def _changed(view: Image, other: Image) -> float:
    """The share of two thumbnails that differs."""
    return float((cv2.absdiff(view, other) > CHANGED_GREYS).mean())
