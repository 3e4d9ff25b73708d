"""Describes the public interface as plain data, so that a release's can be held against today's."""

from dataclasses import dataclass

import typer

_PROSE = ("title", "description", "summary")


def commands(app):
    """For each command, its flags and arguments."""
    return {
        name: {
            flag: {"switch": getattr(param, "is_flag", False), "repeats": bool(param.multiple or param.nargs != 1)}
            for param in command.params
            for flag in (param.opts if param.opts[0].startswith("-") else [param.metavar])
        }
        for name, command in typer.main.get_command(app).commands.items()
    }


def routes(openapi):
    """Every route, with its schemas written out in place of their names, and without the prose."""
    return _Schemas(openapi["components"]["schemas"]).spelt_out(openapi["paths"])


@dataclass
class _Schemas:
    by_name: dict

    def spelt_out(self, value, key=None):
        if key in ("enum", "required") and isinstance(value, list):
            return dict.fromkeys(map(str, value), True)
        if key == "parameters":
            return {parameter["name"]: self.spelt_out(parameter) for parameter in value}
        if isinstance(value, list):
            return [self.spelt_out(inner) for inner in value]
        if not isinstance(value, dict):
            return value
        if "$ref" in value:
            named = self.by_name[value["$ref"].rpartition("/")[2]]
            value = named | {name: inner for name, inner in value.items() if name != "$ref"}
        kept = {name: inner for name, inner in value.items() if key == "properties" or name not in _PROSE}
        return {
            name: self.spelt_out(inner, None if key == "properties" else name)
            for name, inner in kept.items()
            if name not in ("4XX", "503")
        }


def lost(then, now, at=""):
    """The places where something that was there has gone or changed. A later release may add to a dictionary."""
    if isinstance(then, dict) and isinstance(now, dict):
        return [
            place
            for name, value in then.items()
            for place in (lost(value, now[name], f"{at}/{name}") if name in now else [f"{at}/{name} has gone"])
        ]
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return [place for n, pair in enumerate(zip(then, now, strict=True)) for place in lost(*pair, f"{at}/{n}")]
    return [] if then == now else [f"{at} was {then!r}, and is {now!r}"]
