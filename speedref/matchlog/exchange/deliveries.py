"""What a table sends its club, one change at a time.

The club stores a delivery and its number in one transaction, and answers with the last number that it has. So whichever
side is killed, the table goes on from just there. `receiving.py` is the club's side, and `digests.py` finds whatever
the numbers miss.
"""

import hashlib
import logging
from contextlib import suppress
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from sqlalchemy import Connection

from referee.deal.calls import LARGEST_ID, Time
from speedref.matchlog.edits.housekeeping import MOST_PARTS
from speedref.matchlog.errors import DamagedMatch, NotInLog, stored_match
from speedref.matchlog.exchange.digests import DIGEST_BYTES, digest_of, digest_of_damaged
from speedref.matchlog.exchange.exports import MATCH, exported
from speedref.matchlog.log import MatchLog
from speedref.matchlog.records import Moment
from speedref.matchlog.store.changes import change_after, last_change
from speedref.matchlog.store.forms import Text
from speedref.matchlog.store.record_rows import find_match, is_deleted, record_rows_of

logger = logging.getLogger(__name__)

Token = Annotated[str, Field(pattern=r"^[0-9a-z_-]{1,64}$")]
ChangeNumber = Annotated[int, Field(ge=0, le=LARGEST_ID)]
Digest = Annotated[int, Field(ge=0, lt=256**DIGEST_BYTES)]


class Sent(BaseModel):
    """Anything that a table sends."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", use_attribute_docstrings=True, ser_json_bytes="base64", val_json_bytes="base64"
    )


class EarlierName(Sent):
    """What a club knew a table by before tables had keys, with which the table claims the matches that it sent then."""

    log: Token
    """The id of its log, which a copy of its folder shares."""
    sender: Token | None
    """What told it from such a copy. Null on a machine where that changed at each start."""


class Credentials(Sent):
    """Which table is speaking."""

    key: Token = Field(repr=False)
    """A secret that the table made. The matches that it is the first to send belong to whoever has it."""
    log: Token
    """The id of the log that its changes are numbered in."""
    earlier: EarlierName | None = None

    @property
    def sender(self) -> str:
        """The name that the club keeps for this table, which does not give the key away."""
        return f"key-{hashlib.sha256(self.key.encode()).hexdigest()[:32]}"


class SentReplay(Sent):
    """A `Replay`, without the id of its match."""

    call: Annotated[int, Field(ge=1, le=LARGEST_ID)]
    moment: Moment
    times: Annotated[tuple[Time, ...], Field(max_length=10_000, fail_fast=True)]
    focus: tuple[Time, Time, Time, Time]
    video: bytes


class Delivery(Sent):
    """One change. With no match, no replay and not `deleted`, it only moves the count on."""

    table: Credentials
    after: ChangeNumber
    """The last number that the club had. If it has another by now, this is not taken."""
    number: ChangeNumber
    record: Token
    match: Text | None = None
    """The whole match of that record, as the text that it has in an export."""
    made_here: Annotated[tuple[Token, ...], Field(max_length=MOST_PARTS)] = ()
    """Those of its records that did not reach the table in a file."""
    digests: Annotated[dict[Token, Digest | None], Field(max_length=MOST_PARTS)] = {}
    """The digest of that match, under its id, and null for each id that is no longer a match's."""
    replay: SentReplay | None = None
    deleted: bool = False


def next_delivery(log: MatchLog, table: Credentials, after: int) -> Delivery | None:
    """Returns the first change after that number. If the club is ahead of the log, it is the first of all."""
    with log.reading() as connection:
        change = change_after(connection, after if after <= last_change(connection) else 0)
        if change is None:
            return None
        id = change.record_id
        content = _replay(connection, log, id, change.call) if change.call else _match(connection, id)
    try:
        return Delivery(table=table, after=after, number=change.number, record=id, **content)
    except ValidationError:
        logger.warning("the id of match %s is damaged, so it is not sent to the club", id)
        return Delivery(table=table, after=after, number=change.number, record="none")


def _replay(connection: Connection, log: MatchLog, id: str, call: int) -> dict[str, Any]:
    """Returns the fields that deliver a replay, if it is still here and the owner has not switched film off."""
    with suppress(DamagedMatch):
        if log.films.keeping and (replay := log.replay_store.find(connection, id, call)):
            return {"replay": {name: getattr(replay, name) for name in SentReplay.model_fields}}
    return {}


def _match(connection: Connection, id: str) -> dict[str, Any]:
    """Returns the fields that deliver a record's match. One that was lost, and not deleted, stays at the club."""
    try:
        match = find_match(connection, id)
    except NotInLog:
        return {"deleted": is_deleted(connection, id), "digests": {id: None}}
    parts = record_rows_of(connection, match.number)
    merged_away = dict.fromkeys(part.id for part in parts)
    try:
        with stored_match():
            whole = exported(connection, id)
            return {
                "match": MATCH.text(whole),
                "made_here": [part.id for part in parts if not part.imported],
                "digests": merged_away | {match.id: digest_of(whole)},
            }
    except DamagedMatch:
        logger.warning("match %s is damaged, so it is not sent to the club", id)
        return {"digests": merged_away | {match.id: digest_of_damaged(match.id)}}
