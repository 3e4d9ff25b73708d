"""The ways in which an install goes wrong before any device is opened. `hardware.gpio.chip` knows those of the pins."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

import cv2

from hardware.gpio.chip import pi_model
from speedref.commands.checks.check import Check, absent, ok, wrong
from vision.cameras.camera import CameraError
from vision.cameras.pi.camera import picamera2_class

PI_GROUPS = ("video", "gpio", "dialout")
"""A user needs these for the camera, the pins and serial ports."""
_SENSOR_NODES = ("rp1-cfe", "unicam")
"""How the video devices of a camera module's raw sensor are named, on a Pi 5 and on older ones."""
_PROCESSOR_NODES = ("pispbe", "bcm2835-isp")
"""The same for its image processor."""


def check_install(source: str, root: Path = Path("/")) -> Iterator[Check]:
    """The checks of the libraries, and on a Pi of the groups and the camera. `source` is the camera's setting."""
    yield check_opencv(metadata.distributions())
    if pi_model(root):
        yield check_groups(_missing_groups())
        yield from check_pi_camera(source, root)


def check_data_folder(folder: Path) -> Check:
    """Whether the match log's folder can be written, or made."""
    nearest = next(path for path in (folder, *folder.parents) if os.path.exists(path))
    if nearest.is_dir() and os.access(nearest, os.W_OK):
        return ok("match log", f"{folder} can be written")
    return wrong("match log", f"{folder} cannot be written: give another folder as data under [log]")


def check_opencv(installed: Iterable[metadata.Distribution]) -> Check:
    """Whether only one of OpenCV's wheels is installed, since they all write to one folder."""
    folders: dict[str, set[str]] = {}
    for package in installed:
        name = str(package.metadata.json.get("name")).lower().replace("_", "-")
        if re.fullmatch("opencv(-contrib)?-python(-headless)?", name):
            folders.setdefault(str(package.locate_file("")), set()).add(name)
    for names in folders.values():
        if len(names) > 1:
            fix = f"run `pip uninstall {' '.join(sorted(names))}`, then `pip install opencv-python-headless`"
            return wrong("OpenCV", f"{len(names)} wheels have overwritten each other's cv2: {fix}")
    return ok("OpenCV", cv2.__version__)


def check_groups(missing: list[str]) -> Check:
    """The verdict on the groups that this user is missing."""
    if not missing:
        return ok("groups", "this user may use the camera, the pins and serial ports")
    fix = f"run `sudo usermod -aG {','.join(missing)} $USER`, and log in again"
    return wrong("groups", f"this user is not in {', '.join(missing)}: {fix}")


def _missing_groups() -> list[str]:
    if sys.platform == "win32" or os.geteuid() == 0:
        return []
    import grp

    own = {os.getegid(), *os.getgroups()}
    return [group.gr_name for group in grp.getgrall() if group.gr_name in PI_GROUPS and group.gr_gid not in own]


def check_pi_camera(source: str, root: Path) -> Iterator[Check]:
    """Whether picamera2 loads, and that `source` does not name a module by its video device."""
    nodes = {name.parent.name: name.read_text() for name in root.glob("sys/class/video4linux/video*/name")}
    named = f"video{source}" if source.isdigit() else os.path.basename(os.path.realpath(source))
    if nodes.get(named, "").startswith(_SENSOR_NODES + _PROCESSOR_NODES):
        fault = f'/dev/{named} is part of the Pi camera, which OpenCV cannot read: set source = "pi" under [camera]'
        yield wrong("camera", fault)
    try:
        picamera2_class()
    except CameraError as error:
        attached = any(name.startswith(_SENSOR_NODES) for name in nodes.values())
        yield (wrong if attached else absent)("picamera2", str(error))
    else:
        yield ok("picamera2", "it loads")
