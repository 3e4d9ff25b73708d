"""The commands, as functions that `speedref.cli` gives to Typer."""
