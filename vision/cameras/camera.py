"""What every source of frames has in common."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import Protocol

from vision.frame import Frame


class CameraError(Exception):
    """Names the source, the cause and what to do, in one line."""

    def __init__(self, source: str, cause: str, advice: str) -> None:
        super().__init__(f"{source if source.isprintable() else repr(source)} {cause}: {advice}")


class Camera(Protocol):
    @property
    def name(self) -> str:
        """For people to read. It never holds a password."""

    @property
    def live(self) -> bool:
        """A live camera stamps frames on `time.monotonic()` at capture. Any other counts from 0, and can wait."""

    def frames(self) -> Iterator[Frame]:
        """Opens the device, and closes it when the iterator is closed. Raises CameraError when it is lost."""


@contextmanager
def opened(camera: Camera) -> Iterator[Iterator[Frame]]:
    """The camera's frames. The device is let go on leaving, not whenever the garbage is collected."""
    frames = camera.frames()
    try:
        yield frames
    finally:
        if isinstance(frames, Generator):
            frames.close()
