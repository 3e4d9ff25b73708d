"""What can go wrong with the log."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from referee.errors import UserError

logger = logging.getLogger(__name__)


class LogError(UserError):
    """A failure of the log. Its message is the one line for the user."""


class NotInLog(LogError):
    """No such match or player."""


class Refused(LogError):
    """Nothing is broken, but that cannot be done: by the log, by the table, or with that file."""


class DamagedMatch(Refused):
    """Something that is stored for one match cannot be read. The rest of the log is sound."""

    def __init__(self) -> None:
        super().__init__("this match is damaged, so it cannot be read: restore a backup from before that, or delete it")


@contextmanager
def stored_match() -> Iterator[None]:
    """Goes round the reading of a match's rows, and turns any that make no sense into a `DamagedMatch`."""
    try:
        yield
    except (ValueError, TypeError, LookupError) as error:
        logger.warning("a stored match cannot be read: %.300s", " ".join(repr(error).split()))
        raise DamagedMatch from error
