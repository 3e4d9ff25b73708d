"""Parses a JSON export, and checks that each match in it could have been played. It does not touch the log."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import pairwise
from typing import Any

from pydantic import TypeAdapter

from referee.deal.calls import Call
from referee.rules import Rules
from speedref.matchlog.edits.forms import FIRST_YEAR, Outcome
from speedref.matchlog.edits.housekeeping import LONGEST_TITLE, MOST_PARTS
from speedref.matchlog.edits.match_edits import check_fits
from speedref.matchlog.errors import Refused
from speedref.matchlog.exchange.exports import FORMAT, MATCH, VERSION, ExportedMatch
from speedref.matchlog.exchange.json_errors import reading
from speedref.matchlog.records import LONGEST_NAME, Record
from speedref.matchlog.spelling import tidy
from speedref.matchlog.store.forms import in_utc, plain, plain_keys
from speedref.matchlog.store.migrations.first_edit_rules import first_outcomes

MOST_MATCHES = 5000
"""In one file. Each is synced to the disk, and a page is waiting for the answer."""
MOST_FIELDS = 500_000
"""In one match, which is written in one transaction that the table's calls wait for. A deal has about 1,300."""
UNDATED = datetime.min.replace(tzinfo=UTC)
"""Stands for a date that cannot be read."""
_ANY_DATE = TypeAdapter(datetime)


@dataclass(frozen=True)
class ExportFile:
    """The content of a JSON export."""

    matches: list[ExportedMatch]
    lacks_some: bool
    """Some matches were damaged when it was written."""


def read_export(data: bytes) -> ExportFile:
    """Reads an export of any version, in UTF-8 or UTF-16. Raises `Refused` with the cause if any of it is wrong."""
    with reading("that file"):
        top = json.loads(data)
    fields = {plain(name): value for name, value in top.items()} if isinstance(top, dict) else {}
    version, listed = plain(fields.get("version")), fields.get("matches")
    if plain(fields.get("format")) != FORMAT or not isinstance(listed, list):
        raise Refused("that file is not a speedref export: choose one that was saved with Export JSON")
    if not any(version in (known, str(known)) for known in range(1, VERSION + 1)):
        raise Refused(f"that file's format is not version 1 to {VERSION}: upgrade speedref, if a newer one saved it")
    if len(listed) > MOST_MATCHES:
        raise Refused(f"that file has over {MOST_MATCHES} matches: export fewer days at a time")
    for place, given in enumerate(listed):
        with reading(f"match {place + 1} in that file"):
            listed[place] = _match(given)  # In place, so that the file is not in memory twice.
    return ExportFile(listed, lacks_some=bool(fields.get("damaged")))


def _match(given: Any) -> ExportedMatch:
    if _count_fields(given) > MOST_FIELDS:
        raise ValueError(f"it has over {MOST_FIELDS:,} fields")
    fields = plain_keys(given)
    with suppress(AttributeError, LookupError, TypeError):  # The check below says what is wrong with the rest.
        for record in fields["records"]:
            record["header"]["started"] = _date(str(record["header"].get("started")).strip())
    return checked_match(MATCH.checked(fields))


def _count_fields(value: object) -> int:
    if isinstance(value, dict):
        return len(value) + sum(map(_count_fields, value.values()))
    return sum(map(_count_fields, value)) if isinstance(value, list) else 0


def _date(text: str) -> datetime:
    """The date in UTC, which is also its zone if it names none, or else `UNDATED`."""
    with suppress(ValueError):
        moment = _ANY_DATE.validate_python(text)
        is_day_number = moment.year <= FIRST_YEAR and text.count("-") < 2  # A spreadsheet's would pass for seconds.
        if not is_day_number:
            return in_utc(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
    return UNDATED


def checked_match(match: ExportedMatch) -> ExportedMatch:
    """The match as it can be stored. Raises `ValueError` or `Refused` if it could not have been played.

    Edits from a release that kept no outcomes get the outcomes that they had there.
    """
    if len(match.records) > MOST_PARTS:
        raise ValueError(f"it has over {MOST_PARTS} records")
    records = tuple(map(_checked_record, match.records))
    if len({(frozenset(r.header.rules.seats), r.header.computer, r.header.level) for r in records}) != 1:
        raise ValueError("it needs one record, or several with the same seats")
    if len(tidy(match.title or "", LONGEST_TITLE + 2)) > LONGEST_TITLE:
        raise ValueError(f"its title is over {LONGEST_TITLE} characters")
    by_id = {record.header.id: record for record in records}
    if not match.outcomes.keys() <= match.edits.keys() <= by_id.keys():
        raise ValueError("its edits or their outcomes belong to a record that it lacks")
    if not match.drill_tries.keys() <= by_id.keys():
        raise ValueError("its drill tries belong to a record that it lacks")
    outcomes = {id: _checked_outcomes(match, by_id[id]) for id in match.edits}
    return replace(match, records=records, outcomes={id: some for id, some in outcomes.items() if some})


def _checked_outcomes(match: ExportedMatch, record: Record) -> tuple[Outcome, ...]:
    rules = record.header.rules
    edits, outcomes = match.edits[record.header.id], match.outcomes.get(record.header.id, ())
    if len({edit.id for edit in edits}) < len(edits):
        raise ValueError("its edits are repeated")
    for change in (change for edit in edits for change in (edit.change, *edit.consequences)):
        check_fits(rules, change)
    for outcome in outcomes:
        _check_calls(rules, outcome.calls)
        if any(call.deal != outcome.deal for call in outcome.calls):
            raise ValueError(f"the outcome of deal {outcome.deal} has calls of another deal")
    return outcomes or first_outcomes(rules, record.calls, edits)


def _checked_record(record: Record) -> Record:
    """The record with its id and level tidied. The calls are taken as they were made, and need only fit the table."""
    level = record.header.level and tidy(record.header.level).lower()
    header = replace(record.header, id=record.header.id.strip().lower(), level=level)
    if not re.fullmatch(r"[0-9a-z_-]{1,64}", header.id):
        raise ValueError("its id must be 1 to 64 letters, digits, dashes and underscores")
    if any(len(tidy(name, LONGEST_NAME + 2)) > LONGEST_NAME for name in header.names.values()):
        raise ValueError(f"a name is over {LONGEST_NAME} characters")
    if any(one.number >= other.number for one, other in pairwise(record.entries)):
        raise ValueError("its entries are repeated or out of order")
    if any(one.id >= other.id for one, other in pairwise(record.calls)):
        raise ValueError("its calls are repeated or out of order")
    _check_seats(header.rules, [*header.names, header.computer])
    _check_calls(header.rules, record.calls)
    return Record(header, record.entries)


def _check_calls(rules: Rules, calls: Iterable[Call]) -> None:
    for call in calls:
        _check_seats(rules, [call.seat, *(call.left or ()), *(call.score or ())])
        if call.pile is not None and call.pile >= rules.piles:
            raise ValueError(f"it names a pile that is not on the table, which has {rules.piles}, from 0")


def _check_seats(rules: Rules, named: Iterable[object]) -> None:
    if stray := set(named) - {None, *rules.seats}:
        raise ValueError(f"it names {min(map(str, stray))}, where nobody sits")
