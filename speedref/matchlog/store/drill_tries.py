"""How a player did at one position of a drill. It is kept with the match that the position came from.

So it goes wherever that match goes: to another player, into an export or a backup, or to a club. Tries are only ever
added, and two logs that have different ones both keep all of them.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field, with_config
from sqlalchemy import Connection, select

from referee.deal.calls import Id, Small
from referee.rules import HAND_SIZE
from speedref.matchlog.errors import stored_match
from speedref.matchlog.store.changes import note_change
from speedref.matchlog.store.column_types import upsert
from speedref.matchlog.store.forms import JSON, Date, Form
from speedref.matchlog.store.record_rows import RecordRow
from speedref.matchlog.store.schema import drill_tries

QUICKEST_TRY_S = 0.05
"""No hand plays a card sooner, and a pace cannot be worked out from no time at all."""
SLOWEST_TRY_S = 3600
"""A position that was left for longer counts as this."""

DrillId = Annotated[str, Field(pattern="^[0-9a-f]{32}$")]
TrySeconds = Annotated[float, Field(ge=QUICKEST_TRY_S, le=SLOWEST_TRY_S)]


@with_config(JSON)
@dataclass(frozen=True, kw_only=True)
class DrillTry:
    """One position of one drill, as it was played."""

    drill: DrillId
    place: Small
    """Among the positions of its drill, from 0."""
    made: Date
    """When the drill ended."""
    lesson: Id
    """The id of the call at which the run was missed."""
    cards: Annotated[int, Field(ge=1, le=HAND_SIZE)]
    """The length of the run."""
    seconds: TrySeconds
    found: bool


DRILL_TRY = Form[DrillTry](DrillTry)


def add_drill_tries(connection: Connection, record_row: RecordRow, tries: Iterable[DrillTry]) -> bool:
    """Stores those of the tries that the record lacks, and returns whether there were any."""
    adding = upsert(connection, drill_tries).on_conflict_do_nothing().returning(drill_tries.c.place)
    any_new = False
    for one in tries:
        row = {"record": record_row.number, "drill": one.drill, "place": one.place, "json": DRILL_TRY.text(one)}
        any_new |= connection.execute(adding, row).first() is not None
    if any_new:
        note_change(connection, record_row.id)
    return any_new


@stored_match()
def read_drill_tries(connection: Connection, record_row: RecordRow) -> tuple[DrillTry, ...]:
    """Returns a record's tries, in the same order in every log."""
    query = select(drill_tries.c.json).filter_by(record=record_row.number).order_by("drill", "place")
    return tuple(map(DRILL_TRY.read, connection.scalars(query)))
