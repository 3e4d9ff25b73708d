"""`speedref serve`, `speedref play` and `speedref pair`."""

import json
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from typing import Annotated

import segno
import typer

from speedref.commands.flags import Data, DatabaseUrl, Host, Port, SettingsFile
from speedref.dashboard.access.roles import Role
from speedref.dashboard.server.network import own_address
from speedref.matchlog.store.folder_lock import folder_lock
from speedref.settings.loading import load_settings
from speedref.settings.sections import Settings, SettingsError


def serve(
    host: Host = None,
    port: Port = None,
    data: Data = None,
    database: DatabaseUrl = None,
    settings_file: SettingsFile = None,
) -> None:
    """The dashboard alone, with no camera."""
    log = {"data": data, "database": database}
    _serve(load_settings(settings_file, web={"host": host, "port": port}, log=log), "/history")


def play(host: Host = None, port: Port = None, data: Data = None, settings_file: SettingsFile = None) -> None:
    """Play the computer on screen."""
    _serve(load_settings(settings_file, web={"host": host, "port": port}, log={"data": data}), "/play")


def _serve(settings: Settings, page: str) -> None:
    # Imported here, since the table process has no use for the server's libraries.
    from speedref.dashboard.server.serving import serve_pages

    with folder_lock(settings.log.folder):
        serve_pages(settings, page)


def pair(
    role: Annotated[Role, typer.Option(help="What the device may do. A table only sends its matches.")] = "manage",
    host: Host = None,
    port: Port = None,
    data: Data = None,
    settings_file: SettingsFile = None,
) -> None:
    """Print a code that lets one more device in to the dashboard that is running on this machine."""
    web = load_settings(settings_file, web={"host": host, "port": port}, log={"data": data}).web
    # A request that asked for the machine's name would be taken for a proxy's.
    headers = {"Host": f"localhost:{web.port}", "Content-Type": "application/json"}
    try:
        with closing(HTTPConnection(own_address(web.host), web.port, timeout=10)) as server:
            server.request("POST", "/api/invitations", json.dumps({"role": role}), headers)
            invitation = json.load(server.getresponse())
        code = invitation["code"]
        minutes = invitation["lasts_s"] // 60
        addresses = invitation["addresses"]
    except (OSError, HTTPException, ValueError, LookupError, TypeError):
        raise SettingsError(f"no speedref answers on port {web.port}: start it first, or give its --port") from None
    if addresses and role == "table":
        print(f"The other table can reach this one at {' or '.join(addresses)}.")
    elif addresses:
        with suppress(UnicodeEncodeError):  # As in a pipe on Windows, whose encoding has no blocks to draw with.
            segno.make(invitation["link"], micro=False).terminal(compact=True)
        print(f"Scan this, or open {' or '.join(addresses)} and type the code.")
    else:
        print(
            "This dashboard listens on this machine only. "
            "Open Set-up, then Devices, and press Let phones in, or give --host 0.0.0.0."
        )
    what = "as a table" if role == "table" else f"to {role}"
    print(f"The code is {code}. It pairs one device within {minutes} minutes, {what}.")
