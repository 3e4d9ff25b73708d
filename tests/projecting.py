"""The projected game on the lit synthetic table, through the live table, with no threads and no waiting."""

from dataclasses import replace
from random import Random
from unittest.mock import Mock

import numpy as np

from dashboard.messages import CallMade
from dashboard.scene import HEIGHT, WIDTH, Scene
from dashboard.setup import Setup
from hardware.presses import Press
from referee.calls import Event
from referee.computer import Level
from speedref.live.table import LiveTable
from speedref.practice.demo import LOOK, MANNERS, LitTable
from speedref.practice.settings import PracticeSettings
from speedref.practice.watcher import ProjectedWatcher
from vision.geometry import mapped
from vision.lettering import Lettering
from vision.projection.calibration import CalibrationFile

WATCHES = replace(MANNERS, policy=lambda view, rng: None)
"""A person who never sees a card to play."""
CARD_MM = 88
EVERYWHERE = np.array([[x, y] for x in (0, WIDTH / 2, WIDTH) for y in (0, HEIGHT / 2, HEIGHT)])


class Sitting:
    def __init__(self, *, seed=1, setup=None, settings=None, file=None, manners=MANNERS, paint=None, **look):
        settings = settings or PracticeSettings(level=Level.HARD)
        self.watcher = ProjectedWatcher(settings, CalibrationFile(file), Lettering.AUTO, Random(seed))
        self.messages, self.t, self._frames = [], 0.0, 0
        outbox, lights = Mock(post=self.messages.append), Mock(muted=False)
        self.table = LiveTable(self.watcher, setup or Setup(cards_each=6), lights, outbox, lambda: self.t)
        self.lit = LitTable(
            self.watcher, self.press, seed=seed, look=replace(LOOK, **look), manners=manners, paint=paint
        )

    @property
    def scene(self):
        return self.watcher.scene

    @property
    def scenes(self):
        return [message for message in self.messages if isinstance(message, Scene)]

    @property
    def phases(self):
        return {scene.phase for scene in self.scenes}

    @property
    def match(self):
        return self.table.evening.match

    @property
    def calls(self):
        """Every call that was made, including those that were corrected later."""
        return [message.call for message in self.messages if isinstance(message, CallMade)]

    def standing(self, event, **fields):
        findings = [call.finding for call in self.match.calls if call.finding.event is event] if self.match else []
        return [one for one in findings if all(getattr(one, name) == value for name, value in fields.items())]

    def press(self, pad):
        self.table.press(Press(pad, None, self.t))

    def step(self):
        self.t, self._frames = self._frames / self.lit.film.look.fps, self._frames + 1
        self.frame = self.lit.frame(self.t)
        self.table.see(self.frame)

    def until(self, happened, within_s=60):
        deadline = self.t + within_s
        while not happened():
            assert self.t < deadline, f"still at {self.scene.phase}: {self.scene.prompt}"
            self.step()

    def until_phase(self, phase, within_s=60):
        self.until(lambda: self.scene.phase is phase, within_s)

    def until_flipped(self):
        self.until(lambda: self.standing(Event.FLIP))

    def wait(self, seconds):
        end = self.t + seconds
        self.until(lambda: self.t >= end, seconds + 1)

    def worst_error_mm(self, places):
        """Between where the calibration has these places of the scene, and where the projector truly puts them."""
        lit = self.lit
        pixels = self.watcher.display.overlay.pixels(places)
        errors = mapped(pixels, np.linalg.inv(lit.film.view)) - mapped(places, lit.to_table)
        return np.linalg.norm(errors, axis=1).max() * CARD_MM
