"""One deal between its tracker and the referee: what may be told yet, with what doubt, and what must be taken back."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from referee.deal.inputs import Correction, Doubt, Input, Landing, Origin, Reshuffle, Slap
from referee.rules import Rules
from vision.observing.observation import Observation, Placing
from vision.tracking.deal_tracker import DealTracker
from vision.tracking.pile_tops import PileTops
from vision.tracking.reshuffles import SparePiles
from vision.tracking.told_cards import ToldCards

LONE_FLIP_S = 1.0
"""A card that is turned up on one pile alone is told once it has lain for this long. A dealer flashes one for less."""
GATHERING_S = 0.3
"""A pile that is being picked up can still be read for this long."""


class FollowedDeal:
    """The cards of one layout, from its `placing`.

    With `after_a_deal`, cards that are merely found face up are more likely left over than dealt, and are not told
    until somebody plays on them.
    """

    def __init__(self, tracker: DealTracker, placing: Placing, ids: Iterator[int], *, after_a_deal: bool) -> None:
        self.tracker = tracker
        self.told = ToldCards()
        self.tops = PileTops()
        self.is_told = False
        """Whether the referee has heard of any of its cards."""
        self._is_believed = False
        self._placing, self._ids, self._after_a_deal = placing, ids, after_a_deal
        self._spares = SparePiles()
        self._waiting: list[Input] = []
        self._seen_dealt = not placing.face_up or placing.turned
        self._unfound = set(placing.piles) if placing.found else set()
        """The piles whose first cards, which were lying there already, are still to be told."""
        self._found: set[int] = set()
        self._doubted: set[int] = set()

    def has_a_card_on_each(self, piles: int) -> bool:
        """Whether the tracker has told of one on each of so many piles."""
        return len({landing.pile for landing in self.told.landings}) == piles

    def is_borne_out(self, seen: Observation, rules: Rules) -> bool:
        """Whether each pile was dealt as in Speed and has been turned up, or has had a good card played on it."""
        if not (self.tops.has_shown_a_face and self.has_a_card_on_each(len(seen.piles))):
            return False
        return self._seen_dealt or all(self._good_plays(pile, rules) for pile in range(len(seen.piles)))

    def believe(self) -> None:
        """From now on, its cards can buzz."""
        self._is_believed = True

    def step(self, seen: Observation) -> None:
        """Follows the next observation. What comes of it waits for `news`."""
        self.tops.see(seen)
        self._seen_dealt = self._seen_dealt or all(sight.spare is not None for sight in seen.piles)
        inputs = self.tracker.step(seen)
        self.told.add(inputs)
        self._waiting += inputs
        if self._spares.were_reshuffled(seen, self.told):
            self.tracker.reshuffled()
            self._waiting.append(Reshuffle(id=next(self._ids), t=seen.t))

    def news(self, now: float) -> list[Input]:
        """The inputs that the referee may now be given."""
        if not (self._waiting and (self.is_told or self._looks_like_a_deal(now))):
            return []
        waiting, self._waiting, self.is_told = self._waiting, [], True
        return [self._marked(item) for item in waiting if self._is_believed or not isinstance(item, Slap)]

    def put_right(self, placing: Placing, now: float) -> None:
        """Starts those piles again where the players have put them, or where they turn out to be."""
        self._seen_dealt |= placing.by_players or placing.turned
        if placing.revises:
            self._waiting += self._withdrawn((one for one in self.told.landings if one.pile in placing.piles), now)
            self._unfound |= set(placing.piles) if placing.found else set()
        for pile in placing.piles:
            self.tracker.restart_pile(pile, placing.since)
            self.told.forget(pile)

    def withdrawals(self, now: float) -> list[Input]:
        """Takes back all that the referee has been told of this layout."""
        return self.news(now) + self._withdrawn(self.told.landings, now) if self.is_told else []

    def gathering_withdrawals(self, rules: Rules, now: float) -> list[Input]:
        """Takes back what was told since the piles began to go: their lifting, and cards that were no good play."""
        since = self.tops.emptied_at - GATHERING_S
        good = {landing.id for pile in self._piles() for landing in self._good_plays(pile, rules)}
        strays = [
            landing for landing in self.told.landings if landing.t > since + GATHERING_S and landing.id not in good
        ]
        lifts = [Correction(id=next(self._ids), t=now, of=lift.id) for lift in self.told.lifts if lift.t > since]
        self.told.add(lifts)
        return [*lifts, *self._withdrawn(strays, now)] if self.is_told else []

    def _withdrawn(self, landings: Iterable[Landing], now: float) -> list[Input]:
        ids = [landing.id for landing in landings]
        ids = [*(lift.id for lift in self.told.lifts if lift.landing in ids), *ids]
        return [Correction(id=next(self._ids), t=now, of=id) for id in ids]

    def _looks_like_a_deal(self, now: float) -> bool:
        if self._is_believed:
            return True
        if not self.tops.has_shown_a_face:
            return False
        if not self._placing.face_up:
            lying = [landing for landing in self.told.landings if self.tops.shows_a_face(landing.pile)]
            return any(now - landing.t >= LONE_FLIP_S for landing in lying)
        return self._seen_dealt or not self._after_a_deal or len(self.told.landings) > len(self._placing.piles)

    def _marked(self, item: Input) -> Input:
        """The input, with what the tracker cannot know: that its card was found there, or that it must not buzz."""
        if isinstance(item, Correction) and item.to:
            return replace(item, to=self._marked(item.to))
        if not isinstance(item, Landing):
            return item
        if item.pile in self._unfound:
            self._unfound.remove(item.pile)
            self._found.add(item.id)
        if item.id in self._found and item.origin is not Origin.HAND:
            return replace(item, found=True)
        being_gathered = bool(self.tops.empty - {item.pile}) and item.t > self.tops.emptied_at
        if item.origin is not Origin.SPARE and (being_gathered or not self._is_believed):
            self._doubted.add(item.id)
        return replace(item, doubt=item.doubt or Doubt.NOT_CERTAIN) if item.id in self._doubted else item

    def _piles(self) -> set[int]:
        return {landing.pile for landing in self.told.landings}

    def _good_plays(self, pile: int, rules: Rules) -> list[Landing]:
        """The cards of that pile which fit one of the two before them, of which the upper may have been a foul."""
        cards = sorted((landing for landing in self.told.landings if landing.pile == pile), key=lambda one: one.t)
        return [
            over
            for height, over in enumerate(cards)
            if any(over.card and under.card and rules.fits(over.card, under.card) for under in cards[:height][-2:])
        ]
