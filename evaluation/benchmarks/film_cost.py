"""`make bench`: the size of a two-minute deal's film, and the frames that filming costs the live table."""

import math
import time
from collections import deque
from collections.abc import Iterator
from itertools import chain, cycle
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import typer

from evaluation.benchmarks.table_speed import FPS, Filming, Showing, mock_pins, show_deal
from referee.deal.calls import Call, Event
from referee.rules import Rules
from speedref.films.keeper import FilmKeeper
from speedref.films.recorder import FilmRecorder
from speedref.films.schedule import AFTER_WIN_S, BEFORE_S
from speedref.matchlog.log import MatchLog
from speedref.matchlog.records import Entry, Record, new_header
from speedref.refereeing.recording import RecordingPipeline
from speedref.simulator.benchmark import OPENING_S, fast_deal
from speedref.simulator.filming.optics import noisy
from vision.frame import Frame
from vision.geometry import Image
from vision.places import PilePlaces

MOST_MB = 15
"""The target for a deal of two minutes."""
NOISES = {"a good camera": 0, "a noisy sensor": 8}
"""The noise that is added to the simulator's own, as a standard deviation in grey levels."""


def _piles_in(planes: list[Image]) -> PilePlaces | None:
    """Returns where the tracker finds the piles in the deal's opening."""
    pipeline = RecordingPipeline(Rules())
    for number, opening in enumerate(planes[: OPENING_S * FPS]):
        pipeline.watch(Frame(cv2.cvtColor(opening, cv2.COLOR_YUV2BGR_I420), number / FPS))
    return pipeline.tracker.pile_places


def _to_and_fro(planes: list[Image], noise: float) -> Iterator[Image]:
    """Yields the play forwards and backwards without end, so that no moment of a long deal is still."""
    rng = np.random.default_rng(0)
    play = planes[OPENING_S * FPS :]
    for one in cycle(chain(play, reversed(play))):
        yield noisy(rng, cv2.cvtColor(one, cv2.COLOR_YUV2BGR_I420), noise)


def _film_long_deal(images: Iterator[Image], piles: PilePlaces | None, deal_s: int) -> tuple[float, float]:
    """Films a deal that lasts so long. Returns its files' megabytes, and the share of a core that filming took."""
    header = new_header(rules=Rules())
    events = [Event.DEAL, *[Event.PLAY] * (deal_s - 1), Event.WIN]
    calls = [Call(event, second, id=second + 1, deal=1, decided=second) for second, event in enumerate(events)]
    filming_s = 0.0
    numbers = range(-math.ceil(BEFORE_S + 1) * FPS, math.ceil(deal_s + AFTER_WIN_S + 1) * FPS)
    with TemporaryDirectory() as folder, MatchLog(folder) as log:
        recorder = FilmRecorder(log.films)
        recorder.follow(piles)
        for number, image in zip(numbers, images, strict=False):
            second, into_second = divmod(number, FPS)
            began = time.thread_time()
            if into_second == 0 and 0 <= second <= deal_s:
                recorder.note(Record(header, (Entry(second, second, calls=(calls[second],)),)), 0.0)
            recorder.add(Frame(image, number / FPS))
            filming_s += time.thread_time() - began
        FilmKeeper(log).keep_finished()
        return sum(file.stat().st_size for file in log.films.folder.iterdir()) / 1e6, filming_s * FPS / len(numbers)


def main(rounds: int = 3, seconds: int = 15, deal_seconds: int = 120) -> None:
    """Prints the sizes, and then the drops. The cases take turns to go first, so a busy machine slows all alike."""
    cv2.setNumThreads(1)
    mock_pins()
    planes = [cv2.cvtColor(frame.image, cv2.COLOR_BGR2YUV_I420) for frame in fast_deal(FPS, seconds)]
    piles = _piles_in(planes)
    for camera, noise in NOISES.items() if deal_seconds else ():
        megabytes, share = _film_long_deal(_to_and_fro(planes, noise), piles, deal_seconds)
        print(f"{deal_seconds} s from {camera}: {megabytes:.1f} MB (target {MOST_MB} for 120 s),", end=" ")
        print(f"filmed with {share:.0%} of a core", flush=True)
    showings: dict[Filming, list[Showing]] = {filming: [] for filming in Filming}
    turns = deque(Filming)
    for _ in range(rounds):
        for filming in turns:
            showings[filming].append(show_deal(planes, filming=filming))
        turns.rotate()
    for filming, some in showings.items() if rounds else ():
        dropped = " + ".join(str(showing.dropped) for showing in some)
        frames = sum(showing.frames for showing in some)
        cost_ms = 1000 * np.mean([cost for showing in some for cost in showing.costs])
        print(f"{filming}: {dropped} of {frames} frames dropped; the loop costs {cost_ms:.2f} ms a frame")


if __name__ == "__main__":
    typer.run(main)
