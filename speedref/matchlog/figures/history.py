"""Finds matches. A page of a list costs the same however long the log is."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, bindparam, select, tuple_

from referee.rules import Rules
from speedref.matchlog.errors import DamagedMatch, stored_match
from speedref.matchlog.figures.summaries import MatchSummary, Performance, SeatSummary
from speedref.matchlog.records import Kind
from speedref.matchlog.store.column_types import NO_DATE
from speedref.matchlog.store.forms import RulesForm
from speedref.matchlog.store.record_rows import find_match, read_rules, record_rows_of
from speedref.matchlog.store.schema import matches, players, seats
from speedref.matchlog.store.soundness import damaged_among

_AN_ID = re.compile(r"[\w-]+")
_SEATED = select(seats, players.c.name).outerjoin(players).where(seats.c.match.in_(bindparam("numbers")))


@dataclass(frozen=True, kw_only=True)
class MatchFilter:
    """Which matches to list. What is left out does not narrow it."""

    player: int | None = None
    since: datetime | None = None
    """In UTC, like `before`."""
    before: datetime | None = None


def find_matches(
    connection: Connection, search: MatchFilter, limit: int | None, below: tuple[datetime, int] | None = None
) -> Sequence[Row[Any]]:
    """A page of matches, the last to be played first. `below` is the `started` and `number` that the last ended on."""
    query, started, number = select(matches), matches.c.started, matches.c.number
    if search.player is not None:
        started, number = seats.c.started, seats.c.match
        twin = seats.alias()  # An import can seat one player twice.
        again = select(twin).where(twin.c.match == number, twin.c.player == seats.c.player, twin.c.seat < seats.c.seat)
        query = query.join(seats).where(seats.c.player == search.player, ~again.exists())
    if search.since:
        query = query.where(started >= search.since)
    if search.before:
        query = query.where(started < search.before)
    if below:
        query = query.where(tuple_(started, number) < below)
    return connection.execute(query.order_by(started.desc(), number.desc()).limit(limit)).all()


def summaries(connection: Connection, found: Sequence[Row[Any]]) -> list[MatchSummary]:
    """The summary of each match. Each is checked, and one that is damaged is marked."""
    numbers = [match.number for match in found]
    seated, damaged = _seated(connection, numbers), damaged_among(connection, numbers)
    listed = []
    for match in found:
        try:
            summary = _summary(match, seated[match.number])
            summary.damaged = match.number in damaged
        except DamagedMatch:
            summary = _what_is_left(connection, match, seated[match.number])
        listed.append(summary)
    return listed


def match_summary(connection: Connection, id: str) -> MatchSummary:
    """One summary, without the check of its calls. Raises `DamagedMatch` if even this much cannot be read."""
    match = find_match(connection, id)
    return _summary(match, _seated(connection, [match.number])[match.number])


def _seated(connection: Connection, numbers: Sequence[int]) -> dict[int, dict[str, Row[Any]]]:
    seated: dict[int, dict[str, Row[Any]]] = defaultdict(dict)
    for row in connection.execute(_SEATED, {"numbers": numbers}):
        seated[row.match][row.seat] = row
    return seated


@stored_match()
def _summary(match: Row[Any], seated: dict[str, Row[Any]]) -> MatchSummary:
    rules = read_rules(match)
    rows = [seated[seat] for seat in rules.seats]
    if NO_DATE in (match.started, *(row.started for row in rows)) or not _AN_ID.fullmatch(match.id):
        raise DamagedMatch
    return MatchSummary(
        id=match.id,
        title=match.title,
        started=match.started,
        kind=match.kind,
        practice=Kind(match.kind).is_practice,
        level=match.level,
        format=RulesForm.of(rules).match,
        winner=match.winner,
        handicap=match.handicap,
        deals=rows[0].deals,
        seconds=rows[0].playing_ms / 1000,
        seats=[_seat_summary(match, row) for row in rows],
    )


def _seat_summary(match: Row[Any], row: Row[Any]) -> SeatSummary:
    return SeatSummary(
        seat=row.seat,
        player=row.player,
        name=row.name,
        computer=row.seat == match.computer,
        score=row.score,
        figures=Performance.of(row._mapping),
    )


def _what_is_left(connection: Connection, match: Row[Any], seated: dict[str, Row[Any]]) -> MatchSummary:
    """The summary of a damaged match: enough to tell which it was, and to delete it."""
    ids = [match.id, *(record_row.id for record_row in record_rows_of(connection, match.number))]
    readable = []
    for row in seated.values():
        with suppress(ValueError):
            readable.append(_seat_summary(match, row))
    return MatchSummary(
        id=next(filter(_AN_ID.fullmatch, ids), match.id),
        title=match.title,
        started=min([match.started, *(row.started for row in seated.values())]),
        kind=match.kind if match.kind in tuple(Kind) else Kind.TABLE,
        practice=any(row.practice for row in seated.values()),
        level=match.level,
        format=RulesForm.of(Rules()).match,
        winner=None,
        handicap=match.handicap,
        deals=max((seat.figures.deals for seat in readable), default=0),
        seconds=0,
        seats=readable,
        damaged=True,
    )
