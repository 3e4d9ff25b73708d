"""The players in the log, and their statistics."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel

from dashboard.routes.matches import Body, Limit, LogDep, Name, Number, next_page
from matchlog import editing
from matchlog.careers import find_players, player_detail, player_summary
from matchlog.records import LONGEST_NAME
from matchlog.views import PlayerDetail, PlayerSummary

router = APIRouter(prefix="/api/players", tags=["players"])


class PlayerList(BaseModel):
    players: list[PlayerSummary]
    next: str | None


class PlayerName(Body):
    name: Name


class OtherPlayer(Body):
    into: Number


@router.get("")
def list_players(
    request: Request,
    log: LogDep,
    name: Annotated[str, Query(max_length=LONGEST_NAME, description="Part of a name, in any letter case.")] = "",
    limit: Limit = 100,
    cursor: str = "",
) -> PlayerList:
    """In order of name. `next` is the path of the next page."""
    with log.reading() as connection:
        found = find_players(connection, name, limit + 1, after=cursor)
    more = next_page(request, found[limit - 1].folded) if len(found) > limit else None
    return PlayerList(players=[player_summary(career) for career in found[:limit]], next=more)


@router.get("/{id}")
def get_player(id: Number, log: LogDep) -> PlayerDetail:
    with log.reading() as connection:
        return player_detail(connection, id)


@router.patch("/{id}")
def rename_player(id: Number, change: PlayerName, log: LogDep) -> PlayerDetail:
    with log.writing() as connection:
        editing.rename_player(connection, id, change.name)
        return player_detail(connection, id)


@router.post("/{id}/merge")
def merge_players(id: Number, other: OtherPlayer, log: LogDep) -> PlayerDetail:
    """This player's matches become the other's."""
    with log.writing() as connection:
        editing.merge_players(connection, id, other.into)
        return player_detail(connection, other.into)


@router.delete("/{id}", status_code=204)
def delete_player(id: Number, log: LogDep) -> None:
    """Their matches stay, with that seat unnamed."""
    with log.writing() as connection:
        editing.delete_player(connection, id)
