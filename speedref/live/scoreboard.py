"""The state of play, as the pages are told it."""

from typing import Literal

from dashboard.messages import Line, Scoreboard, SeatState
from dashboard.setup import Setup
from matchlog.codec import call_fields
from matchlog.records import Header
from referee.calls import Call
from referee.counts import Count
from speedref.commentary import described
from speedref.live.evening import Evening
from vision.lettering import Lettering


def line_of(call: Call) -> Line:
    return Line(call=call_fields(call), text=described(call.finding))


def scoreboard(
    header: Header, evening: Evening, deck: Lettering, *, paused: bool, muted: bool, can_undo: bool
) -> Scoreboard:
    """Between deals it still shows how the last one ended."""
    match, rules = evening.match, header.rules
    win = match.win if match else None
    standing = match.referee.standing if match else None
    counts = match.referee.counts if match else {seat: Count(*[rules.dealt_to(seat)] * 3) for seat in rules.seats}
    if win and win.left:
        counts = {seat: Count(left, left, left) for seat, left in win.left.items()}
    seats = [
        SeatState(
            seat=seat,
            name=header.names.get(seat) or (f"Computer ({header.level})" if seat is header.computer else None),
            cards=counts[seat].best,
            low=counts[seat].low,
            high=counts[seat].high,
            dealt=rules.dealt_to(seat),
            score=standing.score[seat] if standing else 0,
            stuck=match is not None and seat in match.referee.deal.stuck,
        )
        for seat in rules.seats
    ]
    phase: Literal["waiting", "playing", "won", "asking", "abandoned"]
    if win:
        phase = "won" if win.seat else "asking"
    else:
        phase = "abandoned" if evening.disowned else "playing" if evening.dealt else "waiting"
    return Scoreboard(
        match=header.id if match else None,
        deal=match.deal if match else 1,
        phase=phase,
        winner=win.seat if win else None,
        champion=standing.winner if standing else None,
        seats=seats,
        lines=[line_of(call) for call in match.calls] if match else [],
        setup=Setup.of(rules, dict(header.names), family=bool(header.settings.get("family"))),
        practice=header.kind.is_practice,
        paused=paused,
        muted=muted,
        deck=deck,
        can_undo=can_undo,
    )
