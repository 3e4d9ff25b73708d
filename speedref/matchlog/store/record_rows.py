"""Writes headers and entries to the tables, and reads them back as they were."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, Row, bindparam, insert, select

from referee.deal.calls import Call
from referee.deal.inputs import Input
from referee.rules import Rules
from speedref.matchlog.errors import NotInLog, stored_match
from speedref.matchlog.records import ENTRY, HEADER, Entry, Header, Record
from speedref.matchlog.store import schema
from speedref.matchlog.store.forms import CALL, INPUT, RULES
from speedref.matchlog.store.seat_names import names_at, present_names, seat_players

RecordRow = Row[Any]
"""A row of `schema.stored_records`."""

_records = schema.stored_records.c
_entries = schema.entries.c
_inputs = schema.inputs.c
_calls = schema.calls.c
_RECORD = select(schema.stored_records).where(_records.id == bindparam("id"))
_MATCH_OF_RECORD = select(schema.matches).join(schema.stored_records).where(_records.id == bindparam("id"))
_DELETED = select(schema.deleted).where(schema.deleted.c.record_id == bindparam("id"))
_RECORDS_OF_MATCH = select(schema.stored_records).where(_records.match == bindparam("match")).order_by(_records.place)
_ENTRIES = select(schema.entries).where(_entries.record == bindparam("record")).order_by(_entries.number)
_ENTRIES_FROM = select(_entries.number).where(
    _entries.record == bindparam("record"), _entries.number >= bindparam("first")
)
_INPUTS = (
    select(_inputs.json, _inputs.entry)
    .where(_inputs.record == bindparam("record"))
    .order_by(_inputs.entry, _inputs.place)
)
_CALLS = (
    select(_calls.json, _calls.entry).where(_calls.record == bindparam("record")).order_by(_calls.entry, _calls.place)
)
_CALLS_OF_DEAL = _CALLS.where(_calls.deal == bindparam("deal"))
_ADD_TO = {table: insert(table) for table in (schema.entries, schema.inputs, schema.calls)}


def find_record_row(connection: Connection, id: str) -> RecordRow | None:
    """Returns the row of the record with that id, if the log has it."""
    return connection.execute(_RECORD, {"id": id}).first()


def find_match(connection: Connection, id: str) -> Row[Any]:
    """Returns the row of the match that has a record with that id, or raises `NotInLog`."""
    of_record = connection.execute(_MATCH_OF_RECORD, {"id": id}).first()
    if row := of_record or connection.execute(select(schema.matches).filter_by(id=id)).first():
        return row
    raise NotInLog("there is no such match: it may have been deleted")


def is_deleted(connection: Connection, id: str) -> bool:
    """Says whether a record with that id has been deleted."""
    return connection.scalar(_DELETED, {"id": id}) is not None


def record_rows_of(connection: Connection, match: int) -> Sequence[RecordRow]:
    """Returns the records of the match with that number, in the order of play."""
    return connection.execute(_RECORDS_OF_MATCH, {"match": match}).all()


def begin_match(connection: Connection, header: Header) -> int:
    """Adds a match with its seats and players, and returns its number. A former name leads to its player."""
    header = HEADER.checked(header)
    fields = {name: getattr(header, name) for name in ("id", "started", "kind", "computer", "level")}
    fields |= {"rules": RULES.text(header.rules), "handicap": False}
    number: int = connection.execute(insert(schema.matches).returning(schema.matches.c.number), fields).scalar_one()
    seated = {"match": number, "started": header.started, "practice": header.kind.is_practice}
    connection.execute(insert(schema.seats), [seated | {"seat": seat} for seat in header.rules.seats])
    people = {
        seat: header.names[seat] for seat in header.rules.seats if seat in header.names and seat != header.computer
    }
    seat_players(connection, number, present_names(connection, people))
    return number


def begin_record_row(connection: Connection, header: Header, match: int, *, imported: bool = False) -> RecordRow:
    """Adds a record to the end of a match. Its names are kept in the players' table, where they can be changed."""
    nameless = replace(header, names={})
    fields = {"id": nameless.id, "match": match, "header": HEADER.text(nameless), "imported": imported}
    fields["place"] = next_place(connection, match)
    return connection.execute(insert(schema.stored_records).returning(schema.stored_records), fields).one()


def next_place(connection: Connection, match: int) -> int:
    """Returns the place after a match's last record."""
    return max((row.place + 1 for row in record_rows_of(connection, match)), default=0)


def add_entries(connection: Connection, record_row: RecordRow, entries: Sequence[Entry]) -> list[Entry]:
    """Stores a record's entries, and returns those that were new. What is already stored stays as it is."""
    if not entries:
        return []
    known = set(connection.scalars(_ENTRIES_FROM, {"record": record_row.number, "first": entries[0].number}))
    fresh = [entry for entry in entries if entry.number not in known]
    rows: dict[Any, list[dict[str, object]]] = defaultdict(list)
    for entry in map(ENTRY.checked, fresh):
        rows[schema.entries].append({"record": record_row.number, "number": entry.number, "now": entry.now})
        within = {"record": record_row.number, "entry": entry.number}
        for place, item in enumerate(entry.inputs):
            rows[schema.inputs].append(within | {"place": place, "json": INPUT.text(item)})
        for place, call in enumerate(entry.calls):
            rows[schema.calls].append(within | {"place": place, "deal": call.deal, "json": CALL.text(call)})
    for table, values in rows.items():
        connection.execute(_ADD_TO[table], values)
    return fresh


@stored_match()
def read_rules(match: Row[Any]) -> Rules:
    """Returns the rules of a row of `schema.matches`."""
    return RULES.read(match.rules)


@stored_match()
def read_header(record_row: RecordRow) -> Header:
    """Returns the stored header, without the players' names."""
    return HEADER.read(record_row.header)


@stored_match()
def read_calls(connection: Connection, record_row: RecordRow, deal: int | None = None) -> list[Call]:
    """Returns a record's calls, or one deal's, in the order in which they were made."""
    texts = connection.scalars(_CALLS if deal is None else _CALLS_OF_DEAL, {"record": record_row.number, "deal": deal})
    return [CALL.read(text) for text in texts]


@stored_match()
def read_record(connection: Connection, record_row: RecordRow) -> Record:
    """Returns a whole record, with the players' names as they are now."""
    told: dict[int, list[Input]] = defaultdict(list)
    said: dict[int, list[Call]] = defaultdict(list)
    key = {"record": record_row.number}
    for row in connection.execute(_INPUTS, key):
        told[row.entry].append(INPUT.read(row.json))
    for row in connection.execute(_CALLS, key):
        said[row.entry].append(CALL.read(row.json))
    rows = connection.execute(_ENTRIES, key)
    entries = tuple(Entry(row.number, row.now, tuple(told[row.number]), tuple(said[row.number])) for row in rows)
    return Record(replace(read_header(record_row), names=names_at(connection, record_row.match)), entries)
