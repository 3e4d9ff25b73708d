"""`speedref bench`."""

import logging
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Option

from referee.rules import Rules
from speedref.commands.judging.timing import Pace, frame_costs, whole_command
from speedref.simulator.benchmark import OPENING_S, record_fast_deal
from speedref.system.processor import processor_name

log = logging.getLogger(__name__)


def bench(
    fps: Annotated[int, Option(min=5, max=240, metavar="N", help="The camera's frames a second.")] = 30,
    seconds: Annotated[int, Option(min=1, max=60, metavar="N", help="How much fast play to time.")] = 15,
) -> None:
    """Tell whether this machine keeps up with a 720p camera."""
    log.info("filming a quick deal first, which takes far longer than refereeing it")
    with TemporaryDirectory() as folder:
        film = Path(folder, "deal.mp4")
        record_fast_deal(film, fps, OPENING_S + seconds)
        pace = Pace.of(frame_costs(film, Rules()), fps, since=OPENING_S)
        peak_mb = whole_command(film).peak_mb
    print(f"Processor: {processor_name()}")
    print(f"At {fps} frames a second, a second of quick play takes {_ms(pace.mean_second_s)} of processor time.")
    print(f"The dearest second takes {_ms(pace.dearest_second_s)}, and the dearest frame {_ms(pace.dearest_frame_s)}.")
    print(f"It used {pace.load:.0%} of one core and {peak_mb:.0f} MB, and was at worst {_ms(pace.worst_lag_s)} behind.")
    if pace.keeps_up:
        print("This machine keeps up.")
    else:
        print("This machine does not keep up, so a live table will look at fewer frames. Close other programs.")


def _ms(seconds: float) -> str:
    """Returns that time in whole milliseconds, with its unit."""
    return f"{seconds * 1000:.0f} ms"
