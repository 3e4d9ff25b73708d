"""The tables as they are now. Any change needs a new file in `migrations/versions`.

A record is one `Header`, its entries and its edits, which are only ever added to. A match is one record, or several
after a merge. Deals, figures, scores, totals, rivalries and ratings are worked out from those, and kept so that no page
has to read the calls. Every `number` counts up in order of arrival. Matches go by `started`, and then by `number`.
"""

from typing import Any

from sqlalchemy import Boolean, Column, Double, ForeignKey, Index, MetaData, Table

from speedref.matchlog.store.column_types import WHOLE, KeptCount, KeptReal, UtcTime, Words

SUMS = ("deals", "deals_won", "cards", "playing_ms", "reactions", "reaction_ms", "races_won", "races_lost", "fouls")
"""Figures that add up. They are whole numbers, so that taking a match out of a total leaves no trace."""

_NAMES_IN_THE_FILE = {"record": "sheet", "record_id": "sheet_id"}
"""The first format called a record a sheet."""

metadata = MetaData()


def _column(name: str, kind: Any, *, key: bool = False, unique: bool = False) -> Column[Any]:
    """Returns a column that is never null."""
    return Column(
        _NAMES_IN_THE_FILE.get(name, name), kind, key=name, nullable=False, primary_key=key, unique=unique or None
    )


def _owner(name: str, target: str, *, key: bool = True) -> Column[int]:
    """Returns a column that points at the row which this one is deleted with."""
    owner = ForeignKey(target, ondelete="CASCADE")
    return Column(_NAMES_IN_THE_FILE.get(name, name), WHOLE, owner, key=name, nullable=False, primary_key=key)


def _counts(*names: str) -> list[Column[int]]:
    """Returns columns of figures that start at 0."""
    return [Column(name, KeptCount, nullable=False, server_default="0") for name in names]


