"""The routes. The server keeps nothing between requests, and writes no file."""

import asyncio
from collections.abc import Awaitable, Callable
from hashlib import sha256
from pathlib import Path
from typing import Any

from anyio import CancelScope, CapacityLimiter, move_on_after, to_process, to_thread
from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse, JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from lab.core.errors import InputError
from lab.core.version import VERSION
from lab.web import jobs
from lab.web.bodies import PcaRequest
from lab.web.document import DESCRIPTION, PcaDocument, Refusal, answer_pca
from lab.web.entrants import Own
from lab.web.geometry import Answer
from lab.web.guard import LocalOnly, read_body, refusal
from lab.web.page_files import MEDIA_TYPES, page_files

MAX_SECONDS = 120
QUICK_BYTES = 1_000_000  # the most points that the page draws fit in this


def create_app(table: Answer | None = None, own: Own = ()) -> FastAPI:
    """The explorer and the API. The page opens on `table`, if there is one, and `own` can race."""
    # FastAPI's documentation pages load from a CDN, so only the schema is served.
    app = FastAPI(title="pca-lab", version=VERSION, docs_url=None, redoc_url=None)
    app.add_middleware(LocalOnly)
    for kind in (InputError, HTTPException, ClientDisconnect):
        app.add_exception_handler(kind, _refuse)
    opening = jobs.opening(table, own, exported=False)
    # From this, a page that is still open sees that the command was restarted on something else.
    edition = {"Edition": sha256(opening + b"".join(code.code for code in own)).hexdigest()}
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
        return _json(await _in_process(request, api_workers, answer_pca, await read_body(request)))

    @app.get("/explorer/opening.json", include_in_schema=False)
    async def what_to_offer() -> Response:
        return _json(opening, edition)

    def calculation(route: str) -> Callable[[Request], Awaitable[Response]]:
        async def answer(request: Request) -> Response:
            body = await read_body(request)
            given = route, body, dict(request.query_params), own
            if route in jobs.QUICK and len(body) <= QUICK_BYTES:
                return _json(await to_thread.run_sync(jobs.answer, *given), edition)
            return _json(await _in_process(request, page_workers, jobs.answer, *given), edition)

        return answer

    for route in jobs.ROUTES:
        app.post(f"/explorer/{route}", include_in_schema=False)(calculation(route))
    for name, path in page_files().items():
        app.get(f"/{name.removesuffix('index.html')}", include_in_schema=False)(_sending(path))
    return app


def _sending(path: Path) -> Callable[[], Response]:
    return lambda: FileResponse(path, media_type=MEDIA_TYPES[path.suffix])


async def _in_process(
    request: Request, workers: CapacityLimiter, job: Callable[..., bytes], *given: Any
) -> bytes:
    """Slow work gets a process. In a thread it would hold the interpreter and stall a drag."""
    async with workers:
        with move_on_after(MAX_SECONDS) as work:
            # Stop ends the request, and a solver's endless loop must end with it.
            watcher = asyncio.create_task(_cancel_on_leaving(request, work))
            try:
                own = CapacityLimiter(1)  # or the queues would meet again in the default one
                return await to_process.run_sync(job, *given, cancellable=True, limiter=own)
            finally:
                watcher.cancel()
    raise InputError(f"The work passed the limit of {MAX_SECONDS} s. Use pca-lab analyze or run.")


async def _cancel_on_leaving(request: Request, work: CancelScope) -> None:
    await request.receive()  # once the body is read, the only message is that the client has gone
    work.cancel()


def _json(content: bytes, headers: dict[str, str] | None = None) -> Response:
    return Response(content, media_type="application/json", headers=headers)


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        response = refusal(error.status_code, error.detail)
        response.headers.update(error.headers or {})
        return response
    if isinstance(error, InputError):
        status = 200 if request.headers.get("prefer") == "status=200" else 422  # see python.js
        return JSONResponse(jobs.refusal(error), status)
    return refusal(400, "The request ended early.")
