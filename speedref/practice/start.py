"""Sets up the projected game for `speedref run --practice` and `speedref demo --practice`."""

import time
from collections.abc import Callable
from pathlib import Path
from random import Random

from hardware.presses import Press
from speedref.live.watcher import Watcher
from speedref.practice.demo import ASIDE, LitTable
from speedref.practice.settings import Display, PracticeSettings
from speedref.practice.watcher import ProjectedWatcher
from vision.cameras.camera import Camera
from vision.lettering import Lettering
from vision.projection.calibration import CalibrationFile

CALIBRATION_FILE = "projector.json"


def projected_watcher(settings: PracticeSettings, data: Path, lettering: Lettering, mirrored: bool | None) -> Watcher:
    return ProjectedWatcher(settings, CalibrationFile(data / CALIBRATION_FILE), lettering, Random(), mirrored=mirrored)


def demo_practice(
    settings: PracticeSettings, on_press: Callable[[Press], None], *, seed: int
) -> tuple[Watcher, Camera]:
    """`on_press` is called from the camera's thread. The simulated projector's calibration is never stored."""
    watcher = ProjectedWatcher(settings, CalibrationFile(None), Lettering.AUTO, Random(seed))
    table = LitTable(watcher, lambda pad: on_press(Press(pad, None, time.monotonic())), seed=seed)
    if settings.display is Display.PROJECTOR:
        table.person.lay_out_a_card(ASIDE)
    return watcher, table
