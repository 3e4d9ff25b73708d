"""Starts the command. The imports take long enough for somebody to press Ctrl-C in them."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from speedref.system.libraries import missing_library
from speedref.system.stopping import fill_closed_streams, on_stop

INTERRUPTED = 130
"""The exit status after Ctrl-C, as shells give it: 128 plus the signal's number."""
SERVERS = ("run", "demo", "serve", "play")
"""For these, being stopped is the usual way to end."""
LIBRARY_SETTINGS = {
    # NumPy and OpenCV would each start a thread for every core, which spins for a while. Our matrices are tiny.
    "OPENBLAS_NUM_THREADS": "1",
    # Pydantic would search every installed package for plugins.
    "PYDANTIC_DISABLE_PLUGINS": "1",
}
"""Environment variables that libraries read as they are imported."""


def main() -> None:
    """Runs the command line and exits. A missing system library gets one line that says what to install."""
    fill_closed_streams()
    if sys.argv[1:2] and sys.argv[1] in SERVERS:
        on_stop(lambda: os._exit(0))  # Each replaces this once it has something to close.
    for name, value in LIBRARY_SETTINGS.items():
        os.environ.setdefault(name, value)
    try:
        with _kept_for_good():
            from speedref.commands import cli

            app = cli.load()
        sys.exit(cli.run(app))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except ImportError as error:
        if advice := missing_library(error):
            sys.exit(f"speedref: {advice}")
        raise


@contextmanager
def _kept_for_good() -> Iterator[None]:
    """Spares the garbage collector from ever looking through what is made within it, such as modules."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


if __name__ == "__main__":
    main()
