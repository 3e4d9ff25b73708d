"""Debian's arm64 Python and PyPI's aarch64 wheels, unpacked into a folder and run under QEMU."""

import hashlib
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
"""The code that it runs, unless it is given another release's."""
CONSTRAINTS = CHECKOUT / "constraints.txt"
"""Every release is given the same versions of the libraries."""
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
GLIBCS = ("2014", "_2_26", "_2_27", "_2_28", "_2_34")
"""The kinds of manylinux wheel that Raspberry Pi OS can use."""


class Emulator:
    """A 64-bit Arm system in a folder, which runs the code in `tree`. What the folder lacks is downloaded."""

    def __init__(self, folder: Path, tree: Path = CHECKOUT) -> None:
        self._qemu = shutil.which("qemu-aarch64") or sys.exit("this needs Debian's qemu-user: run `make packages`")
        self._tree = tree.absolute()
        self._root = folder.absolute() / "root"
        if not (self._root / "proc/cpuinfo").exists():
            self._unpack_python(folder.absolute() / "apt")
        dependencies = tomllib.loads((tree / "pyproject.toml").read_text())["project"]["dependencies"]
        requirements = [*dependencies, f"onnxruntime=={version('onnxruntime')}"]
        digest = hashlib.sha256(f"{requirements} {CONSTRAINTS.read_text()}".encode())
        self._wheels = folder.absolute() / f"wheels-{digest.hexdigest()[:8]}"
        if not self._wheels.exists():
            self._install(requirements)

    @property
    def _python(self) -> Path:
        """The interpreter, whose name ends in its version."""
        return (self._root / "usr/bin/python3").resolve()

    def python(
        self, *arguments: object, qemu_flags: Sequence[str] = (), environment: Mapping[str, str] | None = None
    ) -> str:
        """Runs Python, and returns what it printed."""
        places = {"PYTHONPATH": f"{self._tree}:{self._wheels}", "PYTHONHOME": str(self._root / "usr")}
        variables = {**places, "HOME": str(self._root), **(environment or {})}
        emulated = [self._qemu, *qemu_flags, "-cpu", "cortex-a72", "-L", self._root, self._python]
        return run(*emulated, *arguments, environment=variables, folder=self._root)

    def _unpack_python(self, apt: Path) -> None:
        """Downloads Debian's packages with lists of its own, so that the machine's are left alone."""
        for folder in ("lists/partial", "archives/partial"):
            (apt / folder).mkdir(parents=True, exist_ok=True)
        (apt / "status").touch()
        places = {"Dir::State::lists": apt / "lists", "Dir::State::status": apt / "status", "Dir::Cache": apt}
        settings = {**places, "APT::Architecture": "arm64", "APT::Architectures": "arm64", "Debug::NoLocking": 1}
        apt_get = ["apt-get", "--yes", *(f"-o{name}={value}" for name, value in settings.items())]
        run(*apt_get, "update")
        run(*apt_get, "install", "--download-only", "--no-install-recommends", "python3", "libstdc++6")
        for package in (apt / "archives").glob("*.deb"):
            run("dpkg-deb", "--extract", package, self._root)
        (self._root / "proc").mkdir(exist_ok=True)
        (self._root / "proc/cpuinfo").write_text(CORTEX_A72)

    def _install(self, requirements: Sequence[str]) -> None:
        """Unpacks the wheels for Arm."""
        platforms = [f"--platform=manylinux{glibc}_aarch64" for glibc in GLIBCS]
        python_version = self._python.name.removeprefix("python")
        target = ["--target", self._wheels, "--only-binary=:all:", f"--python-version={python_version}"]
        run(sys.executable, "-m", "pip", "install", *target, *platforms, "--constraint", CONSTRAINTS, *requirements)


def run(*command: object, environment: Mapping[str, str] | None = None, folder: Path | None = None) -> str:
    """Runs a program, and returns what it printed. If it fails, the error holds what it said."""
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=environment, cwd=folder)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed with status {done.returncode}:\n{done.stderr}")
    return done.stdout
