"""A reel is the file of a film that is being made. Each line adds some frames, so a power cut loses only the last."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from speedref.matchlog.films.film import Film, FilmFrame


class _Line(BaseModel):
    """One line of a reel."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    format: Literal[1] = 1
    match: str
    deal: int
    origin: float
    frames: tuple[FilmFrame, ...]


def add_to_reel(path: Path, film: Film, *, after: float | None) -> None:
    """Adds the film's frames that are later than `after`. With None, it begins the reel afresh."""
    frames = tuple(frame for frame in film.frames if after is None or frame.t > after)
    line = _Line(match=film.match, deal=film.deal, origin=film.origin, frames=frames)
    with path.open("wb" if after is None else "ab") as file:
        file.write(line.model_dump_json().encode() + b"\n")
        file.flush()
        os.fsync(file.fileno())


def read_reel(path: Path) -> Film | None:
    """Returns the film as far as its first line that is cut or damaged, or None if that is the very first."""
    film = None
    with path.open("rb") as file, suppress(ValidationError):
        for line in map(_Line.model_validate_json, file):
            if film:
                film = replace(film, frames=film.frames + line.frames)
            elif line.frames:
                film = Film(match=line.match, deal=line.deal, origin=line.origin, frames=line.frames)
    return film
