"""Sets up the projected game for `speedref run --practice` and `speedref demo --practice`."""

import time
from collections.abc import Callable
from pathlib import Path
from random import Random

from hardware.presses import Press
from speedref.practice.calibration_file import CalibrationFile
from speedref.practice.projected_input_source import ProjectedInputSource
from speedref.settings import Display, PracticeSettings
from speedref.simulator.projected_table import ASIDE, LitTable
from speedref.table.input_source import InputSource
from vision.cameras.camera import Camera
from vision.detect.lettering import Lettering

CALIBRATION_FILE = "projector.json"


def projected_input_source(
    settings: PracticeSettings, data: Path, lettering: Lettering, mirrored: bool | None
) -> InputSource:
    return ProjectedInputSource(
        settings, CalibrationFile(data / CALIBRATION_FILE), lettering, Random(), mirrored=mirrored
    )


def demo_practice(
    settings: PracticeSettings, on_press: Callable[[Press], None], *, seed: int
) -> tuple[InputSource, Camera]:
    """`on_press` is called from the camera's thread. The simulated projector's calibration is never stored."""
    input_source = ProjectedInputSource(settings, CalibrationFile(None), Lettering.AUTO, Random(seed))
    table = LitTable(input_source, lambda pad: on_press(Press(pad, None, time.monotonic())), seed=seed)
    if settings.display is Display.PROJECTOR:
        table.person.lay_out_a_card(ASIDE)
    return input_source, table
