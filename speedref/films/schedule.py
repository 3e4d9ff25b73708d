"""Works out from a deal's calls and inputs which stretches of it are filmed. Times are the match's."""

import math

from referee.deal.calls import Call, Event
from referee.deal.inputs import Cleared, GivenUp, Input, Pause, Resume

BEFORE_S = 3.0
"""Filming starts this long before a call, so that a deal's film opens on the table as it was laid out."""
QUIET_S = 20.0
"""Filming stops when nothing has happened for this long, so that cards left on the table do not film the room."""
AFTER_WIN_S = 4.0
"""Filming goes on for this long after a win is called, to show how the players took it."""
AFTER_STOP_S = 1.0
"""Filming goes on for this long after a pause, or once the deal is abandoned or gathered up."""


class Schedule:
    """The latest stretch of one deal that is to be filmed. It begins with a call."""

    def __init__(self, first: Call) -> None:
        self.since = first.t - BEFORE_S
        self._latest = first.t
        """When something last happened."""
        self._paused_at = math.inf
        self._ended_at = math.inf
        self._win: int | None = None
        """The id of the call of the win, while it stands."""

    @property
    def until(self) -> float:
        """When that stretch ends, unless more happens."""
        lull_s = QUIET_S if self._win is None else AFTER_WIN_S
        return min(self._latest + lull_s, self._paused_at + AFTER_STOP_S, self._ended_at + AFTER_STOP_S)

    def hear_call(self, call: Call) -> None:
        """Takes the deal's next call."""
        self._happens(call.t)
        if call.event is Event.WIN:
            if self._win is None:
                self._happens(call.decided)
            self._win = call.id
        elif call.replaces == self._win:
            self._win = None

    def hear_input(self, item: Input) -> None:
        """Takes the match's next input."""
        if isinstance(item, Cleared | GivenUp):
            self._ended_at = min(self._ended_at, item.t)
        elif isinstance(item, Pause):
            self._paused_at = item.t
        elif isinstance(item, Resume) and self._win is None:
            self._happens(item.t, lead_s=0.0)

    def _happens(self, t: float, lead_s: float = BEFORE_S) -> None:
        if t > self.until:
            self.since = t - lead_s
        if t >= self._paused_at:
            self._paused_at = math.inf
        self._latest = max(self._latest, t)
