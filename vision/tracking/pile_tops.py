"""What each pile last showed, by the observations alone: a card, or its empty place."""

import math

from vision.geometry import as_complex, norm
from vision.observing.observation import IN_THE_OPEN, ON_PILE, Face, Observation

ALIKE_READINGS = 0.2
"""Two readings that give this probability to having one rank and one suit are of one card."""
LEAST_CLARITY = 0.3
"""A reading that is less clear does not say which card lies on top."""
AT_REST = 0.05
"""In card lengths. A card that is read twice within this distance has not moved."""


class PileTops:
    """Follows the piles of one deal."""

    def __init__(self) -> None:
        self.showing: dict[int, Face] = {}
        """By pile, its latest clear reading, unless its place has been empty since."""
        self.empty: set[int] = set()
        """The piles that have shown a face, and whose places were in plain sight without one when last read."""
        self.has_shown_a_face = False
        """Whether any face has lain at rest with no hand over it. A pack that is being shuffled shows none."""
        self._face_at: dict[int, float] = {}
        self._last_whole: dict[int, Face] = {}
        """The top cards when no pile was empty. A pile that is being gathered up can show any of its cards."""

    @property
    def emptied_at(self) -> float:
        """When the first of the piles that are empty now last showed a face."""
        return min((self._face_at[pile] for pile in self.empty), default=math.inf)

    def shows_a_face(self, pile: int) -> bool:
        """Whether it did when it could last be seen."""
        return pile in self._face_at and pile not in self.empty

    def see(self, seen: Observation) -> None:
        """Takes the next observation."""
        places = [as_complex(sight.place) for sight in seen.piles]
        lying: dict[int, list[Face]] = {}
        approached: set[int] = set()
        for face in seen.faces:
            place = as_complex(face.place)
            distance, number = min([(abs(place - pile), number) for number, pile in enumerate(places)])
            approached.add(number)
            if distance < ON_PILE:
                lying.setdefault(number, []).append(face)
        for number, sight in enumerate(seen.piles):
            if not sight.read:
                if self.shows_a_face(number):
                    self._face_at[number] = seen.t
            elif number in lying:
                self._see_faces(number, lying[number], seen.t)
            elif number not in approached and sight.hidden <= IN_THE_OPEN and number in self._face_at:
                self.empty.add(number)
                self.showing.pop(number, None)
        if not self.empty:
            self._last_whole = dict(self.showing)

    def shared_with(self, later: "PileTops") -> int:
        """How many of its top cards are showing there, on any pile."""
        return sum(any(_are_alike(top, face) for face in later.showing.values()) for top in self._last_whole.values())

    def _see_faces(self, pile: int, lying: list[Face], t: float) -> None:
        """Takes the faces that have been read on that pile."""
        self._face_at[pile] = t
        self.empty.discard(pile)
        if clear := [face for face in lying if face.in_the_open and face.clarity > LEAST_CLARITY]:
            before, top = self.showing.get(pile), max(clear, key=lambda face: face.clarity)
            self.showing[pile] = top
            self.has_shown_a_face |= before is not None and norm(top.place - before.place) < AT_REST


def _are_alike(face: Face, other: Face) -> bool:
    return bool((face.indices @ other.indices) * (face.suits @ other.suits) > ALIKE_READINGS)
