"""The tables as they are now. Any change needs a new file in `migrations/versions`.

A record is one `Header` and its entries, which are only ever added to. A match is one record, or several after a merge.
Deals, figures, scores, totals and rivalries are worked out from the calls, and kept so that no page has to read those.
Every `number` counts up in order of arrival, because the wall clock may jump.
"""

from typing import Any

from sqlalchemy import Boolean, Column, DateTime, Double, ForeignKey, Index, Integer, MetaData, Table, Text

SUMS = ("deals", "deals_won", "cards", "playing_ms", "reactions", "reaction_ms", "races_won", "races_lost", "fouls")
"""Figures that add up. They are whole numbers, so that taking a match out of a total leaves no trace."""

_NAMES_IN_THE_FILE = {"record": "sheet", "record_id": "sheet_id"}

metadata = MetaData()


def _column(name: str, kind: Any, *, key: bool = False, unique: bool = False) -> Column[Any]:
    return Column(
        _NAMES_IN_THE_FILE.get(name, name), kind, key=name, nullable=False, primary_key=key, unique=unique or None
    )


def _owner(name: str, target: str, *, key: bool = True) -> Column[int]:
    owner = ForeignKey(target, ondelete="CASCADE")
    return Column(_NAMES_IN_THE_FILE.get(name, name), Integer, owner, key=name, nullable=False, primary_key=key)


def _counts(*names: str) -> list[Column[int]]:
    return [Column(name, Integer, nullable=False, server_default="0") for name in names]


players = Table(
    "players",
    metadata,
    _column("id", Integer, key=True),
    _column("name", Text),
    _column("folded", Text, unique=True),
    sqlite_autoincrement=True,
)
matches = Table(
    "matches",
    metadata,
    _column("number", Integer, key=True),
    _column("id", Text, unique=True),
    _column("started", DateTime),
    _column("kind", Text),
    _column("rules", Text),
    Column("title", Text),
    Column("computer", Text),
    Column("level", Text),
    Column("winner", Text),
    Index("matches_by_date", "started"),
    Index("matches_by_kind", "kind"),
    Index("matches_by_level", "level"),
    sqlite_autoincrement=True,
)
seats = Table(
    "seats",
    metadata,
    _owner("match", "matches.number"),
    _column("seat", Text, key=True),
    Column("player", Integer, ForeignKey("players.id", ondelete="SET NULL")),
    _column("practice", Boolean),
    *_counts("score", "won", "lost", "longest_run", *SUMS),
    Index("seats_by_player", "player", "match"),
    Index("seats_by_trend", "player", "practice", "match"),
    Index("seats_by_run", "player", "practice", "longest_run"),
)
stored_records = Table(
    "sheets",
    metadata,
    _column("number", Integer, key=True),
    _column("id", Text, unique=True),
    _owner("match", "matches.number", key=False),
    _column("header", Text),
    _column("imported", Boolean),
    Index("sheets_by_match", "match"),
    sqlite_autoincrement=True,
)
entries = Table(
    "entries",
    metadata,
    _owner("record", "sheets.number"),
    _column("number", Integer, key=True),
    _column("now", Double),
    sqlite_with_rowid=False,
)
inputs = Table(
    "inputs",
    metadata,
    _owner("record", "sheets.number"),
    _column("entry", Integer, key=True),
    _column("place", Integer, key=True),
    _column("json", Text),
    sqlite_with_rowid=False,
)
calls = Table(
    "calls",
    metadata,
    _owner("record", "sheets.number"),
    _column("deal", Integer, key=True),
    _column("entry", Integer, key=True),
    _column("place", Integer, key=True),
    _column("json", Text),
    sqlite_with_rowid=False,
)
deals = Table(
    "deals",
    metadata,
    _owner("record", "sheets.number"),
    _column("deal", Integer, key=True),
    Column("win", Text),
    sqlite_with_rowid=False,
)
figures = Table(
    "figures",
    metadata,
    _owner("record", "sheets.number"),
    _column("deal", Integer, key=True),
    _column("seat", Text, key=True),
    *_counts("longest_run", *SUMS),
    sqlite_with_rowid=False,
)
totals = Table("totals", metadata, _owner("player", "players.id"), *_counts("matches", "won", "lost", *SUMS))
rivalries = Table(
    "rivalries",
    metadata,
    _owner("player", "players.id"),
    _owner("rival", "players.id"),
    *_counts("matches", "won", "lost"),
)
replays = Table(
    "replays",
    metadata,
    _column("number", Integer, key=True),
    _column("record_id", Text),
    _column("call", Integer),
    _column("moment", Text),
    _column("times", Text),
    _column("focus", Text),
    _column("size", Integer),
    Index("replays_by_call", "record_id", "call", unique=True),
    sqlite_autoincrement=True,
)
deleted = Table("deleted", metadata, _column("record_id", Text, key=True))
