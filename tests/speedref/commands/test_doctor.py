import builtins
import os
from importlib import metadata
from itertools import islice
from types import ModuleType, SimpleNamespace

import pytest
import typer
from gpiozero import Device
from gpiozero.pins.mock import MockFactory, MockPWMPin
from serial.tools import list_ports
from typer.testing import CliRunner

import models
from hardware.gpio import chip, pins
from hardware.wiring import SerialSettings, Wiring
from referee.cards import Seat
from speedref.commands.checks import camera as camera_checks
from speedref.commands.checks import wiring as wiring_checks
from speedref.commands.checks.check import CheckState
from speedref.commands.checks.install import check_data_folder, check_groups, check_install, check_opencv
from speedref.commands.checks.wiring import check_wires
from speedref.commands.doctor import doctor
from tests.helpers.pictures.filming import Shoot
from vision.frame import Frame
from vision.media.video import Recorder

NO_BOARD = SerialSettings(port="off")
TWO = Seat.SOUTH, Seat.NORTH


def wrong(checks):
    return [check.text for check in checks if check.verdict is CheckState.WRONG]


@pytest.fixture(scope="module")
def dealt():
    """A picture of the table just after the first flip."""
    shoot = Shoot(seed=1, size=(960, 540), card_px=135, fps=10)
    first_play = min(event.t for event in shoot.truth if event.event == "play")
    return next(islice(shoot.frames(), int((first_play - 0.4) * 10), None)).image


def recorded(path, image, *, fps=30, seconds=0.3):
    with Recorder(path, fps=fps) as recorder:
        for number in range(round(fps * seconds) + 1):
            recorder.write(Frame(image, number / fps))
    return path


def run_doctor(folder, camera, pins='gpio = "off"'):
    (folder / "settings.toml").write_text(f"[pins]\n{pins}\n[serial]\nport = 'off'\n[log]\ndata = '{folder}'\n")
    app = typer.Typer()
    app.command()(doctor)
    flags = ["--camera", str(camera), "--settings", str(folder / "settings.toml")]
    return CliRunner().invoke(app, flags, catch_exceptions=False)


@pytest.fixture
def mock_pins(monkeypatch):
    monkeypatch.setenv("GPIOZERO_PIN_FACTORY", "mock")
    monkeypatch.setattr(Device, "pin_factory", MockFactory(pin_class=MockPWMPin))
    monkeypatch.setattr(wiring_checks, "BEEP_S", 0)
    return Device.pin_factory


def test_a_camera_with_no_wiring_is_healthy(tmp_path, dealt):
    done = run_doctor(tmp_path, recorded(tmp_path / "table.mp4", dealt))
    assert "gives 960x540 at 30.0 frames a second" in done.stdout
    assert "absent  pins      they are switched off" in done.stdout
    assert (done.exit_code, done.stdout.splitlines()[-1]) == (0, "Nothing is wrong.")


def test_without_a_terminal_it_asks_nothing(tmp_path, dealt, mock_pins):
    done = run_doctor(tmp_path, recorded(tmp_path / "table.mp4", dealt), pins="")
    assert "10 outputs and 10 inputs are open" in done.stdout
    assert (done.exit_code, "?" in done.stdout) == (0, False)


def test_a_slow_camera_and_a_damaged_model_are_both_named(tmp_path, dealt, monkeypatch):
    (tmp_path / "reader.onnx").write_bytes(models.READER.read_bytes()[:1000])
    monkeypatch.setattr(models, "READER", tmp_path / "reader.onnx")
    done = run_doctor(tmp_path, recorded(tmp_path / "table.mp4", dealt, fps=10))
    assert "WRONG   models    cannot be run" in done.stdout
    assert "at 10.0 frames a second, too few for fast play" in done.stdout
    assert (done.exit_code, done.stdout.splitlines()[-1]) == (1, "2 to fix.")


def test_a_missing_camera_does_not_stop_the_other_checks(tmp_path):
    done = run_doctor(tmp_path, tmp_path / "gone.mp4")
    assert "gone.mp4 does not exist" in done.stdout
    assert (done.exit_code, "pad board" in done.stdout) == (1, True)


def test_with_a_pin_used_twice_no_device_is_opened(tmp_path, mock_pins):
    done = run_doctor(tmp_path, tmp_path / "gone.mp4", pins="buzzer = 17")
    assert "south_green and buzzer both use pin 17" in done.stdout
    assert (done.exit_code, mock_pins.pins) == (1, {})


