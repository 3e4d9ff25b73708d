"""Drills from a player's missed runs, and their personal bests."""

from random import Random
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from speedref.dashboard.queries import LogDep, Number
from speedref.matchlog.practice.bests import DRILL_LENGTH, Practice, practice_of
from speedref.matchlog.practice.drills import Drill, DrillResult, PlayedPosition, keep_drill, next_drill
from speedref.matchlog.store.drill_tries import DrillId
from speedref.protocol.match_setup import Name
from speedref.protocol.orders import Order

router = APIRouter(prefix="/api", tags=["practice"])


class PlayedDrill(Order):
    """A drill that has been played to its end."""

    id: DrillId
    """As the drill gave it."""
    positions: Annotated[list[PlayedPosition], Field(min_length=DRILL_LENGTH, max_length=DRILL_LENGTH)]


@router.get("/players/{id}/practice")
def practice(id: Number, log: LogDep) -> Practice:
    """A player's personal bests, against the computer and in drills."""
    with log.reading() as connection:
        return practice_of(connection, id)


@router.get("/drills/next")
def drill(log: LogDep, name: Annotated[Name, Query(description="Without it, the deals with no name.")] = "") -> Drill:
    """A drill from the runs that this player has missed in their latest on-screen deals."""
    with log.reading() as connection:
        return next_drill(connection, name, Random())


@router.post("/drills")
def finish_drill(played: PlayedDrill, log: LogDep) -> DrillResult:
    """Keeps how a drill went, and gives its score and the player's bests."""
    with log.writing() as connection:
        return keep_drill(connection, played.id, played.positions, log.clock.now())
