"""What the routes of the log share: ids, searches, pages and files."""

from datetime import UTC, datetime
from typing import Annotated

from fastapi import Depends, Query, Request
from pydantic import AfterValidator, Field

from referee.deal.calls import LARGEST_ID
from speedref.dashboard.site import SiteDep
from speedref.matchlog.figures.history import MatchFilter
from speedref.matchlog.log import MatchLog
from speedref.matchlog.store.forms import in_utc

LONGEST_PAGE = 200
"""The most matches or players in one answer, so that no request holds the log for long."""
A_FILE_AS_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}
"""How the API's description gives a body that is read as it arrives, which FastAPI cannot work out."""
Number = Annotated[int, Field(ge=1, le=LARGEST_ID)]
"""The number of a player, a match or a deal."""
Limit = Annotated[int, Query(ge=1, le=LONGEST_PAGE, description="The most on a page.")]
Instant = Annotated[datetime, AfterValidator(lambda at: in_utc(at) if at.tzinfo else at.replace(tzinfo=UTC))]
"""A time in UTC. One that is given with no offset is taken to be in UTC already."""


async def _log(site: SiteDep) -> MatchLog:
    return site.log


async def _search(
    player: Annotated[Number | None, Query(description="An id from /api/players.")] = None,
    since: Annotated[Instant | None, Query(description="A date or a time, in UTC unless it has an offset.")] = None,
    before: Annotated[Instant | None, Query(description="The same, but not included.")] = None,
) -> MatchFilter:
    return MatchFilter(player=player, since=since, before=before)


LogDep = Annotated[MatchLog, Depends(_log)]
SearchDep = Annotated[MatchFilter, Depends(_search)]


def next_page(request: Request, cursor: object, **more: object) -> str:
    """Returns the path of the next page: this request, with another cursor."""
    return f"{request.url.path}?{request.url.include_query_params(cursor=cursor, **more).query}"
