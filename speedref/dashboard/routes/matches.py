"""The matches in the log."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request
from pydantic import Field
from sqlalchemy import Connection

from referee.cards import Seat
from speedref.dashboard.live_edits import edit_of
from speedref.dashboard.queries import Instant, Limit, LogDep, Number, SearchDep, next_page
from speedref.dashboard.site import CallerDep, Site, SiteDep
from speedref.matchlog.edits import housekeeping
from speedref.matchlog.edits.match_edits import check_version
from speedref.matchlog.figures.history import find_matches, match_summary, summaries
from speedref.matchlog.figures.match_detail import match_detail
from speedref.matchlog.figures.summaries import MatchDetail, MatchSummary
from speedref.matchlog.store.record_rows import find_match, find_record_row, record_rows_of
from speedref.matchlog.store.seat_names import names_at
from speedref.protocol.match_setup import Name
from speedref.protocol.messages import Data, Scoreboard
from speedref.protocol.orders import Order

router = APIRouter(prefix="/api/matches", tags=["matches"])


class MatchList(Data):
    """One page of matches."""

    matches: list[MatchSummary]
    next: str | None


class MatchNames(Order):
    """A title and names. What is left out stays as it is, and empty text clears a title or a name."""

    title: Annotated[str, Field(max_length=housekeeping.LONGEST_TITLE)] | None = None
    names: dict[Seat, Name] = Field(default_factory=dict)
    version: Annotated[str, Field(max_length=64)] | None = None
    """As the match gave it. With it, the change is refused if the match has been changed since."""


class OtherMatch(Order):
    """The id of the match to merge with."""

    match: Annotated[str, Field(max_length=64)]


@router.get("")
def list_matches(
    request: Request,
    log: LogDep,
    search: SearchDep,
    limit: Limit = 20,
    cursor: Annotated[Number | None, Query(description="As `next` gives it.")] = None,
    cursor_date: Annotated[Instant | None, Query(description="As `next` gives it.")] = None,
) -> MatchList:
    """Lists the matches, the last played first. `next` is the path of the next page."""
    if (cursor is None) != (cursor_date is None):
        raise HTTPException(400, "cursor and cursor_date go together: ask for the path that `next` gives")
    last_shown = (cursor_date, cursor) if cursor_date and cursor else None
    with log.reading() as connection:
        found = find_matches(connection, search, limit + 1, last_shown)
        more = None
        if len(found) > limit:
            more = next_page(request, found[limit - 1].number, cursor_date=found[limit - 1].started.isoformat())
        return MatchList(matches=summaries(connection, found[:limit]), next=more)


@router.get("/{id}")
def get_match(id: str, log: LogDep) -> MatchDetail:
    """Gives the match's deals, each with the calls that stand and the corrections and edits that were made."""
    with log.rated() as connection:
        return match_detail(connection, log.replay_store, id)


@router.patch("/{id}")
def rename_match(id: str, change: MatchNames, site: SiteDep, caller: CallerDep) -> MatchSummary:
    """Sets its title, and who sat where. In a past match, a device that only plays can name just the unnamed seats."""
    with edit_of(site) as connection:
        check_version(connection, id, change.version)
        if caller.role != "manage":
            _check_no_name_is_replaced(connection, site, id, change.names)
        housekeeping.name_seats(connection, id, change.names, current=change.version is not None)
        if change.title is not None:
            housekeeping.title_match(connection, id, change.title)
        return match_summary(connection, id)


def _check_no_name_is_replaced(connection: Connection, site: Site, id: str, names: dict[Seat, str]) -> None:
    """Refuses to take a past match from its player, which would move the ratings and leave no trace."""
    match = find_match(connection, id).number
    board = site.hub.latest(Scoreboard)
    at_table = find_record_row(connection, board.match) if board and board.match else None
    if at_table and at_table.match == match and len(record_rows_of(connection, match)) == 1:
        return
    if any(names.get(seat, name) != name for seat, name in names_at(connection, match).items()):
        raise HTTPException(403, "the names in a past match can be changed only by a device that manages: ask for one")


@router.post("/{id}/merge")
def merge_matches(id: str, other: OtherMatch, site: SiteDep) -> MatchSummary:
    """Makes two matches one, with the later one's deals last. Both ids then lead to the result."""
    with edit_of(site) as connection:
        return match_summary(connection, housekeeping.merge_matches(connection, id, other.match))


@router.delete("/{id}", status_code=204)
def delete_match(id: str, site: SiteDep) -> None:
    """Deletes the match, its films and its replays. If it is being played, the deal on the table starts a new match."""
    with edit_of(site) as connection:
        housekeeping.delete_match(connection, site.log.replay_store, id)
