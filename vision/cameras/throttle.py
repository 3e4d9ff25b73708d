"""Thins a camera's frames evenly for a machine that cannot keep up, which would otherwise lose them in bursts."""

import math

WINDOW_S = 1.0
TOO_MANY = 0.15
"""The share of a window's frames that may be dropped."""
AGAIN_WITHIN_S = 5.0
"""Trouble must come twice in this time. Once is only a hiccup."""
SLOWEST_FPS = 9.5
"""Fewer frames than this miss whole plays, so it goes no lower."""
PATIENCE_S = (20.0, 600.0)
"""The first and the longest time without trouble before a higher rate is tried again."""


class Throttle:
    def __init__(self) -> None:
        self.every = 1
        """One frame in so many is let through."""
        self._passed_over = self._admitted = self._dropped = 0
        self._since = self._troubled_at = self._changed_at = -math.inf
        self._patience_s, self._trying = PATIENCE_S[0], False

    def admits(self, t: float, dropped: int, fps: float) -> bool:
        """Takes each frame's time, with the count of those that have been dropped so far, and the camera's rate."""
        self._passed_over += 1
        if self._passed_over < self.every:
            return False
        if t - self._since >= WINDOW_S:
            self._weigh(t, dropped - self._dropped > TOO_MANY * self._admitted, fps)
            self._since, self._admitted, self._dropped = t, 0, dropped
        self._passed_over, self._admitted = 0, self._admitted + 1
        return True

    def _weigh(self, t: float, troubled: bool, fps: float) -> None:
        if troubled and t - self._troubled_at <= AGAIN_WITHIN_S:
            self.every += fps / (self.every + 1) >= SLOWEST_FPS
            # A still table is cheap, so a rate that was tried in a pause can fail as soon as play starts again.
            self._patience_s = min(self._patience_s * (1 + self._trying), PATIENCE_S[1])
            self._troubled_at, self._changed_at, self._trying = -math.inf, t, False
        elif troubled:
            self._troubled_at = t
        elif t - self._changed_at >= self._patience_s:
            self._patience_s = PATIENCE_S[0] if self._trying else self._patience_s
            self.every, self._changed_at, self._trying = max(self.every - 1, 1), t, self.every > 1
