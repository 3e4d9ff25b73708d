"""Stand-ins for picamera2 0.3.38 and OpenCV's VideoCapture, with the habits of the real ones that can bite."""

import errno
import os
import struct
import threading
import time
from contextlib import closing
from functools import lru_cache
from itertools import count, islice

import cv2
import numpy as np


def mode(width, height, fps, seen, bit_depth=10):
    return {"size": (width, height), "fps": fps, "crop_limits": (0, 0, *seen), "bit_depth": bit_depth}


MODULE_2 = [
    mode(*sides, fps, seen, bit_depth)
    for bit_depth in (8, 10)
    for sides, fps, seen in [
        ((640, 480), 206.65, (1280, 960)),
        ((1640, 1232), 41.85, (3280, 2464)),
        ((1920, 1080), 47.57, (1920, 1080)),
        ((3280, 2464), 21.19, (3280, 2464)),
    ]
]
MODULE_3 = [
    mode(1536, 864, 120.13, (3072, 1728)),
    mode(2304, 1296, 56.03, (4608, 2592)),
    mode(4608, 2592, 14.35, (4608, 2592)),
]
GLOBAL_SHUTTER = [mode(1456, 1088, 60.38, (1456, 1088))]
FIXED_FOCUS = {"FrameDurationLimits", "ExposureTime", "AnalogueGain", "AwbEnable", "ColourGains"}


def first(camera, number):
    with closing(camera.frames()) as frames:
        return list(islice(frames, number))


class Clock:
    def __init__(self):
        self.now = 1000.0

    def __call__(self):
        return self.now


@lru_cache(maxsize=8)
def _picture(width, height, colour, white_share):
    picture = np.full((height, width, len(colour)), colour, np.uint8)
    picture[:, width - round(white_share * width) :] = 255
    return picture


class Pi:
    """Plays a `Picamera2` and its requests. `needs_ms` is the exposure needed at gain 1.

    `most_gain` is the last gain of the tuning file's exposure mode. Under a fixed exposure libcamera goes no higher,
    and adds no digital gain. `subject` is what the camera faces: its distance in dioptres, and the share of the picture
    that it covers in white. With None there is nothing to focus on.
    """

    def __init__(self, modes=MODULE_3, *, autofocus=True, needs_ms=16, most_gain=16):
        self.modes, self.needs_ms, self.most_gain, self.clock = modes, needs_ms, most_gain, Clock()
        self.camera_properties = {"ColorFilterArrangement": 0}
        self.camera_controls = dict.fromkeys(FIXED_FOCUS | ({"AfMode", "LensPosition"} if autofocus else set()))
        self.listed = [{"Model": "imx708", "Id": "/base/axi/pcie@120000/rp1/i2c@88000/imx708@1a", "Num": 0}]
        self.busy = self.silent = self.is_open = self.started = self.job_pending = False
        self.subject, self.lens, self.lamp_colour, self.held = (1.8, 0), 1.0, (1.9, 1.7), 0

    @property
    def library(self):
        """The `Picamera2` class, whose one instance this is."""
        methods = {"global_camera_info": lambda: self.listed, "__new__": lambda cls: self, "__init__": Pi._open}
        return type("Picamera2", (), methods)

    def _open(self, camera_num=0):
        if self.busy:
            reading, self.notifyme_w = os.pipe()
            self.notifymeread = os.fdopen(reading, "rb")
            raise RuntimeError("Camera __init__ sequence did not complete.")
        self.is_open = True

    @property
    def sensor_modes(self):
        assert not self.started
        self.config = None
        return self.modes

    def create_video_configuration(self, main, sensor):
        return {
            "main": {"format": "XBGR8888"} | main,
            "sensor": sensor,
            "controls": {"FrameDurationLimits": (33333,) * 2},
        }

    def configure(self, config):
        if type(size := config["main"]["size"]) is not tuple or size[0] % 2 or size[1] % 2:
            raise RuntimeError("width and height should be even")
        self.config, self.controls = config, dict(config["controls"])

    def camera_configuration(self):
        return self.config

    def set_controls(self, controls):
        for name in controls.keys() - self.camera_controls.keys():
            raise RuntimeError(f"Control {name} is not advertised by libcamera")
        self.controls |= controls

    def start(self):
        assert self.config
        self.started = True

    def capture_request(self, wait=None):
        assert self.started
        assert self.held < 6, "every buffer is taken"
        if self.silent:
            assert isinstance(wait, float), "this would wait for ever"
            self.job_pending = True
            raise TimeoutError
        self.held += 1
        self.clock.now += self.controls["FrameDurationLimits"][0] / 1e6
        if self.controls.get("AfMode") == 2:
            self.lens = self.subject[0] if self.subject else 9.0
        else:
            self.lens = self.controls.get("LensPosition", self.lens)
        return self

    def make_array(self, name):
        red = {"RGB888": (0, 0, 255), "BGR888": (255, 0, 0), "XBGR8888": (255, 0, 0, 255)}[self.config[name]["format"]]
        width, height = self.config[name]["size"]
        return _picture(width, height, red, self.subject[1] if self.subject else 0)

    def get_metadata(self):
        exposure_us = min(self.controls["ExposureTime"], self.controls["FrameDurationLimits"][0])
        metadata = {
            "SensorTimestamp": round((self.clock.now - 0.02) * 1e9),
            "ExposureTime": exposure_us,
            "AnalogueGain": min(max(self.needs_ms * 1000 / exposure_us, 1.12), 0.99 * self.most_gain),
            "DigitalGain": 1.0,
            "ColourGains": self.lamp_colour if self.controls.get("AwbEnable", True) else self.controls["ColourGains"],
        }
        if "AfMode" in self.camera_controls:
            state = 0 if self.controls["AfMode"] == 0 else 2 if self.subject else 3  # Idle, Focused or Failed.
            sharpness = 4000 / (1 + 4 * (self.lens - self.subject[0]) ** 2) if self.subject else 50
            metadata |= {"AfState": state, "LensPosition": self.lens, "FocusFoM": round(sharpness)}
        return metadata

    def release(self):
        self.held -= 1

    def cancel_all_and_flush(self):
        self.job_pending = False

    def close(self):
        assert not self.job_pending, "this would wait for ever"
        self.is_open = self.started = False


