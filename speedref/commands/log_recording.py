"""Puts a refereed recording in the match log, and then goes through the video again for its replays."""

import hashlib
import logging
from bisect import bisect_left
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import count
from pathlib import Path

from referee.deal.calls import Call
from referee.deal.referee import Referee
from speedref.matchlog.database import NoRoom
from speedref.matchlog.exports import ExportedMatch
from speedref.matchlog.imports import add_match
from speedref.matchlog.log import MatchLog
from speedref.matchlog.moments import AFTER_S, BEFORE_S, REPLAY_SIDE_PX, WHOLE_PICTURE, Focus, MomentPicker, focus_on
from speedref.matchlog.record_store import find_record_row
from speedref.matchlog.records import Dropped, Header, Kind, Moment, Record, Replay, new_header
from speedref.pipeline import RecordingPipeline
from speedref.table.match_series import MatchSeries
from vision.frame import Frame
from vision.media.frame_buffer import Encoder, FrameBuffer
from vision.media.video import Video

log = logging.getLogger(__name__)

BUFFER_BYTES = 16_000_000


@dataclass(frozen=True)
class _Scheduled:
    match: str
    call: Call
    moment: Moment
    origin: float

    @property
    def t(self) -> float:
        return self.origin + self.call.t


class RecordingLog:
    def __init__(self, video: Path, filmed: datetime, title: str = "") -> None:
        self._video, self._filmed, self._title = video, filmed, title
        self._focuses: list[tuple[float, dict[int | None, Focus]]] = []
        self._scheduled: list[_Scheduled] = []

    def note(self, pipeline: RecordingPipeline, t: float) -> None:
        """Takes each frame that brought calls, to keep where the piles then were."""
        size, px = pipeline.tracker.size, pipeline.tracker.card_px
        if size and px:
            by_pile: dict[int | None, Focus] = {
                p.number: focus_on(p.place / size, px, size) for p in pipeline.tracker.piles
            }
            self._focuses.append((pipeline.clock.in_life(t), by_pile))

    def store(self, pipeline: RecordingPipeline, matches: MatchLog) -> list[str]:
        """Returns the matches' ids. They come from what was seen, so a recording logged twice is listed once."""
        picker, parts = MomentPicker(), self._matches(pipeline.referee)
        for record, origin in parts:
            with matches.writing() as connection:
                if find_record_row(connection, id := record.header.id) is None:
                    add_match(connection, ExportedMatch(title=self._title, records=(record,)))
            moments = ((call, picker.new_moment(id, call)) for call in record.calls)
            self._scheduled += [_Scheduled(id, call, moment, origin) for call, moment in moments if moment]
        return [record.header.id for record, _ in parts]

    def store_replays(self, pipeline: RecordingPipeline, matches: MatchLog) -> Iterator[float]:
        """Yields the share that is done."""
        try:
            for done, replay in enumerate(self._replays(pipeline), 1):
                matches.store(replay)
                yield done / len(self._scheduled)
        except NoRoom as error:
            log.warning("%s", error)

    def _matches(self, referee: Referee) -> list[tuple[Record, float]]:
        """Each with the time of its first flip."""
        seen = hashlib.sha256(repr((referee.rules, referee.record)).encode()).hexdigest()
        found: dict[str, tuple[Record, float]] = {}

        def header() -> Header:
            id = f"{seen[:28]}{len(found):04x}"
            return new_header(id=id, started=self._filmed, kind=Kind.RECORDING, rules=referee.rules)

        def keep(part: Record | Dropped, origin: float) -> None:
            if isinstance(part, Record):
                earlier = found[part.header.id][0].entries if part.header.id in found else ()
                found[part.header.id] = replace(part, entries=earlier + part.entries), origin

        series = MatchSeries(header, count(-1, -1), keep)
        for now, inputs in referee.record:
            series.tell(inputs, now)
        return list(found.values())

    def _replays(self, pipeline: RecordingPipeline) -> Iterator[Replay]:
        due = deque(sorted(self._scheduled, key=lambda one: one.t))
        encoder, buffer = Encoder(), FrameBuffer(BUFFER_BYTES)
        with Video(self._video, quiet=True) as video:
            for frame in video:
                t = pipeline.clock.in_life(frame.t)
                while due and t > due[0].t + AFTER_S:
                    yield from self._cut(due.popleft(), buffer)
                if not due:
                    return
                if t >= due[0].t - BEFORE_S and encoder.suits(frame):
                    buffer.add(encoder.encoded(Frame(frame.within(REPLAY_SIDE_PX).image, t)))
                elif buffer.frames:
                    encoder, buffer = Encoder(), FrameBuffer(BUFFER_BYTES)
        for scheduled in due:
            yield from self._cut(scheduled, buffer)

    def _cut(self, scheduled: _Scheduled, buffer: FrameBuffer) -> Iterator[Replay]:
        if (part := buffer.between(scheduled.t - BEFORE_S, scheduled.t + AFTER_S)).frames:
            nearest = min(bisect_left(self._focuses, scheduled.t, key=lambda one: one[0]), len(self._focuses) - 1)
            yield Replay(
                match=scheduled.match,
                call=scheduled.call.id,
                moment=scheduled.moment,
                times=tuple(encoded.t - scheduled.origin for encoded in part.frames),
                focus=self._focuses[nearest][1].get(scheduled.call.pile, WHOLE_PICTURE),
                video=part.mp4(),
            )
