"""`make bench`: the instructions that quick play takes on an emulated Pi 4 processor, leaving out decoding.

A count tells whether a saving on a PC is one on Arm too. It is no time, since it knows nothing of caches or of how many
instructions run at once.
"""

import json
import statistics
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from evaluation.arm.emulator import CHECKOUT, Emulator, run
from evaluation.benchmarks.fast_film import FPS, fast_film
from speedref.simulator.benchmark import OPENING_S

SOURCES = CHECKOUT / "evaluation/arm"
"""The folder with QEMU's plugin and the program that it runs."""


def _counted(emulator: Emulator, film: Path) -> tuple[list[int], int]:
    """Returns the instructions that `judge` takes for each frame, and how many calls it made."""
    with TemporaryDirectory() as folder:
        plugin = Path(folder, "counter.so")
        run("gcc", "-shared", "-fPIC", "-O2", "-o", plugin, SOURCES / "counter.c")
        counter = Path(folder, "count")
        counter.write_bytes(bytes(8))
        environment = {"INSTRUCTION_COUNTER": str(counter), "OPENBLAS_NUM_THREADS": "1", "PYTHONHASHSEED": "0"}
        program = [SOURCES / "counted_judge.py", film.absolute()]
        printed = emulator.python(*program, qemu_flags=["-plugin", str(plugin)], environment=environment)
    *calls, each_frame = printed.splitlines()
    return json.loads(each_frame), len(calls)


def main(
    tree: Annotated[Path, typer.Option(help="A checkout of any release.")] = CHECKOUT,
    seconds: Annotated[int, typer.Option(min=1, help="How much play follows the opening.")] = 2,
    cache: Path = Path(".work"),
) -> None:
    """Counts the instructions of `speedref judge` on the start of the fast deal."""
    if not (tree / "speedref/__main__.py").exists():
        raise typer.BadParameter("it is no checkout of speedref", param_hint="--tree")
    each_frame, calls = _counted(Emulator(cache / "arm", tree), fast_film(cache, OPENING_S + seconds))
    opening = each_frame[: OPENING_S * FPS]
    play = each_frame[OPENING_S * FPS :]
    print(f"Cortex-A72: {len(each_frame)} frames at {FPS} a second, which gave {calls} calls")
    rows = (
        ("A second of the opening", statistics.mean(opening) * FPS),
        ("A second of play", statistics.mean(play) * FPS),
        ("The dearest frame", max(each_frame)),
    )
    for name, count in rows:
        print(f"{name:24} {count / 1e6:6.0f} million instructions")


if __name__ == "__main__":
    typer.run(main)
