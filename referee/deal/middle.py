"""The piles of one deal taken together, and what is found as cards land on them, leave them and are reshuffled."""

from collections import Counter
from collections.abc import Iterator

from referee.cards import Card, Seat
from referee.deal.calls import Event, Finding, Key, Reason, Ruling
from referee.deal.inputs import Landing, Lift, Origin, Reshuffle
from referee.deal.pile import TOGETHER_S, Lying, Pile, Verdict
from referee.rules import Rules


class Middle:
    """`flips` are the ids of the landings that are flips. What it finds goes into `findings`."""

    def __init__(self, rules: Rules, flips: set[int], findings: dict[Key, Finding]) -> None:
        self.flips, self._findings = flips, findings
        self.piles = [Pile(rules) for _ in range(rules.piles)]
        self.begun = False
        self.played: Counter[Seat | None] = Counter()
        """Every try, good or not, so it is never less than what a seat has got rid of."""
        self._reshuffled: list[list[Lying]] = []
        self._spare_cards = rules.spare_cards

    @property
    def stacks(self) -> list[list[Lying]]:
        """What lies on the piles, and what lay on them before each reshuffle."""
        return [*self._reshuffled, *(pile.cards for pile in self.piles)]

    @property
    def tops(self) -> list[Lying]:
        return [pile.cards[-1] for pile in self.piles if pile.cards]

    def is_flip(self, landing: Landing) -> bool:
        return landing.id in self.flips or not self.piles[landing.pile].cards

    def proves_reshuffle(self, flip: Landing) -> bool:
        """The spare piles were used up, and this card was buried."""
        return bool(self.piles[flip.pile].cards) and self._spare_cards <= 0 and flip.card in self._buried()

    def flip(self, landing: Landing) -> None:
        self._spare_cards -= bool(self.piles[landing.pile].cards)
        self._lay(Lying(landing))
        # It shares its key with the play that it may first have been taken for, so that the one corrects the other.
        self._findings[Event.PLAY, landing.id] = Finding(Event.FLIP, landing.t, landing.pile, card=landing.card)

    def verdict(self, landing: Landing) -> Verdict:
        return self.piles[landing.pile].verdict(landing, buried=self._buried())

    def play(self, landing: Landing, verdict: Verdict) -> None:
        cards = self.piles[landing.pile].cards
        if not landing.overruled and (shared := _shared_verdict(cards[-1], landing, verdict)):
            verdict = shared
            if not cards[-1].landing.overruled:
                self._lay(Lying(cards.pop().landing, shared))
        self._lay(Lying(landing, verdict))
        self.played[landing.seat] += 1

    def find(self, lift: Lift) -> Lying | None:
        """The card that it takes, if that is still on a pile."""
        return next((lying for pile in self.piles for lying in pile.cards if lying.landing.id == lift.landing), None)

    def take_back(self, lying: Lying, lift: Lift) -> None:
        landing = lying.landing
        pile = self.piles[landing.pile]
        pile.cards, pile.lifted = [other for other in pile.cards if other is not lying], (lying, lift.t)
        self._findings[Event.TAKEBACK, lift.id] = Finding(Event.TAKEBACK, lift.t, landing.pile, card=landing.card)

    def reshuffle(self, reshuffle: Reshuffle) -> None:
        for pile in self.piles:
            kept = max((height for height, lying in enumerate(pile.cards) if not lying.rejected), default=0)
            under, pile.cards = pile.cards[:kept], pile.cards[kept:]
            self._spare_cards += len(under)
            if under:  # The flip on top counts for nobody, and marks every card under it as gone.
                self._reshuffled.append([*under, Lying(under[-1].landing)])
        self._findings[Event.RESHUFFLE, reshuffle.id] = Finding(Event.RESHUFFLE, reshuffle.t)

    def _buried(self) -> Iterator[Card | None]:
        """Lazy, since most rulings never ask."""
        return (lying.landing.card for pile in self.piles for lying in pile.cards if lying.out_of_the_deck)

    def _lay(self, lying: Lying) -> None:
        landing, verdict = lying.landing, lying.verdict
        pile = self.piles[landing.pile]
        if verdict and (landing.let_go or lying.good):
            self._findings[Event.PLAY, landing.id] = Finding(
                Event.PLAY,
                landing.t,
                landing.pile,
                landing.seat,
                landing.card,
                pile.top,
                verdict.ruling,
                verdict.reason,
            )
        pile.cards.append(lying)
        pile.lifted, self.begun = None, True


def _shared_verdict(under: Lying, landing: Landing, verdict: Verdict) -> Verdict | None:
    """For two cards that are judged as one: a dead heat, or two put down together."""
    first = under.landing
    if under.verdict is None or Reason.JOKER in (under.verdict.reason, verdict.reason):
        return None
    if landing.tied and verdict.ruling is Ruling.TOO_LATE:
        return Verdict(Ruling.UNSURE, Reason.DEAD_HEAT)
    one_hand = landing.seat is not None and landing.seat is first.seat and landing.t - first.t <= TOGETHER_S
    if one_hand and all(one.sure and one.let_go and one.origin is Origin.HAND for one in (first, landing)):
        return Verdict(Ruling.ILLEGAL, Reason.TWO_CARDS)
    return None
