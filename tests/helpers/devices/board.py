"""A stand-in for the pad board, on a pty. Give `SerialSettings(port=board.port)` to the rig.

with PadBoard(tmp_path) as board:
    board.wait_for_host()
    board.press("D2")
"""

import os
import pty
import select
import threading
import time
import tty
from contextlib import suppress

from hardware.serial.protocol import VERSION, WRAP_US, framed, mask
from tests.helpers.serving import eventually


def raw_pty():
    board_end, host_end = pty.openpty()
    tty.setraw(host_end)
    os.set_blocking(board_end, False)
    return board_end, host_end


class PadBoard:
    def __init__(self, folder, *, drift=0.0, micros=0, greeting=f"SPEEDREF {VERSION}"):
        """`drift` is how much too fast its clock runs, and `micros` is where its counter starts."""
        self.port = str(folder / "pad-board")
        self.heard = b""
        """The latest of what the host has written to it."""
        self._drift, self._greeting = drift, greeting
        self._down = set()
        self._lock = threading.RLock()
        self._ends = None
        self.reset(micros)

    def __enter__(self):
        self.plug()
        return self

    def __exit__(self, *_):
        self.unplug()

    def plug(self):
        self._ends = raw_pty()
        self._answers = 0
        os.symlink(os.ttyname(self._ends[1]), self.port)
        self._unplugged = threading.Event()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def unplug(self):
        if self._ends:
            self._unplugged.set()
            self._thread.join()
            with self._lock:
                os.unlink(self.port)
                for end in self._ends:
                    os.close(end)
                self._ends = None
            self.reset()

    def reset(self, micros=0):
        """Starts its counter again, as a dip in the power does."""
        with self._lock:
            self._started, self._start_micros = time.monotonic(), micros
            self._pinged = self._greeted = float("-inf")
            self._answers = 0

    def wait_for_host(self):
        """Until the host has been answered since the last plugging or reset, so that presses count."""
        eventually(lambda: self._answers)

    def press(self, name, at=None):
        """A quick press and release. Returns its time on `time.monotonic()`."""
        with self._lock:
            at = self.hold(name, at)
            self.release(name, at + 0.002)
        return at

    def hold(self, name, at=None):
        with self._lock:
            self._down.add(name)
            return self._edge("DOWN", name, at)

    def release(self, name, at=None):
        with self._lock:
            self._down.discard(name)
            return self._edge("UP", name, at)

    def noise(self, data=b"\x00\xff$DOWN D2 12*0000\n$UP*\xfe\r\n$$"):
        self._write(data)

    def _edge(self, way, name, at):
        at = time.monotonic() if at is None else at
        self._write(framed(f"{way} {name} {self._micros(at)}"))
        return at

    def _micros(self, t):
        return (self._start_micros + round((t - self._started) * (1 + self._drift) * 1e6)) % WRAP_US

    def _write(self, data):
        with self._lock, suppress(BlockingIOError):
            if self._ends:
                os.write(self._ends[0], data)

    def _serve(self):
        unread = b""
        while not self._unplugged.is_set():
            if select.select(self._ends[:1], [], [], 0.02)[0]:
                data = os.read(self._ends[0], 1024)
                self.heard = (self.heard + data)[-1024:]
                *lines, unread = (unread + data).split(b"\n")
                for line in lines:
                    self._answer(int(line.split()[1]))
            with self._lock:
                now = time.monotonic()
                if now - self._pinged > 1 and now - self._greeted > 0.25:
                    self._greeted = now
                    self._write(framed(self._greeting))

    def _answer(self, ping):
        with self._lock:
            self._pinged = time.monotonic()
            self._write(framed(f"PONG {ping} {self._micros(self._pinged)} {mask(self._down)}"))
            self._answers += 1
