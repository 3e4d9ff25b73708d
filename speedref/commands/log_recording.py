"""A refereed recording as matches for the log."""

import hashlib
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from referee.deal.referee import Referee
from speedref.matchlog.records import Dropped, Entry, Header, Kind, Record, new_header
from speedref.table.match_series import MatchSeries


def parts_of(referee: Referee, video: Path) -> list[Record]:
    """One for each match. Their ids come from what was seen, so a recording that is logged twice is listed once."""
    seen = hashlib.sha256(repr((referee.rules, referee.record)).encode()).hexdigest()
    filmed = datetime.fromtimestamp(video.stat().st_mtime, UTC)
    matches: dict[str, tuple[Header, list[Entry]]] = {}

    def header() -> Header:
        return new_header(id=f"{seen[:28]}{len(matches):04x}", started=filmed, kind=Kind.RECORDING, rules=referee.rules)

    def keep(item: Record | Dropped, _origin: float) -> None:
        if isinstance(item, Record):
            matches.setdefault(item.header.id, (item.header, []))[1].extend(item.entries)

    series = MatchSeries(header, count(-1, -1), keep)
    for now, inputs in referee.record:
        series.tell(inputs, now)
    return [Record(header, tuple(entries)) for header, entries in matches.values()]
