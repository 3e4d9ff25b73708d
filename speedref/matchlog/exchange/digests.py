"""Tells by their content whether a club has a table's matches.

Each match has a digest, which is kept until the match changes. The club keeps the digest that came with each delivery,
and their total for each table. While that equals the table's own total, nothing is missing, whichever side has been
restored. The club also compares each with the digest of what it really holds, and counts those that differ.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pydantic import BaseModel, ConfigDict
from sqlalchemy import Connection, Row, delete, func, insert, select, update

from speedref.matchlog.errors import DamagedMatch, NotInLog, stored_match
from speedref.matchlog.exchange.exports import MATCH, ExportedMatch, exported
from speedref.matchlog.log import MatchLog
from speedref.matchlog.records import Record
from speedref.matchlog.spelling import folded
from speedref.matchlog.store.changes import note_change
from speedref.matchlog.store.schema import matches, senders, sent_digests

DIGEST_BYTES = 5
"""Two versions of a match share a digest once in a million million, and the total of eight million fits a column."""
MATCHES_AT_A_TIME = 10
"""How many are read in one transaction, which a table's calls may have to wait for."""
MOST_SENT_AGAIN = 1000
"""How many matches one check may line up to be sent again, for the same reason."""


class Agreement(BaseModel):
    """What a club finds when it is given the total of a table's digests."""

    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)

    differing: int | None = None
    """How many of the table's matches the club has otherwise, or not at all. Null while it cannot yet say."""
    digests: dict[str, int] | None = None
    """Only if the totals differ: all that the club was sent, by the id of the match."""


def digest_of(match: ExportedMatch) -> int:
    """Returns the digest of a match's calls, edits, title and names, whatever the names' capitals.

    Its drills are left out: a player who drills at the club's own pages does not make the match differ there.
    """
    records = tuple(
        Record(replace(one.header, names={seat: folded(name) for seat, name in one.header.names.items()}), one.entries)
        for one in match.records
    )
    return _hashed(MATCH.text(replace(match, records=records, outcomes={}, drill_tries={})))


def digest_of_damaged(id: str) -> int:
    """Returns what stands for a match that cannot be read, so that it is counted as one that the club lacks."""
    return _hashed(f"damaged {id}")


def _hashed(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:DIGEST_BYTES])


def _kept_digest(connection: Connection, match: Row[Any]) -> int:
    """Returns the digest of a row of `matches`, and works it out and keeps it if the match has changed."""
    if match.digest is not None:
        return int(match.digest)
    try:
        with stored_match():
            digest = digest_of(exported(connection, match.id))
    except (DamagedMatch, NotInLog):
        digest = digest_of_damaged(match.id)
    connection.execute(update(matches).filter_by(number=match.number).values(digest=digest))
    return digest


def digest_some(log: MatchLog) -> bool:
    """Works out the digests of a few matches that have changed, and says whether there were any."""
    changed = select(matches).where(matches.c.digest.is_(None)).limit(MATCHES_AT_A_TIME)
    with log.reading() as connection:
        if connection.execute(changed).first() is None:
            return False
    with log.writing() as connection:
        for match in connection.execute(changed).all():
            _kept_digest(connection, match)
    return True


def total_of_digests(connection: Connection) -> int:
    """Returns the total over this log's matches. It reads one index, and no match."""
    return int(connection.scalar(select(func.sum(matches.c.digest))) or 0)


def send_again(log: MatchLog, at_club: Mapping[str, int]) -> None:
    """Notes a change to each match that the club was sent otherwise, or never, or that is no longer here."""
    with log.writing() as connection:
        here = {match.id: match.digest for match in connection.execute(select(matches.c.id, matches.c.digest))}
        differing = [id for id in {**here, **at_club} if here.get(id) != at_club.get(id)]
        for id in differing[:MOST_SENT_AGAIN]:
            note_change(connection, id)


def note_sent_digests(connection: Connection, sender: str, digests: Mapping[str, int | None]) -> None:
    """Keeps, at a club, the digests that a table has given. None says that it has no match under that id."""
    of_these = sent_digests.c.sender == sender, sent_digests.c.record_id.in_(digests)
    before = sum(connection.scalars(select(sent_digests.c.digest).where(*of_these)))
    connection.execute(delete(sent_digests).where(*of_these))
    given = {id: digest for id, digest in digests.items() if digest is not None}
    for id, digest in given.items():
        connection.execute(insert(sent_digests).values(sender=sender, record_id=id, digest=digest))
    growth = sum(given.values()) - before
    connection.execute(update(senders).filter_by(id=sender).values(total=senders.c.total + growth))


def ask_again(connection: Connection, record_id: str) -> None:
    """Forgets, at a club, that any table has sent that match, so that each which has it sends it again."""
    for sender in connection.scalars(select(sent_digests.c.sender).filter_by(record_id=record_id)).all():
        note_sent_digests(connection, sender, {record_id: None})


def agreement_with(log: MatchLog, sender: str, total: int) -> Agreement:
    """Returns what the club finds for a table with that total. While neither has changed, it reads no match."""
    with log.reading() as connection:
        if (differing := _differing(connection, sender, total)) is not None:
            return Agreement(differing=differing)
    with log.writing() as connection:
        if _total_sent(connection, sender) != total:
            sent = connection.execute(select(sent_digests).filter_by(sender=sender))
            digests = {row.record_id: row.digest for row in sent}
            connection.execute(update(senders).filter_by(id=sender).values(total=sum(digests.values())))
            return Agreement(digests=digests)
        _compare_some(connection, sender)
        return Agreement(differing=_differing(connection, sender, total))


def _total_sent(connection: Connection, sender: str) -> int:
    return connection.scalar(select(senders.c.total).filter_by(id=sender)) or 0


def _differing(connection: Connection, sender: str, total: int) -> int | None:
    """Returns how many matches differ, or None unless the totals agree and every match has been compared."""
    uncompared = select(sent_digests).filter_by(sender=sender, same=None).limit(1)
    if _total_sent(connection, sender) != total or connection.execute(uncompared).first():
        return None
    return connection.scalar(select(func.count()).select_from(sent_digests).filter_by(sender=sender, same=False))


def _compare_some(connection: Connection, sender: str) -> None:
    """Compares a few of a table's digests with those of the matches that the club holds."""
    uncompared = select(sent_digests).filter_by(sender=sender, same=None).limit(MATCHES_AT_A_TIME)
    for sent in connection.execute(uncompared).all():
        match = connection.execute(select(matches).filter_by(id=sent.record_id)).first()
        held = _kept_digest(connection, match) if match else None
        same = held == sent.digest and held != digest_of_damaged(sent.record_id)
        connection.execute(update(sent_digests).filter_by(sender=sender, record_id=sent.record_id).values(same=same))
