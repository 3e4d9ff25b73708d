"""The matches in the log."""

from collections.abc import AsyncIterator
from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query, Request
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from dashboard.site import SiteDep
from matchlog import editing
from matchlog.errors import NotInLog, Refused
from matchlog.forms import LARGEST_ID, in_utc
from matchlog.history import Search, find_matches, match_detail, match_summary, summaries
from matchlog.log import MatchLog
from matchlog.records import LONGEST_NAME
from matchlog.views import MatchDetail, MatchSummary
from referee.cards import Seat

router = APIRouter(prefix="/api/matches", tags=["matches"])

LONGEST_PAGE = 200
Name = Annotated[str, Field(max_length=LONGEST_NAME)]
Number = Annotated[int, Field(ge=1, le=LARGEST_ID)]
Limit = Annotated[int, Query(ge=1, le=LONGEST_PAGE)]
Instant = Annotated[datetime, AfterValidator(lambda at: in_utc(at) if at.tzinfo else at.replace(tzinfo=UTC))]


async def _log(site: SiteDep) -> AsyncIterator[MatchLog]:
    try:
        yield site.log
    except NotInLog as error:
        raise HTTPException(404, str(error)) from error
    except Refused as error:
        raise HTTPException(409, str(error)) from error


async def _search(
    player: Annotated[Number | None, Query(description="An id from /api/players.")] = None,
    since: Annotated[Instant | None, Query(description="A date or a time, in UTC unless it has an offset.")] = None,
    before: Annotated[Instant | None, Query(description="The same, but not included.")] = None,
) -> Search:
    return Search(player=player, since=since, before=before)


LogDep = Annotated[MatchLog, Depends(_log)]
SearchDep = Annotated[Search, Depends(_search)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class MatchList(BaseModel):
    matches: list[MatchSummary]
    next: str | None


class MatchNames(Body):
    """What is left out stays as it is. Empty text clears a title or a name."""

    title: Annotated[str, Field(max_length=editing.LONGEST_TITLE)] | None = None
    names: dict[Seat, Name] = {}


class OtherMatch(Body):
    match: Annotated[str, Field(max_length=64)]


def next_page(request: Request, cursor: object) -> str:
    return f"{request.url.path}?{request.url.include_query_params(cursor=cursor).query}"


@router.get("")
def list_matches(
    request: Request, log: LogDep, search: SearchDep, limit: Limit = 20, cursor: Number | None = None
) -> MatchList:
    """Newest first, by when they reached the log. `next` is the path of the next page."""
    with log.reading() as connection:
        found = find_matches(connection, search, limit + 1, below=cursor)
        more = next_page(request, found[limit - 1].number) if len(found) > limit else None
        return MatchList(matches=summaries(connection, found[:limit]), next=more)


@router.get("/{id}")
def get_match(id: str, log: LogDep) -> MatchDetail:
    with log.reading() as connection:
        return match_detail(connection, log.shelf, id)


@router.patch("/{id}")
def rename_match(id: str, change: MatchNames, log: LogDep) -> MatchSummary:
    with log.writing() as connection:
        editing.name_seats(connection, id, change.names)
        if change.title is not None:
            editing.title_match(connection, id, change.title)
        return match_summary(connection, id)


@router.post("/{id}/merge")
def merge_matches(id: str, other: OtherMatch, log: LogDep) -> MatchSummary:
    """The later match's deals follow the earlier one's. Both ids then lead to the result."""
    with log.writing() as connection:
        return match_summary(connection, editing.merge_matches(connection, id, other.match))


@router.delete("/{id}", status_code=204)
def delete_match(id: str, log: LogDep) -> None:
    with log.writing() as connection:
        editing.delete_match(connection, log.shelf, id)
