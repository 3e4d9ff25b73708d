"""Opens the devices, runs the frame loop until it is told to stop, and leaves everything off."""

import logging
import signal
import time

from hardware.rig import Rig
from speedref.live.loop import Inbox, Loop
from speedref.live.table import LiveTable
from speedref.live.watchdog import Watchdog
from speedref.live.watcher import Watcher
from speedref.live.webprocess import WebProcess
from speedref.settings import Settings
from vision.cameras.camera import Camera
from vision.cameras.feed import Feed

log = logging.getLogger(__name__)


def run_table(settings: Settings, camera: Camera, watcher: Watcher, inbox: Inbox) -> int:
    """The exit status."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        if hasattr(signal, name) and (name != "SIGHUP" or signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN):
            signal.signal(getattr(signal, name), lambda *_: inbox.stop())
    # lgpio changes the working directory, so the folder is made absolute first.
    settings = settings.model_copy(update={"log": settings.log.model_copy(update={"data": str(settings.log.folder)})})
    with WebProcess(settings, inbox.put, inbox.stop) as web:
        while not (web.url or inbox.stopping):  # If it cannot serve, its one line should be the only one.
            time.sleep(0.02)
        if inbox.stopping:
            return int(web.failed)
        with Rig(settings.pins, settings.serial, inbox.put) as rig:
            log.info("found %s", rig.summary)
            table = LiveTable(watcher, settings.game, rig.lights, web, time.monotonic)
            with Feed(camera, inbox.put) as feed:
                loop, watchdog = Loop(table, feed, inbox, web, lambda: rig.notes), Watchdog()
                while not inbox.stopping:
                    loop.turn()
                    watchdog.ping(time.monotonic())
    return 0
