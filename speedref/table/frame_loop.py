"""The frame loop. It waits in one place only, for a frame, a press, an order or the next change of a light."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from queue import Empty, SimpleQueue

from hardware.presses import Pad, Press
from hardware.signals import Cue, Signal
from speedref.protocol.orders import PressPad, Refused
from speedref.protocol.pipe import OpenPairing, OrderAnswer, OrderRequest
from speedref.system import failures
from speedref.table.live_table import LiveTable
from speedref.table.picture_check import REPORT_EVERY_S, PictureCheck
from speedref.table.web_process import WebProcess
from vision.cameras.feed import Feed
from vision.frame import Frame

STILL_FRAME_S = 0.2
"""How often the web process is sent a picture of a table on which nothing moves."""
STIRRED_S = 0.5
"""After anything moves, the web process is sent every frame for this long, so that the film is smooth."""


class Inbox:
    """The presses and orders that wait for the frame loop. Any thread may use it, and so may a signal handler."""

    def __init__(self) -> None:
        self.stopping = False
        self._items: SimpleQueue[Press | OrderRequest | None] = SimpleQueue()

    def put(self, item: Press | OrderRequest | None = None) -> None:
        """Queues an item. With none, it only wakes the loop."""
        self._items.put(item)

    def stop(self) -> None:
        """Tells the loop to end."""
        self.stopping = True
        self.put()

    def take(self, wait_s: float) -> list[Press | OrderRequest]:
        """Returns all that is waiting. If nothing is, it first waits that long for something."""
        items = []
        with suppress(Empty):
            items.append(self._items.get(timeout=max(wait_s, 0)))
            while True:
                items.append(self._items.get_nowait())
        return [item for item in items if item]


class FrameLoop:
    """Hands the live table each frame, press and order in turn.

    With `source_waits`, as a video file and the demo can, no frame is taken during a pause.
    """

    def __init__(
        self,
        table: LiveTable,
        feed: Feed,
        inbox: Inbox,
        web: WebProcess,
        notes: Callable[[], list[str]],
        clock: Callable[[], float] = time.monotonic,
        *,
        source_waits: bool = False,
    ) -> None:
        self.table = table
        self.feed = feed
        self._inbox = inbox
        self._web = web
        self._clock = clock
        self._picture_check = PictureCheck(table, feed, notes, web.post)
        self._stirred_at = self._shown_at = -math.inf
        self._idle = False
        self._source_waits = source_waits

    def turn(self) -> Frame | None:
        """Deals with what is in the inbox, and then one frame. Returns that frame, if there was one."""
        lights = self.table.announcer.lights
        contained = self.table.failures.contained
        wait_s = min(lights.next_change - self._clock(), REPORT_EVERY_S) if self._idle else 0
        for item in self._inbox.take(wait_s):
            if isinstance(item, Press):
                with contained(failures.PADS):
                    self._press(item)
            else:
                self._web.send(OrderAnswer(item.number, self._obey(item.order)))
        frame = None if self.table.paused and self._source_waits else self.feed.take()
        self._idle = frame is None
        with contained(failures.CAMERA):
            if frame:
                self._picture_check.see(frame)
            else:
                self._picture_check.check(self._now())
        if frame:
            with contained(failures.TRACKING):
                self._see(frame)
        with contained(failures.LIGHTS):
            lights.tick(self._clock())
        with contained(failures.CAMERA):
            self._picture_check.report(self._clock())
        return frame

    def _now(self) -> float:
        """Returns the time on the frames' clock."""
        return self._clock() - self.feed.behind_s

    def _see(self, frame: Frame) -> None:
        """Gives a frame to the table, and to the web process unless nothing has moved since the last."""
        self.table.see(frame)
        tracker = self.table.input_source.tracker
        if not self.table.blind and (self.table.paused or tracker is None or not tracker.still):
            self._stirred_at = frame.t
        if frame.t - self._stirred_at < STIRRED_S or frame.t - self._shown_at >= STILL_FRAME_S:
            self._shown_at = frame.t
            self._web.show(frame)

    def _press(self, press: Press) -> None:
        """Opens pairing for a pad that is held down, and gives any other press to the table."""
        if press.held:
            self._web.send(OpenPairing())
            self.table.announcer.show(Cue(Signal.PAIRING))
        else:
            self.table.press(replace(press, t=press.t - self.feed.behind_s))

    def _obey(self, order: object) -> str | None:
        """Carries out an order. Returns the reason for refusing it, or None."""
        try:
            if isinstance(order, PressPad):
                self._press(Press(Pad(order.pad), order.seat, self._clock() if order.t is None else order.t))
            else:
                self.table.obey(order, self._now())
        except Refused as refusal:
            return str(refusal)
        except Exception:  # Whatever a page asks, the game goes on.
            self.table.failures.note(failures.ORDERS)
            return f"the table could not do that: {failures.REPORT}"
        return None
