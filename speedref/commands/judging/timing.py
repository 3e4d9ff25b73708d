"""Measures what `judge` costs: all that it does with each frame except decoding it, and the command as a whole."""

import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import av
import numpy as np
import psutil

from referee.errors import UserError
from referee.rules import Rules
from speedref.commands.judging.recording_run import RecordingRun
from speedref.refereeing.networks import shipped_networks
from vision.detect.lettering import Lettering
from vision.geometry import Floats
from vision.media.video import Video

HEADROOM = 0.7
"""The share of a core that refereeing may take, leaving the rest for capture and for the lights."""
NOTICEABLE_LAG_S = 0.1
"""A light that is later than this feels slow."""
WATCH_EVERY_S = 0.01
"""How often the command's memory and processor time are looked at."""


class FrameCost(NamedTuple):
    """What one frame took."""

    t: float
    """The frame's time in the recording."""
    processor_s: float
    waited_s: float
    """On the wall clock, which is longer when other programs want the core."""


def frame_costs(path: Path, rules: Rules) -> Iterator[FrameCost]:
    """Referees a recording on one thread, and yields each frame's cost. What the caller does meanwhile is left out."""
    video = _TimedVideo(path)
    with video:
        run = RecordingRun(video, rules, shipped_networks(), Lettering.AUTO, infer_seats=True)
        began = video.clocks_without_decoding()
        for frame, _ in run:
            processor_s, waited_s = (video.clocks_without_decoding() - began).tolist()
            yield FrameCost(frame.t, processor_s, waited_s)
            began = video.clocks_without_decoding()


def _clocks() -> Floats:
    """Returns the processor time and the wall clock's, in seconds."""
    return np.array([time.process_time(), time.perf_counter()])


class _TimedVideo(Video):
    """A recording that keeps account of the time that its decoder takes."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._decoding = np.zeros(2)

    def clocks_without_decoding(self) -> Floats:
        """Returns both clocks, as if they stood still while the decoder works."""
        clocks: Floats = _clocks() - self._decoding
        return clocks

    def _pictures(self) -> Iterator[av.VideoFrame]:
        began = _clocks()
        for picture in super()._pictures():
            self._decoding += _clocks() - began
            yield picture
            began = _clocks()


@dataclass(frozen=True)
class Pace:
    """What a stretch of frames cost, and how the referee would have coped with them from a live camera."""

    mean_second_s: float
    """The processor time for a second of the recording."""
    dearest_second_s: float
    """The most for any second of it."""
    dearest_frame_s: float
    load: float
    """The share of the wall clock's time that the frames took."""
    worst_lag_s: float
    """The furthest that it would have fallen behind the camera."""

    @classmethod
    def of(cls, costs: Iterable[FrameCost], fps: float, *, since: float = 0) -> Self:
        """Returns the pace of frames that follow each other at that rate, from that time in the recording on."""
        _, processor_s, waited_s = np.array([cost for cost in costs if cost.t >= since]).T
        frames_a_second = min(max(round(fps), 1), len(processor_s))
        each_second_s = np.convolve(processor_s, np.ones(frames_a_second), "valid")
        lag_s = 0.0
        worst_lag_s = 0.0
        for wait_s in waited_s.tolist():
            lag_s = max(lag_s - 1 / fps, 0) + wait_s
            worst_lag_s = max(worst_lag_s, lag_s)
        return cls(
            mean_second_s=float(processor_s.mean()) * fps,
            dearest_second_s=float(each_second_s.max()),
            dearest_frame_s=float(processor_s.max()),
            load=float(waited_s.mean()) * fps,
            worst_lag_s=worst_lag_s,
        )

    @property
    def keeps_up(self) -> bool:
        """Whether there is room on average, and no stall that a player would notice."""
        return self.load <= HEADROOM and self.worst_lag_s <= NOTICEABLE_LAG_S


class CommandCost(NamedTuple):
    """What a command took from its start to its end."""

    processor_s: float
    peak_mb: float


def whole_command(path: Path, players: int = 2) -> CommandCost:
    """Runs `speedref judge` on a recording, in a process whose memory holds nothing else, and returns its cost."""
    command = [sys.executable, "-m", "speedref", "judge", "--json", "--players", str(players), str(path.absolute())]
    cost = CommandCost(0, 0)
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as judge:
        while judge.poll() is None:
            with suppress(psutil.NoSuchProcess):
                times = judge.cpu_times()
                cost = CommandCost(times.user + times.system, max(cost.peak_mb, judge.memory_info().rss / 1e6))
            time.sleep(WATCH_EVERY_S)
        if judge.returncode:
            raise UserError(f"`speedref judge` failed: {judge.stderr.read().strip()}")
    return cost
