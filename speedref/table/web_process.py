"""Starts the web process, starts it again when it dies, and feeds it without ever making the frame loop wait."""

import logging
import math
import os
import socket
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from multiprocessing.connection import Connection
from typing import Any, Self

from speedref.matchlog.records import Dropped, Record
from speedref.protocol.latest import Backlog, LatestStates
from speedref.protocol.messages import Message, Signalled
from speedref.protocol.pipe import (
    ForTheLog,
    Listening,
    LogReceipt,
    OpenPairing,
    OpenPorts,
    OrderAnswer,
    OrderRequest,
    TimedSignal,
    received,
)
from speedref.settings.sections import Settings
from vision.cameras.phone import PhoneCamera
from vision.frame import Frame, SentFrame

log = logging.getLogger(__name__)

MOST_UNSTORED = 50_000
"""The most entries that are held until the log acknowledges them: about 400 deals."""
MOST_FRAMES = 4
"""Frames that wait to be sent. Beyond that the oldest is dropped, since the loop must not wait."""
SENT_SIDE_PX = 1280
"""The longer side of a frame that is sent, at most. The film is a part of it."""
RESTART_AFTER_S = (0.2, 1.0, 5.0)
"""The wait before a restart, by how many times in a row it has died before it was serving."""
STOPPING_S = 1.25
"""At the end, the wait for the log's last acknowledgement, and again for the process to stop."""
KILLED_S = 0.25
"""The wait for a process that had to be killed."""
HUNG_S = 20.0
"""A web process that was serving, and then reads nothing for this long, is replaced."""

_Event = Message | TimedSignal | OrderAnswer | OpenPairing


