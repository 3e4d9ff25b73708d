"""Films the live table from two threads, one for the encoder and one for the disk, so that neither holds up a call."""

import threading
import time
from collections import deque
from typing import Self

from speedref.films.keeper import FilmKeeper
from speedref.films.recorder import FilmRecorder
from speedref.matchlog.log import MatchLog
from speedref.matchlog.records import Dropped, Record
from speedref.protocol.messages import Sight
from speedref.system.failures import Failures
from vision.frame import Frame
from vision.places import PilePlaces

CPU_SHARE = 0.5
"""The share of one core that encoding may take. Beyond it, frames are left out."""
CPU_SAVED_S = 1.0
"""The processor time that a still moment can save up for a flurry of play."""
WAITING_FRAMES = 12
"""The frames that may wait for the encoder. Beyond that the oldest is dropped."""
NO_FRAMES_S = 1.5
"""After this long with no frame, the camera has gone or its file has ended, and the film is finished as it is."""
REEL_EVERY_S = 2.0
"""How often new frames reach the disk, and so the most film that a power cut loses."""
RETRY_S = 10.0
"""How often a film that the disk refused is offered again."""
CLOSING_S = 0.3
"""How long stopping waits for each thread. If that is too short, the next start finishes the film from its reel."""
FAILED = "filming the table failed, so some film may be missing"


class LiveFilming:
    """Takes the table's news without ever waiting. As a context manager, it has its threads."""

    def __init__(self, log: MatchLog, failures: Failures) -> None:
        self._recent = log.films.recent
        self._failures = failures
        self._recorder = FilmRecorder(log.films)
        self._keeper = FilmKeeper(log)
        self._news = threading.Condition()
        self._frames: deque[Frame] = deque(maxlen=WAITING_FRAMES)
        self._stopping = False
        self._encoder_thread = threading.Thread(target=self._encode, name="film encoder", daemon=True)

    def __enter__(self) -> Self:
        self._encoder_thread.start()
        threading.Thread(target=self._write, name="film keeper", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.finish()
        self._encoder_thread.join(CLOSING_S)
        self._recent.wait_for(lambda: not self._keeper.has_finished_film(), CLOSING_S)

    def finish(self) -> None:
        """Has the threads finish the film and keep it, since the table has gone."""
        with self._news:
            self._stopping = True
            self._news.notify()

    def film(self, frame: Frame) -> None:
        """Queues a frame for the encoder."""
        with self._news:
            self._frames.append(frame)
            self._news.notify()

    def note(self, item: Record | Dropped, origin: float) -> None:
        """Takes what the log is sent, which says when a deal is being played."""
        with self._failures.contained(FAILED):
            self._recorder.note(item, origin)

    def follow(self, sight: Sight) -> None:
        """Takes where the piles are."""
        middles = tuple(mark.place for mark in sight.piles)
        self._recorder.follow(PilePlaces(middles, sight.card_length) if middles and sight.card_length else None)

    def _encode(self) -> None:
        credit_s = CPU_SAVED_S
        paid_at = time.monotonic()
        while True:
            with self._news:
                self._news.wait_for(lambda: self._frames or self._stopping, NO_FRAMES_S)
                frame = self._frames.popleft() if self._frames else None
            now = time.monotonic()
            began = time.thread_time()
            credit_s = min(credit_s + (now - paid_at) * CPU_SHARE, CPU_SAVED_S)
            paid_at = now
            with self._failures.contained(FAILED):
                if frame is None:
                    self._recorder.stop()
                elif credit_s > 0:
                    self._recorder.add(frame)
            credit_s -= time.thread_time() - began
            if frame is None and self._stopping:
                return

    def _write(self) -> None:
        retried_at = time.monotonic()
        while self._encoder_thread.is_alive() or self._keeper.has_finished_film():
            self._recent.wait_for(self._keeper.has_finished_film, REEL_EVERY_S)
            retry = time.monotonic() - retried_at >= RETRY_S
            retried_at = time.monotonic() if retry else retried_at
            with self._failures.contained(FAILED):
                self._keeper.keep_finished(retry=retry)
                self._keeper.extend_reels()
