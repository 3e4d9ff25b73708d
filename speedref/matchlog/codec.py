"""A match's record as JSON, and a call as the API shows it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from pydantic import BaseModel, ValidationError

from referee.cards import Seat
from referee.deal.calls import Call, Event, Reason, Ruling
from speedref.matchlog.errors import Refused
from speedref.matchlog.forms import EntryForm, Form, HeaderForm
from speedref.matchlog.records import Entry, Header

LONGEST_CAUSE = 200
"""In characters. A cause may quote the file, which may hold anything."""


@dataclass(frozen=True)
class Record:
    """All that the referee was told in a match, and all that it said."""

    header: Header
    entries: tuple[Entry, ...]


class RecordForm(Form):
    header: HeaderForm
    entries: tuple[EntryForm, ...]

    def value(self) -> Record:
        return Record(self.header.value(), tuple(entry.value() for entry in self.entries))


class CallOut(BaseModel):
    """A call, with the fields of `speedref judge --json`. Those that its event does not have are null."""

    id: int
    deal: int
    event: Event
    t: float
    decided: float
    pile: int | None
    seat: Seat | None
    card: str | None
    on: str | None
    ruling: Ruling | None
    reason: Reason | None
    left: dict[Seat, int] | None
    score: dict[Seat, int] | None
    replaces: int | None
    buzz: bool
    input: int | None


def call_fields(call: Call) -> CallOut:
    finding = call.finding
    cards = {name: card and str(card) for name, card in (("card", finding.card), ("on", finding.on))}
    times = {"t": round(finding.t, 3), "decided": round(call.decided, 3)}
    return CallOut.model_validate(vars(call) | vars(finding) | cards | times)


def record_to_json(record: Record) -> bytes:
    return RecordForm.model_validate(record).text().encode()


def record_from_json(data: bytes) -> Record:
    with reading("the record"):
        return RecordForm.model_validate(json.loads(data)).value()


@contextmanager
def reading(what: str) -> Iterator[None]:
    """Turns whatever is wrong with some JSON into one line."""
    try:
        yield
    except json.JSONDecodeError as error:
        cause = f"it is not whole JSON at line {error.lineno}, column {error.colno}"
    except UnicodeError:
        cause = "it is not text in UTF-8 or UTF-16"
    except RecursionError:
        cause = "it is nested too deeply"
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc'])) or 'its top level'}: {first['msg'].removeprefix('Value error, ')}"
    except ValueError as error:
        cause = str(error)
    else:
        return
    shown = "".join(letter if letter.isprintable() else " " for letter in cause[:LONGEST_CAUSE])
    raise Refused(f"cannot read {what} ({shown}): mend it, or save it again from speedref")
