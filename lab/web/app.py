"""The routes. The server keeps nothing between requests, and writes no file."""

from collections.abc import Awaitable, Callable
from importlib.resources import files
from pathlib import Path
from typing import Any

from anyio import CapacityLimiter, move_on_after, to_process, to_thread
from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

import lab
from lab.core.errors import InputError
from lab.web import jobs
from lab.web.bodies import PcaRequest, encode
from lab.web.document import DESCRIPTION, PcaDocument, Refusal
from lab.web.geometry import Answer
from lab.web.guard import LocalOnly, read_body, refusal
from lab.web.race import entrants
from lab.web.tables import presets

STATIC = Path(__file__).parent / "static"
MAX_SECONDS = 120
QUICK_BYTES = 1_000_000  # the most points that the page draws fit in this


def create_app(table: Answer | None = None) -> FastAPI:
    """The explorer and the API. The page opens on `table`, if there is one."""
    # FastAPI's documentation pages load from a CDN, so only the schema is served.
    app = FastAPI(title="pca-lab", version=lab.__version__, docs_url=None, redoc_url=None)
    app.add_middleware(LocalOnly)
    for kind in (InputError, HTTPException, ClientDisconnect):
        app.add_exception_handler(kind, _refuse)
    app.mount("/static", StaticFiles(directory=STATIC))
    opening = encode({"presets": presets(), "solvers": entrants(), "table": table})
    # Each has its own queue, so that scripts calling the API cannot hold up the page.
    api_workers, page_workers = CapacityLimiter(2), CapacityLimiter(2)

    @app.post(
        "/v1/multivariate/pca",
        summary="The PCA of a table or a matrix",
        description=DESCRIPTION,
        operation_id="pca",
        response_model=PcaDocument,
        responses={413: {"model": Refusal}, 422: {"model": Refusal}},
        openapi_extra={
            "requestBody": {
                "required": True,
                "content": {"application/json": {"schema": PcaRequest.model_json_schema()}},
            }
        },
    )
    async def pca(request: Request) -> Response:
        return await _in_process(api_workers, jobs.pca, await read_body(request))

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(STATIC / "index.html")

    @app.get("/plotly.min.js", include_in_schema=False)
    async def plotly() -> Response:
        return FileResponse(str(files("plotly") / "package_data" / "plotly.min.js"))

    @app.get("/explorer/opening", include_in_schema=False)
    async def what_to_offer() -> Response:
        return _json(opening)

    @app.post("/explorer/table", include_in_schema=False)
    async def upload(request: Request) -> Response:
        options = dict(request.query_params)
        return await _in_process(page_workers, jobs.table, await read_body(request), options)

    def endpoint(view: str) -> Callable[[Request], Awaitable[Response]]:
        async def answer(request: Request) -> Response:
            body = await read_body(request)
            if view in jobs.QUICK and len(body) <= QUICK_BYTES:
                return _json(await to_thread.run_sync(jobs.view, body, view))
            return await _in_process(page_workers, jobs.view, body, view)

        return answer

    for view in jobs.VIEWS:
        app.post(f"/explorer/{view}", include_in_schema=False)(endpoint(view))
    return app


async def _in_process(workers: CapacityLimiter, job: Callable[..., bytes], *given: Any) -> Response:
    """Slow work gets a process. In a thread it would hold the interpreter and stall a drag."""
    async with workers:
        with move_on_after(MAX_SECONDS):
            own = CapacityLimiter(1)  # or the queues would meet again in the default one
            return _json(await to_process.run_sync(job, *given, cancellable=True, limiter=own))
    raise InputError(f"The work passed the limit of {MAX_SECONDS} s. Use pca-lab analyze or run.")


def _json(content: bytes) -> Response:
    return Response(content, media_type="application/json")


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        response = refusal(error.status_code, error.detail)
        response.headers.update(error.headers or {})
        return response
    if isinstance(error, InputError):
        path = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in error.at)
        status = 200 if request.headers.get("prefer") == "status=200" else 422  # see server.js
        return refusal(status, str(error), path.removeprefix(".") or None)
    return refusal(400, "The request ended early.")
