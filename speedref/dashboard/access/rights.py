"""Which role each request needs. A route that is not listed here can be read by a watcher, and changed by a manager."""

import json

from starlette.routing import compile_path

from speedref.dashboard.access.roles import Role

SOCKET = "SOCKET"
"""Stands for the method of a WebSocket. One that is not listed needs a manager, since it can change things."""

LISTED: dict[Role, tuple[str, ...]] = {
    "watch": ("SOCKET /api/stream", "POST /api/queue/places", "DELETE /api/queue/places/{id}"),
    "play": (
        "POST /api/table/presses",
        "POST /api/table/corrections",
        "POST /api/table/winner",
        "POST /api/table/counts",
        "POST /api/table/undo",
        "POST /api/table/abandon",
        "PATCH /api/table/controls",
        "POST /api/table/piles",
        "PUT /api/table/check",
        "POST /api/table/match",
        "POST /api/table/carry-on",
        "SOCKET /api/play",
        "POST /api/drills",
        "POST /api/camera/link",
        "POST /api/camera/frames",
        "PUT /api/projector/calibration",
        "DELETE /api/projector/calibration",
        "POST /api/projector/shown",
        "PUT /api/projector/level",
        "POST /api/recordings",
        "DELETE /api/recordings/{id}",
        "PATCH /api/matches/{id}",
        "PATCH /api/matches/{id}/deals/{n}/film",
        "POST /api/results",
        "PATCH /api/queue",
        "PATCH /api/queue/places/{id}",
        "DELETE /api/queue/places",
    ),
    "manage": ("GET /api/devices", "GET /api/backups", "GET /api/backups/{name}", "GET /api/backups/{name}/changes"),
    "table": ("PUT /api/club/score", "POST /api/club/deliveries", "POST /api/club/check"),
}
"""The routes that each role is needed for, where that is not the default."""
_ONLY_FIELDS = {"PATCH /api/matches/{id}": {"names", "version"}}
"""In these routes, any other field needs a manager."""

_PATTERNS = [
    (route.split()[0], compile_path(route.split()[1])[0], route, role) for role in LISTED for route in LISTED[role]
]
"""The router's own patterns, so that no spelling of a path reaches a route without meeting its line here."""


def _listed(method: str, path: str) -> tuple[str, Role]:
    """Returns the request's line in `LISTED`, which is empty if it has none, and the role that it needs."""
    method = "GET" if method == "HEAD" else method
    for listed_method, pattern, route, role in _PATTERNS:
        if listed_method == method and pattern.match(path):
            return route, role
    return "", "watch" if method == "GET" else "manage"


def role_needed(method: str, path: str) -> Role:
    """Returns the least role that may make this request."""
    return _listed(method, path)[1]


def open_fields(method: str, path: str) -> set[str] | None:
    """The only fields of the body that need no manager, or None if the route makes no difference between them."""
    return _ONLY_FIELDS.get(_listed(method, path)[0])


def sets_only(fields: set[str], body: bytes) -> bool:
    """Whether a body sets no field but these.

    A null sets nothing. Nor does a body that is no JSON object, which the route itself refuses.
    """
    try:
        sent = json.loads(body)
    except ValueError:
        return True
    return not isinstance(sent, dict) or all(name in fields or value is None for name, value in sent.items())


def refusal(role: Role, needed: Role) -> str:
    """What to tell a device whose role does not include the one that is needed."""
    if role == "table":
        return "this device is paired as a table, which only sends its matches: pair it again with another code"
    if needed == "table":
        return f"this device is paired to {role}, and only a table may do that: pair it with a table's code"
    return f"this device is paired to {role}: ask whoever manages speedref to let it {needed}, under Devices"
