"""How many cards each seat has left: a tally of the cards credited to it, and how far out that may be.

A tally can be out in two ways. In a mix-up, a card that was credited to one seat was played by another, so the total
stays right. In a slip, a card was missed, invented or misdealt, so the total is out too. The camera notices some of
each, and those widen the range that the players are shown. There is always room for others that it did not notice.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import permutations, takewhile

from referee.cards import Seat
from referee.deal.spent import Spent
from referee.deal.spread import EXACT, Spread, at_least, largest_likely, maybe, negated, poisson, summed
from referee.rules import Rules

WRONG_SEAT = 0.01
"""For each card, the probability that the camera is sure of its seat and wrong."""
MISSED = 0.002
"""For each card, the probability that the camera misses it and leaves no sign of that."""
INVENTED = 0.001
"""For each card, the probability that the camera is sure of it and it was never played."""
MISDEALT = 0.0005
"""For each card dealt, the probability of one too many, and also of one too few."""
RANGE_TAIL = 0.04
"""The range that is shown has every count that the noticed doubts reach with this probability."""
UNSURE_SEAT = 0.1
"""From this probability of a noticed mix-up, a tally rests on an unsure seat. Small doubts add up to less in a deal."""
FAR_FROM_OUT = 5
"""In cards. A seat that has more, whatever doubts were noticed, is not out, and its tally is taken as it stands."""
RIVAL_SHARES_ERROR = 0.4
"""When the players mend one count, the probability that another is out the other way."""

Pair = tuple[Seat, Seat]
"""The seat that a card was credited to, and the seat that may have played it."""


@dataclass(frozen=True)
class Count:
    """A best guess, and the range that the truth is likely to lie in."""

    best: int
    low: int
    high: int


@dataclass(frozen=True)
class Mended:
    """The players have counted a seat's cards, and found `more` than its tally."""

    seat: Seat
    more: int


