"""The state of play, as the pages are told it."""

from collections.abc import Iterable, Sequence

from referee.deal.calls import Call, Finding
from referee.deal.counts import Count
from referee.deal.referee import Referee
from referee.deal.score import result_of
from referee.rules import Rules
from speedref.matchlog.calls_to_check import calls_to_check
from speedref.matchlog.records import Header
from speedref.protocol.commentary import described
from speedref.protocol.match_setup import Setup
from speedref.protocol.messages import CallLine, Scoreboard, ScoreChange, SeatState
from speedref.refereeing.match_series import MatchSeries
from vision.detect.lettering import Lettering


def line_of(call: Call) -> CallLine:
    """A call with the words that describe it."""
    return CallLine(call=call.rounded(), text=described(call))


def scoreboard(
    header: Header,
    series: MatchSeries,
    calls: Iterable[Call],
    deck: Lettering,
    *,
    paused: bool,
    muted: bool,
    can_undo: bool,
    change: ScoreChange | None,
) -> Scoreboard:
    """The state of play, with those `calls` as its lines. Between deals it still shows how the last one ended."""
    match, rules = series.match, header.rules
    referee = match.referee if match else Referee(rules)
    win, standing = match and match.win, (match or referee).standing
    counts, question = (referee.latest_deal if win else referee.deal).counts, referee.deal.question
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
            score=standing.score[seat],
            stuck=seat in referee.deal.stuck,
        )
        for seat in rules.seats
    ]
    edited = referee.latest_number in referee.rescored
    finished = referee.ledger.standing(referee.latest_number) if win and not edited else []
    return Scoreboard(
        match=header.id if match else None,
        deal=referee.latest_number,
        phase=series.phase,
        winner=win.seat if win else None,
        champion=standing.winner,
        seats=seats,
        lines=[line_of(call) for call in calls],
        setup=Setup.of(header),
        practice=header.kind.is_practice,
        paused=paused,
        muted=muted,
        deck=deck,
        can_undo=can_undo,
        question=question.seat if question else None,
        change=change,
        edited=edited,
        to_check=calls_to_check(finished, referee.standing_input),
    )


def score_change(rules: Rules, before: Sequence[Finding | None], after: Sequence[Finding | None]) -> ScoreChange | None:
    """The first difference between two lists of a match's wins. `before` has only the deals that were finished."""
    for deal, (old, new) in enumerate(zip(before, after, strict=False), 1):
        if result_of(rules, [old]) != result_of(rules, [new]) or (old and old.seat) != (new and new.seat):
            winner, was_winner = (win.seat if win else None for win in (new, old))
            return ScoreChange(
                deal=deal, winner=winner, was_winner=was_winner, was_score=result_of(rules, before).score
            )
    return None
