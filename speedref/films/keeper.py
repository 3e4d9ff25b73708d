"""Writes the films that are in memory to the disk: on a reel while a deal is played, and as an MP4 once it is over."""

import logging
from dataclasses import dataclass

from speedref.matchlog.errors import LogError
from speedref.matchlog.films.film import DealKey, Film
from speedref.matchlog.log import MatchLog

logger = logging.getLogger(__name__)


@dataclass
class _Progress:
    """What has been done with one deal's film."""

    on_reel: Film | None = None
    """The film as far as its reel has it."""
    reel_failed: bool = False
    is_private: bool = False
    """Some of it was made while keeping was off, so none of it is ever written."""
    is_owed: bool = False
    """It is finished, and could not be written."""


class FilmKeeper:
    """Keeps the log's recent films. A failure of the disk becomes the store's `trouble`, and loses only film."""

    def __init__(self, log: MatchLog) -> None:
        self._log = log
        self._films = log.films
        self._progress: dict[DealKey, _Progress] = {}

    def recover(self) -> None:
        """Keeps what a power cut or a crash left on reels. Call it before anything is filmed."""
        try:
            for film in self._films.left_on_reels():
                self._write(film)
        except LogError as error:
            logger.warning("a film that was interrupted cannot be kept: %s", error)

    def has_finished_film(self) -> bool:
        """Says whether a film is waiting for `keep_finished`."""
        recent = self._films.recent
        return any(film.until is None and not recent.is_settled(film.key) for film in recent.all())

    def keep_finished(self, *, retry: bool = False) -> None:
        """Writes each film that has been finished since. With `retry`, also those that could not be written."""
        for film, progress in self._in_memory():
            is_due = not self._films.recent.is_settled(film.key) or (retry and progress.is_owed)
            if film.until is None and is_due:
                try:
                    progress.is_owed = not progress.is_private and not self._write(film)
                finally:
                    progress.on_reel = None
                    progress.reel_failed = False
                    self._films.recent.settle(film)

    def extend_reels(self) -> None:
        """Writes the new frames of the film that is being made."""
        for film, progress in self._in_memory():
            written = progress.on_reel
            if film.until is None or film is written or progress.is_private or progress.reel_failed:
                continue
            goes_on = written is not None and written.origin == film.origin
            if written and goes_on and written.frames[0] is not film.frames[0]:
                continue  # It has outgrown its memory, and the reel must not grow without end either.
            try:
                self._films.add_to_reel(film, after=written.frames[-1].t if written and goes_on else None)
                progress.on_reel = film
            except LogError as error:
                progress.reel_failed = True
                self._films.trouble = str(error)

    def _in_memory(self) -> list[tuple[Film, _Progress]]:
        films = self._films.recent.all()
        self._progress = {film.key: self._progress.get(film.key, _Progress()) for film in films}
        if films and not self._films.keeping:
            for progress in self._progress.values():
                progress.is_private = True
        return [(film, self._progress[film.key]) for film in films]

    def _write(self, film: Film) -> bool:
        """Keeps a film, and says whether that worked."""
        try:
            self._log.keep_film(film)
        except LogError as error:
            self._films.trouble = str(error)
            return False
        self._films.trouble = None
        return True