players = Table(
    "players",
    metadata,
    _column("id", WHOLE, key=True),
    _column("name", Words),
    _column("folded", Words, unique=True),
    sqlite_autoincrement=True,
)
"""Everybody who has a match."""
former_names = Table("former_names", metadata, _owner("player", "players.id"), _column("name", Words, key=True))
"""What each player was called before a rename or a merge."""
matches = Table(
    "matches",
    metadata,
    _column("number", WHOLE, key=True),
    _column("id", Words, unique=True),
    _column("started", UtcTime),
    _column("kind", Words),
    _column("rules", Words),
    Column("title", Words),
    Column("computer", Words),
    Column("level", Words),
    Column("winner", Words),
    _column("handicap", Boolean),
    Column("digest", KeptCount),  # Null from each change until a club is next compared.
    Index("matches_by_date", "started", "number"),
    Index("matches_by_digest", "digest"),
    Index("matches_by_kind", "kind"),
    Index("matches_by_level", "level", "started"),
    sqlite_autoincrement=True,
)
"""Each match, under the id of its first record."""
seats = Table(
    "seats",
    metadata,
    _owner("match", "matches.number"),
    _column("seat", Words, key=True),
    Column("player", WHOLE, ForeignKey("players.id", ondelete="SET NULL")),
    _column("practice", Boolean),
    *_counts("score", "won", "lost", "longest_run", *SUMS),
    _column("started", UtcTime),  # The match's, so that an index can have a player's matches in order.
    Index("seats_by_player", "player", "started", "match"),
    Index("seats_by_trend", "player", "practice", "started", "match"),
    Index("seats_by_run", "player", "practice", "longest_run"),
)
"""Each seat of each match, with its player and its figures."""
stored_records = Table(
    "sheets",
    metadata,
    _column("number", WHOLE, key=True),
    _column("id", Words, unique=True),
    _owner("match", "matches.number", key=False),
    _column("header", Words),
    _column("imported", Boolean),
    *_counts("place"),  # Among the records of its match.
    Index("sheets_by_match", "match"),
    sqlite_autoincrement=True,
)
"""Each record's header. It is `imported` unless it was made in this log."""
entries = Table(
    "entries",
    metadata,
    _owner("record", "sheets.number"),
    _column("number", WHOLE, key=True),
    _column("now", Double),
    sqlite_with_rowid=False,
)
"""Each telling of the referee."""
inputs = Table(
    "inputs",
    metadata,
    _owner("record", "sheets.number"),
    _column("entry", WHOLE, key=True),
    _column("place", WHOLE, key=True),
    _column("json", Words),
    sqlite_with_rowid=False,
)
"""What the referee was told in each entry."""
calls = Table(
    "calls",
    metadata,
    _owner("record", "sheets.number"),
    _column("deal", WHOLE, key=True),
    _column("entry", WHOLE, key=True),
    _column("place", WHOLE, key=True),
    _column("json", Words),
    sqlite_with_rowid=False,
)
"""What the referee said in each entry."""
deals = Table(
    "deals",
    metadata,
    _owner("record", "sheets.number"),
    _column("deal", WHOLE, key=True),
    Column("win", Words),
    sqlite_with_rowid=False,
)
"""Each deal that has calls, and its win."""
figures = Table(
    "figures",
    metadata,
    _owner("record", "sheets.number"),
    _column("deal", WHOLE, key=True),
    _column("seat", Words, key=True),
    *_counts("longest_run", *SUMS),
    sqlite_with_rowid=False,
)
"""Each seat's figures in each deal."""
totals = Table("totals", metadata, _owner("player", "players.id"), *_counts("matches", "won", "lost", *SUMS))
"""Each player's figures over all their matches."""
rivalries = Table(
    "rivalries",
    metadata,
    _owner("player", "players.id"),
    _owner("rival", "players.id"),
    *_counts("matches", "won", "lost"),
)
"""Each player's results against each other one."""
replays = Table(
    "replays",
    metadata,
    _column("number", WHOLE, key=True),
    _column("record_id", Words),
    _column("call", WHOLE),
    _column("moment", Words),
    _column("times", Words),
    _column("focus", Words),
    _column("size", KeptCount),
    Index("replays_by_call", "record_id", "call", unique=True),
    sqlite_autoincrement=True,
)
"""Each replay that has a file beside the log."""
deleted = Table("deleted", metadata, _column("record_id", Words, key=True))
"""The records that have been deleted, so that late calls do not bring them back."""
edits = Table(
    "edits",
    metadata,
    _owner("record", "sheets.number"),
    _column("id", WHOLE, key=True),
    _column("delivered", Boolean),  # From a table to this club, whose own edits come after those.
    _column("place", WHOLE),
    _column("json", Words),
)
"""The players' later word on a record."""
outcomes = Table(
    "outcomes",
    metadata,
    _owner("record", "sheets.number"),
    _column("deal", WHOLE, key=True),
    _column("rules_version", WHOLE, key=True),
    _column("json", Words),
)
"""What each edited deal came to."""
drill_tries = Table(
    "drill_tries",
    metadata,
    _owner("record", "sheets.number"),
    _column("drill", Words, key=True),
    _column("place", WHOLE, key=True),
    _column("json", Words),
)
"""How a player did in drills at the runs that they missed in a record."""
ratings = Table(
    "ratings",
    metadata,
    _owner("match", "matches.number"),
    _owner("player", "players.id"),
    _column("started", UtcTime),
    _column("mu", KeptReal),
    _column("sigma", KeptReal),
    Index("ratings_by_player", "player", "started", "match"),
    Index("ratings_by_date", "started"),
)
"""Each player's rating after each match that moved it."""
about = Table("about", metadata, _column("id", Words, key=True), Column("unrated_from", UtcTime))
"""One row: this log's own id, and the date from which its ratings are out of date."""
changes = Table(
    "changes",
    metadata,
    _column("record_id", Words, key=True),
    _column("call", WHOLE, key=True),  # Of a replay, or 0 for the record itself.
    _column("number", WHOLE),
    Index("changes_by_number", "number", unique=True),
)
"""The latest change to each record and replay, for a table to tell its club of."""
senders = Table(
    "senders",
    metadata,
    _column("id", Words, key=True),
    _column("received", WHOLE),
    Column("log", Words, nullable=False, server_default=""),
    *_counts("total"),
)
"""For each of this club's tables: its last change here, the log that numbered it, and the total of its digests."""
owners = Table(
    "owners", metadata, _column("record_id", Words, key=True), _column("sender", Words), _column("labels", Words)
)
"""For a record that a table has sent, even if it has gone since: that table, and the labels that it last gave."""
sent_digests = Table(
    "sent_digests",
    metadata,
    _column("sender", Words, key=True),
    _column("record_id", Words, key=True),
    _column("digest", KeptCount),
    Column("same", Boolean),
    Index("sent_digests_by_sheet", "record_id"),
    Index("sent_digests_by_outcome", "sender", "same"),
)
"""The digest that a table gave each of its matches, and whether the club's is the same. Null until compared."""
discarded_replays = Table(
    "discarded_replays", metadata, _column("record_id", Words, key=True), _column("call", WHOLE, key=True)
)
"""Replays whose rows have gone, and whose files go once that is committed."""

RECORD_TABLES = (entries, inputs, calls, edits, outcomes, deals, figures, drill_tries)
"""The tables whose rows belong to one record."""
