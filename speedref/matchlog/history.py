"""Finds matches and lays one out. A page of a list costs the same however long the log is."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby
from typing import Any

from sqlalchemy import Connection, Row, func, select

from referee.deal.calls import win_among
from referee.deal.ledger import Ledger
from referee.rules import HOUSE_RULES
from speedref.matchlog.editing import find_match
from speedref.matchlog.figures import cards_left
from speedref.matchlog.forms import RULES, RulesForm
from speedref.matchlog.record_store import read_calls, read_header, record_rows_of
from speedref.matchlog.records import Kind
from speedref.matchlog.replay_store import ReplayStore
from speedref.matchlog.schema import matches, players, seats
from speedref.matchlog.summaries import (
    Change,
    DealDetail,
    LoggedCall,
    MatchDetail,
    MatchSummary,
    Performance,
    SeatSummary,
)


@dataclass(frozen=True, kw_only=True)
class MatchFilter:
    player: int | None = None
    since: datetime | None = None
    """In UTC, like `before`."""
    before: datetime | None = None


def find_matches(
    connection: Connection, search: MatchFilter, limit: int | None, below: int | None = None
) -> Sequence[Row[Any]]:
    """The last to arrive first. `below` is the `number` of the previous page's last match."""
    query, number = select(matches), matches.c.number
    if search.player is not None:
        number = seats.c.match
        query = query.join(seats).where(seats.c.player == search.player).group_by(number)
    dated = [matches.c.started >= search.since] if search.since else []
    dated += [matches.c.started < search.before] if search.before else []
    if dated:
        # Dates nearly follow arrival, so this spares a walk past every newer match.
        first, last = connection.execute(
            select(func.min(matches.c.number), func.max(matches.c.number)).where(*dated)
        ).one()
        if first is None:
            return []
        below = min(below or last + 1, last + 1)
        query = query.where(*dated, number >= first)
    if below is not None:
        query = query.where(number < below)
    return connection.execute(query.order_by(number.desc()).limit(limit)).all()


def summaries(connection: Connection, found: Sequence[Row[Any]]) -> list[MatchSummary]:
    seated: dict[int, dict[str, Row[Any]]] = defaultdict(dict)
    numbers = [match.number for match in found]
    for row in connection.execute(select(seats, players.c.name).outerjoin(players).where(seats.c.match.in_(numbers))):
        seated[row.match][row.seat] = row
    return [_summary(match, seated[match.number]) for match in found]


def _summary(match: Row[Any], seated: dict[str, Row[Any]]) -> MatchSummary:
    rules = RULES.read(match.rules)
    rows = [seated[seat] for seat in rules.seats]
    return MatchSummary(
        id=match.id,
        title=match.title,
        started=match.started.replace(tzinfo=UTC),
        kind=match.kind,
        practice=Kind(match.kind).is_practice,
        level=match.level,
        format=RulesForm.of(rules).match,
        winner=match.winner,
        deals=rows[0].deals,
        seconds=rows[0].playing_ms / 1000,
        seats=[
            SeatSummary(
                seat=row.seat,
                player=row.player,
                name=row.name,
                computer=row.seat == match.computer,
                score=row.score,
                figures=Performance.of(row._mapping),
            )
            for row in rows
        ],
    )


def match_summary(connection: Connection, id: str) -> MatchSummary:
    return summaries(connection, [find_match(connection, id)])[0]


def match_detail(connection: Connection, replay_store: ReplayStore, id: str) -> MatchDetail:
    match = find_match(connection, id)
    deals: list[DealDetail] = []
    for record_row in record_rows_of(connection, match.number):
        rules, ledger = read_header(record_row).rules, Ledger(read_calls(connection, record_row))
        moments = replay_store.moments(connection, record_row.id, ledger)
        for number, group in groupby(ledger.standing(), lambda call: call.deal):
            calls = list(group)
            changes = [(ledger.made[c.replaces], c) for c in ledger.by_deal[number] if c.replaces in ledger.made]
            win = win_among(calls)
            logged = [
                LoggedCall(**vars(call.rounded()), cards_left=left, replay=moments.get(call.id))
                for call, left in zip(calls, cards_left(rules, calls), strict=True)
            ]
            deal = DealDetail(
                number=len(deals) + 1,
                match=record_row.id,
                winner=win.seat if win else None,
                dealt={seat: rules.dealt_to(seat) for seat in rules.seats},
                calls=logged,
                corrections=[Change(was=was.rounded(), now=now.rounded()) for was, now in changes],
            )
            deals.append(deal)
    rules = RULES.read(match.rules)
    house_rules = [str(field.title) for name, field in HOUSE_RULES.items() if getattr(rules, name) != field.default]
    return MatchDetail(
        match=summaries(connection, [match])[0],
        rules=RulesForm.of(rules),
        house_rules=house_rules,
        piles=rules.piles,
        deals=deals,
    )