@dataclass(frozen=True, eq=False)
class Counts:
    """The counts just after one entry. Each points to those before, so a checkpoint needs only the latest."""

    rules: Rules
    left: Mapping[Seat, int]
    """The cards dealt, less those credited. It is below zero if a seat was credited with too many."""
    entry: Spent | Mended | None = None
    credited: Seat | None = None
    """The seat that this entry's card was taken from, if it counts as gone."""
    before: "Counts | None" = field(default=None, repr=False)
    noticed_mixups: Mapping[Pair, Spread] = field(default_factory=dict)
    noticed_slips: Mapping[Seat, Spread] = field(default_factory=dict)
    """The change that they make to the seat's cards left."""
    open_to_mixup: Mapping[Pair, int] = field(default_factory=dict)
    """How many cards could have been mixed up unnoticed."""
    open_to_slip: Mapping[Seat, int] = field(default_factory=dict)
    """How many cards the camera has credited to the seat."""
    recounted: frozenset[Seat] = frozenset()
    """Seats whose cards the players have counted, which rules out a misdeal."""
    told: frozenset[Seat] = frozenset()
    """Seats whose cards are told to the referee and not seen, such as the computer's. Their tallies are exact."""

    @classmethod
    def dealt(cls, rules: Rules) -> "Counts":
        """Returns the counts before any card has been played."""
        return cls(rules, rules.dealt)

    def after(self, entry: Spent | Mended) -> "Counts":
        """The counts with one more entry."""
        following = replace(self, entry=entry, credited=None, before=self)
        return following._with_card(entry) if isinstance(entry, Spent) else following._with_recount(entry)

    def history(self) -> Iterator["Counts"]:
        """These counts, and those after each earlier entry, latest first."""
        counts = self
        while counts.before:
            yield counts
            counts = counts.before

    def spent(self, id: int) -> Spent | None:
        """The entry for that landing."""
        entries = (counts.entry for counts in self.history())
        return next((entry for entry in entries if isinstance(entry, Spent) and entry.landing.id == id), None)

    def amended(self, old: Spent, new: Spent | None) -> "Counts":
        """The counts with `new` in place of an entry that they have, or without that entry."""
        counts, later = self, []
        while counts.before and counts.entry is not old:
            later.append(counts.entry)
            counts = counts.before
        counts = counts.before or counts
        for entry in filter(None, [new, *reversed(later)]):
            counts = counts.after(entry)
        return counts

    @cached_property
    def shown(self) -> dict[Seat, Count]:
        """Each seat's tally, with the range that the noticed doubts give it."""
        shown = {}
        for seat, left in self.left.items():
            mixups = [self._noticed_mixup(seat, rival) for rival in self.rivals(seat)]
            error = summed(self.noticed_slips.get(seat, EXACT), *mixups)
            fewer, more = largest_likely(negated(error), RANGE_TAIL), largest_likely(error, RANGE_TAIL)
            best = min(max(left, 0), self.rules.dealt_to(seat))
            # A tally that has passed zero was wrong once, so it stays in doubt by one.
            shown[seat] = Count(best, max(best - fewer, 0), best + max(more, left < 0))
        return shown

    @property
    def just_counted(self) -> dict[Seat, int]:
        """The cards left of each seat that the players have counted since the last card was credited."""
        since = takewhile(lambda counts: counts.credited is None, self.history())
        return {one.entry.seat: self.left[one.entry.seat] for one in since if isinstance(one.entry, Mended)}

    def rivals(self, seat: Seat) -> list[Seat]:
        """Returns the other seats."""
        return [other for other in self.rules.seats if other is not seat]

    def has_unsure_seat(self, seat: Seat) -> bool:
        """Whether the camera has noticed that a card which is credited to that seat may well be a rival's."""
        mixups = (self.noticed_mixups.get((seat, rival), EXACT) for rival in self.rivals(seat))
        return at_least(summed(*mixups), 1) >= UNSURE_SEAT

    def mixup(self, seat: Seat, rival: Seat) -> Spread:
        """The change that mix-ups with that rival make to a seat's cards left. The rival's changes the other way."""
        return self._mixups[seat, rival]

    def slip(self, seat: Seat) -> Spread:
        """The change that slips make to a seat's cards left."""
        if seat in self.told:
            return EXACT
        dealt = 0 if seat in self.recounted else self.rules.dealt_to(seat)
        return summed(self.noticed_slips.get(seat, EXACT), _unnoticed_slip(dealt, self.open_to_slip.get(seat, 0)))

    def holds(self, seat: Seat, *, rivals_in: bool) -> Spread:
        """The probability of each number of cards left. With `rivals_in`, of that and of every rival having some."""
        if self.shown[seat].low > FAR_FROM_OUT:
            return {self.left[seat]: 1.0}
        errors = [self.slip(seat)]
        for rival in self.rivals(seat):
            mixup = self.mixup(seat, rival)
            if rivals_in:
                with_others = [self.mixup(rival, other) for other in self.rivals(rival) if other is not seat]
                own_error = summed(self.slip(rival), *with_others)
                needed = 1 - self.left[rival]
                mixup = {change: share * at_least(own_error, needed + change) for change, share in mixup.items()}
            errors.append(mixup)
        return {self.left[seat] + error: share for error, share in summed(*errors).items()}

    @cached_property
    def _mixups(self) -> dict[Pair, Spread]:
        mixups: dict[Pair, Spread] = {}
        for seat, rival in permutations(self.rules.seats, 2):
            if (rival, seat) in mixups:
                mixups[seat, rival] = negated(mixups[rival, seat])
                continue
            own, theirs = (self.open_to_mixup.get(pair, 0) for pair in ((seat, rival), (rival, seat)))
            unnoticed = EXACT if self.told & {seat, rival} else _unnoticed_mixup(own, theirs, self._to_each_rival)
            mixups[seat, rival] = summed(self._noticed_mixup(seat, rival), unnoticed)
        return mixups

    @property
    def _to_each_rival(self) -> float:
        return WRONG_SEAT / (len(self.rules.seats) - 1)

    def _noticed_mixup(self, seat: Seat, rival: Seat) -> Spread:
        if self.told & {seat, rival}:
            return EXACT
        own, theirs = (self.noticed_mixups.get(pair, EXACT) for pair in ((seat, rival), (rival, seat)))
        return summed(own, negated(theirs))

    def _with_card(self, spent: Spent) -> "Counts":
        landing, shares = spent.landing, spent.seat_probabilities(self.rules.seats)
        seen = [seat for seat in self.rules.seats if seat not in self.told] or self.rules.seats
        # Between equally likely seats, this is the guess that is least likely to hand somebody a win.
        seat = landing.seat or max(seen, key=lambda seat: (shares[seat], self.left[seat]))
        slips = dict(self.noticed_slips)
        own_error = maybe(1, 1 - spent.gone) if spent.counted else maybe(-1, spent.gone)
        slips[seat] = summed(slips.get(seat, EXACT), own_error, maybe(-1, spent.own_card_under))
        for anybody in seen if spent.any_card_under else ():
            slips[anybody] = summed(slips.get(anybody, EXACT), maybe(-1, spent.any_card_under / len(seen)))
        if not spent.counted:
            return replace(self, noticed_slips=slips)
        mixups, open_to_mixup = dict(self.noticed_mixups), dict(self.open_to_mixup)
        for rival in () if spent.seat_is_certain else self.rivals(seat):
            open_to_mixup[seat, rival] = open_to_mixup.get((seat, rival), 0) + 1
            noticed = maybe(1, round(shares[rival] - self._to_each_rival, 3))
            mixups[seat, rival] = summed(mixups.get((seat, rival), EXACT), noticed)
        return replace(
            self,
            left={**self.left, seat: self.left[seat] - 1},
            credited=seat,
            noticed_mixups=mixups,
            noticed_slips=slips,
            open_to_mixup=open_to_mixup,
            open_to_slip={**self.open_to_slip, seat: self.open_to_slip.get(seat, 0) + 1},
            told=self.told | {seat} if landing.virtual or landing.known else self.told,
        )

    def _with_recount(self, mended: Mended) -> "Counts":
        seat, rivals = mended.seat, self.rivals(mended.seat)
        shared = maybe(-mended.more, RIVAL_SHARES_ERROR / len(rivals))
        uncounted = [rival for rival in rivals if rival not in self.just_counted]
        return replace(
            self,
            left={**self.left, seat: self.left[seat] + mended.more},
            noticed_mixups={pair: spread for pair, spread in self.noticed_mixups.items() if seat not in pair},
            noticed_slips={rival: summed(self.noticed_slips.get(rival, EXACT), shared) for rival in uncounted},
            open_to_mixup={pair: cards for pair, cards in self.open_to_mixup.items() if seat not in pair},
            open_to_slip={**self.open_to_slip, seat: 0},
            recounted=self.recounted | {seat},
        )


@lru_cache(maxsize=1024)
def _unnoticed_mixup(own_cards: int, rival_cards: int, chance: float) -> Spread:
    return summed(poisson(own_cards * chance), negated(poisson(rival_cards * chance)))


@lru_cache(maxsize=1024)
def _unnoticed_slip(dealt: int, credited: int) -> Spread:
    more = poisson(dealt * MISDEALT + credited * INVENTED)
    fewer = poisson(dealt * MISDEALT + credited * MISSED)
    return summed(more, negated(fewer))
