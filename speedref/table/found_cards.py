"""Fits a new tracker's first sightings to what the referee already knows of the table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from referee.deal.inputs import Cleared, Correction, Doubt, Input, Landing, Lift, Origin
from referee.deal.pile import TWO_VISITS_S
from vision.observing.observation import Observation

JUST_AFTER_S = TWO_VISITS_S / 10
"""A found card is timed at least this long after the referee's top card, so that it is taken to lie on that one."""


class FoundCards:
    """Tells the cards that already lay face up when a tracker started from those that were turned while it watched.

    A new tracker reports both as flips. `tops` has the referee's top card of each pile, if a deal is on the table.
    """

    def __init__(self, ids: Iterator[int], tops: dict[int, Landing]) -> None:
        self._ids = ids
        self._tops = tops
        self._face_up = False
        """Whether the piles lay face up when the tracker found them, and have not been cleared since."""
        self._was_bare = False
        """Whether the tracker saw the table with no card face up before it found the piles."""
        self._begun = False
        """Whether the tracker has given its first sighting."""
        self._firsts: dict[int, int] = {}
        """By pile, the id of the first landing on it."""
        self._known_as: dict[int, int] = {}
        """For each of those landings that is the referee's top card, the id that the referee has for it."""

    def over(self, sightings: Sequence[Input], seen: Observation | None) -> list[Input]:
        """Returns the tracker's sightings, fitted to the cards that the referee knows to lie on the piles."""
        if seen and not self._begun:
            self._was_bare |= seen.no_faces and not self._tops  # In mid-deal, it may be hands that hide the piles.
            if seen.placing and not seen.placing.by_players:
                self._face_up = seen.placing.face_up and not self._was_bare
        if sightings and not self._begun:
            self._begun = True
            if not self._face_up:  # Cards that were turned while it watched are a new deal.
                return [Cleared(id=next(self._ids), t=min(item.t for item in sightings)), *sightings]
        return [item for item in map(self._fitted, sightings) if item]

    def _fitted(self, item: Input) -> Input | None:
        """Returns the sighting as the referee should hear it, or None if it knows that already."""
        if not self._face_up:
            return item
        match item:
            case Cleared():
                self._face_up = False
            case Landing() if self._firsts.setdefault(item.pile, item.id) == item.id:
                return self._found(item)
            case Correction() if item.of in self._firsts.values():
                was_told = self._known_as.pop(item.of, None) is None
                if not isinstance(item.to, Landing):
                    self._firsts = {pile: id for pile, id in self._firsts.items() if id != item.of}
                    return item if was_told else None
                found = self._found(item.to, told=was_told)
                return replace(item, to=found) if was_told else found
            case Lift():
                return replace(item, landing=self._known_as.get(item.landing, item.landing))
        return item

    def _found(self, landing: Landing, *, told: bool = False) -> Landing | None:
        """Returns the first landing on a pile, marked as found, or None if it is the referee's top card there.

        In mid-deal, any other card was played unseen, by anybody. `told` says that the referee has had this landing.
        """
        if (top := self._tops.get(landing.pile)) is None:
            return replace(landing, found=landing.origin is not Origin.HAND)
        if landing.card in (top.card, None) and not told:
            self._known_as[landing.id] = top.id
            return None
        t = max(landing.t, top.t + JUST_AFTER_S)
        unseen = replace(landing, t=t, seat=None, seat_probabilities=None, origin=Origin.UNSEEN)
        return replace(unseen, sure=False, doubt=Doubt.NOT_WATCHED, found=True)
