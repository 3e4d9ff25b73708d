"""One synthetic deal, as troublesome cameras save it."""

import math
from collections import deque
from dataclasses import replace

import av
import cv2
import numpy as np
import pytest

from evaluation.scoring import scored
from referee.deal.calls import Event
from referee.rules import Rules
from speedref.commands.judging.recording_run import RecordingRun
from speedref.refereeing.networks import shipped_networks
from speedref.refereeing.recording import RecordingPipeline
from speedref.settings.loading import load_settings
from speedref.settings.sections import SettingsError
from speedref.simulator.filming import optics
from tests.helpers.command import lines, speedref
from tests.helpers.pictures.filming import TIDY, Shoot
from tests.helpers.pictures.footage import TABLE, difference, played, still, write
from tests.helpers.pictures.photos import photo
from vision.detect.lettering import Lettering
from vision.detect.photo import read_photo
from vision.frame import Frame
from vision.geometry import centre
from vision.media.decoding import FrameConverter
from vision.media.files import FileError
from vision.media.video import Video

SHOOT = Shoot(seed=7, rules=Rules(cards_each=4), card_px=115)


@pytest.fixture(scope="module")
def frames():
    return list(SHOOT.frames())


def spoiled(frames, spoil):
    return (Frame(np.ascontiguousarray(spoil(frame.image, frame.t)), frame.t) for frame in frames)


def pumping(levels):
    return lambda image, t: cv2.addWeighted(image, 1, image, 0, levels * math.sin(t * 2 * math.pi / 1.7))


def slower(truth, times):
    return [replace(true, t=true.t * times) for true in truth if true.event is not Event.SLAP]


@pytest.mark.parametrize("names", [("KD",), ("QS", "2D"), ("AC", "10H", "KD")])
def test_a_mirrored_photograph_is_noticed_and_its_cards_stay_where_they_are_shown(networks, names):
    image = photo(*((name, 130 + 190 * n, 200 + 30 * n, 0.1) for n, name in enumerate(names)))
    plain, mirrored = (read_photo(np.ascontiguousarray(image[:, ::way]), *networks) for way in (1, -1))
    assert [(str(seen.card), seen.mirrored) for seen in plain] == [(name, False) for name in names]
    assert [(str(seen.card), seen.mirrored) for seen in mirrored] == [(name, True) for name in names]
    assert centre(mirrored[0].corners) == pytest.approx((639 - 130, 200), abs=4)
    assert cv2.contourArea(mirrored[0].corners.astype(np.float32), oriented=True) > 0


def test_read_says_that_a_picture_is_mirrored_unless_it_is_told_otherwise(tmp_path):
    cv2.imwrite(path := str(tmp_path / "selfie.png"), photo(("7H", 200, 240, 0.1), ("QS", 420, 240, 0))[:, ::-1])
    noticed, forced = (speedref("read", "--json", *flags, path) for flags in ([], ["--not-mirrored"]))
    assert ("is mirrored" in noticed.stderr, lines(noticed)[0]["mirrored"]) == (True, True)
    assert (forced.stderr, "mirrored" in lines(forced)[0]) == ("", False)


@pytest.mark.parametrize(("typed", "known"), [("true", True), ('"False"', False), ('"Auto"', None)])
def test_a_setting_can_say_whether_the_camera_mirrors(tmp_path, typed, known):
    (path := tmp_path / "settings.toml").write_text(f"[camera]\nmirrored = {typed}")
    assert load_settings(path).camera.known_mirrored is known
    with pytest.raises(SettingsError, match='give true, false or "auto"'):
        load_settings(path, camera={"mirrored": "left"})


def test_a_mirrored_deal_is_called_right_with_its_piles_as_they_are_shown(frames):
    calls = SHOOT.judged(spoiled(frames, lambda image, t: image[:, ::-1]))
    truth = [true if true.pile is None else replace(true, pile=1 - true.pile) for true in slower(SHOOT.truth, 1)]
    assert (scored(calls, truth).mistakes, SHOOT.pipeline.networks.reader.mirrored) == ([], True)


