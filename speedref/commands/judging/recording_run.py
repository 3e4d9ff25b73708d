"""Referees one recording, and says afterwards what to do about its faults."""

import logging
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from referee.deal.calls import Call, Event, Reason, Ruling
from referee.deal.inputs import Landing
from referee.rules import Rules
from speedref.protocol.commentary import clock
from speedref.refereeing.recording import RecordingPipeline
from vision.cameras.aiming import MISHAP_CODES, Advice, Aim
from vision.cameras.view_check import SLOWEST_FPS
from vision.detect.lettering import Lettering
from vision.detect.mirror import MIRRORED
from vision.frame import Frame
from vision.media.files import FileError
from vision.media.video import Video
from vision.observing.observation import Mishap
from vision.observing.observer import Networks
from vision.places import PilePlaces

log = logging.getLogger(__name__)

POOR = 0.15
"""The calls are poor when this share of the cards have no name, no seat or no ruling."""
LASTING = 0.2
"""A fault of the picture is worth a word when it is there in this share of the frames."""
ALWAYS_TOLD = ("sun", "low", "too-far")
"""The faults that are worth a word even if the calls seem good, since they can lose a card without a trace."""
ONE_MISHAP_S = 1.0
"""Mishaps of one kind that are no further apart are one: a knock takes several frames."""
PILES_EVERY_S = 0.25
"""How often the piles' places are noted for the film, as at the live table."""
MOST_TIMES = 3
"""So many of each kind are given with their times."""
_MISHAPS = {
    Mishap.MOVED: "the camera moved at {}: the piles and the seats were kept",
    Mishap.FROZEN: "the picture froze at {}, so cards may have been missed",
    Mishap.CUT: "the picture jumps at {}, as at a cut, so cards may have been missed",
    Mishap.MISSING: "it has a gap that ends at {}, so cards may have been missed",
}
_NO_FAULT = (
    "Nothing is plainly wrong with the picture. Film from straight above, with every player's forearm in view, and "
    "check --deck and --players."
)


class RecordingRun:
    """Iterate over it while the video is open, for each frame with its calls. Then `conclude`.

    `fps` is the rate at which it was really filmed. `named` is the file that the user gave, if that holds the video.
    """

    def __init__(
        self,
        video: Video,
        rules: Rules,
        networks: Networks,
        lettering: Lettering,
        *,
        infer_seats: bool,
        fps: float | None = None,
        named: Path | None = None,
    ) -> None:
        self.video, self._named = video, named or video.path
        if not (video.has_times or fps):
            advice = "if it was filmed at another rate, give that with --fps"
            fault = f"the video has no times, so it is read at {video.fps:g} frames a second"
            log.warning("%s: %s: %s", self._named, fault, advice)
        self.pipeline = RecordingPipeline(
            rules, lettering=lettering, infer_seats=infer_seats, networks=networks, slowdown=fps and fps / video.fps
        )
        self.seconds = 0.0
        """How much has been refereed, in the table's own seconds."""
        self.piles: list[tuple[float, PilePlaces | None]] = [(0.0, None)]
        """Each time from which the piles were somewhere else in the picture, and where."""
        self._frames = 0
        self._faults = Counter[Advice]()
        """In how many frames the aiming advice told of each."""
        self._mishaps = defaultdict[Mishap, list[float]](list)
        """When each kind was noticed, in the recording's own seconds."""
        self._latest: dict[Mishap, float] = {}

    def __iter__(self) -> Iterator[tuple[Frame, list[Call]]]:
        aim, tracker = Aim(), self.pipeline.tracker
        for frame in self.video:
            calls = self.pipeline.watch(frame)
            yield frame, calls
            t = self.pipeline.clock.in_life(frame.t)
            self._frames, self.seconds = self._frames + 1, t
            if aim.is_due(t):
                tops = [pile.outline for pile in tracker.piles if pile.outline is not None]
                aim.look(frame.at(t), tops, tracker.card_px, tracker.outlook)
            else:
                aim.glance(frame)
            if aim.advice:
                self._faults.update(one for one in aim.advice if one.code not in ("no-piles", *MISHAP_CODES.values()))
            self._note(tracker.observer.mishaps)
            if t - self.piles[-1][0] >= PILES_EVERY_S and (places := tracker.pile_places) != self.piles[-1][1]:
                self.piles.append((t, places))

    def conclude(self) -> None:
        """Warns of whatever may have spoiled the calls, and raises `FileError` if there were none."""
        referee = self.pipeline.referee
        lasting = [one for one, frames in self._faults.most_common() if frames >= LASTING * self._frames]
        always = [one.text for one in self._faults if one.code in ALWAYS_TOLD]
        faults = [*always, *(one.text for one in lasting if one.code not in ALWAYS_TOLD)]
        if self._frames < SLOWEST_FPS * self.seconds:
            faults.append(f"It has only {self._frames / self.seconds:.0f} frames a second. Film at 30 or more.")
        if not referee.ledger.made:
            advice = f"film from above with all {referee.rules.piles} piles face up and in view, or check --players"
            raise FileError(self._named, "shows no card piles", " ".join([f"{advice}.", *faults]).rstrip("."))
        remarks = [_MISHAPS[mishap].format(_listed(times)) for mishap, times in self._mishaps.items()]
        remarks += _remarks(self.pipeline)
        verdict = _verdict(self.pipeline, " ".join(faults), explained=bool(self._mishaps)) or " ".join(always)
        for remark in filter(None, [*remarks, verdict]):
            log.warning("%s: %s", self._named, remark)

    def _note(self, mishaps: Mapping[Mishap, float]) -> None:
        for mishap, t in mishaps.items():
            if t - self._latest.get(mishap, -math.inf) > ONE_MISHAP_S:
                self._mishaps[mishap].append(self.pipeline.clock.in_film(t))
            self._latest[mishap] = t


