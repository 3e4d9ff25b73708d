"""The latest signs at the table, kept as the cards, slaps and stops come."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from referee.cards import Seat
from referee.deal.calls import Ruling
from referee.deal.counts import Counts
from referee.deal.end.signs import CAMERA_SLAP, PAD_SLAP, Seen, Sign
from referee.deal.inputs import Input, Landing, Lift, Origin, Slap
from referee.deal.middle import Middle
from referee.deal.pile import RACE_WINDOW_S, PileCard, Verdict
from referee.deal.spent import Spent

SIGNS_KEPT = 24
"""A deal that has gone on for more signs than this did not end before them."""
MOST_REPEATS = 6
"""A longer run of like slaps says nothing new, and would push the cards out of the signs that are kept."""


@dataclass(frozen=True)
class Evidence:
    """The signs of who is out. Each method returns new evidence, so a checkpoint can keep the old."""

    signs: tuple[Sign, ...] = ()
    """In order of time."""
    slapped: tuple[tuple[Sign, Counts], ...] = ()
    """Each slap among the signs, with the counts at that moment."""
    moved_at: float = -math.inf
    """When a card last landed or was taken back."""

    def noting(self, sign: Sign) -> "Evidence":
        """Returns the evidence with that sign in its place, and without the oldest if there are then too many."""
        return self._keeping(sorted([*self.signs, sign], key=lambda one: one.t)[-SIGNS_KEPT:])

    def without(self, inputs: Collection[int]) -> "Evidence":
        """Returns the evidence as if those inputs had not come."""
        return self._keeping([sign for sign in self.signs if sign.input not in inputs])

    def with_card(self, landing: Landing, seen: Seen) -> "Evidence":
        """Returns the evidence with that card, as a sign of that kind."""
        pause_s = landing.t - self.moved_at
        sign = Sign(seen, landing.t, landing.id, landing.seat, landing.pile, set_off=landing.set_off, pause_s=pause_s)
        return replace(self.noting(sign), moved_at=landing.t)

    def with_lift(self, lying: PileCard, lift: Lift) -> "Evidence":
        """A good card that goes back was no play. Any other was a misfit, which shows that its seat had a card."""
        id = lying.landing.id
        signs = [replace(sign, seen=Seen.MISFIT) if sign.input == id else sign for sign in self.signs]
        return replace(self.without([id]) if lying.good else self._keeping(signs), moved_at=lift.t)

    def with_slap(self, slap: Slap, counts: Counts) -> "Evidence":
        """Returns the evidence with that slap, and with the counts at its moment."""
        sign = Sign(Seen.SLAP, slap.t, slap.id, slap.seat, weight=CAMERA_SLAP if slap.by_camera else PAD_SLAP)
        if self._is_mere_repeat(sign, counts):
            return self
        return replace(self, slapped=(*self.slapped, (sign, counts))).noting(sign)

    def has_slapped(self, seat: Seat, since: float) -> bool:
        """Whether that seat itself has. A shared pad speaks for nobody."""
        return any(slap.seat is seat and slap.t >= since for slap, _ in self.slapped)

    def rival_claims(self, winner: Seat, set_aside: Collection[int]) -> bool:
        """Whether a rival has slapped after a good card of theirs that was set aside, and so is not in the counts."""
        cards = (sign for sign in self.signs if sign.input in set_aside and sign.seen is Seen.GOOD_CARD)
        return any(card.seat and card.seat is not winner and self.has_slapped(card.seat, card.t) for card in cards)

    def leaves_two_out(self, counts: Counts) -> bool:
        """Whether the last two cards took two seats' tallies to zero, and no slap says which was really out.

        Either the loser laid their last card after the end, or the first tally was one short. A card that could not
        have been held back is the loser's, unless that seat alone slaps.
        """
        plays = [after for after in islice(counts.history(), SIGNS_KEPT) if after.credited][:2]
        out = [
            (after.credited, after.entry.landing.t)
            for after in plays
            if after.credited and isinstance(after.entry, Spent) and after.left[after.credited] == 0
        ]
        if len(out) < 2:
            return False
        (second, second_at), (first, first_at) = out
        if first is second or self.has_slapped(first, first_at):
            return False
        unstoppable = second_at - first_at <= RACE_WINDOW_S
        return unstoppable == self.has_slapped(second, first_at)

    @property
    def slap_could_be_of_two(self) -> bool:
        """Whether no slap has a seat, and two tallies were at zero by the first that found any there."""
        if any(slap.seat for slap, _ in self.slapped):
            return False
        seats_out = (sum(left <= 0 for left in counts.left.values()) for _, counts in self.slapped)
        return next(filter(None, seats_out), 0) > 1

    @property
    def ends_in_twin_flips(self) -> bool:
        """Whether the last two signs are flips on different piles."""
        latest = self.signs[-2:]
        return all(sign.seen is Seen.FLIP for sign in latest) and len({sign.pile for sign in latest}) > 1

    def _is_mere_repeat(self, slap: Sign, counts: Counts) -> bool:
        """Whether the latest signs, stops apart, are all this same slap, and no count has changed since the last."""
        latest = [one for one in self.signs if one.seen is not Seen.STOP][-MOST_REPEATS:]
        repeats = sum((one.seen, one.seat, one.weight) == (slap.seen, slap.seat, slap.weight) for one in latest)
        return repeats == MOST_REPEATS and bool(self.slapped) and self.slapped[-1][1] is counts

    def _keeping(self, signs: list[Sign]) -> "Evidence":
        return replace(self, signs=tuple(signs), slapped=tuple(one for one in self.slapped if one[0] in signs))


def seen_as(landing: Landing, verdict: Verdict | None) -> Seen:
    """The kind of sign that a card is. A flip has no verdict."""
    if verdict is None:
        return Seen.FLIP
    if verdict.is_misfit:
        return Seen.MISFIT if verdict.ruling.rejects else Seen.THROWN_IN
    plain = verdict.ruling is Ruling.LEGAL and landing.sure and landing.let_go
    return Seen.GOOD_CARD if plain else Seen.UNSURE_CARD


def seen_after_win(landing: Landing, set_aside: Sequence[Input], middle: Middle) -> Seen | None:
    """Returns what a card that comes after the win, and is not ruled on, is a sign of.

    A loser may show any card, so one that is in doubt is no sign.
    """
    if not (landing.let_go and landing.sure and landing.card):
        return None
    if landing.id in middle.flips:
        return Seen.FLIP
    if landing.origin is not Origin.HAND:
        return None
    pile, lifted = middle.piles[landing.pile], {item.landing for item in set_aside if isinstance(item, Lift)}
    since_win = (item for item in reversed(set_aside) if isinstance(item, Landing) and item.id not in lifted)
    top = next((other.card for other in since_win if other.pile == landing.pile), pile.top)
    return Seen.GOOD_CARD if top and pile.rules.fits(landing.card, top) else Seen.THROWN_IN
