"""Putting the past right: edits to a stored match, results that no camera saw, and this machine's clock."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field
from sqlalchemy import Connection

from referee.deal.calls import Call, Small
from speedref.dashboard.live_edits import edit_of
from speedref.dashboard.queries import LogDep
from speedref.dashboard.site import Site, SiteDep
from speedref.matchlog.edits.entered_results import DealResult, enter_result
from speedref.matchlog.edits.forms import EditChange, PlayedOn, SetDate
from speedref.matchlog.edits.match_edits import check_version, deals_of, edit_match, first_calls
from speedref.matchlog.figures.history import match_summary
from speedref.matchlog.figures.match_detail import match_detail
from speedref.matchlog.figures.ratings import rate_some, unrated_from
from speedref.matchlog.figures.summaries import MatchDetail, MatchSummary
from speedref.matchlog.store.record_rows import find_match
from speedref.matchlog.wall_clock import CLOCKS_DIFFER_BY
from speedref.protocol.match_setup import Setup
from speedref.protocol.messages import Data, Scoreboard
from speedref.protocol.orders import Order, Refused

router = APIRouter(prefix="/api", tags=["edits"])

MOST_DEALS = 200
"""In an entered result: twice as many as the longest match that can be set up."""


class EditRequest(Order):
    """One change to a stored match."""

    version: Annotated[str, Field(max_length=64)]
    """As the match gave it."""
    deal: Small | None = None
    """Its `number`. A date and an undoing need none."""
    change: EditChange
    device_time: PlayedOn | None = None
    """Now, by the sender's clock. It is believed only while this machine does not have the time."""


class EnteredResult(Order):
    """A whole match that no camera saw."""

    setup: Setup
    """The names and the rules, as for a new match."""
    started: PlayedOn | None = None
    """With none, now. It cannot be in the future."""
    device_time: PlayedOn | None = None
    """Now, by the sender's clock. It is believed only while this machine does not have the time."""
    deals: Annotated[list[DealResult], Field(min_length=1, max_length=MOST_DEALS)]
    id: Annotated[str, Field(pattern="^[0-9a-f]{32}$")] | None = None
    """A random id for the match. With it, a result that is sent again is stored once."""


class ClockState(Data):
    """The time by this machine."""

    now: datetime
    sure: bool
    """False until a time server or a phone has given this machine the time."""


class PhoneTime(Order):
    """The time by a device."""

    now: PlayedOn


@router.post("/matches/{id}/edits")
def edit(
    id: str,
    asked: EditRequest,
    site: SiteDep,
    preview: Annotated[bool, Query(description="Answer with the match as it would be, and save nothing.")] = False,
) -> MatchDetail:
    """Edits a stored match. The score, the figures and the ratings follow, and any edit can be undone."""
    change = asked.change.model_copy(update={"by_clock": False}) if isinstance(asked.change, SetDate) else asked.change
    if isinstance(change, SetDate):
        _check_not_future(change.started, site.log.clock.known_time(asked.device_time))
    site.log.rate()
    with edit_of(site) as connection, connection.begin_nested() as trial:
        check_version(connection, id, asked.version)
        _check_not_in_play(connection, site, id, asked.deal)
        edit_match(connection, id, asked.deal, change, site.log.clock.now())
        _rate_up_to(connection, find_match(connection, id).started)
        detail = match_detail(connection, site.log.replay_store, id)
        if preview:
            trial.rollback()
    return detail


def _check_not_future(started: datetime, now: datetime | None) -> None:
    """Refuses a date at which no match can have begun yet, if the time is known."""
    if now and started > now + CLOCKS_DIFFER_BY:
        advice = "give an earlier one, or put this machine's clock right"
        raise Refused(f"that date is still to come, since it is {now:%Y-%m-%d %H:%M} UTC here: {advice}")


def _rate_up_to(connection: Connection, date: datetime) -> None:
    """Rates the matches before that date, which its own ratings need. The later ones can wait until they are read."""
    while (start := unrated_from(connection)) and start < date:
        rate_some(connection)


def _check_not_in_play(connection: Connection, site: Site, id: str, deal: int | None) -> None:
    """Refuses an edit to the deal that is on the table."""
    board = site.hub.latest(Scoreboard)
    played = deals_of(connection, find_match(connection, id).number)
    in_play = (board.match, board.deal) if board and board.phase == "playing" else None
    for number_in_match, (record_row, number_in_record) in enumerate(played, 1):
        if number_in_match == deal and (record_row.id, number_in_record) == in_play:
            raise Refused("that deal is still being played: correct it on the Live page, or end it there first")


@router.get("/matches/{id}/first-calls")
def calls_as_first_made(id: str, deal: Annotated[Small, Query(description="Its `number`.")], log: LogDep) -> list[Call]:
    """The calls that stood in one deal before any edit."""
    with log.reading() as connection:
        return first_calls(connection, id, deal)


@router.post("/results", status_code=201)
def enter(result: EnteredResult, log: LogDep) -> MatchSummary:
    """Adds a finished match that was played with no camera."""
    now = log.clock.known_time(result.device_time)
    setup = result.setup
    started = result.started or now or log.clock.now()
    _check_not_future(started, now)
    with log.writing() as connection:
        id = enter_result(connection, setup.rules, setup.names, started, result.deals, result.id)
        return match_summary(connection, id)


@router.get("/clock")
def clock(log: LogDep) -> ClockState:
    """The date that a match would get now."""
    return ClockState(now=log.clock.now(), sure=log.clock.sure)


@router.put("/clock")
def set_clock(told: PhoneTime, log: LogDep) -> ClockState:
    """Gives the time to a machine that has none, until speedref stops. The matches since it started are dated again."""
    log.clock.tell(told.now)
    log.mend_dates()
    return clock(log)
