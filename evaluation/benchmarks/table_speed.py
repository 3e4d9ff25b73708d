"""`make bench`: a fast deal through the whole live system at 60 frames a second, with no pages open and with three."""

import os
import time
from dataclasses import dataclass
from enum import StrEnum
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import typer
from gpiozero import Device
from gpiozero.pins.mock import MockFactory, MockPWMPin

from evaluation.benchmarks.pages import open_pages
from speedref.settings.sections import Settings
from speedref.simulator.benchmark import fast_deal
from speedref.table.frame_loop import Inbox
from speedref.table.input_source import InputSource
from speedref.table.table_process import open_loop
from speedref.table.web_process import WebProcess
from vision.frame import Frame, Frames

FPS = 60
"""The camera's frame rate: the most that the observer makes use of."""
PAGES = 3
"""The pages that are open in the busy case, as for two players and a television."""


class _MemoryCamera:
    """Hands over frames from memory on time, whether or not anybody is ready, as a Pi camera does."""

    name = "a filmed deal"
    live = True

    def __init__(self, planes: list[np.ndarray]) -> None:
        self._planes = planes
        self.over = False

    def frames(self) -> Frames:
        start = time.monotonic()
        for number, planes in enumerate([] if self.over else self._planes, 1):
            image = cv2.cvtColor(planes, cv2.COLOR_YUV2BGR_I420)
            due = start + number / FPS
            time.sleep(max(due - time.monotonic(), 0))
            yield Frame(image, due)
        self.over = True


class _TimedPin(MockPWMPin):  # type: ignore[misc]
    """A mock pin that notes when any of its kind is raised."""

    raised_at: list[float] = []  # noqa: RUF012

    def _set_state(self, value: float) -> None:
        super()._set_state(value)
        if value:
            self.raised_at.append(time.monotonic())


@dataclass
class Showing:
    """What one showing of the deal measured."""

    frames: int
    dropped: int
    costs: list[float]
    delays: list[float]
    """From the capture of a frame that brought a play's call to the first pin that it raised."""


class Filming(StrEnum):
    """What the web process does with the frames."""

    KEPT = "film kept"
    NOT_KEPT = "keeping switched off"
    NONE = "nothing filmed"
    """It is sent none, which no setting does."""


class _UnfedWebProcess(WebProcess):
    """A web process that is sent no frames."""

    def show(self, frame: Frame) -> None:
        """Drops the frame."""


def mock_pins() -> None:
    """Gives the live table pins that note when they are raised."""
    os.environ["GPIOZERO_PIN_FACTORY"] = "mock"
    Device.pin_factory = MockFactory(pin_class=_TimedPin)


def show_deal(planes: list[np.ndarray], pages: int = 0, filming: Filming = Filming.KEPT) -> Showing:
    """Shows the live table the deal once, with so many pages open."""
    camera = _MemoryCamera(planes)
    inbox = Inbox()
    costs = []
    delays = []
    with TemporaryDirectory() as folder:
        settings = (
            Settings().changed("log", data=folder).changed("web", port=0, open=False).changed("serial", port="off")
        )
        if filming is not Filming.KEPT:
            settings = settings.changed("log", film_budget_mb=0)
        web_process = _UnfedWebProcess if filming is Filming.NONE else WebProcess
        with web_process(settings, inbox.put, inbox.stop) as web:
            while not (web.url or web.failed):
                time.sleep(0.1)
            with open_pages(web.url or "", pages), open_loop(settings, camera, InputSource(), inbox, web) as loop:
                while not camera.over:
                    match = loop.table.series.match
                    _TimedPin.raised_at = []
                    said = len(match.ledger.made) if match else 0
                    began = time.thread_time()
                    if frame := loop.turn():
                        costs.append(time.thread_time() - began)
                        if match and len(match.ledger.made) > said and _TimedPin.raised_at:
                            delays.append(_TimedPin.raised_at[0] - frame.t)
                return Showing(loop.feed.frames, loop.feed.dropped, costs, delays)


def main(rounds: int = 2, seconds: int = 30) -> None:
    """Prints the drops, delays and costs. The two cases take turns, so that a busy machine slows both alike."""
    cv2.setNumThreads(1)
    mock_pins()
    planes = [cv2.cvtColor(frame.image, cv2.COLOR_BGR2YUV_I420) for frame in fast_deal(FPS, seconds)]
    runs: dict[int, list[Showing]] = {0: [], PAGES: []}
    for pages in [0, PAGES] * rounds:
        runs[pages].append(show_deal(planes, pages))
    cost = {pages: np.mean([cost for run in some for cost in run.costs]) for pages, some in runs.items()}
    for pages, some in runs.items():
        dropped = sum(run.dropped for run in some)
        frames = sum(run.frames for run in some)
        delays = np.array([delay for run in some for delay in run.delays]) * FPS
        print(f"{pages} pages open: {dropped} of {frames} frames dropped ({dropped / frames:.2%}; target under 1%)")
        print(f"  capture to pin, {len(delays)} calls: median {np.median(delays):.2f} frame times,", end=" ")
        print(f"worst {delays.max():.2f} (target 2); the loop costs {cost[pages] * 1000:.2f} ms a frame")
    print(f"with {PAGES} pages the loop costs {cost[PAGES] / cost[0]:.2f} times as much (target 1.2)")


if __name__ == "__main__":
    typer.run(main)
