"""The score of a match, as a fold over the wins of its deals."""

from dataclasses import dataclass

from referee.cards import Seat
from referee.deal.calls import Finding
from referee.rules import Rules


@dataclass(frozen=True)
class Standing:
    score: dict[Seat, int]
    """Deals won, or points."""
    winner: Seat | None = None


def standing_after(rules: Rules, before: Standing | None, win: Finding | None) -> Standing:
    """The deal after a won match starts the next one. A deal that nobody won changes nothing."""
    score = dict(before.score) if before and not before.winner else dict.fromkeys(rules.seats, 0)
    if win is None or win.seat is None or win.left is None:
        return Standing(score)
    gain, target = (sum(win.left.values()), rules.points) if rules.points else (1, rules.best_of // 2 + 1)
    score[win.seat] += gain
    return Standing(score, win.seat if score[win.seat] >= target else None)