class Usb:
    """Plays `cv2.VideoCapture`. It agrees to everything, and is fast only with MJPG.

    It wakes `waking_s` after it is opened. AVFoundation waits up to a second for each picture in `grab`. DirectShow
    does so in `retrieve`, and its `grab` only says that the camera is plugged in. macOS asks the user's permission only
    from the main thread, and until that is given nothing opens.
    """

    def __init__(
        self, *, frames=5, mjpg=True, stamp=lambda n: time.monotonic() - 0.2, torn=(), opens=True, waking_s=0.0
    ):
        self.values = {cv2.CAP_PROP_FOURCC: cv2.VideoWriter.fourcc(*"YUYV"), cv2.CAP_PROP_AUTO_EXPOSURE: 3}
        self._frames, self._mjpg, self._stamp, self._torn, self._opens = frames, mjpg, stamp, torn, opens
        self.clock, self._waking_s = Clock(), waking_s
        self.released, self.permission = False, "given"

    def __call__(self, device, backend):
        self.device, self.backend, self._numbers = device, backend, count()
        self.released, self._awake_at = False, self.clock.now + self._waking_s
        if self.permission == "not asked" and threading.current_thread() is threading.main_thread():
            self.permission = "asked"
        return self

    def isOpened(self):
        return self._opens and self.permission == "given"

    def set(self, name, value):
        if self.backend == cv2.CAP_DSHOW and name == cv2.CAP_PROP_FPS:
            self.values[cv2.CAP_PROP_FOURCC] = cv2.VideoWriter.fourcc(*"YUY2")
        most = {cv2.CAP_PROP_FRAME_WIDTH: 1280, cv2.CAP_PROP_FRAME_HEIGHT: 720}.get(name, value)
        ignored = {cv2.CAP_PROP_FOURCC: not self._mjpg, cv2.CAP_PROP_EXPOSURE: self.backend == cv2.CAP_AVFOUNDATION}
        if not ignored.get(name):
            self.values[name] = min(value, most)
        return True

    def get(self, name):
        if name == cv2.CAP_PROP_FPS:
            return 60 if self.values[cv2.CAP_PROP_FOURCC] == cv2.VideoWriter.fourcc(*"MJPG") else 10
        return self.values.get(name, 0)

    def grab(self):
        return self.backend == cv2.CAP_DSHOW or self._wait_for_picture()

    def retrieve(self):
        if (self.backend == cv2.CAP_DSHOW and not self._wait_for_picture()) or self._number in self._torn:
            return False, None
        return True, np.full((4, 4, 3), self._number, np.uint8)

    def _wait_for_picture(self):
        assert self.clock.now < 2000, "this would go on for ever"
        if self.clock.now >= self._awake_at and (number := next(self._numbers)) < self._frames:
            self._number, self.clock.now = number, self.clock.now + 1 / 60
            self.values[cv2.CAP_PROP_POS_MSEC] = 1000 * self._stamp(number) if self.backend == cv2.CAP_V4L2 else -1
            return True
        self.clock.now += self.backend != cv2.CAP_V4L2
        return False

    def release(self):
        self.released = True


class V4l2Controls(dict):
    """Plays `fcntl.ioctl` on a camera with these controls. The numbers are from linux/videodev2.h."""

    POWER_LINE_FREQUENCY = 0x00980918

    def __call__(self, file, request, control):
        name, value = struct.unpack("Ii", control)
        if name not in self:
            raise OSError(errno.EINVAL, "Invalid argument")
        if {0xC008561B: "get", 0xC008561C: "set"}[request] == "set":
            self[name] = value
        return struct.pack("Ii", name, self[name])


def until(condition):
    deadline = time.monotonic() + 30
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.002)
    return found
