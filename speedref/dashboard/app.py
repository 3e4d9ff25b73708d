"""Puts the routes, the pages and the gate together."""

import mimetypes
import pkgutil
from importlib import import_module
from pathlib import Path

from fastapi import APIRouter, FastAPI, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from speedref.dashboard import routes
from speedref.dashboard.access.gate import Gate
from speedref.dashboard.access.limits import BODY_BYTES, FRAME_BYTES, IMPORT_BYTES, RECORDING_BYTES, Limits
from speedref.dashboard.problems import PROBLEMS, answer_problems
from speedref.dashboard.site import Site

STATIC = Path(__file__).parent / "static"
ABOUT = f"""A referee for the card game Speed: its live table, its match log and its films.

A client on the same machine needs no pairing. Any other gets a secret from `POST /api/pair`, and sends it as
`Authorization: Bearer SECRET`. A body may have {BODY_BYTES:,} bytes, a frame {FRAME_BYTES:,},
an import {IMPORT_BYTES:,} and a recording or a backup {RECORDING_BYTES:,}.
Times within a match are seconds from its first flip."""
"""The description at the head of `/openapi.json`."""
PAGES = frozenset(script.stem for script in (STATIC / "pages").glob("*.js"))
"""The pages' names, which are those of their scripts."""

_pages = APIRouter(include_in_schema=False)


@_pages.get("/")
@_pages.get("/{name}")
async def page(name: str = "live") -> FileResponse:
    """Answers with the shell that every page is drawn in."""
    return FileResponse(STATIC / "shell.html") if name in PAGES else FileResponse(STATIC / "missing.html", 404)


@_pages.get("/styles/{name}.css")
async def page_style(name: str) -> Response:
    """Answers with a page's own styles, which are empty if it has none."""
    own = STATIC / "styles" / f"{name}.css"
    return FileResponse(own) if name in PAGES and own.exists() else Response(media_type="text/css")


def create_app(site: Site, version: str = "0") -> FastAPI:
    """Returns the web application: every module of `routes`, the pages, and the gate in front of them."""
    # FastAPI's own documentation pages load from a CDN.
    app = FastAPI(
        title="speedref",
        version=version,
        description=ABOUT,
        responses=PROBLEMS,
        generate_unique_id_function=lambda route: "_".join(map(str, [*route.tags, route.name])),
        docs_url=None,
        redoc_url=None,
    )
    app.state.site = site
    answer_problems(app)
    for module in pkgutil.iter_modules(routes.__path__):
        app.include_router(import_module(f"{routes.__name__}.{module.name}").router)
    mimetypes.add_type("text/javascript", ".js")  # Windows may call it plain text, and then no module loads.
    app.mount("/static", StaticFiles(directory=STATIC))
    app.include_router(_pages)  # Last, since a page's path matches any name.
    app.add_middleware(Limits)
    app.add_middleware(Gate, pairing=site.pairing, host_names=site.host_names, let_in=lambda: site.ports.let_in)
    return app
