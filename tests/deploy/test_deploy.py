"""Runs the real installer against a scratch root, with stand-ins for everything that would change this machine."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from speedref.commands.cli import application
from speedref.settings.loading import load_settings
from tests import CHECKOUT

DEPLOY = CHECKOUT / "deploy"
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the installer is for Linux")

TELLS = """#!/bin/bash
line="$(basename "$0") $*"
echo "$line" >>"$DESTDIR/../commands"
if [[ -n $FAIL_ONCE && $line == $FAIL_ONCE* && ! -e $DESTDIR/../failed ]]; then : >"$DESTDIR/../failed"; exit 1; fi
"""
STAND_INS = {
    **dict.fromkeys(["apt-get", "chown", "journalctl", "raspi-config", "sync", "usermod", "chromium", "curl"], ""),
    "id": 'echo "${USER_ID:-0}"',
    "getconf": 'echo "${BITS:-64}"',
    "getent": '[[ $1 == group || -e "$DESTDIR/../user" ]]',
    "useradd": ': >"$DESTDIR/../user"',
    "userdel": 'rm "$DESTDIR/../user"',
    "runuser": 'shift 3; exec "$@"',
    "systemctl": 'if [[ $1 == is-active ]]; then echo "${SERVICE:-active}"; fi',
    "python3": 'mkdir -p "$4/bin"; cp "$DESTDIR"/../bin/{python,speedref} "$4/bin"',
    "python": "",
    "speedref": 'echo "# $1 in $PWD with ${SPEEDREF_SETTINGS:-none} and ${SPEEDREF_LOG__DATA:-none}"',
}


class Pi:
    def __init__(self, folder):
        self.folder, self.root = folder, folder / "root"
        for path in ("bin", "root/etc", "root/usr/bin"):
            (folder / path).mkdir(parents=True)
        for name, script in STAND_INS.items():
            (folder / "bin" / name).write_text(TELLS + script)
            (folder / "bin" / name).chmod(0o755)
        (self.root / "usr/bin/python3").symlink_to(folder / "bin/python3")
        self.runs_os("bookworm")
        self.settings = self.root / "etc/speedref/settings.toml"
        self.matches = self.root / "var/lib/speedref/matches"

    def runs_os(self, name):
        (self.root / "etc/os-release").write_text(f"ID=debian\nVERSION_CODENAME={name}\n")

    def run(self, *command, **more):
        (self.folder / "commands").write_text("")
        environment = {"PATH": f"{self.folder}/bin:/usr/bin:/bin", "DESTDIR": self.root, "TMPDIR": self.folder, **more}
        done = subprocess.run(command, env=environment, cwd=self.folder, capture_output=True, text=True)
        self.commands = (self.folder / "commands").read_text().splitlines()
        return done

    def install(self, *flags, **more):
        return self.run(DEPLOY / "install.sh", *flags, **more)

    def speedref(self, *words, **more):
        return self.run(self.root / "usr/local/bin/speedref", *words, **more)

    def ran(self, start):
        return [command for command in self.commands if command.startswith(start)]

    def files(self):
        return {str(path.relative_to(self.root)) for path in self.root.rglob("*") if path.is_file()}

    def release(self):
        [only] = (self.root / "opt/speedref/releases").iterdir()
        assert (self.root / "opt/speedref/current").resolve() == only.resolve()
        return only


@pytest.fixture
def pi(tmp_path):
    return Pi(tmp_path / "a pi")


@pytest.fixture
def used(pi):
    assert pi.install().returncode == 0
    pi.settings.write_text("mine")
    pi.matches.write_text("an evening")
    return pi


def kept(pi):
    return (pi.settings.read_text(), pi.matches.read_text()) == ("mine", "an evening")


@pytest.mark.parametrize(("system", "numpy"), [("bookworm", "numpy<2"), ("trixie", "numpy>=2,<3")])
def test_a_first_install_takes_the_camera_and_pin_libraries_from_apt_and_keeps_numpy_to_match(pi, system, numpy):
    pi.runs_os(system)
    done = pi.install()
    assert (done.returncode, done.stderr) == (0, "")
    assert {"python3-picamera2", "python3-lgpio"} <= set(pi.ran("apt-get install")[0].split())
    assert pi.ran("python3 -m venv --system-site-packages")
    [constraints] = re.findall(r"--constraint (.*\.txt)", pi.ran("python -m pip install")[0])
    assert numpy in Path(constraints).read_text().splitlines()
    assert [command.split()[3] for command in pi.ran("usermod")] == ["video", "gpio", "dialout"]
    assert pi.ran("systemctl")[-2:] == ["systemctl enable --quiet speedref", "systemctl restart speedref"]
    assert pi.settings.read_text().startswith("# settings")


def test_running_it_again_upgrades_and_keeps_the_matches_and_the_settings(used):
    old = used.release()
    assert used.install().returncode == 0
    assert used.release() != old
    assert kept(used)
    assert not used.ran("useradd")


@pytest.mark.parametrize("failing", ["apt-get install", "python3 -m venv", "python -m pip", "python -c"])
def test_an_upgrade_that_cannot_be_built_leaves_the_table_playing(used, failing):
    old = used.release()
    assert used.install(FAIL_ONCE=failing).returncode == 1
    assert (used.release(), used.ran("systemctl"), kept(used)) == (old, [], True)


def test_an_upgrade_that_does_not_start_is_taken_back(used):
    old, files = used.release(), used.files()
    done = used.install("--kiosk", FAIL_ONCE="systemctl restart")
    assert (done.returncode, "the old one is running again" in done.stderr) == (1, True)
    assert (used.release(), used.files(), kept(used)) == (old, files, True)
    assert len(used.ran("systemctl restart")) == 2


def test_a_first_install_that_does_not_start_leaves_the_doctor_to_say_why(pi):
    assert "sudo speedref doctor" in pi.install(FAIL_ONCE="systemctl restart").stderr
    assert pi.speedref("doctor").returncode == 0


def test_the_kiosk_lasts_through_upgrades_until_it_is_turned_off(used):
    kiosk = {"etc/systemd/system/speedref.service.d/kiosk.conf", "etc/xdg/autostart/speedref-kiosk.desktop"}
    used.install("--kiosk")
    assert "chromium" in used.ran("apt-get install")[0]
    used.install()
    assert kiosk <= used.files()
    used.run("sh", used.release() / "deploy/kiosk.sh", FAIL_ONCE="curl")
    assert len(used.ran("curl")) == 2
    assert used.ran("chromium http://localhost:8052/projector --kiosk")
    used.install("--no-kiosk")
    assert not kiosk & used.files()


def test_uninstalling_keeps_the_matches_and_the_settings_unless_asked(used):
    system = {"etc/os-release", "usr/bin/python3"}
    used.install("--kiosk")
    assert used.install("--uninstall").returncode == 0
    assert used.ran("systemctl disable --now")
    assert used.files() == system | {"etc/speedref/settings.toml", "var/lib/speedref/matches"}
    assert used.install("--purge").returncode == 0
    assert (used.files(), used.ran("userdel")) == (system, ["userdel speedref"])
    assert used.install("--purge").returncode == 0


@pytest.mark.parametrize(
    ("system", "flags", "more", "told"),
    [
        ("bullseye", [], {}, "not Bookworm or Trixie"),
        ("trixie", [], {"BITS": "32"}, "use 64-bit"),
        ("trixie", [], {"USER_ID": "1000"}, "run it with sudo"),
        ("trixie", ["--kisok"], {}, "cannot understand '--kisok'"),
        ("trixie", ["--kiosk", "--purge"], {}, "at most one"),
    ],
)
def test_the_wrong_system_or_option_gets_one_line_and_changes_nothing(pi, system, flags, more, told):
    pi.runs_os(system)
    done = pi.install(*flags, **more)
    [line] = done.stderr.splitlines()
    assert (done.returncode, told in line, (pi.root / "opt").exists()) == (1, True, False)


def test_under_sudo_the_command_has_the_services_user_settings_and_matches(used):
    assert used.speedref("pair").stdout.endswith("with /etc/speedref/settings.toml and /var/lib/speedref\n")
    assert used.ran("runuser --user speedref")
    assert not used.ran("systemctl")
    assert used.speedref("judge", USER_ID="1000").stdout.endswith("with none and none\n")
    assert "sudo speedref pair" in used.speedref("pair", USER_ID="1000").stderr


def test_the_doctor_borrows_the_camera_from_the_service_and_gives_it_back_even_if_a_check_fails(used):
    assert used.speedref("doctor", FAIL_ONCE="speedref doctor").returncode == 1
    steps = [command for command in used.commands if command.startswith(("systemctl st", "speedref"))]
    assert steps == ["systemctl stop speedref", "speedref doctor", "systemctl start --no-block speedref"]
    used.speedref("doctor", SERVICE="inactive")
    assert not used.ran("systemctl st")


def test_speedref_understands_the_services_environment_and_flags(tmp_path, monkeypatch):
    for line in (DEPLOY / "environment").read_text().splitlines():
        monkeypatch.setenv(*line.split("="))
    (tmp_path / "settings.toml").touch()
    settings = load_settings(tmp_path / "settings.toml")
    assert (settings.log.folder, settings.web.poweroff) == (Path("/var/lib/speedref"), True)
    assert f"localhost:{settings.web.port}" in (DEPLOY / "kiosk.sh").read_text()
    for name, practice in [("speedref.service", False), ("kiosk.conf", True)]:
        command, *flags = re.search(r"ExecStart=\S+ (.*)", (DEPLOY / name).read_text())[1].split()
        given = typer.main.get_command(application()).commands[command].make_context(command, flags).params
        assert (given["host"], given["data"], given["practice"]) == ("0.0.0.0", "/var/lib/speedref", practice)


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


@pytest.mark.full
@needs("shellcheck")
def test_shellcheck_passes_the_scripts():
    done = subprocess.run(["shellcheck", *DEPLOY.glob("*.sh")], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


@pytest.mark.full
@needs("systemd-analyze")
@pytest.mark.parametrize("kiosk", [False, True])
def test_systemd_accepts_the_unit(tmp_path, kiosk):
    unit = tmp_path / "speedref.service"
    (tmp_path / "speedref.service.d").mkdir()
    copies = {"speedref.service": unit} | ({"kiosk.conf": tmp_path / "speedref.service.d/kiosk.conf"} if kiosk else {})
    for name, copy in copies.items():
        copy.write_text((DEPLOY / name).read_text().replace("/opt/speedref/current/venv/bin/speedref", "/bin/true"))
    done = subprocess.run(["systemd-analyze", "verify", "--recursive-errors=no", unit], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.full
@needs("node")
def test_the_services_user_may_power_off_and_nothing_else():
    asked = [("speedref", "power-off"), ("speedref", "reboot"), ("speedref", "power-off-ignore-inhibit")]
    script = f"""
        let rule;
        const polkit = {{addRule: (added) => (rule = added), Result: {{YES: "yes"}}}};
        {(DEPLOY / "poweroff.rules").read_text()}
        const asked = {json.dumps([*asked, ("guest", "power-off")])};
        console.log(asked.map(([user, what]) => rule({{id: "org.freedesktop.login1." + what}}, {{user}})).join());
    """
    assert subprocess.run(["node", "-e", script], capture_output=True, text=True).stdout == "yes,,,\n"