@pytest.mark.full
@pytest.mark.parametrize(
    ("spoiled", "verdict", "told"),
    [
        (lambda image: image, CheckState.OK, "nothing is wrong with the face-up cards"),
        (lambda image: image[::2, ::2].copy(), CheckState.WRONG, "Move the camera closer"),
        (lambda image: image // 20, CheckState.WRONG, "Uncover the lens"),
        (lambda image: image[:100].copy(), CheckState.ABSENT, "turn up the middle cards"),
    ],
)
def test_it_says_how_the_camera_is_aimed(tmp_path, dealt, spoiled, verdict, told):
    film = recorded(tmp_path / "table.mp4", spoiled(dealt), seconds=camera_checks.SETTLE_S + camera_checks.AIM_S + 1)
    [line] = [line for line in run_doctor(tmp_path, film).stdout.splitlines() if " aim " in line[:12]]
    assert (line.split()[0], told in line) == (verdict, True)


@pytest.mark.full
@pytest.mark.parametrize(
    ("way", "setting", "told"),
    [(1, "auto", None), (-1, "auto", "ok"), (-1, "true", "ok"), (-1, "false", "WRONG"), (1, "true", "WRONG")],
)
def test_it_says_when_the_picture_is_mirrored_or_the_setting_is_wrong(tmp_path, dealt, monkeypatch, way, setting, told):
    monkeypatch.setenv("SPEEDREF_CAMERA__MIRRORED", setting)
    film = recorded(
        tmp_path / "table.mp4", dealt[:, ::way].copy(), seconds=camera_checks.SETTLE_S + camera_checks.AIM_S + 1
    )
    said = [line.split()[0] for line in run_doctor(tmp_path, film).stdout.splitlines() if " mirror " in line[:16]]
    assert said == ([told] if told else [])


def test_the_walk_lights_one_part_at_a_time_and_finds_a_dead_light_a_dead_pad_and_crossed_wires(mock_pins):
    wiring, lit = Wiring(), {}
    really_on = {"south slap pad": 4, "south stall button": 6, "north stall button": 22}

    def ask(question):
        if question.startswith("Is the"):
            lit[question.split(" light")[0]] = [pin for pin in wiring.outputs.values() if mock_pins.pin(pin).state]
        for name, pin in really_on.items():
            if name in question:
                mock_pins.pin(pin).drive_low()
        return "No" if "north red" in question else "s" if "shared" in question else ""

    checks = list(check_wires(wiring, NO_BOARD, TWO, ask))
    assert lit == {
        "Is the south green": [17],
        "Is the south red": [27],
        "Is the north green": [13],
        "Is the north red": [19],
        "Is the stall": [26],
    }
    assert [state.state for state in mock_pins.pin(18).states] == [0, 1, 0]
    assert [text.split(":")[0] for text in wrong(checks)] == [
        "the north red light does not work",
        "the south stall button was heard as the north stall button",
        "the north slap pad was not heard",
        "the north stall button was heard as the south stall button",
    ]
    assert "the south slap pad works" in [check.text for check in checks]


@pytest.mark.skipif(os.name != "posix", reason="needs a pty")
def test_it_finds_the_pad_board_with_its_stuck_pad_and_misses_a_named_board_that_is_gone(tmp_path):
    from tests.helpers.devices.board import PadBoard

    with PadBoard(tmp_path) as board:
        board.hold("D4")
        checks = list(check_wires(Wiring(gpio="off"), SerialSettings(port=board.port), TWO, None))
    assert f"it answers on {board.port}" in [check.text for check in checks]
    assert wrong(checks) == ["The north slap pad is stuck down, so it is ignored: free it or check its wires."]
    [gone] = wrong(check_wires(Wiring(gpio="off"), SerialSettings(port=board.port), TWO, None))
    assert "is unplugged" in gone


def test_a_clone_board_is_offered_by_name(monkeypatch):
    monkeypatch.setattr(list_ports, "comports", lambda: [SimpleNamespace(device="COM7", vid=0x1A86, pid=0x7523)])
    *_, board = check_wires(Wiring(gpio="off"), SerialSettings(), TWO, None)
    assert (board.verdict, "if it is COM7, give that as port" in board.text) == (CheckState.ABSENT, True)


def test_a_data_folder_under_a_file_is_named(tmp_path):
    (tmp_path / "file").touch()
    assert check_data_folder(tmp_path / "new/log").verdict is CheckState.OK
    assert check_data_folder(tmp_path / "file/log").verdict is CheckState.WRONG


def test_two_opencv_wheels_clash_only_in_one_environment(tmp_path):
    def wheel(place, name):
        folder = tmp_path / place / f"{name}-5.0.dist-info"
        folder.mkdir(parents=True)
        (folder / "METADATA").write_text(f"Name: {name}\n")
        return metadata.Distribution.at(folder)

    headless = wheel("venv", "opencv_python_headless")
    assert check_opencv([headless, wheel("system", "opencv-python")]).verdict is CheckState.OK
    [told] = wrong([check_opencv([headless, wheel("venv", "opencv-python")])])
    assert "pip uninstall opencv-python opencv-python-headless" in told


def test_missing_groups_come_with_the_command_that_adds_them():
    assert "sudo usermod -aG video,gpio $USER" in wrong([check_groups(["video", "gpio"])])[0]


@pytest.fixture
def pi(tmp_path):
    """The root of a Pi 5 with a camera module and a webcam, whose header is GPIO chip 15."""
    files = {
        "proc/device-tree/model": "Raspberry Pi 5 Model B Rev 1.0\0",
        "sys/class/video4linux/video0/name": "rp1-cfe-csi2_ch0\n",
        "sys/class/video4linux/video8/name": "USB Camera\n",
        "dev/gpiochip11": "",
        "dev/gpiochip15": "",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    return tmp_path


def importing_picamera2(monkeypatch, error=None):
    real = builtins.__import__

    def stand_in(name, *more, **named):
        if name == "picamera2" and error:
            raise error
        return SimpleNamespace(Picamera2=object) if name == "picamera2" else real(name, *more, **named)

    monkeypatch.setattr(builtins, "__import__", stand_in)


def camera_faults(source, root):
    return wrong(check for check in check_install(source, root) if "camera" in check.subject)


@pytest.mark.parametrize(
    ("error", "fix"),
    [
        (ModuleNotFoundError("No module named 'libcamera'"), "--system-site-packages"),
        (ValueError("numpy.dtype size changed, may indicate binary incompatibility"), "simplejpeg"),
    ],
)
def test_a_picamera2_that_does_not_load_matters_only_with_a_camera_module(pi, monkeypatch, error, fix):
    importing_picamera2(monkeypatch, error)
    [told] = camera_faults("auto", pi)
    assert fix in told
    (pi / "sys/class/video4linux/video0/name").unlink()
    assert camera_faults("auto", pi) == []


@pytest.mark.parametrize(("source", "faults"), [("0", 1), ("/dev/video0", 1), ("8", 0), ("auto", 0)])
def test_a_camera_module_named_by_its_video_device_is_sent_to_picamera2(pi, monkeypatch, source, faults):
    importing_picamera2(monkeypatch)
    assert ['set source = "pi"' in told for told in camera_faults(source, pi)] == [True] * faults


def lgpio_with(labels):
    def gpiochip_open(number):
        if number not in labels:
            raise KeyError("can not open gpiochip")
        return number

    return SimpleNamespace(
        error=KeyError,
        gpiochip_open=gpiochip_open,
        gpiochip_close=lambda handle: None,
        gpio_get_chip_info=lambda handle: [0, 54, f"gpiochip{handle}", labels[handle]],
    )


def pin_faults(pi, monkeypatch, lgpio, gpiozero="2.0.1.post3"):
    """`lgpio` is the module, or what importing it raises."""

    def import_module(name):
        if isinstance(lgpio, Exception):
            raise lgpio
        return lgpio if name == "lgpio" else SimpleNamespace(LGPIOFactory=lambda chip: {15: MockFactory()}[chip])

    monkeypatch.delenv("GPIOZERO_PIN_FACTORY", raising=False)
    monkeypatch.setattr(chip, "import_module", import_module)
    monkeypatch.setattr(chip, "metadata", SimpleNamespace(version=lambda _: gpiozero))
    monkeypatch.setattr(pins, "pi_model", lambda: chip.pi_model(pi))
    monkeypatch.setattr(pins, "open_chip", lambda: chip.open_chip(pi))
    return wrong(check_wires(Wiring(gpio="on"), NO_BOARD, TWO, None))


HEALTHY = lgpio_with({11: "gpio-brcmstb@107d508500", 15: "pinctrl-rp1"})


@pytest.mark.parametrize("gpiozero", ["2.0.1.post3", "2.0.2", "2.1"])
def test_the_header_is_found_by_its_label_whatever_its_number(pi, monkeypatch, gpiozero):
    assert pin_faults(pi, monkeypatch, HEALTHY, gpiozero) == []


@pytest.mark.parametrize(
    ("lgpio", "gpiozero", "fix"),
    [
        (ModuleNotFoundError("lgpio"), "2.1", "sudo apt install python3-lgpio"),
        (ModuleType("lgpio"), "2.1", "the empty release 0.0.0.2: run `pip uninstall lgpio`"),
        (FileNotFoundError(".lgd-nfy-3"), "2.1", "start speedref in a folder that you may write to"),
        (lgpio_with({}), "2.1", "sudo usermod -aG gpio"),
        (lgpio_with({11: "one", 15: "other"}), "2.1", "(found one, other)"),
        (HEALTHY, "2.0.1", "pip install 'gpiozero>=2.0.1.post3'"),
        (HEALTHY, "1.6.2", "pip install 'gpiozero>=2.0.1.post3'"),
    ],
)
def test_each_fault_in_the_pin_libraries_is_named_with_its_fix(pi, monkeypatch, lgpio, gpiozero, fix):
    [told] = pin_faults(pi, monkeypatch, lgpio, gpiozero)
    assert fix in told
