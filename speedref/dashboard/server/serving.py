"""Serves the dashboard until it is told to stop."""

import logging
import os
import subprocess
import sys
import threading
import time
import webbrowser
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from io import StringIO

import segno

import speedref
from speedref.dashboard.access.pairing import Pairing
from speedref.dashboard.app import create_app
from speedref.dashboard.club.messages import ClubTables
from speedref.dashboard.club.sender import ClubSender
from speedref.dashboard.hub import Hub
from speedref.dashboard.routes.camera import camera_links
from speedref.dashboard.server import network
from speedref.dashboard.server.live_filming import LiveFilming
from speedref.dashboard.server.ports import Ports
from speedref.dashboard.server.table_connection import TableConnection
from speedref.dashboard.server.webhook import Webhook
from speedref.dashboard.site import Site
from speedref.dashboard.uploads import Uploads
from speedref.dashboard.winner_stays.live_queue import LiveQueue
from speedref.films.keeper import FilmKeeper
from speedref.matchlog.backups.automatic import AutomaticBackups
from speedref.matchlog.errors import LogError
from speedref.matchlog.store.folder_lock import leave_address
from speedref.matchlog.wall_clock import WallClock, system_has_the_time
from speedref.matchlog.writer import LogWriter
from speedref.protocol.messages import Sight, Status
from speedref.protocol.orders import Refused
from speedref.settings.last_setup import remember_setup
from speedref.settings.sections import Settings
from speedref.system.failures import Failures
from speedref.system.stopping import on_stop, unblocked_logging

log = logging.getLogger(__name__)

STATUS_EVERY_S = 0.5
"""How often the status is looked at. A warning should reach the pages while it is still news."""
NICENESS = 5
"""How far this process lowers its priority beside a table, so that the frame loop comes first."""


def serve_pages(settings: Settings, page: str, table: TableConnection | None = None) -> None:
    """Opens the log and the ports, and serves until stopped. `page` is the path to open in a browser."""
    web = settings.web
    folder = settings.log.folder
    with ExitStack() as stack:
        stack.enter_context(unblocked_logging())
        ports = stack.enter_context(Ports(web, folder))
        matches = stack.enter_context(settings.log.opened(WallClock(system_has_the_time)))
        FilmKeeper(matches).recover()
        hub = Hub()
        failures = Failures(time.monotonic)
        club = stack.enter_context(ClubSender(settings.club, folder, matches, hub)) if settings.club.url else None
        site = Site(
            log=matches,
            log_writer=stack.enter_context(LogWriter(matches)),
            pairing=Pairing(folder),
            uploads=stack.enter_context(Uploads(settings.log)),
            table=table,
            takes_phone=table is not None and settings.camera.takes_phone,
            ports=ports,
            hub=hub,
            failures=failures,
            queue=stack.enter_context(LiveQueue(folder, hub, table.ask if table else None, failures)),
            pair_with_club=club.pair if club else None,
            remember=partial(remember_setup, folder=folder),
            host_names=[web.host, *web.host_names],
            shut_down=_power_off if web.poweroff else None,
        )
        ports.app = create_app(site, speedref.__version__)
        url = network.url(network.own_address(ports.host), ports.port)
        if table is None:
            on_stop(ports.stop)
        if matches.in_folder:
            stack.enter_context(AutomaticBackups(matches))
        leave_address(folder, url)
        _greet(url + page, site, open_browser=web.open)
        if table:
            if hasattr(os, "nice"):
                os.nice(NICENESS)
            ports.on_change = table.keep_ports
            filming = stack.enter_context(LiveFilming(matches, failures))
            webhook = Webhook(web.webhook) if web.webhook else None
            table.join(site, filming, url, ports.port, on_end=ports.stop, webhook=webhook)
        stack.enter_context(_reporting(site, phone_was_asked_for=settings.camera.is_phone))
        ports.serve()


def _greet(url: str, site: Site, *, open_browser: bool) -> None:
    """Says where the dashboard is, and opens it in a browser if somebody is at a desktop."""
    log.info("the dashboard is at %s", url)
    if addresses := site.ports.addresses():
        log.info("other devices can pair at %s; `speedref pair` prints a code", " or ".join(addresses))
    has_desktop = sys.platform != "linux" or "DISPLAY" in os.environ or "WAYLAND_DISPLAY" in os.environ
    if open_browser and has_desktop and sys.stderr.isatty():
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()


@contextmanager
def _reporting(site: Site, *, phone_was_asked_for: bool) -> Iterator[None]:
    """Looks after what changes with no request. With no camera, it says how to use a phone.

    A phone's link opens a port to the network, so it is made only if the owner asked for a phone.
    """
    done = threading.Event()

    def report() -> None:
        asked = not site.takes_phone
        said = site.log.warning if site.log.loss else None  # The log has said that itself.
        while not done.is_set():
            with site.failures.contained("looking after the dashboard failed"):
                if not asked and (sight := site.hub.latest(Sight)) and sight.state != "opening":
                    asked = True
                    if not sight.frames and phone_was_asked_for:
                        _ask_for_a_phone(site)
                    elif not sight.frames:
                        log.info("to use a phone as the camera, say so on the Live page, or give --camera phone")
                warning = site.log_writer.warning
                if warning and warning != said:
                    log.warning("%s", warning)
                said = warning
                _publish_status(site, warning or next(iter(site.failures.notes()), None))
                with suppress(LogError):  # The status tells of it, and this is tried again.
                    site.log.mend_dates()
            done.wait(STATUS_EVERY_S)

    threading.Thread(target=report, name="status", daemon=True).start()
    try:
        yield
    finally:
        done.set()


def _publish_status(site: Site, warning: str | None) -> None:
    status = Status(
        table=site.table is not None,
        warning=warning,
        can_shut_down=site.shut_down is not None,
        takes_phone=site.takes_phone,
    )
    if status != site.hub.latest(Status):
        site.hub.publish(status)
    if (tables := site.tables.now()) != (site.hub.latest(ClubTables) or ClubTables(tables=[])):
        site.hub.publish(tables)


def _ask_for_a_phone(site: Site) -> None:
    """Prints the link and the QR code that make a phone the camera."""
    try:
        link = camera_links(site)[0]
        square = StringIO()
    except Refused as refusal:
        log.warning("%s", refusal)
    else:
        segno.make(link, micro=False).terminal(square, compact=True)
        log.info("to make a phone the camera, scan this with it, or open %s\n%s", link, square.getvalue())


def _power_off() -> None:
    try:
        subprocess.run(["systemctl", "poweroff"], capture_output=True, check=True, timeout=10)
    except (OSError, subprocess.SubprocessError):
        raise Refused("the system would not shut down: run `sudo poweroff` on it") from None
