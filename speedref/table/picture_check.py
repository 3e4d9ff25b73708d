"""Watches over the camera and the devices, and says when the table cannot see."""

import logging
import math
from collections.abc import Callable

from hardware.signals import Cue, Signal
from referee.deal.pile import TWO_VISITS_S
from speedref.protocol.messages import Message, PileMark, Sight
from speedref.system.failures import CAMERA
from speedref.table.live_table import LiveTable
from vision.cameras.aiming import Aim
from vision.cameras.choose import in_use, obeys
from vision.cameras.feed import Feed, FeedState
from vision.cameras.phone import PhoneCamera
from vision.detect.mirror import MIRRORED
from vision.frame import Frame
from vision.geometry import Point, Quad

log = logging.getLogger(__name__)

REPORT_EVERY_S = 0.25
"""The pages are told of the picture this often, which is enough for a pile's mark to keep up with its cards."""
BLIND_EVERY_S = 4.0
"""A table that cannot see blinks this often: enough to be noticed, and not to be taken for a call."""
BLIND_FOR_S = 120.0
"""A table that has been dark for this long has been left for the night, and stops blinking."""
OUTAGE_S = TWO_VISITS_S
"""A camera that gives no frame for this long was away, even if it came back before the feed noticed."""
DROPS_OVER_S = 5.0
"""Dropped frames are counted over this long, so that one hiccup brings no advice."""
TOO_MANY_DROPS = 0.05
"""The share of the frames from which the players are told."""


