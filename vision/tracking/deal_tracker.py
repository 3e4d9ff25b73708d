"""Works out what happens on the piles within one deal: landings, lifts, their corrections, and slaps.

An observation goes through these stages, each in a module of `play`:

1. `card_tracks` links its readings to those before, so that a card is followed from the hand to the pile.
2. `features` describes the hands and cards near each pile, without the cards' names.
3. `spotter`, a learned model of all the piles together, says who did what and when, and where each card is.
   `presence` weighs who did it by whose hands were there.
4. `spots` and `evidence` cut that into turns.
5. `decoder` keeps a beam of `stories` for each pile, weighed by the names that were read and by `expectations`.
6. `sightings` tells the referee what the stories agree on.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import models
from referee.cards import Seat
from referee.deal.inputs import Input, Origin, Slap
from referee.deal.pile import RACE_WINDOW_S
from referee.rules import Rules
from vision.detect.hand_finder import Hand
from vision.detect.lettering import Namer
from vision.geometry import Quad, norm
from vision.observing.observation import IN_THE_OPEN, ON_PILE, Observation, PileSight
from vision.tracking.play.decoder import Decoder
from vision.tracking.play.evidence import Evidence
from vision.tracking.play.expectations import Expectations
from vision.tracking.play.features import Describer, Tick
from vision.tracking.play.presence import Presence
from vision.tracking.play.reaches import Reaches
from vision.tracking.play.sightings import LIKELY, DeckInPlay, Sightings
from vision.tracking.play.spotter import WINDOW, Spotter, spotter_model

BUSY_TICKS = 2
"""While a hand is on a pile, the spotter and the beams run once in so many ticks: half the cost, for 17 ms of delay."""
CALM_TICKS = 5
"""The same while no hand is."""
SLAP_AFTER_CARD_S = 2.0
"""A hand that comes later than this after its seat's last card is tidying up."""
SLAP_TOLD_S = 1.0
"""A slap is told this long afterwards, unless play has gone on."""


@dataclass
class FollowedPile:
    """The stages that each pile has to itself."""

    evidence: Evidence
    decoder: Decoder
    sightings: Sightings


class DealTracker:
    """Follows one deal. `since` is when its piles were last known to have no face on them."""

    def __init__(
        self,
        rules: Rules,
        seats: Sequence[Seat],
        piles: int,
        since: float,
        *,
        namer: Namer,
        ids: Iterator[int],
        alone: bool = False,
    ) -> None:
        model = spotter_model(models.SPOTTER)
        self.seats, self._ids = seats, ids
        self._describer = Describer(namer)
        self._spotter = Spotter(model, seats, piles)
        self._presence = Presence(seats, piles)
        self._expectations = Expectations(rules, model.habits, alone=alone)
        self._deck = DeckInPlay(namer, rules.decks)
        self._reaches = Reaches(seats)
        self.piles = [self._followed(number, since) for number in range(piles)]
        self._waiting: list[Tick] = []
        self._name_again = False
        self._slapped: dict[Seat, int] = {}
        """For each seat, the id of the last card after which its slap has been weighed."""

    def outline(self, pile: int) -> Quad | None:
        """Returns the outline of the top card that has been told, if that card has been seen."""
        top = self.piles[pile].sightings.top
        return top.card.views.outline if top else None

    def restart_pile(self, pile: int, since: float) -> None:
        """Forgets that pile's cards, because it has been put somewhere else."""
        self.piles[pile] = self._followed(pile, since)
        self._describer.forget(pile)
        self._waiting.clear()

    def reshuffled(self) -> None:
        """Lets the buried cards come again."""
        self._deck.buried.clear()

    def letter(self, namer: Namer) -> None:
        """Names cards in another way, those on the piles too."""
        self._deck.namer = self._describer.namer = namer
        self._name_again = True

    def follow(self, rules: Rules) -> None:
        """Takes other house rules, for the same seats."""
        self._expectations.follow(rules)

    def step(self, seen: Observation) -> list[Input]:
        """Returns what this observation adds to, or changes in, what has been told."""
        self._reaches.see(seen)
        new_ticks = self._describer.ticks(seen)
        self._waiting += new_ticks
        slow_camera = len(new_ticks) > BUSY_TICKS  # Its looks are too few to be worth saving up.
        busy = slow_camera or any(_has_a_hand(pile, seen.hands) for pile in seen.piles)
        if len(self._waiting) < (BUSY_TICKS if busy else CALM_TICKS):
            return []
        ticks, self._waiting, inputs = self._waiting[-WINDOW:], [], []
        spotted = self._presence.weighed(ticks, self._spotter.step(ticks))
        for pile in self.piles:
            turns = pile.evidence.step(ticks, spotted)
            if (turns and pile.decoder.step(*turns)) or self._name_again:
                inputs += pile.sightings.step(pile.decoder.stories, seen.t)
        self._name_again = False
        return [*inputs, *self._slaps(seen.t)]

    def _followed(self, number: int, since: float) -> FollowedPile:
        return FollowedPile(
            Evidence(number, len(self.seats), since),
            Decoder(self._expectations),
            Sightings(number, self.seats, self._deck, self._reaches, self._ids),
        )

    def _slaps(self, now: float) -> Iterator[Slap]:
        """Yields a slap when, soon after a seat's card, its hand comes back to the middle and play does not go on."""
        told = [one for pile in self.piles for one in pile.sightings.told[-3:]]
        plays = sorted((one for one in told if one.landing.origin is not Origin.SPARE), key=lambda one: one.landing.t)
        for seat, latest in {one.landing.seat: one for one in plays}.items():
            last = latest.landing
            if seat is None or self._slapped.get(seat) == last.id:
                continue
            if latest.rejected > 1 - LIKELY:  # The hand may well have come to take it back.
                continue
            if last.card is None and not last.let_go:  # No card has shown, so the hand may be tidying the pile.
                continue
            if not SLAP_TOLD_S < now - last.t < SLAP_AFTER_CARD_S + SLAP_TOLD_S:
                continue
            if (t := self._reaches.slap(seat, after=last.t)) is None or now - t < SLAP_TOLD_S:
                continue
            self._slapped[seat] = last.id
            goes_on = any(one.landing.t > t + RACE_WINDOW_S for one in told)
            flips = any(one.landing.origin is Origin.SPARE and one.landing.t > last.t for one in told)
            takes_back = any(one.lift and one.lift.t > last.t and one.landing.seat in (seat, None) for one in told)
            if not (goes_on or flips or takes_back):
                yield Slap(id=next(self._ids), t=t, seat=seat, by_camera=True)


def _has_a_hand(pile: PileSight, hands: Sequence[Hand]) -> bool:
    """Returns whether a hand is on the pile. Fingers that hold a card by its edge hide none of it."""
    return pile.hidden > IN_THE_OPEN or any(norm(hand.tip - pile.place) < ON_PILE for hand in hands)
