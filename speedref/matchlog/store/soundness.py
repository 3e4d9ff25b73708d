"""Finds the matches that have a damaged row, quickly enough for each page of a list."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Column, Connection, Double, Integer, Select, Table, bindparam, func, or_, select

from speedref.matchlog.edits.forms import EDIT, OUTCOME
from speedref.matchlog.records import HEADER
from speedref.matchlog.store.column_types import KeptCount, KeptReal
from speedref.matchlog.store.drill_tries import DRILL_TRY
from speedref.matchlog.store.forms import CALL, INPUT, Form
from speedref.matchlog.store.schema import (
    calls,
    deals,
    drill_tries,
    edits,
    entries,
    figures,
    inputs,
    outcomes,
    ratings,
    seats,
    stored_records,
)

MOST_REMEMBERED = 20_000
"""How many sound texts are remembered, in about a megabyte."""
_JSON: dict[Any, Form[Any]] = {
    stored_records.c.header: HEADER,
    inputs.c.json: INPUT,
    calls.c.json: CALL,
    edits.c.json: EDIT,
    outcomes.c.json: OUTCOME,
    deals.c.win: CALL,
    drill_tries.c.json: DRILL_TRY,
}
"""How to read each column that holds JSON."""
_NUMBERED = (seats, ratings, stored_records, entries, inputs, calls, deals, figures, edits, outcomes, drill_tries)
"""The tables whose numbers are checked."""
_sound: set[int] = set()
"""The hashes of texts that have been read before, since reading them is what takes the time."""


def _matches_with_rows_in(table: Table) -> Select[Any]:
    """Returns a query for those of the matches, given as `numbers`, that have a row in that table."""
    rows, match = (table, table.c.match) if "match" in table.c else (table.join(stored_records), stored_records.c.match)
    return select(match).select_from(rows).where(match.in_(bindparam("numbers"))).group_by(match)


def _texts_in(column: Column[str]) -> Select[Any, str]:
    """Returns a query for each match's texts in that column, a line for each."""
    lines = func.aggregate_strings(column, "\n")
    return _matches_with_rows_in(column.table).add_columns(lines).where(column.is_not(None))


def _matches_with_text_for_a_number_in(table: Table) -> Select[Any]:
    """Returns a query for the matches that have such a row in that table. In SQLite, text sorts after every number."""
    numeric = (column for column in table.c if isinstance(column.type, Integer | Double | KeptCount | KeptReal))
    return _matches_with_rows_in(table).where(or_(*(column >= func.char() for column in numeric)))


_WITH_RECORDS = _matches_with_rows_in(stored_records)
_TEXTS = [(_texts_in(column), form) for column, form in _JSON.items()]
_WITH_TEXT_FOR_A_NUMBER = [_matches_with_text_for_a_number_in(table) for table in _NUMBERED]


def damaged_among(connection: Connection, numbers: Sequence[int]) -> set[int]:
    """Returns the numbers of those matches that have a damaged row, or have lost all of their records."""
    whole = connection.scalars(_WITH_RECORDS, {"numbers": numbers})
    return set(numbers) - set(whole) | {*_with_bad_json(connection, numbers), *_with_bad_numbers(connection, numbers)}


def _with_bad_json(connection: Connection, numbers: Sequence[int]) -> Iterator[int]:
    """Yields those with text that cannot be read."""
    if len(_sound) > MOST_REMEMBERED:
        _sound.clear()
    for query, form in _TEXTS:
        for match, lines in connection.execute(query, {"numbers": numbers}):
            if (key := hash((form, lines))) not in _sound:
                try:
                    for line in (lines or "").split("\n"):
                        form.read(line)
                    _sound.add(key)
                except ValueError:
                    yield match


def _with_bad_numbers(connection: Connection, numbers: Sequence[int]) -> Iterator[int]:
    """Yields those with text in a column of numbers, which only SQLite allows."""
    if connection.dialect.name == "sqlite":
        for query in _WITH_TEXT_FOR_A_NUMBER:
            yield from connection.scalars(query, {"numbers": numbers})
