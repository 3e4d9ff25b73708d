"""Keeps the films that a run of the tests has rendered, so that no process of that run renders one again.

A film is kept in reels of a few frames, which are rendered only when a test gets to them. A reel has its pictures
before the sensor's noise, and of each only the part that differs from the one before, which is about a tenth.
"""

import hashlib
import pickle
from contextlib import suppress
from itertools import count

import numpy as np
from filelock import FileLock

from speedref.simulator.filming.windows import changed

REEL_FRAMES = 15
MOST_BYTES = 1_500_000_000
"""Beyond this the oldest reels are deleted. The quick tests stay well within it, and whole deals do not."""


class FilmCache:
    """Films in a folder, which several processes may share."""

    def __init__(self, folder):
        self._folder = folder
        folder.mkdir(exist_ok=True)

    def frames(self, key, look, new_film):
        """The frames of `new_film()`, to the last pixel. `key` is all that they depend on."""
        name, camera = hashlib.sha256(key.encode()).hexdigest()[:16], _Camera(new_film)
        sensor = self._kept(name, "sensor", lambda: camera.film().sensor)
        picture, numbers = np.zeros((*look.size[::-1], 3), np.uint8), count()
        for reel in count():
            patches = self._kept(name, reel, lambda reel=reel: camera.reel(reel, picture))
            for window, pixels in patches:
                if window:
                    picture[window] = pixels
                yield sensor.frame(picture, next(numbers) / look.fps)
            if len(patches) < REEL_FRAMES:
                return

    def _kept(self, name, part, make):
        path = self._folder / f"{name}-{part}.reel"
        with FileLock(self._folder / f"{name}.lock"):
            with suppress(FileNotFoundError):
                return pickle.loads(path.read_bytes())
            made = make()
            path.with_suffix(".part").write_bytes(pickle.dumps(made, pickle.HIGHEST_PROTOCOL))
            path.with_suffix(".part").replace(path)
        if part == "sensor" or part % 20 == 19:
            self._make_room()
        return made

    def _make_room(self):
        with FileLock(self._folder / "room.lock"):
            reels = sorted(((path.stat(), path) for path in self._folder.glob("*.reel")), key=lambda r: -r[0].st_mtime)
            kept = 0
            for about, path in reels:
                if (kept := kept + about.st_size) > MOST_BYTES:
                    path.unlink()


class _Camera:
    """Renders the reels of one film that the cache lacks. They are asked for in order."""

    def __init__(self, new_film):
        self._new_film, self._film, self._next = new_film, None, 0

    def film(self):
        self._film = self._film or self._new_film()
        return self._film

    def reel(self, number, before):
        """Each picture as a window and its new pixels. A reel that is short is the film's last."""
        film, first, patches = self.film(), number * REEL_FRAMES, []
        # Automatic exposure alone depends on the pictures before, so only then are those that were skipped rendered.
        for skipped in range(self._next, first) if film.look.auto_exposure else ():
            film.picture(skipped / film.look.fps)
        self._next = first + REEL_FRAMES
        for frame in range(first, self._next):
            picture = film.picture(frame / film.look.fps)
            if film.table.over:
                break
            window = None if picture is before else changed(before, picture)
            patches.append((window, picture[window].copy() if window else None))
            before = picture
        return patches
