"""Turns what the tracker believes into the referee's inputs, correcting them as the belief changes."""

from dataclasses import dataclass, replace
from itertools import count

from referee.inputs import Correction, Input, Landing, Lift
from vision.geometry import Point
from vision.lettering import Namer
from vision.tracking.track import Track

SURE_RANK = 0.85
SURE_EVIDENCE = 1.3
"""More than one look, however good: no single frame may cause a buzz."""


@dataclass(eq=False)
class Landed:
    """A card on a pile."""

    track: Track
    place: Point
    """Where it lies, while its track may already be moving off."""
    landing: Landing
    told: Landing | None = None


class Reports:
    def __init__(self, namer: Namer) -> None:
        self.namer = namer
        self._ids = count(1)
        self._outbox: list[Input] = []

    def next_id(self) -> int:
        return next(self._ids)

    def send(self, item: Input) -> None:
        self._outbox.append(item)

    def collect(self) -> list[Input]:
        items, self._outbox = self._outbox, []
        return items

    def is_sure(self, track: Track) -> bool:
        card, confidence = self.namer.name(track.indices, track.suits)
        return card is not None and confidence >= SURE_RANK and track.evidence >= SURE_EVIDENCE

    def tell(self, landed: Landed, now: float) -> None:
        """Sends the landing with the card's present name, unless the referee has it already."""
        track, told = landed.track, landed.told
        card, confidence = self.namer.name(track.indices, track.suits)
        kept_sure = told is not None and told.sure and told.card == card and confidence > 0.65
        landing = replace(landed.landing, card=card, sure=kept_sure or self.is_sure(track))
        if landing == told:
            return
        if landing.sure and not (told and told.sure):
            self.namer.learn(track.indices)
        self.send(Correction(id=self.next_id(), t=now, of=landing.id, to=landing) if told else landing)
        landed.told = landing

    def remove(self, landed: Landed, t: float) -> None:
        """A card that was let go has been taken back. One that never was had only hovered."""
        if landed.told and landed.landing.let_go:
            self.send(Lift(id=self.next_id(), t=max(t, landed.landing.t + 1e-3), landing=landed.landing.id))
        elif landed.told:
            self.send(Correction(id=self.next_id(), t=t, of=landed.landing.id, to=None))