class WebProcess:
    """The table's end of the connection. `on_request` and `on_failure` are called from another thread."""

    def __init__(
        self,
        settings: Settings,
        on_request: Callable[[OrderRequest], None],
        on_failure: Callable[[], None],
        phone: PhoneCamera | None = None,
    ) -> None:
        self.failed = False
        """Whether it never got to serve. It has then said why."""
        self.url: str | None = None
        self.process: subprocess.Popen[bytes] | None = None
        # lgpio changes the working directory, so the folder is pinned down before a restart can depend on it.
        self._settings = settings.changed("log", data=str(settings.log.folder))
        self._on_request = on_request
        self._on_failure = on_failure
        self._phone = phone
        self._ports = OpenPorts()
        self._news = threading.Condition()
        self._numbers = count()
        self._unstored: dict[int, ForTheLog] = {}
        self._unsent: deque[ForTheLog] = deque()
        self._states = LatestStates()
        self._backlog = Backlog[_Event](self._states)
        self._frames: deque[Frame] = deque(maxlen=MOST_FRAMES)
        self._stopping = self._serving = False
        self._writing_since = math.inf
        self._supervisor = threading.Thread(target=self._supervise, name="web supervisor", daemon=True)

    @property
    def unstored(self) -> int:
        """How many entries the log has yet to acknowledge."""
        return len(self._unstored)

    def post(self, message: Message) -> None:
        """Queues a message for the pages. A web process that has hung is killed here."""
        with self._news:
            if message.lasts:
                self._states.add(message)
                self._backlog.note_change(message)
            elif isinstance(message, Signalled):
                self._backlog.add_event(TimedSignal(message, time.monotonic()))
            else:
                self._backlog.add_event(message)
            if self.process and time.monotonic() - self._writing_since > HUNG_S:
                self.process.kill()
            self._news.notify_all()

    def send(self, news: OrderAnswer | OpenPairing) -> None:
        """Queues news that is for the web process itself."""
        with self._news:
            self._backlog.add_event(news)
            self._news.notify_all()

    def keep(self, item: Record | Dropped, origin: float) -> None:
        """Queues something for the log, and holds it until the log has it. `origin` is its match's start."""
        with self._news:
            if len(self._unstored) < MOST_UNSTORED:
                waiting = ForTheLog(next(self._numbers), item, origin)
                self._unstored[waiting.number] = waiting
                self._unsent.append(waiting)
                self._news.notify_all()

    def show(self, frame: Frame) -> None:
        """Queues a frame for the Live page and the film."""
        with self._news:
            self._frames.append(frame)
            self._news.notify_all()

    def __enter__(self) -> Self:
        self._supervisor.start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._news:
            self._news.wait_for(lambda: self.failed or not self._unstored, STOPPING_S)
            self._stopping = True
            self._news.notify_all()
        self._supervisor.join(STOPPING_S)
        if process := self.process:
            process.kill()
            self._supervisor.join(KILLED_S)
        if self._unstored and not self.failed:
            log.warning("the last of this match could not be written to the log")

    def _supervise(self) -> None:
        """Runs one web process after another until the table stops, or the first cannot serve."""
        failures = 0
        while not self._stopping:
            try:
                status, served = self._run_once()
            except OSError as error:
                log.error("the web process cannot be started (%s)", error.strerror)
                status = 1
                served = False
            if self._stopping:
                return
            if self.url is None and status > 0:
                self.failed = True
                self._on_failure()
                return
            log.warning("the web process stopped, and is being started again; play goes on")
            failures = 0 if served else min(failures + 1, len(RESTART_AFTER_S) - 1)
            with self._news:
                self._news.wait_for(lambda: self._stopping, RESTART_AFTER_S[failures])

    def _run_once(self) -> tuple[int, bool]:
        """Runs one web process to its end. Returns its exit status, and whether it got to serve."""
        ours, theirs = socket.socketpair()
        connection = Connection(ours.detach())
        with theirs:
            process = _started(theirs)
        with self._news:
            self.process = process
            self._unsent = deque(self._unstored.values())
            # Old events go: the new process numbers its requests afresh, so an old answer could be mistaken.
            self._backlog = Backlog[_Event](self._states)
        threading.Thread(target=self._feed, args=(process, connection), name="web feeder", daemon=True).start()
        for news in received(connection):
            self._hear(news)
        status = process.wait()
        with self._news:
            self.process = None
            served = self._serving
            self._serving = False
            self._news.notify_all()
        return status, served

    def _hear(self, news: object) -> None:
        with self._news:
            match news:
                case Listening():
                    self.url = news.url
                    self._settings = self._settings.changed("web", port=news.port, open=False)
                    self._serving = True
                case LogReceipt():
                    self._unstored.pop(news.number, None)
                    self._news.notify_all()
                case OrderRequest():
                    self._on_request(news)
                case OpenPorts():
                    self._ports = news
                case SentFrame() if self._phone:
                    self._phone.put(news)

    def _feed(self, process: subprocess.Popen[bytes], connection: Connection) -> None:
        """Sends that process its settings, and then the news, for as long as it is the current one."""
        with suppress(OSError):
            connection.send(self._settings)
            connection.send(self._ports)
            while (news := self._next(process)) is not None:
                self._writing_since = time.monotonic() if self._serving else math.inf
                try:
                    connection.send(news.within(SENT_SIDE_PX) if isinstance(news, Frame) else news)
                finally:
                    self._writing_since = math.inf
            connection.send(None)

    def _next(self, process: subprocess.Popen[bytes]) -> object:
        """Waits for the next thing to send: messages, then the log's entries, then frames. None at the end."""
        with self._news:
            while self.process is process and not self._stopping:
                if (news := self._backlog.take()) is not None:
                    return news
                if self._unsent or self._frames:
                    return (self._unsent or self._frames).popleft()
                self._news.wait()
        return None


def _started(their_end: socket.socket) -> subprocess.Popen[bytes]:
    """Starts a web process that has this end of the socket."""
    # -P, or a folder named `models` in the working directory would be imported in place of ours.
    command = [sys.executable, "-P", "-m", "speedref.commands.web_main", str(their_end.fileno())]
    environment = {name: value for name, value in os.environ.items() if name != "NOTIFY_SOCKET"}
    their_end.set_inheritable(True)
    handed: dict[str, Any] = {"pass_fds": [their_end.fileno()]} if os.name == "posix" else {"close_fds": False}
    # In a session of its own, a signal to the whole group reaches only the table, which has calls to hand over.
    return subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, env=environment, start_new_session=True, **handed
    )
