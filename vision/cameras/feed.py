"""Reads a camera in the background, so that the frame loop never waits for it and never falls behind it.

One thread reads. Another watches it, because a driver can hang in a read for good: that reader is left behind, and a
new one opens the camera again.
"""

import logging
import math
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import closing
from enum import StrEnum
from typing import Self

from vision.cameras.camera import Camera, CameraError
from vision.cameras.throttle import Throttle
from vision.frame import Frame

log = logging.getLogger(__name__)

BACKLOG_S = 0.1
"""How far the frame loop may trail the camera: enough to ride out one slow frame, too little to delay a buzz."""
MOST_WAITING = 30
"""Bounds the memory when a stream delivers a burst of frames with nearly the same stamp."""
SILENT_S = 3.0
"""A camera that has given frames, and then gives none for this long, has hung."""
OPENING_S = 20.0
"""Some webcams take ten seconds to give their first frame."""
FIRST_RETRY_S = 0.25
"""The first wait before a lost camera is opened again. It doubles after each failure."""
LONGEST_RETRY_S = 4.0
"""The longest such wait, and so the longest that a camera goes unnoticed when it is plugged in."""
MEASURED_FRAMES = 60
"""The frame rate is that of so many of the latest frames."""
MOST_HUNG = 4
"""With this many readers stuck in a driver, another would only stick too."""
CLOSING_S = 1.0
"""How long the threads are waited for at the end. One that is stuck in a driver is left behind."""
_LEAST_STEP_S = 1e-4
"""Keeps the frames' times rising when a camera repeats a stamp."""


class FeedState(StrEnum):
    """Whether frames are coming."""

    OPENING = "opening"
    WATCHING = "watching"
    LOST = "lost"
    ENDED = "ended"
    """A source that is not live has played, and its last frame has been taken."""


