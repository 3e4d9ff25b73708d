"""Referees a stream of frames for somebody at a terminal, or for a script."""

from collections.abc import Iterable

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

from referee.deal.calls import Call, Event, Ruling
from speedref.commands.output.annotation import Annotator
from speedref.commands.output.jsonl import call_line
from speedref.commentary import announced, clock, summary
from speedref.pipeline import RecordingPipeline
from vision.frame import Frame
from vision.media.video import Recorder

_STYLES = {
    Ruling.ILLEGAL: "bold red",
    Ruling.TOO_LATE: "yellow",
    Ruling.UNSURE: "magenta",
    Event.DEAL: "bold",
    Event.WIN: "bold green",
    Event.MATCH: "bold green",
}


class _Printer:
    def __init__(self, *, as_json: bool) -> None:
        self.out = Console(markup=False, highlight=False, soft_wrap=True)
        self.said: dict[int, Call] = {}
        self._as_json = as_json

    def say(self, calls: Iterable[Call]) -> None:
        for call in calls:
            self.said[call.id] = call
            if self._as_json:
                print(call_line(call), flush=True)
            else:
                text = f"{clock(call.t)}  {announced(call, self.said.get(call.replaces or 0))}"
                self.out.print(text, style=_STYLES.get(call.ruling or call.event))

    def sum_up(self) -> None:
        if self.said and not self._as_json:
            self.out.print("", *summary(list(self.said.values())), sep="\n")


def print_calls(calls: Iterable[Call], *, as_json: bool) -> None:
    printer = _Printer(as_json=as_json)
    printer.say(calls)
    printer.sum_up()


def play_by_play(
    pipeline: RecordingPipeline,
    frames: Iterable[Frame],
    *,
    seconds: float | None,
    as_json: bool,
    annotated: Recorder | None = None,
    explain: bool = False,
) -> list[Call]:
    """Prints each call as it is made, and returns them all. `seconds` is the length, for the progress bar."""
    printer = _Printer(as_json=as_json)
    out = printer.out
    # When both streams go to one terminal, the calls must be printed through the bar's console to stay above it.
    bar = out if out.is_terminal and not as_json else Console(stderr=True)
    shown = bar.is_terminal and not (as_json and out.is_terminal)
    columns = BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    annotator = Annotator(pipeline, explain=explain)
    with Progress(*columns, console=bar, transient=True, disable=not shown, redirect_stdout=False) as progress:
        task = progress.add_task("", total=seconds)
        for frame in frames:
            calls = pipeline.watch(frame)
            printer.say(calls)
            if annotated:
                annotated.write(annotator.drawn_on(frame, calls))
            progress.update(task, completed=frame.t)
    printer.sum_up()
    return list(printer.said.values())
