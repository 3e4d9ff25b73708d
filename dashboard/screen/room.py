"""The on-screen games of one server, and which page is playing each."""

import time
from collections.abc import Callable
from random import Random

from dashboard.screen.messages import NewDeal
from dashboard.screen.sitting import Sitting
from matchlog.records import Page

MOST_SITTINGS = 16
"""More than a household has screens, and few enough to leave a Pi's processor to the camera."""
SILENT_S = 3.0
"""A page speaks every second while it plays. After this long its network has gone, so the computer waits for it."""


class Room:
    """`clock` times the games, and `seed` fixes their cards. A page is any object that stands for its connection."""

    def __init__(
        self,
        keep: Callable[[Page], None],
        *,
        clock: Callable[[], float] = time.monotonic,
        seed: int | None = None,
        silent_s: float = SILENT_S,
    ) -> None:
        self._keep, self._clock, self._rng = keep, clock, Random(seed)
        self.silent_s = silent_s
        self._pages: dict[Sitting, object | None] = {}
        """Of those that no page holds, the one that was left longest ago comes first."""

    def open(self, asked: NewDeal, page: object) -> Sitting | None:
        """None if every place is being played at. A game that was left is given up only to make room."""
        if len(self._pages) >= MOST_SITTINGS:
            left = next((sitting for sitting, holder in self._pages.items() if holder is None), None)
            if left is None:
                return None
            left.abandon()
            del self._pages[left]
        sitting = Sitting(asked, Random(self._rng.getrandbits(128)), self._clock, self._keep)
        self._pages[sitting] = page
        return sitting

    def rejoin(self, id: str, page: object) -> Sitting | None:
        """Takes it from any other page, which may be this one's own dead connection."""
        sitting = next((sitting for sitting in self._pages if sitting.id == id), None)
        if sitting:
            sitting.pause()
            self._pages[sitting] = page
        return sitting

    def holds(self, sitting: Sitting, page: object) -> bool:
        return self._pages.get(sitting) is page

    def leave(self, sitting: Sitting, page: object) -> None:
        if self.holds(sitting, page):
            sitting.pause()
            del self._pages[sitting]
            self._pages[sitting] = None
