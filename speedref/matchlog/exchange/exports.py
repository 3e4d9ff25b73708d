"""Matches as JSON, with everything but the replays. The file is written a match at a time."""

import json
import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from pydantic import with_config
from sqlalchemy import Connection

from speedref.matchlog.edits.forms import Edit, Outcome
from speedref.matchlog.edits.outcomes import read_outcomes
from speedref.matchlog.edits.rows import read_edits
from speedref.matchlog.errors import DamagedMatch, NotInLog, stored_match
from speedref.matchlog.log import MatchLog
from speedref.matchlog.records import Record
from speedref.matchlog.store.drill_tries import DrillTry, read_drill_tries
from speedref.matchlog.store.forms import JSON, Form, Many, Text
from speedref.matchlog.store.record_rows import find_match, read_record, record_rows_of

logger = logging.getLogger(__name__)

FORMAT = "speedref-matches"
"""What the file says that it is."""
VERSION = 4
"""Raise it when a match can hold something new, so that an earlier release asks to be upgraded."""


@with_config(JSON)
@dataclass(frozen=True, kw_only=True)
class ExportedMatch:
    """All that one log can tell another of a match."""

    title: Text | None = None
    records: Many[Record]
    """More than one after a merge."""
    edits: dict[Text, Many[Edit]] = field(default_factory=dict)
    """By the id of their record."""
    outcomes: dict[Text, Many[Outcome]] = field(default_factory=dict)
    """What those edits came to, by the id of their record."""
    drill_tries: dict[Text, Many[DrillTry]] = field(default_factory=dict)
    """How its missed runs went in drills, by the id of their record."""


MATCH = Form[ExportedMatch](ExportedMatch)


def exported(connection: Connection, id: str) -> ExportedMatch:
    """Reads a whole match. Raises `DamagedMatch` if any of it cannot be read."""
    match = find_match(connection, id)
    if not (record_rows := record_rows_of(connection, match.number)):
        raise DamagedMatch
    with stored_match():
        edits = {row.id: tuple(made) for row in record_rows if (made := read_edits(connection, row))}
        outcomes = {row.id: tuple(read_outcomes(connection, row)) for row in record_rows if row.id in edits}
        return ExportedMatch(
            title=match.title,
            records=tuple(read_record(connection, record_row) for record_row in record_rows),
            edits=edits,
            outcomes={id: some for id, some in outcomes.items() if some},
            drill_tries={row.id: tries for row in record_rows if (tries := read_drill_tries(connection, row))},
        )


def written(
    log: MatchLog, ids: Sequence[str], write: Callable[[Connection, str], str]
) -> Iterator[tuple[str, str | None]]:
    """Each id with the text that `write` gives, or None for a damaged match. One deleted meanwhile is left out."""
    for id in ids:
        try:
            with log.reading() as connection, stored_match():
                text = write(connection, id)
        except NotInLog:
            continue
        except DamagedMatch:
            logger.warning("match %s is damaged, so the export leaves it out", id)
            text = None
        yield id, text


def as_json(log: MatchLog, ids: Sequence[str]) -> Iterator[bytes]:
    """The file, in pieces. If any match is damaged, it ends with a list of their ids."""
    yield f'{{"format":"{FORMAT}","version":{VERSION},"matches":['.encode()
    comma, damaged = "", []
    for id, text in written(log, ids, lambda connection, id: MATCH.text(exported(connection, id))):
        if text:
            yield f"{comma}\n{text}".encode()
            comma = ","
        else:
            damaged.append(id)
    yield f'\n],"damaged":{json.dumps(damaged)}}}\n'.encode() if damaged else b"\n]}\n"
