"""One play pile, and the ruling on a card that lands on it.

The order of the questions is the policy: does it fit, is there any doubt, was it a race. Only a card that gets past
all three is illegal.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from referee.cards import JOKER, Card
from referee.deal.calls import Reason, Ruling
from referee.deal.inputs import Landing, Origin
from referee.rules import Jokers, Rules

RACE_WINDOW_S = 0.5
"""A card that lands this soon after another player's could not have been held back."""
LONGEST_FLIGHT_S = 1.0
"""A card still "on its way" after this long was waiting, and its player could see the pile."""
SHORTEST_FLIGHT_S = 0.15
"""No card lands sooner than this after it sets off."""
TWO_VISITS_S = 0.6
"""A pile hidden for this long could have taken a card that we never saw."""
TOGETHER_S = 0.04
"""Two cards from one hand land this close together. Any further apart is more likely a race with a seat mistaken."""


@dataclass(frozen=True)
class Verdict:
    """A ruling on a card, with what explains it."""

    ruling: Ruling
    reason: Reason | None = None

    @property
    def is_misfit(self) -> bool:
        """The card was rejected, or would have been if the deal had not seemed over."""
        return self.ruling.rejects or self.reason is Reason.PLAY_MAY_BE_OVER


@dataclass(frozen=True, eq=False)
class PileCard:
    """A card on a pile. A flipped card has no verdict."""

    landing: Landing
    verdict: Verdict | None
    buried: Counter[Card | None]
    """The real cards that will stay where they are, from this one down. They cannot rightly be seen again."""

    @property
    def rejected(self) -> bool:
        """Whether it was ruled against, and so must go back."""
        return self.verdict is not None and self.verdict.ruling.rejects

    @property
    def landed_by(self) -> float:
        """The latest that it can have landed. A card that waits at its pile's edge may be timed too early."""
        landing = self.landing
        if landing.set_off is None or landing.known or landing.virtual:
            return landing.t
        return min(max(landing.t, landing.set_off + SHORTEST_FLIGHT_S), landing.t + LONGEST_FLIGHT_S)

    @property
    def good(self) -> bool:
        """Whether it was flipped, or ruled legal."""
        return self.verdict is None or self.verdict.ruling is Ruling.LEGAL