@pytest.mark.full
def test_two_cores_make_the_same_calls_as_one(frames, monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    one, two = (RecordingPipeline(SHOOT.rules, networks=shipped_networks(two_cores=both)) for both in (False, True))
    assert SHOOT.judged(frames, one) == (calls := SHOOT.judged(frames, two))
    assert (SHOOT.mistakes(calls), two.networks.helper is not None, two.networks.reader.mirrored) == ([], True, False)


def woven(frames):
    """The bottom field comes first."""
    for first, second in zip(frames[::2], frames[1::2], strict=False):
        image = first.image.copy()
        image[::2] = second.image[::2]
        yield Frame(image, first.t)


def test_each_field_of_an_interlaced_file_is_a_frame_with_no_comb(tmp_path):
    moving = [Frame(photo(("7H", 90 + 20 * n, 120, 0), size=(320, 240), card_px=140), n / 60) for n in range(8)]
    fields = played(write(tmp_path / "v.mp4", woven(moving), **{"x264-params": "bff=1"}))
    with av.open(str(tmp_path / "v.mp4")) as container:
        assert next(container.decode(video=0)).interlaced_frame
    assert [frame.t for frame in fields] == pytest.approx([frame.t for frame in moving], abs=1e-3)
    combed = difference(next(woven(moving)).image, moving[1].image)
    assert max(difference(field.image, true.image) for field, true in zip(fields, moving, strict=True)) < 0.75 * combed


def test_times_increase_where_one_picture_of_a_file_is_interlaced(tmp_path):
    with av.open(str(write(tmp_path / "v.mp4", woven(still(count=4)), **{"x264-params": "bff=1"}))) as container:
        developer, [lone, _] = FrameConverter(container.streams.video[0]), container.decode(video=0)
        plain = av.VideoFrame.from_ndarray(TABLE, "bgr24")
        assert [frame.t for frame in developer.frames([(plain, 0), (lone, 1), (plain, 2)])] == [0, 1, 2]


@pytest.mark.full
def test_a_bare_stream_is_warned_of_and_takes_its_rate_from_a_flag(tmp_path, frames):
    path = write(tmp_path / "game.h264", frames, fps=25, **{"x264-params": "force-cfr=1"})
    guessed, told = (speedref("judge", "--json", "--cards-each", 4, *flags, path) for flags in ([], ["--fps", 30]))
    assert ("has no times, so it is read at 25" in guessed.stderr, "--fps" in guessed.stderr) == (True, True)
    assert told.stderr == ""
    times = [call["t"] for call in lines(told) if call["event"] == "play" and "replaces" not in call]
    assert times == pytest.approx([true.t * 30 / 25 for true in SHOOT.true(Event.PLAY)], abs=0.15)


@pytest.mark.parametrize("rate", ["0", "-30", "nan", "inf", "fast"])
def test_a_rate_that_is_none_is_refused(rate):
    done = speedref("judge", "--fps", rate, "game.mp4")
    assert (done.returncode, "--fps" in done.stderr) == (2, True)


@pytest.mark.full
@pytest.mark.parametrize(("times", "known"), [(2, False), (4, False), (4, True), (8, True)])
def test_slow_motion_gives_no_false_buzz_and_when_its_rate_is_known_no_false_stall(times, known):
    shoot = Shoot(seed=9, rules=Rules(cards_each=8), manners=replace(TIDY, races=0.8), fps=120, size=(640, 400))
    assert any(true.ruling == "too-late" for true in shoot.true(Event.PLAY))
    pipeline = RecordingPipeline(shoot.rules, slowdown=times if known else None)
    calls = shoot.judged((Frame(frame.image, frame.t * times) for frame in shoot.frames()), pipeline)
    in_life = [replace(call, t=call.t / times) for call in calls]
    score = scored(in_life, slower(shoot.truth, 1))
    # At a quarter of their speed these hands are a slow player's, for whom a lost race that far apart is in doubt.
    good = score.counts["play found" if times > 2 and not known else "right"]
    assert (score.counts["false buzzes"], good >= score.counts["play"] - 1) == (0, True), score.mistakes
    stalls = [call.t for call in in_life if call.event is Event.STALL]
    assert not known or len(stalls) <= len(shoot.true(Event.FLIP)) // 2 - 1
    assert not pipeline.clock.found_slow


@pytest.mark.full
@pytest.mark.parametrize(
    "spoil",
    [
        lambda image, t: optics.infrared(image, 0.8),
        pumping(92),
        lambda image, t: cv2.convertScaleAbs(image, alpha=1.7 ** math.sin(t * 4)),
        lambda image, t: cv2.convertScaleAbs(image, alpha=2, beta=30),
    ],
    ids=["no infrared filter", "pumping brightness", "pumping gain", "blown out"],
)
def test_bad_light_loses_no_play(frames, spoil):
    assert SHOOT.mistakes(SHOOT.judged(spoiled(frames, spoil))) == []


@pytest.mark.full
@pytest.mark.parametrize("every", [2, 3])
def test_a_thinned_camera_does_not_buzz_a_good_card(frames, every):
    calls = SHOOT.judged(frames[::every])
    assert not any(call.buzz for call in calls)
    assert scored(calls, slower(SHOOT.truth, 1)).counts["play found"] == len(SHOOT.true(Event.PLAY))


@pytest.mark.full
@pytest.mark.parametrize(
    ("spoil", "advice"),
    [
        (lambda image, t: cv2.convertScaleAbs(image, alpha=4, beta=150), "too bright. Use less light"),
        (lambda image, t: cv2.resize(image, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA), "Move the camera"),
    ],
    ids=["blown out", "too far"],
)
def test_judge_ends_poor_calls_with_what_to_change(tmp_path, frames, caplog, spoil, advice):
    path = write(tmp_path / "v.mp4", spoiled(frames, spoil))
    with Video(path) as video:
        run = RecordingRun(video, SHOOT.rules, shipped_networks(), Lettering.AUTO, infer_seats=True)
        deque(run, 0)
    try:
        run.conclude()
        ending = caplog.messages[-1]
    except FileError as error:
        ending = str(error)
    assert advice in ending
