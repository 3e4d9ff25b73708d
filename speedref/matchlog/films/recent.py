"""The films that are in memory: of the deal on the table, and of the one before."""

import threading
from collections.abc import Callable

from speedref.matchlog.films.film import DealKey, Film

MOST_FILMS = 2
"""A deal report can be asked for of this deal or the last."""


class RecentFilms:
    """The latest films, whether or not they are kept on the disk. Any thread may use it."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._films: dict[DealKey, Film] = {}
        self._settled: dict[DealKey, Film] = {}

    def get(self, key: DealKey) -> Film | None:
        """Returns that deal's film, if it is here."""
        return self._films.get(key)

    def all(self) -> list[Film]:
        """Returns the films, oldest first."""
        with self._changed:
            return list(self._films.values())

    def put(self, film: Film) -> None:
        """Adds a film, or puts a later state of one in its place."""
        with self._changed:
            self._films[film.key] = film
            if len(self._films) > MOST_FILMS:
                oldest = next(iter(self._films))
                self.forget(lambda key: key == oldest)
            self._changed.notify_all()

    def forget(self, unwanted: Callable[[DealKey], bool]) -> None:
        """Drops the films of those deals."""
        with self._changed:
            for key in list(filter(unwanted, self._films)):
                del self._films[key]
                self._settled.pop(key, None)
            self._changed.notify_all()

    def settle(self, film: Film) -> None:
        """Notes that a finished film has been written to the disk, or could not be."""
        with self._changed:
            if film.key in self._films:
                self._settled[film.key] = film
            self._changed.notify_all()

    def is_settled(self, key: DealKey) -> bool:
        """Says whether the disk has all that it will get of that deal, unless more is played."""
        with self._changed:
            return self._films.get(key) is self._settled.get(key)

    def wait_for(self, condition: Callable[[], bool], timeout_s: float) -> None:
        """Returns when the condition holds, or the time is up. It is checked after each change."""
        with self._changed:
            self._changed.wait_for(condition, timeout_s)
