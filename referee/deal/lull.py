"""The time since a card last moved, which may turn out to be a stall."""

from collections.abc import Collection

from referee.cards import Seat
from referee.deal.inputs import Landing, Lift, Reshuffle, Stuck

COUNTDOWN_S = 3.0
"""From a stall being called to the flip."""


class Lull:
    def __init__(self, after: Landing | Lift | Reshuffle) -> None:
        self.after = after
        self.since = after.t
        """From when the table has been seen to be still. Infinite during a pause."""
        self.stuck: set[Seat] = set()
        self._agreed_at: float | None = None

    @property
    def agreed(self) -> bool:
        """Everybody has said that they are stuck, so nobody is out, and waiting longer means nothing."""
        return self._agreed_at is not None

    def all_stuck(self, press: Stuck, seats: Collection[Seat]) -> bool:
        """Takes a press, and tells whether it is the last that was needed. One in the countdown is only impatience."""
        if self._agreed_at is not None and press.t - self._agreed_at < COUNTDOWN_S:
            return False
        self.stuck.update([press.seat] if press.seat else seats)
        if len(self.stuck) < len(seats):
            return False
        self.stuck, self._agreed_at = set(), press.t
        return True
