"""Films with no camera. The picture's brightness tells the time at which each frame was taken."""

import numpy as np

from speedref.films.keeper import FilmKeeper
from speedref.films.recorder import FilmRecorder
from speedref.matchlog.records import Record
from tests.helpers.live import ScriptedTable
from vision.frame import Frame
from vision.places import PilePlaces

PILES = PilePlaces(((0.4, 0.5), (0.6, 0.5)), card=0.14)
LEVELS_A_SECOND = 8
FADE_S = 25
"""The picture grows brighter for this long, from 5 s before a match, and then darker again."""


def picture_at(t):
    from_darkest_s = FADE_S - abs((t + 5) % (2 * FADE_S) - FADE_S)
    return np.full((90, 160, 3), round(20 + LEVELS_A_SECOND * from_darkest_s), np.uint8)


def shows(image, t, within_s=0.45):
    """Whether that picture, or most of it, was taken at about that time."""
    return abs(float(np.median(image)) - picture_at(t)[0, 0, 0]) <= within_s * LEVELS_A_SECOND


def film_deal(log, match_id, deal=1, fps=5):
    """Keeps a film of a stored deal, from a second before its first call to a second after its last."""
    record, recorder = log.record(match_id), FilmRecorder(log.films)
    entries = [entry for entry in record.entries if any(call.deal == deal for call in entry.calls)]
    times = [call.t for entry in entries for call in entry.calls]
    recorder.follow(PILES)
    recorder.note(Record(record.header, tuple(entries)), 0.0)
    for t in np.arange(min(times) - 1, max(times) + 1.1, 1 / fps).tolist():
        recorder.add(Frame(picture_at(t), t))
    recorder.stop()
    FilmKeeper(log).keep_finished()
    return log.films.recent.get((match_id, deal))


class FilmedTable(ScriptedTable):
    """A live table whose cards the test lays, with its log and its film. Two frames a second keep it cheap."""

    def __init__(self, log, **setup):
        self.log, self.recorder, self.keeper = log, FilmRecorder(log.films), FilmKeeper(log)
        self._filmed_at = 0.0
        self.recorder.follow(PILES)
        super().__init__(**setup)

    def keep(self, item, origin):
        super().keep(item, origin)
        self.recorder.note(item, origin)
        self.log.store(item)

    def sees(self, *sightings):
        super().sees(*sightings)
        if self.now - self._filmed_at > 0.49:
            self._filmed_at = self.now
            self.recorder.add(Frame(picture_at(self.now), self.now))
            self.keeper.keep_finished()

    def restarts_web_process(self):
        """All that was in memory is lost, as in a crash."""
        self.keeper.extend_reels()
        self.log.films.recent.forget(lambda _: True)
        self.recorder, self.keeper = FilmRecorder(self.log.films), FilmKeeper(self.log)
        self.keeper.recover()