class PictureCheck:
    """Holds the table while it is blind, and posts the advice. `notes` gives what is wrong with the devices."""

    def __init__(
        self, table: LiveTable, feed: Feed, notes: Callable[[], list[str]], post: Callable[[Message], None]
    ) -> None:
        self._table = table
        self._feed = feed
        self._notes = notes
        self._post = post
        self._aim = Aim()
        self._reported_at = -math.inf
        self._blinked_at = -math.inf
        self._seen_at = -math.inf
        self._blind_since = math.inf
        self._said: tuple[FeedState, str | None] = FeedState.OPENING, None
        """The camera's state and its problem, as they were last logged."""
        self._tally = (-math.inf, 0, 0)
        """When the dropped frames were last counted, and the feed's counts of frames and of dropped ones then."""
        self._dropping = False
        self._remarked: list[str] = []
        self._tops: dict[int, Quad] = {}

    def see(self, frame: Frame) -> None:
        """Takes each frame before the table does."""
        tracker = self._table.input_source.tracker
        with self._table.failures.contained(CAMERA):  # Or a table that was blind would never see again.
            self._tops = {p.number: p.outline for p in tracker.piles if p.outline is not None} if tracker else {}
            card_px, outlook = (tracker.card_px, tracker.outlook) if tracker else (None, None)
            self._aim.watch(frame, list(self._tops.values()), card_px, outlook)
        if OUTAGE_S <= frame.t - self._seen_at < math.inf:
            self._table.hold(self._seen_at, blind=True)
        self._seen_at = frame.t
        self._table.hold(frame.t, blind=self._aim.blind)

    def check(self, now: float) -> None:
        """Holds the table if the camera has gone, and blinks if it cannot see. Call it when no frame is waiting."""
        state = self._feed.state
        if state is not FeedState.WATCHING:
            self._table.hold(self._seen_at if math.isfinite(self._seen_at) else now, blind=True)
        tracker = self._table.input_source.tracker
        frozen = bool(tracker and tracker.seen and tracker.seen.gap and not tracker.seen.piles)
        blind = self._table.blind or self._table.lost_until is not None or frozen
        self._blink(now, blind and state in (FeedState.LOST, FeedState.WATCHING))

    def report(self, now: float) -> None:
        """Posts where the piles are and what is wrong, if that is due."""
        feed = self._feed
        if now - self._reported_at < REPORT_EVERY_S and (feed.state, feed.problem) == self._said:
            return
        self._reported_at = now
        self._say(feed.state, feed.problem)
        source, notes, piles = self._table.input_source, [feed.problem], []
        slow, sharp_part, card_length = None, None, None
        with self._table.failures.contained(CAMERA):  # The pages are still told, or they would never hear of it.
            faults = self._aim.advice if feed.state is FeedState.WATCHING else []
            faults = [fault.with_setting() if obeys(feed.camera) else fault for fault in faults]
            if isinstance(phone := in_use(feed.camera), PhoneCamera) and feed.state is FeedState.WATCHING:
                slow, sharp_part = phone.rate.warning, self._sharp_part(phone)
                notes.append(slow)
            notes += [fault.text for fault in faults if not (source.practice and fault.code == "no-piles")]
            piles = [self._mark(*pile) for pile in enumerate(source.places())]
            card_length = found.card if (found := source.tracker and source.tracker.pile_places) else None
            notes += [*self._remarks(), self._drops(now), *source.notes(), *self._notes()]
        self._post(
            Sight(
                camera=feed.name,
                state=feed.state,
                fps=round(feed.fps, 1),
                frames=feed.frames,
                dropped=feed.dropped,
                piles=piles,
                card_length=card_length,
                advice=[note for note in (*self._table.failures.notes(), *notes) if note],
                slow=slow is not None,
                sharp_part=sharp_part,
            )
        )

    def _sharp_part(self, phone: PhoneCamera) -> tuple[float, float, float, float] | None:
        """What the phone need send sharply. None until the piles are known, and in practice, which looks all over."""
        source = self._table.input_source
        tracker = source.tracker
        if source.practice or not (tracker and tracker.piles and tracker.card_px and tracker.size):
            return None
        return phone.part_around([pile.place for pile in tracker.piles], tracker.card_px, tracker.size)

    def _blink(self, now: float, blind: bool) -> None:
        """Shows the signal for a table that cannot see, if that is due."""
        self._blind_since = min(self._blind_since, now) if blind else math.inf
        if 0 <= now - self._blind_since < BLIND_FOR_S and now - self._blinked_at >= BLIND_EVERY_S:
            self._blinked_at = now
            self._table.announcer.show(Cue(Signal.BLIND))

    def _say(self, state: FeedState, problem: str | None) -> None:
        """Logs a change in the camera's state."""
        if (state, problem) != self._said and state is not FeedState.OPENING:
            self._said = state, problem
            news = {FeedState.WATCHING: f"watching {self._feed.name}", FeedState.ENDED: f"{self._feed.name} has ended"}
            log.info("%s", problem or news.get(state))

    def _remarks(self) -> list[str]:
        """Notes on the faults that are corrected automatically."""
        remarks, every = [], self._feed.throttle.every
        if self._table.input_source.networks.reader.mirrored:
            remarks.append(f"{MIRRORED.capitalize()}.")
        if every > 1:
            remarks.append(f"This machine cannot keep up, so it looks at 1 frame in {every}. Close other programs.")
        for remark in remarks:
            if remark not in self._remarked:
                log.info("%s", remark)
        self._remarked = remarks
        return remarks

    def _drops(self, now: float) -> str | None:
        """Returns the advice for a table that is dropping too many frames, if it is."""
        then, frames, dropped = self._tally
        if now - then >= DROPS_OVER_S:
            self._dropping = self._feed.dropped - dropped > TOO_MANY_DROPS * (self._feed.frames - frames) > 0
            self._tally = now, self._feed.frames, self._feed.dropped
        setting = ", or lower camera.fps" if obeys(self._feed.camera) else ""
        return f"Frames are being dropped: close other programs{setting}." if self._dropping else None

    def _mark(self, number: int, place: Point) -> PileMark:
        """Returns a pile's place and its top card's corners, as shares of the picture."""
        tracker = self._table.input_source.tracker
        size, top = (tracker and tracker.size) or (1, 1), self._tops.get(number)
        corners = None if top is None else (top / size).round(4).tolist()
        return PileMark(pile=number, place=(place / size).round(4).tolist(), corners=corners)
