"""Writes headers and entries to the tables, and reads them back as they were."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import Connection, Row, insert, select

from matchlog import tables
from matchlog.codec import Record
from matchlog.forms import CallForm, EntryForm, HeaderForm, InputForm
from matchlog.names import names_at, seat_players
from matchlog.records import Entry, Header
from referee.calls import Call
from referee.inputs import Input

_INPUT: TypeAdapter[InputForm] = TypeAdapter(InputForm)

Sheet = Row[Any]
"""A row of `tables.sheets`."""


def find_sheet(connection: Connection, id: str) -> Sheet | None:
    return connection.execute(select(tables.sheets).where(tables.sheets.c.id == id)).first()


def sheets_of(connection: Connection, match: int) -> Sequence[Sheet]:
    sheets = tables.sheets
    return connection.execute(select(sheets).where(sheets.c.match == match).order_by(sheets.c.number)).all()


def begin_match(connection: Connection, header: Header) -> int:
    form = HeaderForm.model_validate(header)
    fields = {name: getattr(form, name) for name in ("id", "started", "kind", "computer", "level")}
    made = connection.execute(insert(tables.matches), fields | {"rules": form.rules.text()})
    rows = [{"match": made.lastrowid, "seat": seat, "practice": form.kind.is_practice} for seat in form.rules.seats]
    connection.execute(insert(tables.seats), rows)
    people = {seat: form.names[seat] for seat in form.rules.seats if seat in form.names and seat != form.computer}
    seat_players(connection, made.lastrowid, people)
    return made.lastrowid


def begin_sheet(connection: Connection, header: Header, match: int, *, imported: bool = False) -> Sheet:
    """Names are kept in the players' table alone, where they can be changed and deleted."""
    nameless = HeaderForm.model_validate(replace(header, names={}))
    fields = {"id": nameless.id, "match": match, "header": nameless.text(), "imported": imported}
    connection.execute(insert(tables.sheets), fields)
    return connection.execute(select(tables.sheets).where(tables.sheets.c.id == nameless.id)).one()


def add_entries(connection: Connection, sheet: Sheet, entries: Sequence[Entry]) -> list[Entry]:
    """Returns those that were new. What is already stored stays as it is."""
    if not entries:
        return []
    stored = tables.entries.c
    known = set(
        connection.scalars(
            select(stored.number).filter_by(sheet=sheet.number).where(stored.number >= entries[0].number)
        )
    )
    fresh = [entry for entry in entries if entry.number not in known]
    rows: dict[Any, list[dict[str, object]]] = defaultdict(list)
    for form in map(EntryForm.model_validate, fresh):
        rows[tables.entries].append({"sheet": sheet.number, "number": form.number, "now": form.now})
        within = {"sheet": sheet.number, "entry": form.number}
        for place, item in enumerate(form.inputs):
            rows[tables.inputs].append(within | {"place": place, "json": item.text()})
        for place, call in enumerate(form.calls):
            rows[tables.calls].append(within | {"place": place, "deal": call.deal, "json": call.text()})
    for table, values in rows.items():
        connection.execute(insert(table), values)
    return fresh


def read_header(sheet: Sheet) -> Header:
    """With no names."""
    return HeaderForm.model_validate_json(sheet.header).value()


def read_calls(connection: Connection, sheet: Sheet, deal: int | None = None) -> list[Call]:
    """In the order in which they were made."""
    calls = tables.calls.c
    query = select(calls.json).where(calls.sheet == sheet.number).order_by(calls.entry, calls.place)
    texts = connection.scalars(query if deal is None else query.where(calls.deal == deal))
    return [CallForm.model_validate_json(text).value() for text in texts]


def read_record(connection: Connection, sheet: Sheet) -> Record:
    told: dict[int, list[Input]] = defaultdict(list)
    said: dict[int, list[Call]] = defaultdict(list)
    for row in connection.execute(select(tables.inputs).filter_by(sheet=sheet.number).order_by("entry", "place")):
        told[row.entry].append(_INPUT.validate_json(row.json).value())
    for row in connection.execute(select(tables.calls).filter_by(sheet=sheet.number).order_by("entry", "place")):
        said[row.entry].append(CallForm.model_validate_json(row.json).value())
    rows = connection.execute(select(tables.entries).filter_by(sheet=sheet.number).order_by("number"))
    entries = tuple(Entry(row.number, row.now, tuple(told[row.number]), tuple(said[row.number])) for row in rows)
    return Record(replace(read_header(sheet), names=names_at(connection, sheet.match)), entries)
