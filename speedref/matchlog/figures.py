"""How each seat played in a deal, from its calls alone."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

from referee.cards import Seat
from referee.deal.calls import Call, Event, Finding, Reason, Ruling, win_among
from referee.deal.referee import standing_calls
from referee.rules import Rules

SLOWEST_REACTION_S = 8.0
"""The hand is unseen. After this long, the player was more likely waiting for a card than looking for one."""


@dataclass
class Figures:
    won: bool = False
    seconds: float = 0.0
    """From the first flip to the win, or to the last card if nobody has won."""
    cards: int = 0
    """Played and not rejected."""
    reactions: list[float] = field(default_factory=list)
    """Seconds from a flip or another seat's card to the legal card on it, with no play of one's own between."""
    longest_run: int = 0
    """Cards in a row, with no flip and no other seat's card between."""
    races_won: int = 0
    races_lost: int = 0
    fouls: int = 0
    """Illegal cards and false calls of "Speed!"."""


def standing(calls: Iterable[Call]) -> list[Call]:
    """Like `standing_calls`, for a match that may lack some of its pages."""
    known: set[int | None] = set()
    mended = []
    for call in calls:
        mended.append(call if call.replaces in known else replace(call, replaces=None))
        known.discard(call.replaces)
        known.add(call.id)
    return standing_calls(mended)


def deal_figures(seats: Sequence[Seat], calls: Iterable[Call]) -> dict[Seat, Figures]:
    """`calls` are one deal's, in the order in which they were made. Corrections are applied here."""
    stood = standing(calls)
    win = win_among(stood)
    landed = [call.finding.t for call in stood if call.finding.event in (Event.FLIP, Event.PLAY)]
    seconds = max((win.t if win else max(landed)) - min(landed), 0.0) if landed else 0.0
    figures: dict[Seat | None, Figures] = defaultdict(Figures)
    tops: dict[int | None, Finding] = {}
    last_played: dict[Seat | None, float] = {}
    runner, run = None, 0
    for finding in (call.finding for call in stood):
        own, top = figures[finding.seat], tops.get(finding.pile)
        if finding.event is Event.FLIP:
            tops[finding.pile], run = finding, 0
        elif finding.ruling is Ruling.ILLEGAL or finding.reason is Reason.FALSE_CALL:
            own.fouls += 1
        elif finding.ruling is Ruling.TOO_LATE:
            own.races_lost += 1
            if top and top.seat is not finding.seat:
                figures[top.seat].races_won += 1
        elif finding.event is Event.PLAY:
            answers = top and top.seat is not finding.seat and last_played.get(finding.seat, top.t) <= top.t
            if top and answers and finding.ruling is Ruling.LEGAL and finding.t - top.t <= SLOWEST_REACTION_S:
                own.reactions.append(finding.t - top.t)
            runner, run = finding.seat, run + 1 if runner is finding.seat else 1
            own.cards, own.longest_run = own.cards + 1, max(own.longest_run, run)
            tops[finding.pile], last_played[finding.seat] = finding, finding.t
    return {seat: replace(figures[seat], won=win is not None and win.seat is seat, seconds=seconds) for seat in seats}


def cards_left(rules: Rules, calls: Sequence[Call]) -> list[dict[Seat, int]]:
    """Each seat's count after each of one deal's standing calls. A rejected card counts once it is played over."""
    piles: dict[int | None, list[Finding]] = defaultdict(list)
    placed: Counter[Seat | None] = Counter()
    counts, final = [], dict[Seat, int]()
    for finding in (call.finding for call in calls):
        pile = piles[finding.pile]
        if finding.event in (Event.FLIP, Event.PLAY):
            pile.append(finding)
            placed[finding.seat] += 1
        elif finding.event is Event.TAKEBACK:
            heights = (height for height in reversed(range(len(pile))) if pile[height].card == finding.card)
            if (height := next(heights, None)) is not None:
                placed[pile.pop(height).seat] -= 1
        elif finding.event is Event.WIN:
            final = dict(finding.left or {})
        going_back = Counter(lying.seat for pile in piles.values() for lying in takewhile(_rejected, reversed(pile)))
        counts.append(
            {seat: max(rules.dealt_to(seat) - placed[seat] + going_back[seat], 0) for seat in rules.seats} | final
        )
    return counts


def _rejected(finding: Finding) -> bool:
    return finding.ruling is not None and finding.ruling.rejects
