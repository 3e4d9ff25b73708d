"""`make bench`: the processor time that quick play costs, beside stock YOLO11n's for one picture in the same run.

Both run on one thread. Decoding is left out, and turning what it gives into colour is not.
"""

import math
import statistics
import time
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import typer

from evaluation.benchmarks.fast_film import FPS, fast_film
from referee.rules import USUAL_SEATS, Rules
from speedref.commands.judging.timing import FrameCost, Pace, frame_costs, whole_command
from speedref.simulator.art.canvas import Shadow, lay
from speedref.simulator.art.cloths import cloth
from speedref.simulator.art.hand_sprites import drawn_hand, hand_quad
from speedref.simulator.benchmark import OPENING_S, QUALITY
from speedref.simulator.filming.optics import noisy
from speedref.system.processor import processor_name
from vision.detect.runtime import session
from vision.frame import Frame
from vision.geometry import point
from vision.media.video import Recorder, Video

BASELINE_EVERY = 90
"""The frames between timings of the baseline. It runs throughout, so that a busy machine slows both alike."""
SEARCHING_S = 4
"""How much of a search for the piles is timed."""
STILL_S = 3
"""How much of a still table is timed, once its piles have been found."""
SENSOR_NOISE = 2.0
"""In grey levels. Without noise, a still picture would be taken for a frozen one."""
PI_5_BASELINE_S = (0.3, 0.63)
"""The baseline on one core of a Pi 5: two to three times the 147 to 191 ms that Ultralytics gives for all four."""


class _Baseline:
    """Stock YOLO11n at 640 x 640, and the processor times that it has taken."""

    def __init__(self, cache: Path) -> None:
        model = cache / "yolo11n.onnx"
        if not model.exists():
            from models.training.export import export_baseline  # PyTorch is slow to import.

            cache.mkdir(parents=True, exist_ok=True)
            export_baseline(model)
        self._session = session(model)
        self._planes = np.random.default_rng(0).random((1, 3, 640, 640), np.float32)
        self._times: list[float] = []

    def beside(self, film: Path, rules: Rules) -> list[FrameCost]:
        """Returns what each frame of the film costs, and times itself now and then between them."""
        costs = []
        for number, cost in enumerate(frame_costs(film, rules)):
            costs.append(cost)
            if number % BASELINE_EVERY == 0:
                began = time.process_time()
                self._session.run(None, {"images": self._planes})
                self._times.append(time.process_time() - began)
        return costs

    @property
    def seconds(self) -> float:
        """The median processor time for one picture."""
        return statistics.median(self._times)


def _empty_table() -> Iterator[Frame]:
    """Yields a hand sweeping over a table with no card, so the search never learns a card's size or rests."""
    rng = np.random.default_rng(0)
    table = cloth(rng, "wood", (1280, 720))
    hand = drawn_hand(rng)
    shadow = Shadow(point(9, 9), 6, 0.3)
    for number in range(SEARCHING_S * FPS):
        t = number / FPS
        image = table.copy()
        tip = point(640 + 400 * math.sin(3 * t), 300)
        lay(image, hand, hand_quad(tip, point(0, 1), 300), shadow=shadow)
        yield Frame(image, t)


def _still_table(film: Path) -> Iterator[Frame]:
    """Yields the film's last picture again and again, with fresh noise."""
    with Video(film) as video:
        image = deque(video, maxlen=1)[0].image
    rng = np.random.default_rng(0)
    for number in range((OPENING_S + STILL_S) * FPS):
        yield Frame(noisy(rng, image, SENSOR_NOISE), number / FPS)


def _pace_over(frames: Iterable[Frame], baseline: _Baseline, rules: Rules, *, since: float = 0) -> Pace:
    """Records the frames, and returns the pace of the recording from that time on."""
    with TemporaryDirectory() as folder:
        film = Path(folder, "film.mp4")
        with Recorder(film, fps=FPS, quality=QUALITY) as recorder:
            for frame in frames:
                recorder.write(frame)
        return Pace.of(baseline.beside(film, rules), FPS, since=since)


def main(video: Path | None = None, players: int = 2, seconds: int = 30, cache: Path = Path(".work")) -> None:
    """Times so many seconds of a quick synthetic deal with crossing arms, or else the whole of the recording given."""
    cv2.setNumThreads(1)
    film = video or fast_film(cache, OPENING_S + seconds)
    with Video(film) as opened:
        fps = opened.fps
    baseline = _Baseline(cache)
    rules = Rules(seats=USUAL_SEATS[:players])
    costs = baseline.beside(film, rules)
    whole = Pace.of(costs, fps)
    play = Pace.of(costs, fps, since=0 if video else OPENING_S)
    searching = _pace_over(_empty_table(), baseline, rules)
    still = _pace_over(_still_table(film), baseline, rules, since=OPENING_S)
    command = whole_command(film, players)

    print(f"{processor_name()}: {costs[-1].t:.0f} s at {fps:g} frames a second")
    print(f"{'Stock YOLO11n at 640 x 640':42} {baseline.seconds * 1000:6.1f} ms")
    rows = (
        ("A second of play", play.mean_second_s),
        ("The dearest second, with the opening", whole.dearest_second_s),
        ("A frame of play", play.mean_second_s / fps),
        ("The dearest frame, with the opening", whole.dearest_frame_s),
        ("A second of searching an empty table", searching.mean_second_s),
        ("The dearest frame of that", searching.dearest_frame_s),
        ("A second of a still table", still.mean_second_s),
    )
    for name, cost_s in rows:
        share = cost_s / baseline.seconds
        of_baseline = f"{share:.2f}" if share > 0.5 else f"1/{1 / share:.1f}"
        on_a_pi = " to ".join(f"{share * pi_s * 1000:.0f}" for pi_s in PI_5_BASELINE_S)
        print(f"{name:42} {cost_s * 1000:6.1f} ms {of_baseline:>7} of YOLO11n, so about {on_a_pi} ms on a Pi 5")
    print(f"speedref judge, with start-up and decoding: {command.processor_s:.1f} s", end=", ")
    print(f"and {command.peak_mb:.0f} MB at its peak")


if __name__ == "__main__":
    typer.run(main)
