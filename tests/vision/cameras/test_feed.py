import queue
import threading
import time
from itertools import pairwise

import numpy as np
import pytest

from tests.helpers.devices.fake_cameras import until
from tests.helpers.pictures.footage import write
from vision.cameras.camera import CameraError
from vision.cameras.camera_settings import CameraSettings
from vision.cameras.choose import choose_camera
from vision.cameras.feed import BACKLOG_S, Feed, FeedState
from vision.cameras.throttle import Throttle
from vision.frame import Frame

IMAGE = np.zeros((48, 64, 3), np.uint8)


class Scripted:
    """Each opening plays the next of `openings`: times to stamp frames with, and errors to raise."""

    name, live = "the webcam", True

    def __init__(self, *openings):
        self.openings = [queue.Queue() for _ in openings]
        for script, steps in zip(self.openings, openings, strict=True):
            for step in steps:
                script.put(step)
        self.opened = self.closed = 0

    def frames(self):
        script = self.openings[self.opened] if self.opened < len(self.openings) else queue.Queue()
        self.opened += 1
        try:
            while True:
                if isinstance(step := script.get(), Exception):
                    raise step
                yield Frame(IMAGE, step)
        finally:
            self.closed += 1


def taken(feed):
    return [frame.t for frame in iter(feed.take, None)]


def test_a_slow_table_gets_only_the_latest_tenth_of_a_second():
    with Feed(Scripted([n / 64 for n in range(60)]), lambda: None, silent_s=60) as feed:
        until(lambda: feed.frames == 60)
        assert taken(feed) == [n / 64 for n in range(53, 60)]
        assert (feed.dropped, feed.fps, feed.behind_s, feed.state) == (53, 64, 0, FeedState.WATCHING)


def kept_up(cost_s, seconds):
    """The times of the frames that are looked at, where one from a camera of 60 a second takes `cost_s(t)`."""
    throttle, free_at, dropped, times = Throttle(), 0.0, 0, []
    for t in np.arange(seconds * 60) / 60:
        if not throttle.admits(t, dropped, 60):
            continue
        if free_at > t + BACKLOG_S:
            dropped += 1
        else:
            free_at = max(free_at, t) + cost_s(t)
            times.append(t)
    return np.array(times)


@pytest.mark.parametrize(("cost_s", "fps"), [(0.01, 60), (0.03, 30), (0.045, 20), (0.062, 15)])
def test_a_machine_that_cannot_keep_up_soon_takes_frames_at_an_even_lower_rate(cost_s, fps):
    times = kept_up(lambda t: cost_s, 20)
    assert np.diff(times[times > 10]) == pytest.approx(1 / fps)


def test_the_full_rate_comes_back_once_the_machine_is_free_and_one_hiccup_does_not_lower_it():
    times = kept_up(lambda t: 0.045 if t < 10 else 0.4 if t % 50 < 0.01 else 0.005, 160)
    assert np.diff(times[times > 150.5]) == pytest.approx(1 / 60)


def test_the_feed_thins_its_frames_for_a_slow_table():
    with Feed(Scripted([n / 64 for n in range(180)]), lambda: None, silent_s=60) as feed:
        until(lambda: feed.frames == 180)
        assert (np.diff(taken(feed)).tolist(), feed.throttle.every, feed.fps) == ([1 / 32] * 3, 2, 64)


def test_times_increase_whatever_the_camera_stamps():
    with Feed(Scripted([5, 5, 4, 5.05]), lambda: None) as feed:
        until(lambda: feed.frames == 4)
        times = taken(feed)
    assert (len(times), times[0], times[-1]) == (4, 5, 5.05)
    assert all(before < after for before, after in pairwise(times))


def test_an_unplugged_camera_is_announced_and_opened_again_until_it_is_back():
    gone = CameraError("the webcam", "is not plugged in", "plug it in")
    camera, told = Scripted([1, gone], [gone], [ZeroDivisionError("in\nthe driver")], [2]), []
    feed = Feed(camera, lambda: told.append((feed.state, feed.problem)), silent_s=60)
    with feed:
        until(lambda: len(told) == 4)
    assert told == [
        (FeedState.WATCHING, None),
        (FeedState.LOST, "the webcam is not plugged in: plug it in"),
        (FeedState.LOST, "the webcam failed (ZeroDivisionError: in the driver): run `speedref doctor`"),
        (FeedState.WATCHING, None),
    ]


def test_a_read_that_hangs_is_left_behind_and_its_late_frame_ignored():
    camera = Scripted([1], [])
    with Feed(camera, lambda: None, silent_s=0.05) as feed:
        until(lambda: camera.opened == 2)
        assert (feed.problem, feed.fps) == ("the webcam is sending no pictures: check its connection", 0)
        camera.openings[0].put(1.01)
        until(lambda: camera.closed == 1)
        camera.openings[1].put(1.02)
        until(lambda: feed.frames == 2)
        assert taken(feed) == [1, 1.02]


def test_leaving_does_not_wait_for_a_hung_camera_which_is_closed_when_it_wakes():
    camera, woken = Scripted([1]), threading.Event()
    with Feed(camera, woken.set, silent_s=600) as feed:
        assert woken.wait(30)
    camera.openings[0].put(2)
    until(lambda: camera.closed == 1)
    assert (feed.frames, camera.opened) == (1, 1)


@pytest.fixture
def recording(tmp_path):
    path = write(tmp_path / "a game.mp4", [Frame(IMAGE, n / 30) for n in range(15)])
    return choose_camera(CameraSettings(source=str(path)))


def to_the_end(feed):
    """Each frame's time, and the present on the frames' clock just after it was taken."""
    seen = []
    while feed.state is not FeedState.ENDED:
        frame = until(lambda: feed.take() or feed.state is FeedState.ENDED)
        if frame is not True:
            seen.append((frame.t, -feed.behind_s + time.monotonic()))
    return seen


def test_a_file_plays_once_and_no_faster_than_it_was_filmed(recording):
    before = time.monotonic()
    with Feed(recording, lambda: None) as feed:
        times, nows = np.transpose(to_the_end(feed))
    assert times - times[0] == pytest.approx(np.arange(15) / 30, abs=1e-3)
    assert before <= times[0]
    assert (times <= nows + 1e-3).all()
    assert (feed.name, feed.problem, feed.take()) == ("a game.mp4", None, None)


def test_a_file_waits_for_a_slow_table_and_its_clock_waits_too(recording):
    with Feed(recording, lambda: None) as feed:
        until(lambda: feed.behind_s > 0.6)
        now, frames_read = time.monotonic() - feed.behind_s, feed.frames
        times, _ = np.transpose(to_the_end(feed))
    assert now <= times[0] + BACKLOG_S + 1e-6
    assert (len(times), feed.dropped, frames_read <= 4) == (15, 0, True)
    assert np.diff(times) == pytest.approx(1 / 30, abs=1e-3)


def test_a_file_that_vanishes_ends_with_the_reason(recording, tmp_path):
    (tmp_path / "a game.mp4").unlink()
    with Feed(recording, lambda: None) as feed:
        until(lambda: feed.state is FeedState.ENDED)
    assert feed.problem.endswith("a game.mp4 does not exist: check the name")
