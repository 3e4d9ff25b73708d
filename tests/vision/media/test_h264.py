"""Frames held as H.264."""

import numpy as np
import pytest

from vision.frame import Frame
from vision.media.h264 import BURST_BITS, MOST_BITS_A_SECOND, Encoder, between, decoded, read_mp4, write_mp4

SIZE = (160, 120)


def noise(times):
    rng, encoder = np.random.default_rng(0), Encoder(SIZE)
    images = rng.integers(256, size=(8, SIZE[1], SIZE[0], 3), dtype=np.uint8)
    return [one for number, t in enumerate(times) for one in encoder.encode(Frame(images[number % 8], t))]


@pytest.mark.full
@pytest.mark.parametrize("fps", [30, 60])
def test_even_pure_noise_stays_within_the_bit_rate_at_any_frame_rate(fps):
    bits = 8 * sum(len(frame.data) for frame in noise(np.arange(0, 10, 1 / fps).tolist()))
    assert 0.6 * 10 * MOST_BITS_A_SECOND < bits <= 10 * MOST_BITS_A_SECOND + BURST_BITS


def test_any_stretch_of_a_file_decodes_as_it_did_in_memory_even_after_a_gap_of_a_day(tmp_path):
    frames = noise([0, 0.3, 0.6, 1.1, 1.2, 86_400, 86_400.5, 86_401])
    write_mp4(frames, SIZE, tmp_path / "film.mp4")
    read = read_mp4(tmp_path / "film.mp4")
    assert [(frame.t, frame.key) for frame in read] == [(frame.t, frame.key) for frame in frames]
    assert [frame.t for frame in between(read, 1.25, 86_400.2)] == [1.1, 1.2, 86_400]
    *_, was = decoded(frames[:5])
    *_, now = decoded(between(read, 1.2, 1.2))
    assert np.array_equal(was.to_ndarray(), now.to_ndarray())
