"""Goes through a logged recording again, to keep the film of each of its deals."""

import logging
from collections import deque
from collections.abc import Iterable, Iterator

from speedref.commands.judging.recording_log import LoggedMatch
from speedref.commands.judging.recording_run import RecordingRun
from speedref.films.keeper import FilmKeeper
from speedref.films.recorder import FilmRecorder
from speedref.films.schedule import QUIET_S
from speedref.matchlog.log import MatchLog
from speedref.matchlog.records import Record
from vision.media.video import Video
from vision.places import PilePlaces

log = logging.getLogger(__name__)


def keep_films(run: RecordingRun, matches: MatchLog, logged: Iterable[LoggedMatch | None]) -> Iterator[float]:
    """Films the recording as the live table would have, and yields the share that is done after each frame."""
    entries = deque(
        (match.origin + entry.now, Record(match.record.header, (entry,)), match.origin)
        for match in logged
        if match and _lacks_a_film(matches, match.record)
        for entry in match.record.entries
    )
    if not (entries and matches.films.keeping):
        return
    ends_at = min(entries[-1][0] + QUIET_S, run.seconds)
    piles = deque(_with_hindsight(run.piles))
    recorder = FilmRecorder(matches.films)
    keeper = FilmKeeper(matches)
    with Video(run.video.path, quiet=True) as video:
        for frame in video:
            t = run.pipeline.clock.in_life(frame.t)
            if t > ends_at:
                break
            while piles and piles[0][0] <= t:
                recorder.follow(piles.popleft()[1])
            while entries and entries[0][0] <= t:
                recorder.note(*entries.popleft()[1:])
            recorder.add(frame.at(t))
            if keeper.has_finished_film():
                keeper.keep_finished()
            yield t / ends_at if ends_at else 1.0
    for _, part, origin in entries:
        recorder.note(part, origin)
    recorder.stop()
    keeper.keep_finished()
    if trouble := matches.films.trouble:
        log.warning("%s", trouble)


def _lacks_a_film(matches: MatchLog, record: Record) -> bool:
    """Says whether any of its deals has no film, as they all have when a video is sent again."""
    return not all(matches.films.label((record.header.id, deal)) for deal in {call.deal for call in record.calls})


def _with_hindsight(piles: list[tuple[float, PilePlaces | None]]) -> Iterator[tuple[float, PilePlaces | None]]:
    """Yields the piles' places by time. As soon as one deal's have gone, the next deal's follow."""
    for number, (t, places) in enumerate(piles):
        yield t, places
        if places is None and number + 1 < len(piles):
            yield t, piles[number + 1][1]
