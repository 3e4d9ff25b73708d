"""`speedref run` and `speedref demo`."""

import time
from contextlib import ExitStack
from random import Random
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from typer import Option

from hardware.presses import Press
from referee.opponent.computer import Level
from speedref.commands.flags import Data, Deck, Host, Port, SettingsFile
from speedref.commands.rule_flags import Options, with_rule_flags
from speedref.matchlog.store.folder_lock import folder_lock
from speedref.practice.calibration_file import FILE_NAME, CalibrationFile
from speedref.practice.projected_input_source import ProjectedInputSource
from speedref.settings.last_setup import with_last_setup
from speedref.settings.loading import load_settings
from speedref.settings.sections import Display
from speedref.simulator.demo_camera import DemoCamera
from speedref.simulator.projected_table import ASIDE, LitTable
from speedref.system.safe_files import write_whole
from speedref.system.stopping import on_stop
from speedref.table.frame_loop import Inbox
from speedref.table.input_source import InputSource
from speedref.table.table_process import run_table
from vision.cameras.choose import choose_camera
from vision.cameras.phone import PhoneCamera
from vision.cameras.stream_trust import KeptCertificates
from vision.detect.lettering import Lettering

Practice = Annotated[bool, Option("--practice", help="One person plays a projected computer hand.")]
Skill = Annotated[
    Level | None, Option(case_sensitive=False, help="The computer's, in practice.", show_default="medium")
]


def _check_practice(practice: bool, level: Level | None, options: Options) -> None:
    """Refuses flags that do not go with --practice, or that need it."""
    if level and not practice:
        raise typer.BadParameter("it is the computer's, so add --practice.", param_hint="--level")
    if practice and (len(options.get("seats", ())) or options.get("players", 2)) != 2:
        raise typer.BadParameter("it is for one person and the computer, so seat no more.", param_hint="--practice")


@with_rule_flags
def run(
    camera: Annotated[
        str | None,
        Option(
            metavar="SOURCE",
            help="auto, pi, phone, a number or device, a stream URL or a video file.",
            show_default="auto",
        ),
    ] = None,
    practice: Practice = False,
    level: Skill = None,
    deck: Deck = None,
    host: Host = None,
    port: Port = None,
    data: Data = None,
    club: Annotated[str | None, Option(metavar="URL", help="Also send the matches to this `speedref serve`.")] = None,
    club_code: Annotated[str | None, Option(metavar="CODE", help="The club's pairing code, the first time.")] = None,
    table: Annotated[str | None, Option(metavar="NAME", help="At the club.", show_default="the machine's")] = None,
    settings_file: SettingsFile = None,
    *,
    options: Options,
) -> None:
    """Referee a live table, with lights, pads, match log and dashboard."""
    _check_practice(practice, level, options)
    settings = load_settings(
        settings_file,
        game=options | {"deck": deck},
        camera={"source": camera},
        practice={"level": level},
        web={"host": host, "port": port},
        log={"data": data},
        club={"url": club, "code": club_code, "table": table},
    )
    phone = PhoneCamera()
    source = choose_camera(settings.camera, phone, certificates=KeptCertificates(settings.log.folder, write_whole))
    lettering = settings.game.deck
    mirrored = settings.camera.known_mirrored
    input_source: InputSource
    if practice:
        file = CalibrationFile(settings.log.folder / FILE_NAME)
        input_source = ProjectedInputSource(settings.practice, file, lettering, Random(), mirrored=mirrored)
    else:
        game = with_last_setup(settings.game, settings.log.folder)
        seats_are_old = game is not settings.game and not (settings.game.seats or settings.game.names)
        input_source = InputSource(lettering, mirrored=mirrored, seats_are_old=seats_are_old)
        settings = settings.model_copy(update={"game": game})
    phone.settled = lambda: bool(input_source.tracker and input_source.tracker.card_px)
    with folder_lock(settings.log.folder):
        raise typer.Exit(run_table(settings, source, input_source, Inbox(), phone))


@with_rule_flags
def demo(
    practice: Practice = False,
    level: Skill = None,
    deck: Deck = None,
    seed: Annotated[int, Option(min=0, metavar="N", help="Another number gives other deals and another deck.")] = 14,
    host: Host = None,
    port: Port = None,
    data: Annotated[str | None, Option(metavar="DIR", help="Keep the match log in this folder.")] = None,
    settings_file: SettingsFile = None,
    *,
    options: Options,
) -> None:
    """The live table, filming a simulated game."""
    _check_practice(practice, level, options)
    inbox = Inbox()
    on_stop(inbox.stop)  # From here on there may be a folder to remove.
    with ExitStack() as stack:
        folder = data or stack.enter_context(TemporaryDirectory(prefix="speedref-", ignore_cleanup_errors=True))
        settings = load_settings(
            settings_file,
            game=options | {"deck": deck},
            camera={"source": "simulated"},
            practice={"level": level},
            web={"host": host, "port": port},
            log={"data": folder, "database": ""},  # A simulated game must never reach the real history.
            club={"url": ""},
        )
        stack.enter_context(folder_lock(settings.log.folder))
        if not practice:
            input_source = InputSource(settings.game.deck)
            raise typer.Exit(run_table(settings, DemoCamera(lambda: input_source.rules, seed), input_source, inbox))
        # The simulated projector's calibration is never stored.
        projected = ProjectedInputSource(settings.practice, CalibrationFile(None), Lettering.AUTO, Random(seed))
        table = LitTable(projected, lambda pad: inbox.put(Press(pad, None, time.monotonic())), seed=seed)
        if settings.practice.display is Display.PROJECTOR:
            table.person.lay_out_a_card(ASIDE)
        raise typer.Exit(run_table(settings, table, projected, inbox))
