"""The on-screen game's WebSocket. Each message from the page is answered with the state of its game, or a problem."""

import asyncio
import time
from contextlib import suppress

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from pydantic import ValidationError

from dashboard.screen.messages import WISHES, NewDeal, Play, Problem, State, Wish
from dashboard.screen.room import MOST_SITTINGS, Room
from dashboard.screen.sitting import Sitting
from dashboard.site import SiteDep

router = APIRouter(prefix="/api", tags=["practice"])

TICK_S = 0.015
"""How soon the page hears of the computer's moves: within one frame of a screen."""
LONGEST_MESSAGE = 1000
"""In characters."""

_FULL = Problem(code="full", detail=f"{MOST_SITTINGS} games are open already: close one of their pages, and deal again")
_GONE = Problem(code="gone", detail="that game is no longer on the server: deal a new one")
_MOVED = Problem(code="moved", detail="this game has been taken up on another page")


@router.websocket("/play")
async def play(socket: WebSocket, site: SiteDep, sitting: str | None = None) -> None:
    state = socket.app.state
    if not hasattr(state, "room"):
        state.room = Room(site.keeper.keep)
    await socket.accept()
    player = _Player(socket, state.room)
    try:
        with suppress(WebSocketDisconnect):
            await player.serve(sitting)
    finally:
        player.leave()


class _Player:
    def __init__(self, socket: WebSocket, room: Room) -> None:
        self._socket, self._room = socket, room
        self._sitting: Sitting | None = None
        self._answered = 0

    async def serve(self, rejoins: str | None) -> None:
        if rejoins is not None:
            self._sitting = self._room.rejoin(rejoins, self)
            await self._send(self._state())
        while (text := await self._next_message()) is not None:
            await self._send(self._answer(text))
        await self._send(_MOVED)
        await self._socket.close()

    def leave(self) -> None:
        if self._sitting:
            self._room.leave(self._sitting, self)

    @property
    def _displaced(self) -> bool:
        return self._sitting is not None and not self._room.holds(self._sitting, self)

    async def _next_message(self) -> str | None:
        """Keeps the game going while it waits. None once another page has the game."""
        receiving, sitting, began = asyncio.ensure_future(self._socket.receive()), self._sitting, time.monotonic()
        try:
            while not receiving.done():
                await asyncio.wait([receiving], timeout=TICK_S if sitting and sitting.running else None)
                if self._displaced:
                    return None
                if sitting and not receiving.done():
                    sitting.advance()
                    if time.monotonic() - began > self._room.silent_s:
                        sitting.pause()
                    if sitting.has_news or not sitting.running:
                        await self._send(self._state())
        finally:
            receiving.cancel()
        message = receiving.result()
        if message["type"] == "websocket.disconnect":
            raise WebSocketDisconnect
        return None if self._displaced else message.get("text") or ""

    def _answer(self, text: str) -> State | Problem:
        if len(text) > LONGEST_MESSAGE:
            return Problem(code="invalid", detail=f"a message can have {LONGEST_MESSAGE} characters at most")
        try:
            wish = WISHES.validate_json(text)
        except ValidationError as error:
            fault = error.errors()[0]
            where = fault["loc"][-1] if fault["loc"] else "message"
            return Problem(code="invalid", detail=f"{where}: {fault['msg'].removeprefix('Value error, ')}")
        if self._sitting:
            self._obey(wish, self._sitting)
        elif isinstance(wish, NewDeal):
            self._sitting = self._room.open(wish, self)
            if self._sitting is None:
                return _FULL
        return self._state()

    def _obey(self, wish: Wish, sitting: Sitting) -> None:
        if isinstance(wish, NewDeal):
            sitting.deal(wish)
        elif isinstance(wish, Play):
            self._answered += 1
            sitting.play(wish)
        elif wish.type == "pause":
            sitting.pause()
        elif wish.type == "resume":
            sitting.resume()
        else:
            sitting.advance()

    def _state(self) -> State | Problem:
        return self._sitting.state(self._answered) if self._sitting else _GONE

    async def _send(self, message: State | Problem) -> None:
        try:
            await self._socket.send_text(message.model_dump_json())
        except RuntimeError:  # Starlette's word for sending on a closed socket.
            raise WebSocketDisconnect from None
