"""Puts a refereed recording in the match log."""

import hashlib
import logging
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

from sqlalchemy import select

from referee.deal.calls import Event
from referee.deal.referee import Referee
from speedref.matchlog.edits.forms import FIRST_YEAR, LAST_YEAR
from speedref.matchlog.exchange.exports import ExportedMatch
from speedref.matchlog.exchange.imports import add_match
from speedref.matchlog.log import MatchLog
from speedref.matchlog.logged_referee import LoggedReferee
from speedref.matchlog.records import Dropped, Entry, Header, Kind, Record, new_header
from speedref.matchlog.store.schema import stored_records
from speedref.matchlog.wall_clock import CLOCKS_DIFFER_BY, WallClock
from speedref.refereeing.match_series import MatchSeries

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LoggedMatch:
    """One match of a recording."""

    record: Record
    origin: float
    """The time of its first flip in the recording, in the table's own seconds."""


def store_matches(
    referee: Referee,
    video: Path,
    matches: MatchLog,
    filmed: datetime | None = None,
    title: str = "",
    *,
    length_chosen: bool = False,
) -> dict[str, LoggedMatch | None]:
    """Logs a recording's matches, and returns them by id. One that the log has with other calls is None.

    `filmed` is the file's date, unless given. One won deal is a whole match, unless the players chose its length.
    An id is made from the file's bytes, and then from what was seen. So a file is logged once, whatever its rules.
    """
    with video.open("rb") as file:
        of_file = hashlib.file_digest(file, "sha256").hexdigest()[:16]
    seen = hashlib.sha256(repr((referee.rules, referee.record)).encode()).hexdigest()[:12]
    records = _records(referee, of_file + seen, _date_of(video, filmed, matches.clock))
    if not length_chosen and _deals_won(referee) == 1:
        records = [(_as_single_deal(record), origin) for record, origin in records]
    found = {record.header.id: LoggedMatch(record, origin) for record, origin in records}
    ids = stored_records.c.id
    same_file = select(ids).where(ids > of_file, ids < f"{of_file}z").order_by(ids)  # A LIKE would use no index.
    with matches.writing() as connection:
        logged = dict.fromkeys(connection.scalars(same_file))
        if logged.keys() - found:
            advice = "To log these calls instead, delete that first"
            log.warning("%s: this video is already logged, with other rules or calls. %s", video, advice)
            _tell_ids(video, logged)
            return logged
        for record, _ in records:
            if record.header.id not in logged:
                add_match(connection, ExportedMatch(title=title, records=(record,)))
    if logged:
        log.warning("%s: this video is already logged, so it is not added twice", video)
    _tell_ids(video, found)
    return dict(found)


def _date_of(video: Path, filmed: datetime | None, clock: WallClock) -> datetime:
    """When a recording was filmed, or now if its date cannot be right."""
    with suppress(OverflowError, OSError, ValueError):
        filmed = filmed or datetime.fromtimestamp(video.stat().st_mtime, UTC)
    now = clock.now()
    if filmed and FIRST_YEAR <= filmed.year <= LAST_YEAR and not (clock.sure and filmed > now + CLOCKS_DIFFER_BY):
        return filmed
    log.warning("%s: its date cannot be right, so it is logged as played now", video)
    return now


def _deals_won(referee: Referee) -> int:
    return sum(call.event is Event.WIN and call.seat is not None for call in referee.ledger.standing())


def _as_single_deal(record: Record) -> Record:
    """The same inputs, refereed as a match that one deal wins."""
    logged = LoggedReferee(replace(record.header, rules=record.header.rules.changed(best_of=1, points=0)))
    for entry in record.entries:
        logged.tell(entry.inputs, entry.now)
    return Record(logged.header, tuple(logged.entries))


def _tell_ids(video: Path, ids: Iterable[str]) -> None:
    """Prints the id of each logged match. The upload page leaves these lines out, and has buttons instead."""
    for id in ids:
        log.info("%s: logged as match %s", video, id)


def _records(referee: Referee, id_start: str, filmed: datetime) -> list[tuple[Record, float]]:
    """Each match, with the time of its first flip. The first is dated `filmed`, and the others follow it."""
    found: dict[str, tuple[Header, list[Entry], float]] = {}

    def next_header() -> Header:
        return new_header(id=f"{id_start}{len(found):04x}", started=filmed, kind=Kind.RECORDING, rules=referee.rules)

    def keep(part: Record | Dropped, origin: float) -> None:
        if isinstance(part, Record):
            _, entries, _ = found.setdefault(part.header.id, (part.header, [], origin))
            entries += part.entries

    series = MatchSeries(next_header, count(-1, -1), keep)
    for now, inputs in referee.record:
        series.tell(inputs, now)
    first = min((origin for *_, origin in found.values()), default=0)
    return [
        (Record(replace(header, started=filmed + timedelta(seconds=origin - first)), tuple(entries)), origin)
        for header, entries, origin in found.values()
    ]
