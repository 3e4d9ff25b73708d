"""Turns what the tracker believes into the referee's inputs, correcting them as the belief changes."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from referee.cards import Card
from referee.inputs import Cleared, Correction, Input, Landing, Lift, Origin, Reshuffle
from vision.geometry import Point
from vision.lettering import Namer
from vision.tracking.track import Track

SURE_RANK, STILL_SURE = 0.85, 0.65
"""The probability of a rank that can be buzzed on, and the lower one at which it stays so, lest it flicker."""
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
    told_from: Landing | None = None
    """`landing` as it was then."""
    taught: bool = False
    """Whether it has had its say in which letters this deck has."""

    @property
    def has_news(self) -> bool:
        """Apart from its name, which only a fresh look can change."""
        return self.told is None or self.told.card is None or self.landing is not self.told_from

    def name_again(self) -> None:
        """The deck's letters have changed, and a card at rest gets no fresh look."""
        self.told_from, self.taught = None, False


class Reports:
    def __init__(self, namer: Namer, decks: int, ids: Iterator[int]) -> None:
        self.namer, self._decks, self._ids = namer, decks, ids
        self._on_piles: dict[int, Card | None] = {}
        """The cards that were read for sure, by the id of their landing."""
        self._outbox: list[Input] = []

    def next_id(self) -> int:
        return next(self._ids)

    def send(self, item: Input) -> None:
        self._outbox.append(item)
        if isinstance(item, Reshuffle | Cleared):
            self._on_piles.clear()

    def collect(self) -> list[Input]:
        items, self._outbox = self._outbox, []
        return items

    def tell(self, landed: Landed, now: float) -> None:
        """Sends the landing with the card's present name, unless the referee has it already."""
        track, told, number = landed.track, landed.told, landed.landing.id
        # A flipped card may come from a reshuffle that was not seen.
        earlier = [] if landed.landing.origin is Origin.SPARE else [c for n, c in self._on_piles.items() if n < number]
        elsewhere = [card for card, copies in Counter(earlier).items() if card and copies >= self._decks]
        card, confidence = self.namer.name(track.indices, track.suits, elsewhere)
        was_sure = told is not None and told.sure and told.card == card
        sure = bool(
            card is not None
            and confidence >= (STILL_SURE if was_sure else SURE_RANK)
            and track.evidence >= SURE_EVIDENCE
        )
        landing = replace(landed.landing, card=card, sure=sure)
        landed.told_from = landed.landing
        if not landed.taught and track.evidence >= SURE_EVIDENCE and (track.imprint or sure):
            self.namer.learn(track.indices)
            landed.taught = True
        if landing == told:
            return
        self._on_piles[number] = card if sure else None
        self.send(Correction(id=self.next_id(), t=now, of=number, to=landing) if told else landing)
        landed.told = landing

    def remove(self, landed: Landed, t: float) -> None:
        """A card that was let go has been taken back. One that never was had only hovered."""
        self._on_piles.pop(landed.landing.id, None)
        if landed.told and landed.landing.let_go:
            self.send(Lift(id=self.next_id(), t=max(t, landed.landing.t + 1e-3), landing=landed.landing.id))
        elif landed.told:
            self.send(Correction(id=self.next_id(), t=t, of=landed.landing.id, to=None))
