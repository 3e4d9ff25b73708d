"""Numbers each change to a match or a replay, in the transaction that makes it.

A club keeps the number of the last change that it took from a table, so the table needs no list of what it has sent.
"""

import time
from collections.abc import Iterable
from functools import cache
from typing import Any

from sqlalchemy import Connection, Insert, Row, bindparam, delete, func, select, update

from referee.deal.calls import LARGEST_ID
from speedref.matchlog.store.column_types import upsert_for
from speedref.matchlog.store.schema import about, changes, matches, sent_digests, stored_records

_SOUND = changes.c.number < LARGEST_ID
"""Leaves out a damaged number, which must not stop every later change."""
_LAST_CHANGE = select(func.max(changes.c.number)).where(_SOUND)
_MATCH_ID = select(matches.c.id).where(matches.c.number == bindparam("match"))
_ITS_MATCH = select(stored_records.c.match).where(stored_records.c.id == bindparam("changed")).scalar_subquery()
_ITS_PARTS = select(stored_records.c.id).where(stored_records.c.match == _ITS_MATCH.correlate(None))
_UNCOMPARED = update(sent_digests).where(sent_digests.c.same.is_not(None)).values(same=None)
_OUTDATE_DIGESTS = (
    update(matches).where(matches.c.number == _ITS_MATCH, matches.c.digest.is_not(None)).values(digest=None),
    _UNCOMPARED.where(sent_digests.c.record_id == bindparam("changed")),
    _UNCOMPARED.where(sent_digests.c.record_id.in_(_ITS_PARTS)),
)
"""Forget the digest of a changed record's match, and at a club, whether it is the same as at any table."""


def log_id(connection: Connection) -> str:
    """Returns the id that this log was given when it was begun. Its copies have the same."""
    id: str = connection.execute(select(about.c.id)).scalar_one()
    return id


def last_change(connection: Connection) -> int:
    """Returns the number of the latest change, or 0."""
    return connection.scalar(_LAST_CHANGE) or 0


def note_change(connection: Connection, record_id: str, call: int = 0) -> None:
    """Gives that record the next number. With `call`, it is that call's replay that changed."""
    # It keeps up with the clock, so that a log restored from a backup does not use a number again.
    number = max(last_change(connection) + 1, time.time_ns() // 1_000_000)
    connection.execute(_noting(connection.dialect.name), {"record_id": record_id, "call": call, "number": number})
    if not call:
        for outdating in _OUTDATE_DIGESTS:
            connection.execute(outdating, {"changed": record_id})


@cache
def _noting(dialect: str) -> Insert:
    """Returns the statement that adds a change, in the place of any earlier one to the same thing."""
    noting = upsert_for(dialect, changes)
    renumbered = {"number": noting.excluded.number}
    return noting.on_conflict_do_update(index_elements=list(changes.primary_key), set_=renumbered)


def forget_change(connection: Connection, record_id: str, call: int) -> None:
    """Drops the change of a replay that has gone.

    The last change stays, or its number could be used again, and the club would never ask for that one.
    """
    of_call = delete(changes).filter_by(record_id=record_id, call=call)
    connection.execute(of_call.where(changes.c.number != last_change(connection)))


def note_matches(connection: Connection, numbers: Iterable[int]) -> None:
    """Notes a change to each of the matches with those numbers that still exists."""
    for number in numbers:
        if id := connection.scalar(_MATCH_ID, {"match": number}):
            note_change(connection, id)


def changes_after(connection: Connection, number: int) -> int:
    """Returns how many changes have a later number."""
    return connection.execute(select(func.count()).where(changes.c.number > number, _SOUND)).scalar_one()


def change_after(connection: Connection, number: int) -> Row[Any] | None:
    """Returns the first change with a later number."""
    later = select(changes).where(changes.c.number > number, _SOUND)
    return connection.execute(later.order_by("number").limit(1)).first()
