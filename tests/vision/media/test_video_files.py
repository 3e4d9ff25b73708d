from dataclasses import replace
from fractions import Fraction

import av
import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import Image

from evaluation.scoring import scored
from referee.deal.calls import Event
from referee.rules import Rules
from speedref.simulator.art.canvas import lay
from speedref.simulator.art.decks import DrawnDeck
from speedref.simulator.art.hand_sprites import drawn_hand, hand_quad
from tests.helpers.pictures.filming import Shoot
from tests.helpers.pictures.footage import HLG, PQ, TABLE, cut, difference, peak_mb, played, still, tag_as_turned, write
from tests.helpers.pictures.photos import SHADOW, names, photo
from vision.frame import Frame
from vision.geometry import point, rectangle
from vision.media.files import FileError
from vision.media.video import Video

KINDS = [
    ("mov", "libx264"),
    ("mov", "libx265"),
    ("mp4", "libx264"),
    ("mp4", "libx265"),
    ("mkv", "libx264"),
    ("mkv", "mjpeg"),
    ("webm", "libvpx"),
    ("webm", "libvpx-vp9"),
    ("avi", "mjpeg"),
    ("avi", "libx264"),
]
ANTICLOCKWISE = {90: cv2.ROTATE_90_COUNTERCLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_CLOCKWISE}


def grainy(count):
    """Every frame takes about the same room in the file."""
    rng = np.random.default_rng(0)
    return [Frame(rng.integers(256, size=(48, 64, 3), dtype=np.uint8), n / 30) for n in range(count)]


@pytest.mark.parametrize(("suffix", "codec"), KINDS)
def test_every_kind_of_file_gives_the_same_pictures_at_the_same_times(tmp_path, caplog, suffix, codec):
    frames = played(write(tmp_path / f"Zoë's café game 1.{suffix}", still(), codec, sound=suffix != "avi"))
    assert [frame.t for frame in frames] == pytest.approx([n / 30 for n in range(12)], abs=1e-3)
    assert difference(frames[-1].image, TABLE) < 4
    assert caplog.messages == []


@pytest.mark.parametrize("transfer", [HLG, PQ])
def test_hdr_from_a_phone_has_white_paper_and_strong_ink(tmp_path, networks, transfer):
    [*_, frame] = played(write(tmp_path / "IMG_0001.MOV", still(count=4), "libx265", hdr=transfer))
    assert difference(frame.image, TABLE) < 10  # White is rolled off a little, to leave room for highlights.
    assert names(frame.image, networks) == ["10H", "QS"]


@pytest.mark.parametrize("clockwise", [90, 180, 270])
def test_a_phone_held_any_way_round_gives_an_upright_picture(tmp_path, clockwise):
    stored = cv2.rotate(TABLE, ANTICLOCKWISE[clockwise])
    [frame] = played(tag_as_turned(write(tmp_path / "v.mov", still(stored, 1)), clockwise))
    assert difference(frame.image, TABLE) < 4


def test_a_camcorders_narrow_pixels_are_made_square(tmp_path):
    [frame] = played(write(tmp_path / "v.mp4", still(cv2.resize(TABLE, (240, 240)), 1), stretch=Fraction(4, 3)))
    assert difference(frame.image, TABLE) < 6


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
@pytest.mark.parametrize("gaps", [[1 / 24] * 9, [1 / 240] * 9, [0.016, 0.017, 0.05, 0.033, 0.4, 0.008, 0.1]])
def test_times_come_from_the_stamps_not_from_the_stated_rate(tmp_path, suffix, gaps):
    times = np.cumsum([0, *gaps])
    frames = played(write(tmp_path / f"v.{suffix}", [Frame(TABLE, 7 + t) for t in times], fps=30))
    assert [frame.t for frame in frames] == pytest.approx(times, abs=1e-3)


