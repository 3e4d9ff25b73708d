"""How many cards each seat has left, worked out from what lies on the piles."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from referee.calls import Reason, Ruling
from referee.cards import Seat
from referee.pile import Lying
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
    maybe_missed = 0
    for stack in stacks:
        played_over = False
        for lying in reversed(stack):
            played_over |= not lying.rejected
            if lying.verdict is None or not played_over:
                continue
            gone[lying.landing.seat] += 1
            # A card that was played over may be dug out unseen, and an unsure one may yet go back.
            doubtful[lying.landing.seat] += lying.verdict.ruling is not Ruling.LEGAL
            maybe_missed += lying.verdict.reason is Reason.PILE_HIDDEN
    known = {seat: rules.dealt_to(seat) - gone[seat] for seat in rules.seats}
    best = {seat: cards + found_more.get(seat, 0) for seat, cards in known.items()}
    for _ in range(gone[None]):  # The guess that is least likely to hand somebody a win.
        best[max(best, key=best.__getitem__)] -= 1
    return {
        seat: Count(
            max(best[seat], 0),
            max(cards - gone[None] - maybe_missed, 0),
            # A count that was wrong once is never certain again.
            max(cards + found_more.get(seat, 0), 0) + doubtful[seat] + (seat in found_more),
        )
        for seat, cards in known.items()
    }
