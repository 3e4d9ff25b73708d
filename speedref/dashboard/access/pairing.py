"""Lets a new device in: with a code that is shown at the table, or just after somebody has held a pad down."""

import math
import secrets
import threading
import time
from collections.abc import Callable
from pathlib import Path

from speedref.dashboard.access.devices import Devices

CODE_DIGITS = 6
CODE_LASTS_S = 300
OPEN_S = 60
GUESSES = 5
"""A code is void after this many wrong guesses from anybody, so a stranger's chance is 5 in a million."""


class WrongCode(Exception):
    pass


class Pairing:
    def __init__(self, folder: Path, clock: Callable[[], float] = time.monotonic) -> None:
        self.devices, self._clock = Devices(folder), clock
        self._lock = threading.Lock()
        self._code, self._guesses = "", 0
        self._code_until = self._open_until = -math.inf

    @property
    def is_open(self) -> bool:
        return self._clock() < self._open_until

    def open(self) -> None:
        self._open_until = self._clock() + OPEN_S

    def new_code(self) -> str:
        with self._lock:
            self._code = f"{secrets.randbelow(10**CODE_DIGITS):0{CODE_DIGITS}}"
            self._code_until, self._guesses = self._clock() + CODE_LASTS_S, 0
            return self._code

    def pair(self, code: str, name: str) -> str:
        """Returns the device's secret. A code pairs one device."""
        with self._lock:
            if not self.is_open:
                self._spend("".join(code.replace("-", " ").split()))
            return self.devices.add(name)

    def revoke(self, id: str) -> bool:
        with self._lock:
            return self.devices.revoke(id)

    def _spend(self, code: str) -> None:
        if self._clock() >= self._code_until or self._guesses >= GUESSES:
            raise WrongCode("no code is waiting, or it was guessed at too often: ask for a new one at the table")
        if not secrets.compare_digest(code.encode(errors="replace"), self._code.encode()):
            self._guesses += 1
            raise WrongCode("that is not the code: check it and try again")
        self._code_until = -math.inf
