import av
import cv2
import numpy as np
import pytest
from PIL import Image

from referee.deal.calls import Event
from referee.rules import Rules
from tests.helpers.command import lines, record, speedref, speedref_afresh
from tests.helpers.pictures.filming import Shoot
from tests.helpers.pictures.photos import photo
from vision.frame import Frame
from vision.media.video import Video

SHOOT = Shoot(seed=7, rules=Rules(cards_each=4))


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    return record(tmp_path_factory.mktemp("games") / "déjà vu 12:30 [red].mkv", SHOOT.frames())


def test_judge_prints_the_contracts_json_and_the_same_each_time(game):
    done, again = (
        run("judge", "--json", "--cards-each", 4, game.name, cwd=game.parent) for run in (speedref, speedref_afresh)
    )
    calls, [true] = lines(done), SHOOT.true(Event.WIN)
    assert (done.returncode, done.stderr, done.stdout) == (0, "", again.stdout)
    assert [call["event"] for call in calls[:3]] == ["deal", "flip", "flip"]
    play = next(call for call in calls if call["event"] == "play")
    assert list(play) == [
        "id",
        "deal",
        "event",
        "t",
        "decided",
        "pile",
        "seat",
        "card",
        "on",
        "ruling",
        "seat_probability",
    ]
    assert {key: calls[-1][key] for key in ("event", "seat", "left")} == {
        "event": "win",
        "seat": true.seat,
        "left": true.left,
    }


def test_judge_tells_the_story_and_annotates_it_in_h264(game, tmp_path):
    done = speedref("judge", "--cards-each", 4, "--best-of", 1, "--annotate", tmp_path / "out.mp4", game)
    winner = SHOOT.true(Event.WIN)[0].seat.capitalize()
    assert f"Deal 1: {winner} wins the deal" in done.stdout
    assert f"{winner} wins the match" in done.stdout
    with av.open(tmp_path / "out.mp4") as copy:
        assert copy.streams.video[0].codec_context.name == "h264"
    with Video(game) as plain, Video(tmp_path / "out.mp4") as drawn:
        *_, (before, after) = zip(plain, drawn, strict=True)
    assert after.t == pytest.approx(before.t, abs=0.002)
    assert (cv2.absdiff(before.image, after.image) > 40).mean() > 0.02


@pytest.mark.full
def test_explaining_draws_more_and_changes_no_call(game, tmp_path):
    plain, explained = tmp_path / "plain.mp4", tmp_path / "explained.mp4"
    calls = lines(speedref("judge", "--json", "--annotate", plain, game))
    assert lines(speedref("judge", "--json", "--annotate", explained, "--explain", game)) == calls
    with Video(plain) as one, Video(explained) as other:
        *_, (without, with_workings) = zip(one, other, strict=True)
    assert (cv2.absdiff(without.image, with_workings.image) > 60).mean() > 0.003


def test_a_recording_that_breaks_off_keeps_its_calls_and_warns(game, tmp_path):
    (tmp_path / "cut.mkv").write_bytes(game.read_bytes()[: game.stat().st_size // 2])
    done = speedref("judge", "--json", tmp_path / "cut.mkv")
    assert (done.returncode, "unfinished" in done.stderr) == (0, True)
    assert "play" in {call["event"] for call in lines(done)}


def assert_refused(done, *words):
    assert done.returncode != 0
    assert len(done.stderr.splitlines()) == 1
    assert [word for word in words if word not in done.stderr] == []


def test_a_video_with_no_piles_says_so(tmp_path):
    bare = record(tmp_path / "bare.mp4", (Frame(photo(), n / 30) for n in range(40)))
    assert_refused(speedref("judge", bare), "bare.mp4", "no card piles")


@pytest.mark.parametrize("command", ["judge", "read"])
@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "does not exist"),
        (lambda path: path.touch(), "is empty"),
        (lambda path: path.mkdir(), "is a folder"),
        (lambda path: path.write_text("a shopping list\n" * 200), "is not a"),
        (lambda path: path.symlink_to(path), "cannot be opened"),
    ],
)
def test_a_bad_file_gets_one_line_that_names_it(tmp_path, command, make, cause):
    make(tmp_path / "[b]ad.mp4")
    assert_refused(speedref(command, tmp_path / "[b]ad.mp4"), "[b]ad.mp4", cause)


def test_each_command_points_the_wrong_kind_of_file_to_the_other(game, tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), photo())
    assert_refused(speedref("judge", tmp_path / "a.png"), "a.png", "speedref read")
    assert_refused(speedref("read", game), game.name, "judge")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--players 5", "--players 5"),
        ("--players two", "--players"),
        ("--cards-each 40", "1 to 25"),
        ("--seats south,up", "'up'"),
        ("--seats south,east --players 3", "agree"),
        ("--deck swiss", "--deck"),
        ("--handicap south", "south=15"),
        ("--best-of 3 --points 25", "one of them"),
        ("--explain", "--annotate"),
        ("--annotate out.gif", ".mp4"),
        ("--annotate nowhere/out.mp4", "folder that exists"),
    ],
)
def test_a_bad_setting_gets_one_line_that_names_it(game, tmp_path, flags, cause):
    assert_refused(speedref("judge", *flags.split(), game, cwd=tmp_path), cause)


def test_annotating_never_overwrites_the_recording(game):
    before = game.read_bytes()
    assert_refused(speedref("judge", "--annotate", game, game), "the recording itself")
    assert game.read_bytes() == before


def test_read_answers_in_order_survives_a_bad_file_and_keeps_the_originals(tmp_path):
    sideways = Image.fromarray(photo(("10H", 500, 240, 0))[..., ::-1]).rotate(90, expand=True)
    exif = Image.Exif()
    exif[0x0112] = 6
    sideways.save(tmp_path / "a.jpg", exif=exif)
    cv2.imwrite(str(tmp_path / "b.png"), photo(("QS", 320, 240, 1)))
    before = (tmp_path / "a.jpg").read_bytes()
    done = speedref("read", "--json", "--annotate", ".", "./b.png", "gone.jpg", "a.jpg", cwd=tmp_path)
    assert_refused(done, "gone.jpg")
    answers = [(line["image"], [card["card"] for card in line["cards"]]) for line in lines(done)]
    assert answers == [("./b.png", ["QS"]), ("gone.jpg", []), ("a.jpg", ["10H"])]
    assert np.mean(lines(done)[2]["cards"][0]["corners"], axis=0) == pytest.approx((500, 240), abs=4)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a-2.jpg", "a.jpg", "b.jpg", "b.png"]
    assert (tmp_path / "a.jpg").read_bytes() == before


def test_a_video_keeps_uneven_times(tmp_path):
    times = [0, 0.02, 0.1, 0.11, 0.5]
    with Video(record(tmp_path / "v.mp4", (Frame(photo(size=(65, 49)), t) for t in times))) as video:
        assert [frame.t for frame in video] == pytest.approx(times, abs=1e-3)
