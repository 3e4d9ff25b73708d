"""Turns what a user can get wrong into one line on standard error."""

import logging
import os
import sys
from collections.abc import Callable

import cv2
import typer

from referee.errors import UserError

log = logging.getLogger(__name__)


def guarded(work: Callable[[], int | None]) -> int:
    """Sets the process up, does the work, and returns the exit status."""
    logging.basicConfig(format="speedref: %(message)s")
    logging.getLogger("speedref").setLevel(logging.INFO)
    cv2.setNumThreads(1)  # The pictures are small, and waking threads for them costs more than it saves.
    try:
        return work() or 0
    except UserError as error:
        log.error("%s", error)
    except OSError as error:
        log.error("cannot use %s (%s): choose another place", error.filename or "standard output", error.strerror)
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or Python fails again, flushing it at exit.
    except typer.TyperException as error:
        log.error("%s See `speedref --help`.", " ".join(error.format_message().split()))
        return 2
    return 1
