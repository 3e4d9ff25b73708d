"""Says which stage of the tracker lost a play: the first whose output did not have what the next one needed."""

from enum import StrEnum
from typing import NamedTuple

from referee.cards import Seat
from referee.deal.calls import Finding
from vision.detect.lettering import Namer
from vision.observing.observation import Observation
from vision.tracking.follower import Follower
from vision.tracking.play.name_votes import UNREAD, NameVotes
from vision.tracking.play.shares import likeliest

SAME_MOMENT_S = 0.4
"""A spot or a card that is this close in time to a play may be that play."""
READ_WITHIN_S = 4.0
"""A card under a race may first show when the other is taken back."""
LEAST_READINGS = 2
"""A card that was read rightly less often than this was lost by the observer."""


class TrackerStage(StrEnum):
    """The tracker's stages, in the order in which an observation goes through them."""

    OBSERVING = "observing"
    SPOTTING = "spotting"
    DECODING = "decoding"
    ANNOUNCING = "announcing"


class _Noted(NamedTuple):
    """A reading, a spot or a card of a leading story."""

    pile: int
    t: float
    seat: Seat | None
    name: NameVotes


class StageLog:
    """Keeps what each stage gave. Call `note` after each observation has been followed."""

    def __init__(self) -> None:
        self._namer, self._noted_at = Namer(), -1.0
        self._readings: list[_Noted] = []
        self._spots: set[_Noted] = set()
        self._cards: list[_Noted] = []

    def note(self, seen: Observation | None, follower: Follower) -> None:
        """Notes the readings, the spots, and the top cards of each pile's leading story."""
        if seen is None or seen.t == self._noted_at:
            return
        self._noted_at, seats = seen.t, follower.seats
        self._readings += [_Noted(seen.pile_nearest(f.place), seen.t, None, NameVotes.of(f)) for f in seen.faces]
        for pile, followed in enumerate(follower.deal.piles):
            for turn in followed.decoder.turns:
                if turn.spot and turn.spot.lands > 1 / 2:
                    self._spots.add(_Noted(pile, turn.t, seats[likeliest(turn.spot.seats)], UNREAD))
            leader = followed.decoder.stories[0]
            since = min((card.t for card in leader.stack[-2:]), default=seen.t)
            self._cards = [card for card in self._cards if card.pile != pile or card.t < since]
            cards = [card for card in (*leader.stack, *leader.lifted) if card.t >= since]
            self._cards += [_Noted(pile, card.t, seats[likeliest(card.seats)], card.views.name) for card in cards]

    def lost_by(self, play: Finding) -> TrackerStage:
        """Returns the first stage that lacked that play."""

        def names_it(noted: _Noted) -> bool:
            card = noted.name.read_by(self._namer)[0] if noted.name.weight else None
            return card is not None and play.card is not None and card.rank == play.card.rank

        def is_it(noted: _Noted) -> bool:
            return (noted.pile, noted.seat) == (play.pile, play.seat) and abs(noted.t - play.t) < SAME_MOMENT_S

        of_its_pile = (reading for reading in self._readings if reading.pile == play.pile)
        near = (reading for reading in of_its_pile if -SAME_MOMENT_S < reading.t - play.t < READ_WITHIN_S)
        if sum(map(names_it, near)) < LEAST_READINGS:
            return TrackerStage.OBSERVING
        if not any(map(is_it, self._spots)):
            return TrackerStage.SPOTTING
        if not any(is_it(card) and names_it(card) for card in self._cards):
            return TrackerStage.DECODING
        return TrackerStage.ANNOUNCING
