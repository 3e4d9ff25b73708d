"""`speedref bench`."""

from typing import Annotated

from typer import Option

from speedref.simulator.benchmark import report


def bench(
    fps: Annotated[int, Option(min=5, max=240, metavar="N", help="The camera's frames a second.")] = 60,
    seconds: Annotated[int, Option(min=1, max=60, metavar="N", help="How much fast play to time.")] = 15,
) -> None:
    """Tell whether this machine keeps up with a 720p camera."""
    print(*report(fps, seconds), sep="\n")
