"""Calls in the players' own words."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from referee.cards import Seat
from referee.deal.calls import Call, Event, Finding, Reason, Ruling
from referee.deal.ledger import standing_calls

_RULINGS = {Ruling.LEGAL: "good", Ruling.ILLEGAL: "FOUL", Ruling.TOO_LATE: "too late", Ruling.UNSURE: "unsure"}
_REASONS = {
    Reason.TWO_CARDS: "two cards at once",
    Reason.DEAD_HEAT: "a dead heat",
    Reason.UNREAD: "could not read it",
    Reason.PILE_UNREAD: "not sure what it is on",
    Reason.PILE_CHANGED: "the card it was meant for had just been taken back",
    Reason.PLAY_MAY_BE_OVER: "the deal may have been over",
    Reason.PILE_HIDDEN: "the pile was hidden",
    Reason.ARRIVAL_UNSEEN: "did not see it arrive",
    Reason.SEAT_UNCLEAR: "not sure whose it is",
    Reason.JOKER: "jokers are not wild in this game",
    Reason.SEEN_BEFORE: "that card is already buried",
    Reason.OVERRULED: "as the players ruled",
    Reason.READY: "ready",
    Reason.FALSE_CALL: "a false call",
    Reason.SLAP: "by the slap",
    Reason.PLAY_STOPPED: "play has stopped",
    Reason.ASK_PLAYERS: "more than one seat may be out",
    Reason.ALL_STUCK: "everybody says so",
}


def clock(t: float) -> str:
    """
    >>> clock(59.999)
    '1:00.00'
    """
    minutes, hundredths = divmod(round(t * 100), 6000)
    return f"{minutes}:{hundredths / 100:05.2f}"


def _tally(numbers: Mapping[Seat, int] | None) -> str:
    return ", ".join(f"{seat} {number}" for seat, number in (numbers or {}).items())


def described(finding: Finding) -> str:
    who, card, pile = (finding.seat or "somebody").capitalize(), finding.card or "a card", f"pile {finding.pile}"
    match finding.event:
        case Event.PLAY:
            text = (
                f"{who} plays {card} on {finding.on or 'a card'}, {pile}: {_RULINGS[finding.ruling or Ruling.UNSURE]}"
            )
        case Event.FLIP:
            text = f"Flip: {card} on {pile}"
        case Event.TAKEBACK:
            text = f"Taken back: {card} from {pile}"
        case Event.SLAP:
            text = f"{who} slaps"
        case Event.WIN:
            text = f"{who} wins the deal. Cards left: {_tally(finding.left)}"
        case Event.MATCH:
            text = f"{who} wins the match: {_tally(finding.score)}"
        case Event.STALL:
            text = "Nobody seems able to play"
        case Event.RESHUFFLE:
            text = "The piles are reshuffled"
        case Event.DEAL:
            text = "A new deal"
        case Event.VOID:
            text = "That call is withdrawn"
    return f"{text} ({_REASONS[finding.reason]})" if finding.reason else text


def announced(call: Call, replaced: Call | None) -> str:
    if call.event is Event.VOID and replaced:
        return f"Withdrawn: {described(replaced)}"
    if call.event is Event.DEAL:
        return f"Deal {call.deal}"
    return ("Correction: " if replaced else "") + described(call)


def unfinished_deals(calls: Sequence[Call]) -> list[int]:
    standing = standing_calls(calls)
    return sorted({call.deal for call in standing} - {c.deal for c in standing if c.event is Event.WIN})


def summary(calls: Sequence[Call]) -> Iterator[str]:
    for deal, group in groupby(standing_calls(calls), lambda call: call.deal):
        findings = list(group)
        win = next((finding for finding in findings if finding.event is Event.WIN), None)
        yield f"Deal {deal}: {described(win) if win else 'unfinished'}"
        plays = Counter((finding.seat, finding.ruling) for finding in findings if finding.event is Event.PLAY)
        for seat in (*Seat, None):
            if counts := [f"{n} {word.lower()}" for ruling, word in _RULINGS.items() if (n := plays[seat, ruling])]:
                yield f"  {seat or 'unknown':7} {', '.join(counts)}"
        yield from (described(finding) for finding in findings if finding.event is Event.MATCH)
