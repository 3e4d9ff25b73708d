"""How many cards each seat has left, worked out from what lies on the piles."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from referee.cards import KING, Seat
from referee.deal.calls import Ruling
from referee.deal.flips import LULL_S
from referee.deal.inputs import Landing
from referee.deal.pile import TWO_VISITS_S, Lying, Verdict
from referee.rules import Rules


@dataclass(frozen=True)
class Count:
    """A best guess, and the range that the truth lies in."""

    best: int
    low: int
    high: int


def counted(rules: Rules, stacks: Sequence[list[Lying]], found_more: Mapping[Seat, int]) -> dict[Seat, Count]:
    """`found_more` is how many cards a seat turned out to have when it was thought to have none."""
    gone: Counter[Seat | None] = Counter()
    doubtful: Counter[Seat | None] = Counter()
    maybe_more: Counter[Seat | None] = Counter()
    maybe_missed = 0
    flips = [lying.landing for stack in stacks for lying in stack if lying.verdict is None]
    for stack in stacks:
        played_over = False
        for under, lying in reversed(list(pairwise(stack[:1] + stack))):
            played_over |= not lying.rejected
            if lying.verdict is None:
                maybe_more[lying.landing.seat] += _may_be_a_play(lying, under, flips, rules)
            if lying.verdict is None or not played_over:
                continue
            gone[lying.landing.seat] += 1
            maybe_more[lying.landing.seat] += _may_top_a_pair(lying, under)
            # A card that was played over may be dug out unseen, and an unsure one may yet go back.
            doubtful[lying.landing.seat] += lying.verdict.ruling is not Ruling.LEGAL
            maybe_missed += lying.verdict.ruling is Ruling.UNSURE and lying.landing.hidden_s >= TWO_VISITS_S
    known = {seat: rules.dealt_to(seat) - gone[seat] for seat in rules.seats}
    best = {seat: cards + found_more.get(seat, 0) for seat, cards in known.items()}
    for _ in range(gone[None]):  # The guess that is least likely to hand somebody a win.
        best[max(best, key=best.__getitem__)] -= 1
    # A card that one seat turned out still to have may have been played by another.
    anybodys = gone[None] + maybe_missed + sum(found_more.values())
    low = {seat: cards + found_more.get(seat, 0) - anybodys - maybe_more[seat] for seat, cards in known.items()}
    for seat in {lying.landing.seat for stack in stacks for lying in stack if lying.landing.virtual}:
        if seat is not None:  # The computer tells of its own cards, so none of them is missed.
            low[seat] = min(known[seat], best[seat])
    return {
        seat: Count(
            max(best[seat], 0),
            max(low[seat], 0),
            # A count that was wrong once is never certain again.
            max(cards + found_more.get(seat, 0), 0) + doubtful[seat] + (seat in found_more),
        )
        for seat, cards in known.items()
    }


def _may_top_a_pair(lying: Lying, under: Lying) -> bool:
    """Of a run of two put down together, the camera may see only the upper card: two steps from the pile."""
    card, on = lying.landing.card, under.landing.card
    plain_foul = lying.verdict == Verdict(Ruling.ILLEGAL) and under is not lying
    return plain_foul and card is not None and on is not None and (card.rank - on.rank) % KING in (0, 2, KING - 2)


def _may_be_a_play(flip: Lying, under: Lying, flips: Sequence[Landing], rules: Rules) -> bool:
    """A flip that fits and has no twin could be a play that came in over the spare pile."""
    card, on = flip.landing.card, under.landing.card
    fits = under is not flip and card is not None and on is not None and rules.fits(card, on)
    return fits and not any(twin.pile != flip.landing.pile and abs(twin.t - flip.landing.t) < LULL_S for twin in flips)