class Feed:
    """A camera's latest frames and its state, while it is entered as a context manager.

    `wake` is called from another thread after each frame and each change of state, and must not block.
    """

    def __init__(self, camera: Camera, wake: Callable[[], None], *, silent_s: float = SILENT_S) -> None:
        self.state = FeedState.OPENING
        self.problem: str | None = None
        self.frames = 0
        """How many the camera has given, dropped ones included."""
        self.dropped = 0
        self.throttle = Throttle()
        self._camera = camera
        self._wake = wake
        self._silent_s = silent_s
        self._changed = threading.Condition()
        self._waiting: deque[Frame] = deque()
        self._recent: deque[float] = deque(maxlen=MEASURED_FRAMES)
        self._latest = -math.inf
        self._slip_s = 0.0
        self._deadline = math.inf
        self._why_lost = ""
        self._closing = False
        self._reader: threading.Thread | None = None
        self._readers: list[threading.Thread] = []
        self._supervisor = threading.Thread(
            target=self._keep_open if camera.live else self._play, name="feed", daemon=True
        )

    @property
    def camera(self) -> Camera:
        return self._camera

    @property
    def name(self) -> str:
        return self._camera.name

    @property
    def fps(self) -> float:
        """The camera's frames a second, or 0 while none are coming."""
        with self._changed:
            times = self._recent
            coming = len(times) > 1 and self.state is FeedState.WATCHING
            return (len(times) - 1) / (times[-1] - times[0]) if coming else 0.0

    @property
    def behind_s(self) -> float:
        """How far a source that is not live has slipped. `time.monotonic()` less this is now, on the frames' clock."""
        with self._changed:
            self._slip()
            return self._slip_s

    def take(self) -> Frame | None:
        """The oldest frame that is waiting."""
        with self._changed:
            self._slip()
            return self._waiting.popleft() if self._waiting else None

    def __enter__(self) -> Self:
        self._supervisor.start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._closing = True
            self._changed.notify_all()
        deadline = time.monotonic() + CLOSING_S
        for thread in (self._supervisor, *self._readers):
            thread.join(max(deadline - time.monotonic(), 0))

    def _keep_open(self) -> None:
        """Opens a live camera again whenever it is lost, until the feed is closed."""
        wait_s = FIRST_RETRY_S
        while not self._closing:
            before = self.frames
            began = time.monotonic()
            self._readers = [reader for reader in self._readers if reader.is_alive()]
            if len(self._readers) < MOST_HUNG:
                self._watch_a_reader()
            gave_frames = self.frames > before
            wait_s = FIRST_RETRY_S if gave_frames else min(2 * wait_s, LONGEST_RETRY_S)
            self._rest(wait_s if gave_frames else began + wait_s - time.monotonic())

    def _watch_a_reader(self) -> None:
        """Starts a reader, and returns when it has failed or hung."""
        with self._changed:
            self._reader = reader = threading.Thread(target=self._read, name="camera", daemon=True)
            self._deadline = time.monotonic() + OPENING_S
            reader.start()
            self._readers.append(reader)
            while self._reader and not self._closing and time.monotonic() < self._deadline:
                self._changed.wait(self._silent_s / 4)
            hung = self._reader
            self._reader = None
        if hung:
            self._why_lost = str(CameraError(self.name, "is sending no pictures", "check its connection"))
        self._become(FeedState.LOST, self._why_lost)

    def _put_live(self, frame: Frame) -> bool:
        """Queues a frame, and drops those that have waited too long. Tells whether this reader should go on."""
        with self._changed:
            if self._closing or self._reader is not threading.current_thread():
                return False
            self._deadline = time.monotonic() + self._silent_s
            self._latest = max(frame.t, self._latest + _LEAST_STEP_S)
            self._queue(frame)
            if not self.throttle.admits(self._latest, self.dropped, self.fps):
                self._waiting.pop()
                return True
            while self._latest - self._waiting[0].t > BACKLOG_S or len(self._waiting) > MOST_WAITING:
                self._waiting.popleft()
                self.dropped += 1
        self._wake()
        return True

    def _play(self) -> None:
        """Plays a source that is not live at its own speed, or more slowly if the frame loop needs that."""
        start = None

        def put_when_due(frame: Frame) -> bool:
            nonlocal start
            with self._changed:
                start = time.monotonic() - frame.t if start is None else start
                self._slip()
                self._latest = max(start + frame.t, self._latest + _LEAST_STEP_S)
                while not self._closing and (early_s := self._latest + self.behind_s - time.monotonic()) > 0:
                    self._changed.wait(max(early_s, 0.001))
                self._queue(frame)
            self._wake()
            return not self._closing

        problem = self._pump(put_when_due)
        while self._waiting and not self._closing:
            self._rest(0.01)
        self._become(FeedState.ENDED, problem)

    def _slip(self) -> None:
        """Holds the frames' clock back, so that it never runs more than the backlog past the next frame to be taken."""
        if self.state is FeedState.WATCHING and not self._camera.live:
            next_t = self._waiting[0].t if self._waiting else self._latest
            self._slip_s = max(self._slip_s, time.monotonic() - next_t - BACKLOG_S)

    def _read(self) -> None:
        problem = self._pump(self._put_live) or str(CameraError(self.name, "has stopped", "check its connection"))
        with self._changed:
            if self._reader is threading.current_thread():
                self._reader = None
                self._why_lost = problem
                self._changed.notify_all()

    def _pump(self, put: Callable[[Frame], bool]) -> str | None:
        """Hands over frames until they end or `put` wants no more, and returns what went wrong."""
        try:
            with closing(self._camera.frames()) as frames:
                all(map(put, frames))
        except CameraError as error:
            return str(error)
        except Exception as error:  # A driver can raise anything, and the deal must go on.
            log.debug("%s failed", self.name, exc_info=True)
            cause = " ".join(f"{type(error).__name__}: {error}".split())
            return str(CameraError(self.name, f"failed ({cause})", "run `speedref doctor`"))
        return None

    def _queue(self, frame: Frame) -> None:
        if self.state is not FeedState.WATCHING:
            self._recent.clear()
        self._waiting.append(frame.at(self._latest))
        self._recent.append(self._latest)
        self.frames += 1
        self.state = FeedState.WATCHING
        self.problem = None

    def _become(self, state: FeedState, problem: str | None) -> None:
        with self._changed:
            if self._closing or (state, problem) == (self.state, self.problem):
                return
            self.problem = problem
            self.state = state
        self._wake()

    def _rest(self, seconds: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._closing, seconds)
