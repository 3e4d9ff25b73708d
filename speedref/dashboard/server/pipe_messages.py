"""What the table process and the web process say to each other, as pickles through a pair of pipes.

Both ends are always the same version of this program, and no other process can reach the pipes. Besides what is here,
the table sends its settings first, then frames and the pages' messages.
"""

import pickle
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import IO

from speedref.dashboard.messages import Signalled
from speedref.matchlog.records import Dropped, RecordPart


@dataclass(frozen=True)
class ForTheLog:
    """Sent again to each new web process, until one answers `LogReceipt`."""

    number: int
    item: RecordPart | Dropped
    origin: float
    """The start of its match, on the frames' clock."""


@dataclass(frozen=True)
class TimedSignal:
    signal: Signalled
    at: float
    """On `time.monotonic()`, which the two processes share."""


@dataclass(frozen=True)
class LogReceipt:
    number: int


@dataclass(frozen=True)
class OrderRequest:
    number: int
    order: object


@dataclass(frozen=True)
class OrderAnswer:
    number: int
    refusal: str | None


@dataclass(frozen=True)
class OpenPairing:
    """Somebody has held a pad down."""


@dataclass(frozen=True)
class Listening:
    url: str
    port: int


def send(pipe: IO[bytes], news: object) -> None:
    pickle.dump(news, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def received(pipe: IO[bytes]) -> Iterator[object]:
    """Ends when the other process does, even in the middle of a message."""
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            yield pickle.load(pipe)
