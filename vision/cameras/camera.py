"""What every source of frames has in common."""

from typing import Protocol

from referee.errors import UserError
from vision.frame import Frames


class CameraError(UserError):
    """Names the source, the cause and what to do, in one line."""

    def __init__(self, source: str, cause: str, advice: str) -> None:
        super().__init__(f"{source if source.isprintable() else repr(source)} {cause}: {advice}")


class Camera(Protocol):
    """A source of frames, which can be opened again and again."""

    @property
    def name(self) -> str:
        """The camera's name, for people to read. It never holds a password."""

    @property
    def live(self) -> bool:
        """Whether it stamps frames on `time.monotonic()` at capture. Any other counts from 0, and can wait."""

    def frames(self) -> Frames:
        """Opens the device, and lets it go when the generator is closed. Raises CameraError when it is lost."""
