"""Column types that behave the same in SQLite and in PostgreSQL.

SQLite lets a damaged row hold anything in any column. These read it all the same, so that it stops no list.
"""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import BigInteger, Connection, DateTime, Dialect, Double, Integer, Table, Text, TypeDecorator
from sqlalchemy.dialects import postgresql, sqlite

WHOLE = Integer().with_variant(BigInteger, "postgresql")
"""A whole number of 64 bits, as all of SQLite's are."""
NO_DATE = datetime(9999, 1, 1, tzinfo=UTC)
"""Stands for a date that cannot be read. Like most stray text, it sorts after every real one."""


class KeptCount(TypeDecorator[int]):
    """A figure that is worked out from the calls. One that is no number reads as 0."""

    impl = WHOLE
    cache_ok = True

    def process_result_value(self, value: Any, _: object) -> Any:
        return 0 if isinstance(value, str | bytes) else value


class KeptReal(KeptCount):
    """A `KeptCount` that need not be whole."""

    impl = Double  # type: ignore[assignment]
    cache_ok = True


class Words(TypeDecorator[str]):
    """Text that sorts by its bytes. PostgreSQL refuses a zero byte even in a search, which should just find nothing."""

    impl = Text().with_variant(Text(collation="C"), "postgresql")
    cache_ok = True

    def process_bind_param(self, value: str | None, _: object) -> str | None:
        return value and value.replace("\0", "\N{REPLACEMENT CHARACTER}")

    def process_result_value(self, value: str | bytes | None, _: object) -> str | None:
        return as_text(value) if isinstance(value, bytes) else value


def as_text(stored: bytes) -> str:
    """Returns stored bytes as text, even if they are damaged."""
    return stored.decode(errors="replace")


class UtcTime(TypeDecorator[datetime]):
    """A moment, stored in UTC without its zone, so that a server's own zone never matters."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, _: object) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def result_processor(self, dialect: Dialect, coltype: object) -> Callable[[Any], datetime | None]:
        return _date


def _date(stored: Any) -> datetime | None:
    """Returns a stored moment, or `NO_DATE` for one that cannot be read."""
    if stored is None:
        return None
    try:
        return (stored if isinstance(stored, datetime) else datetime.fromisoformat(stored)).replace(tzinfo=UTC)
    except (ValueError, TypeError):
        return NO_DATE


def upsert(connection: Connection, table: Table) -> postgresql.Insert | sqlite.Insert:
    """Returns an insert that can be told what to do `on_conflict`."""
    return upsert_for(connection.dialect.name, table)


def upsert_for(dialect: str, table: Table) -> postgresql.Insert | sqlite.Insert:
    """Returns an `upsert` for the kind of database with that name, so that it can be built once and kept."""
    return sqlite.insert(table) if dialect == "sqlite" else postgresql.insert(table)
