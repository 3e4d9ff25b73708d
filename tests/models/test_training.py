"""These need the `train` extra and `make packages`, so PyTorch is imported only inside them."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import models
from tests.helpers.pictures.photos import photo
from vision.detect.crops import standardised, upright
from vision.detect.finder import Finder
from vision.detect.hand_finder import TIP
from vision.detect.reader import Reader
from vision.detect.runtime import session
from vision.geometry import apart, point, rectangle

pytestmark = pytest.mark.full
WEIGHTS = models.FINDER.parent / "weights"


def shipped(course):
    import torch

    network = course.network()
    network.load_state_dict(torch.load(WEIGHTS / f"{course.name}.pt"))
    return network.eval()


@pytest.fixture(scope="module")
def art_cache(tmp_path_factory):
    """Debian's decks take ten seconds to render, so the tests share them."""
    return tmp_path_factory.mktemp("art")


@pytest.fixture
def float_finder(tmp_path, monkeypatch):
    """The shipped weights, exported without the rounding to int8."""
    from models.training import export
    from models.training.finder_network import FINDER

    monkeypatch.setattr(export, "_quantise", lambda *_: None)
    export.export_finder(shipped(FINDER), tmp_path / "finder.onnx", examples=[])
    return Finder(tmp_path / "finder.onnx")


def scattered(size):
    placed = ("KS", 50, 60, 0.4), ("4D", 65, 70, 1.4), (None, 140, 60, -0.3), ("9C", 110, 170, 2.1)
    return photo(*placed, size=size, card_px=60)


def test_the_shipped_finder_is_the_shipped_weights(networks, float_finder):
    rounded, exact = (finder.find(scattered((320, 224)), least=0.5) for finder in (networks[0], float_finder))
    assert len(rounded) == len(exact) == 3
    for true in exact:
        [box] = [box for box in rounded if apart(box.quad, true.quad) < 1.5]
        assert (box.face_up, box.score) == (true.face_up, pytest.approx(true.score, abs=0.05))


@pytest.mark.parametrize("size", [(320, 224), (192, 256)])
def test_our_decoding_of_the_finder_matches_ultralytics_own_prediction(tmp_path, float_finder, size):
    from models.training.finder_network import FINDER

    import torch  # isort: skip
    from ultralytics import YOLO  # isort: skip

    torch.save({"model": shipped(FINDER), "train_args": {"task": "obb"}}, tmp_path / "finder.pt")
    image = scattered(size)
    [theirs] = YOLO(tmp_path / "finder.pt").predict(image, imgsz=size[::-1], conf=0.5, iou=0.3, device="cpu")
    ours = float_finder.find(image, least=0.5)
    assert len(ours) == len(theirs.obb) == 3
    for corners, kind, score in zip(theirs.obb.xyxyxyxy.numpy(), theirs.obb.cls, theirs.obb.conf, strict=True):
        orders = [np.roll(corners[::way], start, axis=0) for way in (1, -1) for start in (0, 1)]
        [box] = [box for box in ours if min(apart(box.quad, order) for order in orders) < 0.05]
        assert (box.face_up, box.score) == (kind == 0, pytest.approx(float(score), abs=1e-3))


def test_the_shipped_reader_is_the_shipped_weights_and_sees_what_training_saw(networks):
    import torch

    from models.training.reader_network import READER
    from models.training.samples import NO_INDEX

    for name in ("AS", "7H", "QD", "10C"):
        image, quad = photo((name, 320, 240, 0.3)), rectangle(point(322, 238), 120, 172, 0.33)
        crop, _ = upright(image, quad)
        prepared = READER.prepared(torch.from_numpy(crop[None]).permute(0, 3, 1, 2).float())
        assert prepared.numpy() == pytest.approx(standardised(crop), abs=1e-3)
        with torch.no_grad():
            indices = shipped(READER)(prepared)[1].softmax(1)[0, :NO_INDEX].numpy()
        assert networks[1].read(image, quad).indices == pytest.approx(indices, abs=0.05)


def test_the_shipped_hand_finder_is_the_shipped_weights():
    import torch

    from models.training.hands_network import HANDS

    pictures = np.random.default_rng(1).uniform(0, 255, (1, 6, 80, 112)).astype(np.float32)
    with torch.no_grad():
        tips = shipped(HANDS)(torch.from_numpy(pictures))[0, TIP].numpy()
    assert session(models.HANDS).run(None, {"pictures": pictures})[0][0, TIP] == pytest.approx(tips, abs=1e-3)


def test_a_stopped_run_resumes_to_the_same_weights(tmp_path, art_cache):
    import torch

    from models.training.pictures.art_library import ArtLibrary
    from models.training.reader_network import READER
    from models.training.rounds import train

    course, library = replace(READER, rounds=2, fresh=60, steps=3, batch=16), ArtLibrary(None, art_cache)
    steps = iter(range(4))

    def failing(*arguments):
        next(steps)
        return READER.loss(*arguments)

    straight, stopped = tmp_path / "straight", tmp_path / "stopped"
    straight.mkdir(), stopped.mkdir()
    with pytest.raises(StopIteration):
        train(replace(course, loss=failing), library, stopped, seed=3)
    assert (stopped / "reader.checkpoint").exists()
    first, second = (train(course, library, work, seed=3).state_dict() for work in (straight, stopped))
    assert all(torch.equal(first[name], second[name]) for name in first)


def test_refining_changes_only_the_later_layers_and_no_statistics(tmp_path, art_cache):
    import torch

    flags = ["--refine", "--rounds", "1", "--round-size", "0.02", "--cache", art_cache, "--out", tmp_path]
    subprocess.run([sys.executable, "-m", "models.training", *flags], check=True)
    for name, stem in (("finder", "model.0."), ("reader", "body.0.")):
        before, after = (torch.load(folder / f"{name}.pt") for folder in (WEIGHTS, tmp_path / "weights"))
        changed = [key for key in before if not torch.allclose(before[key], after[key])]
        assert changed
        assert [key for key in changed if key.startswith(stem) or "running" in key] == []
    reading = Reader(tmp_path / "reader.onnx").read(photo(("7H", 320, 240, 0)), rectangle(point(320, 240), 119, 170))
    assert reading.indices.argmax() == 6


def test_training_goes_on_from_the_shipped_weights_and_ends_in_onnx_files(tmp_path, art_cache):
    flags = ["--go-on", "--rounds", "1", "--round-size", "0.01", "--cache", art_cache, "--out", tmp_path]
    subprocess.run([sys.executable, "-m", "models.training", *flags], check=True)
    image = photo(("7H", 320, 240, 0.3))
    box = Finder(tmp_path / "finder.onnx").find_in(image, point(320, 240), (160, 128), 0.3)[0]
    assert Reader(tmp_path / "reader.onnx").read(image, box.quad).indices.argmax() == 6
    assert session(tmp_path / "hands.onnx").get_inputs()[0].name == "pictures"
