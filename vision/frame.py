"""One picture from a camera, a file or the synthetic table."""

from dataclasses import dataclass

from vision.geometry import Image


@dataclass(frozen=True)
class Frame:
    image: Image
    t: float
    """When it was captured, in seconds."""
