"""A kept film's two files: an MP4, and beside it a small JSON label. The log itself holds nothing about films.

The label is written last and deleted first, so a film that has one is whole.
"""

import os
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import suppress
from hashlib import sha256
from itertools import groupby
from pathlib import Path
from typing import Literal

import av
from pydantic import BaseModel, ValidationError

from speedref.matchlog.films.film import FILM_SIZE, DealKey, Extent, Film, FilmFrame
from speedref.system.safe_files import write_whole
from vision.media.h264 import read_mp4, write_mp4
from vision.places import PilePlaces

Fetch = Callable[[Path, Path], object]
"""Copies or links a file to a new name."""


class Label(BaseModel):
    """What is known of a kept film without opening it."""

    format: Literal[1] = 1
    match: str
    deal: int
    number: int
    """It counts up as films are kept, since a Pi's clock may not."""
    starred: bool
    origin: float
    extent: Extent
    piles: tuple[tuple[float, PilePlaces | None], ...]
    """Each time from which the piles were somewhere else in the picture, and where."""

    @property
    def key(self) -> DealKey:
        """Which deal its film shows."""
        return self.match, self.deal


def name_of_record(record_id: str) -> str:
    """Returns how the names of a record's files begin. The id is hashed, so that none can name a file elsewhere."""
    return sha256(record_id.encode()).hexdigest()[:32]


def video_path(folder: Path, key: DealKey) -> Path:
    """Returns the place of a deal's MP4. Its other files differ only in their suffix."""
    record_id, deal = key
    return folder / f"{name_of_record(record_id)}-{deal}.mp4"


def read_label(video: Path) -> Label | None:
    """Returns a film's label, or None if either file is missing or the label cannot be read."""
    with suppress(OSError, ValidationError):
        label = Label.model_validate_json(video.with_suffix(".json").read_bytes())
        return label if video.exists() else None
    return None


def write_label(video: Path, label: Label) -> None:
    """Writes a film's label. Raises `OSError`."""
    write_whole(video.with_suffix(".json"), label.model_dump_json().encode())


def labelled(folder: Path) -> Iterator[tuple[Path, Label | None]]:
    """Yields each MP4 in the folder, with its label."""
    return ((video, read_label(video)) for video in list(folder.glob("*.mp4")))


def write_film(video: Path, film: Film, *, number: int, starred: bool) -> None:
    """Writes a film's files, in place of any that it has. Raises `OSError`."""
    draft = video.with_suffix(".part")
    try:
        write_mp4(film.frames, FILM_SIZE, draft)
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        draft.replace(video)
    except av.FFmpegError as error:
        raise OSError(error.errno, error.strerror) from error
    finally:
        draft.unlink(missing_ok=True)
    moves = tuple((next(frames).t, piles) for piles, frames in groupby(film.frames, lambda frame: frame.piles))
    about = {"match": film.match, "deal": film.deal, "origin": film.origin, "extent": film.extent}
    write_label(video, Label.model_validate(about | {"number": number, "starred": starred, "piles": moves}))


def read_film(video: Path, label: Label) -> Film | None:
    """Returns a kept film, or None if its MP4 is gone or damaged."""
    try:
        stored = read_mp4(video)
    except (av.FFmpegError, OSError):
        return None
    frames = []
    for frame in stored:
        t = round(label.extent.starts_at + frame.t, 3)
        moves = bisect_right(label.piles, t, key=lambda move: move[0])
        frames.append(FilmFrame(t, frame.data, frame.key, label.piles[moves - 1][1] if moves else None))
    return Film(match=label.match, deal=label.deal, origin=label.origin, frames=tuple(frames)) if frames else None


def delete_film(video: Path) -> None:
    """Deletes whichever files a film has."""
    for suffix in (".json", ".mp4", ".reel", ".part"):
        video.with_suffix(suffix).unlink(missing_ok=True)


def copy_film(video: Path, label: Label, target: Path, fetch: Fetch) -> None:
    """Puts a film in another folder too."""
    target.mkdir(exist_ok=True)
    with suppress(FileNotFoundError):  # It has just made room for a newer one.
        fetch(video, target / video.name)
        write_label(target / video.name, label)


def copy_films(source: Path, target: Path, wanted: Callable[[Label], bool], fetch: Fetch) -> None:
    """Puts the wanted films of one folder in another too."""
    for video, label in labelled(source):
        if label and wanted(label):
            copy_film(video, label, target, fetch)


def count_films(folder: Path) -> int:
    """Returns how many films a folder has."""
    return len(list(folder.glob("*.mp4")))
