"""The `speedref` command."""

import sys
from collections.abc import Iterable
from importlib import import_module
from typing import Annotated

import typer
from typer import Option

import speedref
from speedref.commands.exit_status import guarded

COMMANDS = {
    "run": "live",
    "demo": "live",
    "play": "serve",
    "serve": "serve",
    "judge": "judge",
    "read": "read",
    "pair": "serve",
    "backup": "copy_log",
    "restore": "copy_log",
    "move-log": "copy_log",
    "doctor": "doctor",
    "settings": "settings",
    "bench": "bench",
}
"""The module in this package that has each command's function, in the order of the help."""


def application(commands: Iterable[str] = COMMANDS) -> typer.Typer:
    """Returns the command line with these commands, and imports only their modules."""
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.callback(invoke_without_command=True)(top)
    for name in commands:
        module = import_module(f"speedref.commands.{COMMANDS[name]}")
        app.command(name)(getattr(module, name.replace("-", "_")))
    return app


def top(
    context: typer.Context, version: Annotated[bool, Option("--version", help="Print the version.")] = False
) -> None:
    """A camera referee for the card game Speed."""
    if version:
        print(f"speedref {speedref.__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


def load() -> typer.Typer:
    """Returns the command line with only the command that was typed, or with all if none was, as for the help."""
    typed = [name for name in sys.argv[1:2] if name in COMMANDS]
    return application(typed or COMMANDS)


def run(app: typer.Typer) -> int:
    """Runs the command line, and returns the exit status."""
    return guarded(lambda: app(prog_name="speedref", standalone_mode=False))
