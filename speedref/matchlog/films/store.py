"""The films of one data folder, kept within a budget unless the owner has switched that off."""

import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from speedref.matchlog.errors import NotInLog, Refused
from speedref.matchlog.films.files import (
    Label,
    delete_film,
    labelled,
    name_of_record,
    read_film,
    read_label,
    video_path,
    write_film,
    write_label,
)
from speedref.matchlog.films.film import DealKey, Extent, Film
from speedref.matchlog.films.recent import RecentFilms
from speedref.matchlog.films.reels import add_to_reel, read_reel
from speedref.matchlog.store.database import FILM_FOLDER, ROOM_FOR_CALLS, NoRoom, explained

SWITCH_FILE = "keep-no-film"
"""An empty file in the data folder. While it is there, no film is written."""
ROOM_LEFT_BYTES = 5 * ROOM_FOR_CALLS
"""What films leave free on the disk, so that they stop well before backups and calls have to."""
BYTES_A_FRAME = 16
"""The most that an MP4's index adds for each frame."""
OPEN_FILMS = 2
"""How many kept films stay in memory once they have been read, since a page asks for many pictures of one."""
NOT_KEPT = "that deal has no film: it was not filmed or kept, or its film has been deleted or made room for newer ones"


@dataclass(frozen=True)
class KeptFilm:
    """One film's claim on the budget."""

    video: Path
    size: int
    number: int
    starred: bool


