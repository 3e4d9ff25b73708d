"""The on-screen game's WebSocket. Each message from the page is answered with the state of its game, or a problem."""

import asyncio
import logging
import time
from contextlib import suppress

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from pydantic import ValidationError

from speedref.dashboard.screen.game import ScreenGame
from speedref.dashboard.screen.games import MOST_GAMES, ScreenGames
from speedref.dashboard.screen.messages import (
    SCREEN_ORDERS,
    NewDeal,
    PlayCard,
    ScreenOrder,
    ScreenProblem,
    ScreenState,
    TryCard,
)
from speedref.dashboard.site import SiteDep

log = logging.getLogger(__name__)
router = APIRouter(prefix="/api", tags=["practice"])

TICK_S = 0.015
"""How soon the page hears of the computer's moves: within one frame of a screen."""
LONGEST_MESSAGE = 1000
"""The most characters in a message from the page. A real one has a few dozen."""

_FULL = ScreenProblem(
    code="full", detail=f"{MOST_GAMES} games are open already: close one of their pages, and deal again"
)
_GONE = ScreenProblem(code="gone", detail="that game is no longer on the server: deal a new one")
_FAILED = ScreenProblem(code="failed", detail="this game has failed: deal a new one, and please report this")
_MOVED = ScreenProblem(code="moved", detail="this game has been taken up on another page")


@router.websocket("/play")
async def play(socket: WebSocket, site: SiteDep, game: str | None = None) -> None:
    """Serves one page's on-screen game. `game` is the id of a game to take up again."""
    state = socket.app.state
    if not hasattr(state, "screen_games"):
        state.screen_games = ScreenGames(site.log_writer.keep)
    await socket.accept()
    player = _PageConnection(socket, state.screen_games)
    try:
        with suppress(WebSocketDisconnect):
            await player.serve(game)
    finally:
        player.leave()


class _PageConnection:
    """One page's WebSocket, and the game that it holds."""

    def __init__(self, socket: WebSocket, screen_games: ScreenGames) -> None:
        self._socket = socket
        self._games = screen_games
        self._game: ScreenGame | None = None
        self._answered = 0

    async def serve(self, rejoins: str | None) -> None:
        """Answers each message until the page leaves or loses its game. `rejoins` is a game's id."""
        try:
            if rejoins is not None:
                self._game = self._games.rejoin(rejoins, self)
                await self._send(self._state())
            while (text := await self._next_message()) is not None:
                await self._send(self._answer(text))
            await self._send(_MOVED)
        except WebSocketDisconnect:
            raise
        except Exception:  # Were the game kept, the page would come back to it and meet the same failure for ever.
            log.exception("an on-screen game failed, and is given up")
            self._games.forget(self)
            await self._send(_FAILED)
        await self._socket.close()

    def leave(self) -> None:
        if self._game:
            self._games.leave(self._game, self)

    @property
    def _displaced(self) -> bool:
        """Whether another page has taken this one's game."""
        return self._game is not None and not self._games.holds(self._game, self)

    async def _next_message(self) -> str | None:
        """Waits for the page's next message while the game goes on. None once another page has it."""
        receiving = asyncio.ensure_future(self._socket.receive())
        game = self._game
        began = time.monotonic()
        try:
            while not receiving.done():
                await asyncio.wait([receiving], timeout=TICK_S if game and game.running else None)
                if self._displaced:
                    return None
                if game and not receiving.done():
                    game.advance()
                    if time.monotonic() - began > self._games.silent_s:
                        game.pause()
                    if game.has_news or not game.running:
                        await self._send(self._state())
        finally:
            receiving.cancel()
        message = receiving.result()
        if message["type"] == "websocket.disconnect":
            raise WebSocketDisconnect
        return None if self._displaced else message.get("text") or ""

    def _answer(self, text: str) -> ScreenState | ScreenProblem:
        if len(text) > LONGEST_MESSAGE:
            return ScreenProblem(code="invalid", detail=f"a message can have {LONGEST_MESSAGE} characters at most")
        try:
            order = SCREEN_ORDERS.validate_json(text)
        except ValidationError as error:
            fault = error.errors()[0]
            where = fault["loc"][-1] if fault["loc"] else "message"
            return ScreenProblem(code="invalid", detail=f"{where}: {fault['msg'].removeprefix('Value error, ')}")
        if self._game:
            self._obey(order, self._game)
        elif isinstance(order, NewDeal):
            self._game = self._games.open(order, self)
            if self._game is None:
                return _FULL
        return self._state()

    def _obey(self, order: ScreenOrder, game: ScreenGame) -> None:
        if isinstance(order, NewDeal):
            game.deal(order)
        elif isinstance(order, PlayCard):
            self._answered += 1
            game.play(order)
        elif isinstance(order, TryCard):
            game.tries(order)
        elif order.type == "pause":
            game.pause()
        elif order.type == "resume":
            game.resume()
        else:
            game.advance()

    def _state(self) -> ScreenState | ScreenProblem:
        return self._game.state(self._answered) if self._game else _GONE

    async def _send(self, message: ScreenState | ScreenProblem) -> None:
        try:
            await self._socket.send_text(message.model_dump_json(by_alias=True))
        except RuntimeError:  # Starlette's word for sending on a closed socket.
            raise WebSocketDisconnect from None
