"""The commands, as functions that `speedref.commands.cli` gives to Typer."""
