"""Keeps the figures of deals, matches and players in step with the calls."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache

from sqlalchemy import Connection, Insert, Table, bindparam, delete, func, insert, select, update

from referee.deal.calls import Call, Event, Reason
from referee.deal.score import result_of
from speedref.matchlog.edits.outcomes import EditedRecord
from speedref.matchlog.figures.ratings import outdate_ratings
from speedref.matchlog.figures.seat_figures import Figures, deal_figures
from speedref.matchlog.records import Entry
from speedref.matchlog.store.changes import note_change, note_matches
from speedref.matchlog.store.column_types import WHOLE, upsert_for
from speedref.matchlog.store.forms import CALL
from speedref.matchlog.store.record_rows import RecordRow, read_header, record_rows_of
from speedref.matchlog.store.schema import (
    SUMS,
    deals,
    figures,
    matches,
    players,
    rivalries,
    seats,
    stored_records,
    totals,
)

_SIGN = bindparam("sign", type_=WHOLE)
_PLAYERS = select(players.c.id)
_COUNTED = (seats.c.match == bindparam("match"), ~seats.c.practice, seats.c.player.in_(_PLAYERS))
_rival = seats.alias()
_SHARES = {
    totals: select(seats.c.player, _SIGN, *(seats.c[name] * _SIGN for name in ("won", "lost", *SUMS))).where(*_COUNTED),
    rivalries: select(seats.c.player, _rival.c.player, _SIGN, seats.c.won * _SIGN, _rival.c.won * _SIGN).where(
        *_COUNTED, _rival.c.match == seats.c.match, _rival.c.player != seats.c.player, _rival.c.player.in_(_PLAYERS)
    ),
}
"""What one match adds to each table."""
_SEAT_SUMS = (
    select(figures.c.seat, func.max(figures.c.longest_run), *(func.sum(figures.c[name]) for name in SUMS))
    .join(stored_records)
    .where(stored_records.c.match == bindparam("match"))
    .group_by(figures.c.seat)
)
_WINS = (
    select(deals.c.win)
    .join(stored_records)
    .where(stored_records.c.match == bindparam("match"), deals.c.win.is_not(None))
    .order_by(stored_records.c.place, deals.c.deal)
)
_SET_SEAT = update(seats).where(seats.c.match == bindparam("of_match"), seats.c.seat == bindparam("of_seat"))
_SET_MATCH = update(matches).where(matches.c.number == bindparam("of_match"))
_FORGET_DEAL = [
    delete(table).where(table.c.record == bindparam("record"), table.c.deal == bindparam("deal"))
    for table in (deals, figures)
]
_ADD_DEAL = insert(deals)
_ADD_FIGURES = insert(figures)


def add_to_totals(connection: Connection, numbers: Iterable[int], sign: int = 1) -> None:
    """Adds those matches to their players' totals and rivalries, or with a `sign` of -1 takes them out."""
    if rows := [{"match": number, "sign": sign} for number in numbers]:
        for table in _SHARES:
            connection.execute(_adding_to(table, connection.dialect.name), rows)
        outdate_ratings(connection, (row["match"] for row in rows))


@cache
def _adding_to(table: Table, dialect: str) -> Insert:
    """Returns the statement that adds one match's share to that table."""
    adding = upsert_for(dialect, table).from_select(list(table.c), _SHARES[table])
    sums = {column: column + adding.excluded[column.name] for column in table.c if not column.primary_key}
    return adding.on_conflict_do_update(index_elements=list(table.primary_key), set_=sums)


@contextmanager
def retallied(connection: Connection, *numbers: int) -> Iterator[None]:
    """Goes round any change to those matches. It takes them out of the players' totals, and puts back the rest."""
    add_to_totals(connection, numbers, -1)
    yield
    add_to_totals(connection, numbers)
    note_matches(connection, numbers)


def tally_entries(connection: Connection, record_row: RecordRow, added: Sequence[Entry]) -> None:
    """Brings the figures into line with entries that have just been stored."""
    if calls := [call for entry in added for call in entry.calls]:
        with retallied(connection, record_row.match):
            if all(call.event in (Event.SLAP, Event.STALL) and call.replaces is None for call in calls):
                _count_false_calls(connection, record_row, calls)
            else:
                figure_deals(connection, record_row, {call.deal for call in calls})
            score_match(connection, record_row.match)
    elif added:
        note_change(connection, record_row.id)


def _count_false_calls(connection: Connection, record_row: RecordRow, calls: Iterable[Call]) -> None:
    """Adds false calls to the fouls without reading the deal again, since presses can go on without end."""
    for call in calls:
        if call.reason is Reason.FALSE_CALL:
            own = update(figures).filter_by(record=record_row.number, deal=call.deal, seat=call.seat)
            connection.execute(own.values(fouls=figures.c.fouls + 1))


def figure_deals(connection: Connection, record_row: RecordRow, numbers: Iterable[int]) -> None:
    """Works out again what those deals come to, and stores their wins and figures."""
    at_table, record = read_header(record_row).rules.seats, EditedRecord(connection, record_row)
    for number in numbers:
        calls = record.settle(number)
        key = {"record": record_row.number, "deal": number}
        for forgetting in _FORGET_DEAL:
            connection.execute(forgetting, key)
        if calls:
            wins = (CALL.text(call) for call in calls if call.event is Event.WIN)
            connection.execute(_ADD_DEAL, key | {"win": next(wins, None)})
            rows = [key | {"seat": seat} | _as_sums(own) for seat, own in deal_figures(at_table, calls).items()]
            connection.execute(_ADD_FIGURES, rows)


def _as_sums(own: Figures) -> dict[str, int]:
    return {name: getattr(own, name) for name in ("cards", "longest_run", "races_won", "races_lost", "fouls")} | {
        "deals": 1,
        "deals_won": int(own.won),
        "playing_ms": round(own.seconds * 1000),
        "reactions": len(own.reactions),
        "reaction_ms": round(sum(own.reactions) * 1000),
    }


def score_match(connection: Connection, match: int) -> None:
    """Stores a match's score, winner and each seat's sums, from its deals. Call it within `retallied`."""
    parts = [read_header(record_row).rules for record_row in record_rows_of(connection, match)]
    rules, handicap = parts[0], any(len(set(map(part.dealt_to, part.seats))) > 1 for part in parts)
    wins = [CALL.read(text) for text in connection.scalars(_WINS, {"match": match})]
    result = result_of(rules, wins)
    sums = {seat: rest for seat, *rest in connection.execute(_SEAT_SUMS, {"match": match})}
    names = ("longest_run", *SUMS)
    rows = [
        dict(zip(names, sums.get(seat, [0] * len(names)), strict=True))
        | {"of_match": match, "of_seat": seat, "score": result.score[seat]}
        | {"won": int(result.winner is seat), "lost": int(result.winner not in (seat, None))}
        for seat in rules.seats
    ]
    connection.execute(_SET_SEAT, rows)
    connection.execute(_SET_MATCH, {"of_match": match, "winner": result.winner, "handicap": handicap})
