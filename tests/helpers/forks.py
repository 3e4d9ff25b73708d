"""Starts processes that have the product imported already, which saves each of them a second or two."""

import multiprocessing

from speedref.commands.cli import COMMANDS

COMMAND_MODULES = sorted({f"speedref.commands.{module}" for module in COMMANDS.values()})
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["pytest", *COMMAND_MODULES, "tests.helpers.capped", "tests.helpers.command"])
