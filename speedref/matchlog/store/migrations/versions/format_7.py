"""The hand and the tries of a person who plays on screen, their drills, and which corrections are the players'."""

import sqlalchemy as sa
from alembic import op

from speedref.matchlog.store.column_types import WHOLE, Words

revision = "7"
down_revision = "6"


def upgrade() -> None:
    _add_drill_tries()


def _add_drill_tries() -> None:
    op.create_table(
        "drill_tries",
        sa.Column("sheet", WHOLE, sa.ForeignKey("sheets.number", ondelete="CASCADE"), primary_key=True),
        sa.Column("drill", Words(), primary_key=True),
        sa.Column("place", WHOLE, primary_key=True),
        sa.Column("json", Words(), nullable=False),
    )
