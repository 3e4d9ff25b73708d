"""A refereed recording as matches for the log."""

import hashlib
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from matchlog.records import Dropped, Entry, Header, Kind, Page
from referee.referee import Referee
from speedref.live.evening import Evening


def pages_of(referee: Referee, video: Path) -> list[Page]:
    """One for each match. Their ids come from what was seen, so a recording that is logged twice is listed once."""
    seen = hashlib.sha256(repr((referee.rules, referee.record)).encode()).hexdigest()
    filmed = datetime.fromtimestamp(video.stat().st_mtime, UTC)
    matches: dict[str, tuple[Header, list[Entry]]] = {}

    def header() -> Header:
        return Header(id=f"{seen[:28]}{len(matches):04x}", started=filmed, kind=Kind.RECORDING, rules=referee.rules)

    def keep(item: Page | Dropped, _origin: float) -> None:
        if isinstance(item, Page):
            matches.setdefault(item.header.id, (item.header, []))[1].extend(item.entries)

    evening = Evening(header, count(-1, -1), keep)
    for now, inputs in referee.record:
        evening.tell(inputs, now)
    return [Page(header, tuple(entries)) for header, entries in matches.values()]
