"""Writes to the log from a thread of its own, so that a slow or full disk holds nobody up."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from speedref.matchlog.errors import DamagedMatch, LogError
from speedref.matchlog.log import MatchLog
from speedref.matchlog.records import Dropped, Record
from speedref.matchlog.store.database import NoRoom

RETRY_S = 0.5
"""How long to wait before trying the disk again."""
CLOSING_S = 1.8
"""How long closing waits for the disk. A command has 5 s to stop, of which the log may take two."""
MOST_ENTRIES = 50_000
"""How many entries may wait: some hundreds of deals, in about 50 MB of memory."""

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Held:
    """An item that waits, and what to call once it is stored."""

    item: Record | Dropped
    stored: Callable[[], None] | None

    @property
    def entries(self) -> int:
        """What it counts for, of `MOST_ENTRIES`."""
        return len(self.item.entries) if isinstance(self.item, Record) else 1


class LogWriter:
    """Stores items in the order given. When one cannot be stored, they all wait."""

    def __init__(self, log: MatchLog) -> None:
        self._log = log
        self._held: deque[_Held] = deque()
        self._entries = 0
        self._trouble: str | None = None
        self._lost: str | None = None
        self._closed = False
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._write, name="log writer", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        deadline = time.monotonic() + CLOSING_S
        if not self.flush(CLOSING_S):
            logger.warning("the last calls were not stored: %s", self.warning or "the disk is too slow")
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._thread.join(max(deadline - time.monotonic(), 0))

    @property
    def warning(self) -> str | None:
        """What is wrong with the log or its films, in one line for the players."""
        return self._trouble or self._lost or self._log.warning or self._log.films.trouble

    def keep(self, item: Record | Dropped, stored: Callable[[], None] | None = None) -> None:
        """Queues an item. `stored` is called from the writer's thread once it is durable, and never if it is lost."""
        with self._changed:
            if self._entries < MOST_ENTRIES:
                self._held.append(_Held(item, stored))
                self._entries += self._held[-1].entries
            else:
                self._lost = "the log could not be written for so long that some calls are missing from it"
            self._changed.notify_all()

    def flush(self, timeout_s: float) -> bool:
        """Waits until nothing is held, and says whether that came about in time."""
        with self._changed:
            return self._changed.wait_for(lambda: not self._held, timeout_s)

    def _write(self) -> None:
        while held := self._next():
            trouble = self._store(held)
            with self._changed:
                self._trouble = trouble
                if trouble:
                    self._changed.wait_for(lambda: self._closed, RETRY_S)
                else:
                    self._entries -= self._held.popleft().entries
                    self._changed.notify_all()

    def _next(self) -> _Held | None:
        """Waits for an item. None once the writer is closed."""
        with self._changed:
            self._changed.wait_for(lambda: self._held or self._closed)
            return None if self._closed else self._held[0]

    def _store(self, held: _Held) -> str | None:
        """Stores an item, and returns the reason to try again if there is one."""
        try:
            self._log.store(held.item)
        except DamagedMatch:
            self._lost = "part of a match could not be logged, because that match is damaged"
        except (LogError, OSError) as error:
            if isinstance(error, NoRoom):
                self._log.films.make_way_for_calls()
            return str(error)
        except Exception:  # No retry would help, and it must not hold up the items behind it.
            logger.exception("the log could not take a %s", type(held.item).__name__.lower())
            self._lost = "part of a match could not be logged: please report this, with speedref's output"
            return None
        try:
            if held.stored:
                held.stored()
        except Exception:
            logger.exception("could not acknowledge a stored item")
        return None