def test_recordings_joined_end_to_end_keep_their_own_pace(tmp_path):
    parts = [write(tmp_path / f"{fps}.ts", still(count=2 * fps, fps=fps), fps=fps) for fps in (30, 10)]
    (tmp_path / "both.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    gaps = np.diff([frame.t for frame in played(tmp_path / "both.ts")])
    assert (gaps[:59], gaps[-19:]) == (pytest.approx(1 / 30, abs=1e-3), pytest.approx(0.1, abs=1e-3))


@pytest.mark.parametrize("suffix", ["mp4", "mov"])
@pytest.mark.parametrize("share", [0.5, 0.999])
def test_a_flat_battery_that_left_no_index_is_named(tmp_path, suffix, share):
    path = write(tmp_path / f"v.{suffix}", grainy(60))
    data = path.read_bytes()
    path.write_bytes(data[: int((data.rindex(b"moov") + 40) * share)])
    with pytest.raises(FileError, match=r"v\.m.. was cut off before its index .* flat battery"):
        played(path)


@pytest.mark.parametrize(
    ("name", "codec", "muxer", "told"),
    [
        ("v.mp4", "libx264", {"movflags": "faststart"}, True),
        ("v.mp4", "libx264", {"movflags": "empty_moov", "frag_duration": "500000"}, False),
        ("v.mkv", "libx264", {}, True),
        ("v.webm", "libvpx", {"live": "1"}, False),
        ("v.avi", "mjpeg", {}, False),
    ],
)
def test_any_other_recording_plays_up_to_the_cut(tmp_path, caplog, name, codec, muxer, told):
    frames = played(cut(write(tmp_path / name, grainy(180), codec, muxer=muxer), 0.5))
    assert 2.4 < frames[-1].t < 3.6
    assert not told or "breaks off after 3 of its 6 seconds" in caplog.text


@pytest.mark.parametrize(("name", "codec"), [("v.mp4", "libx264"), ("v.mkv", "libx265"), ("v.avi", "mjpeg")])
def test_a_damaged_file_plays_or_is_refused_in_one_line(tmp_path, name, codec):
    path, rng = write(tmp_path / name, grainy(6), codec, sound=codec != "mjpeg"), np.random.default_rng(1)
    whole, outcomes = path.read_bytes(), set()
    for _ in range(40):
        damaged = np.frombuffer(whole, np.uint8).copy()
        damaged[rng.integers(len(whole), size=60)] = rng.integers(256, size=60)
        path.write_bytes(damaged)
        try:
            outcomes.add(bool((np.diff([frame.t for frame in played(path)]) > 0).all()))
        except FileError as error:
            outcomes.add(str(error).isprintable())
    assert outcomes == {True}


def test_a_heic_photograph_and_a_song_with_a_cover_are_not_recordings(tmp_path):
    pillow_heif.from_pillow(Image.fromarray(TABLE)).save(tmp_path / "IMG_0002.HEIC")
    with av.open(str(tmp_path / "song.m4a"), "w", format="mp4") as song:
        song.add_stream("aac", 48_000)
        cover = song.add_stream("mjpeg", width=320, height=240, pix_fmt="yuvj420p")
        cover.disposition = av.stream.Disposition.attached_pic
        song.mux([*cover.encode(av.VideoFrame.from_ndarray(TABLE, "bgr24")), *cover.encode(None)])
    for name in ("IMG_0002.HEIC", "song.m4a"):
        with pytest.raises(FileError, match="holds no video"):
            played(tmp_path / name)


JUDGE = """
from referee.rules import Rules
from speedref.refereeing.recording import RecordingPipeline
from vision.media.files import FileError
from vision.media.video import Video
try:
    with Video(pathlib.Path(sys.argv[1])) as video:
        pipeline = RecordingPipeline(Rules())
        print(*[call.card for frame in video for call in pipeline.watch(frame) if call.card])
except FileError as error:
    print(error)
"""


@pytest.mark.full
def test_4k_hdr_is_judged_in_under_a_gigabyte(tmp_path):
    table = photo(("10H", 1600, 1080, 0.1), ("QS", 2250, 1080, 0), size=(3840, 2160), card_px=480)
    peak, said = peak_mb(JUDGE, write(tmp_path / "v.mov", still(table, 8, fps=8), "libx265", hdr=HLG))
    assert (said, peak < 1000) == (["10H QS"], True)


@pytest.mark.full
@pytest.mark.parametrize(("name", "codec"), [("v.mp4", "libx264"), ("v.avi", "mjpeg")])
def test_8k_is_refused_before_it_is_decoded(tmp_path, name, codec):
    peak, [said] = peak_mb(JUDGE, write(tmp_path / name, still(np.zeros((4320, 7680, 3), np.uint8), 1), codec))
    assert ("4K or less" in said, peak < 150) == (True, True)


@pytest.mark.full
def test_a_video_ten_times_as_long_takes_no_more_memory(tmp_path):
    short, long = (peak_mb(JUDGE, write(tmp_path / f"{n}.mp4", still(count=n), sound=True))[0] for n in (300, 3000))
    assert long < short + 10


def assert_judged_as_filmed(shoot, path, *, late_s=0):
    with Video(path) as video:
        calls = shoot.judged(video)
    truth = [replace(true, t=true.t + late_s) for true in shoot.truth if true.event is not Event.SLAP]
    assert scored(calls, truth).mistakes == []
    assert [call.seat for call in calls if call.event is Event.WIN] == [shoot.true(Event.WIN)[0].seat]


@pytest.mark.full
@pytest.mark.parametrize(
    ("name", "codec", "look", "written"),
    [
        ("480p.avi", "mjpeg", {"size": (640, 480), "fps": 24, "card_px": 120}, {}),
        ("slow motion.mp4", "libx264", {"size": (640, 480), "fps": 240, "card_px": 120}, {}),
        ("hdr.mov", "libx265", {"size": (640, 480), "card_px": 120}, {"hdr": HLG, "sound": True}),
        ("browser.webm", "libvpx", {"size": (640, 480), "card_px": 120}, {"sound": True}),
    ],
)
def test_a_deal_is_judged_the_same_from_any_camera(tmp_path, name, codec, look, written):
    shoot = Shoot(seed=7, rules=Rules(cards_each=3), **look)
    assert_judged_as_filmed(shoot, write(tmp_path / name, shoot.frames(), codec, fps=shoot.look.fps, **written))


@pytest.mark.full
def test_a_portrait_phone_that_skips_frames_keeps_each_player_in_their_seat(tmp_path):
    shoot = Shoot(seed=7, rules=Rules(cards_each=3), size=(640, 800), fps=60, card_px=120)
    rng = np.random.default_rng(0)
    stored = (Frame(cv2.rotate(f.image, ANTICLOCKWISE[90]), f.t) for f in shoot.frames() if rng.random() < 0.7)
    assert_judged_as_filmed(shoot, tag_as_turned(write(tmp_path / "v.mov", stored, fps=60), 90))


@pytest.mark.full
def test_two_minutes_of_shuffling_make_no_call(tmp_path):
    shoot, rng = Shoot(seed=7, rules=Rules(cards_each=3), size=(640, 480), card_px=120), np.random.default_rng(2)
    deck, hand, table = DrawnDeck(rng), drawn_hand(rng), next(shoot.frames()).image
    cards = [true.card for true in shoot.true(Event.PLAY)]

    def frames():
        for t in np.arange(0, 120, 0.2):
            image = table.copy()
            for side in (-1, 1):  # Half the pack in each hand, and now and then its bottom card shows.
                place = point(320 + 70 * side, 260) + rng.normal(0, 20, 2)
                face = cards[int(t) % len(cards)] if rng.random() < 0.3 else None
                lay(image, deck.sprite(face), rectangle(place, 88, 126, rng.normal(0, 0.4)), shadow=SHADOW)
                lay(image, hand, hand_quad(place + (0, 25), point(0.45 * side, 0.9), 200), shadow=SHADOW)
            yield Frame(image, t)
        yield from (Frame(frame.image, 120 + frame.t) for frame in shoot.frames())

    assert_judged_as_filmed(shoot, write(tmp_path / "v.mp4", frames()), late_s=120)
