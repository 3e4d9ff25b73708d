"""A Raspberry Pi camera module, through picamera2."""

import math
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from typing import Any

import cv2

from vision.cameras.camera import CameraError
from vision.cameras.camera_settings import CameraSettings
from vision.cameras.pi.controls import PiControls
from vision.frame import Frame, Frames

NAME = "the Pi camera"
READ_S = 2.0
"""A module that gives no frame for this long has lost its cable."""
FAST_ENOUGH = 0.65
"""A mode with this share of the frame rate asked for is worth its wider view: Module 2 sees everything only at 41."""
OLDEST_STAMP_S = 1.0
"""A sensor's stamp that is older than this when the frame arrives, or in the future, is on some other clock."""
ROW_STEP_PX = 32
"""The Pi's image processor works best with widths that are multiples of this."""
_BGR = "RGB888"
"""Named for its order in a little-endian word. In memory it is B, G, R."""
_CHECK_CABLE = "switch off, check its ribbon cable at both ends, and try `rpicam-hello --list-cameras`"

Mode = dict[str, Any]
"""One of picamera2's `sensor_modes`."""


def picamera2_class() -> Any:
    """The library's `Picamera2`. Raises CameraError for each of the ways in which its install goes wrong."""
    try:
        from picamera2 import Picamera2
    except ImportError as error:
        advice = "`sudo apt install python3-picamera2`, and make the environment with --system-site-packages"
        raise CameraError(NAME, f"needs picamera2, which cannot be imported ({error})", advice) from None
    except ValueError:
        advice = "`pip install --ignore-installed simplejpeg` in speedref's environment"
        raise CameraError(NAME, "needs picamera2, whose simplejpeg was built for another NumPy", advice) from None
    return Picamera2


def attached_modules(picamera2: Any) -> dict[int, str]:
    """Each module's model by its number. libcamera lists USB cameras too, and those are better left to OpenCV."""
    cameras = enumerate(picamera2.global_camera_info())
    return {number: camera["Model"] for number, camera in cameras if "/usb" not in camera["Id"].lower()}


def chosen_mode(modes: Sequence[Mode], settings: CameraSettings) -> Mode:
    """The widest mode that is fast and sharp enough. picamera2's own choice would crop away much of the table."""
    names = ["{}x{}".format(*mode["size"]) for mode in modes]
    named = [mode for mode, name in zip(modes, names, strict=True) if settings.sensor_mode in (name, "auto")]
    if not named:
        advice = f"set camera.sensor_mode to auto or one of {', '.join(dict.fromkeys(names))}"
        raise CameraError(NAME, f"has no mode {settings.sensor_mode}", advice)

    def merit(mode: Mode) -> tuple[float, ...]:
        fast = min(mode["fps"] / settings.fps, FAST_ENOUGH)
        sharp = min(math.prod(mode["size"]) / math.prod(settings.size_px), 1)
        view = round(math.log(math.prod(mode["crop_limits"][2:])), 1)
        return fast, sharp, view, min(mode["fps"], settings.fps), -math.prod(mode["size"]), mode["bit_depth"]

    return max(named, key=merit)


def picture_size(mode: Mode, settings: CameraSettings) -> tuple[int, int]:
    """About as many pixels as were asked for, in the mode's own shape, since any other shape would be cropped."""
    width, height = mode["size"]
    scale = min(math.sqrt(math.prod(settings.size_px) / (width * height)), 1)
    across = min(round(width * scale / ROW_STEP_PX), width // ROW_STEP_PX) * ROW_STEP_PX
    even_height = round(across * height / width / 2) * 2
    return across, even_height


class PiCamera:
    """The first camera module that is attached."""

    name = NAME
    live = True
    built_in = False

    def __init__(
        self, settings: CameraSettings, picamera2: Any, *, clock: Callable[[], float] = time.monotonic
    ) -> None:
        """`picamera2` is the library's `Picamera2` class."""
        self._settings = settings
        self._picamera2 = picamera2
        self._clock = clock

    def frames(self) -> Frames:
        """Opens the first module and yields its frames. Raises `CameraError` if there is none, or it fails."""
        modules = attached_modules(self._picamera2)
        if not modules:
            raise CameraError(NAME, "is not connected", _CHECK_CABLE)
        number = min(modules)
        self.name = f"{NAME} ({modules[number]})"
        with closing(self._opened(number)) as camera:
            try:
                yield from self._captured(camera, self._started(camera))
            except TimeoutError:
                camera.cancel_all_and_flush()  # Or closing waits for that frame for ever.
                raise CameraError(self.name, "has stopped sending pictures", _CHECK_CABLE) from None
            except RuntimeError as error:
                raise CameraError(self.name, f"failed ({error})", "try the default [camera] settings") from None

    def _opened(self, number: int) -> Any:
        """The camera, made in two steps so as to close the pipe that a failed constructor leaves open."""
        camera = self._picamera2.__new__(self._picamera2)
        try:
            self._picamera2.__init__(camera, number)
        except RuntimeError:
            with suppress(AttributeError):
                camera.notifymeread.close()
                os.close(camera.notifyme_w)
            raise CameraError(self.name, "cannot be opened", "stop any other program that is using it") from None
        return camera

    def _started(self, camera: Any) -> PiControls:
        """Configures and starts the camera, and returns what steers it from then on."""
        settings = self._settings
        size = settings.size_px
        fps = settings.fps
        sensor = {}
        # Only a raw sensor can be asked for its modes. Asking reconfigures it, so that comes first.
        if "ColorFilterArrangement" in camera.camera_properties:
            mode = chosen_mode([mode for mode in camera.sensor_modes if "size" in mode], settings)
            size = picture_size(mode, settings)
            fps = min(mode["fps"], settings.fps)
            sensor = {"output_size": mode["size"], "bit_depth": mode["bit_depth"]}
        camera.configure(camera.create_video_configuration(main={"size": size, "format": _BGR}, sensor=sensor))
        controls = PiControls(settings, fps, camera.camera_controls)
        camera.set_controls(controls.at_start())
        camera.start()
        return controls

    def _captured(self, camera: Any, controls: PiControls) -> Iterator[Frame]:
        given = camera.camera_configuration()["main"]["format"]  # libcamera silently swaps one that it cannot give.
        if given not in (_BGR, "NV12"):
            raise CameraError(self.name, f"gives {given} pictures", "name it by its device, such as /dev/video0")
        while True:
            request = camera.capture_request(wait=READ_S)
            try:
                image = request.make_array("main")
                metadata = request.get_metadata()
            finally:
                request.release()
            arrived = self._clock()
            # The stamp marks the start of readout, when the exposure is over.
            t = metadata.get("SensorTimestamp", 0) / 1e9 - metadata.get("ExposureTime", 0) / 1e6
            t = t if 0 <= arrived - t < OLDEST_STAMP_S else arrived
            image = image if given == _BGR else cv2.cvtColor(image, cv2.COLOR_YUV2BGR_NV12)
            if changes := controls.after(metadata, image, t):
                camera.set_controls(changes)
            yield Frame(image, t)
