"""Checks the models, and watches the camera for a few seconds."""

import math
import threading
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from speedref.commands.checks.check import Check, absent, ok, wrong
from speedref.refereeing.networks import card_networks, shipped_networks
from speedref.system.safe_files import write_whole
from vision.cameras.aiming import LOOK_S, SURE_LOOKS, Aim
from vision.cameras.camera import Camera, CameraError
from vision.cameras.camera_settings import CameraSettings
from vision.cameras.choose import choose_camera, obeys
from vision.cameras.feed import Feed, FeedState
from vision.cameras.stream_trust import KeptCertificates
from vision.cameras.view_check import FRAME_RATE, SLOWEST_FPS, view_remarks
from vision.detect.finder import Finder
from vision.detect.mirror import MIRRORED
from vision.detect.photo import SeenCard, read_photo
from vision.detect.reader import Reader
from vision.frame import Frame
from vision.geometry import Quad, length

SETTLE_S = 1.0
"""For the camera's exposure and focus."""
AIM_S = (SURE_LOOKS + 2) * LOOK_S
"""Long enough for the aiming advice to be sure."""


def check_sight(settings: CameraSettings, data: Path) -> Iterator[Check]:
    """The checks of the networks, the camera and its aim."""
    networks = None
    blank = np.zeros((128, 160, 3), np.uint8)
    try:
        loaded = shipped_networks()
        read_photo(blank, loaded.finder, loaded.reader)
        loaded.hands.find(blank, blank, np.zeros(2))
    except Exception as error:  # ONNX Runtime's errors have no base of their own.
        yield wrong("models", f"cannot be run ({' '.join(str(error).split())}): install speedref again")
    else:
        networks = card_networks()
        yield ok("models", "the finder, the reader and the hand finder run")
    if settings.is_phone:
        yield absent("camera", "it is a phone: start `speedref run`, and choose Check my table")
        return
    try:
        camera = choose_camera(settings, certificates=KeptCertificates(data, write_whole))
        yield from _check_camera(camera, networks, settings.known_mirrored)
    except CameraError as error:
        yield wrong("camera", str(error))


def _check_camera(camera: Camera, networks: tuple[Finder, Reader] | None, mirrored: bool | None) -> Iterator[Check]:
    """Watches until the aiming advice is sure. The cards are read once, and taken to lie still."""
    woken = threading.Event()
    aim = Aim()
    cards: list[Quad] | None = None
    seen: list[SeenCard] = []
    started = None
    size = ""
    fps = 0.0
    done_at = math.inf
    with Feed(camera, woken.set) as feed:
        for frame in _frames(feed, woken):
            started = frame.t if started is None else started
            size = "{1}x{0}".format(*frame.image.shape)
            fps = feed.fps or fps
            if cards is not None:
                aim.watch(frame, cards, float(np.median([length(card) for card in cards])) if cards else None)
                done_at = min(done_at, frame.t + AIM_S)
                if frame.t >= done_at:
                    break
            elif frame.t - started >= SETTLE_S:
                seen = read_photo(frame.image, *networks) if networks else []
                cards = [card.corners for card in seen]
        problem = feed.problem
    if problem or not size:
        yield wrong("camera", problem or f"{feed.name} gives no picture: check its connection")
        return
    gives = f"{feed.name} gives {size} at {fps:.1f} frames a second"
    if fps < SLOWEST_FPS:
        yield wrong("camera", f"{gives}, too few for fast play: add light, or lower size under [camera]")
    else:
        yield ok("camera", gives)
    if done_at == math.inf:
        return
    if seen:
        yield from _check_mirror(seen[0].mirrored, mirrored)
    unread = sum(card.card is None for card in seen)
    flipped = any(card.mirrored for card in seen)
    remarks = view_remarks(aim, cards or (), unread=unread, fps=fps, mirrored=flipped, obeys_settings=obeys(camera))
    if faults := [remark.text for remark in remarks if remark.fine is False and remark.subject != FRAME_RATE]:
        yield from (wrong("aim", fault) for fault in faults)
    elif cards:
        yield ok("aim", f"nothing is wrong with the face-up cards in view ({len(cards)})")
    else:
        yield absent("aim", "no card is in view: to check the aim, turn up the middle cards first")


def _check_mirror(seems: bool, setting: bool | None) -> Iterator[Check]:
    """Holds what the cards show against the setting."""
    if setting not in (None, seems):
        cause = f"the cards look {'mirrored' if seems else 'the right way round'}, but camera.mirrored says otherwise"
        yield wrong("mirror", f'{cause}: set it to "auto"')
    elif seems:
        yield ok("mirror", MIRRORED)


def _frames(feed: Feed, woken: threading.Event) -> Iterator[Frame]:
    """The frames, until the camera is lost, which the feed declares by itself if none comes."""
    while feed.state in (FeedState.OPENING, FeedState.WATCHING):
        if frame := feed.take():
            yield frame
        else:
            woken.wait(LOOK_S)
            woken.clear()
