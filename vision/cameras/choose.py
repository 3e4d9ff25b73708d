"""From the `source` setting to a camera."""

import os
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from vision.cameras.camera import Camera, CameraError
from vision.cameras.camera_settings import CameraSettings
from vision.cameras.file_camera import FileCamera
from vision.cameras.network_camera import NetworkCamera
from vision.cameras.phone import PhoneCamera, PhoneFirst
from vision.cameras.pi.camera import PiCamera, attached_modules, picamera2_class
from vision.cameras.stream_trust import KeptCertificates
from vision.cameras.webcam import Webcam, attached_webcams
from vision.frame import Frames

_SOURCES = "give auto, pi, phone, a camera's number or device, a stream's URL, or a video file"
_BOARD = Path("/proc/device-tree/model")
"""The file in which a Raspberry Pi names itself."""


def choose_camera(
    settings: CameraSettings, phone: PhoneCamera | None = None, *, certificates: KeptCertificates | None = None
) -> Camera:
    """The camera that the settings name. Raises CameraError if it can never work, but not if it is only unplugged."""
    source = settings.source
    if source.lower() == "auto":
        own = Auto(lambda: attached(settings)) if sys.platform == "linux" else Webcam(0, settings)
        return PhoneFirst(own, phone) if phone else own
    if source.lower() == "phone":
        return phone or PhoneCamera()
    if source.lower() == "pi":
        return PiCamera(settings, picamera2_class())
    if re.fullmatch("[0-9]{1,3}", source):
        return Webcam(int(source), settings)
    if re.match(r"\w+://", source):
        return NetworkCamera(source, certificates)
    path = Path(os.path.expanduser(source))
    if source.startswith(("/dev/video", "/dev/v4l/")) or (os.path.exists(path) and path.is_char_device()):
        return Webcam(path, settings)
    if not source or not os.path.exists(path):
        mistyped_url = re.search(r":.*@|\?.*=|password", source, re.IGNORECASE | re.DOTALL)
        raise CameraError("camera.source" if mistyped_url or not source else source, "does not exist", _SOURCES)
    return FileCamera(path)


def in_use(camera: Camera) -> Camera:
    """The camera whose frames it gives just now, which changes when a phone takes over."""
    return camera.in_use if isinstance(camera, PhoneFirst) else camera


def obeys(camera: Camera) -> bool:
    """Whether the settings for the exposure and the frame rate reach it. A phone, a stream and a file ignore them."""
    return isinstance(in_use(camera), Auto | PiCamera | Webcam)


def attached(settings: CameraSettings) -> Sequence[PiCamera | Webcam]:
    """The cameras that Linux has, with the likeliest to be over the table first."""
    found = attached_webcams(settings)
    try:
        picamera2 = picamera2_class()
    except CameraError:
        if not found and _BOARD.exists() and b"Raspberry Pi" in _BOARD.read_bytes():
            raise
        return found
    return [PiCamera(settings, picamera2), *found] if attached_modules(picamera2) else found


class Auto:
    """The first attached camera that gives a picture, looked for afresh each time it is opened."""

    name = "the camera"
    live = True

    def __init__(self, look: Callable[[], Sequence[PiCamera | Webcam]]) -> None:
        self._look = look
        self._had_external = False

    def frames(self) -> Frames:
        """Yields the frames of the first camera that gives any, or raises `CameraError`."""
        problems = []
        for camera in self._look():
            if camera.built_in and self._had_external:
                continue  # When the table's camera is unplugged, the laptop's would show a face.
            with closing(camera.frames()) as frames:
                try:
                    first = next(frames)
                except CameraError as problem:
                    problems.append(problem)
                    continue
                self.name = camera.name
                self._had_external = not camera.built_in
                yield first
                yield from frames
                return
        raise problems[0] if problems else CameraError(self.name, "is not connected", "plug one in")
