"""Hands each live message to every open page, without ever waiting for one."""

import asyncio
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from dashboard.messages import Message

BACKLOG = 256
"""The events that are held for a page that has stopped reading. Beyond that, it loses the oldest."""

M = TypeVar("M", bound=Message)


class Listener:
    def __init__(self, states: dict[str, str]) -> None:
        self._states, self._events = states, deque[str](maxlen=BACKLOG)
        self._loop, self._news = asyncio.get_running_loop(), asyncio.Event()

    def post(self, message: Message, text: str) -> None:
        with suppress(RuntimeError):  # The server is stopping.
            self._loop.call_soon_threadsafe(self._take, message, text)

    def _take(self, message: Message, text: str) -> None:
        if message.lasts:
            self._states[message.type] = text
        else:
            self._events.append(text)
        self._news.set()

    async def next(self) -> str:
        while not (self._events or self._states):
            self._news.clear()
            await self._news.wait()
        return self._events.popleft() if self._events else self._states.pop(next(iter(self._states)))


class Hub:
    def __init__(self) -> None:
        self._lock = threading.Lock()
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
            listener = Listener({name: text for name, (_, text) in self._latest.items()})
            self._listeners.add(listener)
        try:
            yield listener
        finally:
            with self._lock:
                self._listeners.remove(listener)
