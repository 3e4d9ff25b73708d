import time

import pytest

from referee.rules import Rules
from speedref.commands.judging.timing import FrameCost, Pace, frame_costs
from speedref.refereeing.recording import RecordingPipeline
from speedref.system.processor import processor_name
from tests.helpers.command import record, speedref
from tests.helpers.pictures.photos import photo
from vision.frame import Frame
from vision.media.video import Video


def pace_of(seconds, fps):
    return Pace.of([FrameCost(number / fps, cost, cost) for number, cost in enumerate(seconds)], fps)


@pytest.mark.full
def test_bench_reports_on_this_machine():
    printed = speedref("bench", "--fps", 5, "--seconds", 1).stdout
    assert f"Processor: {processor_name()}\nAt 5 frames a second" in printed
    assert "This machine" in printed


@pytest.mark.parametrize(
    ("costs", "keeps_up"), [([0.005] * 99, True), ([0.015] * 99, False), ([0.001] * 99 + [0.2], False)]
)
def test_keeping_up_needs_room_on_average_and_no_long_stall(costs, keeps_up):
    assert pace_of(costs, fps=60).keeps_up is keeps_up


def test_the_dearest_second_may_begin_at_any_frame():
    pace = pace_of([0.01] * 15 + [0.02] * 9 + [0.05] + [0.01] * 15, fps=10)
    assert (pace.mean_second_s, pace.dearest_second_s, pace.dearest_frame_s) == pytest.approx((0.1325, 0.23, 0.05))


def test_a_frame_costs_its_refereeing_but_not_its_decoding_nor_the_callers_work(tmp_path, monkeypatch):
    film = record(tmp_path / "bare.mp4", (Frame(photo(size=(64, 48)), number / 30) for number in range(3)))
    spent = []
    pictures = Video._pictures
    monkeypatch.setattr(time, "process_time", lambda: sum(spent))
    monkeypatch.setattr(Video, "_pictures", lambda video: (spent.append(100) or one for one in pictures(video)))
    monkeypatch.setattr(RecordingPipeline, "watch", lambda *_: spent.append(1) or [])
    assert [spent.append(10) or cost.processor_s for cost in frame_costs(film, Rules())] == [1, 1, 1]


@pytest.mark.parametrize(
    ("cpuinfo", "name"),
    [
        ("model\t\t: 1\nmodel name\t: AMD EPYC\nstepping\t: 1\n", "AMD EPYC"),
        ("model name\t: ARMv8 Processor\n\nModel\t\t: Raspberry Pi 5 Model B\n", "Raspberry Pi 5 Model B"),
    ],
)
def test_the_processor_is_named_and_on_a_pi_the_board(tmp_path, cpuinfo, name):
    (tmp_path / "cpuinfo").write_text(cpuinfo)
    assert processor_name(tmp_path / "cpuinfo") == name
