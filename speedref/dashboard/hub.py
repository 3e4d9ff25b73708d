"""Hands each live message to every open page, without ever waiting for one."""

import asyncio
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from speedref.dashboard.messages import Message, Signalled

BACKLOG = 256
"""The events that are held for a page that has stopped reading. Beyond that, it loses the oldest."""
STALE_S = 0.5
"""A buzz that comes any later would be taken for the next card's."""

M = TypeVar("M", bound=Message)


class Listener:
    def __init__(self, states: dict[str, str], clock: Callable[[], float]) -> None:
        self._states, self._clock = states, clock
        self._events: deque[tuple[str, float]] = deque(maxlen=BACKLOG)
        """Each with the time until which it is worth sending."""
        self._loop, self._news = asyncio.get_running_loop(), asyncio.Event()

    def post(self, message: Message, text: str) -> None:
        until = self._clock() + STALE_S if isinstance(message, Signalled) and message.pulses else math.inf
        with suppress(RuntimeError):  # The server is stopping.
            self._loop.call_soon_threadsafe(self._take, message, text, until)

    def _take(self, message: Message, text: str, until: float) -> None:
        if message.lasts:
            self._states[message.type] = text
        else:
            self._events.append((text, until))
        self._news.set()

    async def next(self) -> str:
        while True:
            while self._events:
                text, until = self._events.popleft()
                if self._clock() <= until:
                    return text
            if self._states:
                return self._states.pop(next(iter(self._states)))
            self._news.clear()
            await self._news.wait()


class Hub:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._lock, self._clock = threading.Lock(), clock
        self._latest: dict[str, tuple[Message, str]] = {}
        self._listeners: set[Listener] = set()

    def publish(self, message: Message) -> None:
        """From any thread."""
        text = message.model_dump_json()
        with self._lock:
            if message.lasts:
                self._latest[message.type] = message, text
            for listener in self._listeners:
                listener.post(message, text)

    def latest(self, kind: type[M]) -> M | None:
        with self._lock:
            return next((message for message, _ in self._latest.values() if isinstance(message, kind)), None)

    @contextmanager
    def listening(self) -> Iterator[Listener]:
        with self._lock:
            listener = Listener({name: text for name, (_, text) in self._latest.items()}, self._clock)
            self._listeners.add(listener)
        try:
            yield listener
        finally:
            with self._lock:
                self._listeners.remove(listener)
