"""The piles of one deal taken together, and what is found as cards land on them, leave them and are reshuffled."""

from dataclasses import replace
from itertools import zip_longest

from referee.cards import Card, Seat
from referee.deal.calls import Event, Finding, Reason, Ruling
from referee.deal.counts import Counts, Mended
from referee.deal.findings import Findings
from referee.deal.flips import LULL_S
from referee.deal.inputs import Doubt, Landing, Lift, Origin, Recount, Reshuffle
from referee.deal.pile import TOGETHER_S, Pile, PileCard, Verdict
from referee.deal.spent import Spent
from referee.rules import Rules

ONE_HAND_S = 0.35
"""One hand cannot lay a card, fetch another and lay that in less time than this."""
CLASH = 0.8
"""The probability that one of two cards which came quicker than that has the wrong seat."""


class Middle:
    """Lays the cards, and keeps the counts in step with them.

    `flips` are the ids of the landings that are flips. What it finds goes into `findings`.
    """

    def __init__(self, rules: Rules, flips: set[int], findings: Findings) -> None:
        self._rules, self.flips, self._findings = rules, flips, findings
        self.piles = [Pile(rules) for _ in range(rules.piles)]
        self.counts = Counts.dealt(rules)
        self.begun = False
        self.began_unseen = False
        """The piles were found face up, so any number of cards may have been played before."""
        self.part_unseen = False
        """Cards landed while the table was not watched."""
        self.good_cards = 0
        """How many have been played."""
        self._spare_cards = rules.spare_cards
        self._latest_flips: tuple[Landing, ...] = ()
        """Those that the next flip may be a twin of."""
        self._latest_play: Landing | None = None
        self._clashes: dict[Seat, int] = {}
        """For each seat that has seemed too quick for one hand, the landing that was first blamed."""

    @property
    def tops(self) -> list[PileCard]:
        """The top card of each pile that has one."""
        return [pile.cards[-1] for pile in self.piles if pile.cards]

    def is_flip(self, landing: Landing) -> bool:
        """Whether that card was turned up and not played, as a pile's first always is."""
        return landing.id in self.flips or not self.piles[landing.pile].cards

    def proves_reshuffle(self, flip: Landing) -> bool:
        """Whether the spare piles were used up, and this card was buried."""
        return bool(self.piles[flip.pile].cards) and self._spare_cards <= 0 and self._buried(flip.card) > 0

    def flip(self, landing: Landing) -> None:
        """Lays a card that has been turned up."""
        pile = self.piles[landing.pile]
        self._spare_cards -= bool(pile.cards)
        self.began_unseen |= landing.found and not pile.cards
        self._count_if_lone(landing)
        self._lay(landing, None)
        # It shares its key with the play that it may first have been taken for, so that the one corrects the other.
        self._findings[Event.PLAY, landing.id] = Finding(Event.FLIP, landing.t, landing.pile, card=landing.card)

    def verdict(self, landing: Landing) -> Verdict:
        """Returns the ruling on a card that is about to be played."""
        return self.piles[landing.pile].verdict(landing, buried=self._buried(landing.card))

    def play(self, landing: Landing, verdict: Verdict) -> Verdict:
        """Lays a card. It returns the verdict, which is another if the card shares one with the card under it."""
        pile = self.piles[landing.pile]
        if not landing.overruled and (shared := _shared_verdict(under := pile.cards[-1], landing, verdict)):
            verdict = shared
            if not under.landing.overruled:
                self._uncount(under.landing)
                pile.cards = pile.cards[:-1]
                self._rule(under.landing, shared)
        self._rule(landing, verdict)
        if verdict.reason is not Reason.TWO_CARDS:
            self._note_clash(landing)
        self._latest_play = landing
        self.good_cards += verdict.ruling is Ruling.LEGAL
        self.part_unseen |= landing.doubt is Doubt.NOT_WATCHED
        return verdict

    def find(self, lift: Lift) -> PileCard | None:
        """The card that it takes, if that is still on a pile. It is usually near the top."""
        layers = zip_longest(*(reversed(pile.cards) for pile in self.piles))
        return next((lying for layer in layers for lying in layer if lying and lying.landing.id == lift.landing), None)

    def take_back(self, lying: PileCard, lift: Lift) -> None:
        """Takes a card off its pile and out of the counts, and notes the takeback."""
        landing = lying.landing
        pile = self.piles[landing.pile]
        height = next(height for height in reversed(range(len(pile.cards))) if pile.cards[height] is lying)
        pile.remove(height, height + 1)
        self._uncount(landing)
        self._note_covered(pile)
        self._latest_flips = tuple(flip for flip in self._latest_flips if flip is not landing)
        pile.lifted = lying, lift.t
        self._findings[Event.TAKEBACK, lift.id] = Finding(Event.TAKEBACK, lift.t, landing.pile, card=landing.card)

    def reshuffle(self, reshuffle: Reshuffle) -> None:
        """Makes spare cards of those that lie under the tops."""
        for pile in self.piles:
            under = max(pile.staying - 1, 0)
            self._spare_cards += under
            pile.remove(0, under)
        self._findings[Event.RESHUFFLE, reshuffle.id] = Finding(Event.RESHUFFLE, reshuffle.t)

    def recount(self, recount: Recount) -> None:
        """Takes the players' word for how many cards a seat has."""
        self.counts = self.counts.after(Mended(recount.seat, recount.left - self.counts.left[recount.seat]))

    def _buried(self, card: Card | None) -> int:
        return sum(top.buried[card] for top in self.tops)

    def _rule(self, landing: Landing, verdict: Verdict) -> None:
        pile, ruling = self.piles[landing.pile], verdict.ruling
        if landing.let_go or ruling is Ruling.LEGAL:
            self._findings[Event.PLAY, landing.id] = Finding(
                Event.PLAY, landing.t, landing.pile, landing.seat, landing.card, pile.top, ruling, verdict.reason
            )
        self.counts = self.counts.after(Spent(landing, verdict, pile.top))
        self._lay(landing, verdict)

    def _lay(self, landing: Landing, verdict: Verdict | None) -> None:
        pile = self.piles[landing.pile]
        pile.lay(landing, verdict)
        pile.lifted, self.begun = None, True
        self._note_covered(pile)

    def _uncount(self, landing: Landing) -> None:
        if spent := self.counts.spent(landing.id):
            self.counts = self.counts.amended(spent, None)

    def _note_covered(self, pile: Pile) -> None:
        """Brings up to date which of the cards near the top, other than good ones, lie under a card that will stay."""
        staying = 0
        for lying in reversed(pile.cards):
            spent = None if lying.good else self.counts.spent(lying.landing.id)
            if spent and spent.covered != bool(staying):
                self.counts = self.counts.amended(spent, replace(spent, covered=bool(staying)))
            staying += not (spent and spent.must_go_back)
            if staying > 1:
                return

    def _count_if_lone(self, flip: Landing) -> None:
        """A flip that fits and has no twin could be a play, until a twin comes."""
        recent = tuple(other for other in self._latest_flips if flip.t - other.t < LULL_S)
        twins, top = [other for other in recent if other.pile != flip.pile], self.piles[flip.pile].top
        for twin in twins:
            if twin.seat:
                self._uncount(twin)
        if flip.seat and flip.card and top and self._rules.fits(flip.card, top) and not twins:
            self.counts = self.counts.after(Spent(flip, None, top))
        self._latest_flips = (*recent, flip)

    def _note_clash(self, landing: Landing) -> None:
        """If the camera gave one seat two cards too quickly for one hand, doubts the seat of one of them.

        A seat that does it again plays with both hands, or faster than most, and is doubted no more.
        """
        earlier, seat = self._latest_play, landing.seat
        if not (seat and earlier and earlier.seat is seat and landing.t - earlier.t < ONE_HAND_S):
            return
        if seat in self._clashes:
            if (first := self.counts.spent(self._clashes[seat])) and first.clash:
                self.counts = self.counts.amended(first, replace(first, clash=0.0))
            return
        cards = filter(None, (self.counts.spent(one.id) for one in (earlier, landing) if one.seat_probabilities))
        suspects = [card for card in cards if not card.seat_is_certain]
        if counted := [card for card in suspects if card.counted]:
            blamed = min(counted, key=lambda card: card.seat_probabilities(self._rules.seats)[seat])
            # Half of the suspicion may fall on a card that goes back, and so changes no count.
            clash = CLASH * len(counted) / len(suspects)
            self.counts = self.counts.amended(blamed, replace(blamed, clash=clash))
            self._clashes = self._clashes | {seat: blamed.landing.id}


def _shared_verdict(under: PileCard, landing: Landing, verdict: Verdict) -> Verdict | None:
    """The verdict on two cards that are judged as one: a dead heat, or two put down together."""
    first = under.landing
    if under.verdict is None or Reason.JOKER in (under.verdict.reason, verdict.reason):
        return None
    if landing.tied and verdict.ruling is Ruling.TOO_LATE:
        return Verdict(Ruling.UNSURE, Reason.DEAD_HEAT)
    one_hand = landing.seat is not None and landing.seat is first.seat and landing.t - first.t <= TOGETHER_S
    if one_hand and all(one.sure and one.let_go and one.origin is Origin.HAND for one in (first, landing)):
        return Verdict(Ruling.ILLEGAL, Reason.TWO_CARDS)
    return None
