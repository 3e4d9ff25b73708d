"""Links the readings of each card into a track: out of a hand, through the air and onto a pile.

Places are complex numbers here, which plain Python handles far more quickly than arrays.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from vision.geometry import as_complex
from vision.observing.observation import Face
from vision.tracking.play.name_votes import NameVotes, likeness

LEAST_LIKENESS = 0.3
"""A reading that is less like a track's name is of another card, or a misreading, and starts a track of its own."""
DRIFT = 0.5
"""How far from its last place a card can be read without having been carried: outlines wobble, and piles slide."""
CARD_SPEED = 15.0
"""The speed of a card in a quick hand, in card lengths a second."""
CARRIED_S = 1.5
"""A card that has been out of sight for longer can only turn up where it was."""
MOST_VOTES = 6.0
"""A track takes no more than this many perfect readings, and fewer poor ones, which repeat each other's mistakes."""
MOST_TRACKS = 24
"""Enough for the cards that can still peep out of four piles."""


@dataclass(eq=False, slots=True)
class CardTrack:
    """One card, for as long as it goes on being read."""

    name: NameVotes
    place: complex
    origin: complex
    """Where it was first read."""
    born_at: float
    seen_at: float
    velocity: complex = 0j
    unseen_s: float = 0.0
    """The time between its last two readings."""
    readings: int = 1
    was_top: bool = False
    """Whether it has lain plainly on top of a pile."""

    def affinity(self, face: Face, place: complex, t: float) -> float:
        """Returns how well a reading at that place would carry this track on, or 0 if it cannot."""
        unseen_s = t - self.seen_at
        distance = abs(place - self.place)
        if distance > DRIFT + (CARD_SPEED * unseen_s if unseen_s < CARRIED_S else 0):
            return 0.0
        alike = likeness(self.name, face)
        return alike / (1 + distance + min(unseen_s, 1)) if alike >= LEAST_LIKENESS else 0.0

    def add(self, face: Face, place: complex, t: float) -> None:
        """Carries the track on to that reading."""
        if self.name.weight < MOST_VOTES * face.clarity**2:
            self.name += NameVotes.of(face)
        self.unseen_s = t - self.seen_at
        self.velocity = (place - self.place) / self.unseen_s
        self.place, self.seen_at = place, t
        self.readings += 1


class CardTracks:
    """The tracks of one deal. Each reading goes to the track that suits it best, the best pairs first."""

    def __init__(self) -> None:
        self._tracks: list[CardTrack] = []
        self._last: dict[Face, CardTrack] = {}
        """The latest readings. One that is given again, for a pile that has not changed, keeps its track."""

    def link(self, faces: Sequence[Face], t: float) -> list[CardTrack]:
        """Returns the track of each reading."""
        places = [as_complex(face.place) for face in faces]
        pairs = [
            (affinity, number, track)
            for number, face in enumerate(faces)
            for track in ([self._last[face]] if face in self._last else self._of_its_rank(face))
            if (affinity := track.affinity(face, places[number], t))
        ]
        linked: dict[int, CardTrack] = {}
        for _, number, track in sorted(pairs, key=lambda pair: -pair[0]):
            if number not in linked and track.seen_at < t:
                track.add(faces[number], places[number], t)
                linked[number] = track
        for number, (face, place) in enumerate(zip(faces, places, strict=True)):
            if number not in linked:
                linked[number] = CardTrack(NameVotes.of(face), place, origin=place, born_at=t, seen_at=t)
                self._forget_old_tracks(t)
                self._tracks.append(linked[number])
        self._last = {face: linked[number] for number, face in enumerate(faces)}
        return list(self._last.values())

    def _of_its_rank(self, face: Face) -> list[CardTrack]:
        """Returns the few tracks that are worth comparing with the reading, since no other can be like it."""
        return [
            track
            for track in self._tracks
            if track.name.indices.dot(face.indices) >= LEAST_LIKENESS * track.name.weight
        ]

    def _forget_old_tracks(self, t: float) -> None:
        """Keeps the tracks that may yet be read again: the recent ones, and those that have lain on a pile."""
        alive = [track for track in self._tracks if track.was_top or t - track.seen_at < CARRIED_S]
        self._tracks = sorted(alive, key=lambda track: track.seen_at)[-MOST_TRACKS:]
