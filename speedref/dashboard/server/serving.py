"""Serves the dashboard until it is told to stop."""

import logging
import os
import subprocess
import sys
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import uvicorn

import speedref
from speedref.daemon import on_stop, unblocked_logging
from speedref.dashboard.access.limits import BODY_BYTES
from speedref.dashboard.access.pairing import Pairing
from speedref.dashboard.app import create_app
from speedref.dashboard.messages import Status
from speedref.dashboard.orders import Refused
from speedref.dashboard.server import network
from speedref.dashboard.server.table_connection import TableConnection
from speedref.dashboard.site import Site
from speedref.matchlog.log import MatchLog
from speedref.matchlog.log_writer import LogWriter
from speedref.settings import Settings

log = logging.getLogger(__name__)

STATUS_EVERY_S = 0.5
NICENESS = 5
"""Beside a table, the frame loop comes first."""


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """uvicorn's own raises the signal again at the end, before the log has been closed."""
        yield

    def stop(self) -> None:
        self.should_exit = True


def serve_pages(settings: Settings, page: str, table: TableConnection | None = None) -> None:
    """`page` is the one to open."""
    web, folder = settings.web, settings.log.folder
    with ExitStack() as stack:
        stack.enter_context(unblocked_logging())
        listener = stack.enter_context(network.listening(web))
        host, port = listener.getsockname()[:2]
        matches = stack.enter_context(MatchLog(folder, replay_budget_mb=settings.log.replay_budget_mb))
        site = Site(
            log=matches,
            log_writer=stack.enter_context(LogWriter(matches)),
            pairing=Pairing(folder),
            table=table,
            addresses=lambda: network.addresses(host, port),
            host_names=[web.host, *web.host_names],
            shut_down=_power_off if web.poweroff else None,
        )
        config = uvicorn.Config(
            create_app(site, speedref.__version__),
            log_config=None,
            log_level=logging.ERROR,
            access_log=False,
            proxy_headers=False,
            ws_max_size=BODY_BYTES,
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=1,
        )
        server, url = _Server(config), network.url(network.own_address(host), port)
        if table is None:
            on_stop(server.stop)
        _greet(url + page, site, open_browser=web.open)
        if table:
            if hasattr(os, "nice"):
                os.nice(NICENESS)
            table.join(site, url, port, on_end=server.stop)
        stack.enter_context(_reporting(site))
        server.run([listener])


def _greet(url: str, site: Site, *, open_browser: bool) -> None:
    log.info("the dashboard is at %s", url)
    if addresses := site.addresses():
        log.info("other devices can pair at %s; `speedref pair` prints a code", " or ".join(addresses))
    has_desktop = sys.platform != "linux" or "DISPLAY" in os.environ or "WAYLAND_DISPLAY" in os.environ
    if open_browser and has_desktop and sys.stderr.isatty():
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()


@contextmanager
def _reporting(site: Site) -> Iterator[None]:
    """Tells the pages, and the terminal, when the log is in trouble."""
    done = threading.Event()

    def report() -> None:
        while not done.is_set():
            warning = site.log_writer.warning
            status = Status(table=site.table is not None, warning=warning, can_shut_down=site.shut_down is not None)
            if status != site.hub.latest(Status):
                site.hub.publish(status)
                if warning:
                    log.warning("%s", warning)
            done.wait(STATUS_EVERY_S)

    threading.Thread(target=report, name="status", daemon=True).start()
    try:
        yield
    finally:
        done.set()


def _power_off() -> None:
    try:
        subprocess.run(["systemctl", "poweroff"], capture_output=True, check=True, timeout=10)
    except (OSError, subprocess.SubprocessError):
        raise Refused("the system would not shut down: run `sudo poweroff` on it") from None