@dataclass
class Pile:
    """The cards on one play pile."""

    rules: Rules
    cards: tuple[PileCard, ...] = ()
    """Bottom first."""
    lifted: tuple[PileCard, float] | None = None
    """The last card to be taken back, and when, until another lands."""

    @property
    def top(self) -> Card | None:
        """The name of the top card, if there is one and it was read."""
        return self.cards[-1].landing.card if self.cards else None

    @property
    def staying(self) -> int:
        """How many cards it has, without the rejected ones on top."""
        return next((height + 1 for height in reversed(range(len(self.cards))) if not self.cards[height].rejected), 0)

    def lay(self, landing: Landing, verdict: Verdict | None) -> None:
        """Puts a card on top. A flip has no verdict."""
        good = verdict is None or verdict.ruling is Ruling.LEGAL
        buried = self.cards[-1].buried.copy() if self.cards else Counter()
        buried[landing.card] += good and not landing.virtual and landing.card != JOKER
        self.cards += (PileCard(landing, verdict, buried),)

    def remove(self, start: int, end: int) -> None:
        """Takes out the cards between those heights."""
        above, self.cards = self.cards[end:], self.cards[:start]
        for lying in above:
            self.lay(lying.landing, lying.verdict)

    def verdict(self, landing: Landing, *, buried: int) -> Verdict:
        """The ruling on a card that lands here. `buried` is how many copies of it lie for good on any pile."""
        if landing.overruled:
            return Verdict(landing.overruled, Reason.OVERRULED)
        if landing.card is None:
            return Verdict(Ruling.UNSURE, Reason.UNREAD)
        targets = self._targets(len(self.cards))
        if JOKER in (landing.card, self.top):
            return Verdict(Ruling.LEGAL) if self.rules.jokers is Jokers.WILD else Verdict(Ruling.UNSURE, Reason.JOKER)
        if self._fits(landing.card, targets):
            return Verdict(Ruling.LEGAL)
        if landing.known:
            rival = self._beaten_by(landing, landing.card)
            return Verdict(Ruling.TOO_LATE if rival and rival.landing.seat is not landing.seat else Ruling.ILLEGAL)
        if any(lying.landing.card == JOKER for lying in targets):
            return Verdict(Ruling.UNSURE, Reason.JOKER)
        if self.lifted and landing.t - self.lifted[1] <= RACE_WINDOW_S and self._fits(landing.card, [self.lifted[0]]):
            return Verdict(Ruling.UNSURE, Reason.PILE_CHANGED)
        if doubt := self._doubt(landing, targets, buried):
            return Verdict(Ruling.UNSURE, doubt)
        beaten_by = self._beaten_by(landing, landing.card)
        if beaten_by is None and self._meant_for_a_joker(landing):
            return Verdict(Ruling.UNSURE, Reason.JOKER)
        if beaten_by is None and self._top_may_be_imagined(landing.card):
            return Verdict(Ruling.UNSURE, Reason.PILE_UNREAD)
        if beaten_by is None:
            return Verdict(Ruling.ILLEGAL)
        if beaten_by.verdict and landing.seat is not None and beaten_by.landing.seat is landing.seat:
            return Verdict(Ruling.UNSURE, Reason.SEAT_UNCLEAR)  # Nobody races against themselves.
        return Verdict(Ruling.TOO_LATE)

    def _targets(self, height: int) -> list[PileCard]:
        """What may be played on when the pile is this high: its top card, and on down to the last good one."""
        targets = []
        for lying in map(self.cards.__getitem__, reversed(range(height))):
            targets.append(lying)
            if lying.good or (len(targets) > 1 and not lying.rejected):
                break
        return targets

    def _fits(self, card: Card, targets: list[PileCard]) -> bool:
        ends = targets[:1] + targets[-1:]
        return any(lying.landing.card and self.rules.fits(card, lying.landing.card) for lying in ends)

    def _doubt(self, landing: Landing, targets: list[PileCard], buried: int) -> Reason | None:
        """What keeps a card that does not fit from being rejected, if anything does."""
        if not landing.sure:
            return Reason.UNREAD
        if landing.hidden_s >= TWO_VISITS_S:
            return Reason.PILE_HIDDEN
        if landing.doubt:
            return Reason(landing.doubt)
        if self.lifted and self.lifted[0].landing.card == JOKER and landing.t - self.lifted[1] <= RACE_WINDOW_S:
            return Reason.JOKER
        if self.lifted and self.lifted[0].good:
            return Reason.PILE_UNREAD  # Players seldom take back a good card, so it may well still be there.
        if not all((lying.good or lying.rejected) and lying.landing.sure and lying.landing.card for lying in targets):
            return Reason.PILE_UNREAD
        if landing.origin is Origin.UNSEEN:
            return Reason.ARRIVAL_UNSEEN
        seen_before = not landing.virtual and buried >= self.rules.decks
        return Reason.SEEN_BEFORE if seen_before else None

    def _top_may_be_imagined(self, card: Card) -> bool:
        """The top card was never seen to arrive, and this one would be good without it."""
        unseen = self.cards[-1].verdict is not None and self.cards[-1].landing.origin is Origin.UNSEEN
        return unseen and self._fits(card, self._targets(len(self.cards) - 1))

    def _beaten_by(self, landing: Landing, card: Card) -> PileCard | None:
        """The card that took the place which this one was meant for."""
        rivals = ((self.cards[height], self._targets(height)) for height in self._raced(landing))
        return next((rival for rival, under in rivals if not rival.rejected and self._fits(card, under)), None)

    def _meant_for_a_joker(self, landing: Landing) -> bool:
        return any(lying.landing.card == JOKER for height in self._raced(landing) for lying in self._targets(height))

    def _raced(self, landing: Landing) -> Iterator[int]:
        """The heights of the cards that landed while this one was on its way, from the top down."""
        set_off = landing.t if landing.set_off is None else max(landing.set_off, landing.t - LONGEST_FLIGHT_S)
        since = min(landing.t - RACE_WINDOW_S, set_off)
        return takewhile(lambda height: self.cards[height].landed_by >= since, reversed(range(len(self.cards))))
