"""Makes each deal's film in memory, from the camera's frames and what goes into the log.

A deal is called some time after its first card has landed. So every frame is encoded, the latest seconds are held, and
a deal's film takes what it needs from those.
"""

import math
import threading
from dataclasses import dataclass, replace
from itertools import dropwhile

from referee.deal.calls import Call, Event
from speedref.films.framing import Framing
from speedref.films.schedule import Schedule
from speedref.matchlog.films.film import FILM_SIZE, DealKey, Film, FilmFrame
from speedref.matchlog.films.moments import AFTER_S
from speedref.matchlog.films.store import FilmStore
from speedref.matchlog.records import Dropped, Record
from vision.frame import Frame
from vision.media.h264 import Encoder, between, key_before
from vision.places import PilePlaces

HELD_S = 15.0
"""How far back a film can begin. A card can be called long after it landed."""
SHORTEST_FRAME_S = 1 / 75
"""A frame that follows sooner is left out. A camera's 60 a second all pass, despite their jitter."""
MOST_BYTES = 70_000_000
"""The memory for one film, which is ten minutes of play or more. A deal that outgrows it loses its start."""


@dataclass
class _Deal:
    """The deal that is being filmed."""

    key: DealKey
    origin: float
    schedule: Schedule
    earlier: tuple[FilmFrame, ...]
    """The frames that it had before this recorder took it up, until more are added."""
    taken_until: float = -math.inf
    """The time of the last frame that this recorder gave it, on the camera's clock."""


class FilmRecorder:
    """Puts the film of the deal on the table among the store's `recent` ones, as it grows. It writes no file.

    One thread adds the frames, and another may bring the rest.
    """

    def __init__(self, films: FilmStore) -> None:
        self._films = films
        self._framing = Framing()
        self._encoder: Encoder | None = None
        self._added_at = -math.inf
        self._piles: PilePlaces | None = None
        self._lock = threading.Lock()
        self._held: list[FilmFrame] = []
        """The latest seconds, on the camera's clock."""
        self._deal: _Deal | None = None
        self._dropped: Film | None = None
        """The film of a match that has handed its deal over to the next."""
        self._taken_up: tuple[tuple[str, float], float] = ("", 0.0), 0.0
        """The latest match with its origin, and the time of the first entry that came with that origin."""

    def follow(self, piles: PilePlaces | None) -> None:
        """Takes where the piles are in the camera's picture, or None while there are none."""
        with self._lock:
            self._framing.follow(piles)

    def add(self, frame: Frame) -> None:
        """Takes the camera's next frame."""
        if frame.t - self._added_at < SHORTEST_FRAME_S:
            return
        self._added_at = frame.t
        with self._lock:
            cropped = self._framing.cropped(frame)
            piles, self._piles = self._piles, self._framing.in_film  # The encoder runs one frame behind.
        encoder, self._encoder = self._encoder or Encoder(FILM_SIZE), None  # One that fails is not used again.
        encoded = encoder.encode(cropped)
        self._encoder = encoder
        with self._lock:
            self._held += (FilmFrame(one.t, one.data, one.key, piles) for one in encoded)
            del self._held[: key_before(self._held, frame.t - HELD_S)]
            self._take(more_to_come=True)

    def note(self, item: Record | Dropped, origin: float) -> None:
        """Takes what the log is sent. `origin` is its match's start on the camera's clock."""
        with self._lock:
            if isinstance(item, Dropped):
                self._drop(item.match)
                return
            match = item.header.id
            for entry in item.entries:
                if self._taken_up[0] != (match, origin):
                    self._taken_up = (match, origin), entry.now
                for call in entry.calls:
                    self._hear(call, match, origin)
                if self._deal and self._deal.key[0] == match:
                    for told in entry.inputs:
                        self._deal.schedule.hear_input(told)
            self._take(more_to_come=True)

    def stop(self) -> None:
        """Finishes the film, because no frames are coming. If they come again, it goes on."""
        with self._lock:
            self._take(more_to_come=False)

    def _hear(self, call: Call, match: str, origin: float) -> None:
        deal = self._deal
        is_of_match = deal is not None and (deal.key[0], deal.origin) == (match, origin)
        if deal and is_of_match and call.deal <= deal.key[1]:
            if call.deal == deal.key[1]:
                deal.schedule.hear_call(call)
        elif call.event is Event.DEAL or call.decided - call.t < HELD_S:
            self._take(more_to_come=False)
            key = match, call.deal
            self._deal = _Deal(key, origin, Schedule(call), self._filmed_before(key, origin, call))
            self._deal.schedule.hear_call(call)

    def _filmed_before(self, key: DealKey, origin: float, call: Call) -> tuple[FilmFrame, ...]:
        """Returns the frames that a deal has from another match, another web process or another day."""
        dropped, self._dropped = self._dropped, None
        if dropped and dropped.extent.shows(call.t + origin - dropped.origin):
            return tuple(_moved(frame, dropped.origin - origin) for frame in dropped.frames)
        if (film := self._films.find(key)) is None:
            return ()
        # The clock of a match that is carried on goes on from its last entry, over what was filmed after that.
        last_true = math.inf if film.origin == origin else self._taken_up[1] + AFTER_S
        return tuple(between(film.frames, -math.inf, last_true))

    def _drop(self, match: str) -> None:
        if self._deal and self._deal.key[0] == match:
            self._dropped = self._films.recent.get(self._deal.key)
            self._deal = None

    def _take(self, *, more_to_come: bool) -> None:
        """Gives the deal's film the held frames that it wants, and says there whether it is finished."""
        if (deal := self._deal) is None:
            return
        film = self._films.recent.get(deal.key)
        frames = deal.earlier or (film.frames if film else ())
        fresh = self._wanted(deal, frames)
        until = deal.schedule.until if more_to_come and self._added_at - deal.origin <= deal.schedule.until else None
        if fresh:
            deal.earlier = ()
            deal.taken_until = fresh[-1].t
            frames += tuple(_moved(frame, -deal.origin) for frame in fresh)
            frames = _within_memory(frames) if fresh[-1].key else frames
            self._films.recent.put(
                Film(match=deal.key[0], deal=deal.key[1], origin=deal.origin, frames=frames, until=until)
            )
        elif film and film.until not in (None, until):
            self._films.recent.put(replace(film, until=until))

    def _wanted(self, deal: _Deal, frames: tuple[FilmFrame, ...]) -> list[FilmFrame]:
        """Returns the held frames that are to follow those."""
        start = max(deal.origin + deal.schedule.since, deal.taken_until)
        stretch = between(self._held, start, deal.origin + deal.schedule.until)
        fresh = [frame for frame in stretch if frame.t > deal.taken_until]
        if frames and not deal.earlier:
            return fresh
        last = frames[-1].t if frames else -math.inf
        return list(dropwhile(lambda frame: not frame.key or _moved(frame, -deal.origin).t <= last, fresh))


def _moved(frame: FilmFrame, by_s: float) -> FilmFrame:
    """Returns the frame on another clock, to the millisecond."""
    return FilmFrame(round(frame.t + by_s, 3), frame.data, frame.key, frame.piles)


def _within_memory(frames: tuple[FilmFrame, ...]) -> tuple[FilmFrame, ...]:
    """Returns the frames, less their first second if they take too much. The last must be a key frame."""
    if sum(len(frame.data) for frame in frames) <= MOST_BYTES:
        return frames
    return tuple(dropwhile(lambda frame: not frame.key, frames[1:])) or frames