def _listed(times: Sequence[float]) -> str:
    """The first few of those times, and how many more there are."""
    more = f" and {len(times) - MOST_TIMES} more times" if len(times) > MOST_TIMES else ""
    return ", ".join(map(clock, times[:MOST_TIMES])) + more


def _remarks(pipeline: RecordingPipeline) -> Iterator[str]:
    """What was allowed for, and what could not be known."""
    referee = pipeline.referee
    if pipeline.networks.reader.mirrored:
        yield MIRRORED
    if pipeline.clock.found_slow:
        yield "the hands move so slowly that it was taken for slow motion: give the rate it was filmed at with --fps"
    told = (referee.standing_input(item.id) for _, items in referee.record for item in items)
    for deal in sorted({referee.deal_holding(item.id) for item in told if isinstance(item, Landing) and item.found}):
        yield f"deal {deal} was under way when it was first seen, so the counts of cards are unknown"
    calls = referee.ledger.standing()
    for deal in _unfinished(calls):
        yield f"deal {deal} is unfinished, so it has no winner"
    if any(call.reason is Reason.JOKER for call in calls):
        yield "plays with a joker were not judged: add --jokers wild if that is your rule"


def _verdict(pipeline: RecordingPipeline, faults: str, *, explained: bool) -> str | None:
    """What to say if the calls are poor. With `explained`, a mishap that may be the cause has been named."""
    calls = pipeline.referee.ledger.standing()
    cards = [call for call in calls if call.event in (Event.PLAY, Event.FLIP)]
    unsure = {card.id for card in cards if card.ruling is Ruling.UNSURE and card.reason is not Reason.JOKER}
    unclear = {card.id for card in cards if card.card is None or (card.ruling and card.seat is None)}
    poor = len(unclear | unsure)
    if poor and poor >= POOR * len(cards):
        return f"{poor} of {len(cards)} cards could not be judged. {faults or ('' if explained else _NO_FAULT)}".strip()
    if faults and not any(card.ruling for card in cards):
        return f"no play was seen. {faults}"
    return f"cards may have been missed. {faults}" if faults and _unfinished(calls) else None


def _unfinished(calls: Sequence[Call]) -> list[int]:
    """The deals that have no winner."""
    return sorted({call.deal for call in calls} - {call.deal for call in calls if call.event is Event.WIN})
