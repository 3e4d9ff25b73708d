"""The on-screen games of one server, and which page is playing each."""

import time
from collections.abc import Callable
from random import Random

from speedref.dashboard.screen.game import ScreenGame
from speedref.dashboard.screen.messages import NewDeal
from speedref.matchlog.records import Record

MOST_GAMES = 16
"""The games held at once: more than a household has screens, and few enough to leave a Pi to the camera."""
SILENT_S = 1.8
"""A game is paused when its page has been silent for this long. A page speaks three times a second."""


class ScreenGames:
    """The games that are open or paused, and the page that holds each.

    `clock` times the games, and `seed` fixes their cards. A page is any object that stands for its connection.
    """

    def __init__(
        self,
        keep: Callable[[Record], None],
        *,
        clock: Callable[[], float] = time.monotonic,
        seed: int | None = None,
        silent_s: float = SILENT_S,
    ) -> None:
        self._keep = keep
        self._clock = clock
        self._rng = Random(seed)
        self.silent_s = silent_s
        self._pages: dict[ScreenGame, object | None] = {}
        """Each game's page. Of the games that have none, the one that was left longest ago comes first."""

    def open(self, asked: NewDeal, page: object) -> ScreenGame | None:
        """Returns a new game, or None if every place is in use. A game that was left is given up to make room."""
        if len(self._pages) >= MOST_GAMES:
            left = next((game for game, holder in self._pages.items() if holder is None), None)
            if left is None:
                return None
            left.abandon()
            del self._pages[left]
        game = ScreenGame(asked, Random(self._rng.getrandbits(128)), self._clock, self._keep)
        self._pages[game] = page
        return game

    def rejoin(self, id: str, page: object) -> ScreenGame | None:
        """Returns the game with that id, paused, or None.

        It is taken from any other page, which may be this one's own dead connection.
        """
        game = next((game for game in self._pages if game.id == id), None)
        if game:
            self._pages[game] = page
            game.pause()
        return game

    def holds(self, game: ScreenGame, page: object) -> bool:
        """Whether that page is the one that is playing the game."""
        return self._pages.get(game) is page

    def leave(self, game: ScreenGame, page: object) -> None:
        """Pauses the game and keeps it for later, unless another page has taken it."""
        if self.holds(game, page):
            del self._pages[game]
            self._pages[game] = None
            game.pause()

    def forget(self, page: object) -> None:
        """Drops that page's game for good."""
        self._pages = {game: holder for game, holder in self._pages.items() if holder is not page}
