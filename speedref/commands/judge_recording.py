"""Referees one recording for `speedref judge`, and says afterwards what to do about its faults."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from referee.deal.calls import Call, Event, Reason, Ruling
from referee.deal.ledger import standing_calls
from referee.rules import Rules
from speedref.commands.output.play_by_play import play_by_play
from speedref.commentary import unfinished_deals
from speedref.pipeline import RecordingPipeline, shipped_networks
from vision.cameras.aiming import Aim
from vision.cameras.view_check import SLOWEST_FPS
from vision.detect.lettering import Lettering
from vision.detect.mirror import MIRRORED
from vision.frame import Frame
from vision.media.files import FileError
from vision.media.video import Recorder, Video

log = logging.getLogger(__name__)

POOR = 0.15
"""The calls are poor when this share of the cards have no name, no seat or no ruling."""
LASTING = 0.2
"""A fault of the picture is worth a word when it is there in this share of the frames."""
_NO_FAULT = (
    "Nothing is plainly wrong with the picture. Film from straight above, with every player's forearm in view, and "
    "check --deck and --players."
)


@dataclass(frozen=True, kw_only=True)
class RecordingRun:
    """`fps` is the rate at which the recording was really filmed."""

    as_json: bool = False
    annotate: Path | None = None
    explain: bool = False
    fps: float | None = None
    mirrored: bool | None = None
    in_real_time: bool = False
    progress: Callable[[float], None] | None = None
    """Takes the share that has been judged. With it, nothing is printed and only one core is used."""
    on_calls: Callable[[RecordingPipeline, float], None] | None = None
    """Takes the time of each frame that brought calls."""

    def judge(
        self, film: Path, named: Path, rules: Rules, lettering: Lettering, *, infer_seats: bool
    ) -> RecordingPipeline:
        with Video(film) as video, Recorder(self.annotate, fps=video.fps) if self.annotate else nullcontext() as copy:
            if not (video.has_times or self.fps):
                advice = "if it was filmed at another rate, give that with --fps"
                log.warning("%s: has no times, so it is read at %g frames a second: %s", named, video.fps, advice)
            pipeline = RecordingPipeline(
                rules,
                lettering=lettering,
                infer_seats=infer_seats,
                networks=shipped_networks(mirrored=self.mirrored, two_cores=not self.progress),
                slowdown=1 if self.in_real_time else self.fps and self.fps / video.fps,
            )
            faults = _Faults(pipeline)
            frames = self._followed(faults.noted(video), pipeline, video.seconds)
            if self.progress:
                calls = [call for frame in frames for call in pipeline.watch(frame)]
            else:
                shown = {"as_json": self.as_json, "explain": self.explain}
                calls = play_by_play(pipeline, frames, seconds=video.seconds, annotated=copy, **shown)
        if not calls:
            advice = f"film from above with all {rules.piles} piles face up and in view, or check --players"
            raise FileError(named, "shows no card piles", " ".join([f"{advice}.", *faults.lasting()]).rstrip("."))
        for remark in _remarks(pipeline, calls, faults):
            log.warning("%s: %s", named, remark)
        return pipeline

    def _followed(self, frames: Iterable[Frame], pipeline: RecordingPipeline, seconds: float | None) -> Iterator[Frame]:
        for frame in frames:
            made = len(pipeline.referee.ledger.made)
            yield frame
            if self.on_calls and len(pipeline.referee.ledger.made) > made:
                self.on_calls(pipeline, frame.t)
            if self.progress and seconds:
                self.progress(min(frame.t / seconds, 1))


class _Faults:
    """Counts the frames in which the aiming advice tells of each fault."""

    def __init__(self, pipeline: RecordingPipeline) -> None:
        self._pipeline, self._frames, self._seconds, self._told = pipeline, 0, 0.0, Counter[str]()

    def noted(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        aim, tracker = Aim(), self._pipeline.tracker
        for frame in frames:
            yield frame
            self._frames, self._seconds = self._frames + 1, self._pipeline.clock.in_life(frame.t)
            tops = [pile.outline for pile in tracker.piles if pile.outline is not None]
            aim.watch(Frame(frame.image, self._seconds), tops, tracker.card_px)
            self._told.update(advice.text for advice in aim.advice if advice.code != "no-piles")

    def lasting(self) -> list[str]:
        texts = [text for text, frames in self._told.most_common() if frames >= LASTING * self._frames]
        if self._frames < SLOWEST_FPS * self._seconds:
            texts.append(f"It has only {self._frames / self._seconds:.0f} frames a second. Film at 30 or more.")
        return texts


def _remarks(pipeline: RecordingPipeline, calls: Sequence[Call], faults: _Faults) -> Iterator[str]:
    if pipeline.networks.reader.mirrored:
        yield MIRRORED
    if pipeline.clock.found_slow:
        yield "the hands move so slowly that it was taken for slow motion: give the rate it was filmed at with --fps"
    for deal in (unfinished := list(unfinished_deals(calls))):
        yield f"deal {deal} is unfinished, so it has no winner"
    cards = [call for call in standing_calls(calls) if call.event in (Event.PLAY, Event.FLIP)]
    if any(card.reason is Reason.JOKER for card in cards):
        yield "plays with a joker were not judged: add --jokers wild if that is your rule"
    unsure = [card for card in cards if card.ruling is Ruling.UNSURE and card.reason is not Reason.JOKER]
    unclear = {id(card) for card in cards if card.card is None or (card.ruling and card.seat is None)}
    poor = len(unclear | {id(card) for card in unsure})
    if poor and poor >= POOR * len(cards):
        yield f"{poor} of {len(cards)} cards could not be judged. {' '.join(faults.lasting()) or _NO_FAULT}"
    elif not any(card.ruling for card in cards) and (lasting := faults.lasting()):
        yield f"no play was seen. {' '.join(lasting)}"
    elif unfinished and (lasting := faults.lasting()):
        yield f"cards may have been missed. {' '.join(lasting)}"
