"""The first format."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def upgrade() -> None:
    op.create_table("deleted", sa.Column("sheet_id", sa.Text(), nullable=False), sa.PrimaryKeyConstraint("sheet_id"))
    op.create_table(
        "matches",
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("started", sa.DateTime(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("rules", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=True),
        sa.Column("computer", sa.Text(), nullable=True),
        sa.Column("level", sa.Text(), nullable=True),
        sa.Column("winner", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("number"),
        sa.UniqueConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("matches_by_date", "matches", ["started"])
    op.create_index("matches_by_kind", "matches", ["kind"])
    op.create_index("matches_by_level", "matches", ["level"])
    op.create_table(
        "players",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("folded", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("folded"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "replays",
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("sheet_id", sa.Text(), nullable=False),
        sa.Column("call", sa.Integer(), nullable=False),
        sa.Column("moment", sa.Text(), nullable=False),
        sa.Column("times", sa.Text(), nullable=False),
        sa.Column("focus", sa.Text(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("number"),
        sqlite_autoincrement=True,
    )
    op.create_index("replays_by_call", "replays", ["sheet_id", "call"], unique=True)
    op.create_table(
        "rivalries",
        sa.Column("player", sa.Integer(), nullable=False),
        sa.Column("rival", sa.Integer(), nullable=False),
        sa.Column("matches", sa.Integer(), server_default="0", nullable=False),
        sa.Column("won", sa.Integer(), server_default="0", nullable=False),
        sa.Column("lost", sa.Integer(), server_default="0", nullable=False),
        sa.ForeignKeyConstraint(["player"], ["players.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["rival"], ["players.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("player", "rival"),
    )
    op.create_table(
        "seats",
        sa.Column("match", sa.Integer(), nullable=False),
        sa.Column("seat", sa.Text(), nullable=False),
        sa.Column("player", sa.Integer(), nullable=True),
        sa.Column("practice", sa.Boolean(), nullable=False),
        sa.Column("score", sa.Integer(), server_default="0", nullable=False),
        sa.Column("won", sa.Integer(), server_default="0", nullable=False),
        sa.Column("lost", sa.Integer(), server_default="0", nullable=False),
        sa.Column("longest_run", sa.Integer(), server_default="0", nullable=False),
        sa.Column("deals", sa.Integer(), server_default="0", nullable=False),
        sa.Column("deals_won", sa.Integer(), server_default="0", nullable=False),
        sa.Column("cards", sa.Integer(), server_default="0", nullable=False),
        sa.Column("playing_ms", sa.Integer(), server_default="0", nullable=False),
        sa.Column("reactions", sa.Integer(), server_default="0", nullable=False),
        sa.Column("reaction_ms", sa.Integer(), server_default="0", nullable=False),
        sa.Column("races_won", sa.Integer(), server_default="0", nullable=False),
        sa.Column("races_lost", sa.Integer(), server_default="0", nullable=False),
        sa.Column("fouls", sa.Integer(), server_default="0", nullable=False),
        sa.ForeignKeyConstraint(["match"], ["matches.number"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["player"], ["players.id"], ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("match", "seat"),
    )
    op.create_index("seats_by_player", "seats", ["player", "match"])
    op.create_index("seats_by_run", "seats", ["player", "practice", "longest_run"])
    op.create_index("seats_by_trend", "seats", ["player", "practice", "match"])
    op.create_table(
        "sheets",
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("match", sa.Integer(), nullable=False),
        sa.Column("header", sa.Text(), nullable=False),
        sa.Column("imported", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["match"], ["matches.number"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("number"),
        sa.UniqueConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("sheets_by_match", "sheets", ["match"])
    op.create_table(
        "totals",
        sa.Column("player", sa.Integer(), nullable=False),
        sa.Column("matches", sa.Integer(), server_default="0", nullable=False),
        sa.Column("won", sa.Integer(), server_default="0", nullable=False),
        sa.Column("lost", sa.Integer(), server_default="0", nullable=False),
        sa.Column("deals", sa.Integer(), server_default="0", nullable=False),
        sa.Column("deals_won", sa.Integer(), server_default="0", nullable=False),
        sa.Column("cards", sa.Integer(), server_default="0", nullable=False),
        sa.Column("playing_ms", sa.Integer(), server_default="0", nullable=False),
        sa.Column("reactions", sa.Integer(), server_default="0", nullable=False),
        sa.Column("reaction_ms", sa.Integer(), server_default="0", nullable=False),
        sa.Column("races_won", sa.Integer(), server_default="0", nullable=False),
        sa.Column("races_lost", sa.Integer(), server_default="0", nullable=False),
        sa.Column("fouls", sa.Integer(), server_default="0", nullable=False),
        sa.ForeignKeyConstraint(["player"], ["players.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("player"),
    )
    op.create_table(
        "calls",
        sa.Column("sheet", sa.Integer(), nullable=False),
        sa.Column("deal", sa.Integer(), nullable=False),
        sa.Column("entry", sa.Integer(), nullable=False),
        sa.Column("place", sa.Integer(), nullable=False),
        sa.Column("json", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["sheet"], ["sheets.number"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("sheet", "deal", "entry", "place"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "deals",
        sa.Column("sheet", sa.Integer(), nullable=False),
        sa.Column("deal", sa.Integer(), nullable=False),
        sa.Column("win", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["sheet"], ["sheets.number"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("sheet", "deal"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "entries",
        sa.Column("sheet", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("now", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["sheet"], ["sheets.number"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("sheet", "number"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "figures",
        sa.Column("sheet", sa.Integer(), nullable=False),
        sa.Column("deal", sa.Integer(), nullable=False),
        sa.Column("seat", sa.Text(), nullable=False),
        sa.Column("longest_run", sa.Integer(), server_default="0", nullable=False),
        sa.Column("deals", sa.Integer(), server_default="0", nullable=False),
        sa.Column("deals_won", sa.Integer(), server_default="0", nullable=False),
        sa.Column("cards", sa.Integer(), server_default="0", nullable=False),
        sa.Column("playing_ms", sa.Integer(), server_default="0", nullable=False),
        sa.Column("reactions", sa.Integer(), server_default="0", nullable=False),
        sa.Column("reaction_ms", sa.Integer(), server_default="0", nullable=False),
        sa.Column("races_won", sa.Integer(), server_default="0", nullable=False),
        sa.Column("races_lost", sa.Integer(), server_default="0", nullable=False),
        sa.Column("fouls", sa.Integer(), server_default="0", nullable=False),
        sa.ForeignKeyConstraint(["sheet"], ["sheets.number"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("sheet", "deal", "seat"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "inputs",
        sa.Column("sheet", sa.Integer(), nullable=False),
        sa.Column("entry", sa.Integer(), nullable=False),
        sa.Column("place", sa.Integer(), nullable=False),
        sa.Column("json", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["sheet"], ["sheets.number"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("sheet", "entry", "place"),
        sqlite_with_rowid=False,
    )
