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
SCAN_CODE_BYTES, SCAN_CODE_LASTS_S = 10, 1800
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
        self._scan_code, self._scan_code_until = "", -math.inf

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

    def scan_code(self) -> str:
        """For a QR code that stays on the screen. It is too long to guess, and the same until it is used or old."""
        with self._lock:
            if self._clock() >= self._scan_code_until - CODE_LASTS_S:
                self._scan_code = secrets.token_hex(SCAN_CODE_BYTES)
                self._scan_code_until = self._clock() + SCAN_CODE_LASTS_S
            return self._scan_code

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
        typed = code.encode(errors="replace")
        if self._clock() < self._scan_code_until and secrets.compare_digest(typed, self._scan_code.encode()):
            self._scan_code_until = -math.inf
            return
        if self._clock() >= self._code_until or self._guesses >= GUESSES:
            raise WrongCode("no code is waiting, or it was guessed at too often: ask for a new one at the table")
        if not secrets.compare_digest(typed, self._code.encode()):
            self._guesses += 1
            raise WrongCode("that is not the code: check it and try again")
        self._code_until = -math.inf