class FilmStore:
    """The films in the data folder, and the `recent` ones in memory. Any thread may use it."""

    def __init__(self, data_folder: Path, budget_bytes: float) -> None:
        self.folder = data_folder / FILM_FOLDER
        self.budget_bytes = budget_bytes
        self.recent = RecentFilms()
        self.trouble: str | None = None
        """Why the latest film was not kept, in one line for the players."""
        self._switch = data_folder / SWITCH_FILE
        self._writing = threading.Lock()
        self._reading = threading.Lock()
        self._read = lru_cache(OPEN_FILMS)(self._read_afresh)

    @property
    def keeping(self) -> bool:
        """Whether film may be written to the disk."""
        return self.budget_bytes > 0 and not os.path.lexists(self._switch)

    def switch(self, *, keep: bool) -> None:
        """Starts or stops keeping film. Stopping deletes what has been written of the deal in play."""
        if keep and not self.budget_bytes:
            raise Refused(
                "the settings leave no room for film: set log.film_budget_mb and log.replay_budget_mb above 0"
            )
        with self._changing():
            self.trouble = None
            if keep:
                self._switch.unlink(missing_ok=True)
            else:
                self._switch.touch()
                for reel in self.folder.glob("*.reel"):
                    reel.unlink()

    def video(self, key: DealKey) -> Path:
        """Returns the place of that deal's MP4."""
        return video_path(self.folder, key)

    def label(self, key: DealKey) -> Label | None:
        """Returns the label of that deal's film, if it is kept."""
        return read_label(self.video(key))

    def extent(self, key: DealKey) -> Extent | None:
        """Returns the times that a deal's film covers, whether it is in memory or kept."""
        film = self.recent.get(key) or self.label(key)
        return film.extent if film else None

    def find(self, key: DealKey) -> Film | None:
        """Returns a deal's film, from memory or else from the disk."""
        return self.recent.get(key) or self.read(key)

    def read(self, key: DealKey) -> Film | None:
        """Returns a deal's film as it is kept, or None if it is not, or is damaged."""
        if (label := self.label(key)) is None:  # A deal's first call comes this way, and must wait for no page.
            return None
        with self._reading:  # Requests that come together share one reading.
            return self._read(key, label.number, label.extent)

    def _read_afresh(self, key: DealKey, *_version: object) -> Film | None:
        label = self.label(key)
        return read_film(self.video(key), label) if label else None

    def kept(self) -> list[KeptFilm]:
        """Returns the kept films, oldest first. One whose label is lost counts as older than any."""
        films = []
        for video, label in labelled(self.folder):
            with suppress(FileNotFoundError):
                number, starred = (label.number, label.starred) if label else (0, False)
                films.append(KeptFilm(video, video.stat().st_size, number, starred))
        return sorted(films, key=lambda film: film.number)

    def add_to_reel(self, film: Film, *, after: float | None) -> None:
        """Writes the frames after that time of a film that is being made, or with None, all of them."""
        with self._changing():
            if self.keeping and self.recent.get(film.key):  # It may have been deleted just now.
                self._check_room(film.size)
                add_to_reel(self.video(film.key).with_suffix(".reel"), film, after=after)

    def left_on_reels(self) -> Iterator[Film]:
        """Yields the films that a power cut or a crash interrupted. Each reel goes once it has been offered."""
        with self._changing():
            for draft in self.folder.glob("*.part"):
                draft.unlink(missing_ok=True)
        for reel in list(self.folder.glob("*.reel")):
            with explained(reel):
                film = read_reel(reel)
            if film:
                yield film
            with explained(reel):
                reel.unlink(missing_ok=True)

    def write(self, film: Film) -> None:
        """Keeps a finished film in place of its reel, and deletes the oldest that no longer fit."""
        video = self.video(film.key)
        size = film.size + BYTES_A_FRAME * len(film.frames)
        with self._changing():
            try:
                if self.keeping:
                    others = [other for other in self.kept() if other.video != video]
                    crowded_out = self._crowded_out(others, size)
                    self._check_room(size - sum(other.size for other in crowded_out))
                    for other in crowded_out:
                        delete_film(other.video)
                    earlier = read_label(video)
                    number = max((other.number for other in others), default=0) + 1
                    write_film(video, film, number=number, starred=bool(earlier and earlier.starred))
            finally:
                video.with_suffix(".reel").unlink(missing_ok=True)

    def _crowded_out(self, others: list[KeptFilm], size: int) -> list[KeptFilm]:
        """Returns the films that must go for a new one of that size to fit the budget."""
        excess = sum(other.size for other in others) + size - self.budget_bytes
        going = []
        for other in others:
            if excess > 0 and not other.starred:
                going.append(other)
                excess -= other.size
        if size > self.budget_bytes:
            raise NoRoom("that deal's film is larger than log.film_budget_mb, so it is not kept: raise that")
        if excess > 0:
            raise NoRoom("starred films fill log.film_budget_mb, so new ones are not kept: raise it, or unstar some")
        return going

    def _check_room(self, size: int) -> None:
        self.folder.mkdir(exist_ok=True)
        if shutil.disk_usage(self.folder).free < size + ROOM_LEFT_BYTES:
            raise NoRoom(f"the disk of {self.folder.parent} is nearly full, so films are not kept: free some space")

    def make_way_for_calls(self) -> None:
        """Deletes the oldest film that has no star, if something else has filled the disk."""
        with self._writing, suppress(OSError):
            if shutil.disk_usage(self.folder).free < ROOM_FOR_CALLS:
                for oldest in [film for film in self.kept() if not film.starred][:1]:
                    delete_film(oldest.video)

    def star(self, key: DealKey, *, starred: bool) -> None:
        """Stars a kept film, so that it never makes room for others, or takes its star off."""
        with self._changing():
            if (label := self.label(key)) is None:
                raise NotInLog(NOT_KEPT)
            write_label(self.video(key), label.model_copy(update={"starred": starred}))

    def delete(self, record_id: str | None = None, deal: int | None = None) -> None:
        """Deletes one deal's film, or with no deal all of a record's, or with no record every film."""
        names = f"{'*' if record_id is None else name_of_record(record_id)}-{'*' if deal is None else deal}.*"
        with self._changing():
            self.recent.forget(lambda key: record_id in (None, key[0]) and deal in (None, key[1]))
            self._read.cache_clear()
            for file in list(self.folder.glob(names)):
                delete_film(file)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        """Lets one thread at a time change the files, and turns a failure of the disk into a `LogError`."""
        with self._writing, explained(self.folder):
            yield
