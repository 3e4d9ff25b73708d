"""Referees a stream of frames for somebody at a terminal, or for a script."""

from collections.abc import Iterable

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

from referee.calls import Call, Event, Ruling
from speedref.commentary import announced, clock, summary
from speedref.jsonl import call_line
from speedref.judge import Judge
from speedref.overlay import Overlay
from vision.frame import Frame
from vision.video import Recorder

_STYLES = {
    Ruling.ILLEGAL: "bold red",
    Ruling.TOO_LATE: "yellow",
    Ruling.UNSURE: "magenta",
    Event.DEAL: "bold",
    Event.WIN: "bold green",
    Event.MATCH: "bold green",
}


def play_by_play(
    judge: Judge, frames: Iterable[Frame], *, seconds: float | None, as_json: bool, annotated: Recorder | None = None
) -> list[Call]:
    """Prints each call as it is made, and returns them all. `seconds` is the length, for the progress bar."""
    out = Console(markup=False, highlight=False, soft_wrap=True)
    # When both streams go to one terminal, the calls must be printed through the bar's console to stay above it.
    bar = out if out.is_terminal and not as_json else Console(stderr=True)
    shown = bar.is_terminal and not (as_json and out.is_terminal)
    columns = BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    overlay = Overlay(judge)
    said: dict[int, Call] = {}
    with Progress(*columns, console=bar, transient=True, disable=not shown, redirect_stdout=False) as progress:
        task = progress.add_task("", total=seconds)
        for frame in frames:
            calls = judge.watch(frame)
            for call in calls:
                said[call.id] = call
                if as_json:
                    print(call_line(call), flush=True)
                else:
                    text = f"{clock(call.finding.t)}  {announced(call, said.get(call.replaces or 0))}"
                    out.print(text, style=_STYLES.get(call.finding.ruling or call.finding.event))
            if annotated:
                annotated.write(overlay.drawn_on(frame, calls))
            progress.update(task, completed=frame.t)
    if said and not as_json:
        out.print("", *summary(list(said.values())), sep="\n")
    return list(said.values())
