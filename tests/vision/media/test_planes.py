"""A decoded picture that is left in its planes gives what its whole conversion would."""

import pickle
from types import SimpleNamespace

import av
import cv2
import numpy as np
import pytest

from tests.helpers.pictures.footage import difference
from vision.frame import Frame
from vision.geometry import point
from vision.media.decoding import FrameConverter
from vision.media.planes import PlanarPicture
from vision.picture import Picture, Window

COLOURS = np.uint8([[(30, 30, 220), (40, 160, 30), (200, 60, 20)], [(245, 245, 245), (10, 10, 10), (120, 150, 210)]])
PATCHES = cv2.resize(COLOURS, (300, 200))


def decoded(layout="yuv420p", matrix=2, levels=0, image=PATCHES):
    picture = av.VideoFrame.from_ndarray(image, "bgr24").reformat(format=layout)
    picture.colorspace, picture.color_range = matrix, levels
    [frame] = FrameConverter(SimpleNamespace(sample_aspect_ratio=None)).frames([(picture, 0.5)])
    return frame


@pytest.mark.parametrize("matrix", [1, 2, 5, 6], ids=["709", "unnamed", "470", "170"])
@pytest.mark.parametrize(("layout", "levels"), [("yuv420p", 0), ("yuv420p", 1), ("yuv420p", 2), ("yuvj420p", 2)])
def test_a_part_has_the_colours_that_ffmpeg_gives_the_whole(layout, matrix, levels):
    planar = decoded(layout, matrix, levels).picture
    whole, window = Picture(planar.image), Window(20, 10, 280, 190)
    assert isinstance(planar, PlanarPicture)
    for size in (None, (52, 36)):
        assert cv2.absdiff(planar.part(window, size), whole.part(window, size)).max() <= 5
    if matrix != 1:  # OpenCV's grey has BT.601's weights.
        assert difference(planar.grey(window.of), whole.grey(window.of)) < 2


@pytest.mark.parametrize(
    "odd", [{"layout": "yuv422p"}, {"layout": "yuv420p10le"}, {"matrix": 9}, {"image": PATCHES[:199, :299].copy()}]
)
def test_any_other_picture_is_converted_whole(odd):
    assert type(decoded(**odd).picture) is Picture


def test_nothing_is_converted_whole_until_somebody_asks(monkeypatch):
    monkeypatch.setattr(FrameConverter, "_developed", lambda *_: pytest.fail("converted"))
    frame = decoded().at(3)
    assert (frame.t, frame.size, frame.picture.part(Window(0, 0, 8, 6)).shape) == (3, (300, 200), (6, 8, 3))


def test_a_decoded_frame_can_be_sent_to_another_process():
    frame = decoded()
    sent = pickle.loads(pickle.dumps(frame))
    assert (type(sent), sent.t, np.array_equal(sent.image, frame.image)) == (Frame, 0.5, True)


@pytest.mark.parametrize("size", [(1, 1), (7, 4), (64, 49)])
def test_a_window_always_has_pixels_and_lies_in_the_picture(size):
    rng = np.random.default_rng(0)
    for corners in rng.uniform(-80, 120, (100, 2, 2)):
        centred = Window.centred(corners[0], *abs(corners[1]), size)
        for left, top, right, bottom in (Window.around(corners, size), centred):
            assert 0 <= left < right <= size[0]
            assert 0 <= top < bottom <= size[1]
            assert left % 2 == top % 2 == 0


def test_a_centred_window_keeps_its_size_at_the_edge():
    assert Window.centred(point(5, 95), 40, 20, (200, 100)) == (0, 80, 40, 100)
