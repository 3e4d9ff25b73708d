"""Whether the server is up, and the live stream."""

import asyncio
import time
from contextlib import suppress

from fastapi import APIRouter, WebSocket, WebSocketDisconnect

from dashboard.hub import Listener
from dashboard.messages import Data
from dashboard.site import SiteDep

router = APIRouter(prefix="/api", tags=["server"])


class Health(Data):
    ok: bool = True


@router.get("/health")
async def health() -> Health:
    return Health()


@router.websocket("/stream")
async def stream(socket: WebSocket, site: SiteDep) -> None:
    await socket.accept()
    with site.hub.listening() as listener:
        telling = asyncio.create_task(_tell(socket, listener))
        try:
            with suppress(WebSocketDisconnect, RuntimeError):
                while (await socket.receive())["type"] == "websocket.receive":
                    await socket.send_json({"type": "pong", "t": time.monotonic()})
        finally:
            telling.cancel()


async def _tell(socket: WebSocket, listener: Listener) -> None:
    with suppress(WebSocketDisconnect, RuntimeError):  # Starlette's word for sending on a closed socket.
        while True:
            await socket.send_text(await listener.next())
