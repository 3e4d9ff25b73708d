"""How many cards each seat has left, worked out from what lies on the piles."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise

from referee.calls import Ruling
from referee.cards import KING, Seat
from referee.pile import TWO_VISITS_S, Lying, Verdict
from referee.rules import Rules


@dataclass(frozen=True)
class Count:
    """A best guess, and the range that the truth lies in."""

    best: int
    low: int
    high: int


def counted(rules: Rules, stacks: Iterable[list[Lying]], found_more: Mapping[Seat, int]) -> dict[Seat, Count]:
    """`found_more` is how many cards a seat turned out to have when it was thought to have none."""
    gone: Counter[Seat | None] = Counter()
    doubtful: Counter[Seat | None] = Counter()
    maybe_paired: Counter[Seat | None] = Counter()
    maybe_missed = 0
    for stack in stacks:
        played_over = False
        for under, lying in reversed(list(pairwise(stack[:1] + stack))):
            played_over |= not lying.rejected
            if lying.verdict is None or not played_over:
                continue
            gone[lying.landing.seat] += 1
            maybe_paired[lying.landing.seat] += _may_top_a_pair(lying, under)
            # A card that was played over may be dug out unseen, and an unsure one may yet go back.
            doubtful[lying.landing.seat] += lying.verdict.ruling is not Ruling.LEGAL
            maybe_missed += lying.verdict.ruling is Ruling.UNSURE and lying.landing.hidden_s >= TWO_VISITS_S
    known = {seat: rules.dealt_to(seat) - gone[seat] for seat in rules.seats}
    best = {seat: cards + found_more.get(seat, 0) for seat, cards in known.items()}
    miscredited = sum(found_more.values())
    for _ in range(gone[None]):  # The guess that is least likely to hand somebody a win.
        best[max(best, key=best.__getitem__)] -= 1
    return {
        seat: Count(
            max(best[seat], 0),
            # A card that one seat turned out still to have may have been played by another.
            max(cards - gone[None] - maybe_missed - maybe_paired[seat] - miscredited + found_more.get(seat, 0), 0),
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
