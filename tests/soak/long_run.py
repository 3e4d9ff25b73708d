"""The whole live system, watching filmed deals go round while things go wrong."""

import os
import resource
import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from itertools import cycle
from unittest.mock import patch

import psutil

from evaluation.benchmarks.pages import open_pages
from hardware.presses import Press
from referee.deal.calls import Event
from referee.rules import Rules
from speedref.matchlog.log import MatchLog
from speedref.settings.sections import Settings
from speedref.simulator.filming.film import Film
from speedref.simulator.players.manners import Manners
from speedref.simulator.players.simulated_table import SimulatedTable
from speedref.table.frame_loop import Inbox
from speedref.table.input_source import InputSource
from speedref.table.table_process import open_loop
from speedref.table.web_process import WebProcess
from tests.helpers.devices.board import PadBoard
from tests.helpers.pictures.filming import SMALL
from tests.helpers.serving import eventually
from vision.cameras.camera import CameraError
from vision.frame import Frame
from vision.media.video import Recorder, Video

OUTAGE_S = 3.0
LOOK = replace(SMALL, fps=24, noise=1)
"""Cheap to decode, so that the time goes on the system under test."""


def film_deals(path, deals, cards_each):
    """It ends on the cleared table, so that it can go round."""

    def table():
        return SimulatedTable(Rules(cards_each=cards_each), seed=7, deals=deals + 1, manners=Manners(reaction_s=0.55))

    (rehearsal := table()).step(float("inf"))
    end = [event.t for event in rehearsal.events if event.event is Event.DEAL][-1] - 0.8
    film = Film(table(), LOOK, seed=7)
    with Recorder(path, fps=LOOK.fps, quality=25) as recorder:
        for number in range(int(end * LOOK.fps)):
            recorder.write(film.frame(number / LOOK.fps))
    return end


class FastCamera:
    """Live, but its clock moves on only as fast as the loop takes the frames."""

    name, live = "the fast camera", True

    def __init__(self, path):
        self.now, self.unplugged, self.screen_games = 1000.0, False, threading.Semaphore(2)
        self._images = self._round_and_round(path)

    def _round_and_round(self, path):
        while True:
            with Video(path) as video:
                yield from (frame.image for frame in video)

    def frames(self):
        while not self.unplugged:
            image = next(self._images)
            self.screen_games.acquire(timeout=2)
            self.now += 1 / LOOK.fps
            yield Frame(image, self.now)
        for _ in range(round(OUTAGE_S * LOOK.fps)):
            next(self._images)
        self.now, self.unplugged = self.now + OUTAGE_S, False
        raise CameraError(self.name, "was unplugged", "plug it in")


class FastInbox(Inbox):
    def __init__(self, camera):
        super().__init__()
        self._camera, self.presses = camera, 0

    def put(self, item=None):
        self.presses += isinstance(item, Press)
        super().put(replace(item, t=self._camera.now) if isinstance(item, Press) else item)


@dataclass
class Outcome:
    made: dict = field(default_factory=dict)
    """The calls, by match, straight from the referee."""
    logged: dict = field(default_factory=dict)
    mishaps: Counter = field(default_factory=Counter)
    samples: list = field(default_factory=list)
    presses: int = 0
    held_back: int = 0
    """The most entries that were ever waiting for the log."""


class Mishaps:
    def __init__(self, camera, board, web):
        self._camera, self._board, self._web = camera, board, web
        self._jump, self.mend = timedelta(), None

    def now(self, zone):
        return datetime.now(zone) + self._jump

    def camera_drops_out(self):
        self._camera.unplugged = True

    def board_resets(self):
        self._board.noise()
        self._board.reset()

    def web_process_dies(self):
        if self._web.process:
            self._web.process.kill()

    def wall_clock_jumps(self):
        self._jump = timedelta(days=-400) if self._jump >= timedelta() else timedelta(days=30)

    def board_is_unplugged(self):
        self._board.unplug()
        self.mend = self._board.plug

    def disk_fills(self):
        web = psutil.Process(eventually(lambda: self._web.process).pid)
        web.rlimit(resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
        self.mend = lambda: web.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)

    def nothing(self):
        pass

    @property
    def round(self):
        """The web process is left alone for the longest stretch, so that a leak in it would show."""
        others = [self.camera_drops_out, self.board_resets, self.wall_clock_jumps, self.board_is_unplugged]
        return [self.web_process_dies, *others, self.disk_fills, self.nothing, *others, self.nothing]


def sample(web, costs):
    table, server = psutil.Process(), psutil.Process(web.process.pid)
    return {
        "table MB": table.memory_info().rss / 1e6,
        "web MB": server.memory_info().rss / 1e6,
        "table files": table.num_fds(),
        "web files": server.num_fds(),
        "threads": table.num_threads(),
        "frame ms": 1000 * sum(costs) / len(costs),
    }


def soak(folder, film, *, seconds, mishap_every_s, cards_each=20, progress=lambda sample: None):
    camera, outcome = FastCamera(film), Outcome()
    inbox = FastInbox(camera)
    settings = Settings(
        game={"cards_each": cards_each}, web={"port": 0, "open": False}, log={"data": str(folder / "data")}
    )
    with (
        patch.dict(os.environ, GPIOZERO_PIN_FACTORY="mock"),
        PadBoard(folder) as board,
        WebProcess(settings, inbox.put, inbox.stop) as web,
        patch("speedref.matchlog.records.datetime", mishaps := Mishaps(camera, board, web)),
        open_pages(eventually(lambda: web.url), 3),
        open_loop(
            settings.changed("serial", port=board.port), camera, InputSource(), inbox, web, lambda: camera.now
        ) as loop,
    ):
        board.wait_for_host()
        coming, costs, end, due = cycle(mishaps.round), [], camera.now + seconds, camera.now + mishap_every_s
        while camera.now < end:
            began = time.thread_time()
            if loop.turn():
                camera.screen_games.release()
                costs.append(time.thread_time() - began)
            if match := loop.table.series.match:
                outcome.made[match.header.id] = match.ledger.made
            outcome.held_back = max(outcome.held_back, web.unstored)
            if camera.now >= due:
                with suppress(AttributeError, psutil.Error):  # The web process is between lives.
                    outcome.samples.append(sample(web, costs))
                    progress(outcome.samples[-1])
                mend, mishaps.mend = mishaps.mend or (lambda: board.press("D3")), None
                mend()
                (mishap := next(coming))()
                outcome.mishaps[mishap.__name__] += 1
                costs, due = [], due + mishap_every_s
        if mishaps.mend:
            mishaps.mend()
        eventually(lambda: not web.unstored)
    with MatchLog(folder / "data") as log:
        for match in outcome.made:
            outcome.logged[match] = {call.id: call for entry in log.record(match).entries for call in entry.calls}
    outcome.presses = inbox.presses
    return outcome
