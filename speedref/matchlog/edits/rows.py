"""Writes edits to their table, and reads them back."""

from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from speedref.matchlog.edits.forms import EDIT, Edit, SetDate, in_force
from speedref.matchlog.errors import stored_match
from speedref.matchlog.store.record_rows import RecordRow, read_header
from speedref.matchlog.store.schema import edits

REMEMBERED_EDITS = 4096
"""How many are kept parsed, in about 1 kB each. One request reads a match's edits several times."""

_parsed = lru_cache(REMEMBERED_EDITS)(EDIT.read)
_EDITS = (
    select(edits.c.json).where(edits.c.record == bindparam("record")).order_by(edits.c.delivered.desc(), edits.c.place)
)


@stored_match()
def read_edits(connection: Connection, record_row: RecordRow) -> list[Edit]:
    """A record's edits, in the order in which they apply. A club's own come after its table's, so that they stand."""
    return list(map(_parsed, connection.scalars(_EDITS, {"record": record_row.number}).all()))


def add_edits(connection: Connection, record_row: RecordRow, given: Sequence[Edit], *, delivered: bool) -> bool:
    """Stores those that are new, and says whether anything changed.

    An edit that first came in a file is the table's once that has `delivered` it.
    """
    if not given:
        return False
    known = dict(connection.execute(select(edits.c.id, edits.c.delivered).filter_by(record=record_row.number)).all())
    fresh = [edit for edit in given if edit.id not in known]
    if claimed := [edit.id for edit in given if delivered and not known.get(edit.id, True)]:
        claiming = update(edits).filter_by(record=record_row.number).where(edits.c.id.in_(claimed))
        connection.execute(claiming.values(delivered=True))
    last = connection.scalar(select(func.max(edits.c.place)).filter_by(record=record_row.number))
    for place, edit in enumerate(fresh, last + 1 if isinstance(last, int) else len(known)):
        row = {"record": record_row.number, "id": edit.id, "delivered": delivered, "place": place}
        connection.execute(insert(edits), row | {"json": EDIT.text(edit)})
    return bool(fresh or claimed)


def drop_delivered_edits(connection: Connection, record_row: RecordRow, given: Sequence[Edit]) -> bool:
    """Drops the edits that a table has delivered, unless those that it gives now go on from them. Says if it did."""
    delivered = edits.c.record == record_row.number, edits.c.delivered
    ids = list(connection.scalars(select(edits.c.id).where(*delivered).order_by(edits.c.place)))
    if ids == [edit.id for edit in given[: len(ids)]]:
        return False
    connection.execute(delete(edits).where(*delivered))
    return True


def edited_date(connection: Connection, record_row: RecordRow) -> datetime:
    """When a record began, as its edits have it. A person's word outranks the clock's."""
    dates = [edit.change for edit in in_force(read_edits(connection, record_row)) if isinstance(edit.change, SetDate)]
    dates.sort(key=lambda date: not date.by_clock)
    return dates[-1].started if dates else read_header(record_row).started
