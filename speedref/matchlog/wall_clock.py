"""The date, on a machine that may never have been told it, as a Pi with no network has not."""

import ctypes
import sys
import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

AFTER_THE_LAST = timedelta(minutes=1)
"""How long after the latest match the next is dated, while the time is not known."""
NEAR_ENOUGH = timedelta(minutes=2)
"""A date that was guessed this well is not put right."""
CLOCKS_DIFFER_BY = timedelta(minutes=10)
"""How far a device's clock may be ahead of this machine's, so that its "now" is not taken for the future."""
NEVER_SET_YEAR = 1970
"""A clock that was never set starts in this year."""
_TIME_ERROR = 5
"""What Linux's `adjtimex` answers while no time server is keeping the clock."""
_REFUSED = -1
"""What it answers when a sandbox forbids the call, which says nothing about the clock."""


def system_has_the_time() -> bool:
    """Whether the system's clock is known to be right. Other systems than Linux run where it has a battery."""
    if sys.platform != "linux":
        return True
    return int(ctypes.CDLL(None).adjtimex(ctypes.create_string_buffer(512))) not in (_TIME_ERROR, _REFUSED)


def _uptime() -> timedelta:
    """The time since the machine started. It never jumps, and on Linux it runs on while the machine sleeps."""
    return timedelta(seconds=time.clock_gettime(time.CLOCK_BOOTTIME) if sys.platform == "linux" else time.monotonic())


class WallClock:
    """Dates matches. Without the time, it puts each after the last, and mends those dates once it is told."""

    def __init__(
        self,
        is_set: Callable[[], bool] = lambda: True,
        system: Callable[[], datetime] = lambda: datetime.now(UTC),
        uptime: Callable[[], timedelta] = _uptime,
    ) -> None:
        self._is_set, self._system, self._uptime = is_set, system, uptime
        self._lock = threading.Lock()
        self._booted: datetime | None = None
        """When the machine started: by a phone's clock, or else the least that the log allows."""
        self._told = False
        self._guesses: dict[str, tuple[datetime, timedelta]] = {}
        """By match, the date that it was given and the uptime at which it began."""

    @property
    def sure(self) -> bool:
        """Whether a time server or a phone has given it the time."""
        return self._told or self._is_set()

    def now(self) -> datetime:
        """The best guess at the time."""
        if self._booted is None or self._is_set():
            return self._system()
        reckoned = self._booted + self._uptime()
        return reckoned if self._told else max(reckoned, self._system())

    def known_time(self, by_device: datetime | None = None) -> datetime | None:
        """Returns the time if it is known: by this machine, or by a device while this machine does not have it.

        It is not known from a clock that was never set, nor where `now` only follows the latest match.
        """
        if self.sure:
            now = self.now()
        elif by_device:
            now = by_device
        elif self._booted and self._booted + self._uptime() > self._system():
            return None
        else:
            now = self._system()
        return now if now.year > NEVER_SET_YEAR else None

    def tell(self, now: datetime) -> None:
        """Takes the time from a phone. The system's clock is not changed."""
        with self._lock:
            self._booted, self._told = now - self._uptime(), True

    def date(self, match: str, started: datetime, last: datetime | None) -> datetime:
        """The date for a match that `started` by the system's clock. `last` is that of the latest played here."""
        with self._lock:
            if self._is_set():
                return started
            began = self._uptime() - max(self._system() - started, timedelta(0))
            if self._booted and (self._told or self._booted + began > started):
                started = self._booted + began
            if not self._told:
                if last and started <= last:
                    started = last + AFTER_THE_LAST
                    self._booted = started - began
                self._guesses[match] = started, began
            return started

    def misdated(self) -> dict[str, datetime]:
        """Returns the true date of each match that was dated wrongly, from when the clock is set until `mended`."""
        with self._lock:
            if not (self._guesses and self.sure):
                return {}
            booted = self.now() - self._uptime()
            guesses = self._guesses.items()
            if any(abs(booted + began - guess) > NEAR_ENOUGH for guess, began in self._guesses.values()):
                return {match: booted + began for match, (_, began) in guesses}
            return {}

    def mended(self) -> None:
        """Notes that the log has put right all that was `misdated`."""
        with self._lock:
            self._guesses.clear()
