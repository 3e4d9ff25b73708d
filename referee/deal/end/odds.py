"""The probability that each seat has won, from the counts and from the signs.

Each way in which the deal may have ended is a `Finale`: this seat went out with that card. Its weight is the
probability that the counts allow it, times the likelihood ratio of all that has happened since. The finales compete
with one other account, that everybody still has cards.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from referee.cards import Seat
from referee.deal.calls import Ruling
from referee.deal.counts import WRONG_SEAT, Counts
from referee.deal.end.signs import Seen, Sign, weight_of
from referee.deal.spent import Spent
from referee.deal.spread import at_least
from referee.rules import Finish

LATEST_CARDS = 8
"""The last card is looked for among so many, which leaves room for a loser's whole hand thrown in."""
UNSURE_LAST_CARD = 0.8
"""The probability that an unsure card was a good one."""
MISFIT_LAST_CARD = 0.002
"""The same for a card that does not seem to fit."""
UNSEEN_LAST_CARD = 0.003
"""The probability that the camera missed the last card altogether."""
LOST_COUNT = 1e-5
"""The probability that the counts are nonsense. It matters only once they allow nothing else."""
ANY_CARD_IS_LAST = LOST_COUNT / 20
"""The weight that a finale has then."""
TOO_FAINT = 1e-8
"""A finale whose signs weigh less than this is not worth the arithmetic."""
_CARDS = (Seen.GOOD_CARD, Seen.UNSURE_CARD, Seen.MISFIT, Seen.FLIP)


@dataclass(frozen=True)
class Finale:
    """One way in which the deal may have ended."""

    seat: Seat
    counts: Counts
    holding: int
    """How many cards the seat had by `counts`: 1 if they are from before its last card, or else 0."""
    last_card: Spent | None = None
    weight: float = 0.0


@dataclass(frozen=True)
class Odds:
    """The weights of all the accounts of the deal."""

    finales: Sequence[Finale]
    plays_on: float
    """The weight of everybody still having cards."""

    def of(self, seat: Seat | None) -> float:
        """The probability that this seat has won, or with None that anybody has."""
        total = self.plays_on + sum(finale.weight for finale in self.finales)
        return sum(finale.weight for finale in self.finales if seat in (finale.seat, None)) / total

    @property
    def likeliest(self) -> Seat | None:
        """The seat that is likeliest to have won, if any can have."""
        return max((finale.seat for finale in self.finales), key=self.of, default=None)

    def finale_of(self, seat: Seat) -> Finale | None:
        """The likeliest way in which that seat went out."""
        own = (finale for finale in self.finales if finale.seat is seat)
        return max(own, key=lambda finale: finale.weight, default=None)


def odds_of(counts: Counts, signs: Sequence[Sign], slapped: Sequence[tuple[Sign, Counts]], uncounted: float) -> Odds:
    """The odds by the deal's own way of finishing.

    `slapped` has each slap among the signs, with the counts at that moment. `uncounted` is the weight that a finale
    has whatever the counts say, if cards may have been played while nobody watched.
    """
    anyway = max(uncounted, ANY_CARD_IS_LAST)
    if counts.rules.finish is Finish.SLAP:
        return _by_slap(slapped, signs, anyway)
    finales = [*_by_seen_card(counts, signs, anyway), *_by_unseen_card(counts, signs, anyway)]
    nearest = min(counts.left, key=counts.left.__getitem__)
    return Odds(finales, at_least(counts.holds(nearest, rivals_in=True), 1) + LOST_COUNT)


def _by_seen_card(counts: Counts, signs: Sequence[Sign], anyway: float) -> Iterator[Finale]:
    places = {sign.input: place for place, sign in enumerate(signs)}
    for after in islice(counts.history(), LATEST_CARDS):
        card, before = after.entry, after.before
        if not (isinstance(card, Spent) and card.verdict and before and card.landing.id in places):
            continue
        since = signs[places[card.landing.id] + 1 :]
        doubted = MISFIT_LAST_CARD if card.must_go_back else UNSURE_LAST_CARD
        good = 1.0 if card.verdict.ruling is Ruling.LEGAL else doubted
        least_share = 0.0 if card.seat_is_certain else WRONG_SEAT / (len(counts.rules.seats) - 1)
        for seat, share in card.seat_probabilities(counts.rules.seats).items():
            weight = good * max(share, least_share) * weight_of(since, seat, card.landing.t)
            if weight > TOO_FAINT:
                one_left = before.holds(seat, rivals_in=True).get(1, 0.0) + anyway
                yield Finale(seat, before, 1, card, weight * one_left)


def _by_unseen_card(counts: Counts, signs: Sequence[Sign], anyway: float) -> Iterator[Finale]:
    latest = max((place for place, sign in enumerate(signs) if sign.seen in _CARDS), default=-1)
    since = signs[latest + 1 :]
    for seat in counts.rules.seats if since else ():
        if seat not in counts.told and (weight := UNSEEN_LAST_CARD * weight_of(since, seat, since[0].t)):
            one_left = counts.holds(seat, rivals_in=True).get(1, 0.0) + anyway
            yield Finale(seat, counts, 1, None, weight * one_left)


def _by_slap(slapped: Sequence[tuple[Sign, Counts]], signs: Sequence[Sign], anyway: float) -> Odds:
    """The first slap by a seat that is out wins, so each slap counts only if those before it were false."""
    finales, all_false = [], 1.0
    for slap, counts in slapped:
        since = signs[signs.index(slap) :]
        this_false = 1.0
        for seat in [slap.seat] if slap.seat else counts.rules.seats:
            holds = counts.holds(seat, rivals_in=False)
            unseen = 0.0 if seat in counts.told else UNSEEN_LAST_CARD * holds.get(1, 0.0)
            out = min(max(1 - at_least(holds, 1), 0.0) + unseen + anyway, 1 - LOST_COUNT)
            finales.append(Finale(seat, counts, 0, None, all_false * out * weight_of(since, seat, slap.t)))
            this_false *= 1 - out
        all_false = max(all_false * this_false, LOST_COUNT**2)
    return Odds(finales, all_false)
