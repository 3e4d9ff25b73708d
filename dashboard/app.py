"""Puts the routes, the pages and the gate together."""

import mimetypes
import pkgutil
from importlib import import_module
from pathlib import Path

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from dashboard import routes
from dashboard.access.gate import Gate
from dashboard.access.limits import Limits
from dashboard.orders import Refused
from dashboard.site import Site
from matchlog.errors import LogError

STATIC = Path(__file__).parent / "static"


def create_app(site: Site, version: str = "0") -> FastAPI:
    # FastAPI's own documentation pages load from a CDN.
    app = FastAPI(title="speedref", version=version, docs_url=None, redoc_url=None)
    app.state.site = site
    app.add_exception_handler(RequestValidationError, _invalid)
    app.add_exception_handler(Refused, lambda _, error: _problem(409, str(error)))
    app.add_exception_handler(LogError, lambda _, error: _problem(503, str(error)))
    for module in pkgutil.iter_modules(routes.__path__):
        app.include_router(import_module(f"{routes.__name__}.{module.name}").router)
    mimetypes.add_type("text/javascript", ".js")  # Windows may call it plain text, and then no module loads.
    app.mount("/static", StaticFiles(directory=STATIC))
    pages = {script.stem for script in (STATIC / "pages").glob("*.js")}

    @app.get("/", include_in_schema=False)
    @app.get("/{name}", include_in_schema=False)
    async def page(name: str = "live") -> FileResponse:
        if name not in pages:
            raise HTTPException(404, "there is no such page")
        return FileResponse(STATIC / "shell.html")

    @app.get("/styles/{name}.css", include_in_schema=False)
    async def page_style(name: str) -> Response:
        own = STATIC / "pages" / f"{name}.css"
        return FileResponse(own) if name in pages and own.exists() else Response(media_type="text/css")

    app.add_middleware(Limits)
    app.add_middleware(Gate, pairing=site.pairing, host_names=site.host_names)
    return app


def _problem(status: int, cause: str) -> JSONResponse:
    return JSONResponse({"detail": cause.encode(errors="replace").decode()}, status)


def _invalid(request: Request, error: Exception) -> JSONResponse:
    """FastAPI's own answer repeats the input, and fails on input that is not text."""
    assert isinstance(error, RequestValidationError)
    faults = [
        {
            "loc": [str(step).encode(errors="replace").decode()[:80] for step in fault["loc"]],
            "msg": fault["msg"].removeprefix("Value error, ").encode(errors="replace").decode()[:300],
            "type": fault["type"],
        }
        for fault in error.errors()[:10]
    ]
    return JSONResponse({"detail": faults}, 422)
