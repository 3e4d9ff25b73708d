"""The shipped networks and one short deal on an emulated Pi 4 processor. It tests the answers, and not the speed.

Debian's arm64 Python and PyPI's aarch64 wheels are unpacked into a folder, and run under `qemu-user-static`.
"""

import json
import shutil
import subprocess
import sys
from importlib.metadata import version

import cv2
import pytest

from referee.rules import Rules
from tests import CHECKOUT
from tests.helpers.pictures.filming import Shoot
from tests.helpers.pictures.footage import write
from tests.helpers.pictures.photos import photo

pytestmark = pytest.mark.full
CORTEX_A72 = """processor\t: 0
BogoMIPS\t: 108.00
Features\t: fp asimd evtstrm crc32 cpuid
CPU implementer\t: 0x41
CPU architecture: 8
CPU variant\t: 0x0
CPU part\t: 0xd08
CPU revision\t: 3

"""
"""ONNX Runtime chooses its kernels by /proc/cpuinfo, and stops if that describes another kind of processor."""


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def unpack_debians_python(root, apt):
    """With package lists of its own, so the machine's are left alone."""
    for folder in ("lists/partial", "archives/partial"):
        (apt / folder).mkdir(parents=True)
    (apt / "status").touch()
    places = {"Dir::State::lists": apt / "lists", "Dir::State::status": apt / "status", "Dir::Cache": apt}
    settings = places | {"APT::Architecture": "arm64", "APT::Architectures": "arm64", "Debug::NoLocking": 1}
    apt_get = ["apt-get", "--yes", *(f"-o{name}={value}" for name, value in settings.items())]
    run(*apt_get, "update")
    run(*apt_get, "install", "--download-only", "--no-install-recommends", "-d", "python3", "libstdc++6")
    for package in (apt / "archives").glob("*.deb"):
        run("dpkg-deb", "--extract", package, root)


@pytest.fixture(scope="module")
def on_arm(tmp_path_factory):
    qemu = shutil.which("qemu-aarch64-static") or pytest.fail("this needs qemu-user-static: run `make packages`")
    root, wheels = tmp_path_factory.mktemp("root"), tmp_path_factory.mktemp("wheels")
    unpack_debians_python(root, tmp_path_factory.mktemp("apt"))
    (root / "proc").mkdir(exist_ok=True)
    (root / "proc/cpuinfo").write_text(CORTEX_A72)
    python = (root / "usr/bin/python3").resolve()
    platforms = [f"--platform=manylinux{glibc}_aarch64" for glibc in ("2014", "_2_26", "_2_27", "_2_28", "_2_34")]
    target = ["--target", wheels, "--only-binary=:all:", f"--python-version={python.name.removeprefix('python')}"]
    pins = ["--constraint", CHECKOUT / "constraints.txt", f"onnxruntime=={version('onnxruntime')}"]
    run(sys.executable, "-m", "pip", "install", *target, *platforms, *pins, CHECKOUT)
    emulated = [qemu, "-cpu", "cortex-a72", "-L", root, python]
    environment = {"PYTHONPATH": str(wheels), "PYTHONHOME": str(root / "usr"), "HOME": str(root)}
    assert run(*emulated, "-c", "import platform; print(platform.machine())", env=environment) == "aarch64\n"
    return lambda *arguments: lines(run(*emulated, "-m", "speedref", *arguments, env=environment, cwd=root))


def lines(printed):
    return [json.loads(line) for line in printed.splitlines()]


def here(*arguments):
    return lines(run(sys.executable, "-m", "speedref", *arguments, cwd=CHECKOUT))


def test_a_photograph_is_read_the_same(on_arm, tmp_path):
    placed = ("10H", 70, 90, 0.2), ("QS", 190, 100, -0.1), ("joker", 310, 90, 0)
    cv2.imwrite(path := str(tmp_path / "cards.png"), photo(*placed, size=(384, 192), card_px=130))
    theirs, ours = ({seen["card"]: seen for seen in on("read", "--json", path)[0]["cards"]} for on in (on_arm, here))
    assert set(theirs) == set(ours) == {"10H", "QS", "joker"}
    for name, seen in ours.items():
        assert theirs[name]["confidence"] == pytest.approx(seen["confidence"], abs=0.02)
        assert theirs[name]["corners"] == [pytest.approx(corner, abs=1) for corner in seen["corners"]]


def test_a_short_deal_gets_the_same_calls(on_arm, tmp_path):
    shoot = Shoot(seed=8, rules=Rules(cards_each=2), size=(640, 480), card_px=120, fps=20)
    film = write(tmp_path / "deal.mp4", shoot.frames(), fps=20)
    theirs, ours = (on("judge", "--json", "--cards-each", 2, film) for on in (on_arm, here))

    def rulings(calls):
        """Pile by pile, since two flips are made together and either may be called first."""
        replaced = {call.get("replaces") for call in calls}
        standing = sorted((call for call in calls if call["id"] not in replaced), key=lambda call: call.get("pile", -1))
        return [[call.get(name) for name in ("event", "pile", "seat", "card", "ruling", "left")] for call in standing]

    assert rulings(theirs) == rulings(ours)
    assert [call["seat"] for call in theirs if call["event"] == "win"] == [shoot.truth[-1].seat]
